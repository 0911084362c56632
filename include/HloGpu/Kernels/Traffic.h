//===- Traffic.h - The bytes that a step touches ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_TRAFFIC_H
#define HLOGPU_KERNELS_TRAFFIC_H

#include "mlir/IR/Operation.h"

namespace mlir::hlogpu {

/// A byte counts once in each, however many threads touch it.
struct Traffic {
  int64_t readBytes = 0, writtenBytes = 0;

  int64_t getBytes() const { return readBytes + writtenBytes; }
};

/// Returns what one run of `step`, an op of a step block, touches. An array
/// counts whole, unless the step only slices it, gathers from it, or updates or
/// scatters into it in place. Then no two of those parts are taken to overlap.
Traffic getTraffic(Operation *step);

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_TRAFFIC_H

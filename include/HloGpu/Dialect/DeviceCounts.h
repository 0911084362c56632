//===- DeviceCounts.h - How many devices run a program ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_DEVICECOUNTS_H
#define HLOGPU_DIALECT_DEVICECOUNTS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::hlogpu {

struct DeviceCounts {
  std::optional<int64_t> replicas, partitions;
};

/// Gives `module`, which states no counts, those that the groups and shapes of
/// its collectives settle. `hints` count where these leave a choice. Reports an
/// error if it needs several devices, and nothing says how many.
LogicalResult inferDeviceCounts(ModuleOp module, DeviceCounts hints);

/// Gives `module` the `counts` that a user asks for. Reports an error that
/// names `origin` if it has others. A count of replicas may also be that of all
/// its devices.
LogicalResult setDeviceCounts(ModuleOp module, DeviceCounts counts,
                              StringRef origin = "--replicas");

} // namespace mlir::hlogpu

#endif // HLOGPU_DIALECT_DEVICECOUNTS_H

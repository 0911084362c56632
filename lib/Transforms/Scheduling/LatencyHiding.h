//===- LatencyHiding.h - Puts work between starts and dones -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_SCHEDULING_LATENCYHIDING_H
#define HLOGPU_LIB_TRANSFORMS_SCHEDULING_LATENCYHIDING_H

#include "HloGpu/Kernels/Chip.h"
#include "Search.h"

namespace mlir::hlogpu {

/// Returns the swept variant of `schedule` that waits least for collectives,
/// among those with no more copies and an arena of at most `arenaLimit`.
/// `guide` is `graph` with any further dependences that an order should keep.
Schedule hideLatency(const StepGraph &graph, const StepGraph &guide,
                     const Sweeps &sweeps, Schedule schedule,
                     int64_t arenaLimit, const Chip &chip);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_SCHEDULING_LATENCYHIDING_H

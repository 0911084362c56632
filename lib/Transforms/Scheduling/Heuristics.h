//===- Heuristics.h - First guesses at a good order -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_SCHEDULING_HEURISTICS_H
#define HLOGPU_LIB_TRANSFORMS_SCHEDULING_HEURISTICS_H

#include "HloGpu/Analysis/Memory/StepGraph.h"

namespace mlir::hlogpu {

/// Returns the list orders from both ends, the depth-first order and plain
/// post-order.
SmallVector<StepOrder> getHeuristicOrders(const StepGraph &graph);

/// Returns `graph` with more dependences: a step that is best done in place, or
/// in the output of a returned value, waits for all who read what is there.
/// Where such waits would form a cycle, some are left out and a copy is
/// unavoidable.
StepGraph orderReadsBeforeUpdates(StepGraph graph);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_SCHEDULING_HEURISTICS_H

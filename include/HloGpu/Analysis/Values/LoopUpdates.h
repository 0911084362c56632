//===- LoopUpdates.h - What a loop overwrites -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_VALUES_LOOPUPDATES_H
#define HLOGPU_ANALYSIS_VALUES_LOOPUPDATES_H

#include "HloGpu/Dialect/HloGpuOps.h"

namespace mlir::hlogpu {

/// Returns what `value` is a reshape of, across the edges of fusions.
Value skipReshapesAndFusions(Value value);

/// Returns the update that is all that the body does with `carry`, or null.
DynamicUpdateSliceOp getSoleUpdate(WhileOp loop, unsigned carry);

/// Returns the start index `start` on each trip of `loop`, clamped to `last`,
/// if constants settle it.
std::optional<SmallVector<int64_t>>
getStartOfEachTrip(WhileOp loop, Value start, int64_t last);

/// Returns the positions along `dim` that `update`, in the body of `loop`,
/// overwrites in all trips together, if constants settle them and they leave no
/// gap.
std::optional<Interval>
getOverwrittenRange(WhileOp loop, DynamicUpdateSliceOp update, int64_t dim);

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_VALUES_LOOPUPDATES_H

//===- Overwrites.h - How steps reuse their operands ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_MEMORY_OVERWRITES_H
#define HLOGPU_ANALYSIS_MEMORY_OVERWRITES_H

#include "HloGpu/Dialect/HloGpuOps.h"

namespace mlir::hlogpu {

/// Returns the overwrites of `step`, an op of a step block. An operand and its
/// result have one size.
SmallVector<Overwrite> getOverwrites(Operation *step);

/// Returns the operand that `result` is a view of: its forwarded operand, or
/// the initial value of a carry that a loop never changes. Otherwise null.
OpOperand *getViewedOperand(OpResult result);

/// Returns whether the program runs no code for `step`, and waits for nothing.
bool isFreeStep(Operation *step);

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_MEMORY_OVERWRITES_H

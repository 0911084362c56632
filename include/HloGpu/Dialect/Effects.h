//===- Effects.h - What keeps an op in its place ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_EFFECTS_H
#define HLOGPU_DIALECT_EFFECTS_H

#include "HloGpu/Dialect/HloGpuOps.h"

namespace mlir::hlogpu {

/// Returns whether `function` has been given buffers.
bool hasBuffers(Operation *function);

/// Returns whether a decision rests on the ops of `block` as they stand: they
/// are in a function with buffers, a pack or a tiled fusion, and in no scalar
/// region. Folders and patterns leave such ops alone. `block` may be null.
bool isSettled(Block *block);

/// Returns whether a pattern may replace `op`: it is not settled, and has no
/// control dependency to lose.
bool isRewritable(Operation *op);

/// Returns whether `op` has, or may have, effects other than on its buffers.
bool hasSideEffects(Operation *op);

/// Returns the uses through which `op` reads values from outside itself: its
/// operands, and what its regions capture. A terminator also stands for the
/// uses that other blocks of its region make of its block's results.
SmallVector<OpOperand *> getInputUses(Operation *op);

} // namespace mlir::hlogpu

#endif // HLOGPU_DIALECT_EFFECTS_H

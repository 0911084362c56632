//===- StepSequence.h - Puts a block's steps in a new order -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_FUSION_STEPSEQUENCE_H
#define HLOGPU_LIB_TRANSFORMS_FUSION_STEPSEQUENCE_H

#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/HloGpuOps.h"

namespace mlir::hlogpu {

/// Returns whether `op` is no step, but only names data for those that read it.
inline bool isFreeOp(Operation *op) {
  return isa_and_present<ConstantOp, ReshapeOp>(op);
}

/// Rebuilds a block step by step. Reshapes and constants come just before the
/// first step that needs them.
class StepSequence {
public:
  explicit StepSequence(Block &block)
      : block(block), terminator(block.getTerminator()),
        terminatorUses(getInputUses(terminator)) {}

  /// Makes later steps read `to` in place of `from`.
  void replace(Value from, Value to) { replacements[from] = to; }

  /// Moves `step` to the end of the sequence. The terminator comes last.
  void append(Operation *step);

  /// Erases the block's ops that were not appended.
  void finish();

private:
  void place(Operation *op, ArrayRef<OpOperand *> uses);
  Value lookup(Value value) const {
    return replacements.lookup_or(value, value);
  }

  Block &block;
  /// Its uses can be found only while it is last.
  Operation *terminator;
  SmallVector<OpOperand *> terminatorUses;
  DenseMap<Value, Value> replacements;
  DenseSet<Operation *> placed;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_FUSION_STEPSEQUENCE_H

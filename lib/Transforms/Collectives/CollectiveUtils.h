//===- CollectiveUtils.h - What the collective passes share -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_COLLECTIVES_COLLECTIVEUTILS_H
#define HLOGPU_LIB_TRANSFORMS_COLLECTIVES_COLLECTIVEUTILS_H

#include "HloGpu/Dialect/Collectives.h"
#include "HloGpu/Dialect/Program.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::hlogpu {

/// Gives the empty `reducer` a body that applies `combiner` to two scalars.
void buildReducer(OpBuilder &builder, Region &reducer, OperationName combiner,
                  Type elementType);

/// Returns `combiner(lhs, rhs)`.
Value combine(OpBuilder &builder, Location loc, OperationName combiner,
              Value lhs, Value rhs);

/// Returns an array of `type` that is the identity of an op like `combiner`.
Value buildIdentity(OpBuilder &builder, Operation *combiner,
                    RankedTensorType type);

/// Builds a collective like `model`, with an empty region if that has one.
CollectiveOpInterface createLike(OpBuilder &builder, Operation *model,
                                 ValueRange inputs, TypeRange resultTypes);

/// Like `createLike`, for a `model` whose reducer is one op. The results have
/// the shapes of `resultTypes`, and the element type of the inputs.
CollectiveOpInterface createReductionLike(OpBuilder &builder, Operation *model,
                                          ValueRange inputs,
                                          TypeRange resultTypes);

/// Returns why two all-reduces, or two reduce-scatters, do not reduce in the
/// same way over the same devices. Returns nothing if they do, whatever their
/// element types.
StringRef explainMismatch(CollectiveOpInterface lhs, CollectiveOpInterface rhs);

/// Returns whether every device may contribute `value`, though only one should.
bool isNeutral(Value value, Operation *combiner);

inline bool isExtremum(Reduction reduction) {
  return reduction == Reduction::Min || reduction == Reduction::Max;
}

/// Returns whether reducing in the wider type gives the same value, or a less
/// rounded one. Integer sums and products would no longer wrap.
bool canWiden(ConvertOp convert, Reduction reduction);

/// Returns a collective under `root` that has `constrain_layout`, or null.
Operation *findLayoutConstraint(Operation *root);

/// Applies `patterns` to `ops` in order, and to the ops that rewrites make or
/// change, until none applies. Nothing is folded.
LogicalResult applyInOrder(ArrayRef<Operation *> ops,
                           RewritePatternSet patterns);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_COLLECTIVES_COLLECTIVEUTILS_H

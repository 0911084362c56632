//===- ScoreChain.h - The ops around a large intermediate -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_SCORECHAIN_H
#define HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_SCORECHAIN_H

#include "Axes.h"

namespace mlir::hlogpu {

/// An op that combines the intermediate along some axes: a product, a
/// reduction, or a gather of one element from each row.
struct Consumer {
  Value getIntermediate() const { return op->getOperand(operand); }
  /// Returns the dimensions of the intermediate that it combines.
  Dims getCombinedDims() const;

  Operation *op;
  unsigned operand;
  /// The views and maps that alone read a product, in order. Those of a gated
  /// pair belong to its second product.
  SmallVector<Operation *> epilogue = {};
};

/// Products, the pointwise ops and views of their results, and all that reads
/// those. It is replaced whole or not at all, so that each kernel that needs a
/// score computes the same bits for it.
struct ScoreChain {
  /// Returns the chain in which `seed` gives scores, or fails and sets
  /// `reason`. Either way, its scores are added to `visited`.
  static FailureOr<ScoreChain> find(DotOp seed, DenseSet<Operation *> &visited,
                                    StringRef &reason);

  /// Returns the chain of `product` alone, whose left operand is the
  /// intermediate. Only with `widens` may its epilogue have arithmetic.
  static ScoreChain of(DotOp product, bool widens);

  /// Returns the chain of `product` and a later one, if they have the same left
  /// operand and are only mapped into one array, as in a gated layer.
  static std::optional<ScoreChain> ofGatedPair(DotOp product);

  bool isIntermediate(Value value) const {
    return intermediate.contains(value.getDefiningOp());
  }

  SmallVector<DotOp> scores;
  /// With the scores.
  SetVector<Operation *> intermediate;
  /// In the order of the block.
  SmallVector<Consumer> consumers;
  /// The pointwise ops and views that follow the reductions.
  DenseSet<Operation *> statistics;
  /// Has the layouts of the intermediate.
  Axes axes;
};

/// Returns whether `op` gives one element for each of its operands'.
bool keepsElements(Operation *op);

/// Returns the views and maps that alone read `product`, in order. Only with
/// `widens` may they have arithmetic, and with `readsArrays` other operands
/// than splats.
SmallVector<Operation *> findEpilogue(Operation *product, bool widens,
                                      bool readsArrays = false);

/// Returns whether `op` has the sizes and the types to give scores.
bool canGiveScores(Operation *op);

/// Returns a product that could give scores, and of which `value` is a map.
DotOp findScores(Value value);

/// An operand of a dot, and the roles of its dimensions.
struct DotSide {
  DotSide(DotOp op, unsigned operand);

  Value value;
  Dims batch, contracting, free;
  /// Where the free ones are in the result.
  Dims inResult;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_SCORECHAIN_H

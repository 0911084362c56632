//===- SweepBuilder.h - Builds the ops of a sweep ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_SWEEPBUILDER_H
#define HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_SWEEPBUILDER_H

#include "Factors.h"
#include "Sweep.h"

namespace mlir::hlogpu {

class SweepBuilder {
public:
  SweepBuilder(const ScoreChain &chain, Sweep &sweep, StringRef &reason)
      : chain(chain), sweep(sweep), reason(reason), axes(chain.axes),
        builder(sweep.consumers.back().op->getContext()),
        arrays(builder, sweep.consumers.back().op->getLoc()),
        relayout(builder, chain, axes, intermediate, pending),
        factoring(builder, relayout.placeholders,
                  [this](Value scores) { return getShift(scores); }) {}

  LogicalResult build(int64_t parts, const DenseMap<Value, Value> &widened);
  LogicalResult price(ProductTiler &tiler);

private:
  LogicalResult refuse(StringRef why) {
    reason = why;
    return failure();
  }

  LogicalResult findPending();
  LogicalResult assignAxes(int64_t parts);
  LogicalResult checkInputs();
  double getFinishingSeconds(ArrayRef<Operation *> kernel, const Chip &chip);

  // SweepOps.cpp
  LogicalResult addScores(DotOp op);
  LogicalResult addSum(const Consumer &consumer);
  LogicalResult addReduction(ReduceOp op, const Consumer &consumer);
  LogicalResult addPick(GatherOp op);
  Value getOperand(const Laid &operand, Type type, const Form &form);
  Value getShift(Value scores);
  Value getClampedMaximum();
  template <typename Op>
  Value reduce(Value input, int64_t dim, Value init) {
    return arrays.reduce(input, init, dim, [&](ValueRange x, ValueRange y) {
      return SmallVector<Value>{arrays.create<Op>(x[0], y[0])};
    })[0];
  }
  template <typename Op>
  Value reduce(Value input, int64_t dim, double init) {
    Type type = getElementType(input);
    return reduce<Op>(input, dim,
                      arrays.splat(RankedTensorType::get({}, type), init));
  }
  Value applyFactors(Value sum, const Factors &factors);
  Value getScale(Value maximum, const Factors &factors, const Form &form);
  void finishReduction(const Laid &old, Value value);

  // SweepParts.cpp
  Value exposeParts(Value partial);
  Value finishSum(Value partial, const Factors &factors);
  Form getFinalForm(const Dims &columns) const;
  Value spread(Value partial, const Dims &columns);
  Value addRescaled(Value partial, const Factors &factors, const Dims &columns);
  void repeatStatistics(const Dims &columns);

  const ScoreChain &chain;
  Sweep &sweep;
  StringRef &reason;
  Axes axes;
  /// With several parts, the last batch axis of `intermediate` counts them.
  Form intermediate, rowForm;
  /// The axes of a finished reduction.
  Dims rowLayout;
  int64_t parts = 1;
  DenseSet<Operation *> pending;

  OpBuilder builder;
  ArrayBuilder arrays;
  Relayout relayout;
  Factoring factoring;
  /// The plain maximum of each array that has one, and the one that runs.
  DenseMap<Value, Value> maxima;
  Value runningMaximum, shift;
  /// With several parts, the statistics so far, and what combines the parts of
  /// each for all of some columns.
  SmallVector<std::pair<Laid, std::function<Value(const Dims &)>>> statistics;
  /// The columns of the last sum.
  Form free;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_SWEEPBUILDER_H

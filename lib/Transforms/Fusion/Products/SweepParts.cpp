//===- SweepParts.cpp - Adds up the parts of a split sweep ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SweepBuilder.h"

#include <limits>

using namespace mlir;
using namespace mlir::hlogpu;

/// With at most this many partial sums, working out each row's statistics for
/// every column costs less than the launch that it saves.
static constexpr int64_t kMaxRepeatingElements = 1 << 18;

/// Returns a statistic with its parts last. Their reductions are then along
/// rows, and can share a kernel.
Value SweepBuilder::exposeParts(Value partial) {
  ArrayRef<int64_t> shape = getShape(partial);
  return arrays.transpose(
      arrays.reshape(partial, {shape[0] / parts, parts, shape[1]}), {0, 2, 1});
}

/// Returns the form of a sum whose parts have been added up.
Form SweepBuilder::getFinalForm(const Dims &columns) const {
  return {Dims(ArrayRef(intermediate[0]).drop_back(parts > 1)), intermediate[1],
          columns};
}

/// Returns a partial sum or statistic as [batch, parts, rows, columns].
Value SweepBuilder::spread(Value partial, const Dims &columns) {
  Form form = getFinalForm(columns);
  form.insert(form.begin() + 1, {intermediate[0].back()});
  return axes.view(
      arrays, partial,
      getShape(partial).size() == 2 ? getAxes(rowForm) : getAxes(form), form);
}

/// Adds up the parts under a running maximum, as the kernel does its tiles. The
/// reduction then waits for no statistic.
Value SweepBuilder::addRescaled(Value partial, const Factors &factors,
                                const Dims &columns) {
  auto scalar = RankedTensorType::get({}, builder.getF32Type());
  Value maxima = spread(getClampedMaximum(), columns);
  Value sums = spread(partial, columns);
  Value lowest = arrays.splat(scalar, std::numeric_limits<float>::lowest());
  ValueRange total = arrays.reduce(
      {maxima, sums}, {lowest, arrays.splat(scalar, 0)}, 1,
      [&](ValueRange x, ValueRange y) -> SmallVector<Value> {
        Value maximum = arrays.create<MaximumOp>(x[0], y[0]);
        Value scale = arrays.create<ExponentialOp>(arrays.create<SubtractOp>(
            arrays.create<MinimumOp>(x[0], y[0]), maximum));
        Value rises = arrays.compare(Direction::LT, x[0], y[0]);
        Value lesser =
            arrays.create<MultiplyOp>(arrays.select(rises, x[1], y[1]), scale);
        return {maximum,
                arrays.create<AddOp>(arrays.select(rises, y[1], x[1]), lesser)};
      });
  return arrays.create<MultiplyOp>(
      total[1], getScale(total[0], factors, getFinalForm(columns)));
}

/// Combines the parts of the statistics anew for each of `columns`, so that one
/// kernel can finish them and a sum.
void SweepBuilder::repeatStatistics(const Dims &columns) {
  for (auto &[old, combine] : statistics)
    relayout.replace(old, {combine(columns), getAxes(getFinalForm(columns))});
}

Value SweepBuilder::finishSum(Value partial, const Factors &factors) {
  if (parts == 1)
    return applyFactors(partial, factors);
  sweep.outputs.insert(partial);
  if (getShape(partial).size() == 2)
    return reduce<AddOp>(exposeParts(applyFactors(partial, factors)), 2, 0);
  Dims columns = getAxes(free);
  if (factors.shifts.empty() || factors.guard || columns.empty() ||
      getNumElements(partial) > kMaxRepeatingElements)
    return reduce<AddOp>(spread(applyFactors(partial, factors), columns), 1, 0);
  repeatStatistics(columns);
  return addRescaled(partial, factors, columns);
}

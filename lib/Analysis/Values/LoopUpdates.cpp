//===- LoopUpdates.cpp - What a loop overwrites ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The positions of the updates are found by running the loop's integer
// arithmetic. That covers counting down, and JAX's wrapping of negative
// indices, with no pattern for either.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Values/LoopUpdates.h"

#include "HloGpu/Analysis/Values/IntegerBounds.h"
#include "HloGpu/Dialect/Folding.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// The most trips that are followed.
static constexpr int64_t kMaxTrips = 1 << 16;

/// The most values that a position may depend on.
static constexpr size_t kMaxTracedValues = 64;

Value hlogpu::skipReshapesAndFusions(Value value) {
  for (;;) {
    value = skipReshapes(value);
    auto argument = dyn_cast<BlockArgument>(value);
    if (auto fusion = value.getDefiningOp<FusionOp>())
      value = getReturnedValues(
          fusion.getBody())[cast<OpResult>(value).getResultNumber()];
    else if (argument && isa<FusionOp>(argument.getOwner()->getParentOp()))
      value = argument.getOwner()->getParentOp()->getOperand(
          argument.getArgNumber());
    else
      return value;
  }
}

DynamicUpdateSliceOp hlogpu::getSoleUpdate(WhileOp loop, unsigned carry) {
  BlockArgument argument = loop.getBody().getArgument(carry);
  auto update = getReturnedValues(loop.getBody())[carry]
                    .getDefiningOp<DynamicUpdateSliceOp>();
  if (!update || update.getOperand() != argument || !argument.hasOneUse() ||
      !update->hasOneUse())
    return nullptr;
  return update;
}

namespace {

/// Follows an integer scalar of a loop's body from trip to trip.
class CounterTrace {
public:
  explicit CounterTrace(WhileOp loop) : loop(loop) {}

  /// Returns `counter` on each trip, if it depends on constants alone.
  std::optional<SmallVector<APInt>> run(Value counter);

private:
  /// Lists what `value` depends on within a trip, operands first.
  LogicalResult trace(Value value);
  LogicalResult runTrip();
  APInt lookUp(Value value) const {
    return values.at(skipReshapesAndFusions(value));
  }

  WhileOp loop;
  DenseMap<Value, APInt> values;
  SmallVector<Operation *> ops;
  SmallVector<unsigned> carries;
};

} // namespace

LogicalResult CounterTrace::trace(Value value) {
  value = skipReshapesAndFusions(value);
  if (!values.try_emplace(value).second)
    return success();
  if (values.size() > kMaxTracedValues || getNumElements(value) != 1 ||
      !getElementType(value).isInteger())
    return failure();
  auto argument = dyn_cast<BlockArgument>(value);
  if (argument && argument.getArgNumber() < loop.getNumResults())
    carries.push_back(argument.getArgNumber());
  Value first = argument ? loop.getInputs()[argument.getArgNumber()] : value;
  if (SplatElementsAttr splat = getSplat(skipReshapesAndFusions(first))) {
    values[value] = splat.getSplatValue<APInt>();
    return success();
  }
  Operation *op = value.getDefiningOp();
  auto isTraced = [&](Value operand) { return succeeded(trace(operand)); };
  if (!op || !isElementwise(op) || !llvm::all_of(op->getOperands(), isTraced))
    return failure();
  ops.push_back(op);
  return success();
}

LogicalResult CounterTrace::runTrip() {
  for (Operation *op : ops) {
    std::optional<APInt> result = foldScalar(
        op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
          return lookUp(operand);
        }));
    if (!result)
      return failure();
    values[op->getResult(0)] = *result;
  }
  return success();
}

std::optional<SmallVector<APInt>> CounterTrace::run(Value counter) {
  OperandRange returned = getReturnedValues(loop.getBody());
  if (failed(trace(counter)))
    return std::nullopt;
  // Tracing a carry's next value may add more carries.
  for (size_t traced = 0; traced < carries.size(); ++traced)
    if (failed(trace(returned[carries[traced]])))
      return std::nullopt;

  SmallVector<APInt> history;
  while (int64_t(history.size()) < *loop.getTripCount()) {
    if (failed(runTrip()))
      return std::nullopt;
    history.push_back(lookUp(counter));
    auto next = llvm::map_to_vector(
        carries, [&](unsigned carry) { return lookUp(returned[carry]); });
    for (auto [carry, value] : llvm::zip_equal(carries, next))
      values[loop.getBody().getArgument(carry)] = value;
  }
  return history;
}

std::optional<SmallVector<int64_t>>
hlogpu::getStartOfEachTrip(WhileOp loop, Value start, int64_t last) {
  if (!loop.getTripCount() || *loop.getTripCount() > kMaxTrips)
    return std::nullopt;
  if (last == 0)
    return SmallVector<int64_t>(*loop.getTripCount(), 0);
  std::optional<SmallVector<APInt>> history = CounterTrace(loop).run(start);
  if (!history)
    return std::nullopt;
  return llvm::map_to_vector(*history, [&](const APInt &bits) {
    return clampStart(bits, getElementType(start), last);
  });
}

std::optional<Interval> hlogpu::getOverwrittenRange(WhileOp loop,
                                                    DynamicUpdateSliceOp update,
                                                    int64_t dim) {
  int64_t whole = getShape(update)[dim],
          part = getShape(update.getUpdate())[dim];
  if (loop.getTripCount().value_or(0) < 1 || part == 0)
    return std::nullopt;
  if (part == whole)
    return Interval::below(whole);
  std::optional<SmallVector<int64_t>> starts =
      getStartOfEachTrip(loop, update.getStarts()[dim], whole - part);
  if (!starts)
    return std::nullopt;
  llvm::sort(*starts);
  for (auto [before, after] : llvm::zip(*starts, llvm::drop_begin(*starts)))
    if (after > before + part)
      return std::nullopt;
  return Interval{starts->front(), starts->back() + part - 1};
}

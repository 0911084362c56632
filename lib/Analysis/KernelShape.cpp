//===- KernelShape.cpp - Which ops one kernel can compute -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/KernelShape.h"

#include "HloGpu/Analysis/Hardware.h"
#include "HloGpu/Analysis/KernelAccesses.h"
#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// The columns' partial results all wait in shared memory.
static constexpr int64_t kMaxColumnWords = 32;

SmallVector<Operation *> hlogpu::getFusedOps(FusionOp fusion) {
  return llvm::to_vector(
      llvm::make_pointer_range(fusion.getBody().front().without_terminator()));
}

std::optional<SmallVector<Value>> hlogpu::getSlicedPieces(ValueRange results) {
  // The inputs of each concatenation, by their first and last positions.
  DenseMap<std::tuple<Operation *, int64_t, int64_t>, Value> inputs;
  DenseSet<Operation *> seen;
  SmallVector<Value> pieces;
  for (Value result : results) {
    auto slice = result.getDefiningOp<SliceOp>();
    if (!slice || slice.getStrides() != ArrayRef<int64_t>{1})
      return std::nullopt;
    auto joined = slice.getOperand().getDefiningOp<ConcatenateOp>();
    if (!joined)
      return std::nullopt;
    if (seen.insert(joined).second) {
      int64_t start = 0;
      for (Value input : joined.getInputs()) {
        inputs[{joined, start, start + getNumElements(input)}] = input;
        start += getNumElements(input);
      }
    }
    pieces.push_back(
        inputs.lookup({joined, slice.getStarts()[0], slice.getLimits()[0]}));
    if (!pieces.back())
      return std::nullopt;
  }
  return pieces;
}

/// Returns whether `op` sums columns alongside the rows of a row kernel.
static bool ridesAlong(Operation *op, const KernelShape &shape) {
  return op && shape.rowsPerChunk && isCooperativeReduction(op) &&
         getReductionView(op) != shape.view;
}

namespace {

/// Holds a group of ops against the rules of the family that it calls for.
class Classifier {
public:
  Classifier(ArrayRef<Operation *> ops, ValueRange results, StringRef &reason)
      : ops(ops), results(results), reason(reason) {}

  FailureOr<KernelShape> classify();

private:
  LogicalResult refuse(StringRef why) {
    reason = why;
    return failure();
  }

  FailureOr<KernelShape> classifyLoop();
  FailureOr<KernelShape> classifyHero(Operation *hero);
  FailureOr<KernelShape> findReductionShape();
  LogicalResult checkResults(const KernelShape &shape);
  LogicalResult checkDependencies(const KernelShape &shape);
  LogicalResult checkPositions(const KernelShape &shape);

  ArrayRef<Operation *> ops;
  ValueRange results;
  StringRef &reason;
  SmallVector<Operation *> reductions;
};

} // namespace

FailureOr<KernelShape> Classifier::classify() {
  Operation *hero = nullptr;
  for (Operation *op : ops) {
    if (isCooperativeReduction(op))
      reductions.push_back(op);
    if (isa<IndexedOpInterface>(op))
      continue;
    if (!isa<ScatterOp, SortOp, ScanOp>(op))
      return refuse("an op has no kernel code");
    if (std::exchange(hero, op))
      return refuse("a scatter, sort or scan needs a kernel of its own");
  }
  if (hero)
    return classifyHero(hero);
  if (reductions.empty())
    return classifyLoop();
  FailureOr<KernelShape> shape = findReductionShape();
  if (failed(shape) || failed(checkResults(*shape)) ||
      failed(checkDependencies(*shape)) || failed(checkPositions(*shape)))
    return failure();
  return shape;
}

FailureOr<KernelShape> Classifier::classifyLoop() {
  if (llvm::all_equal(llvm::map_range(results, getNumElements)))
    return KernelShape();
  // The pieces and their concatenations must be the kernel's own ops.
  DenseSet<Operation *> members(llvm::from_range, ops);
  auto isOwnSlice = [&](Value result) {
    return members.contains(result.getDefiningOp()) &&
           members.contains(
               result.getDefiningOp()->getOperand(0).getDefiningOp());
  };
  if (getSlicedPieces(results) && llvm::all_of(results, isOwnSlice))
    return KernelShape();
  return refuse("the results differ in size");
}

FailureOr<KernelShape> Classifier::classifyHero(Operation *hero) {
  if (!reductions.empty())
    return refuse("a scatter, sort or scan takes no cooperative reduction");
  if (llvm::any_of(results, [&](Value result) {
        return result.getDefiningOp() != hero;
      }))
    return refuse("a scatter, sort or scan must give all the results");
  auto scatter = dyn_cast<ScatterOp>(hero);
  if (!scatter)
    return KernelShape{isa<SortOp>(hero) ? KernelFamily::Sort
                                         : KernelFamily::Scan};
  DenseSet<Operation *> members(llvm::from_range, ops);
  for (Value input : scatter.getInputs())
    if (members.contains(input.getDefiningOp()))
      return refuse("a scatter updates its inputs in memory");
  return KernelShape{KernelFamily::Scatter};
}

FailureOr<KernelShape> Classifier::findReductionShape() {
  std::optional<ReductionView> rows, columns;
  int64_t columnWords = 0;
  for (Operation *op : reductions) {
    ReductionView view = *getReductionView(op);
    if (view.inner != 1)
      columnWords += getNumWords(op->getResults());
    std::optional<ReductionView> &shared = view.inner == 1 ? rows : columns;
    if (shared.value_or(view) != view)
      return refuse("the reductions differ in shape");
    shared = view;
  }
  if (columnWords > kMaxColumnWords)
    return refuse("the column sums would not fit in shared memory");
  if (!rows)
    return KernelShape{KernelFamily::Column, *columns};
  if (!columns)
    return KernelShape{KernelFamily::Row, *rows};
  if (rows->getNumChunks() != 1 || columns->outer != 1 ||
      columns->reduced != rows->outer || columns->inner != rows->reduced)
    return refuse("the reductions differ in shape");
  if (columns->inner > kMaxRidingColumns || columns->chunk > kMaxRidingRows)
    return refuse("the column sums are too large to ride along with the rows");
  return KernelShape{KernelFamily::Row, *rows, columns->chunk};
}

LogicalResult Classifier::checkResults(const KernelShape &shape) {
  for (Value result : results) {
    int64_t size = getNumElements(result);
    if (size != shape.view.getNumInputs() &&
        size != shape.view.getNumResults() &&
        !ridesAlong(result.getDefiningOp(), shape))
      return refuse(
          "a result has neither the reductions' size nor their inputs'");
  }
  return success();
}

/// Column sums are complete only after the last row, when no element is left.
LogicalResult Classifier::checkDependencies(const KernelShape &shape) {
  bool isColumn = shape.family == KernelFamily::Column;
  DenseSet<Operation *> late;
  auto isLate = [&](Value value) {
    return late.contains(value.getDefiningOp());
  };
  for (Operation *op : ops) {
    bool isReduction = isCooperativeReduction(op);
    if (llvm::any_of(op->getOperands(), isLate)) {
      if (!isColumn || isReduction)
        return refuse("a column reduction is needed before it is complete");
      if (!op->hasTrait<Pointwise>() && !isa<ReshapeOp>(op))
        return refuse(
            "a reduction is needed by threads that do not compute it");
      late.insert(op);
    }
    if (isReduction && (isColumn || ridesAlong(op, shape)))
      late.insert(op);
  }
  for (Value result : results)
    if (isLate(result) && getNumElements(result) == shape.view.getNumInputs())
      return refuse("a column reduction is needed before it is complete");
  return success();
}

LogicalResult Classifier::checkPositions(const KernelShape &shape) {
  IndexSpace space(reductions.front()->getContext());
  FailureOr<KernelAccesses> accesses = traceKernel(space, ops, results, shape);
  if (failed(accesses))
    return refuse("a value is needed at too many positions");
  for (Operation *op : reductions)
    for (Value result : op->getResults())
      if (!accesses->isOnlyAt(result, accesses->reduced))
        return refuse(
            "a reduction is needed by threads that do not compute it");
  return success();
}

FailureOr<KernelShape> hlogpu::classifyKernel(ArrayRef<Operation *> ops,
                                              ValueRange results,
                                              StringRef &reason) {
  return Classifier(ops, results, reason).classify();
}

FailureOr<KernelShape> hlogpu::classifyKernel(FusionOp fusion,
                                              StringRef &reason) {
  return classifyKernel(getFusedOps(fusion),
                        getReturnedValues(fusion.getBody()), reason);
}

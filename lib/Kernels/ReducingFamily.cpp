//===- ReducingFamily.cpp - What row and column kernels share -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ReducingFamily.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Kernels/InPlace.h"
#include "HloGpu/Kernels/Row/Row.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// The columns' partial results all wait in shared memory.
static constexpr int64_t kMaxColumnWords = 32;

/// Returns whether `op` sums columns alongside the rows of a row kernel.
static bool isColumnOutput(Operation *op, const KernelShape &shape) {
  return op && shape.rowsPerChunk && isCooperativeReduction(op) &&
         getReductionView(op) != shape.view;
}

namespace {

/// Holds ops with cooperative reductions against the rules of their family.
class Classifier : KernelOps {
public:
  Classifier(const KernelOps &kernel, StringRef &reason)
      : KernelOps(kernel), reason(reason) {}

  FailureOr<KernelShape> findReductionShape();
  LogicalResult checkResults(const KernelShape &shape);
  LogicalResult checkDependencies(const KernelShape &shape);
  LogicalResult checkPositions(const KernelShape &shape);

private:
  LogicalResult refuse(StringRef why) {
    reason = why;
    return failure();
  }

  StringRef &reason;
};

} // namespace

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
  if (columns->inner > kMaxMultiOutputColumns ||
      columns->chunk > kMaxMultiOutputRows)
    return refuse("the column sums are too large for a multi-output row and "
                  "column reduction");
  return KernelShape{KernelFamily::Row, *rows, columns->chunk};
}

LogicalResult Classifier::checkResults(const KernelShape &shape) {
  for (Value result : results) {
    int64_t size = getNumElements(result);
    if (size != shape.view.getNumInputs() &&
        size != shape.view.getNumResults() &&
        !isColumnOutput(result.getDefiningOp(), shape))
      return refuse(
          "a result has neither the reductions' size nor their inputs'");
  }
  return success();
}

/// Column sums are complete only after the last row, when no element is left.
LogicalResult Classifier::checkDependencies(const KernelShape &shape) {
  bool isColumn = shape.reducesColumns();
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
    if (isReduction && (isColumn || isColumnOutput(op, shape)))
      late.insert(op);
  }
  for (Value result : results)
    if (isLate(result) && getNumElements(result) == shape.view.getNumInputs())
      return refuse("a column reduction is needed before it is complete");
  return success();
}

LogicalResult Classifier::checkPositions(const KernelShape &shape) {
  PositionSpace space(reductions.front()->getContext());
  FailureOr<KernelAccesses> accesses = traceKernel(space, ops, results, shape);
  if (failed(accesses))
    return refuse("a value is needed at too many indices");
  for (Operation *op : reductions)
    for (Value result : op->getResults())
      if (!accesses->isOnlyAt(result, accesses->reduced))
        return refuse(
            "a reduction is needed by threads that do not compute it");
  return success();
}

bool ReducingFamily::hasRowReduction(const KernelOps &kernel) {
  return llvm::any_of(kernel.reductions, [](Operation *op) {
    return getReductionView(op)->inner == 1;
  });
}

FailureOr<KernelShape> ReducingFamily::classify(const KernelOps &kernel,
                                                StringRef &reason) const {
  Classifier classifier(kernel, reason);
  FailureOr<KernelShape> shape = classifier.findReductionShape();
  if (failed(shape) || failed(classifier.checkResults(*shape)) ||
      failed(classifier.checkDependencies(*shape)) ||
      failed(classifier.checkPositions(*shape)))
    return failure();
  return shape;
}

/// Returns the values that all threads of a group need, and not only the one
/// that stores the reductions' results.
static DenseSet<Value> findGroupValues(FusionOp fusion,
                                       ArrayRef<Operation *> ops,
                                       const KernelShape &shape) {
  DenseSet<Value> needed;
  for (Value result : getReturnedValues(fusion.getBody()))
    if (getNumElements(result) != shape.view.getNumResults())
      needed.insert(result);
  for (Operation *op : llvm::reverse(ops))
    if (isCooperativeReduction(op) ||
        llvm::any_of(op->getResults(),
                     [&](Value result) { return needed.contains(result); }))
      needed.insert_range(op->getOperands());
  return needed;
}

SmallVector<Overwrite>
ReducingFamily::getOverwrites(FusionOp fusion, const KernelShape &shape) const {
  PositionSpace space(fusion.getContext());
  SmallVector<Operation *> ops = getFusedOps(fusion);
  FailureOr<KernelAccesses> accesses =
      traceKernel(space, ops, getReturnedValues(fusion.getBody()), shape);
  if (failed(accesses))
    return {};

  auto isOverwrittenLate = findLateOverwrites(space, fusion, shape, *accesses);
  SmallVector<Overwrite> overwrites =
      offerInputs(fusion, shape.view.getNumInputs(), [&](Value input) {
        return accesses->isOnlyAt(input, accesses->element) ||
               isOverwrittenLate(input);
      });

  // The column sums of a row kernel could have the rows' count by chance.
  if (shape.rowsPerChunk)
    return overwrites;
  DenseSet<Value> groupValues = findGroupValues(fusion, ops, shape);
  overwrites.append(
      offerInputs(fusion, shape.view.getNumResults(), [&](Value input) {
        return !groupValues.contains(input) &&
               accesses->isOnlyAt(input, accesses->reduced);
      }));
  return overwrites;
}

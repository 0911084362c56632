//===- InPlace.cpp - Which results may overwrite inputs -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread loads all that it needs of its own elements before it stores them.
// So a result can overwrite an input that only the storing thread reads, or
// that others read only before a barrier.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/InPlace.h"

#include "HloGpu/Analysis/KernelAccesses.h"
#include "HloGpu/Analysis/KernelShape.h"
#include "HloGpu/Analysis/Tiling.h"
#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

using Need = InPlacePair::Need;

/// A wide fusion offers each result only this many of its inputs.
static constexpr unsigned kMaxInputsPerResult = 64;

static bool haveSameLayout(Value lhs, Value rhs) {
  return getNumElements(lhs) == getNumElements(rhs) &&
         getByteSize(lhs) == getByteSize(rhs);
}

DynamicUpdateSliceOp hlogpu::getRootUpdate(FusionOp fusion, unsigned &input) {
  if (fusion.getNumResults() != 1)
    return nullptr;
  Value root = skipReshapes(getReturnedValues(fusion.getBody()).front());
  auto update = root.getDefiningOp<DynamicUpdateSliceOp>();
  if (!update)
    return nullptr;
  auto target = dyn_cast<BlockArgument>(skipReshapes(update.getOperand()));
  if (!target)
    return nullptr;
  input = target.getArgNumber();
  return update;
}

bool hlogpu::updatesCopy(FusionOp fusion) {
  unsigned target = 0;
  if (!getRootUpdate(fusion, target))
    return false;
  Value input = fusion.getOperand(target), result = fusion.getResult(0);
  if (auto pack = dyn_cast_if_present<PackOp>(fusion->getParentOp())) {
    input = pack.getOperand(cast<BlockArgument>(input).getArgNumber());
    result = pack.getResult(result.use_begin()->getOperandNumber());
  }
  BufferAttr buffer = getAssignedBuffer(result);
  return buffer && buffer != getAssignedBuffer(input);
}

AffineExpr hlogpu::getUpdatedPosition(IndexSpace &space,
                                      DynamicUpdateSliceOp update,
                                      AffineExpr position) {
  ArrayRef<int64_t> box = getShape(update.getUpdate());
  ArrayRef<int64_t> shape = getShape(update.getOperand());
  SmallVector<AffineExpr> index = space.delinearize(position, box);
  for (auto [dim, start] : llvm::enumerate(update.getStarts()))
    index[dim] =
        index[dim] + space.getRuntimeVariable(start, space.getConstant(0),
                                              {0, shape[dim] - box[dim]});
  return space.linearize(index, shape);
}

/// Returns whether the threads that write the update read no element of
/// `target` but the one that they replace.
static bool canUpdateInPlace(FusionOp fusion, DynamicUpdateSliceOp update,
                             Value target) {
  IndexSpace space(fusion.getContext());
  KernelAccesses accesses;
  accesses.element =
      space.addVariable(Interval::below(getNumElements(update.getUpdate())));
  accesses.positions[update.getUpdate()].insert(accesses.element);
  for (Value start : update.getStarts())
    accesses.positions[start].insert(space.getConstant(0));
  return succeeded(propagateAccesses(space, getFusedOps(fusion), accesses)) &&
         accesses.isOnlyAt(target,
                           getUpdatedPosition(space, update, accesses.element));
}

static SmallVector<InPlacePair> getScatterPairs(FusionOp fusion) {
  SmallVector<InPlacePair> pairs;
  for (auto [number, value] :
       llvm::enumerate(getReturnedValues(fusion.getBody()))) {
    auto result = cast<OpResult>(value);
    Value input = result.getOwner()->getOperand(result.getResultNumber());
    pairs.push_back({cast<BlockArgument>(input).getArgNumber(),
                     unsigned(number), Need::Required});
  }
  return pairs;
}

/// Pairs the results of `elements` elements with the inputs that are safe.
static void addPairs(FusionOp fusion, int64_t elements,
                     function_ref<bool(Value)> isSafe,
                     SmallVectorImpl<InPlacePair> &pairs) {
  SmallVector<BlockArgument> inputs;
  for (BlockArgument input : fusion.getBody().getArguments())
    if (getNumElements(input) == elements && isSafe(input))
      inputs.push_back(input);
  for (OpResult result : fusion.getResults()) {
    // Start where an even share would, so that the results find distinct ones.
    size_t first =
        inputs.size() <= kMaxInputsPerResult
            ? 0
            : result.getResultNumber() * inputs.size() / fusion.getNumResults();
    for (BlockArgument input :
         ArrayRef(inputs).drop_front(first).take_front(kMaxInputsPerResult))
      if (haveSameLayout(input, result))
        pairs.push_back(
            {input.getArgNumber(), result.getResultNumber(), Need::Optional});
  }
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

/// Returns the accesses of a row kernel's last pass, if that comes after all
/// reductions and a barrier.
static FailureOr<KernelAccesses>
traceLastPass(IndexSpace &space, FusionOp fusion, ArrayRef<Operation *> ops,
              const KernelShape &shape, AffineExpr element) {
  if (shape.family != KernelFamily::Row || shape.rowsPerChunk ||
      shape.view.getNumChunks() > 1)
    return failure();
  RowPlan plan = planRows(fusion, shape);
  if (!plan.elementsNeedLastLevel)
    return failure();
  KernelAccesses accesses;
  for (unsigned number : plan.elementResults)
    accesses.positions[getReturnedValues(fusion.getBody())[number]].insert(
        element);
  if (failed(propagateAccesses(
          space,
          llvm::filter_to_vector(ops, std::not_fn(isCooperativeReduction)),
          accesses)))
    return failure();
  return accesses;
}

static void addReductionPairs(IndexSpace &space, FusionOp fusion,
                              ArrayRef<Operation *> ops,
                              const KernelShape &shape,
                              const KernelAccesses &accesses,
                              SmallVectorImpl<InPlacePair> &pairs) {
  // Before the last pass, a group may read any element of its own row.
  FailureOr<KernelAccesses> lastPass =
      traceLastPass(space, fusion, ops, shape, accesses.element);
  auto isInOwnRow = [&](AffineExpr position) {
    return Interval::below(shape.view.reduced)
        .contains(
            space.getRange(position - accesses.reduced * shape.view.reduced));
  };
  addPairs(
      fusion, shape.view.getNumInputs(),
      [&](Value input) {
        return accesses.isOnlyAt(input, accesses.element) ||
               (succeeded(lastPass) &&
                lastPass->isOnlyAt(input, accesses.element) &&
                llvm::all_of(accesses.positions.at(input), isInOwnRow));
      },
      pairs);

  // Column sums that ride along could have the rows' count by chance.
  if (shape.rowsPerChunk)
    return;
  DenseSet<Value> groupValues = findGroupValues(fusion, ops, shape);
  addPairs(
      fusion, shape.view.getNumResults(),
      [&](Value input) {
        return !groupValues.contains(input) &&
               accesses.isOnlyAt(input, accesses.reduced);
      },
      pairs);
}

SmallVector<InPlacePair> hlogpu::getInPlacePairs(FusionOp fusion) {
  StringRef reason;
  FailureOr<KernelShape> shape = classifyKernel(fusion, reason);
  if (failed(shape) || fusion.getNumResults() == 0 ||
      shape->family == KernelFamily::Sort ||
      shape->family == KernelFamily::Scan)
    return {};
  if (shape->family == KernelFamily::Scatter)
    return getScatterPairs(fusion);

  OperandRange results = getReturnedValues(fusion.getBody());
  bool isLoop = shape->family == KernelFamily::Loop;
  if (isLoop && getSlicedPieces(results))
    return {};
  unsigned target = 0;
  if (auto update = isLoop ? getRootUpdate(fusion, target) : nullptr) {
    if (!canUpdateInPlace(fusion, update, fusion.getBody().getArgument(target)))
      return {};
    return {{target, /*result=*/0, Need::Preferred}};
  }

  IndexSpace space(fusion.getContext());
  SmallVector<Operation *> ops = getFusedOps(fusion);
  FailureOr<KernelAccesses> accesses = traceKernel(space, ops, results, *shape);
  if (failed(accesses))
    return {};
  SmallVector<InPlacePair> pairs;
  if (isLoop)
    addPairs(
        fusion, getNumElements(results.front()),
        [&](Value input) {
          return accesses->isOnlyAt(input, accesses->element);
        },
        pairs);
  else
    addReductionPairs(space, fusion, ops, *shape, *accesses, pairs);
  return pairs;
}

//===- Producers.cpp - Which producers a product kernel fuses -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Producers.h"

#include "HloGpu/Kernels/CostModel.h"
#include "HloGpu/Kernels/Product/ProductPlan.h"
#include "HloGpu/Transforms/Utils/Outlining.h"

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr int kMaxDepth = 64;

/// The most instructions for each element, and those for an array that would
/// take `kHugeBytes`.
static constexpr double kMaxOperations = 32, kMaxOperationsIfHuge = 512;
static constexpr double kHugeBytes = 1 << 30;

/// A gather of shorter slices is read element by element.
static constexpr int64_t kMinSliceElements = 32;

static bool isFree(Operation *op) {
  return isSplatConstant(op) || isa_and_present<IotaOp>(op);
}

static bool movesRuns(Operation *op) {
  auto gather = dyn_cast_if_present<GatherOp>(op);
  return isView(op) &&
         (!gather || gather.getSizes().back() >= kMinSliceElements);
}

Producers::Cost Producers::computeCost(Value value, int depth) {
  Cost stored{double(getByteSize(value))};
  Operation *op = value.getDefiningOp();
  if (isFree(op))
    return {.isTaken = true};
  if (!isa_and_present<IndexedOpInterface>(op) || depth == kMaxDepth ||
      op->getNumResults() != 1 || isCooperativeReduction(op) ||
      isa<ConstantOp, ConvolutionOp, CopyOp, DotOp, DynamicUpdateSliceOp>(op) ||
      llvm::any_of(op->getOperands(),
                   [](Value operand) { return getNumElements(operand) == 0; }))
    return stored;

  double elements = getNumElements(value);
  Value first = op->getOperand(0);
  if (isa<BroadcastOp>(op))
    return {double(getByteSize(first)), 0, /*isTaken=*/true};
  if (movesRuns(op)) {
    Cost whole = getCost(first, depth + 1);
    double share = elements / getNumElements(first);
    return {whole.bytes * share, whole.operations * share, /*isTaken=*/true};
  }

  IndexSpace space(op->getContext());
  Cost cost{0, getInstructionCount(op) * space.getTripCount(op) * elements,
            /*isTaken=*/true};
  for (Value operand : SetVector<Value>(llvm::from_range, op->getOperands())) {
    Cost part = getCost(operand, depth + 1);
    cost.bytes += part.bytes;
    cost.operations += part.operations;
  }
  double limit =
      stored.bytes < kHugeBytes ? kMaxOperations : kMaxOperationsIfHuge;
  return cost.bytes < stored.bytes && cost.operations <= limit * elements
             ? cost
             : stored;
}

Producers::Cost Producers::getCost(Value value, int depth) {
  if (auto known = costs.find(value); known != costs.end())
    return known->second;
  Cost cost = computeCost(value, depth);
  return costs[value] = cost;
}

double Producers::getBytesToStore(Value value) {
  Cost cost = getCost(value, /*depth=*/0);
  Operation *op = value.getDefiningOp();
  while (isa_and_present<ReshapeOp, SliceOp, TransposeOp>(op))
    op = (value = op->getOperand(0)).getDefiningOp();
  if (!getCost(value, /*depth=*/0).isTaken || isFree(op) ||
      isa<BroadcastOp>(op))
    return 0;
  return cost.bytes + getByteSize(value);
}

SmallVector<Operation *>
Producers::collect(ValueRange results, function_ref<bool(Operation *)> isOwn) {
  SetVector<Operation *> ops;
  // What a broadcast repeats, or an index is read from, is computed but once.
  auto visit = [&](Value value, bool takesArithmetic, auto &visit) -> void {
    Operation *op = value.getDefiningOp();
    if (!op || ops.contains(op) ||
        !(isOwn(op) || (getCost(value, /*depth=*/0).isTaken &&
                        (takesArithmetic || isFree(op) || movesRuns(op)))))
      return;
    for (OpOperand &use : op->getOpOperands()) {
      bool isOnce =
          isa<BroadcastOp>(op) || (isView(op) && use.getOperandNumber() > 0);
      visit(use.get(), !isOnce && (takesArithmetic || !isView(op)), visit);
    }
    ops.insert(op);
  };
  for (Value result : results)
    visit(result, /*takesArithmetic=*/true, visit);
  return ops.takeVector();
}

bool Producers::leavesNothingToStore(Value value) {
  SmallVector<Operation *> ops =
      collect(value, [](Operation *) { return false; });
  SmallVector<Value> read = {value};
  for (Operation *op : ops)
    llvm::append_range(read, op->getOperands());
  return llvm::none_of(read, [&](Value array) {
    Operation *op = array.getDefiningOp();
    return op && needsKernel(op) && !isa<DotOp, DynamicUpdateSliceOp>(op) &&
           !llvm::is_contained(ops, op) &&
           getNumElements(array) >= getNumElements(value) / kMinSliceElements;
  });
}

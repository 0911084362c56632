//===- LoopNest.cpp - The loops of a recurrence kernel --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Recurrence/LoopNest.h"

#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/KernelShape.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// This also bounds the depth of each recursion over the nest.
static constexpr size_t kMaxOps = 2048;

/// Returns why a recurrence kernel cannot hold `op`, or nothing.
static StringRef findObstacle(Operation *op) {
  if (!isa<IndexedOpInterface, UninitializedOp, WhileOp, ConditionalOp,
           ReturnOp>(op) ||
      (op->hasTrait<ScalarRegions>() &&
       !llvm::all_of(op->getRegions(), hasOnlyScalarOps)))
    return "an op in the loop needs its own launch or library call";
  if (llvm::any_of(
          op->getOperands(),
          [](Value operand) { return getNumElements(operand) == 0; }) ||
      llvm::any_of(op->getResults(),
                   [](Value result) { return getNumElements(result) == 0; }))
    return "the loop has an empty array";
  if (auto constant = dyn_cast<ConstantOp>(op); constant && !constant.isSplat())
    return "a constant in the loop is not a splat";
  if (auto loop = dyn_cast<WhileOp>(op))
    for (OpResult result : loop.getResults())
      if (isInvariantInput(loop, result.getResultNumber()) &&
          !result.use_empty())
        return "a carry that never changes is read after its loop";
  return {};
}

StringRef LoopNest::addBlocks(Block *body) {
  blocks = {body};
  size_t count = 0;
  for (size_t next = 0; next < blocks.size(); ++next) {
    for (Operation &op : *blocks[next]) {
      if (++count > kMaxOps)
        return "the loop has too many ops";
      if (StringRef obstacle = findObstacle(&op); !obstacle.empty())
        return obstacle;
      if (auto inner = dyn_cast<WhileOp>(op); inner && inner.getTripCount())
        blocks.push_back(&inner.getBody().front());
      else if (isa<WhileOp, ConditionalOp>(op))
        for (Region &region : op.getRegions())
          blocks.push_back(&region.front());
    }
  }
  return {};
}

void LoopNest::addArrays(ValueRange results) {
  for (auto [number, result] : llvm::enumerate(results)) {
    unsigned carry = cast<OpResult>(result).getResultNumber();
    auto input = dyn_cast<BlockArgument>(loop.getInputs()[carry]);
    std::optional<InPlaceArray> array = InPlaceArray::find(loop, carry);
    if (!array || !input || !input.hasOneUse())
      continue;
    array->input = input.getArgNumber();
    array->result = number;
    for (Value version : array->versions)
      arrayNumbers[version] = arrays.size();
    arrays.push_back(std::move(*array));
  }
}

const InPlaceArray *LoopNest::findArray(Value value) const {
  auto found = arrayNumbers.find(value);
  return found == arrayNumbers.end() ? nullptr : &arrays[found->second];
}

/// Appends `op` to the order of its block, after all that it must follow.
LogicalResult LoopNest::order(Operation *op,
                              DenseMap<Operation *, bool> &isDone) {
  if (auto [known, isNew] = isDone.try_emplace(op, false); !isNew)
    return success(known->second);
  for (Value operand : op->getOperands()) {
    if (operand.getDefiningOp() &&
        failed(order(operand.getDefiningOp(), isDone)))
      return failure();
    const InPlaceArray *array = findArray(operand);
    if (!array || llvm::none_of(op->getResults(), [&](Value result) {
          return findArray(result) == array;
        }))
      continue;
    for (Operation *reader : operand.getUsers())
      if (reader != op && failed(order(reader, isDone)))
        return failure();
  }
  isDone[op] = true;
  orders[op->getBlock()].push_back(op);
  return success();
}

FailureOr<LoopNest> LoopNest::get(ArrayRef<Operation *> ops, ValueRange results,
                                  StringRef &reason) {
  LoopNest nest;
  nest.loop = ops.empty() ? nullptr : dyn_cast<WhileOp>(ops.back());
  auto isFromLoop = [&](Value result) {
    return result.getDefiningOp() == nest.loop && result.hasOneUse();
  };
  if (!nest.loop || results.empty() || !llvm::all_of(results, isFromLoop) ||
      llvm::any_of(ops.drop_back(), llvm::IsaPred<WhileOp, ConditionalOp>)) {
    reason = "a recurrence kernel must end in a single loop that produces all "
             "its results";
    return failure();
  }
  reason = nest.addBlocks(nest.loop->getBlock());
  if (!reason.empty())
    return failure();
  nest.addArrays(results);
  DenseMap<Operation *, bool> isDone;
  for (Block *block : nest.blocks) {
    for (Operation &op : *block) {
      if (failed(nest.order(&op, isDone))) {
        reason = "an array's old value is needed after its in-place update";
        return failure();
      }
    }
  }
  return nest;
}

LoopNest LoopNest::get(FusionOp fusion) {
  StringRef reason;
  return *get(getFusedOps(fusion), getReturnedValues(fusion.getBody()), reason);
}

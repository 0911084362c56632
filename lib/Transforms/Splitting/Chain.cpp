//===- Chain.cpp - Ops that can run on some rows at a time ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A chain grows from its seed through all large arrays, in both directions.
// It then adds the small ops that lie between two members, such as those of
// a row's statistics, since nothing can leave the loop and come back.
//
//===----------------------------------------------------------------------===//

#include "Chain.h"

#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Transforms/Libraries/Passes.h"

#include <numeric>

using namespace mlir;
using namespace mlir::hlogpu;

/// An array is large if the seed has fewer than this many times its elements.
static constexpr int64_t kMaxShrinking = 4;
/// The most ops in a row that are regenerated.
static constexpr int kMaxGeneratedDepth = 6;

static bool isGenerated(Value value, int depth = kMaxGeneratedDepth) {
  Operation *op = value.getDefiningOp();
  if (getSplat(value) || isa_and_present<IotaOp>(op))
    return true;
  if (auto broadcast = dyn_cast_if_present<BroadcastOp>(op))
    return getNumElements(value) > getNumElements(broadcast.getOperand());
  return op && depth > 0 &&
         (isElementwise(op) || isa<ReshapeOp, TransposeOp>(op)) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isGenerated(operand, depth - 1);
         });
}

bool hlogpu::needsMemory(Operation *op) {
  return isLibraryProduct(op) || isa<SortOp, TopKOp, ScanOp, ScatterOp>(op);
}

bool hlogpu::isStored(Value value, bool orShared) {
  return needsMemory(value.getDefiningOp()) ||
         llvm::any_of(value.getUsers(), needsMemory) ||
         (orShared && !llvm::all_equal(value.getUsers()) &&
          !isGenerated(value));
}

bool Chain::regenerates(Value value, int64_t dim) const {
  Operation *op = value.getDefiningOp();
  return isGenerated(value) && !members.contains(op) &&
         (dim == kWhole || op->getNumOperands() == 0 ||
          OpCut::ofResult(op, dim));
}

bool Chain::isLarge(Value value) const {
  return getNumElements(value) * kMaxShrinking > seedElements;
}

void Chain::join(Operation *op, OpCut cut) {
  if (op->getBlock() == block)
    members.try_emplace(op, std::move(cut));
}

/// Adds the users of a member's result `value`.
void Chain::growFrom(Value value, int64_t dim) {
  for (OpOperand &use : value.getUses())
    if (std::optional<OpCut> cut = OpCut::ofOperand(use, dim))
      join(use.getOwner(), std::move(*cut));
}

void Chain::measure(Value value, int64_t dim) {
  if (dim == kWhole)
    return;
  units = std::gcd(units, getShape(value)[dim]);
  longestCut = std::max(longestCut, getShape(value)[dim]);
}

/// Finds `dependents`. Ops with effects keep their order, so each of them waits
/// for an earlier one that waits.
void Chain::findDependents() {
  auto [first, last] = std::ranges::minmax(
      llvm::to_vector(llvm::make_first_range(members)),
      [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  auto readsDependent = [&](Operation *op) {
    return WalkResult(failure(llvm::any_of(op->getOperands(), [&](Value value) {
      return dependents.contains(value.getDefiningOp());
    })));
  };
  bool effectsWait = false;
  for (Operation &op :
       llvm::make_range(first->getIterator(), std::next(last->getIterator()))) {
    bool hasEffects = !isMemoryEffectFree(&op);
    if (members.contains(&op) || (hasEffects && effectsWait) ||
        op.walk(readsDependent).wasInterrupted()) {
      dependents.insert(&op);
      effectsWait |= hasEffects;
    }
  }
}

/// Finds where the chunks of `value` along `dim` come from.
StringRef Chain::require(Value value, int64_t dim) {
  if (!required.insert({value, dim}).second)
    return "";
  measure(value, dim);
  Operation *op = value.getDefiningOp();
  if (regenerates(value, dim)) {
    regenerated.insert(op);
    if (op->getNumOperands() == 0)
      return "";
    Dims dims = dim == kWhole ? Dims(op->getNumOperands(), kWhole)
                              : OpCut::ofResult(op, dim)->operandDims;
    for (auto [operand, along] : llvm::zip_equal(op->getOperands(), dims))
      if (StringRef obstacle = require(operand, along); !obstacle.empty())
        return obstacle;
    return "";
  }
  if (!dependents.contains(op)) {
    inputs.insert({value, dim});
    return "";
  }
  if (dim == kWhole)
    return "a part of the chain needs all rows of another";
  if (!members.contains(op)) {
    std::optional<OpCut> cut = OpCut::ofResult(op, dim);
    if (!cut || regenerated.contains(op))
      return "an op within the chain cannot be split by rows";
    join(op, std::move(*cut));
  }
  return members.find(op)->second.resultDim == dim
             ? ""
             : "a part of the chain needs all rows of another";
}

bool Chain::isReadOutside(Value value) const {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    return !members.contains(user) &&
           (!regenerated.contains(user) || isReadOutside(user->getResult(0)));
  });
}

StringRef Chain::build(Value seed, int64_t dim) {
  block = seed.getParentBlock();
  seedElements = getNumElements(seed);
  std::optional<OpCut> first = OpCut::ofResult(seed.getDefiningOp(), dim);
  if (!first)
    return "the array is not computed by rows";
  join(seed.getDefiningOp(), std::move(*first));

  // `members` grows while these loops run.
  for (size_t next = 0; next < members.size(); ++next) {
    auto [op, cut] = members.begin()[next];
    for (auto [operand, along] :
         llvm::zip_equal(op->getOperands(), cut.operandDims)) {
      Operation *producer = operand.getDefiningOp();
      if (!producer || along == kWhole || !isLarge(operand) ||
          (isGenerated(operand) && !needsMemory(op)))
        continue;
      if (std::optional<OpCut> found = OpCut::ofResult(producer, along))
        join(producer, std::move(*found));
    }
    for (Value result : op->getResults())
      if (!cut.accumulates() && isLarge(result))
        growFrom(result, cut.resultDim);
  }
  findDependents();
  for (size_t next = 0; next < members.size(); ++next) {
    auto [op, cut] = members.begin()[next];
    measure(op->getResult(0), cut.resultDim);
    for (auto [operand, along] :
         llvm::zip_equal(op->getOperands(), cut.operandDims))
      if (StringRef obstacle = require(operand, along); !obstacle.empty())
        return obstacle;
  }
  if (units == 1)
    return "the chain's reshapes leave no rows in common";

  auto unordered = std::exchange(members, {});
  for (Operation *op : dependents) {
    if (auto *member = unordered.find(op); member != unordered.end())
      members.insert(std::move(*member));
    else
      followers.push_back(op);
  }
  for (Operation *op : llvm::make_first_range(members))
    for (Value result : op->getResults())
      if (isReadOutside(result))
        outputs.push_back(result);
  return "";
}

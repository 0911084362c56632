//===- Concatenates.cpp - The pieces of a concatenate ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Indexing/Concatenates.h"
#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Pieces that only have a few producers in common are no recurrence.
static constexpr size_t kMinSharedOps = 4;
/// The search gives up on a piece after this many ops.
static constexpr int kMaxOpsPerStep = 256;

bool hlogpu::isInnerConcatenate(ConcatenateOp op) {
  if (!op || !op->hasOneUse())
    return false;
  auto user = dyn_cast<ConcatenateOp>(*op->user_begin());
  return user && user.getDimension() == op.getDimension() &&
         !hasControlDependencies(op);
}

SmallVector<Value> hlogpu::getLeaves(ConcatenateOp root) {
  SmallVector<Value> leaves, pending(root.getInputs());
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    auto inner = value.getDefiningOp<ConcatenateOp>();
    if (isInnerConcatenate(inner))
      llvm::append_range(pending, inner.getInputs());
    else
      leaves.push_back(value);
  }
  std::ranges::reverse(leaves);
  return leaves;
}

bool hlogpu::stacksSteps(ConcatenateOp op) {
  if (op.getInputs().size() <= kMinSharedOps ||
      !llvm::all_equal(op.getInputs().getTypes()))
    return false;
  // The first piece that needs each op.
  DenseMap<Operation *, size_t> owners;
  SmallPtrSet<Operation *, kMinSharedOps> shared;
  for (auto [number, piece] : llvm::enumerate(op.getInputs())) {
    SmallVector<Value> pending = {piece};
    for (int left = kMaxOpsPerStep; left > 0 && !pending.empty(); --left) {
      Operation *producer = pending.pop_back_val().getDefiningOp();
      if (!producer ||
          !(producer->hasTrait<Pointwise>() || isa<ReshapeOp>(producer)))
        continue;
      auto [owner, isNew] = owners.try_emplace(producer, number);
      if (isNew)
        llvm::append_range(pending, producer->getOperands());
      else if (owner->second != number && !isa<ReshapeOp>(producer))
        shared.insert(producer);
    }
    if (shared.size() >= kMinSharedOps)
      return true;
  }
  return false;
}

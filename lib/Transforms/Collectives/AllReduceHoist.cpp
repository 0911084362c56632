//===- AllReduceHoist.cpp - All-reduces out of loops ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Memory/Lifetimes.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Transforms/Collectives/Passes.h"
#include "HloGpu/Transforms/Collectives/Patterns.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "Hoisting.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_ALLREDUCEHOISTPASS
#include "HloGpu/Transforms/Collectives/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

Operation *hlogpu::getHoistableCombiner(Operation *op) {
  if (!isa_and_present<AllReduceOp, ReduceScatterOp>(op) ||
      op->getNumResults() != 1 || getDone(op) || hasControlDependencies(op))
    return nullptr;
  Operation *combiner = getSoleCombiner(op->getRegion(0));
  return combiner && getReduction(combiner) && getIdentity(combiner) ? combiner
                                                                     : nullptr;
}

Operation *hlogpu::findCollective(Value value) {
  constexpr size_t maxOps = 64;
  SetVector<Operation *> ops;
  ops.insert(value.getDefiningOp());
  for (size_t i = 0; i < std::min(ops.size(), maxOps); ++i) {
    if (getHoistableCombiner(ops[i]))
      return ops[i];
    for (Value operand : ops[i] ? ops[i]->getOperands() : ValueRange())
      ops.insert(operand.getDefiningOp());
  }
  return nullptr;
}

namespace {

struct HoistFromLoop : OpRewritePattern<WhileOp> {
  HoistFromLoop(MLIRContext *context, int64_t memoryLimit)
      : OpRewritePattern(context), memoryLimit(memoryLimit) {}

  LogicalResult matchAndRewrite(WhileOp loop,
                                PatternRewriter &rewriter) const override;

private:
  /// Returns how many bytes of new carries `loop` may get.
  int64_t getRoom(WhileOp loop) const {
    Region &program =
        loop->getParentOfType<FunctionOpInterface>()->getRegion(0);
    return memoryLimit < 0 ? INT64_MAX
                           : memoryLimit - estimateArenaBytes(program.front());
  }

  int64_t memoryLimit;
};

} // namespace

LogicalResult HoistFromLoop::matchAndRewrite(WhileOp loop,
                                             PatternRewriter &rewriter) const {
  auto findCandidates = [&] {
    return llvm::filter_to_vector(
        llvm::make_pointer_range(loop.getBody().front()),
        llvm::IsaPred<AllReduceOp, ReduceScatterOp>);
  };
  if (isSettled(loop->getBlock()) || !loop.getInvariants().empty() ||
      findCandidates().empty())
    return failure();
  bool repeats = loop.getTripCount().value_or(2) > 1;
  bool changed = repeats && reduceCarriesAfterLoop(rewriter, loop);
  changed |= repeats && reduceScattersAfterLoop(rewriter, loop);
  int64_t room = getRoom(loop);
  for (Operation *op : findCandidates()) {
    Location loc = op->getLoc();
    // The carry may be twice as wide as the operand.
    int64_t bytes = 2 * getByteSize(op->getOperand(0));
    if (!repeats) {
      reportDeclined(kHoistPass, loc, "the loop runs at most once");
    } else if (bytes > room) {
      reportDeclined(kHoistPass, loc, "another carry might not fit the memory");
    } else if (!getHoistableCombiner(op) ||
               failed(deferCollective(rewriter, loop,
                                      cast<CollectiveOpInterface>(op)))) {
      reportDeclined(kHoistPass, loc,
                     "the loop uses the result other than to accumulate it");
    } else {
      reportDone(kHoistPass, loc, "moved the collective out of its loop");
      room -= bytes;
      changed = true;
    }
  }
  return success(changed);
}

namespace {

struct AllReduceHoistPass
    : hlogpu::impl::AllReduceHoistPassBase<AllReduceHoistPass>,
      RewriterBase::Listener {
  using Base::Base;

  void notifyOperationErased(Operation *op) override {
    numHoisted += isa<AllReduceOp, ReduceScatterOp>(op);
  }

  void runOnOperation() override {
    if (Operation *constrained = findLayoutConstraint(getOperation()))
      return reportDeclined(kHoistPass, constrained->getLoc(),
                            "a collective constrains its layout");
    // Inner loops come first, so an all-reduce can leave a whole nest.
    RewritePatternSet patterns(&getContext());
    populateAllReduceHoistPatterns(patterns, memoryLimit.getValue());
    FrozenRewritePatternSet frozen(std::move(patterns));
    (void)rewriteFunctions(getOperation(), [&](Operation *function) {
      walkAndApplyPatterns(function, frozen, this);
      return success();
    });
  }
};

} // namespace

void hlogpu::populateAllReduceHoistPatterns(RewritePatternSet &patterns,
                                            int64_t memoryLimit) {
  patterns.add<HoistFromLoop>(patterns.getContext(), memoryLimit);
}

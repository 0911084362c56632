//===- AllReduceHoist.cpp - All-reduces out of loops ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Transforms/Collectives/Passes.h"
#include "HloGpu/Transforms/Collectives/Patterns.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "ReducedValue.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_ALLREDUCEHOISTPASS
#include "HloGpu/Transforms/Collectives/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

constexpr StringLiteral kPass = "hlogpu-all-reduce-hoist";

/// The result of an all-reduce, as an op combines it into an accumulator.
struct Term {
  OpOperand *use;
  ReducedValue value;
};

/// Returns the term that the only user of `partial` combines it with, if that
/// all-reduce can wait until the loop has ended.
std::optional<Term> matchTerm(Value partial) {
  if (!partial.hasOneUse())
    return std::nullopt;
  OpOperand &own = *partial.use_begin();
  Operation *op = own.getOwner();
  if (!getReduction(op) || !getIdentity(op))
    return std::nullopt;
  OpOperand &other = op->getOpOperand(1 - own.getOperandNumber());
  std::optional<ReducedValue> value = ReducedValue::trace(other.get(), op);
  if (!value || !value->getObstacle().empty() || !value->commutesWithViews() ||
      getNumElements(partial) >
          getNumElements(value->getCollective()->getOperand(0)))
    return std::nullopt;
  return Term{&other, *value};
}

/// Returns the terms that `loop` combines into its value `number`, if that is
/// all that it does with the value. Otherwise returns none.
SmallVector<Term> matchAccumulator(WhileOp loop, unsigned number) {
  if (!loop.getTripCount() &&
      !loop.getCondition().getArgument(number).use_empty())
    return {};
  SmallVector<Term> terms;
  Value partial = loop.getBody().getArgument(number);
  while (std::optional<Term> term = matchTerm(partial)) {
    if (!terms.empty() && !explainMismatch(terms.front().value.getCollective(),
                                           term->value.getCollective())
                               .empty())
      return {};
    partial = term->use->getOwner()->getResult(0);
    terms.push_back(*term);
  }
  if (!partial.hasOneUse() ||
      partial != getReturnedValues(loop.getBody())[number])
    return {};
  return terms;
}

struct HoistFromLoop : OpRewritePattern<WhileOp> {
  using Base::Base;

  LogicalResult matchAndRewrite(WhileOp loop,
                                PatternRewriter &rewriter) const override {
    if (isSettled(loop->getBlock()))
      return failure();
    bool repeats = loop.getTripCount().value_or(2) > 1, changed = false;
    for (unsigned number : llvm::seq(repeats ? loop.getNumResults() : 0)) {
      SmallVector<Term> terms = matchAccumulator(loop, number);
      if (terms.empty())
        continue;
      reduceAfterLoop(rewriter, loop, number, terms.front());
      for (const Term &term : terms)
        accumulateLocally(rewriter, term);
      changed = true;
    }
    for (AllReduceOp left : loop.getBody().getOps<AllReduceOp>())
      reportDeclined(kPass, left.getLoc(),
                     repeats ? "the loop does more with the result than "
                               "accumulate it in a value that it does not read"
                             : "the loop does not repeat");
    return success(changed);
  }

private:
  static void reduceAfterLoop(PatternRewriter &rewriter, WhileOp loop,
                              unsigned number, const Term &term) {
    Operation *combiner = term.use->getOwner();
    Value initial = loop.getInits()[number], local = loop.getResult(number);
    rewriter.setInsertionPoint(loop);
    Value identity =
        ArrayBuilder(rewriter, loop.getLoc())
            .constant(getIdentity(combiner).resizeSplat(getTensorType(local)));
    rewriter.modifyOpInPlace(loop, [&] { loop.setOperand(number, identity); });

    rewriter.setInsertionPointAfter(loop);
    Operation *reduced = createReductionLike(
        rewriter, term.value.getCollective(), local, local.getType());
    Value total = combine(rewriter, combiner->getLoc(), combiner->getName(),
                          initial, reduced->getResult(0));
    rewriter.replaceAllUsesExcept(local, total, reduced);
  }

  static void accumulateLocally(PatternRewriter &rewriter, const Term &term) {
    reportDone(kPass, term.value.getCollective().getLoc(),
               "moved the all-reduce out of its loop");
    Operation *combiner = term.use->getOwner();
    rewriter.setInsertionPoint(combiner);
    Value local = term.value.viewOperand(rewriter);
    rewriter.modifyOpInPlace(combiner, [&] { term.use->set(local); });
    term.value.erase(rewriter);
  }
};

struct AllReduceHoistPass
    : hlogpu::impl::AllReduceHoistPassBase<AllReduceHoistPass>,
      RewriterBase::Listener {
  void notifyOperationErased(Operation *op) override {
    numHoisted += isa<AllReduceOp>(op);
  }

  void runOnOperation() override {
    if (Operation *constrained = findLayoutConstraint(getOperation()))
      return reportDeclined(kPass, constrained->getLoc(),
                            "a collective constrains its layout");
    // Inner loops come first, so an all-reduce can leave a whole nest.
    RewritePatternSet patterns(&getContext());
    populateAllReduceHoistPatterns(patterns);
    FrozenRewritePatternSet frozen(std::move(patterns));
    (void)rewriteFunctions(getOperation(), [&](Operation *function) {
      walkAndApplyPatterns(function, frozen, this);
      return success();
    });
  }
};

} // namespace

void hlogpu::populateAllReduceHoistPatterns(RewritePatternSet &patterns) {
  patterns.add<HoistFromLoop>(patterns.getContext());
}

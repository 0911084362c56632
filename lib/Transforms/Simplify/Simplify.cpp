//===- Simplify.cpp - The driver of hlogpu-simplify -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Transforms/Simplify/Passes.h"
#include "Rewrites.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "HloGpu/Transforms/Simplify/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Most programs settle in three rounds. The limit keeps the time linear.
static constexpr int kMaxRounds = 16;

namespace {

class ElementwisePattern : public RewritePattern {
public:
  using Rewrite = std::function<LogicalResult(Operation *, PatternRewriter &)>;

  ElementwisePattern(MLIRContext *context, Rewrite rewrite,
                     PatternBenefit benefit)
      : RewritePattern(MatchAnyOpTypeTag(), benefit, context),
        rewrite(std::move(rewrite)) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return isElementwise(op) ? rewrite(op, rewriter) : failure();
  }

private:
  Rewrite rewrite;
};

} // namespace

void hlogpu::addElementwisePattern(RewritePatternSet &patterns,
                                   ElementwisePattern::Rewrite rewrite,
                                   PatternBenefit benefit) {
  patterns.add<ElementwisePattern>(patterns.getContext(), std::move(rewrite),
                                   benefit);
}

/// Erases the dead ops of `region`, and lists those that patterns may rewrite,
/// users before their operands.
static void collectOps(Region &region, SmallVectorImpl<Operation *> &ops) {
  for (Block &block : region) {
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
      if (isOpTriviallyDead(&op)) {
        op.erase();
        continue;
      }
      // A fusion's body has the form that its emitter needs.
      if (isa<FusionOp, PackOp>(op))
        continue;
      for (Region &nested : op.getRegions())
        collectOps(nested, ops);
      if (op.getNumResults() > 0 && !isa<WhileOp, ConditionalOp>(op) &&
          !hasControlDependencies(&op))
        ops.push_back(&op);
    }
  }
}

/// Where equal members of `pack` were merged, drops the results that repeat.
static void mergeRepeatedResults(RewriterBase &rewriter, PackOp pack) {
  Operation *terminator = pack.getBody().front().getTerminator();
  DenseMap<Value, Value> firstResults;
  BitVector repeated;
  for (auto [value, result] :
       llvm::zip_equal(terminator->getOperands(), pack.getResults())) {
    auto [first, isNew] = firstResults.try_emplace(value, result);
    repeated.push_back(!isNew);
    if (!isNew)
      rewriter.replaceAllUsesWith(result, first->second);
  }
  if (repeated.none())
    return;
  terminator->eraseOperands(repeated);
  rewriter.eraseOpResults(pack, repeated);
}

/// Rewrites `region` once over, and returns whether that changed it.
static bool runRound(Region &region, const FrozenRewritePatternSet &patterns) {
  IRRewriter rewriter(region.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, region.getParentOp());
  region.walk([&](PackOp pack) { mergeRepeatedResults(rewriter, pack); });

  SmallVector<Operation *> ops;
  collectOps(region, ops);
  bool changed = false;
  // Without a limit on rewrites the driver always converges. It starts from the
  // back of the list, so operands are simplified before their users.
  (void)applyOpPatternsGreedily(
      ops, patterns,
      GreedyRewriteConfig().setScope(&region).setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps),
      &changed);

  region.walk([&](Operation *op) {
    if (!isa<WhileOp, ConditionalOp>(op) || hasControlDependencies(op))
      return;
    auto loop = dyn_cast<WhileOp>(op);
    changed |= loop ? simplifyLoop(rewriter, loop)
                    : simplifyConditional(rewriter, cast<ConditionalOp>(op));
  });
  return changed;
}

/// Dissolves the fusions that inlining has brought into a scalar region, where
/// nothing is launched.
static void dissolveScalarFusions(Region &region) {
  IRRewriter rewriter(region.getContext());
  region.walk([&](Operation *op) {
    if (isa<FusionOp, PackOp>(op) && op->getParentWithTrait<ScalarRegions>())
      replaceWithRegion(rewriter, op, op->getRegion(0), op->getOperands());
  });
}

void hlogpu::simplifyRegions(ArrayRef<Region *> regions,
                             const SimplifyPassOptions &options) {
  if (regions.empty())
    return;
  RewritePatternSet patterns(regions.front()->getContext());
  populateEmptyArrayPatterns(patterns);
  populateConstantFoldingPatterns(patterns, options.maxFoldedElements);
  populateAlgebraPatterns(patterns);
  if (options.fastMath)
    populateFastMathPatterns(patterns);
  populateShapePatterns(patterns);
  populateSlicePatterns(patterns);
  populateGatherPatterns(patterns);
  populateOneHotPatterns(patterns);
  populateScalarRegionPatterns(patterns);
  FrozenRewritePatternSet frozen(std::move(patterns));

  for (Region *region : regions) {
    dissolveScalarFusions(*region);
    for (int round = 0; round < kMaxRounds; ++round)
      if (!runRound(*region, frozen))
        break;
  }
}

static void dissolveUntiledFusions(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](PackOp pack) {
    if (!hasTiledMember(pack))
      replaceWithRegion(rewriter, pack, pack.getBody(), pack.getInputs());
  });
  module.walk([&](FusionOp fusion) {
    if (!fusion.getTiling() && !isa<PackOp>(fusion->getParentOp()))
      replaceWithRegion(rewriter, fusion, fusion.getBody(), fusion.getInputs());
  });
}

namespace {

struct SimplifyPass : hlogpu::impl::SimplifyPassBase<SimplifyPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(inlineCalls(module, maxInlinedOps)))
      return signalPassFailure();
    if (dissolveFusions)
      dissolveUntiledFusions(module);
    SmallVector<Region *> bodies;
    for (auto function : module.getOps<func::FuncOp>())
      bodies.push_back(&function.getBody());
    simplifyRegions(
        bodies, {.fastMath = fastMath, .maxFoldedElements = maxFoldedElements});
  }
};

} // namespace

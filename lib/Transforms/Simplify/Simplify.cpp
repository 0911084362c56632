//===- Simplify.cpp - The driver of hlogpu-simplify -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Transforms/Simplify/Inlining.h"
#include "HloGpu/Transforms/Simplify/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "Rewrites.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionKindInterface.h"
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
        if (!mayBeGraphRegion(nested))
          collectOps(nested, ops);
      if (isHloGpuOp(&op) && op.getNumResults() > 0 &&
          !isa<WhileOp, ConditionalOp>(op) && !hasControlDependencies(&op))
        ops.push_back(&op);
    }
  }
}

/// Rewrites `region` once over, and returns whether that changed it.
static bool runRound(Region &region, const FrozenRewritePatternSet &patterns,
                     bool onlyNeeded) {
  IRRewriter rewriter(region.getContext());
  DominanceInfo dominance;
  if (!onlyNeeded)
    eliminateCommonSubExpressions(rewriter, dominance, region.getParentOp());

  SmallVector<Operation *> ops;
  collectOps(region, ops);
  bool changed = false;
  // Without a limit on rewrites the driver always converges. It starts from the
  // back of the list, so operands are simplified before their users.
  (void)applyOpPatternsGreedily(
      ops, patterns,
      GreedyRewriteConfig()
          .setScope(&region)
          .enableFolding(false)
          .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps),
      &changed);

  region.walk([&](Operation *op) {
    if (onlyNeeded || !isa<WhileOp, ConditionalOp>(op) || !isRewritable(op))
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

void hlogpu::populateSimplifyPatterns(RewritePatternSet &patterns,
                                      const SimplifyPassOptions &options) {
  populateEmptyArrayPatterns(patterns);
  populateScalarRegionPatterns(patterns);
  if (options.onlyNeeded)
    return;
  populateFoldingPatterns(patterns, options.maxFoldedElements);
  populateAlgebraPatterns(patterns);
  if (options.fastMath)
    populateFastMathPatterns(patterns);
  populateShapePatterns(patterns);
  populateSlicePatterns(patterns);
  populateFlattenedPatterns(patterns);
  populatePadSumPatterns(patterns);
  populateStencilPatterns(patterns);
  populateGatherPatterns(patterns);
  populateOneHotPatterns(patterns);
}

void hlogpu::simplifyRegions(ArrayRef<Region *> regions,
                             const SimplifyPassOptions &options) {
  if (regions.empty())
    return;
  RewritePatternSet patterns(regions.front()->getContext());
  populateSimplifyPatterns(patterns, options);
  FrozenRewritePatternSet frozen(std::move(patterns));

  for (Region *region : regions) {
    dissolveScalarFusions(*region);
    for (int round = 0; round < kMaxRounds; ++round)
      if (!runRound(*region, frozen, options.onlyNeeded))
        break;
  }
}

/// Returns how many fusions it has dissolved.
static unsigned dissolveUntiledFusions(Operation *function) {
  IRRewriter rewriter(function->getContext());
  function->walk([&](PackOp pack) {
    if (!hasTiledMember(pack))
      replaceWithRegion(rewriter, pack, pack.getBody(), pack.getInputs());
  });
  unsigned count = 0;
  function->walk([&](FusionOp fusion) {
    if (fusion.getTiling() || isa<PackOp>(fusion->getParentOp()))
      return;
    remark::passed(fusion.getLoc(), getSimplifyRemarkOptions("Dissolved"))
        << "the fusion is inlined, to be fused anew; hlogpu-lower keeps it";
    replaceWithRegion(rewriter, fusion, fusion.getBody(), fusion.getInputs());
    ++count;
  });
  return count;
}

namespace {

struct SimplifyPass : hlogpu::impl::SimplifyPassBase<SimplifyPass> {
  using Base::Base;

  void runOnOperation() override {
    WalkResult inlining = getOperation()->walk([&](ModuleOp module) {
      FailureOr<unsigned> count = inlineCalls(module, maxInlinedOps);
      numInlinedCalls += count.value_or(0);
      return WalkResult(LogicalResult(count));
    });
    if (inlining.wasInterrupted())
      return signalPassFailure();

    (void)rewriteFunctions(getOperation(), [&](Operation *function) {
      if (dissolveFusions)
        numDissolvedFusions += dissolveUntiledFusions(function);
      if (isTensorFunction(function))
        simplifyRegions(&function->getRegion(0),
                        {.fastMath = fastMath,
                         .onlyNeeded = onlyNeeded,
                         .maxFoldedElements = maxFoldedElements});
      return success();
    });
  }
};

} // namespace

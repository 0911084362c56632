//===- SplitSorts.cpp - Chooses how each sort and top-k runs --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Hints.h"
#include "HloGpu/Kernels/Sort/Radix.h"
#include "HloGpu/Kernels/Sort/Sort.h"
#include "HloGpu/Transforms/Splitting/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "Sorts.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_SPLITSORTSPASS
#include "HloGpu/Transforms/Splitting/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Payloads do not count, so the parts of a sort of many inputs all go one way.
/// They then agree even on where `<` puts a NaN.
static bool isRadixFaster(SortOp op, ArrayRef<Key> keys,
                          const SortLimits &limits) {
  RunView view = RunView::around(op.getResult(0), op.getDimension());
  return countRadixPasses(keys) * estimateRadixPassSeconds(view.getNumRuns(),
                                                           view.length,
                                                           limits.chip) <
         estimateMergeSortSeconds(op, getMergeTile(op, limits), limits.chip);
}

/// The rewrites build all results, used or not.
static void eraseDeadOps(RewriterBase &rewriter, Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isOpTriviallyDead(&op))
      rewriter.eraseOp(&op);
}

namespace {

struct SplitSortsPass : hlogpu::impl::SplitSortsPassBase<SplitSortsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (maxTile < 2) {
      emitError(getOperation()->getLoc(), "max-tile must be at least 2");
      return signalPassFailure();
    }
    FailureOr<Chip> chip = Chip::resolve(getOperation(), "");
    if (failed(chip))
      return signalPassFailure();
    auto countStages = countOps<SortOp, TopKOp, HistogramOp, CountingSortOp>;
    unsigned before = countStages(getOperation());
    rewriteStepBlocks(getOperation(),
                      [&](Block &block) { split(block, {*chip, maxTile}); });
    numAddedStages += std::max(countStages(getOperation()), before) - before;
  }

  void split(Block &block, const SortLimits &limits) {
    IRRewriter rewriter(&getContext());
    bool changed = false;
    for (TopKOp op : llvm::to_vector(block.getOps<TopKOp>()))
      changed |= succeeded(splitTopK(rewriter, op, limits));
    for (SortOp op : llvm::to_vector(block.getOps<SortOp>())) {
      Location loc = op.getLoc();
      if (failed(selectUsedEnd(rewriter, op, limits)))
        continue;
      reportDone(getArgument(), loc, "the sort became a top-k");
      changed = true;
    }
    // The selections may have made sorts.
    for (SortOp op : llvm::to_vector(block.getOps<SortOp>()))
      changed |= succeeded(split(rewriter, op, limits));
    if (changed)
      eraseDeadOps(rewriter, block);
  }

  LogicalResult split(RewriterBase &rewriter, SortOp op,
                      const SortLimits &limits) {
    if (hasSortedHalves(op) || getNumElements(op.getResult(0)) == 0)
      return failure();
    int64_t length = getShape(op.getResult(0))[op.getDimension()];
    std::optional<SmallVector<Key>> keys = findKeys(op);
    StringRef obstacle;
    if (!keys)
      obstacle = "the comparator does not order by keys";
    else if (op->use_empty())
      obstacle = "no result is used";
    else if (!llvm::isInt<32>(length))
      obstacle = "a row has 2^31 elements or more";
    else if (!preferRadix && !isRadixFaster(op, *keys, limits))
      obstacle = "merging is faster";

    if (obstacle.empty()) {
      reportDone(getArgument(), op.getLoc(),
                 "a radix sort of " + Twine(countBits(*keys)) + " bits");
      sortByRadix(rewriter, op, std::move(*keys), limits);
      return success();
    }
    if (length <= getMergeTile(op, limits))
      return failure();
    reportDeclined(getArgument(), op.getLoc(), "no radix sort: " + obstacle);
    sortByMerging(rewriter, op, limits);
    return success();
  }
};

} // namespace

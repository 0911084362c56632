//===- Expand.cpp - The driver of hlogpu-expand ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Transforms/Legalize/Passes.h"
#include "HloGpu/Transforms/Legalize/Patterns.h"
#include "HloGpu/Transforms/Simplify/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_EXPANDPASS
#include "HloGpu/Transforms/Legalize/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns the outermost scalar regions that hold other than scalar ops.
static SmallVector<Region *> findIrregularRegions(Operation *function) {
  SmallVector<Region *> regions;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!op->hasTrait<ScalarRegions>())
      return WalkResult::advance();
    for (Region &region : op->getRegions())
      if (!hasOnlyScalarOps(region))
        regions.push_back(&region);
    return WalkResult::skip();
  });
  return regions;
}

static LogicalResult legalizeScalarRegions(Operation *function) {
  SmallVector<Region *> regions = findIrregularRegions(function);
  simplifyRegions(regions);
  for (Region *region : regions) {
    for (Operation &op : region->front().without_terminator()) {
      if (isScalarOp(&op) || isa<ConstantOp>(op))
        continue;
      return emitError(op.getLoc())
             << "'" << op.getName() << "' is not supported in a region of '"
             << region->getParentOp()->getName()
             << "', which may hold only pointwise ops on scalars";
    }
  }
  return success();
}

void hlogpu::populateExpandPatterns(RewritePatternSet &patterns) {
  populateFourierExpansionPatterns(patterns);
  populateLayoutExpansionPatterns(patterns);
  populateRandomBitExpansionPatterns(patterns);
  populateScanExpansionPatterns(patterns);
  populateSelectionExpansionPatterns(patterns);
  populateSolverExpansionPatterns(patterns);
}

namespace {

struct ExpandPass : hlogpu::impl::ExpandPassBase<ExpandPass>,
                    RewriterBase::Listener {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet all(context);
    populateExpandPatterns(all);
    patterns = std::move(all);
    return success();
  }

  using Listener::notifyOperationReplaced;
  void notifyOperationReplaced(Operation *, ValueRange) override {
    ++numExpandedOps;
  }

  void runOnOperation() override {
    if (failed(rewriteFunctions(getOperation(), [&](Operation *function) {
          if (failed(legalizeScalarRegions(function)))
            return failure();
          walkAndApplyPatterns(function, patterns, this);
          return success();
        })))
      signalPassFailure();
  }

  FrozenRewritePatternSet patterns;
};

} // namespace

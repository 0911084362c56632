//===- Expand.cpp - The driver of hlogpu-expand ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "HloGpu/Transforms/Expand/Passes.h"
#include "HloGpu/Transforms/Simplify/Passes.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_EXPANDPASS
#include "HloGpu/Transforms/Expand/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns the outermost scalar regions that hold other than scalar ops.
static SmallVector<Region *> findIrregularRegions(ModuleOp module) {
  SmallVector<Region *> regions;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!op->hasTrait<ScalarRegions>())
      return WalkResult::advance();
    for (Region &region : op->getRegions())
      if (!hasOnlyScalarOps(region))
        regions.push_back(&region);
    return WalkResult::skip();
  });
  return regions;
}

static LogicalResult legalizeScalarRegions(ModuleOp module) {
  SmallVector<Region *> regions = findIrregularRegions(module);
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

namespace {

struct ExpandPass : hlogpu::impl::ExpandPassBase<ExpandPass> {
  void runOnOperation() override {
    if (failed(legalizeScalarRegions(getOperation())))
      return signalPassFailure();
    RewritePatternSet patterns(&getContext());
    populateFourierExpansions(patterns);
    populateLayoutExpansions(patterns);
    populateLinearAlgebraExpansions(patterns);
    populateRandomBitExpansions(patterns);
    populateScanExpansions(patterns);
    populateSelectionExpansions(patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};

} // namespace

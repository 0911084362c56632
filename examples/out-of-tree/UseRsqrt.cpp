//===- UseRsqrt.cpp - A pass plugin built against an install --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Patterns.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

static LogicalResult useRsqrt(hlogpu::DivideOp divide,
                              PatternRewriter &rewriter) {
  auto root = divide.getRhs().getDefiningOp<hlogpu::SqrtOp>();
  if (!root || !root->hasOneUse())
    return rewriter.notifyMatchFailure(divide, "it has no root to itself");
  Value inverse =
      hlogpu::RsqrtOp::create(rewriter, root.getLoc(), root.getOperand());
  rewriter.replaceOpWithNewOp<hlogpu::MultiplyOp>(divide, divide.getLhs(),
                                                  inverse);
  return success();
}

namespace {

struct UseRsqrtPass : PassWrapper<UseRsqrtPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(UseRsqrtPass)

  StringRef getArgument() const override { return "use-rsqrt"; }
  StringRef getDescription() const override {
    return "Rewrites x / sqrt(y) to x * rsqrt(y)";
  }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    hlogpu::addRewrite(patterns, useRsqrt);
    // These drop the product where x is 1.
    hlogpu::populateAlgebraPatterns(patterns);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "UseRsqrt", "1.0",
          [] { PassRegistration<UseRsqrtPass>(); }};
}

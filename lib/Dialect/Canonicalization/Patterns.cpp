//===- Patterns.cpp - Patterns that spare settled ops ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Patterns.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Folding.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

class GuardedPattern : public RewritePattern {
public:
  using AnyOp = MatchAnyOpTypeTag;

  /// `root` is the name of an op, or `AnyOp`.
  template <typename Root>
  GuardedPattern(MLIRContext *context, Root root, Rewrite rewrite,
                 PatternBenefit benefit, bool (*takes)(Operation *))
      : RewritePattern(root, benefit, context), rewrite(std::move(rewrite)),
        takes(takes) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return takes(op) && isRewritable(op) ? rewrite(op, rewriter) : failure();
  }

private:
  Rewrite rewrite;
  bool (*takes)(Operation *);
};

} // namespace

/// A constant has no pattern, and may have too many uses to look at.
static bool isComputed(Operation *op) {
  return isHloGpuOp(op) && !isa<ConstantOp>(op);
}

void hlogpu::addRewrite(RewritePatternSet &patterns, StringRef name,
                        Rewrite rewrite, PatternBenefit benefit) {
  MLIRContext *context = patterns.getContext();
  if (name.empty())
    patterns.add<GuardedPattern>(context, GuardedPattern::AnyOp(),
                                 std::move(rewrite), benefit, isComputed);
  else
    patterns.add<GuardedPattern>(context, name, std::move(rewrite), benefit,
                                 isComputed);
}

void hlogpu::addElementwiseRewrite(RewritePatternSet &patterns, Rewrite rewrite,
                                   PatternBenefit benefit) {
  patterns.add<GuardedPattern>(patterns.getContext(), GuardedPattern::AnyOp(),
                               std::move(rewrite), benefit, isElementwise);
}

static LogicalResult fold(Operation *op, PatternRewriter &rewriter,
                          int64_t maxElements) {
  if (op->getNumResults() != 1)
    return failure();
  auto operands =
      llvm::map_to_vector(op->getOperands(), [](Value operand) -> Attribute {
        return getConstant(operand);
      });
  OpFoldResult folded = foldConstants(op, operands, maxElements);
  if (!folded) {
    SmallVector<OpFoldResult, 1> results;
    if (failed(op->fold(operands, results)))
      return failure();
    if (results.empty()) {
      rewriter.modifyOpInPlace(op, [] {});
      return success();
    }
    folded = results.front();
  }
  if (auto value = dyn_cast<Value>(folded))
    return replace(rewriter, op, value);

  auto elements = cast<DenseElementsAttr>(cast<Attribute>(folded));
  if (!elements.isSplat() && elements.size() > maxElements)
    return rewriter.notifyMatchFailure(op, "the result is too large");
  return replace(rewriter, op,
                 ArrayBuilder(rewriter, op->getLoc()).constant(elements));
}

void hlogpu::populateFoldingPatterns(RewritePatternSet &patterns,
                                     int64_t maxElements) {
  addRewrite(
      patterns, /*name=*/"",
      [=](Operation *op, PatternRewriter &rewriter) {
        return fold(op, rewriter, maxElements);
      },
      kFoldingBenefit + 1);
}

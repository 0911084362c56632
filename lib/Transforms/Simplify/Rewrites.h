//===- Rewrites.h - The parts of hlogpu-simplify ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_SIMPLIFY_REWRITES_H
#define HLOGPU_LIB_TRANSFORMS_SIMPLIFY_REWRITES_H

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Utils/ArrayBuilder.h"
#include "HloGpu/Transforms/Utils/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/Remarks.h"

namespace mlir::hlogpu {

inline remark::RemarkOpts getSimplifyRemarkOptions(StringRef name) {
  return remark::RemarkOpts::name(name).category("hlogpu-simplify");
}

/// Inlines all calls into the public functions, and erases the others. Reports
/// an error, and changes nothing, if one would have more than `maxOps` ops.
LogicalResult inlineCalls(ModuleOp module, int64_t maxOps);

/// Replaces `op` with the ops of its `region`, which get `arguments`.
void replaceWithRegion(RewriterBase &rewriter, Operation *op, Region &region,
                       ValueRange arguments);

/// Replaces the uses of `argument` with a copy of `constant` in its block.
void sinkConstant(RewriterBase &rewriter, Value constant,
                  BlockArgument argument);

/// Returns whether `value` is a constant that takes no memory.
bool isFreeConstant(Value value);

/// These return whether they changed anything. They are no patterns: they look
/// at whole regions, and a driver would repeat that after each change within.
bool simplifyLoop(RewriterBase &rewriter, WhileOp loop);
bool simplifyConditional(RewriterBase &rewriter, ConditionalOp conditional);
/// Sets the trip count if it can be found, and then empties the condition.
bool countTrips(RewriterBase &rewriter, WhileOp loop);

/// Empty arrays go first, so that no other pattern meets one.
inline constexpr unsigned kEmptyArrayBenefit = 3;
/// Folding goes before the patterns that would only move the work.
inline constexpr unsigned kFoldingBenefit = 2;

/// Adds a pattern that offers every elementwise op to `rewrite`.
void addElementwisePattern(
    RewritePatternSet &patterns,
    std::function<LogicalResult(Operation *, PatternRewriter &)> rewrite,
    PatternBenefit benefit = 1);

/// Replaces `op` with `replacement`, for a pattern to return.
inline LogicalResult replace(PatternRewriter &rewriter, Operation *op,
                             ValueRange replacement) {
  rewriter.replaceOp(op, replacement);
  return success();
}

void populateAlgebraPatterns(RewritePatternSet &patterns);
void populateConstantFoldingPatterns(RewritePatternSet &patterns,
                                     int64_t maxElements);
void populateEmptyArrayPatterns(RewritePatternSet &patterns);
void populateFastMathPatterns(RewritePatternSet &patterns);
void populateGatherPatterns(RewritePatternSet &patterns);
void populateOneHotPatterns(RewritePatternSet &patterns);
void populateScalarRegionPatterns(RewritePatternSet &patterns);
void populateShapePatterns(RewritePatternSet &patterns);
void populateSlicePatterns(RewritePatternSet &patterns);

/// Returns `base` to the power `exponent`, which is positive, by squaring.
Value buildPower(ArrayBuilder &builder, Value base, uint64_t exponent);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_SIMPLIFY_REWRITES_H

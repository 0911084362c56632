//===- Patterns.h - The canonicalisation patterns ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// No pattern here changes a NaN, an infinity, a signed zero or a rounding.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_PATTERNS_H
#define HLOGPU_DIALECT_PATTERNS_H

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::hlogpu {

/// Turns empty arrays into constants that no computing op reads. The other
/// patterns need these beside them.
void populateEmptyArrayPatterns(RewritePatternSet &patterns);

/// Identities such as `x * 1`, and exact conversions in a row.
void populateAlgebraPatterns(RewritePatternSet &patterns);

/// Collapses chains of reshapes, transposes and broadcasts.
void populateShapePatterns(RewritePatternSet &patterns);

/// Runs the ops' folders, but makes constants of up to `maxElements`. For a
/// driver whose own folding is off.
void populateFoldingPatterns(RewritePatternSet &patterns, int64_t maxElements);

/// These drop the inputs and the results that nothing needs, and return whether
/// there were any.
bool removeDeadValues(RewriterBase &rewriter, WhileOp loop);
bool removeDeadValues(RewriterBase &rewriter, ConditionalOp conditional);

/// Returns `loop`, or what replaces it, with its invariants as carries.
WhileOp carryInvariants(RewriterBase &rewriter, WhileOp loop);
/// Does that to every loop within `root`.
void carryInvariants(Operation *root);

//===----------------------------------------------------------------------===//
// Writing patterns
//===----------------------------------------------------------------------===//

/// Empty arrays go first, so that no other pattern meets one.
inline constexpr unsigned kEmptyArrayBenefit = 4;
/// Dropping an op goes before the patterns that would only move the work.
inline constexpr unsigned kFoldingBenefit = 2;

using Rewrite = std::function<LogicalResult(Operation *, PatternRewriter &)>;

/// Adds a pattern that offers `rewrite` each rewritable op called `name`, or
/// each of the dialect if that is empty.
void addRewrite(RewritePatternSet &patterns, StringRef name, Rewrite rewrite,
                PatternBenefit benefit = 1);

template <typename OpTy>
void addRewrite(RewritePatternSet &patterns,
                LogicalResult (*rewrite)(OpTy, PatternRewriter &),
                PatternBenefit benefit = 1) {
  addRewrite(
      patterns, OpTy::getOperationName(),
      [=](Operation *op, PatternRewriter &rewriter) {
        return rewrite(cast<OpTy>(op), rewriter);
      },
      benefit);
}

/// Does the same for every elementwise op.
void addElementwiseRewrite(RewritePatternSet &patterns, Rewrite rewrite,
                           PatternBenefit benefit = 1);

/// Replaces `op` with `replacement`, for a pattern to return.
inline LogicalResult replace(PatternRewriter &rewriter, Operation *op,
                             ValueRange replacement) {
  rewriter.replaceOp(op, replacement);
  return success();
}

/// Returns `base` to the power `exponent`, which is positive, by squaring.
Value buildPower(ArrayBuilder &builder, Value base, uint64_t exponent);

} // namespace mlir::hlogpu

#endif // HLOGPU_DIALECT_PATTERNS_H

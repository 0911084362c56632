//===- Patterns.h - The rewrites of hlogpu-split-variadic -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_SPLITTING_PATTERNS_H
#define HLOGPU_TRANSFORMS_SPLITTING_PATTERNS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::hlogpu {

/// The category of their remarks.
inline constexpr StringLiteral kSplitCategory = "hlogpu-split-variadic";

/// Splits a concatenate into ones of at most `maxOperands`, which is 2 or more.
/// With `countDistinct`, a repeated operand counts once.
void populateSplitConcatenatePatterns(RewritePatternSet &patterns,
                                      size_t maxOperands,
                                      bool countDistinct = false);

/// Splits a reduce, scatter or sort into ops of at most `maxInputs` inputs, not
/// counting the keys of a sort.
void populateSplitTuplePatterns(RewritePatternSet &patterns, size_t maxInputs);

} // namespace mlir::hlogpu

#endif // HLOGPU_TRANSFORMS_SPLITTING_PATTERNS_H

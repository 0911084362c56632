//===- Patterns.h - The rewrites of hlogpu-expand ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each pattern gives ops that need no further expansion, so one walk applies
// them all.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_LEGALIZE_PATTERNS_H
#define HLOGPU_TRANSFORMS_LEGALIZE_PATTERNS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::hlogpu {

/// Adds all that follow.
void populateExpandPatterns(RewritePatternSet &patterns);

/// Scales the inverse transforms outside the library.
void populateFourierExpansionPatterns(RewritePatternSet &patterns);
/// Puts transposes around the custom calls that have layouts.
void populateLayoutExpansionPatterns(RewritePatternSet &patterns);
/// Spells out the generators of random bits.
void populateRandomBitExpansionPatterns(RewritePatternSet &patterns);
/// Turns cumulative windows into scans.
void populateScanExpansionPatterns(RewritePatternSet &patterns);
/// Rewrites `topk` and `select_and_scatter`, and settles the ties of an argmax.
void populateSelectionExpansionPatterns(RewritePatternSet &patterns);
/// Brings `cholesky` and `triangular_solve` into the libraries' forms.
void populateSolverExpansionPatterns(RewritePatternSet &patterns);

} // namespace mlir::hlogpu

#endif // HLOGPU_TRANSFORMS_LEGALIZE_PATTERNS_H

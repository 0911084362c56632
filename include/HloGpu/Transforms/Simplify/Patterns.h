//===- Patterns.h - The rewrites of hlogpu-simplify -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_SIMPLIFY_PATTERNS_H
#define HLOGPU_TRANSFORMS_SIMPLIFY_PATTERNS_H

#include "HloGpu/Dialect/Patterns.h"
#include "HloGpu/Transforms/Simplify/Passes.h"

namespace mlir::hlogpu {

/// Adds the patterns that `hlogpu-simplify` applies under `options`: those
/// below, and those of canonicalisation. They run the folders themselves.
void populateSimplifyPatterns(RewritePatternSet &patterns,
                              const SimplifyPassOptions &options = {});

/// Rewrites that change roundings, NaNs, infinities or signed zeros.
void populateFastMathPatterns(RewritePatternSet &patterns);
/// Works piece by piece on arrays that are joined, only to be cut up again.
void populateFlattenedPatterns(RewritePatternSet &patterns);

/// Moves gathers up, and turns those of one window into dynamic slices.
void populateGatherPatterns(RewritePatternSet &patterns);
/// Turns scatters into one-hot selects, and reduces those away.
void populateOneHotPatterns(RewritePatternSet &patterns);
/// Turns sums of pads that do not overlap into concatenations.
void populatePadSumPatterns(RewritePatternSet &patterns);

/// Turns maps, and reductions over one element, into pointwise ops.
void populateScalarRegionPatterns(RewritePatternSet &patterns);
/// Slices of slices, concatenates, pads and broadcasts.
void populateSlicePatterns(RewritePatternSet &patterns);
/// Computes a stencil on its whole grid, instead of on the interior.
void populateStencilPatterns(RewritePatternSet &patterns);

} // namespace mlir::hlogpu

#endif // HLOGPU_TRANSFORMS_SIMPLIFY_PATTERNS_H

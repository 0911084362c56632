//===- Expansions.h - The parts of hlogpu-expand ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_EXPAND_EXPANSIONS_H
#define HLOGPU_LIB_TRANSFORMS_EXPAND_EXPANSIONS_H

#include "HloGpu/Transforms/Utils/ArrayBuilder.h"
#include "HloGpu/Transforms/Utils/Matchers.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::hlogpu {

/// Each pattern of these gives ops that need no further expansion.
void populateFourierExpansions(RewritePatternSet &patterns);
void populateLayoutExpansions(RewritePatternSet &patterns);
void populateLinearAlgebraExpansions(RewritePatternSet &patterns);
void populateRandomBitExpansions(RewritePatternSet &patterns);
void populateSelectionExpansions(RewritePatternSet &patterns);
void populateScanExpansions(RewritePatternSet &patterns);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_EXPAND_EXPANSIONS_H

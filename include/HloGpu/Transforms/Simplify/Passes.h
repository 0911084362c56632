//===- Passes.h - The simplification passes ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_SIMPLIFY_PASSES_H
#define HLOGPU_TRANSFORMS_SIMPLIFY_PASSES_H

#include "HloGpu/Dialect/HloGpuOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::hlogpu {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "HloGpu/Transforms/Simplify/Passes.h.inc"

/// Applies the rewrites of `hlogpu-simplify`, but for inlining, to the ops
/// within each of `regions`.
void simplifyRegions(ArrayRef<Region *> regions,
                     const SimplifyPassOptions &options = {});

} // namespace mlir::hlogpu

#endif // HLOGPU_TRANSFORMS_SIMPLIFY_PASSES_H

//===- Passes.h - Passes that form kernels ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_FUSION_PASSES_H
#define HLOGPU_TRANSFORMS_FUSION_PASSES_H

#include "HloGpu/Dialect/HloGpuOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::hlogpu {

/// How horizontal fusion joins kernels.
enum class HorizontalForm {
  /// As the members of a `hlogpu.pack`.
  Packed,
  /// As one fusion that gives slices of their concatenated results.
  Concat,
};

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "HloGpu/Transforms/Fusion/Passes.h.inc"

} // namespace mlir::hlogpu

#endif // HLOGPU_TRANSFORMS_FUSION_PASSES_H

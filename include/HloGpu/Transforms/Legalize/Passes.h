//===- Passes.h - Passes that make ops runnable -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_LEGALIZE_PASSES_H
#define HLOGPU_TRANSFORMS_LEGALIZE_PASSES_H

#include "HloGpu/Dialect/HloGpuOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::hlogpu {

/// How the colliding updates of a scatter are combined, where their order is
/// free.
enum class ScatterMethod { Fastest, Atomics, Counts, Masks, Privatized, Sort };

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "HloGpu/Transforms/Legalize/Passes.h.inc"

} // namespace mlir::hlogpu

#endif // HLOGPU_TRANSFORMS_LEGALIZE_PASSES_H

//===- Workarounds.h - Keeps IR away from faults below it -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM's NVPTX back end and `ptxas` get some valid code wrong. The host device
// runs neither, so test/Conversion/GpuToCubin/workarounds.mlir checks the PTX.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_GPUTOCUBIN_WORKAROUNDS_H
#define HLOGPU_LIB_CONVERSION_GPUTOCUBIN_WORKAROUNDS_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::hlogpu {

/// Calls `optimize`, and keeps it from turning integer ops on a float's bits
/// into `fabs` and `fneg`. To LLVM those only change the sign bit, but PTX's
/// `abs` and `neg` may return any NaN for a NaN. No vectoriser runs meanwhile.
void keepingBitOps(llvm::Module &module, llvm::function_ref<void()> optimize);

/// Masks the shift counts that come from more than 32 bits. LLVM 22 drops the
/// `select` around a shift that may be too far, since PTX clamps the count,
/// although PTX sees only the count's low 32 bits.
void maskWideShiftCounts(llvm::Module &module);

/// Splits the products of f32 vectors that may be added to something. CUDA
/// 13.0's `ptxas` contracts `mul.rn.f32x2` and `add.rn.f32x2` to an FMA, even
/// with `--fmad false`. It keeps them apart if either is scalar.
void splitPackedProducts(llvm::Module &module);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_GPUTOCUBIN_WORKAROUNDS_H

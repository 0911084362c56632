//===- Workarounds.h - Keeps IR away from faults below it -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM's NVPTX back end and `ptxas` get some valid code wrong. The workarounds
// apply whatever the version of `ptxas`, so that the PTX is right for all.
// test/MachineCode checks what it makes of them.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_GPUTOCUBIN_WORKAROUNDS_H
#define HLOGPU_LIB_CONVERSION_GPUTOCUBIN_WORKAROUNDS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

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

/// Splits the sums of integer vectors. For sm_90, CUDA 12.9's `ptxas` loses a
/// constant that two `add.s16x2` share.
void splitPackedIntegerSums(llvm::Module &module);

/// Returns `ptx` without integer `neg` and `abs`, some of which only the back
/// end brings in. Up to CUDA 13.3, `ptxas` drops a negation when it joins
/// minima and maxima into one instruction, from sm_90 on. It also takes neither
/// op to wrap at the least integer.
std::string respellNegations(llvm::StringRef ptx);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_GPUTOCUBIN_WORKAROUNDS_H

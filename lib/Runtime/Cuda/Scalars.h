//===- Scalars.h - The factors that BLAS routines take ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_RUNTIME_CUDA_SCALARS_H
#define HLOGPU_LIB_RUNTIME_CUDA_SCALARS_H

#include "HloGpu/Runtime/Array.h"

#include <complex>

namespace mlir::hlogpu::runtime::cuda {

/// Returns the number 1 in s32, f32, f64, c64 or c128.
inline const void *getOne(ElementType type) {
  static constexpr int32_t integer = 1;
  alignas(8) static constexpr std::complex<float> narrow = 1;
  alignas(16) static constexpr std::complex<double> wide = 1;
  if (type == ElementType::S32)
    return &integer;
  if (getPartType(type) == ElementType::F32)
    return &narrow;
  return &wide;
}

/// Returns the number 0 in each of those types.
inline const void *getZero() {
  alignas(16) static constexpr std::complex<double> zero = 0;
  return &zero;
}

} // namespace mlir::hlogpu::runtime::cuda

#endif // HLOGPU_LIB_RUNTIME_CUDA_SCALARS_H

//===- DirectMatmul.h - A kernel for any matrix product ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_RUNTIME_CUDA_DIRECTMATMUL_H
#define HLOGPU_LIB_RUNTIME_CUDA_DIRECTMATMUL_H

#include "DirectWriter.h"
#include "HloGpu/Runtime/LibraryCalls.h"

namespace mlir::hlogpu::runtime::cuda {

/// The kernel for the products that cuBLASLt has no algorithm for. It takes the
/// addresses of `lhs`, `rhs`, `result`, `bias`, `addend` and `scale`.
struct DirectMatmul {
  static constexpr const char *name = "direct_matmul";

  /// Returns whether the factors and the result are summed in one type.
  static bool supports(const MatmulCall &call);

  static std::string getPtx(const MatmulCall &call);
  static uint64_t getBlocks(const MatmulCall &call) {
    return DirectWriter::getBlocks(call.batch * call.m * call.n);
  }
};

} // namespace mlir::hlogpu::runtime::cuda

#endif // HLOGPU_LIB_RUNTIME_CUDA_DIRECTMATMUL_H

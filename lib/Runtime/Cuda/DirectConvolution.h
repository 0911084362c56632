//===- DirectConvolution.h - A kernel for any convolution -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_RUNTIME_CUDA_DIRECTCONVOLUTION_H
#define HLOGPU_LIB_RUNTIME_CUDA_DIRECTCONVOLUTION_H

#include "DirectWriter.h"
#include "HloGpu/Runtime/LibraryCalls.h"

#include <array>

namespace mlir::hlogpu::runtime::cuda {

/// The kernel for the convolutions that cuDNN has no plan for.
struct DirectConvolution {
  static constexpr const char *name = "direct_convolution";

  static std::string getPtx(const ConvolutionCall &call);
  static uint64_t getBlocks(const ConvolutionCall &call);

  /// Returns the buffers whose addresses are the kernel's parameters.
  static std::array<Buffer, 5> getParameters(const ConvolutionCall &call) {
    return {call.input, call.filter, call.output,
            call.bias.value_or(call.filter), call.addend.value_or(call.filter)};
  }
};

} // namespace mlir::hlogpu::runtime::cuda

#endif // HLOGPU_LIB_RUNTIME_CUDA_DIRECTCONVOLUTION_H

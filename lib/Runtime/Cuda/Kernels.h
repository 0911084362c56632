//===- Kernels.h - Loads and launches cubins --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_RUNTIME_CUDA_KERNELS_H
#define HLOGPU_LIB_RUNTIME_CUDA_KERNELS_H

#include "Context.h"
#include "HloGpu/Runtime/Device.h"

namespace mlir::hlogpu::runtime::cuda {

/// Checks that the executable's kernels suit the GPU, and loads them.
Result<std::unique_ptr<LoadedKernels>>
loadKernels(const Context &context, const Executable &executable);

/// Queues a kernel whose parameters are the bytes `arguments`.
Status launchKernel(const Context &context, Handle function, uint32_t blocks,
                    uint32_t threads, uint32_t sharedBytes,
                    std::span<const std::byte> arguments);

/// A loaded kernel that a `DirectWriter` wrote.
class DirectKernel {
public:
  Status load(const Context &context, const std::string &ptx, const char *name);

  Status launch(const Context &context, uint32_t blocks,
                std::span<const DeviceAddress> arrays) const;

private:
  Owned module;
  Handle function = nullptr;
};

} // namespace mlir::hlogpu::runtime::cuda

#endif // HLOGPU_LIB_RUNTIME_CUDA_KERNELS_H

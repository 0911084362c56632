//===- System.h - The driver and its GPUs -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_RUNTIME_CUDA_SYSTEM_H
#define HLOGPU_LIB_RUNTIME_CUDA_SYSTEM_H

#include "Driver.h"

namespace mlir::hlogpu::runtime::cuda {

/// The initialised driver, which has at least one GPU.
struct System {
  static Result<System> open();

  std::shared_ptr<const Driver> driver;
  uint32_t numGpus = 0;
};

} // namespace mlir::hlogpu::runtime::cuda

#endif // HLOGPU_LIB_RUNTIME_CUDA_SYSTEM_H

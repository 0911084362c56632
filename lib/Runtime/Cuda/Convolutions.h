//===- Convolutions.h - Convolutions, by cuDNN ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_RUNTIME_CUDA_CONVOLUTIONS_H
#define HLOGPU_LIB_RUNTIME_CUDA_CONVOLUTIONS_H

#include "Context.h"
#include "DnnPlan.h"
#include "Kernels.h"

namespace mlir::hlogpu::runtime::cuda {

/// Runs the convolutions of one device.
class Convolutions {
public:
  explicit Convolutions(const Context &context) : context(context) {}

  /// Loads the library and plans the step. If the library has no plan, warns,
  /// and loads a `DirectConvolution`.
  Status prepare(const ConvolutionCall &step);
  Result<uint64_t> getWorkspaceBytes(const ConvolutionCall &step) const;
  Status run(const ConvolutionCall &step, const Bindings &bindings);

private:
  /// The library's plan, or else our kernel.
  struct Method {
    std::optional<DnnPlan> plan;
    DirectKernel kernel;
  };
  /// Everything that a method depends on.
  using Key = std::vector<int64_t>;

  static Key getKey(const ConvolutionCall &step);
  Result<Method> choose(const ConvolutionCall &step) const;

  const Context &context;
  std::unique_ptr<Dnn> api;
  Owned handle;
  std::map<Key, Method> methods;
};

} // namespace mlir::hlogpu::runtime::cuda

#endif // HLOGPU_LIB_RUNTIME_CUDA_CONVOLUTIONS_H

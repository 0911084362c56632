//===- Graph.h - Recordings as CUDA graphs ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_RUNTIME_CUDA_GRAPH_H
#define HLOGPU_LIB_RUNTIME_CUDA_GRAPH_H

#include "Context.h"
#include "HloGpu/Runtime/Device.h"

namespace mlir::hlogpu::runtime::cuda {

/// Captures the work that `issue` queues on the stream of `context`.
Result<std::unique_ptr<Recording>>
recordGraph(Context &context, const std::function<Status()> &issue);

} // namespace mlir::hlogpu::runtime::cuda

#endif // HLOGPU_LIB_RUNTIME_CUDA_GRAPH_H

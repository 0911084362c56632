//===- Pipelines.h - The passes, in their order -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_PIPELINES_PIPELINES_H
#define HLOGPU_PIPELINES_PIPELINES_H

#include "HloGpu/Conversion/GpuToCubin/Passes.h"
#include "HloGpu/Transforms/Utils/MemoryLimit.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::hlogpu {

/// The options of `hlogpu-optimize`.
struct OptimizeOptions : PassPipelineOptions<OptimizeOptions> {
  Option<std::string> chip{*this, "chip",
                           llvm::cl::desc("The GPU to compile for"),
                           llvm::cl::init(kDefaultChip.str())};
  Option<bool> fastMath{*this, "fast-math",
                        llvm::cl::desc("Allow rewrites that change rounding"),
                        llvm::cl::init(false)};
  Option<MemoryLimit> memoryLimit{
      *this, "memory-limit",
      llvm::cl::desc(
          "The most bytes that temporaries may take; no limit if negative"),
      llvm::cl::init(MemoryLimit())};
};

/// The options of `hlogpu-to-cubin`.
struct CubinOptions : OptimizeOptions {
  Option<KernelFormat> format{
      *this, "format", llvm::cl::desc("How far to compile kernels"),
      llvm::cl::init(KernelFormat::Cubin), getKernelFormatValues()};
  Option<bool> lineInfo{
      *this, "line-info",
      llvm::cl::desc("Map instructions to source lines, for profilers"),
      llvm::cl::init(false)};
  Option<std::string> toolkit{
      *this, "toolkit",
      llvm::cl::desc("The folder with bin/ptxas and nvvm/libdevice")};
  Option<std::string> dumpDirectory{
      *this, "dump-dir",
      llvm::cl::desc(
          "An existing folder for each kernel's LLVM IR, PTX and cubin")};
};

/// Adds the passes that take a program to scheduled fusions and library calls.
void buildOptimizePipeline(OpPassManager &pm, const OptimizeOptions &options);

/// Adds those of the same passes without which a program cannot be lowered.
/// They keep the fusions that it has, and make no others.
void buildLegalizePipeline(OpPassManager &pm, const OptimizeOptions &options);

/// Adds the passes that `text` lists, with or without `builtin.module(...)`
/// around them, or reports an error at `loc`.
LogicalResult addPasses(OpPassManager &pm, StringRef text, Location loc);

/// Adds the passes that take the fusions of a program with assigned buffers to
/// launches of `gpu.binary` kernels.
void buildKernelPipeline(OpPassManager &pm, const CubinOptions &options);

/// Registers `hlogpu-optimize`, which is the first of these, and
/// `hlogpu-to-cubin`, which also assigns buffers and compiles the kernels.
void registerPipelines();

} // namespace mlir::hlogpu

#endif // HLOGPU_PIPELINES_PIPELINES_H

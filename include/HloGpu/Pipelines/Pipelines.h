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

/// The options of `hlogpu-optimize` and of its stages.
struct OptimizeOptions : PassPipelineOptions<OptimizeOptions> {
  Option<std::string> chip{
      *this, "chip",
      llvm::cl::desc(
          "The GPU to compile for, which is recorded in the module")};
  Option<bool> fastMath{*this, "fast-math",
                        llvm::cl::desc("Allow rewrites that change rounding"),
                        llvm::cl::init(false)};
  Option<bool> strictProducts{
      *this, "strict-products",
      llvm::cl::desc("Keep the program's rounding of the ops around a matmul"),
      llvm::cl::init(false)};
  Option<MemoryLimit> memoryLimit{
      *this, "memory-limit",
      llvm::cl::desc(
          "The most bytes that temporaries may take; no limit if negative"),
      llvm::cl::init(MemoryLimit())};
  Option<MemoryLimit> chainLimit{
      *this, "chain-limit",
      llvm::cl::desc("Compute in chunks any chain of ops whose intermediates "
                     "exceed this size"),
      llvm::cl::init(MemoryLimit())};
};

/// The options of `hlogpu-lower` and `hlogpu-to-cubin`.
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
  Option<std::string> tuningFile{
      *this, "tuning-file",
      llvm::cl::desc("Take tilings and library algorithms from this file")};
  Option<bool> autotune{
      *this, "autotune",
      llvm::cl::desc("Time the steps that the tuning file lacks on a GPU"),
      llvm::cl::init(false)};
};

/// `hlogpu-legalize` brings ops into the forms that kernels and libraries run.
void buildLegalizePipeline(OpPassManager &pm, const OptimizeOptions &options);
/// `hlogpu-split` cuts up what one launch cannot do, or not on the whole chip.
void buildSplitPipeline(OpPassManager &pm, const OptimizeOptions &options);
/// `hlogpu-fuse` decides what each kernel computes, and tiles it.
void buildFusePipeline(OpPassManager &pm, const OptimizeOptions &options);
/// `hlogpu-order` schedules the steps, within the memory limit.
void buildOrderPipeline(OpPassManager &pm, const OptimizeOptions &options);
/// `hlogpu-optimize` is those four.
void buildOptimizePipeline(OpPassManager &pm, const OptimizeOptions &options);

/// The three parts of `hlogpu-lower`, each of which does only what is still
/// needed. The first makes every op a step, and keeps the fusions and the order
/// that it finds. The second assigns buffers and settles the tilings, and the
/// third emits and compiles the kernels. `hlogpu-to-cubin` has
/// `hlogpu-optimize` in place of the first.
void buildStepPipeline(OpPassManager &pm, const OptimizeOptions &options);
void buildBufferPipeline(OpPassManager &pm, const CubinOptions &options);
void buildKernelPipeline(OpPassManager &pm, const CubinOptions &options);

/// Adds the passes that `text` lists, with or without `builtin.module(...)`
/// around them, or reports an error at `loc`.
LogicalResult addPasses(OpPassManager &pm, StringRef text, Location loc);

/// Registers all the pipelines that have a name.
void registerPipelines();

} // namespace mlir::hlogpu

#endif // HLOGPU_PIPELINES_PIPELINES_H

//===- Pipelines.cpp - The passes, in their order -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Pipelines/Pipelines.h"

#include "HloGpu/Conversion/HloGpuToGpu/Passes.h"
#include "HloGpu/Transforms/Buffers/Passes.h"
#include "HloGpu/Transforms/Collectives/Passes.h"
#include "HloGpu/Transforms/Expand/Passes.h"
#include "HloGpu/Transforms/Fusion/Passes.h"
#include "HloGpu/Transforms/Libraries/Passes.h"
#include "HloGpu/Transforms/Scheduling/Passes.h"
#include "HloGpu/Transforms/Simplify/Passes.h"
#include "HloGpu/Transforms/Splitting/Passes.h"
#include "HloGpu/Transforms/Tiling/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Threads cooperate on a reduction of this many arrays, and their registers
/// hold a vector of each.
static constexpr int64_t kMaxTupleInputs = 8;

/// Adds the passes that lowering needs, and with `optimizes` all the others.
static void buildPipeline(OpPassManager &pm, const OptimizeOptions &options,
                          bool optimizes) {
  auto addOptional = [&](std::unique_ptr<Pass> pass) {
    if (optimizes)
      pm.addPass(std::move(pass));
  };

  // Bring the program into the forms that kernels and libraries can run.
  pm.addPass(createSimplifyPass(
      {.fastMath = options.fastMath, .dissolveFusions = optimizes}));
  pm.addPass(createExpandPass());
  addOptional(createAllReduceReassociatePass());
  addOptional(createAllReduceHoistPass());
  addOptional(createAllReduceCombinePass());
  pm.addPass(createLowerCollectivesPass());
  addOptional(createAsyncCollectivesPass());
  pm.addPass(createUseLibrariesPass());
  pm.addPass(createSimplifyPass({.fastMath = options.fastMath}));
  addOptional(createDropOverwrittenFillsPass());

  // Decide what each kernel computes, and how.
  addOptional(createKeepPaddingPass());
  pm.addPass(createLowerScattersPass());
  addOptional(createSplitVariadicPass({.maxInputs = kMaxTupleInputs,
                                       .chip = options.chip,
                                       .countDistinct = true}));
  pm.addPass(createSplitSortsPass());
  pm.addPass(createSplitScansPass({.chip = options.chip}));
  pm.addPass(createSplitReductionsPass({.chip = options.chip}));
  // Exact counts grow slowly along a stencil, and the model weighs them.
  addOptional(createVerticalFusionPass({.chip = options.chip,
                                        .maxDuplication = 31,
                                        .exact = true,
                                        .guardedLoads = true}));
  addOptional(createStitchPass({.chip = options.chip}));
  addOptional(createMultiOutputFusionPass({.chip = options.chip}));
  pm.addPass(createIsolateKernelsPass());
  // Packs are formed within the peak of a good order, which needs no polish.
  addOptional(createSchedulePass({.searchBudget = 0,
                                  .memoryLimit = options.memoryLimit,
                                  .chip = options.chip}));
  addOptional(createHorizontalFusionPass({.chip = options.chip}));
  pm.addPass(createTilePass({.chip = options.chip}));

  // Order the steps.
  addOptional(createSchedulePass(
      {.memoryLimit = options.memoryLimit, .chip = options.chip}));
  addOptional(createRematerializePass(
      {.memoryLimit = options.memoryLimit, .chip = options.chip}));
}

void hlogpu::buildOptimizePipeline(OpPassManager &pm,
                                   const OptimizeOptions &options) {
  buildPipeline(pm, options, /*optimizes=*/true);
}

void hlogpu::buildLegalizePipeline(OpPassManager &pm,
                                   const OptimizeOptions &options) {
  buildPipeline(pm, options, /*optimizes=*/false);
}

LogicalResult hlogpu::addPasses(OpPassManager &pm, StringRef text,
                                Location loc) {
  StringRef passes = text.trim();
  if (passes.starts_with("builtin.module(") && passes.consume_back(")"))
    passes = passes.split('(').second;
  std::string reason;
  llvm::raw_string_ostream os(reason);
  if (failed(parsePassPipeline(passes, pm, os)))
    return emitError(loc, "invalid pipeline: ") << StringRef(reason).trim();
  return success();
}

void hlogpu::buildKernelPipeline(OpPassManager &pm,
                                 const CubinOptions &options) {
  pm.addPass(createConvertHloGpuToGpuPass(
      {.chip = options.chip, .fastMath = options.fastMath}));
  pm.addPass(createKernelsToNvvmPass());
  pm.addPass(
      createKernelsToBinaryPass({.chip = options.chip,
                                 .format = options.format,
                                 .fastMath = options.fastMath,
                                 .lineInfo = options.lineInfo,
                                 .toolkit = options.toolkit,
                                 .dumpDirectory = options.dumpDirectory}));
}

void hlogpu::registerPipelines() {
  PassPipelineRegistration<OptimizeOptions>(
      "hlogpu-optimize",
      "Takes a program to scheduled fusions and library calls",
      buildOptimizePipeline);
  PassPipelineRegistration<CubinOptions>(
      "hlogpu-to-cubin", "Takes a program to launches of compiled kernels",
      [](OpPassManager &pm, const CubinOptions &options) {
        buildOptimizePipeline(pm, options);
        pm.addPass(createAssignBuffersPass());
        buildKernelPipeline(pm, options);
      });
}

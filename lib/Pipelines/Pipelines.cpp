//===- Pipelines.cpp - The passes, in their order -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Pipelines/Pipelines.h"

#include "HloGpu/Conversion/HloGpuToGpu/Passes.h"
#include "HloGpu/Conversion/HloGpuToLaunchFunc/Passes.h"
#include "HloGpu/Conversion/StablehloToHloGpu/Passes.h"
#include "HloGpu/Transforms/Buffers/Passes.h"
#include "HloGpu/Transforms/Collectives/Passes.h"
#include "HloGpu/Transforms/Fusion/Passes.h"
#include "HloGpu/Transforms/Legalize/Passes.h"
#include "HloGpu/Transforms/Libraries/Passes.h"
#include "HloGpu/Transforms/Scheduling/Passes.h"
#include "HloGpu/Transforms/Simplify/Passes.h"
#include "HloGpu/Transforms/Splitting/Passes.h"
#include "HloGpu/Transforms/Tiling/Passes.h"
#include "HloGpu/Tuning/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Threads cooperate on a reduction of this many arrays, and their registers
/// hold a vector of each.
static constexpr int64_t kMaxTupleInputs = 8;

static void setChip(OpPassManager &pm, const OptimizeOptions &options) {
  if (!options.chip.empty())
    pm.addPass(createSetChipPass({options.chip}));
}

/// The conversion changes signatures, so it can only run on a whole module.
static void convertInput(OpPassManager &pm) {
  if (pm.getOpName().value_or(ModuleOp::getOperationName()) ==
      ModuleOp::getOperationName())
    pm.addPass(createConvertStablehloToHloGpuPass());
}

static void useLibraries(OpPassManager &pm, const OptimizeOptions &options) {
  pm.addPass(createUseLibrariesPass({.strictProducts = options.strictProducts,
                                     .fastMath = options.fastMath}));
}

void hlogpu::buildLegalizePipeline(OpPassManager &pm,
                                   const OptimizeOptions &options) {
  setChip(pm, options);
  convertInput(pm);
  pm.addPass(createSimplifyPass(
      {.fastMath = options.fastMath, .dissolveFusions = true}));
  pm.addPass(createFuseSolversPass());
  pm.addPass(createLayOutConvolutionsPass());
  pm.addPass(createExpandPass());
  pm.addPass(createLegalizeFusionsPass());
  pm.addPass(createFuseSolversPass({.onlyNeeded = true}));
  pm.addPass(createAllReduceReassociatePass());
  pm.addPass(createAllReduceHoistPass({.memoryLimit = options.memoryLimit}));
  pm.addPass(createAllReduceCombinePass());
  pm.addPass(createLowerCollectivesPass());
  pm.addPass(createAsyncCollectivesPass());
  // This shows which carries are only stacks.
  pm.addPass(createDropOverwrittenFillsPass());
  pm.addPass(createFuseLoopsPass());
  pm.addPass(
      createFuseProductsPass({.strictProducts = options.strictProducts}));
  pm.addPass(createSplitInterleavesPass());
  pm.addPass(createSplitChainsPass({.chainLimit = options.chainLimit}));
  useLibraries(pm, options);
  pm.addPass(createSimplifyPass({.fastMath = options.fastMath}));
  pm.addPass(createDropOverwrittenFillsPass());
  pm.addPass(createUnrollRotationsPass());
  pm.addPass(createKeepPaddingPass());
  pm.addPass(createLowerScattersPass({.fastMath = options.fastMath}));
}

void hlogpu::buildSplitPipeline(OpPassManager &pm,
                                const OptimizeOptions &options) {
  setChip(pm, options);
  pm.addPass(createSplitVariadicPass(
      {.maxInputs = kMaxTupleInputs, .fitChip = true, .countDistinct = true}));
  pm.addPass(createSplitSortsPass());
  pm.addPass(createSplitScansPass());
  pm.addPass(createSplitReductionsPass());
}

void hlogpu::buildFusePipeline(OpPassManager &pm,
                               const OptimizeOptions &options) {
  setChip(pm, options);
  // Exact counts grow slowly along a stencil, and the model weighs them.
  pm.addPass(createVerticalFusionPass(
      {.maxDuplication = 31, .exact = true, .guardedLoads = true}));
  pm.addPass(createStitchPass());
  pm.addPass(createMultiOutputFusionPass());
  pm.addPass(createIsolateKernelsPass());
  pm.addPass(createUnrollLayersPass());
  // Packs are formed within the peak of a good order, which needs no polish.
  pm.addPass(createSchedulePass(
      {.searchBudget = 0, .memoryLimit = options.memoryLimit}));
  pm.addPass(createHorizontalFusionPass(
      {.memorySlack = 4 << 20, .slackFraction = 1.0 / 32}));
  pm.addPass(createTilePass());
}

void hlogpu::buildOrderPipeline(OpPassManager &pm,
                                const OptimizeOptions &options) {
  setChip(pm, options);
  pm.addPass(createSchedulePass({.memoryLimit = options.memoryLimit}));
  // Only now is it known which kernels can overwrite their carries.
  pm.addPass(createUnrollRotationsPass());
  pm.addPass(createRematerializePass({.memoryLimit = options.memoryLimit}));
}

void hlogpu::buildOptimizePipeline(OpPassManager &pm,
                                   const OptimizeOptions &options) {
  buildLegalizePipeline(pm, options);
  buildSplitPipeline(pm, options);
  buildFusePipeline(pm, options);
  buildOrderPipeline(pm, options);
}

void hlogpu::buildStepPipeline(OpPassManager &pm,
                               const OptimizeOptions &options) {
  setChip(pm, options);
  convertInput(pm);
  pm.addPass(createSimplifyPass({.onlyNeeded = true}));
  pm.addPass(createExpandPass());
  pm.addPass(createLegalizeFusionsPass());
  pm.addPass(createFuseSolversPass({.onlyNeeded = true}));
  pm.addPass(createLowerCollectivesPass());
  useLibraries(pm, options);
  pm.addPass(createSimplifyPass({.onlyNeeded = true}));
  pm.addPass(createLowerScattersPass({.fastMath = options.fastMath}));
  pm.addPass(createSplitSortsPass());
  pm.addPass(createSplitScansPass());
  pm.addPass(createSplitReductionsPass());
  pm.addPass(createIsolateKernelsPass());
  pm.addPass(createRematerializePass({.memoryLimit = options.memoryLimit}));
}

void hlogpu::buildBufferPipeline(OpPassManager &pm,
                                 const CubinOptions &options) {
  pm.addPass(createAssignBuffersPass({.keepAssigned = true}));
  pm.addPass(createTilePass());
  if (options.autotune || !options.tuningFile.empty())
    pm.addPass(createAutotunePass({.file = options.tuningFile,
                                   .measure = options.autotune,
                                   .fastMath = options.fastMath,
                                   .toolkit = options.toolkit}));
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
  pm.addPass(createConvertHloGpuToGpuPass({.fastMath = options.fastMath}));
  pm.addPass(createKernelsToNvvmPass());
  pm.addPass(
      createKernelsToBinaryPass({.format = options.format,
                                 .fastMath = options.fastMath,
                                 .lineInfo = options.lineInfo,
                                 .toolkit = options.toolkit,
                                 .dumpDirectory = options.dumpDirectory}));
}

/// Registers a pipeline that `first` starts, and that compiles kernels. Those
/// are symbols, so it refuses to run on anything but a module. `createLast`
/// makes a pass that follows them.
static void registerLowering(StringRef name, StringRef description,
                             void (*first)(OpPassManager &,
                                           const OptimizeOptions &),
                             std::unique_ptr<Pass> (*createLast)() = nullptr) {
  registerPassPipeline(
      name, description,
      [=](OpPassManager &pm, StringRef text,
          function_ref<LogicalResult(const Twine &)> fail) {
        StringRef anchor =
            pm.getOpName().value_or(ModuleOp::getOperationName());
        if (anchor != ModuleOp::getOperationName())
          return fail(name + " runs on a module, and not on '" + anchor + "'");
        CubinOptions options;
        if (failed(options.parseFromString(text)))
          return failure();
        first(pm, options);
        buildBufferPipeline(pm, options);
        buildKernelPipeline(pm, options);
        if (createLast)
          pm.addPass(createLast());
        return success();
      },
      [](function_ref<void(const mlir::detail::PassOptions &)> visit) {
        visit(CubinOptions());
      });
}

void hlogpu::registerPipelines() {
  using Stage = PassPipelineRegistration<OptimizeOptions>;
  Stage("hlogpu-legalize",
        "Legalises ops for the kernel emitters and the libraries",
        buildLegalizePipeline);
  Stage("hlogpu-split", "Splits ops that need several launches into stages",
        buildSplitPipeline);
  Stage("hlogpu-fuse", "Decides what each kernel computes, and tiles it",
        buildFusePipeline);
  Stage("hlogpu-order", "Schedules the steps, within the memory limit",
        buildOrderPipeline);
  Stage("hlogpu-optimize",
        "Optimises a program into scheduled fusions and library calls",
        buildOptimizePipeline);
  registerLowering("hlogpu-to-cubin",
                   "Lowers a program to launches of compiled kernels",
                   buildOptimizePipeline);
  registerLowering("hlogpu-lower",
                   "Compiles a program at any stage, and keeps its fusions, "
                   "order and buffers",
                   buildStepPipeline);
  registerLowering(
      "hlogpu-to-launch-func",
      "Lowers a program to host code on memrefs, in upstream dialects only",
      buildOptimizePipeline, createConvertHloGpuToLaunchFuncPass);
}

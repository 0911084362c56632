//===- Compile.cpp - From a program to an executable ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Pipelines/Compile.h"

#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/CostModel.h"
#include "HloGpu/Kernels/Overlap.h"
#include "HloGpu/Kernels/Product/Product.h"
#include "HloGpu/Pipelines/Pipelines.h"
#include "HloGpu/Runtime/File.h"
#include "HloGpu/Target/ExecutableWriter.h"
#include "HloGpu/Tools/Explainer.h"
#include "HloGpu/Transforms/Buffers/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Tuning/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::hlogpu;

#ifdef NDEBUG
static constexpr bool kVerifyEachPass = false;
#else
static constexpr bool kVerifyEachPass = true;
#endif

namespace {

/// Writes numbered snapshots of the module to a folder.
class Dumper {
public:
  explicit Dumper(StringRef directory) : directory(directory) {}

  void dump(StringRef stage, Operation *module) {
    std::string text;
    llvm::raw_string_ostream os(text);
    module->print(os, OpPrintingFlags().assumeVerified());
    if (status.ok())
      status = runtime::writeFile(
          llvm::formatv("{0}/{1,0+2}-{2}.mlir", directory, count++, stage),
          text);
  }

  /// Returns the first failure to write.
  const runtime::Status &getStatus() const { return status; }

private:
  StringRef directory;
  unsigned count = 0;
  runtime::Status status;
};

struct DumpAfterPass : PassInstrumentation {
  explicit DumpAfterPass(Dumper &dumper) : dumper(dumper) {}

  void runAfterPass(Pass *pass, Operation *op) override {
    if (!op->getParentOp() && !pass->getArgument().empty())
      dumper.dump(pass->getArgument(), op);
  }

  Dumper &dumper;
};

struct StopBeforePass : PassInstrumentation {
  explicit StopBeforePass(std::stop_token stop) : stop(std::move(stop)) {}

  void runBeforePass(Pass *pass, Operation *) override {
    if (stop.stop_requested())
      signalPassFailure(pass);
  }

  std::stop_token stop;
};

} // namespace

void hlogpu::makeStoppable(PassManager &pm, const std::stop_token &stop) {
  if (!stop.stop_possible())
    return;
  pm.addInstrumentation(std::make_unique<StopBeforePass>(stop));
  pm.getContext()->registerActionHandler(
      [stop](function_ref<void()> act, const tracing::Action &action) {
        if (!stop.stop_requested() ||
            !isa<CompileKernelAction, TuneStepAction>(action))
          act();
      });
}

static KernelFormat chooseFormat(const CompileOptions &options) {
  if (options.runPtxas)
    return KernelFormat::Cubin;
  return findToolkitFile(options.toolkit, kLibdeviceFile)
             ? KernelFormat::Ptx
             : KernelFormat::Bitcode;
}

static void translateOptions(const CompileOptions &options,
                             CubinOptions &pipeline) {
  pipeline.fastMath = options.fastMath;
  pipeline.strictProducts = options.strictProducts;
  if (options.memoryLimit)
    pipeline.memoryLimit = *options.memoryLimit;
  pipeline.format = chooseFormat(options);
  pipeline.lineInfo = options.lineInfo;
  pipeline.toolkit = options.toolkit;
  pipeline.dumpDirectory = options.dumpDirectory;
  pipeline.tuningFile = options.tuningFile;
  pipeline.autotune = options.autotune;
}

/// Sets the mildest limit on chains with which `module` fits the memory limit,
/// by trials on copies. It is none if the program fits anyway, or never.
static void chooseChainLimit(ModuleOp module, CubinOptions &pipeline,
                             const std::stop_token &stop) {
  ScopedDiagnosticHandler silence(module.getContext(), [](Diagnostic &) {});
  int64_t limit = pipeline.memoryLimit.getValue();
  for (int64_t chainLimit : {int64_t(-1), limit / 2, limit / 16}) {
    pipeline.chainLimit = chainLimit;
    PassManager pm(module->getName());
    pm.enableVerifier(kVerifyEachPass);
    makeStoppable(pm, stop);
    buildOptimizePipeline(pm, pipeline);
    if (succeeded(pm.run(*OwningOpRef<ModuleOp>(module.clone()))))
      return;
  }
  pipeline.chainLimit = MemoryLimit();
}

/// Checks that the kernels that a program comes with are what `options` ask
/// for.
static LogicalResult checkBinaries(ModuleOp module, const Chip &wanted,
                                   const CompileOptions &options) {
  for (auto binary : module.getOps<gpu::BinaryOp>()) {
    bool hasCubin = false;
    for (auto object : binary.getObjects().getAsRange<gpu::ObjectAttr>()) {
      if (object.getFormat() != gpu::CompilationTarget::Binary)
        continue;
      hasCubin = true;
      auto target = dyn_cast<NVVM::NVVMTargetAttr>(object.getTarget());
      StringRef chip = target ? target.getChip() : "another GPU";
      if (options.runPtxas && chip != wanted.name &&
          chip != getWarpGroupVariant(wanted).name)
        return emitError(binary.getLoc(), "the kernel is compiled for ")
               << chip << ", not for " << wanted.name;
    }
    if (options.runPtxas && !hasCubin)
      return emitError(binary.getLoc(), "the kernel has no cubin; give "
                                        "hlogpu-to-cubin format=bin");
  }
  return success();
}

FailureOr<Compilation> hlogpu::compile(ModuleOp module,
                                       const CompileOptions &options) {
  Location nowhere = UnknownLoc::get(module.getContext());
  FailureOr<Chip> chip = Chip::resolve(module, options.chip);
  if (failed(chip) || failed(getEntry(module)))
    return failure();

  bool dumps = !options.dumpDirectory.empty();
  Dumper dumper(options.dumpDirectory);
  if (dumps) {
    if (std::error_code error =
            llvm::sys::fs::create_directories(options.dumpDirectory))
      return emitError(nowhere)
             << "cannot make the folder '" << options.dumpDirectory
             << "': " << error.message();
    dumper.dump("input", module);
  }

  CubinOptions pipelineOptions;
  translateOptions(options, pipelineOptions);
  if (options.memoryLimit && !options.pipeline &&
      !hasBuffers(*getEntry(module)))
    chooseChainLimit(module, pipelineOptions, options.stop);

  std::optional<Explainer> explainer;
  if (options.explain)
    explainer.emplace(module, *chip, options.sourceMgr);

  auto run = [&](auto buildPipeline) -> LogicalResult {
    PassManager pm(module->getName());
    pm.enableVerifier(kVerifyEachPass);
    if (!options.crashReproducer.empty())
      pm.enableCrashReproducerGeneration(options.crashReproducer);
    makeStoppable(pm, options.stop);
    if (dumps)
      pm.addInstrumentation(std::make_unique<DumpAfterPass>(dumper));
    if (explainer)
      explainer->watch(pm);
    buildPipeline(pm, pipelineOptions);
    if (failed(pm.run(module)))
      return failure();
    if (!dumper.getStatus().ok())
      return emitError(nowhere, dumper.getStatus().message());
    return success();
  };

  if (options.pipeline) {
    OpPassManager passes(module->getName());
    if (failed(addPasses(passes, *options.pipeline, nowhere)) ||
        failed(run([&](OpPassManager &pm, auto &) { pm = passes; })) ||
        failed(verify(module)) || failed(getEntry(module)))
      return failure();
  }

  chip = Chip::resolve(module, options.chip);
  if (failed(chip) || failed(checkBinaries(module, *chip, options)))
    return failure();
  bool hasLaunches = countOps<LaunchOp>(module) != 0;
  if (options.explain && hasLaunches)
    return emitError(getEntry(module)->getLoc(),
                     "the kernels are compiled already, so there is nothing to "
                     "explain; give the program as it was before");

  if (failed(run([&](OpPassManager &pm, auto &stageOptions) {
        (options.pipeline || hasBuffers(*getEntry(module))
             ? buildStepPipeline
             : buildOptimizePipeline)(pm, stageOptions);
        buildBufferPipeline(pm, stageOptions);
      })))
    return failure();
  // The model needs the copies, and the fusions that launches will replace.
  func::FuncOp entry = *getEntry(module);
  double seconds = hasLaunches ? 0 : getModelledSeconds(entry, *chip);
  double exposed = hasLaunches ? 0 : getExposedSeconds(entry.front(), *chip);
  if (failed(run(buildKernelPipeline)))
    return failure();

  FailureOr<runtime::Executable> executable =
      translateToExecutable(module, chip->name, chip->workspaceBytes);
  if (failed(executable))
    return failure();
  Report report = Report::count(*executable);
  // The arena fits by now, but argument blocks are only known after lowering.
  if (options.memoryLimit && int64_t(report.tempBytes) > *options.memoryLimit)
    return emitError(getEntry(module)->getLoc(),
                     "the program does not fit the memory limit of ")
           << *options.memoryLimit << " bytes: with the kernel arguments that "
           << "are too large to pass, it needs " << report.tempBytes;
  report.modelledSeconds = seconds;
  report.exposedSeconds = exposed;
  std::string page = explainer ? explainer->getPage(report) : "";
  return Compilation{std::move(*executable), std::move(report),
                     std::move(page)};
}

//===- KernelsToBinary.cpp - Compiles kernels to gpu.binary ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Batches.h"
#include "HloGpu/Conversion/GpuToCubin/Passes.h"
#include "HloGpu/Dialect/HloGpuOps.h"
#include "HloGpu/Dialect/KernelBinary.h"
#include "HloGpu/Dialect/Origin.h"
#include "HloGpu/Kernels/Product/Product.h"
#include "PrintToFile.h"
#include "PtxCompiler.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Threading.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_KERNELSTOBINARYPASS
#include "HloGpu/Conversion/GpuToCubin/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

llvm::cl::ValuesClass hlogpu::getKernelFormatValues() {
  return llvm::cl::values(
      clEnumValN(KernelFormat::Cubin, "bin", "Machine code"),
      clEnumValN(KernelFormat::Ptx, "isa", "PTX"),
      clEnumValN(KernelFormat::Bitcode, "bitcode",
                 "Only for the host device, without libdevice"));
}

void hlogpu::registerKernelCompilerDialects(DialectRegistry &registry) {
  registry.insert<gpu::GPUDialect, NVVM::NVVMDialect>();
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
}

std::optional<std::string> hlogpu::findToolkitFile(StringRef root,
                                                   StringRef file) {
  return llvm::expectedToOptional(Toolkit(root).find(file));
}

/// A kernel of this many ops may take as long as all the others together.
static constexpr size_t kLargeKernelOps = 4000;

namespace {

/// One module, and the forms that it has been compiled to.
struct Job {
  gpu::GPUModuleOp module;
  Chip target;
  size_t numOps = 0;
  std::string bitcode, ptx;
  Cubin cubin;
  std::string failure;
};

using Batch = SmallVector<Job *, 1>;

class KernelsToBinary
    : public hlogpu::impl::KernelsToBinaryPassBase<KernelsToBinary> {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<HloGpuDialect>();
    registerKernelCompilerDialects(registry);
  }
  void runOnOperation() override;

private:
  llvm::Error compile(Job &job, const Toolkit &tools) const;
  llvm::Error assembleOnce(ArrayRef<Job *> batch, const Toolkit &tools) const;
  void assemble(ArrayRef<Job *> batch, const Toolkit &tools) const;
  LogicalResult runBatches(ArrayRef<Batch> batches, size_t numKernels,
                           bool isLast,
                           function_ref<void(ArrayRef<Job *>)> work);
  LogicalResult runStages(ArrayRef<Job *> jobs, size_t numKernels,
                          const Toolkit &tools);
  SmallVector<Attribute> getObjects(const Job &job);

  /// Prints `contents` to a file in the dump directory, if there is one.
  template <typename Contents>
  llvm::Error dump(Job &job, StringRef extension,
                   const Contents &contents) const {
    if (dumpDirectory.empty())
      return llvm::Error::success();
    std::string file =
        (dumpDirectory + "/" + job.module.getName() + extension).str();
    return printToFile(file, contents);
  }
};

} // namespace

static bool hasFailed(const Job *job) { return !job->failure.empty(); }

/// Returns the variant of `chip` that `module` needs.
static Chip getVariant(gpu::GPUModuleOp module, const Chip &chip) {
  auto findWgmma = [](LLVM::InlineAsmOp op) {
    return op.getAsmString().starts_with("wgmma") ? WalkResult::interrupt()
                                                  : WalkResult::advance();
  };
  return module.walk(findWgmma).wasInterrupted() ? getWarpGroupVariant(chip)
                                                 : chip;
}

/// Gives the locations in `function` the scopes that make them debug lines.
static void addLineScopes(LLVM::LLVMFuncOp function) {
  MLIRContext *context = function.getContext();
  auto findPlace = [](Location loc) {
    FileLineColLoc source = Origin::of(loc).source;
    return source ? source : loc->findInstanceOf<FileLineColLoc>();
  };
  auto getFile = [&](FileLineColLoc place) {
    // LLVM would write these as escapes, which `ptxas` does not read.
    std::string path = place.getFilename().str();
    std::ranges::replace_if(
        path, [](char c) { return !llvm::isPrint(c) || c == '"' || c == '\\'; },
        '_');
    return LLVM::DIFileAttr::get(context, llvm::sys::path::filename(path),
                                 llvm::sys::path::parent_path(path));
  };
  auto makeId = [&] { return DistinctAttr::create(UnitAttr::get(context)); };

  FileLineColLoc start = findPlace(function.getLoc());
  if (!start)
    return;
  // Anything more than directives would make the PTX a debug build.
  auto unit = LLVM::DICompileUnitAttr::get(
      makeId(), llvm::dwarf::DW_LANG_C, getFile(start),
      StringAttr::get(context, "HloGpu"), /*isOptimized=*/true,
      LLVM::DIEmissionKind::DebugDirectivesOnly);
  auto subprogram = LLVM::DISubprogramAttr::get(
      context, makeId(), unit, getFile(start), function.getNameAttr(),
      function.getNameAttr(), getFile(start), start.getLine(), start.getLine(),
      LLVM::DISubprogramFlags::Definition | LLVM::DISubprogramFlags::Optimized,
      LLVM::DISubroutineTypeAttr::get(context, {}), /*retainedNodes=*/{},
      /*annotations=*/{});

  function->setLoc(FusedLoc::get({start}, subprogram, context));
  function.getBody().walk([&](Operation *op) {
    FileLineColLoc place = findPlace(op->getLoc());
    place = place ? place : start;
    op->setLoc(
        FusedLoc::get({place},
                      LLVM::DILexicalBlockFileAttr::get(
                          subprogram, getFile(place), /*discriminator=*/0),
                      context));
  });
}

llvm::Error KernelsToBinary::compile(Job &job, const Toolkit &tools) const {
  PtxCompiler compiler(job.target, fastMath);
  Builder builder(job.module);
  job.module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                      builder.getStringAttr(compiler.getDataLayout()));
  job.module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                      builder.getStringAttr(PtxCompiler::kTriple));
  if (lineInfo && format != KernelFormat::Bitcode)
    for (auto function : job.module.getOps<LLVM::LLVMFuncOp>())
      if (!function.isExternal())
        addLineScopes(function);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(job.module, context, job.module.getName());
  if (!module)
    return llvm::createStringError("it cannot be translated to LLVM IR");
  if (format == KernelFormat::Bitcode) {
    llvm::raw_string_ostream bitcode(job.bitcode);
    llvm::WriteBitcodeToFile(*module, bitcode);
    return dump(job, ".ll", *module);
  }

  if (llvm::Error error = compiler.optimize(*module, &tools))
    return error;
  if (llvm::Error error = dump(job, ".ll", *module))
    return error;
  job.ptx = compiler.emit(*module);
  return dump(job, ".ptx", job.ptx);
}

llvm::Error KernelsToBinary::assembleOnce(ArrayRef<Job *> batch,
                                          const Toolkit &tools) const {
  auto modules =
      llvm::map_to_vector(batch, [](Job *job) { return StringRef(job->ptx); });
  llvm::Expected<std::vector<Cubin>> cubins =
      tools.assemble(modules, batch.front()->target.name, lineInfo);
  if (!cubins)
    return cubins.takeError();
  for (auto [job, cubin] : llvm::zip_equal(batch, *cubins))
    job->cubin = std::move(cubin);
  return llvm::Error::success();
}

void KernelsToBinary::assemble(ArrayRef<Job *> batch,
                               const Toolkit &tools) const {
  std::string failure = llvm::toString(assembleOnce(batch, tools));
  auto finish = [&](Job *job) -> llvm::Error {
    if (!failure.empty() && batch.size() == 1)
      return llvm::createStringError(failure);
    // Only a run of its own shows whether this kernel is at fault.
    if (!failure.empty())
      if (llvm::Error error = assembleOnce(job, tools))
        return error;
    // Unbidden, `ptxas` spills a little to fit one more block on the chip.
    if (job->cubin.spillBytes > 0) {
      job->ptx = PtxCompiler::allowOneBlock(std::move(job->ptx));
      if (llvm::Error error = assembleOnce(job, tools))
        return error;
    }
    return dump(*job, ".cubin", *job->cubin.bytes);
  };
  for (Job *job : batch)
    job->failure = llvm::toString(finish(job));
}

/// Has `work` done on all `batches` in parallel, and fails if it leaves a
/// failure in a job. `isLast` says whether that completes the kernels.
LogicalResult
KernelsToBinary::runBatches(ArrayRef<Batch> batches, size_t numKernels,
                            bool isLast,
                            function_ref<void(ArrayRef<Job *>)> work) {
  auto run = [&](const Batch &batch) {
    // An action handler may keep the work from being done.
    batch.front()->failure = "it was skipped";
    auto units = llvm::map_to_vector(
        batch, [](Job *job) { return IRUnit(job->module.getOperation()); });
    getContext().executeAction<CompileKernelAction>([&] { work(batch); }, units,
                                                    numKernels, isLast);
    return success(llvm::none_of(batch, hasFailed));
  };
  return failableParallelForEach(&getContext(), batches, run);
}

/// Compiles all `jobs` to PTX, and then assembles them in batches.
LogicalResult KernelsToBinary::runStages(ArrayRef<Job *> jobs,
                                         size_t numKernels,
                                         const Toolkit &tools) {
  SmallVector<Batch> batches =
      llvm::map_to_vector(jobs, [](Job *job) { return Batch{job}; });
  bool needsPtxas = format == KernelFormat::Cubin;
  if (failed(runBatches(
          batches, numKernels, !needsPtxas, [&](ArrayRef<Job *> one) {
            one[0]->failure = llvm::toString(compile(*one[0], tools));
          })))
    return failure();
  if (!needsPtxas)
    return success();

  batches.clear();
  for (ArrayRef<size_t> numbers : formBatches(llvm::map_to_vector(
           jobs, [](Job *job) { return StringRef(job->ptx); })))
    batches.push_back(
        llvm::map_to_vector<1>(numbers, [&](size_t i) { return jobs[i]; }));
  return runBatches(batches, numKernels, /*isLast=*/true,
                    [&](ArrayRef<Job *> batch) { assemble(batch, tools); });
}

/// Lists the signature of each kernel, by which `gpu.launch_func` passes it its
/// arguments.
static gpu::KernelTableAttr getKernelTable(gpu::GPUModuleOp module) {
  SmallVector<gpu::KernelMetadataAttr> kernels;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName()))
      kernels.push_back(gpu::KernelMetadataAttr::get(function));
  return gpu::KernelTableAttr::get(module.getContext(), kernels);
}

SmallVector<Attribute> KernelsToBinary::getObjects(const Job &job) {
  Builder builder(&getContext());
  auto targetAttr = NVVM::NVVMTargetAttr::get(
      &getContext(), /*optLevel=*/2, PtxCompiler::kTriple, job.target.name,
      PtxCompiler::getFeatures(job.target));
  SmallVector<Attribute> objects;
  auto add = [&](gpu::CompilationTarget kind, StringRef bytes,
                 DictionaryAttr properties = {}) {
    objects.push_back(gpu::ObjectAttr::get(
        targetAttr, kind, builder.getStringAttr(bytes), properties,
        objects.empty() && kind != gpu::CompilationTarget::Offload
            ? getKernelTable(job.module)
            : nullptr));
  };
  auto count = [&](StringRef name, int64_t value) {
    return builder.getNamedAttr(name, builder.getI64IntegerAttr(value));
  };
  if (format == KernelFormat::Cubin)
    add(gpu::CompilationTarget::Binary, *job.cubin.bytes,
        builder.getDictionaryAttr(
            {count(kRegistersProperty, job.cubin.registers),
             count(kSharedBytesProperty, job.cubin.sharedBytes),
             count(kSpillBytesProperty, job.cubin.spillBytes)}));
  if (format == KernelFormat::Bitcode)
    add(gpu::CompilationTarget::Offload, job.bitcode);
  else
    add(gpu::CompilationTarget::Assembly, job.ptx);
  return objects;
}

void KernelsToBinary::runOnOperation() {
  FailureOr<Chip> target = Chip::resolve(getOperation(), chip);
  if (failed(target))
    return signalPassFailure();
  Toolkit tools(toolkit);
  std::vector<Job> jobs;
  getOperation().walk<WalkOrder::PreOrder>([&](gpu::GPUModuleOp module) {
    Job &job = jobs.emplace_back();
    job.module = module;
    job.target = getVariant(module, *target);
    module.walk([&](Operation *) { ++job.numOps; });
    return WalkResult::skip();
  });

  // The longest start first, so that no core is left with one at the end.
  SmallVector<Job *> order(llvm::make_pointer_range(jobs));
  llvm::sort(order, [](Job *lhs, Job *rhs) {
    return std::tie(rhs->numOps, lhs) < std::tie(lhs->numOps, rhs);
  });
  // A large kernel goes on to `ptxas` without waiting for the others' PTX.
  SmallVector<ArrayRef<Job *>> groups;
  for (ArrayRef<Job *> rest = order; !rest.empty();
       rest = rest.drop_front(groups.back().size()))
    groups.push_back(rest[0]->numOps < kLargeKernelOps ? rest
                                                       : rest.take_front());
  if (failed(failableParallelForEach(
          &getContext(), groups, [&](ArrayRef<Job *> group) {
            return runStages(group, jobs.size(), tools);
          }))) {
    // The cause is mostly the toolkit, so one report stands for all kernels.
    Job &job = **llvm::find_if(order, hasFailed);
    emitError(job.module.getLoc())
        << "cannot compile kernel '" << job.module.getName()
        << "': " << job.failure;
    return signalPassFailure();
  }

  for (Job &job : jobs) {
    OpBuilder builder(job.module);
    gpu::BinaryOp::create(builder, job.module.getLoc(), job.module.getName(),
                          /*offloadingHandler=*/nullptr, getObjects(job));
    job.module.erase();
  }
}

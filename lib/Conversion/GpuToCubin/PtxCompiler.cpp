//===- PtxCompiler.cpp - From LLVM IR to PTX ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PtxCompiler.h"

#include "Libdevice.h"
#include "Workarounds.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using mlir::hlogpu::PtxCompiler;

static const Target &getNvptxTarget() {
  static const Target *const target = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    std::string error;
    return TargetRegistry::lookupTarget(Triple(PtxCompiler::kTriple), error);
  }();
  return *target;
}

std::string PtxCompiler::getFeatures(const Chip &chip) {
  return "+ptx" + std::to_string(chip.ptxVersion);
}

static std::unique_ptr<TargetMachine>
createMachine(StringRef chip, StringRef features, bool fastMath) {
  // Without fusion LLVM writes `mul.rn` and `add.rn`, which `ptxas` does not
  // contract either.
  TargetOptions options;
  options.AllowFPOpFusion = fastMath ? FPOpFusion::Fast : FPOpFusion::Standard;
  return std::unique_ptr<TargetMachine>(getNvptxTarget().createTargetMachine(
      Triple(PtxCompiler::kTriple), chip, features, options,
      /*RM=*/std::nullopt));
}

PtxCompiler::PtxCompiler(const Chip &chip, bool fastMath)
    : machine(createMachine(chip.name, getFeatures(chip), fastMath)),
      pairsSingles(chip.capability >= 100), fastMath(fastMath) {
  // sm_8x adds and multiplies pairs of bf16 with one FMA, but LLVM's costs for
  // it deny that, and would keep the lanes apart.
  if (chip.capability / 10 == 8)
    costModel = createMachine("sm_90", getFeatures(chip), fastMath);
}

PtxCompiler::~PtxCompiler() = default;

std::string PtxCompiler::getDataLayout() const {
  return machine->createDataLayout().getStringRepresentation();
}

/// Returns whether the vectoriser can find work to do two lanes at a time in a
/// module with 16-bit floats. The back end pairs mere conversions by itself, so
/// that takes arithmetic on them, unless the chip `pairsSingles` too.
static bool computesOnHalves(const Module &module, bool pairsSingles) {
  return any_of(module, [&](const Function &function) {
    return any_of(instructions(function), [&](const Instruction &instruction) {
      return instruction.getType()->is16bitFPTy() &&
             (pairsSingles ||
              isa<BinaryOperator, UnaryOperator, CallInst>(instruction));
    });
  });
}

static void runPipeline(Module &module, TargetMachine &machine,
                        StringRef pipeline) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

Error PtxCompiler::optimize(Module &module, const Toolkit *toolkit) {
  bool packsHalves = computesOnHalves(module, pairsSingles);
  if (toolkit && findMissingFunction(module)) {
    if (Error error = linkLibdevice(module, *toolkit))
      return error;
    // Library functions are cleaned up once, before each lane gets a copy.
    runPipeline(module, *machine,
                "nvvm-reflect,function(sroa,early-cse,simplifycfg)");
    limitInlining(module);
  }

  // The emitters have already unrolled and vectorised, and `ptxas` optimises
  // again, so most of LLVM's usual pipeline would only take time.
  TargetMachine &costs = costModel ? *costModel : *machine;
  auto simplify = [&](StringRef pipeline) {
    keepingBitOps(module, [&] { runPipeline(module, costs, pipeline); });
  };
  simplify(
      "always-inline,globaldce,"
      "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
      "loop-mssa(loop-rotate,licm),early-cse<memssa>,adce)");
  if (packsHalves) {
    runPipeline(module, costs, "function(slp-vectorizer)");
    simplify("function(instcombine<no-verify-fixpoint>,adce)");
  }

  maskWideShiftCounts(module);
  splitPackedIntegerSums(module);
  if (pairsSingles && !fastMath)
    splitPackedProducts(module);
  return Error::success();
}

namespace {

/// Skips the back end's passes that take long and gain nothing. The emitters
/// have vectorised the accesses and shared the sums. Strength reduction finds a
/// little in short kernels, but takes more than linear time, and seconds on
/// long chains of integer sums, such as those of a random bit generator.
class BackEndGate : public OptPassGate {
public:
  explicit BackEndGate(Module &module) : size(module.getInstructionCount()) {
    for (const Function &function : module)
      mixingSums +=
          count_if(instructions(function), [](const Instruction &sum) {
            return sum.getOpcode() == Instruction::Add &&
                   any_of(sum.operands(), [](const Value *term) {
                     const auto *mix = dyn_cast<Instruction>(term);
                     return mix && mix->getOpcode() == Instruction::Xor;
                   });
          });
  }

  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef pass, StringRef) const override {
    if (pass == "slsr")
      return mixingSums <= kMaxMixingSums && size <= kMaxSize;
    return pass != "nary-reassociate" && pass != "load-store-vectorizer";
  }

private:
  static constexpr size_t kMaxMixingSums = 16, kMaxSize = 1000;
  size_t size, mixingSums = 0;
};

} // namespace

std::string PtxCompiler::emit(Module &module) {
  LLVMContext &context = module.getContext();
  BackEndGate gate(module);
  auto restore = scope_exit([&, &usual = context.getOptPassGate()] {
    context.setOptPassGate(usual);
  });
  context.setOptPassGate(gate);
  SmallString<0> ptx;
  raw_svector_ostream os(ptx);
  {
    legacy::PassManager passes;
    [[maybe_unused]] bool unsupported = machine->addPassesToEmitFile(
        passes, os, /*DwoOut=*/nullptr, CodeGenFileType::AssemblyFile);
    assert(!unsupported && "NVPTX writes assembly");
    passes.run(module);
  }
  return respellNegations(ptx);
}

std::string PtxCompiler::allowOneBlock(std::string ptx) {
  if (size_t bound = ptx.find("\n.maxntid"); bound != std::string::npos)
    ptx.insert(bound, "\n.minnctapersm 1");
  return ptx;
}

//===- hlogpu-translate.cpp - HLO and StableHLO in and out ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Pipelines/Registration.h"
#include "HloGpu/Runtime/File.h"
#include "HloGpu/Target/HloText.h"
#include "HloGpu/Target/StablehloExport.h"
#include "HloGpu/Target/StablehloImport.h"
#include "HloGpu/Tools/Tool.h"
#include "mlir/IR/AsmState.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
namespace cl = llvm::cl;

static constexpr StringLiteral kTool = "hlogpu-translate";

namespace {
enum class Translation { Import, ImportStablehlo, Export, ExportStablehlo };
} // namespace

static LogicalResult importText(llvm::SourceMgr &sourceMgr,
                                MLIRContext &context, raw_ostream &os,
                                hlogpu::DeviceCounts counts, bool isStablehlo) {
  OwningOpRef<ModuleOp> module =
      isStablehlo ? hlogpu::importStablehlo(sourceMgr, &context, counts)
                  : hlogpu::importHlo(sourceMgr, &context, counts);
  if (!module || failed(hlogpu::setDeviceCounts(*module, counts)))
    return failure();
  module->print(os, OpPrintingFlags().assumeVerified());
  return success();
}

static LogicalResult exportText(llvm::SourceMgr &sourceMgr,
                                MLIRContext &context, raw_ostream &os,
                                hlogpu::DeviceCounts counts,
                                hlogpu::ExportOptions options,
                                bool isStablehlo) {
  OwningOpRef<ModuleOp> module =
      hlogpu::loadProgram(sourceMgr, &context, {counts});
  if (!module || failed(hlogpu::setDeviceCounts(*module, counts)))
    return failure();
  return isStablehlo ? hlogpu::exportStablehlo(*module, os)
                     : hlogpu::exportHlo(*module, os, options);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  hlogpu::reportExhaustion(kTool);
  cl::OptionCategory category("Translation options");
  cl::opt<std::string> inputPath(cl::Positional, cl::desc("<input file>"),
                                 cl::init("-"), cl::cat(category));
  cl::opt<std::string> outputPath("o", cl::desc("The file to write"),
                                  cl::value_desc("file"), cl::init("-"),
                                  cl::cat(category));
  cl::opt<Translation> translation(
      cl::desc("What to do:"), cl::Required, cl::cat(category),
      cl::values(clEnumValN(Translation::Import, "import-hlo",
                            "Read HLO text, and write the hlogpu dialect"),
                 clEnumValN(Translation::ImportStablehlo, "import-stablehlo",
                            "Read StableHLO, and write the hlogpu dialect"),
                 clEnumValN(Translation::Export, "export-hlo",
                            "Read the hlogpu dialect, and write HLO text"),
                 clEnumValN(Translation::ExportStablehlo, "export-stablehlo",
                            "Read the hlogpu dialect, and write StableHLO")));
  cl::opt<bool> portable(
      "portable", cl::cat(category),
      cl::desc("Export what XLA can compile: fusions as calls, and "
               "collectives without a start and a done"));
  hlogpu::DeviceFlags devices(category);
  cl::HideUnrelatedOptions(category);
  registerAsmPrinterCLOptions();
  hlogpu::setVersionPrinter();
  cl::ParseCommandLineOptions(argc, argv,
                              "Imports and exports HLO and StableHLO\n");

  llvm::SourceMgr sourceMgr;
  DialectRegistry registry;
  hlogpu::registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  hlogpu::DiagnosticPrinter diagnostics(kTool, sourceMgr, &context);
  if (portable && translation != Translation::Export) {
    emitError(UnknownLoc::get(&context), "--portable needs --export-hlo");
    return 1;
  }
  std::unique_ptr<llvm::MemoryBuffer> input =
      hlogpu::readProgramFile(inputPath, &context);
  FailureOr<hlogpu::DeviceCounts> counts = devices.getCounts(&context);
  if (!input || failed(counts))
    return 1;
  sourceMgr.AddNewSourceBuffer(std::move(input), SMLoc());

  std::string text;
  llvm::raw_string_ostream os(text);
  bool isStablehlo = translation == Translation::ImportStablehlo ||
                     translation == Translation::ExportStablehlo;
  if (failed(translation < Translation::Export
                 ? importText(sourceMgr, context, os, *counts, isStablehlo)
                 : exportText(sourceMgr, context, os, *counts,
                              {.portable = portable}, isStablehlo)))
    return 1;
  return failed(hlogpu::emitIfFailed(
      hlogpu::runtime::writeFile(outputPath, text), &context));
}

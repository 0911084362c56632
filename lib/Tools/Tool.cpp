//===- Tool.cpp - What the command-line tools share -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Tools/Tool.h"

#include "HloGpu/Pipelines/Registration.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

#include <csignal>

using namespace mlir;
using namespace mlir::hlogpu;
namespace cl = llvm::cl;

//===----------------------------------------------------------------------===//
// Diagnostics
//===----------------------------------------------------------------------===//

DiagnosticPrinter::DiagnosticPrinter(StringRef tool, llvm::SourceMgr &sourceMgr,
                                     MLIRContext *context, raw_ostream &os)
    : ScopedDiagnosticHandler(context), tool(tool), sourceMgr(sourceMgr),
      os(os) {
  context->printOpOnDiagnostic(false);
  setHandler([this](Diagnostic &diagnostic) {
    print(diagnostic);
    for (Diagnostic &note : diagnostic.getNotes())
      print(note);
  });
}

static StringRef getLabel(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Note:
    return "note";
  case DiagnosticSeverity::Warning:
    return "warning";
  case DiagnosticSeverity::Error:
    return "error";
  case DiagnosticSeverity::Remark:
    return "remark";
  }
  llvm_unreachable("unknown severity");
}

/// Shows `place` in its line, if that is loaded, readable and not too long.
static void printSourceLine(llvm::SourceMgr &sourceMgr, FileLineColRange place,
                            raw_ostream &os) {
  constexpr size_t longestLine = 240;
  if (sourceMgr.getNumBuffers() == 0 || place.getStartLine() == 0 ||
      place.getStartColumn() == 0)
    return;
  unsigned id = sourceMgr.getMainFileID();
  const llvm::MemoryBuffer &buffer = *sourceMgr.getMemoryBuffer(id);
  SMLoc start = sourceMgr.FindLocForLineAndColumn(id, place.getStartLine(), 1);
  if (buffer.getBufferIdentifier() != place.getFilename() || !start.isValid())
    return;
  StringRef rest(start.getPointer(),
                 buffer.getBufferEnd() - start.getPointer());
  StringRef line = rest.split('\n').first.rtrim();
  if (line.empty() || line.size() > longestLine ||
      !llvm::all_of(line, llvm::isPrint))
    return;
  // A location that the program spells out may have any column.
  size_t column = std::min<size_t>(place.getStartColumn() - 1, longestLine);
  (os << line << '\n').indent(column) << "^\n";
}

void DiagnosticPrinter::print(Diagnostic &diagnostic) {
  auto place = diagnostic.getLocation()->findInstanceOf<FileLineColRange>();
  if (place)
    os << place.getFilename().getValue() << ':' << place.getStartLine() << ':'
       << place.getStartColumn();
  else
    os << tool;
  os << ": " << getLabel(diagnostic.getSeverity()) << ": " << diagnostic
     << '\n';
  if (place)
    printSourceLine(sourceMgr, place, os);
}

LogicalResult hlogpu::emitIfFailed(const runtime::Status &status,
                                   MLIRContext *context) {
  if (status.ok())
    return success();
  return emitError(UnknownLoc::get(context), status.message());
}

void hlogpu::reportExhaustion(StringLiteral tool) {
  // LLVM's handler for `new` ends up here too.
  llvm::install_bad_alloc_error_handler(
      [](void *name, const char *, bool) {
        std::fprintf(stderr, "%s: error: out of memory\n",
                     static_cast<const char *>(name));
        std::_Exit(1);
      },
      const_cast<char *>(tool.data()));
  // A write then fails, where it would have killed.
  std::signal(SIGXFSZ, SIG_IGN);
}

//===----------------------------------------------------------------------===//
// Flags
//===----------------------------------------------------------------------===//

bool CompileFlags::SizeParser::parse(cl::Option &option, StringRef name,
                                     StringRef text, MemoryLimit &limit) {
  return parser::parse(option, name, text, limit) ||
         (limit < 0 && option.error("'" + text + "' is not a size"));
}

CompileFlags::CompileFlags(cl::OptionCategory &category)
    : chip(
          "chip",
          cl::desc("The GPU to compile for (default: the program's, or sm_90)"),
          cl::value_desc("sm_XY"), cl::cat(category)),
      fastMath("fast-math", cl::desc("Trade exact rounding for speed"),
               cl::cat(category)),
      strictProducts(
          "strict-products",
          cl::desc("Keep the program's rounding of the ops around a matmul"),
          cl::cat(category)),
      memoryLimit("memory-limit",
                  cl::desc("The most memory for temporaries, such as 512MiB"),
                  cl::cat(category)),
      pipeline(
          "pipeline",
          cl::desc(
              "Run these passes, which may be none, and then hlogpu-lower"),
          cl::value_desc("passes"), cl::cat(category)),
      lineInfo("line-info",
               cl::desc("Map instructions to source lines, for Nsight"),
               cl::cat(category)),
      tuningFile("tuning-file",
                 cl::desc("Take tilings and library algorithms from this file"),
                 cl::value_desc("file"), cl::cat(category)),
      autotune(
          "autotune",
          cl::desc(
              "Time the steps that --tuning-file lacks on a GPU, and add them"),
          cl::cat(category)),
      toolkit("cuda-toolkit",
              cl::desc("The folder with bin/ptxas and nvvm/libdevice"),
              cl::value_desc("folder"), cl::cat(category)),
      dumpDirectory(
          "dump-dir",
          cl::desc("Write the IR after each pass, PTX and cubins here"),
          cl::value_desc("folder"), cl::cat(category)),
      crashReproducer(
          "crash-reproducer",
          cl::desc("If a pass crashes or fails, write a reproducer here"),
          cl::value_desc("file"), cl::cat(category)) {}

CompileOptions CompileFlags::getOptions() const {
  CompileOptions options;
  options.chip = chip;
  options.fastMath = fastMath;
  options.strictProducts = strictProducts;
  if (memoryLimit.getNumOccurrences() != 0)
    options.memoryLimit = memoryLimit.bytes;
  if (pipeline.getNumOccurrences() != 0) {
    registerPasses();
    registerTransformsPasses();
    options.pipeline = pipeline;
  }
  options.lineInfo = lineInfo;
  options.tuningFile = tuningFile;
  options.autotune = autotune;
  options.toolkit = toolkit;
  options.dumpDirectory = dumpDirectory;
  options.crashReproducer = crashReproducer;
  return options;
}

DeviceFlags::DeviceFlags(cl::OptionCategory &category)
    : replicas(
          "replicas",
          cl::desc("The number of replicas, if the program does not state it"),
          cl::value_desc("count"), cl::cat(category)),
      partitions(
          "partitions",
          cl::desc(
              "The number of partitions, if the program does not state it"),
          cl::value_desc("count"), cl::cat(category)) {}

FailureOr<DeviceCounts> DeviceFlags::getCounts(MLIRContext *context) const {
  constexpr unsigned most = 1 << 16;
  DeviceCounts counts;
  for (auto [flag, count] : {std::pair(&replicas, &counts.replicas),
                             std::pair(&partitions, &counts.partitions)}) {
    if (flag->getNumOccurrences() == 0)
      continue;
    if (*flag == 0 || *flag > most)
      return emitError(UnknownLoc::get(context), "--")
             << flag->ArgStr << " must be from 1 to " << most;
    *count = flag->getValue();
  }
  return counts;
}

void hlogpu::hideLlvmOptions() {
  cl::HideUnrelatedOptions(ArrayRef<const cl::OptionCategory *>());
}

void hlogpu::setVersionPrinter() {
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "HloGpu " << getVersion() << " (LLVM " LLVM_VERSION_STRING ")\n";
  });
}

void hlogpu::startTool(StringLiteral tool, StringRef overview,
                       cl::OptionCategory &category, int argc, char **argv) {
  reportExhaustion(tool);
  setVersionPrinter();
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, overview);
}

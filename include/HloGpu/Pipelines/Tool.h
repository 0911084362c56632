//===- Tool.h - What the command-line tools share ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_PIPELINES_TOOL_H
#define HLOGPU_PIPELINES_TOOL_H

#include "HloGpu/Pipelines/Compile.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::hlogpu {
/// A count of bytes, which a flag spells like "4096", "512K" or "1.5GB".
struct ByteSize {
  int64_t bytes = 0;
};
} // namespace mlir::hlogpu

template <>
class llvm::cl::parser<mlir::hlogpu::ByteSize>
    : public basic_parser<mlir::hlogpu::ByteSize> {
public:
  using basic_parser::basic_parser;
  bool parse(Option &option, StringRef name, StringRef text,
             parser_data_type &size);
  StringRef getValueName() const override { return "bytes"; }
  void printOptionDiff(const Option &option, parser_data_type, const OptVal &,
                       size_t width) const {
    printOptionNoValue(option, width);
  }
};

namespace mlir::hlogpu {

/// Prints the diagnostics of a context to `os`, for people who wrote
/// a program and not its IR: `FILE:LINE:COLUMN: error: ...` and the source
/// line, or `TOOL: error: ...` where there is no place to point at.
class DiagnosticPrinter : public ScopedDiagnosticHandler {
public:
  DiagnosticPrinter(StringRef tool, llvm::SourceMgr &sourceMgr,
                    MLIRContext *context, raw_ostream &os = llvm::errs());

private:
  void print(Diagnostic &diagnostic);

  std::string tool;
  llvm::SourceMgr &sourceMgr;
  raw_ostream &os;
};

/// Reports a failure of the runtime as an error without a place.
LogicalResult emitIfFailed(const runtime::Status &status, MLIRContext *context);

/// The flags of a tool that compiles: `--chip`, `--fast-math`,
/// `--memory-limit`, `--line-info`, `--cuda-toolkit`, `--dump-dir` and
/// `--crash-reproducer`.
class CompileFlags {
public:
  explicit CompileFlags(llvm::cl::OptionCategory &category);

  /// Returns what the parsed command line asks for.
  CompileOptions getOptions() const;

  /// Returns whether the command line names a chip.
  bool hasChip() const { return chip.getNumOccurrences() != 0; }

private:
  llvm::cl::opt<std::string> chip;
  llvm::cl::opt<bool> fastMath;
  llvm::cl::opt<ByteSize> memoryLimit;
  llvm::cl::opt<bool> lineInfo;
  llvm::cl::opt<std::string> toolkit;
  llvm::cl::opt<std::string> dumpDirectory;
  llvm::cl::opt<std::string> crashReproducer;
};

/// Makes a lack of memory, and a limit on the size of files, ordinary errors of
/// `tool` and no crashes. Call it after `llvm::InitLLVM`.
void reportExhaustion(StringLiteral tool);

/// Makes `--version` print the versions of HloGpu and of LLVM.
void setVersionPrinter();

/// Takes the options that LLVM's libraries register by themselves out of
/// `--help`. They still work. A tool calls this before it registers its own or
/// MLIR's.
void hideLlvmOptions();

/// Starts a tool whose flags are all in `category`: reports exhaustion, sets
/// the version printer, and parses the command line. Call it after
/// `llvm::InitLLVM`.
void startTool(StringLiteral tool, StringRef overview,
               llvm::cl::OptionCategory &category, int argc, char **argv);

} // namespace mlir::hlogpu

#endif // HLOGPU_PIPELINES_TOOL_H

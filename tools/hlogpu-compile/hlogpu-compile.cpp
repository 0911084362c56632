//===- hlogpu-compile.cpp - Compiles a program to an executable -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Pipelines/Registration.h"
#include "HloGpu/Runtime/File.h"
#include "HloGpu/Tools/Progress.h"
#include "HloGpu/Tools/Tool.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::hlogpu;
namespace cl = llvm::cl;

static constexpr StringLiteral kTool = "hlogpu-compile";

namespace {

struct Flags {
  cl::OptionCategory category{"hlogpu-compile options"};
  cl::opt<std::string> program{
      cl::Positional, cl::Required,
      cl::desc("<StableHLO, HLO or MLIR; - for standard input>"),
      cl::cat(category)};
  cl::opt<std::string> output{"o", cl::desc("The executable to write"),
                              cl::value_desc("file"), cl::cat(category)};
  cl::opt<std::string> report{"report",
                              cl::desc("Write what the program costs, as JSON"),
                              cl::value_desc("file"), cl::cat(category)};
  cl::opt<std::string> explain{
      "explain", cl::desc("Write a web page on what the compiler did, and why"),
      cl::value_desc("file.html"), cl::cat(category)};
  DeviceFlags devices{category};
  CompileFlags compile{category};
};

} // namespace

/// Returns whether `a` and `b` name one regular file, which need not exist yet,
/// or are both "-".
static bool isSameFile(StringRef a, StringRef b) {
  namespace fs = llvm::sys::fs;
  namespace path = llvm::sys::path;
  if (a.empty() || b.empty())
    return false;
  if (a == "-" || b == "-")
    return a == b;
  if (fs::exists(a))
    return fs::is_regular_file(a) && fs::equivalent(a, b);
  auto getFolder = [](StringRef file) {
    return path::has_parent_path(file) ? path::parent_path(file) : ".";
  };
  return path::filename(a) == path::filename(b) &&
         fs::equivalent(getFolder(a), getFolder(b));
}

static runtime::Status checkPaths(const Flags &flags) {
  CompileOptions options = flags.compile.getOptions();
  if (flags.output.empty() && flags.report.empty() && flags.explain.empty() &&
      options.dumpDirectory.empty() && !options.autotune)
    return runtime::Status::error(
        "nothing to write; give -o, --report, --explain or --dump-dir");
  const std::pair<const char *, std::string> outputs[] = {
      {"-o", flags.output},
      {"--report", flags.report},
      {"--explain", flags.explain},
      {"--tuning-file", options.tuningFile}};
  for (auto [index, output] : llvm::enumerate(outputs)) {
    for (const auto &[flag, path] : ArrayRef(outputs).take_front(index))
      if (isSameFile(path, output.second))
        return runtime::Status::error(flag, " and ", output.first,
                                      " both name '", path, "'");
    if (flags.program != "-" && isSameFile(flags.program, output.second))
      return runtime::Status::error("the output would overwrite the program '",
                                    flags.program.getValue(), "'");
  }
  return {};
}

static runtime::Status write(const Flags &flags,
                             const Compilation &compilation) {
  std::string executable, report;
  std::vector<runtime::FileContents> files;
  if (!flags.output.empty()) {
    executable = runtime::serialize(compilation.executable);
    files.push_back({flags.output, executable});
  }
  if (!flags.report.empty()) {
    llvm::raw_string_ostream os(report);
    compilation.report.writeJson(os);
    files.push_back({flags.report, report});
  }
  if (!flags.explain.empty())
    files.push_back({flags.explain, compilation.explanation});
  return runtime::writeFiles(files);
}

static LogicalResult run(const Flags &flags, MLIRContext &context) {
  llvm::SourceMgr sourceMgr;
  DiagnosticPrinter printer(kTool, sourceMgr, &context);
  FailureOr<DeviceCounts> counts = flags.devices.getCounts(&context);
  if (failed(counts) || failed(emitIfFailed(checkPaths(flags), &context)))
    return failure();
  OwningOpRef<ModuleOp> module =
      loadProgram(flags.program, sourceMgr, &context, {*counts});
  if (!module || failed(setDeviceCounts(*module, *counts)))
    return failure();
  CompileOptions options = flags.compile.getOptions();
  options.explain = !flags.explain.empty();
  options.sourceMgr = &sourceMgr;
  FailureOr<Compilation> compilation = [&] {
    ProgressPrinter progress(kTool, &context);
    return compile(*module, options);
  }();
  if (failed(compilation))
    return failure();
  return emitIfFailed(write(flags, *compilation), &context);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Flags flags;
  startTool(kTool, "Compiles a tensor program for an NVIDIA GPU\n",
            flags.category, argc, argv);

  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  return failed(run(flags, context));
}

//===- hlogpu-reduce.cpp - Shrinks a program that fails a command ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Pipelines/Registration.h"
#include "HloGpu/Runtime/File.h"
#include "HloGpu/Tools/Reducer.h"
#include "HloGpu/Tools/Tool.h"
#include "mlir/IR/AsmState.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/Signals.h"

#include <chrono>

using namespace mlir;
using namespace mlir::hlogpu;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;

static constexpr StringLiteral kTool = "hlogpu-reduce";

namespace {

struct Flags {
  cl::OptionCategory category{"hlogpu-reduce options"};
  cl::opt<std::string> program{cl::Positional, cl::Required,
                               cl::desc("<program>"), cl::cat(category)};
  cl::list<std::string> command{
      cl::Positional, cl::OneOrMore,
      cl::desc("-- <command, with {} for the program's file>"),
      cl::cat(category)};
  cl::opt<std::string> output{"o", cl::desc("The reduced program"),
                              cl::value_desc("file"), cl::init("-"),
                              cl::cat(category)};
  cl::opt<std::string> match{
      "match",
      cl::desc("What the command must print (default: its first error)"),
      cl::value_desc("regex"), cl::cat(category)};
  cl::opt<unsigned> timeout{
      "timeout",
      cl::desc("The limit for one run (default: 5 times the first run)"),
      cl::value_desc("seconds"), cl::cat(category)};
};

/// How a run of the command ended.
struct Outcome {
  int status = 0;
  /// What ended it, if it did not exit.
  std::string cause;
  /// Its standard output and standard error.
  std::string log;

  StringRef getFirstError() const {
    return StringRef(log).split("error: ").second.split('\n').first;
  }

  /// Leaves out numbers and shapes, which change as the program shrinks.
  SmallVector<StringRef> getErrorWords() const {
    SmallVector<StringRef> words;
    llvm::SplitString(getFirstError(), words, " \t,.:;'\"()[]<>");
    llvm::erase_if(words, [](StringRef word) {
      return llvm::any_of(word, llvm::isDigit);
    });
    return words;
  }
};

/// Runs the user's command on programs.
class Tester {
public:
  Tester(const Flags &flags, StringRef file, StringRef logFile)
      : flags(flags), match(flags.match, llvm::Regex::Newline), file(file),
        logFile(logFile), timeout(flags.timeout) {}

  /// Learns how the command fails on the whole program.
  runtime::Status start(StringRef text);

  runtime::Result<bool> failsAlike(StringRef text);

  unsigned getRunCount() const { return runCount; }

private:
  runtime::Result<Outcome> run(StringRef text);

  const Flags &flags;
  llvm::Regex match;
  std::string file, logFile;
  unsigned timeout, runCount = 0;
  Outcome wanted;
};

} // namespace

runtime::Result<Outcome> Tester::run(StringRef text) {
  HLOGPU_TRY(runtime::writeFile(file, text));
  HLOGPU_TRY(runtime::writeFile(logFile, ""));
  SmallVector<StringRef> arguments(flags.command.begin(), flags.command.end());
  if (!llvm::is_contained(arguments, "{}"))
    arguments.push_back("{}");
  llvm::replace(arguments, StringRef("{}"), StringRef(file));

  Outcome outcome;
  llvm::ErrorOr<std::string> tool = llvm::sys::findProgramByName(arguments[0]);
  if (tool)
    outcome.status = llvm::sys::ExecuteAndWait(
        *tool, arguments, /*Env=*/std::nullopt,
        {StringRef(), StringRef(logFile), StringRef(logFile)}, timeout,
        /*MemoryLimit=*/0, &outcome.cause);
  if (!tool || outcome.status == -1)
    return runtime::Status::error(
        "cannot run '", flags.command.front(),
        "': ", tool ? outcome.cause : tool.getError().message());
  ++runCount;
  HLOGPU_TRY_VALUE(log, runtime::readFile(logFile));
  outcome.log = std::move(log);
  return outcome;
}

runtime::Status Tester::start(StringRef text) {
  if (std::string problem; !flags.match.empty() && !match.isValid(problem))
    return runtime::Status::error("--match is no regular expression: ",
                                  problem);
  auto before = std::chrono::steady_clock::now();
  HLOGPU_TRY_VALUE(outcome, run(text));
  wanted = std::move(outcome);
  // A reduced loop may never end.
  if (timeout == 0)
    timeout = 5 * std::chrono::ceil<std::chrono::seconds>(
                      std::chrono::steady_clock::now() - before)
                      .count();

  if (!flags.match.empty())
    return match.match(wanted.log)
               ? runtime::Status()
               : runtime::Status::error("the command does not print '",
                                        flags.match.getValue(),
                                        "' for the whole program");
  if (wanted.status == 0)
    return runtime::Status::error("the command does not fail on the whole "
                                  "program, and there is no --match");
  llvm::errs() << kTool << ": keeping the failure: "
               << (wanted.status > 0 ? "status " + std::to_string(wanted.status)
                                     : wanted.cause)
               << (wanted.getFirstError().empty() ? "" : ", ")
               << wanted.getFirstError() << '\n';
  return {};
}

runtime::Result<bool> Tester::failsAlike(StringRef text) {
  HLOGPU_TRY_VALUE(outcome, run(text));
  if (outcome.status != wanted.status || outcome.cause != wanted.cause)
    return false;
  return flags.match.empty() ? outcome.getErrorWords() == wanted.getErrorWords()
                             : match.match(outcome.log);
}

static int64_t countOps(ModuleOp module) {
  int64_t count = 0;
  module.walk([&](Operation *op) {
    count += !isa<ModuleOp, func::FuncOp>(op) &&
             !op->hasTrait<OpTrait::IsTerminator>();
  });
  return count;
}

/// Reduces `module`. Its `resources` hold a crash reproducer's pipeline.
static runtime::Status reduce(const Flags &flags, ModuleOp module,
                              FallbackAsmResourceMap &resources) {
  if (flags.output != "-" && fs::equivalent(flags.program, flags.output))
    return runtime::Status::error("the output would overwrite the program '",
                                  flags.program.getValue(), "'");
  SmallString<128> file, logFile;
  llvm::scope_exit cleanUp([&] {
    (void)fs::remove(file);
    (void)fs::remove(logFile);
  });
  for (auto [path, suffix] : {std::pair(&file, "mlir"), {&logFile, "log"}}) {
    if (std::error_code error = fs::createTemporaryFile(kTool, suffix, *path))
      return runtime::Status::error("cannot make a temporary file: ",
                                    error.message());
    llvm::sys::RemoveFileOnSignal(*path);
  }
  auto print = [&](ModuleOp program) {
    std::string text;
    llvm::raw_string_ostream os(text);
    AsmState state(program, OpPrintingFlags().assumeVerified(),
                   /*locationMap=*/nullptr, &resources);
    program->print(os, state);
    return text;
  };

  Tester tester(flags, file, logFile);
  HLOGPU_TRY(tester.start(print(module)));
  runtime::Status status;
  bool keepsProgress =
      flags.output != "-" &&
      (!fs::exists(flags.output) || fs::is_regular_file(flags.output));
  OwningOpRef<ModuleOp> reduced = reduceProgram(module, [&](ModuleOp smaller) {
    if (!status.ok())
      return false;
    std::string text = print(smaller);
    runtime::Result<bool> fails = tester.failsAlike(text);
    status = fails.status();
    if (status.ok() && *fails && keepsProgress)
      status = runtime::writeFile(flags.output, text);
    return status.ok() && *fails;
  });
  HLOGPU_TRY(status);
  llvm::errs() << kTool << ": reduced " << countOps(module) << " ops to "
               << countOps(*reduced) << " in " << tester.getRunCount()
               << " runs\n";
  return runtime::writeFile(flags.output, print(*reduced));
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Flags flags;
  startTool(
      kTool,
      "Shrinks a program while a command still fails on it in the same way\n",
      flags.category, argc, argv);
  // Naming the frames of each crash would take longer than the run.
  setenv("LLVM_DISABLE_SYMBOLIZATION", "1", /*overwrite=*/0);

  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadDialect<HloGpuDialect>();
  llvm::SourceMgr sourceMgr;
  DiagnosticPrinter printer(kTool, sourceMgr, &context);
  FallbackAsmResourceMap resources;
  OwningOpRef<ModuleOp> module = loadProgram(flags.program, sourceMgr, &context,
                                             {.resources = &resources});
  if (!module)
    return 1;
  return failed(emitIfFailed(reduce(flags, *module, resources), &context));
}

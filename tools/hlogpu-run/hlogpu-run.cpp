//===- hlogpu-run.cpp - Compiles and runs a program -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Execution.h"
#include "HloGpu/Arrays/ArrayFiles.h"
#include "HloGpu/Arrays/Compare.h"
#include "HloGpu/Interpreter/Interpreter.h"
#include "HloGpu/Pipelines/Registration.h"
#include "HloGpu/Runtime/CudaDevice.h"
#include "HloGpu/Runtime/File.h"
#include "HloGpu/Tools/Progress.h"
#include "HloGpu/Tools/Tool.h"
#include "Printing.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::hlogpu;
using runtime::Status;
using runtime::Tolerance;
namespace cl = llvm::cl;

namespace {

enum class DeviceKind { Auto, Cuda, Host, Interpreter };

struct Flags {
  cl::OptionCategory category{"hlogpu-run options"};
  cl::opt<std::string> program{
      cl::Positional, cl::Required, cl::cat(category),
      cl::desc("<StableHLO, HLO, MLIR or .hlogpu; - for standard input>")};
  cl::opt<DeviceKind> device{
      "device", cl::desc("Where to run"), cl::cat(category),
      cl::values(
          clEnumValN(DeviceKind::Auto, "auto",
                     "A GPU if there is one, or else the host"),
          clEnumValN(DeviceKind::Cuda, "cuda", "NVIDIA GPUs"),
          clEnumValN(DeviceKind::Host, "host", "The GPU's kernels, on the CPU"),
          clEnumValN(DeviceKind::Interpreter, "interpreter",
                     "The reference interpreter"))};
  cl::list<std::string> inputs{
      "input", cl::desc("The next parameter; without any, all are random"),
      cl::value_desc("file.npy|file.npz[:name]"), cl::cat(category)};
  cl::opt<uint64_t> seed{"seed", cl::desc("The seed of random inputs"),
                         cl::value_desc("number"), cl::cat(category)};
  cl::opt<std::string> outputDirectory{
      "output-dir", cl::desc("Write the results here, as 0.npy, 1.npy, ..."),
      cl::value_desc("folder"), cl::cat(category)};
  DeviceFlags devices{category};
  cl::opt<Tolerance> compare{
      "compare", cl::desc("Compare the results with the interpreter's"),
      cl::ValueOptional, cl::cat(category),
      cl::values(clEnumValN(Tolerance::Close, "", ""),
                 clEnumValN(Tolerance::Close, "close",
                            "Within a tolerance (the default)"),
                 clEnumValN(Tolerance::Exact, "exact",
                            "Bit for bit, except for NaN payloads"))};
  cl::opt<bool> check{"check",
                      cl::desc("On the host, trap bad accesses and races"),
                      cl::cat(category)};
  cl::opt<bool> profile{"profile",
                        cl::desc("On the host, count each kernel's sectors, "
                                 "bank conflicts and operations"),
                        cl::cat(category)};
  cl::opt<std::string> profileJson{"profile-json",
                                   cl::desc("Write the same counts as JSON"),
                                   cl::value_desc("file"), cl::cat(category)};
  cl::list<std::string> customCalls{
      "custom-calls", cl::desc("A shared library of custom call targets"),
      cl::value_desc("library"), cl::cat(category)};
  CompileFlags compile{category};

  bool profiles() const { return profile || !profileJson.empty(); }
  bool compares() const { return compare.getNumOccurrences() != 0; }
  /// Without inputs and a place for the results, a run is for a person to read.
  bool summarizes() const {
    return (inputs.empty() || outputDirectory.empty()) && profileJson != "-";
  }
};

/// One run of the tool. Failures are reported as diagnostics.
class Invocation {
public:
  Invocation(const Flags &flags, MLIRContext *context)
      : flags(flags), loc(UnknownLoc::get(context)),
        printer("hlogpu-run", sourceMgr, context) {}

  LogicalResult run(const std::string &mpiModule);

private:
  LogicalResult check(const Status &status) {
    return emitIfFailed(status, loc.getContext());
  }
  Status setUp(const std::string &mpiModule);
  Status chooseDevice();
  LogicalResult countDevices(Program &program, DeviceCounts counts);
  FailureOr<Execution> runInterpreter(Program &program,
                                      const DeviceArrays &inputs);
  FailureOr<Execution> runCompiled(Program &program,
                                   const DeviceArrays &inputs);
  LogicalResult printProfile(const runtime::Profile &profile,
                             const runtime::Executable &executable);
  LogicalResult deliver(Program &program, const DeviceArrays &inputs,
                        const Execution &execution);

  const Flags &flags;
  Location loc;
  llvm::SourceMgr sourceMgr;
  DiagnosticPrinter printer;
  DeviceKind device = flags.device;
  Tolerance tolerance = flags.compare;
  CompileOptions options = flags.compile.getOptions();
  runtime::CustomCallRegistry customCalls;
  std::unique_ptr<runtime::Job> job;
  std::string profileJson;
};

} // namespace

Status Invocation::chooseDevice() {
  if (flags.check || flags.profiles()) {
    if (device != DeviceKind::Auto && device != DeviceKind::Host)
      return Status::error(flags.check ? "--check" : "--profile",
                           " works only on the host device");
    device = DeviceKind::Host;
  }
  if (device == DeviceKind::Auto || device == DeviceKind::Cuda) {
    runtime::Result<std::string> chip = runtime::findCudaChip();
    if (device == DeviceKind::Cuda)
      HLOGPU_TRY(chip.status());
    device = chip.ok() ? DeviceKind::Cuda : DeviceKind::Host;
    if (chip.ok() && options.chip.empty())
      options.chip = *chip;
  }
  // A profile has the registers that ptxas counts.
  options.runPtxas = device == DeviceKind::Cuda || flags.profiles();
  return {};
}

Status Invocation::setUp(const std::string &mpiModule) {
  HLOGPU_TRY_VALUE(joined, runtime::joinJob(mpiModule));
  job = std::move(joined);
  HLOGPU_TRY(chooseDevice());
  if (device == DeviceKind::Interpreter && job)
    return Status::error("the interpreter runs all replicas in one process; "
                         "use --replicas and not mpirun");
  for (const std::string &library : flags.customCalls)
    HLOGPU_TRY(customCalls.addLibrary(library));
  return {};
}

LogicalResult Invocation::countDevices(Program &program, DeviceCounts counts) {
  if (failed(program.setCounts(counts, "--replicas")))
    return failure();
  uint32_t partitions = program.getNumPartitions();
  if (!counts.replicas && job && job->getSize() % partitions == 0 &&
      failed(program.setCounts({job->getSize() / partitions}, "mpirun")))
    return failure();
  if (job && job->getSize() != program.getNumDevices())
    return emitError(loc, "mpirun started ")
           << job->getSize() << " processes for " << program.getNumDevices()
           << " devices";
  return success();
}

FailureOr<Execution> Invocation::runInterpreter(Program &program,
                                                const DeviceArrays &inputs) {
  FailureOr<DeviceArrays> results =
      interpret(program.getModule(), inputs, &customCalls);
  if (failed(results))
    return failure();
  return Execution{std::move(*results), "the interpreter"};
}

/// Returns whether a product or a convolution may be only as precise as TF32,
/// as are those that sum 8-bit floats.
static bool allowsTf32(const runtime::Executable &executable) {
  auto isInexact = [](runtime::ElementType type) {
    using enum runtime::ElementType;
    return type == F32 || type == F8E4M3FN || type == F8E5M2;
  };
  bool allows = false;
  (void)runtime::walkActions<runtime::LibraryStep>(
      executable.steps, [&](const runtime::LibraryStep &step) {
        const auto *call = std::get_if<runtime::MatmulCall>(&step);
        allows |= call && call->allowTf32 &&
                  isInexact(runtime::getPartType(call->operandType));
        const auto *conv = std::get_if<runtime::ConvolutionCall>(&step);
        allows |= conv && conv->allowTf32 && isInexact(conv->type);
        return Status();
      });
  return allows;
}

FailureOr<Execution> Invocation::runCompiled(Program &program,
                                             const DeviceArrays &inputs) {
  FailureOr<Compilation> compilation = [&] {
    ProgressPrinter progress("hlogpu-run", loc.getContext());
    return program.compile(options);
  }();
  if (failed(compilation))
    return failure();
  if (device == DeviceKind::Cuda && tolerance == Tolerance::Close &&
      allowsTf32(compilation->executable))
    tolerance = Tolerance::CloseAfterTf32;
  // A product kernel rounds at other places than the interpreter does.
  for (const runtime::Kernel &kernel : compilation->executable.kernels)
    if (tolerance != Tolerance::Exact && StringRef(kernel.ptx).contains("mma."))
      tolerance = Tolerance::CloseInNorm;
  bool speaks = !job || job->getRank() == 0;
  if (speaks && flags.summarizes())
    printCompilation(llvm::outs(), *compilation);

  runtime::Profile profile;
  runtime::Result<Execution> execution =
      execute(compilation->executable, inputs, device == DeviceKind::Cuda,
              {.check = flags.check,
               .profile = flags.profiles() ? &profile : nullptr,
               .customCalls = &customCalls},
              job.get());
  if (failed(check(execution.status())) ||
      (speaks && flags.profiles() &&
       failed(printProfile(profile, compilation->executable))))
    return failure();
  return std::move(*execution);
}

LogicalResult Invocation::printProfile(const runtime::Profile &profile,
                                       const runtime::Executable &executable) {
  FailureOr<Chip> chip = Chip::lookup(executable.chip, loc);
  if (failed(chip))
    return failure();
  if (flags.profile)
    printProfileTable(llvm::outs(), profile, executable, *chip);
  llvm::raw_string_ostream os(profileJson);
  printProfileJson(os, profile, executable, *chip);
  return success();
}

/// Files come last, so that a failure leaves none.
LogicalResult Invocation::deliver(Program &program, const DeviceArrays &inputs,
                                  const Execution &execution) {
  if (flags.summarizes()) {
    llvm::outs() << "ran on " << execution.device << "\n";
    printResults(llvm::outs(), execution.results);
  }
  if (flags.compares()) {
    FailureOr<Execution> reference = runInterpreter(program, inputs);
    if (failed(reference) ||
        failed(check(
            compareResults(execution.results, reference->results, tolerance)
                .within("the interpreter disagrees"))))
      return failure();
    if (flags.summarizes())
      llvm::outs() << "the results "
                   << (flags.compare == Tolerance::Exact ? "equal"
                                                         : "are close to")
                   << " the interpreter's\n";
  }
  llvm::outs().flush();
  std::vector<runtime::FileContents> reports;
  if (!flags.profileJson.empty())
    reports.push_back({flags.profileJson, profileJson});
  return check(flags.outputDirectory.empty()
                   ? runtime::writeFiles(reports)
                   : runtime::writeArrayFiles(flags.outputDirectory,
                                              execution.results, reports));
}

LogicalResult Invocation::run(const std::string &mpiModule) {
  FailureOr<DeviceCounts> counts = flags.devices.getCounts(loc.getContext());
  if (failed(counts) || failed(check(setUp(mpiModule))))
    return failure();
  DeviceCounts hints = *counts;
  if (job && !hints.replicas)
    hints.replicas = job->getSize() / hints.partitions.value_or(1);
  FailureOr<Program> program =
      Program::load(flags.program, sourceMgr, loc.getContext(), hints);
  if (failed(program) || failed(countDevices(*program, *counts)))
    return failure();
  bool interprets = device == DeviceKind::Interpreter;
  if (!program->getModule() && (interprets || flags.compares()))
    return emitError(loc, "the interpreter needs a program's source, but '")
           << flags.program.getValue() << "' is an executable";

  FailureOr<DeviceArrays> inputs = flags.inputs.empty()
                                       ? program->drawInputs(flags.seed)
                                       : program->readInputs(flags.inputs);
  if (failed(inputs))
    return failure();
  FailureOr<Execution> execution = interprets
                                       ? runInterpreter(*program, *inputs)
                                       : runCompiled(*program, *inputs);
  if (failed(execution) || (job && failed(check(job->finish()))))
    return failure();
  return execution->results.empty() ? success()
                                    : deliver(*program, *inputs, *execution);
}

static std::string findMpiModule(const char *argv0) {
  SmallString<256> path(llvm::sys::fs::getMainExecutable(
      argv0, reinterpret_cast<void *>(&findMpiModule)));
  llvm::sys::path::remove_filename(path);
  llvm::sys::path::append(path, "..", "lib", "libHloGpuMpi.so");
  return path.str().str();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Flags flags;
  startTool("hlogpu-run", "Compiles a tensor program and runs it\n",
            flags.category, argc, argv);

  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  return failed(Invocation(flags, &context).run(findMpiModule(argv[0])));
}

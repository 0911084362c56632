//===- hlogpu-exec.cpp - Runs and times an executable on CUDA -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This tool uses only the runtime, so it builds on a machine without LLVM.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Arrays/ArrayFiles.h"
#include "HloGpu/Arrays/RandomInputs.h"
#include "HloGpu/Runtime/Executor.h"
#include "HloGpu/Runtime/File.h"
#include "Options.h"
#include "Timing.h"

#include <csignal>
#include <iomanip>
#include <iostream>

// A build without CMake need not define it.
#ifndef HLOGPU_VERSION
#define HLOGPU_VERSION "unknown"
#endif

using namespace mlir::hlogpu::runtime;

/// Each device's parameters or results.
using Arrays = std::vector<std::vector<Array>>;

static Result<Arrays> getInputs(const ExecOptions &options,
                                const Executable &executable) {
  if (options.inputs.empty())
    return makeRandomInputs(executable.parameters, executable.getNumDevices(),
                            options.seed);
  return readArrayFiles(options.inputs, executable.parameters,
                        executable.getNumDevices());
}

static void printSummary(std::span<const Array> results, std::ostream &out) {
  constexpr size_t maxLines = 8;
  for (size_t i = 0; i < std::min(results.size(), maxLines); ++i)
    out << "result " << i << ": " << summarize(results[i]) << '\n';
  if (results.size() > maxLines)
    out << "and " << results.size() - maxLines << " more results\n";
}

static void printTiming(const Timing &timing, uint64_t repeats,
                        std::ostream &out) {
  constexpr double micro = 1e6;
  out << std::fixed << std::setprecision(1)
      << "run:  " << timing.run.median * micro << " us (median of " << repeats
      << ", from " << timing.run.least * micro << " to "
      << timing.run.greatest * micro << ")\n"
      << "copy: " << timing.copy.median * micro << " us to move the "
      << timing.argumentBytes << " bytes of the parameters and results\n";
}

static std::string formatReport(const Timing &timing, uint64_t repeats) {
  std::ostringstream json;
  json << "{\"repeats\": " << repeats
       << ", \"median_seconds\": " << timing.run.median
       << ", \"least_seconds\": " << timing.run.least
       << ", \"greatest_seconds\": " << timing.run.greatest
       << ", \"argument_bytes\": " << timing.argumentBytes
       << ", \"copy_seconds\": " << timing.copy.median << "}\n";
  return json.str();
}

static Status writeOutputs(const ExecOptions &options, const Arrays &results,
                           std::string_view report) {
  std::vector<FileContents> reports;
  if (!options.report.empty())
    reports.push_back({options.report, report});
  if (options.outputDirectory.empty())
    return writeFiles(reports);
  return writeArrayFiles(options.outputDirectory, results, reports);
}

namespace {

/// Carries out command lines. Its GPUs and their libraries stay loaded from one
/// to the next.
class Session {
public:
  /// Returns the exit status, and has then reported any failure.
  int runCommand(std::span<const std::string> arguments);

private:
  int runBatch();
  Status execute(const ExecOptions &options);
  Result<Arrays> runAndReview(const ExecOptions &options,
                              const Executable &executable,
                              const Arrays &inputs, std::ostream &out);
  Status openDevices(const ExecOptions &options, uint32_t count);

  std::vector<std::string> customCallLibraries;
  CustomCallRegistry customCalls;
  std::vector<std::unique_ptr<Device>> devices;
  /// Whether the last command got results, but not the expected ones.
  bool hasWrongResults = false;
  bool isInBatch = false;
};

} // namespace

Status Session::openDevices(const ExecOptions &options, uint32_t count) {
  if (devices.size() == count && customCallLibraries == options.libraries)
    return {};
  customCallLibraries = options.libraries;
  customCalls = {};
  for (const std::string &library : customCallLibraries)
    HLOGPU_TRY(customCalls.addLibrary(library));
  HLOGPU_TRY_VALUE(opened,
                   createCudaDevices({count, &customCalls, std::nullopt}));
  devices = std::move(opened);
  return {};
}

/// Holds each run's results against the expected ones, or else summarises them.
/// Returns the last run's.
Result<Arrays> Session::runAndReview(const ExecOptions &options,
                                     const Executable &executable,
                                     const Arrays &inputs, std::ostream &out) {
  std::optional<Arrays> expected;
  if (!options.expected.empty()) {
    HLOGPU_TRY_VALUE(read, readArrayFiles(options.expected,
                                          executable.getResultTypes(),
                                          devices.size(), "expected result"));
    expected = std::move(read);
  }
  Arrays results;
  uint64_t run = 0;
  HLOGPU_TRY(runRepeatedly(
      executable, devices, inputs, options.runs, [&](Arrays arrays) {
        results = std::move(arrays);
        Status same =
            expected ? compareResults(results, *expected, options.tolerance)
                     : Status();
        hasWrongResults = !same.ok();
        return ++run == 1 ? same : same.within("run ", run);
      }));
  if (expected)
    out << "the results are as expected\n";
  else
    printSummary(results.front(), out);
  return results;
}

Status Session::execute(const ExecOptions &options) {
  if (isInBatch && options.executable == "-")
    return Status::error("standard input holds the batch");
  HLOGPU_TRY_VALUE(bytes, readFile(options.executable));
  HLOGPU_TRY_VALUE(executable, deserialize(bytes));
  HLOGPU_TRY_VALUE(inputs, getInputs(options, executable));
  HLOGPU_TRY(openDevices(options, executable.getNumDevices()));

  // Standard output holds nothing else if the report goes there.
  std::ostream &out = options.report == "-" ? std::cerr : std::cout;
  out << executable.name << " on " << devices.size() << " x "
      << devices.front()->getDescription() << '\n';
  HLOGPU_TRY_VALUE(results, runAndReview(options, executable, inputs, out));

  std::string report;
  if (options.repeats != 0) {
    HLOGPU_TRY_VALUE(timing, timeExecutable(executable, devices, inputs,
                                            options.warmUps, options.repeats));
    printTiming(timing, options.repeats, out);
    report = formatReport(timing, options.repeats);
  }
  // Files come last, so that a failure leaves none.
  return writeOutputs(options, results, report);
}

/// Does what the options ask when that involves no executable.
static Status answerQuery(const ExecOptions &options) {
  if (options.showHelp) {
    std::cout << ExecOptions::getHelp();
    return {};
  }
  if (options.showVersion) {
    std::cout << "HloGpu " HLOGPU_VERSION ", executable format "
              << executableVersion << '\n';
    return {};
  }
  if (options.listLibraries) {
    HLOGPU_TRY_VALUE(libraries, listCudaLibraries());
    for (const auto &[name, path] : libraries)
      std::cout << name << ": " << (path.ok() ? *path : path.status().message())
                << '\n';
    return {};
  }
  if (!options.listGpus)
    return Status::error("no executable is given; see --help");
  HLOGPU_TRY_VALUE(gpus, listCudaGpus());
  for (const CudaGpu &gpu : gpus)
    std::cout << gpu.chip << ' ' << gpu.name << '\n';
  return {};
}

static int finish(std::string_view location, const Status &status) {
  if (status.ok() && !std::cout.flush())
    return finish(location, Status::error("cannot write to standard output"));
  if (status.ok())
    return 0;
  std::cerr << location << ": error: " << status.message() << '\n';
  return 1;
}

int Session::runCommand(std::span<const std::string> arguments) {
  hasWrongResults = false;
  Result<ExecOptions> options = ExecOptions::parse(arguments);
  if (!options.ok())
    return finish("hlogpu-exec", options.status());
  if (options->batch)
    return isInBatch
               ? finish("hlogpu-exec", Status::error("batches do not nest"))
               : runBatch();
  if (options->showHelp || options->showVersion || options->listGpus ||
      options->listLibraries || options->executable.empty())
    return finish("hlogpu-exec", answerQuery(*options));
  return finish(options->executable == "-" ? "<stdin>" : options->executable,
                catchExceptions([&] { return execute(*options); }));
}

/// Reads the next command of a batch: an argument a line, up to an empty line.
static std::vector<std::string> readCommand() {
  std::vector<std::string> arguments;
  for (std::string line; std::getline(std::cin, line);) {
    if (line.ends_with('\r'))
      line.pop_back();
    if (!line.empty())
      arguments.push_back(line);
    else if (!arguments.empty())
      break;
  }
  return arguments;
}

int Session::runBatch() {
  isInBatch = true;
  int worst = 0;
  for (auto command = readCommand(); !command.empty();
       command = readCommand()) {
    int status = runCommand(command);
    // After another failure the process may have lost its GPU for good.
    if (status != 0 && !hasWrongResults)
      return status;
    std::cout << "status " << status << std::endl;
    worst = std::max(worst, status);
  }
  return worst;
}

int main(int argc, char **argv) {
  // A write past a limit on the size of files then fails, and does not kill.
  std::signal(SIGXFSZ, SIG_IGN);
  return Session().runCommand(std::vector<std::string>(argv + 1, argv + argc));
}

//===- hlogpu-exec.cpp - Runs and times an executable on CUDA -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This tool uses only the runtime, so it builds on a machine without LLVM.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/ArrayFiles.h"
#include "HloGpu/Runtime/Executor.h"
#include "HloGpu/Runtime/File.h"
#include "HloGpu/Runtime/RandomInputs.h"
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

/// Holds the results against the expected ones, or else summarises them.
static Status reviewResults(const ExecOptions &options,
                            const Executable &executable, const Arrays &results,
                            std::ostream &out) {
  if (options.expected.empty()) {
    printSummary(results.front(), out);
    return {};
  }
  HLOGPU_TRY_VALUE(expected,
                   readArrayFiles(options.expected, executable.getResultTypes(),
                                  results.size(), "expected result"));
  HLOGPU_TRY(compareResults(results, expected, options.tolerance));
  out << "the results are as expected\n";
  return {};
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

static Status execute(const ExecOptions &options) {
  HLOGPU_TRY_VALUE(bytes, readFile(options.executable));
  HLOGPU_TRY_VALUE(executable, deserialize(bytes));
  HLOGPU_TRY_VALUE(inputs, getInputs(options, executable));
  CustomCallRegistry customCalls;
  for (const std::string &library : options.libraries)
    HLOGPU_TRY(customCalls.addLibrary(library));
  HLOGPU_TRY_VALUE(devices, createCudaDevices({executable.getNumDevices(),
                                               &customCalls, std::nullopt}));

  // Standard output holds nothing else if the report goes there.
  std::ostream &out = options.report == "-" ? std::cerr : std::cout;
  out << executable.name << " on " << devices.size() << " x "
      << devices.front()->getDescription() << '\n';
  HLOGPU_TRY_VALUE(results, runExecutable(executable, devices, inputs));
  HLOGPU_TRY(reviewResults(options, executable, results, out));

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

int main(int argc, char **argv) {
  // A write past a limit on the size of files then fails, and does not kill.
  std::signal(SIGXFSZ, SIG_IGN);
  Result<ExecOptions> options = ExecOptions::parse({argv + 1, argv + argc});
  if (!options.ok())
    return finish("hlogpu-exec", options.status());
  if (options->showHelp || options->showVersion || options->listGpus ||
      options->executable.empty())
    return finish("hlogpu-exec", answerQuery(*options));
  return finish(options->executable == "-" ? "<stdin>" : options->executable,
                catchExceptions([&] { return execute(*options); }));
}

//===- Benchmark.cpp - Checks and times candidates on a GPU ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Benchmark.h"

#include "HloGpu/Arrays/RandomInputs.h"
#include "HloGpu/Runtime/Executor.h"
#include "HloGpu/Runtime/Sampler.h"

#include <algorithm>
#include <cmath>

namespace mlir::hlogpu::runtime {
namespace {

/// The candidates take turns, so that all meet the same clocks and temperature.
constexpr unsigned numRounds = 3;
constexpr Sampler sampler = {
    .warmUps = 1, .repeats = 5, .headStart = std::chrono::microseconds(300)};

using Arrays = std::vector<Array>;

/// As `compareResults`, but quick for the usual case of equal bytes.
Status compare(const Arrays &got, const Arrays &want, Tolerance tolerance) {
  auto hasSameBytes = [](const Array &x, const Array &y) {
    return std::ranges::equal(std::span(x.data(), x.getByteSize()),
                              std::span(y.data(), y.getByteSize()));
  };
  if (std::ranges::equal(got, want, hasSameBytes))
    return {};
  return compareResults({&got, 1}, {&want, 1}, tolerance);
}

/// The arguments that the candidates for one step share.
class Fixture {
public:
  Fixture(const Executable &first, Device &gpu)
      : first(first), gpu(gpu), arguments(first, gpu),
        inputs(
            std::move(makeRandomInputs(first.parameters, 1, /*seed=*/0)[0])) {}

  Status initialize() { return arguments.initialize(inputs); }

  /// Loads `candidate`, and returns it if its results are right. The first one
  /// says what is right.
  Result<std::unique_ptr<LoadedProgram>>
  admit(const Executable &candidate, Tolerance tolerance, bool &isWrong) {
    HLOGPU_TRY_VALUE(program, LoadedProgram::load(candidate, gpu));
    HLOGPU_TRY_VALUE(results, getResults(*program));
    HLOGPU_TRY_VALUE(again, getResults(*program));
    Status same = compare(again, results, Tolerance::Exact)
                      .within("two runs of it differ");
    if (same.ok() && wanted)
      same = compare(results, *wanted, tolerance)
                 .within("it disagrees with the untuned step");
    isWrong = !same.ok();
    HLOGPU_TRY(same);
    if (!wanted)
      wanted = std::move(results);
    return std::move(program);
  }

  Status run(LoadedProgram &program) {
    return program.run(arguments.getParameters(), arguments.getResults());
  }

private:
  /// Clears the results first, so that none is left from another candidate.
  Result<Arrays> getResults(LoadedProgram &program) {
    for (size_t i = 0; i < first.results.size(); ++i)
      if (Array zeros(first.results[i].type); zeros.getByteSize())
        HLOGPU_TRY(gpu.upload(arguments.getResults()[i], zeros.data(),
                              zeros.getByteSize()));
    HLOGPU_TRY(arguments.restoreDonated(inputs));
    HLOGPU_TRY(run(program));
    return arguments.downloadResults();
  }

  const Executable &first;
  Device &gpu;
  DeviceArguments arguments;
  Arrays inputs;
  std::optional<Arrays> wanted;
};

} // namespace

Status Benchmark::open(std::string_view chip) {
  HLOGPU_TRY_VALUE(gpus, listCudaGpus());
  // A last letter picks features of the same GPU.
  std::string_view plain = chip.substr(0, chip.find_last_of("0123456789") + 1);
  auto found = std::ranges::find(gpus, plain, &CudaGpu::chip);
  if (found == gpus.end())
    return Status::error("the program is compiled for ", chip, ", but ",
                         gpus.front().name, " is ", gpus.front().chip);
  HLOGPU_TRY_VALUE(devices, createCudaDevices({.gpus = {static_cast<uint32_t>(
                                                   found - gpus.begin())}}));
  gpu = std::move(devices.front());
  return {};
}

Result<std::vector<Measurement>>
Benchmark::measure(std::span<const Executable> candidates,
                   Tolerance tolerance) {
  std::vector<Measurement> measurements(candidates.size(),
                                        {.seconds = INFINITY});
  Fixture fixture(candidates.front(), *gpu);
  std::vector<std::unique_ptr<LoadedProgram>> programs(candidates.size());
  measurements.front().fault = fixture.initialize();
  for (size_t i = 0; i < candidates.size() && measurements.front().fault.ok();
       ++i) {
    auto program =
        fixture.admit(candidates[i], tolerance, measurements[i].isWrong);
    if (program.ok())
      programs[i] = std::move(*program);
    measurements[i].fault = program.status();
    // After an illegal access, every call fails.
    if (!program.ok() && !gpu->synchronize().ok())
      return program.status();
  }

  for (unsigned round = 0; round < numRounds; ++round) {
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (!programs[i])
        continue;
      HLOGPU_TRY_VALUE(samples, sampler.sample(*gpu, [&] {
        return fixture.run(*programs[i]);
      }));
      measurements[i].seconds =
          std::min(measurements[i].seconds, samples.median);
    }
  }
  return measurements;
}

} // namespace mlir::hlogpu::runtime

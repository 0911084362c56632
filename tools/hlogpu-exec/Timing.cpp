//===- Timing.cpp - Times an executable on CUDA ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing.h"

#include "HloGpu/Runtime/Executor.h"

#include <algorithm>

namespace mlir::hlogpu::runtime {
namespace {

/// How long the GPU waits while the host queues a run, so that the events span
/// the GPU's work alone. The GPU kit's stopwatch.py times XLA in the same way.
constexpr std::chrono::milliseconds headStart(10);

struct Sampler {
  /// Times `issue`, after an untimed `prepare` each time.
  Result<Samples> sample(Device &device, const std::function<Status()> &prepare,
                         const std::function<Status()> &issue) const {
    auto &gpu = static_cast<CudaDevice &>(device);
    std::vector<double> times;
    for (uint64_t round = 0; times.size() < repeats; ++round) {
      HLOGPU_TRY(prepare());
      HLOGPU_TRY(gpu.holdStream(headStart));
      HLOGPU_TRY(gpu.flushCache());
      HLOGPU_TRY_VALUE(seconds, gpu.measure(issue));
      if (round >= warmUps)
        times.push_back(seconds);
    }
    std::ranges::sort(times);
    return Samples{(times[(repeats - 1) / 2] + times[repeats / 2]) / 2,
                   times.front(), times.back()};
  }

  uint64_t warmUps, repeats;
};

Result<Samples> timeRuns(const Executable &executable,
                         std::span<const std::unique_ptr<Device>> devices,
                         std::span<const std::vector<Array>> inputs,
                         const Sampler &sampler) {
  std::vector<Instance> instances(devices.size());
  HLOGPU_TRY(forEachDevice(devices, [&](size_t index) {
    // The first flush allocates, which must not overlap a collective.
    HLOGPU_TRY(static_cast<CudaDevice &>(*devices[index]).flushCache());
    return instances[index].load(executable, *devices[index], inputs[index]);
  }));
  std::vector<Samples> samples(devices.size());
  HLOGPU_TRY(forEachDevice(devices, [&](size_t index) -> Status {
    Instance &instance = instances[index];
    auto restore = [&] {
      return instance.arguments->restoreDonated(inputs[index]);
    };
    HLOGPU_TRY_VALUE(ofDevice, sampler.sample(*devices[index], restore,
                                              [&] { return instance.run(); }));
    samples[index] = ofDevice;
    return {};
  }));
  return std::ranges::max(samples, {}, &Samples::median);
}

Result<Samples> timeCopies(Device &device, uint64_t size,
                           const Sampler &sampler) {
  if (size == 0)
    return Samples();
  DeviceMemory memory(device);
  HLOGPU_TRY_VALUE(source, memory.allocate(size, "a copy's source"));
  HLOGPU_TRY_VALUE(target, memory.allocate(size, "a copy's target"));
  return sampler.sample(
      device, [] { return Status(); },
      [&] { return device.copy(target, source, size); });
}

} // namespace

Result<Timing> timeExecutable(const Executable &executable,
                              std::span<const std::unique_ptr<Device>> devices,
                              std::span<const std::vector<Array>> inputs,
                              uint64_t warmUps, uint64_t repeats) {
  uint64_t bytes = 0;
  for (const ArrayType &type : executable.parameters)
    bytes += type.getByteSize();
  for (const Output &result : executable.results)
    bytes += result.type.getByteSize();
  Sampler sampler{warmUps, repeats};
  HLOGPU_TRY_VALUE(run, timeRuns(executable, devices, inputs, sampler));
  HLOGPU_TRY_VALUE(copy, timeCopies(*devices.front(), bytes / 2, sampler));
  return Timing{run, bytes, copy};
}

} // namespace mlir::hlogpu::runtime

//===- Executor.cpp - Runs executables on any device ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/Executor.h"

#include <deque>
#include <mutex>
#include <thread>

namespace mlir::hlogpu::runtime {

Status Instance::load(const Executable &executable, Device &device,
                      std::span<const Array> inputs) {
  HLOGPU_TRY_VALUE(loaded, LoadedProgram::load(executable, device));
  program = std::move(loaded);
  return arguments.emplace(executable, device).initialize(inputs);
}

Status catchExceptions(const std::function<Status()> &work) {
  try {
    return work();
  } catch (const std::bad_alloc &) {
    return Status::error("out of host memory");
  } catch (const std::exception &exception) {
    return Status::error(exception.what());
  }
}

Status forEachDevice(std::span<const std::unique_ptr<Device>> devices,
                     const std::function<Status(size_t)> &work) {
  Status earliest;
  std::once_flag failed;
  auto attempt = [&](size_t index, const std::function<Status()> &action) {
    Status status = catchExceptions(action);
    if (status.ok())
      return;
    std::call_once(failed, [&] {
      earliest = devices.size() > 1 ? status.within("device ", index) : status;
    });
    devices[index]->abandonCollectives();
  };
  auto runOne = [&](size_t index) {
    attempt(index, [&] { return work(index); });
  };

  std::vector<std::thread> threads;
  for (size_t index = 1; index < devices.size(); ++index)
    attempt(index, [&] {
      threads.emplace_back(runOne, index);
      return Status();
    });
  if (!devices.empty())
    runOne(0);
  for (std::thread &thread : threads)
    thread.join();
  return earliest;
}

Status runRepeatedly(
    const Executable &executable,
    std::span<const std::unique_ptr<Device>> devices,
    std::span<const std::vector<Array>> inputs, size_t numRuns,
    const std::function<Status(std::vector<std::vector<Array>>)> &review) {
  if (inputs.size() != devices.size())
    return Status::error("there are inputs for ", inputs.size(),
                         " devices, but ", devices.size(), " devices");
  // These outlive the threads: freeing memory waits for the device, which may
  // be stuck in a collective until that is abandoned.
  std::vector<std::deque<DeviceArguments>> arguments(devices.size());
  std::vector<std::unique_ptr<LoadedProgram>> programs(devices.size());

  // All allocation ends before any collective starts, because allocating on one
  // GPU can wait for a collective that is running on another.
  HLOGPU_TRY(forEachDevice(devices, [&](size_t index) -> Status {
    HLOGPU_TRY_VALUE(loaded, LoadedProgram::load(executable, *devices[index]));
    programs[index] = std::move(loaded);
    for (size_t run = 0; run < numRuns; ++run)
      HLOGPU_TRY(arguments[index]
                     .emplace_back(executable, *devices[index])
                     .initialize(inputs[index]));
    return {};
  }));
  for (size_t run = 0; run < numRuns; ++run) {
    std::vector<std::vector<Array>> results(devices.size());
    HLOGPU_TRY(forEachDevice(devices, [&](size_t index) -> Status {
      DeviceArguments &own = arguments[index][run];
      HLOGPU_TRY(programs[index]->run(own.getParameters(), own.getResults()));
      HLOGPU_TRY_VALUE(arrays, own.downloadResults());
      results[index] = std::move(arrays);
      return {};
    }));
    HLOGPU_TRY(review(std::move(results)));
  }
  return {};
}

Result<std::vector<std::vector<Array>>>
runExecutable(const Executable &executable,
              std::span<const std::unique_ptr<Device>> devices,
              std::span<const std::vector<Array>> inputs) {
  std::vector<std::vector<Array>> results;
  HLOGPU_TRY(runRepeatedly(executable, devices, inputs, /*numRuns=*/1,
                           [&](auto arrays) {
                             results = std::move(arrays);
                             return Status();
                           }));
  return results;
}

} // namespace mlir::hlogpu::runtime

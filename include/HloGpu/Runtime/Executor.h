//===- Executor.h - Runs executables on any device --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_RUNTIME_EXECUTOR_H
#define HLOGPU_RUNTIME_EXECUTOR_H

#include "HloGpu/Runtime/DeviceMemory.h"
#include "HloGpu/Runtime/LoadedProgram.h"

namespace mlir::hlogpu::runtime {

/// A program on one device, with parameters and results of its own.
struct Instance {
  Status load(const Executable &executable, Device &device,
              std::span<const Array> inputs);

  /// Queues one run.
  Status run() {
    return program->run(arguments->getParameters(), arguments->getResults());
  }

  std::optional<DeviceArguments> arguments;
  std::unique_ptr<LoadedProgram> program;
};

/// Runs `executable` once on each of `devices`, side by side. `inputs[d]` are
/// the parameters for `devices[d]`, and the results are indexed alike.
Result<std::vector<std::vector<Array>>>
runExecutable(const Executable &executable,
              std::span<const std::unique_ptr<Device>> devices,
              std::span<const std::vector<Array>> inputs);

/// As `runExecutable`, but loads the program once and runs it `numRuns` times,
/// each on arguments at new addresses. `review` gets the results of each run.
Status runRepeatedly(
    const Executable &executable,
    std::span<const std::unique_ptr<Device>> devices,
    std::span<const std::vector<Array>> inputs, size_t numRuns,
    const std::function<Status(std::vector<std::vector<Array>>)> &review);

/// Calls `work`, and turns the standard library's exceptions, such as for a
/// lack of memory or of threads, into a failure.
Status catchExceptions(const std::function<Status()> &work);

/// Calls `work` with each device's index, on a thread for each. A failure
/// abandons the collectives, and the earliest one is returned, since it may
/// have caused the others.
Status forEachDevice(std::span<const std::unique_ptr<Device>> devices,
                     const std::function<Status(size_t)> &work);

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_RUNTIME_EXECUTOR_H

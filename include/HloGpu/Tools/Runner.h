//===- Runner.h - Runs an executable on arrays from Python ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TOOLS_RUNNER_H
#define HLOGPU_TOOLS_RUNNER_H

#include "HloGpu/Runtime/CustomCall.h"
#include "HloGpu/Runtime/DeviceMemory.h"
#include "HloGpu/Runtime/LoadedProgram.h"

#include <mutex>

namespace mlir::hlogpu::runtime {

/// A dense row-major array that is owned elsewhere.
struct ArrayView {
  ArrayType type;
  const void *data = nullptr;
  /// Whether it is in the memory of the runner's GPU, and not the host's.
  bool isOnGpu = false;
};

/// A result, and what keeps its memory alive.
struct OwnedArray : ArrayView {
  std::shared_ptr<void> owner;
};

/// An executable, loaded on as many devices as it needs. With several, each
/// array has a leading axis over them. Runs from several threads take turns.
class Runner : public std::enable_shared_from_this<Runner> {
public:
  struct Options {
    /// The first GPU to use. Without one, the host device runs the program.
    std::optional<uint32_t> gpu;
    bool check = false;
    std::vector<std::string> customCallLibraries;
  };

  static Result<std::shared_ptr<Runner>>
  create(std::shared_ptr<const Executable> executable, const Options &options);

  ~Runner();

  /// Leaves `inputs` as they are, donated or not, and waits for the results.
  /// These stay on the GPU if any input is there.
  Result<std::vector<OwnedArray>> run(std::span<const ArrayView> inputs,
                                      const std::stop_token &stop);

  std::optional<uint32_t> getGpu() const { return gpu; }

  /// Returns the `CUstream` that reads the inputs, or null on the host device.
  void *getStream() const;

private:
  /// The parameters and results of one run on one device.
  struct Arguments;

  Status checkInputs(std::span<const ArrayView> inputs) const;
  Result<std::unique_ptr<Arguments>> place(std::span<const ArrayView> inputs,
                                           size_t rank);

  std::shared_ptr<const Executable> executable;
  std::optional<uint32_t> gpu;
  CustomCallRegistry customCalls;
  std::vector<std::unique_ptr<Device>> devices;
  std::vector<std::unique_ptr<LoadedProgram>> programs;
  std::mutex mutex;
};

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_TOOLS_RUNNER_H

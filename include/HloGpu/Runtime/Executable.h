//===- Executable.h - A compiled program ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_RUNTIME_EXECUTABLE_H
#define HLOGPU_RUNTIME_EXECUTABLE_H

#include "HloGpu/Runtime/Status.h"
#include "HloGpu/Runtime/Steps.h"

#include <memory>

namespace mlir::hlogpu::runtime {

/// One compiled kernel, for both kinds of device.
struct Kernel {
  std::string name;
  /// For the CUDA device. Kernels that were assembled together share it. Null
  /// if only the host device was compiled for.
  std::shared_ptr<const std::string> cubin;
  /// For the host device: the text that the cubin was assembled from.
  std::string ptx;
  /// Stands in for the PTX after a compile without a CUDA Toolkit, and in files
  /// of version 1: NVVM bitcode, before libdevice is linked.
  std::string bitcode;
  /// What `ptxas` reported.
  uint32_t registers = 0, sharedBytes = 0, spillBytes = 0;
};

/// A result of the program.
struct Output {
  ArrayType type;
  /// The donated parameter whose memory holds this result. Steps then name the
  /// parameter, and the result has no allocation of its own.
  std::optional<uint32_t> parameter;
};

/// Everything that running a program takes.
struct Executable {
  std::string name;
  /// The chip that the cubins are for, such as "sm_90".
  std::string chip;
  uint32_t replicas = 1, partitions = 1;
  std::vector<ArrayType> parameters;
  /// The parameters that a run may overwrite, in ascending order.
  std::vector<uint32_t> donated;
  std::vector<Output> results;
  std::vector<std::vector<std::byte>> constants;
  /// The size of the one allocation that holds all temporaries.
  uint64_t arenaBytes = 0;
  /// The size of the libraries' scratch space.
  uint64_t workspaceBytes = 0;
  std::vector<Kernel> kernels;
  std::vector<Step> steps;

  uint32_t getNumDevices() const { return replicas * partitions; }

  std::vector<ArrayType> getResultTypes() const {
    std::vector<ArrayType> types;
    for (const Output &result : results)
      types.push_back(result.type);
    return types;
  }
};

/// The version of the `.hlogpu` format that `serialize` writes.
constexpr uint32_t executableVersion = 4;

/// How deeply loops and branches may nest.
constexpr unsigned maxStepDepth = 1024;

/// Checks every index, range, size and limit that running the steps relies on.
/// What the kernels do with their buffers is beyond it.
Status validate(const Executable &executable);

/// Returns whether `bytes` start as a `.hlogpu` file does.
bool isExecutable(std::string_view bytes);

/// Returns the contents of a `.hlogpu` file.
std::string serialize(const Executable &executable);

/// Reads the contents of a `.hlogpu` file, and validates what they describe.
Result<Executable> deserialize(std::string_view bytes);

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_RUNTIME_EXECUTABLE_H

//===- Program.h - The program that the tool was given ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TOOLS_HLOGPU_RUN_PROGRAM_H
#define HLOGPU_TOOLS_HLOGPU_RUN_PROGRAM_H

#include "HloGpu/Pipelines/Compile.h"

namespace mlir::hlogpu {

/// The arrays of each device that runs a program.
using DeviceArrays = std::vector<std::vector<runtime::Array>>;

/// A module, or an executable that was compiled earlier. Failures are reported
/// as diagnostics.
class Program {
public:
  /// Reads `path`, or standard input if that is "-", into `sourceMgr`.
  static FailureOr<Program> load(StringRef path, llvm::SourceMgr &sourceMgr,
                                 MLIRContext *context, DeviceCounts hints);

  /// Returns null for an executable.
  ModuleOp getModule() const { return module.get(); }

  uint32_t getNumDevices() const;
  uint32_t getNumPartitions() const;

  /// Sets the number of replicas if the program states none, and otherwise
  /// checks it. `origin` names where the number is from.
  LogicalResult setCounts(DeviceCounts counts, StringRef origin);

  FailureOr<DeviceArrays> readInputs(ArrayRef<std::string> paths) const;
  DeviceArrays drawInputs(uint64_t seed) const;

  /// Compiles a copy of the module, or gives away the executable.
  FailureOr<Compilation> compile(const CompileOptions &options);

private:
  explicit Program(Location loc) : loc(loc) {}

  OwningOpRef<ModuleOp> module;
  runtime::Executable executable;
  std::vector<runtime::ArrayType> parameters;
  /// Where the entry and its parameters are.
  Location loc;
  std::vector<Location> parameterLocs;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_TOOLS_HLOGPU_RUN_PROGRAM_H

//===- Launcher.h - Runs a program on its devices ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_PJRT_LAUNCHER_H
#define HLOGPU_LIB_PJRT_LAUNCHER_H

#include "Buffer.h"
#include "Client.h"

namespace mlir::hlogpu::pjrt {

/// A program, and the answers to PJRT's questions about it.
struct DescribedProgram : Program {
  DescribedProgram(Program program, Frontend &frontend);
  DescribedProgram(const DescribedProgram &) = delete;

  Frontend &frontend;
  std::vector<uint64_t> parameterSizes;
  std::vector<std::shared_ptr<const Shape>> resultShapes;
  std::vector<BufferType> resultTypes;
  std::vector<int64_t> resultDimensions;
  std::vector<size_t> resultRanks;
  /// Enough for the parameters, and for the results.
  std::vector<const char *> memoryKinds;
  std::vector<size_t> memoryKindSizes;
  ProgramSizes sizes;
};

/// PJRT's executable.
struct ProgramHandle {
  /// The result lives as long as this handle.
  Result<Properties> getCosts();

  std::shared_ptr<const DescribedProgram> program;
  std::mutex mutex;
  std::optional<std::map<std::string, float>> costs;
  std::vector<NamedValue> properties;
};

/// PJRT's loaded executable. Its first run loads it. It is thread-safe.
class Launcher {
public:
  static Result<std::unique_ptr<Launcher>> create(Client &client,
                                                  Program program);
  ~Launcher() { unload(); }

  /// Queues a run, and returns the buffers that it will write.
  Outcome execute(ExecuteArgs &args);

  /// Frees what the devices hold, after the runs that are queued.
  void erase();
  bool isDeleted() const { return deleted; }

  Client &client;
  const std::shared_ptr<const DescribedProgram> program;
  std::vector<Device *> devices;
  std::vector<LogicalId> logicalIds;

private:
  /// The program on one device.
  struct Part;
  using Parts = std::vector<std::shared_ptr<Part>>;

  Launcher(Client &client, Program program);

  /// Returns the part for each of `targets`.
  Result<Parts> place(const std::vector<Device *> &targets);
  void unload();

  /// Whether the host never waits in a run on a GPU.
  bool isQuick = true;
  std::atomic<bool> deleted = false;
  std::mutex mutex;
  std::map<Device *, std::shared_ptr<Part>> parts;
};

} // namespace mlir::hlogpu::pjrt

#endif // HLOGPU_LIB_PJRT_LAUNCHER_H

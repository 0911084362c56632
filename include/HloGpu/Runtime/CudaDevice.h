//===- CudaDevice.h - Runs executables on NVIDIA GPUs -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The driver and the libraries are opened at run time, each when it is first
// needed, so nothing of CUDA is needed to build this.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_RUNTIME_CUDADEVICE_H
#define HLOGPU_RUNTIME_CUDADEVICE_H

#include "HloGpu/Runtime/CustomCall.h"

#include <chrono>

namespace mlir::hlogpu::runtime {

/// A GPU, on its primary context and a stream of its own.
class CudaDevice : public Device {
public:
  /// Returns the `CUstream` on which all work is ordered.
  virtual void *getStream() const = 0;

  /// Orders the work that `issue` queues on the caller's `CUstream`, which is
  /// of the same context and is not used afterwards. That work follows what
  /// earlier calls of this queued, and `synchronize` waits for it.
  virtual Status runOnStream(void *stream,
                             const std::function<Status()> &issue) = 0;

  /// As `upload`, but waits for nothing. `source` must stay as it is until the
  /// stream has got past the copy.
  virtual Status queueUpload(DeviceAddress target, const void *source,
                             uint64_t size) = 0;

  /// Queues a copy from the memory of another GPU, whose work it does not
  /// await.
  virtual Status copyFromPeer(DeviceAddress target, const CudaDevice &peer,
                              DeviceAddress source, uint64_t size) = 0;

  /// Returns a function that waits for the work that is queued by now. Any
  /// thread may call it, once, before the device is destroyed.
  virtual Result<std::function<Status()>> mark() = 0;

  /// Queues a pause, during which the host can queue the work that follows it.
  virtual Status holdStream(std::chrono::microseconds duration) = 0;

  /// Queues enough writes to evict all else from the L2 cache.
  virtual Status flushCache() = 0;

  /// Waits for the work that `issue` queues, and returns the seconds between
  /// its start and its end on the GPU.
  virtual Result<double> measure(const std::function<Status()> &issue) = 0;
};

/// One process's place in a job that has a process for each GPU.
struct CudaProcess {
  uint32_t rank = 0;
  /// The process's number among those on its machine, which picks its GPU.
  uint32_t localRank = 0;
  /// Gives all processes the `bytes` of the one whose rank is `root`. All of
  /// them call it in the same order, while they load an executable.
  std::function<Status(std::span<std::byte> bytes, uint32_t root)> broadcast;
};

struct CudaOptions {
  /// How many devices run the program, over all processes.
  uint32_t numDevices = 1;
  /// Must outlive the devices. Null if there are no custom calls.
  const CustomCallRegistry *customCalls = nullptr;
  /// If set, this process drives one of the devices, and not all of them.
  std::optional<CudaProcess> process;
  /// The GPU of each device that this process drives. If empty, a device has
  /// the GPU of its rank, or with `process` that of its local rank.
  std::vector<uint32_t> gpus;
};

/// Any use of a `CudaDevice`, and its destruction, makes its context the
/// thread's current one. At its end, this puts back the one that it found, for
/// a thread that is shared with other users of CUDA.
class CudaContextScope {
public:
  /// Does nothing unless `isNeeded`.
  explicit CudaContextScope(bool isNeeded);
  CudaContextScope(const CudaContextScope &) = delete;
  ~CudaContextScope();

private:
  std::optional<void *> saved;
};

struct CudaGpu {
  std::string name;
  /// Such as "sm_90".
  std::string chip;
  uint64_t memoryBytes = 0;
};

/// Returns the machine's GPUs, or the reason why there is none. This makes no
/// context, so it is cheap.
Result<std::vector<CudaGpu>> listCudaGpus();

/// Returns the chip of the first of them.
Result<std::string> findCudaChip();

struct CudaLibrary {
  /// Such as "cuBLASLt".
  std::string name;
  /// The file that has all that we call, or why there is none.
  Result<std::string> path;
};

/// Opens each library that a program can need.
Result<std::vector<CudaLibrary>> listCudaLibraries();

/// Returns this process's devices in rank order. Each is a `CudaDevice`. The
/// variable HLOGPU_GRAPHS says what they put into CUDA graphs.
Result<std::vector<std::unique_ptr<Device>>>
createCudaDevices(const CudaOptions &options = {});

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_RUNTIME_CUDADEVICE_H

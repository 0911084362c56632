//===- CudaDevice.cpp - Runs executables on NVIDIA GPUs -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/CudaDevice.h"

#include "Collectives.h"
#include "ConditionalGraphs.h"
#include "Convolutions.h"
#include "Fft.h"
#include "Graph.h"
#include "Kernels.h"
#include "Matmul.h"
#include "Solvers.h"
#include "System.h"

#include <thread>

namespace mlir::hlogpu::runtime {
namespace cuda {
namespace {

class Gpu final : public CudaDevice {
public:
  Gpu(std::shared_ptr<const Driver> sharedDriver, GpuProperties properties,
      std::shared_ptr<NcclTeam> team, uint32_t rank, const CudaOptions &options,
      GraphMode graphMode)
      : context(std::move(sharedDriver), std::move(properties)),
        driver(context.driver), rank(rank), numDevices(options.numDevices),
        graphMode(graphMode),
        customCalls(options.customCalls ? *options.customCalls : noCustomCalls),
        collectives(context, std::move(team), rank, numDevices) {}

  /// The members' destructors need the context.
  ~Gpu() override { (void)context.activate(); }

  Status initialize() { return context.initialize(); }

  std::string getDescription() const override { return context.gpu.name; }
  void *getStream() const override { return context.getStream(); }
  uint32_t getRank() const override { return rank; }
  void abandonCollectives() override { collectives.abandon(); }

  Result<DeviceAddress> allocate(uint64_t size) override {
    HLOGPU_TRY(context.activate());
    DeviceAddress address = 0;
    Status status = driver.memAlloc(&address, size);
    if (status.ok())
      return address;
    size_t free = 0, total = 0;
    if (!driver.memGetInfo(&free, &total).ok())
      return status;
    return Status::error(status.message(), "; ", free, " of ", total,
                         " bytes are free");
  }

  Status deallocate(DeviceAddress address) override {
    Status activated = context.activate();
    HLOGPU_TRY(driver.memFree(address));
    return activated;
  }

  Status upload(DeviceAddress target, const void *source,
                uint64_t size) override {
    return transfer(driver.memcpyHtoDAsync, target, source, size);
  }

  Status download(void *target, DeviceAddress source, uint64_t size) override {
    return transfer(driver.memcpyDtoHAsync, target, source, size);
  }

  Status copy(DeviceAddress target, DeviceAddress source,
              uint64_t size) override {
    HLOGPU_TRY(context.activate());
    return driver.memcpyDtoDAsync(target, source, size, getStream());
  }

  Status store(DeviceAddress target, uint32_t value) override {
    HLOGPU_TRY(context.activate());
    return driver.memsetD32Async(target, value, 1, getStream());
  }

  Status synchronize() override {
    HLOGPU_TRY(context.activate());
    return collectives.synchronize();
  }

  Result<std::unique_ptr<LoadedKernels>>
  load(const Executable &executable) override {
    if (executable.getNumDevices() != numDevices)
      return Status::error("the program is for ", executable.getNumDevices(),
                           " devices, but there are ", numDevices);
    HLOGPU_TRY(customCalls.checkTargets(Platform::Cuda, executable));
    HLOGPU_TRY(context.activate());
    HLOGPU_TRY_VALUE(kernels, loadKernels(context, executable));
    HLOGPU_TRY(walkCalls(executable, [](auto &library, const auto &call) {
      return library.prepare(call);
    }));
    HLOGPU_TRY(walkActions<CollectiveStep>(
        executable.steps,
        [&](const CollectiveStep &step) { return collectives.prepare(step); }));
    return std::move(kernels);
  }

  Result<uint64_t> getWorkspaceBytes(const Executable &executable) override {
    HLOGPU_TRY(context.activate());
    uint64_t most = executable.workspaceBytes;
    HLOGPU_TRY(walkCalls(executable, [&](auto &library, const auto &call) {
      if constexpr (requires { library.getWorkspaceBytes(call); }) {
        HLOGPU_TRY_VALUE(bytes, library.getWorkspaceBytes(call));
        most = std::max(most, bytes);
      }
      return Status();
    }));
    return most;
  }

  Status run(const LibraryStep &step, const Bindings &bindings) override {
    return std::visit(
        [&](const auto &call) {
          return runOn(getLibrary(call), call, bindings);
        },
        step);
  }
  Status run(const CollectiveStep &step, const Bindings &bindings) override {
    return runOn(collectives, step, bindings);
  }
  Status run(const WaitStep &step, const Bindings &bindings) override {
    return runOn(collectives, step, bindings);
  }
  Status run(const CustomCallStep &step, const Bindings &bindings) override {
    HLOGPU_TRY(context.activate());
    return customCalls.call(Platform::Cuda, step, bindings, getStream());
  }

  Result<std::unique_ptr<Recording>>
  record(const std::function<Status()> &issue) override {
    if (graphMode == GraphMode::Off)
      return std::unique_ptr<Recording>();
    return recordGraph(context, issue);
  }

  size_t getMaxRecordedArgumentBytes() const override {
    return graphMode == GraphMode::LargeArguments ? SIZE_MAX
                                                  : maxGraphArgumentBytes;
  }

  ControlFlowRecorder *getControlFlowRecorder() override {
    if (!controlFlow && graphMode >= GraphMode::On &&
        context.gpu.driverVersion >= GraphDriver::leastVersion)
      controlFlow = makeConditionalRecorder(context);
    return controlFlow.get();
  }

  Status runOnStream(void *stream,
                     const std::function<Status()> &issue) override {
    HLOGPU_TRY(context.activate());
    // Even an equal handle may be another stream: one of another thread, or a
    // new one in the place of one that was destroyed with work still queued.
    HLOGPU_TRY(handover.get()
                   ? driver.streamWaitEvent(stream, handover.get(), 0)
                   : context.createEvent(handover));
    Status issued = context.redirect(stream, issue);
    HLOGPU_TRY(driver.eventRecord(handover.get(), stream));
    HLOGPU_TRY(driver.streamWaitEvent(getStream(), handover.get(), 0));
    return issued;
  }

  Status queueUpload(DeviceAddress target, const void *source,
                     uint64_t size) override {
    HLOGPU_TRY(context.activate());
    return driver.memcpyHtoDAsync(target, source, size, getStream());
  }

  Status copyFromPeer(DeviceAddress target, const CudaDevice &peer,
                      DeviceAddress source, uint64_t size) override {
    HLOGPU_TRY(context.activate());
    return driver.memcpyPeerAsync(
        target, context.getHandle(), source,
        static_cast<const Gpu &>(peer).context.getHandle(), size, getStream());
  }

  Result<std::function<Status()>> mark() override {
    HLOGPU_TRY(context.activate());
    auto event = std::make_shared<Owned>();
    HLOGPU_TRY(context.createEvent(*event));
    HLOGPU_TRY(driver.eventRecord(event->get(), getStream()));
    return [this, event]() -> Status {
      HLOGPU_TRY(context.activate());
      return driver.eventSynchronize(std::exchange(*event, {}).get());
    };
  }

  Status holdStream(std::chrono::microseconds duration) override {
    HLOGPU_TRY(context.activate());
    auto sleep = [](void *count) {
      std::this_thread::sleep_for(
          std::chrono::microseconds(reinterpret_cast<uintptr_t>(count)));
    };
    return driver.launchHostFunc(getStream(), sleep,
                                 toPointer(duration.count()));
  }

  Status flushCache() override {
    HLOGPU_TRY(context.activate());
    uint64_t size = uint64_t{2} * context.gpu.l2CacheBytes;
    HLOGPU_TRY(cacheFiller.reserve(size));
    return driver.memsetD8Async(cacheFiller.getAddress(), 0, size, getStream());
  }

  Result<double> measure(const std::function<Status()> &issue) override {
    HLOGPU_TRY(context.activate());
    for (Owned *event : {&start, &end})
      HLOGPU_TRY(context.createEvent(*event, /*flags=*/0));
    HLOGPU_TRY(driver.eventRecord(start.get(), getStream()));
    HLOGPU_TRY(issue());
    HLOGPU_TRY(driver.eventRecord(end.get(), getStream()));
    HLOGPU_TRY(synchronize());
    float milliseconds = 0;
    HLOGPU_TRY(driver.eventElapsedTime(&milliseconds, start.get(), end.get()));
    return milliseconds * 1e-3;
  }

private:
  /// A copy of pageable memory can wait for the stream inside the driver, where
  /// a failed peer would go unnoticed. So this waits first.
  template <typename Copy, typename Target, typename Source>
  Status transfer(const Copy &copy, Target target, Source source,
                  uint64_t size) {
    HLOGPU_TRY(synchronize());
    HLOGPU_TRY(copy(target, source, size, getStream()));
    return driver.streamSynchronize(getStream());
  }

  Matmuls &getLibrary(const MatmulCall &) { return matmuls; }
  Convolutions &getLibrary(const ConvolutionCall &) { return convolutions; }
  Ffts &getLibrary(const FftCall &) { return ffts; }
  Solvers &getLibrary(const TriangularSolveCall &) { return solvers; }
  Solvers &getLibrary(const CholeskyCall &) { return solvers; }
  Solvers &getLibrary(const LapackCall &) { return solvers; }

  /// Gives `visit` each library call of `executable`, after its library.
  Status walkCalls(const Executable &executable, auto visit) {
    return walkActions<LibraryStep>(
        executable.steps, [&](const LibraryStep &step) {
          return std::visit(
              [&](const auto &call) { return visit(getLibrary(call), call); },
              step);
        });
  }

  template <typename Library, typename Action>
  Status runOn(Library &library, const Action &step, const Bindings &bindings) {
    HLOGPU_TRY(context.activate());
    return library.run(step, bindings);
  }

  Context context;
  const Driver &driver;
  uint32_t rank, numDevices;
  GraphMode graphMode;
  CustomCallRegistry noCustomCalls;
  const CustomCallRegistry &customCalls;
  Matmuls matmuls{context};
  Convolutions convolutions{context};
  Ffts ffts{context};
  Solvers solvers{context};
  Collectives collectives;
  std::unique_ptr<ControlFlowRecorder> controlFlow;
  Scratch cacheFiller{context};
  Owned start, end;
  /// Marks the end of the work of the last `runOnStream`.
  Owned handover;
};

/// Returns the GPU of each device that this process drives.
Result<std::vector<uint32_t>> chooseGpus(const CudaOptions &options,
                                         uint32_t numGpus) {
  uint32_t count = options.process ? 1 : options.numDevices;
  if (count > numGpus)
    return Status::error("the program needs ", count,
                         " GPUs, but this machine has ", numGpus);
  std::vector<uint32_t> gpus = options.gpus;
  if (gpus.empty())
    // A launcher may show each process only its own GPU.
    for (uint32_t i = 0; i < count; ++i)
      gpus.push_back(options.process ? options.process->localRank % numGpus
                                     : i);
  if (gpus.size() != count)
    return Status::error(gpus.size(), " GPUs are given for ", count,
                         " devices");
  for (uint32_t gpu : gpus)
    if (gpu >= numGpus)
      return Status::error("there is no GPU ", gpu, ": this machine has ",
                           numGpus);
  return gpus;
}

} // namespace
} // namespace cuda

Result<std::vector<std::unique_ptr<Device>>>
createCudaDevices(const CudaOptions &options) {
  HLOGPU_TRY_VALUE(graphMode, cuda::readGraphMode());
  HLOGPU_TRY_VALUE(machine, cuda::System::open());
  HLOGPU_TRY_VALUE(gpus, cuda::chooseGpus(options, machine.numGpus));
  const std::optional<CudaProcess> &process = options.process;
  auto team = std::make_shared<cuda::NcclTeam>(process);
  std::vector<std::unique_ptr<Device>> devices;
  for (uint32_t ordinal : gpus) {
    HLOGPU_TRY_VALUE(properties,
                     cuda::GpuProperties::query(*machine.driver, ordinal));
    uint32_t rank = process ? process->rank : devices.size();
    auto gpu = std::make_unique<cuda::Gpu>(machine.driver, properties, team,
                                           rank, options, graphMode);
    HLOGPU_TRY(gpu->initialize());
    devices.push_back(std::move(gpu));
  }
  return devices;
}

} // namespace mlir::hlogpu::runtime

//===- LibraryAbi.cpp - Library calls from host code ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/LibraryAbi.h"

#include "../Cuda/System.h"
#include "HloGpu/Runtime/CudaDevice.h"
#include "HloGpu/Runtime/DeviceMemory.h"
#include "HloGpu/Runtime/Executor.h"

#include <algorithm>
#include <cstdio>
#include <mutex>

using namespace mlir::hlogpu::runtime;

namespace {

/// The libraries of one GPU. Calls take turns with one workspace.
class Libraries {
public:
  explicit Libraries(std::unique_ptr<Device> device)
      : device(std::move(device)) {}

  /// `call` must outlive this.
  Status run(const Executable &call, std::span<const DeviceAddress> addresses,
             void *stream) {
    if (!prepared.contains(&call))
      HLOGPU_TRY(prepare(call));
    Bindings bindings{.parameters = {addresses.begin(), addresses.end()},
                      .workspace = workspace,
                      .workspaceBytes = call.workspaceBytes};
    return static_cast<CudaDevice &>(*device).runOnStream(stream, [&] {
      return device->run(std::get<LibraryStep>(call.steps.front().action),
                         bindings);
    });
  }

  ~Libraries() { (void)device->synchronize(); }

private:
  Status prepare(const Executable &call) {
    HLOGPU_TRY_VALUE(loaded, device->load(call));
    HLOGPU_TRY_VALUE(bytes, device->getWorkspaceBytes(call));
    if (bytes > workspaceBytes) {
      HLOGPU_TRY(device->synchronize());
      workspaceBytes = 0;
      memory.emplace(*device);
      HLOGPU_TRY_VALUE(address,
                       memory->allocate(bytes, "the libraries' workspace"));
      workspace = address;
      workspaceBytes = bytes;
    }
    prepared.emplace(&call, std::move(loaded));
    return {};
  }

  std::unique_ptr<Device> device;
  std::map<const Executable *, std::unique_ptr<LoadedKernels>> prepared;
  std::optional<DeviceMemory> memory;
  DeviceAddress workspace = 0;
  uint64_t workspaceBytes = 0;
};

/// All that lasts from one call to the next.
class Session {
public:
  Status run(std::string_view descriptor, const DeviceAddress *first,
             void *stream) {
    HLOGPU_TRY_VALUE(call, getCall(descriptor));
    std::span addresses(first, call->parameters.size());
    HLOGPU_TRY_VALUE(libraries, getLibraries(addresses));
    return libraries->run(*call, addresses, stream).within(call->name);
  }

private:
  Result<const Executable *> getCall(std::string_view descriptor) {
    if (auto known = calls.find(descriptor); known != calls.end())
      return &known->second;
    HLOGPU_TRY_VALUE(call, deserialize(descriptor));
    if (call.steps.size() != 1 ||
        !std::holds_alternative<LibraryStep>(call.steps.front().action) ||
        !call.results.empty() || !call.constants.empty() || call.arenaBytes)
      return Status::error("the descriptor is not one library call on "
                           "parameters");
    return &calls.emplace(descriptor, std::move(call)).first->second;
  }

  /// Returns the libraries of the GPU that holds the buffers.
  Result<Libraries *> getLibraries(std::span<const DeviceAddress> addresses) {
    if (!driver) {
      HLOGPU_TRY_VALUE(machine, cuda::System::open());
      driver = machine.driver;
    }
    // An empty buffer has a null address.
    auto address = std::ranges::find_if(addresses, std::identity());
    if (address == addresses.end())
      return Status::error("the call has no buffer");
    int gpu = 0;
    HLOGPU_TRY(
        driver->pointerGetAttribute(&gpu, cuda::Driver::pointerDevice, *address)
            .within("a buffer is not in a GPU's memory"));
    if (!gpus.contains(gpu)) {
      HLOGPU_TRY_VALUE(devices, createCudaDevices({.gpus = {uint32_t(gpu)}}));
      gpus.emplace(gpu, std::move(devices.front()));
    }
    return &gpus.at(gpu);
  }

  std::map<std::string, Executable, std::less<>> calls;
  std::shared_ptr<const cuda::Driver> driver;
  std::map<int, Libraries> gpus;
};

} // namespace

static std::mutex mutex;
/// It is not destroyed at exit, when the libraries may be gone already.
static Session *session = nullptr;

int32_t hlogpuRunLibraryCall(const void *descriptor, uint64_t size,
                             const uint64_t *addresses, void *stream) {
  std::lock_guard lock(mutex);
  CudaContextScope scope(/*isNeeded=*/true);
  Status status = catchExceptions([&] {
    if (!session)
      session = new Session;
    return session->run({static_cast<const char *>(descriptor), size},
                        addresses, stream);
  });
  if (!status.ok())
    std::fprintf(stderr, "hlogpu: error: %s\n", status.message().c_str());
  return !status.ok();
}

void hlogpuReleaseLibraries() {
  std::lock_guard lock(mutex);
  CudaContextScope scope(/*isNeeded=*/session != nullptr);
  delete std::exchange(session, nullptr);
}

//===- Runner.cpp - Runs an executable on arrays from Python --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Tools/Runner.h"

#include "HloGpu/HostDevice/HostDevice.h"
#include "HloGpu/Runtime/CudaDevice.h"
#include "HloGpu/Runtime/Executor.h"
#include "llvm/Support/Parallel.h"

#include <algorithm>
#include <numeric>
#include <pthread.h>

using namespace mlir::hlogpu::runtime;

namespace {

/// One array's allocation, which may outlive the run as a result.
struct Allocation {
  Allocation(std::shared_ptr<Runner> runner, Device &device)
      : runner(std::move(runner)), memory(std::in_place, device) {}
  ~Allocation() {
    CudaContextScope scope(runner->getGpu().has_value());
    memory.reset();
  }

  std::shared_ptr<Runner> runner;
  std::optional<DeviceMemory> memory;
};

} // namespace

/// The host device runs blocks on LLVM's pool of threads. A child of `fork`, as
/// `multiprocessing` makes them, would wait for threads that it does not have.
static void runSeriallyInChildren() {
  static std::once_flag once;
  std::call_once(once, pthread_atfork, nullptr, nullptr, [] {
    llvm::parallel::strategy = llvm::hardware_concurrency(1);
  });
}

struct Runner::Arguments {
  std::vector<DeviceAddress> parameters, results;
  /// Null for a parameter that is read where the caller has it.
  std::vector<std::shared_ptr<Allocation>> parameterOwners, resultOwners;
};

Result<std::shared_ptr<Runner>>
Runner::create(std::shared_ptr<const Executable> executable,
               const Options &options) {
  CudaContextScope scope(options.gpu.has_value());
  if (!options.gpu)
    runSeriallyInChildren();
  auto runner = std::make_shared<Runner>();
  runner->executable = executable;
  runner->gpu = options.gpu;
  for (const std::string &library : options.customCallLibraries)
    HLOGPU_TRY(runner->customCalls.addLibrary(library));

  uint32_t count = executable->getNumDevices();
  std::vector<uint32_t> gpus(count);
  std::iota(gpus.begin(), gpus.end(), options.gpu.value_or(0));
  HLOGPU_TRY_VALUE(
      devices,
      options.gpu
          ? createCudaDevices({.numDevices = count,
                               .customCalls = &runner->customCalls,
                               .gpus = gpus})
          : createHostDevices(count, {.check = options.check,
                                      .customCalls = &runner->customCalls}));
  runner->devices = std::move(devices);
  runner->programs.resize(count);
  HLOGPU_TRY(forEachDevice(runner->devices, [&](size_t rank) -> Status {
    HLOGPU_TRY_VALUE(program,
                     LoadedProgram::load(*executable, *runner->devices[rank]));
    runner->programs[rank] = std::move(program);
    return {};
  }));
  return runner;
}

Runner::~Runner() {
  CudaContextScope scope(gpu.has_value());
  programs.clear();
  devices.clear();
}

void *Runner::getStream() const {
  return gpu ? static_cast<CudaDevice &>(*devices.front()).getStream()
             : nullptr;
}

Status Runner::checkInputs(std::span<const ArrayView> inputs) const {
  if (inputs.size() != executable->parameters.size())
    return Status::error("wrong input count: expected ",
                         executable->parameters.size(), ", but got ",
                         inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    ArrayType type = executable->parameters[i].stack(devices.size());
    if (inputs[i].type != type)
      return Status::error("input ", i, ": expected ", type.str(), ", but got ",
                           inputs[i].type.str());
    if (inputs[i].isOnGpu && !gpu)
      return Status::error("input ", i, " is on a GPU, but the program runs ",
                           "on the host device");
    if (inputs[i].isOnGpu && devices.size() > 1)
      return Status::error("input ", i, " is on a GPU, but a program for ",
                           "several devices takes arrays on the host");
  }
  return {};
}

Result<std::unique_ptr<Runner::Arguments>>
Runner::place(std::span<const ArrayView> inputs, size_t rank) {
  Device &device = *devices[rank];
  auto arguments = std::make_unique<Arguments>();
  for (size_t i = 0; i < inputs.size(); ++i) {
    size_t size = executable->parameters[i].getByteSize();
    const auto *data =
        static_cast<const std::byte *>(inputs[i].data) + rank * size;
    auto source = reinterpret_cast<DeviceAddress>(data);
    std::shared_ptr<Allocation> &owner =
        arguments->parameterOwners.emplace_back();
    if (inputs[i].isOnGpu && source % LoadedProgram::argumentAlignment == 0 &&
        !std::ranges::binary_search(executable->donated, i)) {
      arguments->parameters.push_back(source);
      continue;
    }
    owner = std::make_shared<Allocation>(shared_from_this(), device);
    HLOGPU_TRY_VALUE(address, owner->memory->allocate(size, "a parameter"));
    if (size)
      HLOGPU_TRY(inputs[i].isOnGpu ? device.copy(address, source, size)
                                   : device.upload(address, data, size));
    arguments->parameters.push_back(address);
  }
  for (const auto &[type, parameter] : executable->results) {
    auto owner = parameter
                     ? arguments->parameterOwners[*parameter]
                     : std::make_shared<Allocation>(shared_from_this(), device);
    HLOGPU_TRY_VALUE(address, parameter ? arguments->parameters[*parameter]
                                        : owner->memory->allocate(
                                              type.getByteSize(), "a result"));
    arguments->results.push_back(address);
    arguments->resultOwners.push_back(std::move(owner));
  }
  return arguments;
}

Result<std::vector<OwnedArray>> Runner::run(std::span<const ArrayView> inputs,
                                            const std::stop_token &stop) {
  HLOGPU_TRY(checkInputs(inputs));
  bool staysOnGpu = std::ranges::any_of(inputs, &ArrayView::isOnGpu);
  std::vector<OwnedArray> results;
  for (const Output &output : executable->results) {
    ArrayType type = output.type.stack(devices.size());
    auto array = staysOnGpu ? nullptr : std::make_shared<Array>(type);
    results.push_back(
        {{type, array ? array->data() : nullptr, staysOnGpu}, array});
  }

  std::lock_guard lock(mutex);
  CudaContextScope scope(gpu.has_value());
  // As in `runExecutable`, nothing is allocated or freed during a collective.
  std::vector<std::unique_ptr<Arguments>> arguments(devices.size());
  HLOGPU_TRY(forEachDevice(devices, [&](size_t rank) -> Status {
    HLOGPU_TRY_VALUE(placed, place(inputs, rank));
    arguments[rank] = std::move(placed);
    return {};
  }));
  HLOGPU_TRY(forEachDevice(devices, [&](size_t rank) -> Status {
    const Arguments &own = *arguments[rank];
    HLOGPU_TRY(
        programs[rank]->run(own.parameters, own.results, /*scratch=*/0, stop));
    HLOGPU_TRY(devices[rank]->synchronize());
    for (size_t i = 0; i < results.size(); ++i) {
      size_t size = executable->results[i].type.getByteSize();
      if (staysOnGpu) {
        results[i].data = reinterpret_cast<void *>(own.results[i]);
        results[i].owner = own.resultOwners[i];
      } else if (size) {
        auto *array = static_cast<Array *>(results[i].owner.get());
        HLOGPU_TRY(
            devices[rank]
                ->download(array->data() + rank * size, own.results[i], size)
                .within("result ", i));
      }
    }
    return {};
  }));
  return results;
}

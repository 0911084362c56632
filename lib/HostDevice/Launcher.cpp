//===- Launcher.cpp - Launches kernels on the CPU -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Launcher.h"

#include "Machine/Profiler.h"
#include "llvm/Support/Parallel.h"

#include <chrono>

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;

/// Optimising an instruction costs about as much as running it this often.
static constexpr uint64_t kWorkWorthOptimizing = 1 << 18;
/// Below this, waking other cores costs more than they save.
static constexpr std::chrono::microseconds kTimeWorthSharing(500);
/// No GPU gives a block more.
static constexpr uint64_t kMaxSharedBytes = 256 << 10;

/// A kernel's code runs once for each thread, and in loops about once for each
/// 16 bytes of its largest buffer.
static uint64_t estimateWork(const LaunchStep &step) {
  uint64_t work = uint64_t(step.blocks) * step.threads;
  for (const LaunchStep::Pointer &pointer : step.pointers)
    work = std::max(work, pointer.buffer.size / 16);
  return work;
}

static std::string describe(const Buffer &buffer) {
  static constexpr const char *kSpaces[] = {"parameter ", "result ",
                                            "constant ", "arena"};
  std::string name = kSpaces[size_t(buffer.space)];
  if (buffer.space != Buffer::Space::Arena)
    name += std::to_string(buffer.index);
  if (buffer.offset != 0)
    name += "+" + std::to_string(buffer.offset);
  return name;
}

Launcher::Launcher(const Executable &executable, KernelCompiler &compiler,
                   Memory &memory, const HostOptions &options)
    : executable(executable), compiler(compiler), memory(memory),
      options(options), entries(executable.kernels.size()),
      runners(llvm::parallel::strategy.compute_thread_count()) {
  if (options.profile)
    options.profile->assign(executable.kernels.size(), {});
}

Result<const HostKernel *> Launcher::getKernel(const LaunchStep &step) {
  Entry &entry = entries[step.kernel];
  entry.work += estimateWork(step);
  // An instrumented kernel spends most of its time in the hooks.
  bool optimize = entry.work / (isObserved() ? 4 : 1) >= kWorkWorthOptimizing;
  if (!entry.kernel || optimize != entry.optimized) {
    HLOGPU_TRY_VALUE(
        kernel,
        compiler.compile(executable.kernels[step.kernel].bitcode, optimize));
    entry.kernel = kernel;
    entry.optimized = optimize;
  }
  return entry.kernel;
}

Result<std::vector<LaunchBuffer>>
Launcher::findBuffers(const LaunchStep &step,
                      std::span<const std::byte> arguments,
                      const Bindings &bindings) {
  std::vector<LaunchBuffer> buffers;
  auto add = [&](DeviceAddress address, uint64_t size, bool writable,
                 const std::string &name) {
    Result<View> view = memory.view(address, size, writable, name);
    if (view.ok())
      buffers.push_back({*view, writable, name});
    return view.status();
  };
  for (const LaunchStep::Pointer &pointer : step.pointers)
    HLOGPU_TRY(add(bindings.resolve(pointer.buffer), pointer.buffer.size,
                   pointer.written, describe(pointer.buffer)));

  // A helper function reads a table of arguments through a plain pointer.
  View block = {const_cast<std::byte *>(arguments.data()), arguments.size()};
  buffers.push_back({block, /*writable=*/false, "the arguments"});
  if (step.indirect && arguments.size() == sizeof(DeviceAddress))
    HLOGPU_TRY(add(llvm::support::endian::read64le(arguments.data()),
                   step.arguments.size(), /*writable=*/false,
                   "the argument table"));
  return buffers;
}

Status Launcher::runObserved(Launch launch,
                             std::span<const LaunchBuffer> buffers) {
  std::vector<std::unique_ptr<Observer>> observers;
  if (options.check) {
    HLOGPU_TRY_VALUE(
        checker, AccessChecker::create(launch.kernel, launch.step, buffers));
    observers.push_back(std::move(checker));
  }
  if (options.profile)
    observers.push_back(std::make_unique<Profiler>(
        launch.kernel, launch.step, (*options.profile)[launch.step.kernel]));
  launch.observers = observers;
  return runners.front().run(launch, 0, launch.step.blocks);
}

Status Launcher::runUnobserved(const Launch &launch) {
  // Most threads of a pack may have nothing to do, so only the clock can tell
  // whether a launch is worth sharing.
  auto deadline = std::chrono::steady_clock::now() + kTimeWorthSharing;
  uint64_t done = 0;
  do {
    uint64_t end = std::min<uint64_t>(2 * done + 1, launch.step.blocks);
    HLOGPU_TRY(runners.front().run(launch, std::exchange(done, end), end));
    if (done == launch.step.blocks)
      return {};
  } while (std::chrono::steady_clock::now() < deadline);
  return runOnAllCores(launch, done);
}

Status Launcher::runOnAllCores(const Launch &launch, uint64_t first) {
  uint64_t blocks = launch.step.blocks - first;
  size_t count = std::min<size_t>(runners.size(), blocks);
  std::vector<Status> outcomes(count);
  llvm::parallelFor(0, count, [&](size_t i) {
    outcomes[i] = runners[i].run(launch, first + blocks * i / count,
                                 first + blocks * (i + 1) / count);
  });
  for (const Status &outcome : outcomes)
    HLOGPU_TRY(outcome);
  return {};
}

Status Launcher::run(const LaunchStep &step,
                     std::span<const std::byte> arguments,
                     const Bindings &bindings) {
  if (step.blocks == 0 || step.blocks > INT32_MAX || step.threads == 0 ||
      step.threads > kMaxBlockThreads)
    return Status::error("no GPU launches ", step.blocks, " blocks of ",
                         step.threads, " threads");
  HLOGPU_TRY_VALUE(kernel, getKernel(step));
  if (arguments.size() < kernel->argumentBytes)
    return Status::error("it takes ", kernel->argumentBytes,
                         " bytes of arguments, but got ", arguments.size());

  // The copy is aligned for vector loads.
  std::vector<std::byte> block(arguments.begin(), arguments.end());
  Launch launch = {*kernel, step, block.data()};
  if (launch.getSharedBytes() > kMaxSharedBytes)
    return Status::error("no GPU gives a block ", launch.getSharedBytes(),
                         " bytes of shared memory");
  if (isObserved()) {
    HLOGPU_TRY_VALUE(buffers, findBuffers(step, block, bindings));
    return runObserved(launch, buffers);
  }
  // No access is checked, but each buffer still has to be in an allocation.
  if (!options.foreignMemory)
    HLOGPU_TRY(findBuffers(step, block, bindings).status());
  return runUnobserved(launch);
}

Status Launcher::launch(const LaunchStep &step,
                        std::span<const std::byte> arguments,
                        const Bindings &bindings) {
  return run(step, arguments, bindings)
      .within("kernel '", executable.kernels[step.kernel].name, "'");
}

//===- Kernels.cpp - Loads and launches cubins ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"

#include "DirectWriter.h"

#include <unordered_map>

namespace mlir::hlogpu::runtime::cuda {
namespace {

class Kernels final : public LoadedKernels {
public:
  explicit Kernels(const Context &context)
      : context(context), driver(context.driver) {}

  ~Kernels() override {
    // Nothing may still run from a module that is unloaded.
    (void)context.activate();
    (void)driver.streamSynchronize(context.getStream());
  }

  /// The module of each cubin, which several kernels may share.
  using Loaded = std::unordered_map<const std::string *, Handle>;

  Status add(const Kernel &kernel, uint32_t dynamicSharedBytes,
             Loaded &loaded) {
    if (!kernel.cubin)
      return Status::error("it was compiled for the host device only");
    uint64_t sharedBytes = uint64_t{kernel.sharedBytes} + dynamicSharedBytes;
    if (sharedBytes > static_cast<uint64_t>(context.gpu.maxSharedBytes))
      return Status::error("it needs ", sharedBytes,
                           " bytes of shared memory, but ", context.gpu.name,
                           " has ", context.gpu.maxSharedBytes, " a block");
    Handle &module = loaded[kernel.cubin.get()];
    if (!module) {
      HLOGPU_TRY_VALUE(fresh, loadModule(*kernel.cubin));
      module = fresh;
    }
    Handle &function = functions.emplace_back();
    HLOGPU_TRY(
        driver.moduleGetFunction(&function, module, kernel.name.c_str()));
    // A block gets more than 48 KiB only by asking.
    if (dynamicSharedBytes == 0)
      return {};
    return driver.funcSetAttribute(function, Driver::maxDynamicSharedBytes,
                                   dynamicSharedBytes);
  }

  Status launch(const LaunchStep &step, std::span<const std::byte> arguments,
                const Bindings &) override {
    HLOGPU_TRY(context.activate());
    return launchKernel(context, functions[step.kernel], step.blocks,
                        step.threads, step.dynamicSharedBytes, arguments);
  }

private:
  Result<Handle> loadModule(const std::string &cubin) {
    Handle module = nullptr;
    int code = driver.moduleLoadData.getCode(&module, cubin.data());
    Status status = driver.moduleLoadData.check(code);
    if (code == Driver::errorInvalidImage || code == Driver::errorNoBinary)
      return Status::error(
          status.message(), "; the driver is for CUDA ",
          context.gpu.driverVersion / 1000, ".",
          context.gpu.driverVersion % 1000 / 10,
          ", so if ptxas is newer, update the driver or compile with an older "
          "--cuda-toolkit");
    HLOGPU_TRY(status);
    return modules.emplace_back(module, driver.moduleUnload).get();
  }

  const Context &context;
  const Driver &driver;
  std::vector<Owned> modules;
  std::vector<Handle> functions;
};

} // namespace

Status launchKernel(const Context &context, Handle function, uint32_t blocks,
                    uint32_t threads, uint32_t sharedBytes,
                    std::span<const std::byte> arguments) {
  size_t size = arguments.size();
  void *extra[] = {toPointer(Driver::launchBufferPointer),
                   const_cast<std::byte *>(arguments.data()),
                   toPointer(Driver::launchBufferSize), &size, nullptr};
  return context.driver.launchKernel(function, blocks, 1, 1, threads, 1, 1,
                                     sharedBytes, context.getStream(), nullptr,
                                     size ? extra : nullptr);
}

Status DirectKernel::load(const Context &context, const std::string &ptx,
                          const char *name) {
  const Driver &driver = context.driver;
  HLOGPU_TRY(
      module.create(driver.moduleLoadData, driver.moduleUnload, ptx.c_str()));
  return driver.moduleGetFunction(&function, module.get(), name);
}

Status DirectKernel::launch(const Context &context, uint32_t blocks,
                            std::span<const DeviceAddress> arrays) const {
  return launchKernel(context, function, blocks, DirectWriter::threads,
                      /*sharedBytes=*/0, std::as_bytes(arrays));
}

Result<std::unique_ptr<LoadedKernels>>
loadKernels(const Context &context, const Executable &executable) {
  const GpuProperties &gpu = context.gpu;
  if (!executable.kernels.empty() && !gpu.canRun(executable.chip))
    return Status::error("the executable is for ", executable.chip, ", but ",
                         gpu.name, " is ", gpu.getChip(),
                         "; compile it with --chip ", gpu.getChip());

  std::vector<uint32_t> dynamicSharedBytes(executable.kernels.size());
  HLOGPU_TRY(
      walkActions<LaunchStep>(executable.steps, [&](const LaunchStep &step) {
        uint32_t &most = dynamicSharedBytes[step.kernel];
        most = std::max(most, step.dynamicSharedBytes);
        return Status();
      }));
  auto kernels = std::make_unique<Kernels>(context);
  Kernels::Loaded loaded;
  for (size_t i = 0; i < executable.kernels.size(); ++i)
    HLOGPU_TRY(
        kernels->add(executable.kernels[i], dynamicSharedBytes[i], loaded)
            .within("kernel '", executable.kernels[i].name, "'"));
  return kernels;
}

} // namespace mlir::hlogpu::runtime::cuda

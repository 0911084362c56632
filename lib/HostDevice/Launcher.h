//===- Launcher.h - Launches kernels on the CPU -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_LAUNCHER_H
#define HLOGPU_LIB_HOSTDEVICE_LAUNCHER_H

#include "HloGpu/HostDevice/HostDevice.h"
#include "Jit/KernelCompiler.h"
#include "Machine/AccessChecker.h"

namespace mlir::hlogpu::runtime::host {

/// Launches the kernels of one executable. Each is compiled at its first
/// launch, and again with optimisation once it has enough work to repay that.
class Launcher : public LoadedKernels {
public:
  Launcher(const Executable &executable, KernelCompiler &compiler,
           Memory &memory, const HostOptions &options);

  Status launch(const LaunchStep &step, std::span<const std::byte> arguments,
                const Bindings &bindings) override;

private:
  struct Entry {
    const HostKernel *kernel = nullptr;
    bool optimized = false;
    /// An estimate of how often its code has run.
    uint64_t work = 0;
  };

  bool isObserved() const { return options.check || options.profile; }

  Result<const HostKernel *> getKernel(const LaunchStep &step);
  Result<std::vector<LaunchBuffer>>
  findBuffers(const LaunchStep &step, std::span<const std::byte> arguments,
              const Bindings &bindings);
  Status runObserved(Launch launch, std::span<const LaunchBuffer> buffers);
  Status runUnobserved(const Launch &launch);
  /// Runs the blocks from `first` on.
  Status runOnAllCores(const Launch &launch, uint64_t first);
  Status run(const LaunchStep &step, std::span<const std::byte> arguments,
             const Bindings &bindings);

  const Executable &executable;
  KernelCompiler &compiler;
  Memory &memory;
  HostOptions options;
  std::vector<Entry> entries;
  /// One for each core.
  std::vector<BlockRunner> runners;
};

} // namespace mlir::hlogpu::runtime::host

#endif // HLOGPU_LIB_HOSTDEVICE_LAUNCHER_H

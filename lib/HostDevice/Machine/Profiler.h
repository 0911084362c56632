//===- Profiler.h - Counts instructions, sectors and conflicts --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_MACHINE_PROFILER_H
#define HLOGPU_LIB_HOSTDEVICE_MACHINE_PROFILER_H

#include "Warp.h"

namespace mlir::hlogpu::runtime::host {

/// Adds one launch to a kernel's profile.
class Profiler : public Observer {
public:
  Profiler(const LaunchStep &step, KernelProfile &profile);

  void enter(const BasicBlock &block, LaneMask lanes) override;
  Status observe(const Request &request) override;

private:
  void countGlobal(const Request &request, KernelProfile::Traffic &traffic);
  void countShared(const Request &request);

  KernelProfile &profile;
};

} // namespace mlir::hlogpu::runtime::host

#endif // HLOGPU_LIB_HOSTDEVICE_MACHINE_PROFILER_H

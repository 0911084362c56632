//===- ProgramCache.h - Decodes each distinct kernel once -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_PROGRAMCACHE_H
#define HLOGPU_LIB_HOSTDEVICE_PROGRAMCACHE_H

#include "HloGpu/Runtime/Executable.h"
#include "Machine/Program.h"

#include <mutex>

namespace mlir::hlogpu::runtime::host {

/// Serves all devices that run one program. It is thread-safe.
class ProgramCache {
public:
  /// Returns `kernel`, which is compiled for `chip`, in a form that lives as
  /// long as the cache.
  Result<const Program *> get(const Kernel &kernel, llvm::StringRef chip);

private:
  std::mutex mutex;
  llvm::StringMap<Program> programs;
};

} // namespace mlir::hlogpu::runtime::host

#endif // HLOGPU_LIB_HOSTDEVICE_PROGRAMCACHE_H

//===- SharedLibrary.cpp - Libraries opened at run time -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/SharedLibrary.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace mlir::hlogpu::runtime {

Result<SharedLibrary>
SharedLibrary::open(const std::vector<std::string> &names) {
  std::string firstReason, presentReason;
  for (const std::string &name : names) {
    if (void *handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL))
      return SharedLibrary(name, handle);
    std::string reason = dlerror();
    if (firstReason.empty())
      firstReason = reason;
    // Why a library that is there does not load says more than that another is
    // missing. The loader names another file only once it has found this one.
    if (!presentReason.empty())
      continue;
    if (!reason.starts_with(name))
      presentReason.append(name).append(": ").append(reason);
    else if (name.find('/') != std::string::npos &&
             access(name.c_str(), F_OK) == 0)
      presentReason = reason;
  }
  return Status::error("cannot load a library: ",
                       presentReason.empty() ? firstReason : presentReason);
}

std::string SharedLibrary::getPath() const {
  const link_map *map = nullptr;
  return dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : name;
}

void *SharedLibrary::find(const char *symbol) const {
  return dlsym(handle, symbol);
}

} // namespace mlir::hlogpu::runtime

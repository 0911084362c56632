//===- SharedLibrary.h - Libraries opened at run time -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_RUNTIME_SHAREDLIBRARY_H
#define HLOGPU_RUNTIME_SHAREDLIBRARY_H

#include "HloGpu/Runtime/Status.h"

#include <vector>

namespace mlir::hlogpu::runtime {

/// A shared library. It stays loaded until the process ends, because such
/// libraries start threads and register handlers that cannot be withdrawn.
class SharedLibrary {
public:
  /// Opens the first of `names` that the dynamic loader finds.
  static Result<SharedLibrary> open(const std::vector<std::string> &names);

  /// Returns the file that the loader found.
  std::string getPath() const;

  /// Returns a symbol's address, or null.
  void *find(const char *symbol) const;

  /// Points `function` at `symbol`, and fails if there is none.
  template <typename Function>
  Status bind(const char *symbol, Function *&function) const {
    function = reinterpret_cast<Function *>(find(symbol));
    return function ? Status() : Status::error(name, " lacks ", symbol);
  }

private:
  SharedLibrary(std::string name, void *handle)
      : name(std::move(name)), handle(handle) {}

  std::string name;
  void *handle;
};

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_RUNTIME_SHAREDLIBRARY_H

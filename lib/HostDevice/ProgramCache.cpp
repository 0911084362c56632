//===- ProgramCache.cpp - Decodes each distinct kernel once ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ProgramCache.h"

#include "Decoder/DecodeKernel.h"
#include "HloGpu/Conversion/GpuToCubin/Bitcode.h"

using namespace mlir::hlogpu;
using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;

static Result<Program> decode(const Kernel &kernel, llvm::StringRef chip) {
  if (kernel.bitcode.empty())
    return decodeKernel(kernel.ptx, kernel.name);
  llvm::Expected<std::string> ptx = compileBitcodeToPtx(kernel.bitcode, chip);
  if (!ptx)
    return Status::error(llvm::toString(ptx.takeError()));
  return decodeKernel(*ptx, kernel.name);
}

Result<const Program *> ProgramCache::get(const Kernel &kernel,
                                          llvm::StringRef chip) {
  std::string key = kernel.name + ' ' + kernel.ptx + kernel.bitcode;
  std::lock_guard lock(mutex);
  if (auto found = programs.find(key); found != programs.end())
    return &found->second;
  HLOGPU_TRY_VALUE(program, decode(kernel, chip));
  return &(programs[key] = std::move(program));
}

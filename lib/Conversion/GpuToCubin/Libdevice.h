//===- Libdevice.h - Links NVIDIA's math library ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_GPUTOCUBIN_LIBDEVICE_H
#define HLOGPU_LIB_CONVERSION_GPUTOCUBIN_LIBDEVICE_H

#include "Toolkit.h"
#include "llvm/IR/Module.h"

namespace mlir::hlogpu {

/// Returns a libdevice function that `module` declares but lacks, or null.
const llvm::Function *findMissingFunction(const llvm::Module &module);

/// Adds the functions that `module` lacks, and reads no others.
llvm::Error linkLibdevice(llvm::Module &module, const Toolkit &toolkit);

/// Keeps slow paths out of line, and long functions that have many callers.
/// Every lane of a vector is a caller, and their copies would cost much compile
/// time and instruction cache to save a small part of the run time.
void limitInlining(llvm::Module &module);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_GPUTOCUBIN_LIBDEVICE_H

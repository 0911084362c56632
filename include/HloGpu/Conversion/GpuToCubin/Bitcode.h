//===- Bitcode.h - PTX for kernels that are stored as bitcode ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_CONVERSION_GPUTOCUBIN_BITCODE_H
#define HLOGPU_CONVERSION_GPUTOCUBIN_BITCODE_H

#include "llvm/Support/Error.h"

namespace mlir::hlogpu {

/// Finishes the compilation of a kernel that ended at `format=bitcode`, as all
/// did for the host device in executables of version 1. It needs no CUDA
/// Toolkit: the PTX only declares the libdevice functions that it calls.
llvm::Expected<std::string> compileBitcodeToPtx(llvm::StringRef bitcode,
                                                llvm::StringRef chip);

} // namespace mlir::hlogpu

#endif // HLOGPU_CONVERSION_GPUTOCUBIN_BITCODE_H

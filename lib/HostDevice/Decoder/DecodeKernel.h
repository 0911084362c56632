//===- DecodeKernel.h - From PTX text to a program --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_DECODER_DECODEKERNEL_H
#define HLOGPU_LIB_HOSTDEVICE_DECODER_DECODEKERNEL_H

#include "../Machine/Program.h"

namespace mlir::hlogpu::runtime::host {

/// Decodes the kernel `name` of `ptx`, or its only one, with all that it calls.
Result<Program> decodeKernel(llvm::StringRef ptx, llvm::StringRef name);

} // namespace mlir::hlogpu::runtime::host

#endif // HLOGPU_LIB_HOSTDEVICE_DECODER_DECODEKERNEL_H

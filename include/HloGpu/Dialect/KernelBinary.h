//===- KernelBinary.h - What a compiled kernel records ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_KERNELBINARY_H
#define HLOGPU_DIALECT_KERNELBINARY_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::hlogpu {

/// The integer properties of the cubin in a `gpu.binary` that `hlogpu.launch`
/// names. They hold what `ptxas` reported.
inline constexpr StringLiteral kRegistersProperty = "registers";
inline constexpr StringLiteral kSharedBytesProperty = "shared_bytes";
inline constexpr StringLiteral kSpillBytesProperty = "spill_bytes";

/// An integer attribute on `hlogpu.launch`: the bytes that it reads plus those
/// that it writes, which the kernel's code no longer tells.
inline constexpr StringLiteral kTrafficBytesAttrName = "hlogpu.traffic_bytes";

} // namespace mlir::hlogpu

#endif // HLOGPU_DIALECT_KERNELBINARY_H

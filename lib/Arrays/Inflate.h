//===- Inflate.h - Decompression through the system's zlib ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_ARRAYS_INFLATE_H
#define HLOGPU_LIB_ARRAYS_INFLATE_H

#include "HloGpu/Runtime/Status.h"

#include <cstdint>
#include <string_view>

namespace mlir::hlogpu::runtime {

/// Returns the first `size` bytes that the raw deflate stream `bytes` holds.
Result<std::string> inflate(std::string_view bytes, uint64_t size);

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_LIB_ARRAYS_INFLATE_H

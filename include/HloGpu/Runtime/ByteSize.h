//===- ByteSize.h - Sizes as people write them ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_RUNTIME_BYTESIZE_H
#define HLOGPU_RUNTIME_BYTESIZE_H

#include <cstdint>
#include <optional>
#include <string_view>

namespace mlir::hlogpu::runtime {

/// Reads a count of bytes such as "4096", "512K" or "1.5GB". As for `dd`, K and
/// KiB are 1024, and KB is 1000.
std::optional<int64_t> parseByteSize(std::string_view text);

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_RUNTIME_BYTESIZE_H

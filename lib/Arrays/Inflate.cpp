//===- Inflate.cpp - Compressed entries of archives -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Inflate.h"

#include <algorithm>
#include <memory>
#include <zlib.h>

namespace mlir::hlogpu::runtime {

Result<std::string> inflate(std::string_view bytes, uint64_t size) {
  // A code of two bits stands for at most 258 bytes.
  constexpr uint64_t maxRatio = 1032, maxChunk = 1 << 30;
  Status corrupt = Status::error("the compressed data is corrupt");
  if (size / maxRatio > bytes.size())
    return corrupt;

  std::string result(size, '\0');
  z_stream stream = {};
  stream.next_in = reinterpret_cast<Bytef *>(const_cast<char *>(bytes.data()));
  stream.next_out = reinterpret_cast<Bytef *>(result.data());
  if (int code = inflateInit2(&stream, -MAX_WBITS))
    return Status::error("zlib cannot start: status ", code);
  std::unique_ptr<z_stream, decltype(&inflateEnd)> ender(&stream, inflateEnd);
  for (int code = Z_OK; code == Z_OK && stream.total_out < size;) {
    stream.avail_in = std::min(bytes.size() - stream.total_in, maxChunk);
    stream.avail_out = std::min(size - stream.total_out, maxChunk);
    code = ::inflate(&stream, Z_NO_FLUSH);
  }
  if (stream.total_out < size)
    return corrupt;
  return result;
}

} // namespace mlir::hlogpu::runtime

//===- ExecutableFuzzer.cpp - Fuzzes .hlogpu files ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"
#include "HloGpu/Runtime/Executable.h"
#include <zlib.h>

#include <cstring>

using namespace mlir::hlogpu::runtime;

static void check(std::string_view bytes) {
  Result<Executable> executable = deserialize(bytes);
  if (!executable.ok())
    return;
  // An older version comes out as the newest.
  std::string written = serialize(*executable);
  Result<Executable> again = deserialize(written);
  require(again.ok() && serialize(*again) == written,
          "an executable that was read can be written and read back");
}

void fuzz(std::string_view bytes) {
  check(bytes);
  // Few mutations would get past the header's checksum and size.
  constexpr size_t checksumAt = 12, sizeAt = 16, payloadAt = 24;
  if (bytes.size() < payloadAt)
    return;
  std::string repaired(bytes);
  uint32_t checksum =
      crc32_z(0, reinterpret_cast<const Bytef *>(bytes.data() + payloadAt),
              bytes.size() - payloadAt);
  uint64_t size = bytes.size() - payloadAt;
  std::memcpy(&repaired[checksumAt], &checksum, sizeof(checksum));
  std::memcpy(&repaired[sizeAt], &size, sizeof(size));
  check(repaired);
}

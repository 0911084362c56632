//===- Npz.cpp - NumPy's archives of arrays -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A `.npz` file is a zip archive of `.npy` files. Only its central directory is
// believed, since a streamed archive has no sizes in its local headers.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Arrays/Npz.h"

#include "HloGpu/Arrays/Npy.h"
#include "Inflate.h"
#include <zlib.h>

#include <algorithm>

namespace mlir::hlogpu::runtime {
namespace {

constexpr std::string_view localHeader = "PK\3\4", centralHeader = "PK\1\2",
                           directoryEnd = "PK\5\6", directoryEnd64 = "PK\6\6",
                           locator64 = "PK\6\7";

/// Reads little-endian fields. Past the end, it reads zeros and is broken.
class Cursor {
public:
  explicit Cursor(std::string_view bytes, uint64_t start = 0) : rest(bytes) {
    take(start);
  }

  std::string_view take(uint64_t size) {
    isBroken |= size > rest.size();
    std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  }

  uint64_t read(size_t size) {
    uint64_t value = 0;
    take(size).copy(reinterpret_cast<char *>(&value), size);
    return value;
  }

  void expect(std::string_view signature) {
    isBroken |= take(signature.size()) != signature;
  }

  std::string_view rest;
  bool isBroken = false;
};

Status malformed() {
  return Status::error("the .npz archive is truncated or corrupt");
}

/// Returns the bytes of the central directory.
Result<std::string_view> findDirectory(std::string_view bytes) {
  constexpr size_t endBytes = 22, locatorBytes = 20;
  size_t position = bytes.rfind(directoryEnd, bytes.size() - endBytes);
  Cursor end(bytes, position);
  // Beyond 4 GiB or 65,535 files, a record with wider fields comes before it.
  bool isWide = !end.isBroken && position >= locatorBytes &&
                bytes.substr(position - locatorBytes).starts_with(locator64);
  if (isWide)
    end = Cursor(bytes, Cursor(bytes, position - locatorBytes + 8).read(8));
  end.expect(isWide ? directoryEnd64 : directoryEnd);
  end.take(isWide ? 36 : 8);
  uint64_t size = end.read(isWide ? 8 : 4);
  Cursor directory(bytes, end.read(isWide ? 8 : 4));
  std::string_view records = directory.take(size);
  if (end.isBroken || directory.isBroken)
    return malformed();
  return records;
}

/// Returns the extra field that holds the numbers too large for 32 bits.
Cursor findWideFields(Cursor extras) {
  while (!extras.rest.empty()) {
    uint64_t kind = extras.read(2);
    std::string_view field = extras.take(extras.read(2));
    if (kind == 1)
      return Cursor(field);
  }
  return extras;
}

/// Reads the next record of `directory`, and finds its data in `bytes`.
Result<NpzEntry> readRecord(Cursor &directory, std::string_view bytes) {
  constexpr uint64_t encrypted = 1, stored = 0, deflated = 8;
  NpzEntry entry;
  directory.expect(centralHeader);
  directory.take(4);
  uint64_t flags = directory.read(2), method = directory.read(2);
  directory.take(4);
  entry.checksum = directory.read(4);
  uint64_t storedSize = directory.read(4);
  entry.size = directory.read(4);
  uint64_t nameSize = directory.read(2), extraSize = directory.read(2),
           commentSize = directory.read(2);
  directory.take(8);
  uint64_t position = directory.read(4);
  entry.name = directory.take(nameSize);
  Cursor wide = findWideFields(Cursor(directory.take(extraSize)));
  directory.take(commentSize);
  for (uint64_t *field : {&entry.size, &storedSize, &position})
    if (*field == UINT32_MAX)
      *field = wide.read(8);

  Cursor local(bytes, position);
  local.expect(localHeader);
  local.take(22);
  nameSize = local.read(2);
  local.take(nameSize + local.read(2));
  entry.storedBytes = local.take(storedSize);
  entry.isCompressed = method == deflated;
  if (directory.isBroken || local.isBroken)
    return malformed();
  if (flags & encrypted)
    return Status::error("the archive is encrypted");
  if (method != stored && method != deflated)
    return Status::error("the archive uses compression method ", method,
                         "; save it with numpy.savez or savez_compressed");
  return entry;
}

} // namespace

bool isNpz(std::string_view bytes) {
  return bytes.starts_with(localHeader) || bytes.starts_with(directoryEnd);
}

Result<std::vector<NpzEntry>> parseNpz(std::string_view bytes) {
  constexpr std::string_view suffix = ".npy";
  HLOGPU_TRY_VALUE(records, findDirectory(bytes));
  std::vector<NpzEntry> entries;
  for (Cursor directory(records); !directory.rest.empty();) {
    HLOGPU_TRY_VALUE(entry, readRecord(directory, bytes));
    // macOS adds a file of attributes under each name.
    if (!entry.name.ends_with(suffix) || entry.name.starts_with("__MACOSX/"))
      continue;
    entry.name.remove_suffix(suffix.size());
    entries.push_back(entry);
  }
  return entries;
}

Result<Array> NpzEntry::read(const ArrayType &expected) const {
  // Of an array that is too large, the header is enough to say so.
  constexpr uint64_t maxHeaderBytes = 1 << 20;
  uint64_t wanted = std::min(size, expected.getByteSize() + maxHeaderBytes);
  Result<std::string> inflated =
      isCompressed ? inflate(storedBytes, wanted) : std::string();
  HLOGPU_TRY(inflated.status());
  std::string_view bytes = isCompressed ? *inflated : storedBytes;
  HLOGPU_TRY_VALUE(array, parseNpy(bytes, expected));
  if (bytes.size() != size ||
      crc32_z(0, reinterpret_cast<const Bytef *>(bytes.data()), bytes.size()) !=
          checksum)
    return Status::error("the array is corrupt: it does not match its "
                         "checksum");
  return std::move(array);
}

} // namespace mlir::hlogpu::runtime

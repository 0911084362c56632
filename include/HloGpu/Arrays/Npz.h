//===- Npz.h - NumPy's archives of arrays -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ARRAYS_NPZ_H
#define HLOGPU_ARRAYS_NPZ_H

#include "HloGpu/Runtime/Array.h"
#include "HloGpu/Runtime/Status.h"

namespace mlir::hlogpu::runtime {

/// One array of a `.npz` file. It points into the file's contents.
struct NpzEntry {
  /// The name without `.npy`, such as "arr_0".
  std::string_view name;
  std::string_view storedBytes;
  bool isCompressed = false;
  /// The size and the CRC-32 of the `.npy` file that it holds.
  uint64_t size = 0;
  uint32_t checksum = 0;

  /// Fails unless the array is whole, and of the type `expected`.
  Result<Array> read(const ArrayType &expected) const;
};

/// Returns whether `bytes` start as a `.npz` file does.
bool isNpz(std::string_view bytes);

/// Lists the arrays in the contents of a `.npz` file, without reading them.
Result<std::vector<NpzEntry>> parseNpz(std::string_view bytes);

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_ARRAYS_NPZ_H

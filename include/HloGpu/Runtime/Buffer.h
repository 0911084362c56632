//===- Buffer.h - A range of a run's memory ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_RUNTIME_BUFFER_H
#define HLOGPU_RUNTIME_BUFFER_H

#include <cstdint>

namespace mlir::hlogpu::runtime {

/// A range of bytes in one of a run's allocations.
struct Buffer {
  enum class Space : uint8_t { Parameter, Result, Constant, Arena };

  Space space = Space::Arena;
  /// Which parameter, result or constant; 0 in the arena.
  uint32_t index = 0;
  uint64_t offset = 0;
  uint64_t size = 0;

  bool operator==(const Buffer &) const = default;
};

inline bool overlap(const Buffer &a, const Buffer &b) {
  return a.space == b.space && a.index == b.index && a.size && b.size &&
         a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_RUNTIME_BUFFER_H

//===- Address.h - The addresses that kernels compute with ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An address carries its origin in its high bits, which arithmetic on it keeps.
// So an access is held against the buffer or variable that its pointer came
// from, even if it lands in a neighbour. Origin 0 is unknown.
//
//   global                  16 bits of origin, 48 of the process's address
//   shared, local, param    12 bits of origin, 20 of offset into the window
//   generic                 a global address, or a window's base plus an
//   address
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_MACHINE_ADDRESS_H
#define HLOGPU_LIB_HOSTDEVICE_MACHINE_ADDRESS_H

#include "../Ptx/Syntax.h"

namespace mlir::hlogpu::runtime::host {

/// An address taken apart. A window's offset is signed, as it may have left.
struct Pointer {
  uint64_t address;
  uint32_t origin;
};

inline constexpr unsigned kGlobalBits = 48, kWindowBits = 20;
/// The greatest size of a window, which is also a GPU's limit on local memory.
inline constexpr uint64_t kMaxWindowBytes = 1 << (kWindowBits - 1);
/// The origins from this one on stand for windows.
inline constexpr uint32_t kFirstWindowOrigin = 0xfff0;

inline uint64_t makeGlobalAddress(Pointer pointer) {
  uint64_t origin = pointer.origin < kFirstWindowOrigin ? pointer.origin : 0;
  return origin << kGlobalBits | pointer.address;
}

inline Pointer splitGlobalAddress(uint64_t address) {
  return {address & ((uint64_t(1) << kGlobalBits) - 1),
          uint32_t(address >> kGlobalBits)};
}

inline uint32_t makeWindowAddress(Pointer pointer) {
  bool fits = pointer.origin >> (32 - kWindowBits) == 0;
  return (fits ? pointer.origin << kWindowBits : 0) + pointer.address;
}

inline Pointer splitWindowAddress(uint32_t address) {
  uint32_t origin = uint32_t(address + kMaxWindowBytes) >> kWindowBits;
  return {uint64_t(int32_t(address - (origin << kWindowBits))), origin};
}

/// Returns what `cvta` adds to an address in `space`.
inline uint64_t getGenericBase(ptx::Space space) {
  if (space == ptx::Space::Global)
    return 0;
  // An address below the window's start must not borrow from the origin.
  return (kFirstWindowOrigin + uint64_t(space)) << kGlobalBits | 1ull << 40;
}

/// Returns the space that a generic address points into.
inline ptx::Space getSpaceOf(uint64_t address) {
  for (auto space : {ptx::Space::Shared, ptx::Space::Local, ptx::Space::Param})
    if (address >> kGlobalBits == getGenericBase(space) >> kGlobalBits)
      return space;
  return ptx::Space::Global;
}

} // namespace mlir::hlogpu::runtime::host

#endif // HLOGPU_LIB_HOSTDEVICE_MACHINE_ADDRESS_H

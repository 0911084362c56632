//===- Array.h - Dense arrays in host memory --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_RUNTIME_ARRAY_H
#define HLOGPU_RUNTIME_ARRAY_H

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mlir::hlogpu::runtime {

/// The type of an array's elements. Executables store these numbers.
enum class ElementType : uint8_t {
  /// One byte that holds 0 or 1.
  Pred,
  S8,
  S16,
  S32,
  S64,
  U8,
  U16,
  U32,
  U64,
  F8E4M3FN,
  F8E5M2,
  F16,
  BF16,
  F32,
  F64,
  C64,
  C128,
  /// A type of 2 or 4 bits lies in the low bits of a byte. The others are
  /// ignored when it is read.
  S2,
  S4,
  U2,
  U4,
  F4E2M1FN,
  F8E3M4,
  F8E4M3,
  F8E4M3FNUZ,
  F8E4M3B11FNUZ,
  F8E5M2FNUZ,
  F8E8M0FNU,
};

/// The number of element types, which count from 0.
constexpr unsigned numElementTypes =
    static_cast<unsigned>(ElementType::F8E8M0FNU) + 1;

/// Returns the bytes that one element takes.
size_t getByteWidth(ElementType type);

/// Returns HLO's spelling, such as "bf16".
std::string_view getName(ElementType type);

/// Returns the type of a complex number's parts, and any other type itself.
ElementType getPartType(ElementType type);

inline bool isComplex(ElementType type) { return getPartType(type) != type; }

/// The element type and the dimensions of an array.
struct ArrayType {
  ElementType elementType = ElementType::F32;
  std::vector<int64_t> shape;

  /// Returns whether no dimension is negative and the size in bytes fits 63
  /// bits. The other members assume that.
  bool isValid() const;

  int64_t getNumElements() const;
  size_t getByteSize() const;

  /// Returns the type that holds such an array for each of `numDevices`. It has
  /// a leading dimension for them, unless there is only one.
  ArrayType stack(size_t numDevices) const;

  /// Returns HLO's spelling, such as "f32[2,3]".
  std::string str() const;

  bool operator==(const ArrayType &) const = default;
};

/// An array that owns its elements, stored row-major and little-endian.
class Array {
public:
  /// Makes an array of zeros.
  explicit Array(ArrayType type);

  const ArrayType &getType() const { return type; }
  size_t getByteSize() const { return bytes.size(); }
  std::byte *data() { return bytes.data(); }
  const std::byte *data() const { return bytes.data(); }

private:
  ArrayType type;
  std::vector<std::byte> bytes;
};

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_RUNTIME_ARRAY_H

//===- Array.cpp - Dense arrays in host memory ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/Array.h"

#include "HloGpu/Runtime/ElementTraits.h"

#include <bit>
#include <iterator>

namespace mlir::hlogpu::runtime {

static_assert(std::endian::native == std::endian::little,
              "arrays are copied to devices and files as they lie in memory");

const ElementTraits &getTraits(ElementType type) {
  using enum NonFinite;
  static constexpr ElementTraits table[] = {
      {"pred", 8, 'b'},
      {"s8", 8, 'i'},
      {"s16", 16, 'i'},
      {"s32", 32, 'i'},
      {"s64", 64, 'i'},
      {"u8", 8, 'u'},
      {"u16", 16, 'u'},
      {"u32", 32, 'u'},
      {"u64", 64, 'u'},
      {"f8e4m3fn", 8, 'f', 4, 3, 7, LastIsNan},
      {"f8e5m2", 8, 'f', 5, 2, 15},
      {"f16", 16, 'f', 5, 10, 15},
      {"bf16", 16, 'f', 8, 7, 127},
      {"f32", 32, 'f', 8, 23, 127},
      {"f64", 64, 'f', 11, 52, 1023},
      {"c64", 64, 'c'},
      {"c128", 128, 'c'},
      {"s2", 2, 'i'},
      {"s4", 4, 'i'},
      {"u2", 2, 'u'},
      {"u4", 4, 'u'},
      {"f4e2m1fn", 4, 'f', 2, 1, 1, None},
      {"f8e3m4", 8, 'f', 3, 4, 3},
      {"f8e4m3", 8, 'f', 4, 3, 7},
      {"f8e4m3fnuz", 8, 'f', 4, 3, 8, NegativeZeroIsNan},
      {"f8e4m3b11fnuz", 8, 'f', 4, 3, 11, NegativeZeroIsNan},
      {"f8e5m2fnuz", 8, 'f', 5, 2, 16, NegativeZeroIsNan},
      {"f8e8m0fnu", 8, 'f', 8, 0, 127, LastIsNan},
  };
  static_assert(std::size(table) == numElementTypes);
  return table[static_cast<size_t>(type)];
}

size_t getByteWidth(ElementType type) { return getTraits(type).getBytes(); }

std::string_view getName(ElementType type) { return getTraits(type).name; }

ElementType getPartType(ElementType type) {
  if (type == ElementType::C64)
    return ElementType::F32;
  return type == ElementType::C128 ? ElementType::F64 : type;
}

bool ArrayType::isValid() const {
  auto bytes = static_cast<int64_t>(getByteWidth(elementType));
  for (int64_t size : shape)
    if (size < 0 || (size > 0 && __builtin_mul_overflow(bytes, size, &bytes)))
      return false;
  return true;
}

int64_t ArrayType::getNumElements() const {
  int64_t count = 1;
  for (int64_t size : shape)
    count *= size;
  return count;
}

size_t ArrayType::getByteSize() const {
  return getNumElements() * getByteWidth(elementType);
}

ArrayType ArrayType::stack(size_t numDevices) const {
  ArrayType stacked = *this;
  if (numDevices > 1)
    stacked.shape.insert(stacked.shape.begin(), numDevices);
  return stacked;
}

std::string ArrayType::str() const {
  std::string text = std::string(getName(elementType)) + '[';
  for (size_t i = 0; i < shape.size(); ++i)
    text.append(i ? "," : "").append(std::to_string(shape[i]));
  return text + ']';
}

Array::Array(ArrayType type)
    : type(std::move(type)), bytes(this->type.getByteSize()) {}

} // namespace mlir::hlogpu::runtime

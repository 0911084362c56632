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
  static constexpr ElementTraits table[] = {
      {"pred", 1, 'b'},         {"s8", 1, 'i'},
      {"s16", 2, 'i'},          {"s32", 4, 'i'},
      {"s64", 8, 'i'},          {"u8", 1, 'u'},
      {"u16", 2, 'u'},          {"u32", 4, 'u'},
      {"u64", 8, 'u'},          {"f8e4m3fn", 1, 'V', 4, 3},
      {"f8e5m2", 1, 'V', 5, 2}, {"f16", 2, 'f', 5, 10},
      {"bf16", 2, 'V', 8, 7},   {"f32", 4, 'f', 8, 23},
      {"f64", 8, 'f', 11, 52},  {"c64", 8, 'c'},
      {"c128", 16, 'c'}};
  static_assert(std::size(table) == numElementTypes);
  return table[static_cast<size_t>(type)];
}

size_t getByteWidth(ElementType type) { return getTraits(type).bytes; }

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

std::string ArrayType::str() const {
  std::string text = std::string(getName(elementType)) + '[';
  for (size_t i = 0; i < shape.size(); ++i)
    text.append(i ? "," : "").append(std::to_string(shape[i]));
  return text + ']';
}

Array::Array(ArrayType type)
    : type(std::move(type)), bytes(this->type.getByteSize()) {}

} // namespace mlir::hlogpu::runtime

//===- Elements.cpp - Arrays as numbers to compute with -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Elements.h"

#include "../Machine/NarrowFloat.h"
#include "llvm/ADT/APFloat.h"

#include <cstring>

using namespace mlir::hlogpu::runtime;
using llvm::APFloat;

template <typename Stored, typename Number, typename Convert = std::identity>
static void decodeAs(const std::byte *data, std::span<Number> values,
                     Convert convert = {}) {
  for (Number &value : values) {
    Stored stored;
    std::memcpy(&stored, data, sizeof(Stored));
    value = convert(stored);
    data += sizeof(Stored);
  }
}

template <typename Stored, typename Number, typename Convert = std::identity>
static void encodeAs(std::byte *data, std::span<const Number> values,
                     Convert convert = {}) {
  for (Number value : values) {
    auto stored = Stored(convert(value));
    std::memcpy(data, &stored, sizeof(Stored));
    data += sizeof(Stored);
  }
}

static const llvm::fltSemantics &getFloat8Semantics(ElementType type) {
  return type == ElementType::F8E5M2 ? APFloat::Float8E5M2()
                                     : APFloat::Float8E4M3FN();
}

template <typename Number>
static void decodeIntegers(ElementType type, const std::byte *data,
                           std::span<Number> values) {
  switch (type) {
  case ElementType::S8:
    return decodeAs<int8_t>(data, values);
  case ElementType::S16:
    return decodeAs<int16_t>(data, values);
  case ElementType::S32:
    return decodeAs<int32_t>(data, values);
  case ElementType::S64:
    return decodeAs<int64_t>(data, values);
  case ElementType::U16:
    return decodeAs<uint16_t>(data, values);
  case ElementType::U32:
    return decodeAs<uint32_t>(data, values);
  case ElementType::U64:
    return decodeAs<uint64_t>(data, values);
  default:
    assert(getByteWidth(type) == 1 && host::isInteger(type));
    return decodeAs<uint8_t>(data, values);
  }
}

void host::decode(ElementType type, const std::byte *data,
                  std::span<uint64_t> values) {
  decodeIntegers(type, data, values);
}

void host::decode(ElementType type, const std::byte *data,
                  std::span<double> values) {
  switch (type) {
  case ElementType::F8E4M3FN:
  case ElementType::F8E5M2:
    return decodeAs<uint8_t>(data, values, [&](uint8_t bits) {
      return APFloat(getFloat8Semantics(type), llvm::APInt(8, bits))
          .convertToDouble();
    });
  case ElementType::F16:
    return decodeAs<uint16_t>(data, values, Half::widen);
  case ElementType::BF16:
    return decodeAs<uint16_t>(data, values, Bfloat::widen);
  case ElementType::F32:
    return decodeAs<float>(data, values);
  case ElementType::F64:
    return decodeAs<double>(data, values);
  default:
    return decodeIntegers(type, data, values);
  }
}

void host::decode(ElementType type, const std::byte *data,
                  std::span<Complex> values) {
  decode(getPartType(type), data,
         {reinterpret_cast<double *>(values.data()), 2 * values.size()});
}

void host::encode(ElementType type, std::byte *data,
                  std::span<const uint64_t> values) {
  if (type == ElementType::Pred)
    return encodeAs<bool>(data, values);
  switch (getByteWidth(type)) {
  case 1:
    return encodeAs<uint8_t>(data, values);
  case 2:
    return encodeAs<uint16_t>(data, values);
  case 4:
    return encodeAs<uint32_t>(data, values);
  default:
    return encodeAs<uint64_t>(data, values);
  }
}

void host::encode(ElementType type, std::byte *data,
                  std::span<const double> values) {
  switch (type) {
  case ElementType::F16:
    return encodeAs<uint16_t>(
        data, values, [](double x) { return Half::round(roundToOdd(x)); });
  case ElementType::BF16:
    return encodeAs<uint16_t>(
        data, values, [](double x) { return Bfloat::round(roundToOdd(x)); });
  case ElementType::F32:
    return encodeAs<float>(data, values);
  case ElementType::F64:
    return encodeAs<double>(data, values);
  default:
    assert(getByteWidth(type) == 1 && !isInteger(type));
    return encodeAs<uint8_t>(data, values, [&](double value) {
      APFloat narrow(value);
      bool inexact;
      narrow.convert(getFloat8Semantics(type), APFloat::rmNearestTiesToEven,
                     &inexact);
      return narrow.bitcastToAPInt().getZExtValue();
    });
  }
}

void host::encode(ElementType type, std::byte *data,
                  std::span<const Complex> values) {
  encode(getPartType(type), data,
         {reinterpret_cast<const double *>(values.data()), 2 * values.size()});
}

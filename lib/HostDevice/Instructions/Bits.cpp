//===- Bits.cpp - Moves, logic, shifts and bit fields ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Instructions.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;
using ptx::Type;

template <typename T>
static constexpr uint32_t kBits = 8 * sizeof(T);

/// `mov` also packs and unpacks vectors.
static void decodeMove(Decoder &decoder) {
  Type type = decoder.takeType();
  unsigned bits = type.getTotalBits();
  auto getLength = [&](unsigned index) -> unsigned {
    size_t length = decoder.getOperand(index).elements.size();
    return (length == 2 || length == 4) && bits / length >= 8 ? length : 1;
  };
  auto getPart = [&](unsigned length) {
    return length == 1 ? type : Type{Type::Bits, uint8_t(bits / length)};
  };
  unsigned results = getLength(0), sources = getLength(1);
  Register value = decoder.builder.pack(
      decoder.readElements(1, sources, getPart(sources)), bits);
  decoder.writeElements(0, getPart(results),
                        decoder.builder.unpack(value, bits, results));
}

template <typename Operation>
static void decodeLogic(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.computeElements(type, 2, onBits(type, []<typename T>(T x, T y) {
                            return Operation()(x, y);
                          }));
}

static void decodeNot(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.computeElements(
      type, 1,
      type == kPredicate ? [](bool x) { return !x; }
                         : onBits(type, []<typename T>(T x) { return ~x; }));
}

/// Bit `4 * x + 2 * y + z` of the table gives the result for those inputs.
static void decodeLookUpTable(Decoder &decoder) {
  decoder.expect("b32");
  decoder.compute(kU32, {kU32, kU32, kU32, kU32},
                  [](uint32_t x, uint32_t y, uint32_t z, uint32_t table) {
                    uint32_t result = 0;
                    for (unsigned row = 0; row < 8; ++row)
                      result |= -(table >> row & 1) & (row & 4 ? x : ~x) &
                                (row & 2 ? y : ~y) & (row & 1 ? z : ~z);
                    return result;
                  });
}

template <typename T>
static T shiftLeft(T x, uint32_t count) {
  return count < kBits<T> ? T(BitsOf<T>(x) << count) : 0;
}

/// A count beyond the width leaves only copies of the sign, if there is one.
template <typename T>
static T shiftRight(T x, uint32_t count) {
  if constexpr (std::is_signed_v<T>)
    return x >> std::min(count, kBits<T> - 1);
  else
    return count < kBits<T> ? x >> count : 0;
}

static void decodeShiftLeft(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.compute(type, {type, kU32},
                  onBits(type, []<typename T>(T x, uint32_t count) {
                    return shiftLeft(x, count);
                  }));
}

static void decodeShiftRight(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.compute(type, {type, kU32},
                  onIntegers(type, []<typename T>(T x, uint32_t count) {
                    return shiftRight(x, count);
                  }));
}

/// Reads a count of bits, which is clamped to 32 or wraps there.
static Register readCount(Decoder &decoder, unsigned index, bool wraps) {
  Register count = decoder.read(index, kU32);
  return wraps ? decoder.builder.apply([](uint32_t n) { return n % 32; }, count)
               : decoder.builder.apply(
                     [](uint32_t n) { return std::min(n, 32u); }, count);
}

static void decodeFunnelShift(Decoder &decoder) {
  decoder.expect("b32");
  LaneFunction directions[] = {
      [](uint32_t low, uint32_t high, uint32_t count) {
        return uint32_t((uint64_t(high) << 32 | low) << count >> 32);
      },
      [](uint32_t low, uint32_t high, uint32_t count) {
        return uint32_t((uint64_t(high) << 32 | low) >> count);
      }};
  LaneFunction shift = directions[decoder.expectOneOf({"l", "r"})];
  bool wraps = decoder.expectOneOf({"clamp", "wrap"});
  decoder.write(0, kU32,
                decoder.builder.apply(shift, {decoder.read(1, kU32),
                                              decoder.read(2, kU32),
                                              readCount(decoder, 3, wraps)}));
}

/// Returns the low `length` bits of `x`, extended as its type says.
template <typename T>
static T extend(T x, uint32_t length) {
  uint32_t unused = kBits<T> - std::min(length, kBits<T>);
  return length == 0 ? 0 : shiftRight(shiftLeft(x, unused), unused);
}

static void decodeExtend(Decoder &decoder) {
  Type type = decoder.takeType();
  bool wraps = decoder.expectOneOf({"clamp", "wrap"});
  LaneFunction function = onIntegers(
      type, []<typename T>(T x, uint32_t length) { return extend(x, length); });
  decoder.write(
      0, type,
      decoder.builder.apply(
          function, {decoder.read(1, type), readCount(decoder, 2, wraps)}));
}

static void decodeExtractField(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.compute(
      type, {type, kU32, kU32},
      onIntegers(type, []<typename T>(T x, uint8_t start, uint8_t length) {
        return extend(shiftRight(x, start), length);
      }));
}

static void decodeInsertField(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.compute(
      type, {type, type, kU32, kU32},
      onBits(type, []<typename T>(T field, T x, uint8_t start, uint8_t length) {
        T mask = shiftLeft(extend(~T(0), length), start);
        return (x & ~mask) | (shiftLeft(field, start) & mask);
      }));
}

/// Each nibble of the selector chooses one of 8 bytes, or that byte's sign.
static void decodePermute(Decoder &decoder) {
  decoder.expect("b32");
  decoder.compute(kU32, {kU32, kU32, kU32},
                  [](uint32_t low, uint32_t high, uint32_t selector) {
                    uint64_t bytes = uint64_t(high) << 32 | low;
                    uint32_t result = 0;
                    for (unsigned place = 0; place < 4; ++place) {
                      uint32_t choice = selector >> 4 * place;
                      int8_t byte = bytes >> 8 * (choice & 7);
                      result |= uint32_t(uint8_t(choice & 8 ? byte >> 7 : byte))
                                << 8 * place;
                    }
                    return result;
                  });
}

static void decodePopulationCount(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.compute(kU32, type, onBits(type, []<typename T>(T x) {
                    return std::popcount(x);
                  }));
}

static void decodeLeadingZeros(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.compute(kU32, type, onBits(type, []<typename T>(T x) {
                    return std::countl_zero(x);
                  }));
}

static void decodeReverse(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.compute(type, type, onBits(type, []<typename T>(T x) {
                    return llvm::reverseBits(x);
                  }));
}

void host::addBitInstructions(InstructionTable &table) {
  table["mov"] = decodeMove;
  table["and"] = decodeLogic<std::bit_and<>>;
  table["or"] = decodeLogic<std::bit_or<>>;
  table["xor"] = decodeLogic<std::bit_xor<>>;
  table["not"] = decodeNot;
  table["lop3"] = decodeLookUpTable;
  table["shl"] = decodeShiftLeft;
  table["shr"] = decodeShiftRight;
  table["shf"] = decodeFunnelShift;
  table["szext"] = decodeExtend;
  table["bfe"] = decodeExtractField;
  table["bfi"] = decodeInsertField;
  table["prmt"] = decodePermute;
  table["popc"] = decodePopulationCount;
  table["clz"] = decodeLeadingZeros;
  table["brev"] = decodeReverse;
}

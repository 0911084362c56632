//===- Integers.cpp - Integer arithmetic ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Instructions.h"

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;
using llvm::ArrayRef;
using ptx::Type;

static constexpr auto kAdd = []<typename T>(T x, T y) { return x + y; };
static constexpr auto kSubtract = []<typename T>(T x, T y) { return x - y; };

/// Decodes a sum or a difference of `x` and `y`, which takes in the carry flag
/// if its name ends in "c", and sets it with the modifier `cc`.
static void decodeSum(Decoder &decoder, Type type, bool subtracts, Register x,
                      Register y) {
  Builder &builder = decoder.builder;
  bool setsCarry = decoder.take("cc");
  bool takesCarry = decoder.getName().ends_with("c");
  LaneFunction combine =
      subtracts ? onBits(type, kSubtract) : onBits(type, kAdd);
  Register carry = takesCarry
                       ? builder.resize(builder.getCarry(), kU32, x.isWide)
                       : builder.getConstant(0, x.isWide);
  Register sum = builder.apply(combine, {x, y});
  if (takesCarry)
    sum = builder.apply(combine, {sum, carry});
  if (setsCarry) {
    LaneFunction overflows = onBits(type, []<typename T>(T x, T y, T carry) {
      return T(x + y) < x || T(x + y + carry) < carry;
    });
    LaneFunction borrows = onBits(type, []<typename T>(T x, T y, T carry) {
      return x < y || T(x - y) < carry;
    });
    builder.assign(
        builder.getCarry(),
        builder.apply(subtracts ? borrows : overflows, {x, y, carry}));
  }
  decoder.write(0, type, sum);
}

static void decodeAddOrSubtract(Decoder &decoder) {
  Type type = decoder.takeType();
  bool subtracts = decoder.getName().starts_with("sub");
  if (type.isPair)
    return decoder.computeElements(
        type, 2, subtracts ? onBits(type, kSubtract) : onBits(type, kAdd));
  Register x = decoder.read(1, type);
  decodeSum(decoder, type, subtracts, x, decoder.read(2, type));
}

/// The integer of twice the size of `T`.
template <typename T>
using Twice = std::conditional_t<
    sizeof(T) == 8,
    std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>,
    std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

/// Returns the product of the first two sources, and updates `type` to its own.
static Register decodeProduct(Decoder &decoder, Type &type) {
  Builder &builder = decoder.builder;
  Register factors[] = {decoder.read(1, type), decoder.read(2, type)};
  if (decoder.take("hi"))
    return builder.apply(onIntegers(type,
                                    []<typename T>(T x, T y) {
                                      return T(Twice<T>(x) * y >>
                                               8 * sizeof(T));
                                    }),
                         factors);
  if (type.bits < 64 && decoder.take("wide")) {
    for (Register &factor : factors)
      factor = builder.resize(factor, type, type.bits == 32);
    type.bits *= 2;
  } else {
    decoder.expect("lo");
  }
  return builder.apply(onBits(type, []<typename T>(T x, T y) { return x * y; }),
                       factors);
}

static void decodeMultiply(Decoder &decoder) {
  Type type = decoder.takeType();
  Register product = decodeProduct(decoder, type);
  decoder.write(0, type, product);
}

static void decodeMultiplyAdd(Decoder &decoder) {
  Type type = decoder.takeType();
  Register product = decodeProduct(decoder, type);
  decodeSum(decoder, type, /*subtracts=*/false, product, decoder.read(3, type));
}

/// PTX leaves division by zero open, and a CPU would trap on it.
template <typename T>
static T divide(T x, T y) {
  if (y == 0)
    return ~T(0);
  return std::is_signed_v<T> && y == T(-1) ? T(-BitsOf<T>(x)) : T(x / y);
}

static void decodeDivide(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.computeElements(type, 2, onIntegers(type, []<typename T>(T x, T y) {
                            return divide(x, y);
                          }));
}

static void decodeRemainder(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.computeElements(type, 2, onIntegers(type, []<typename T>(T x, T y) {
                            using Bits = BitsOf<T>;
                            return T(Bits(x) - Bits(divide(x, y)) * Bits(y));
                          }));
}

static void decodeNegate(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.computeElements(type, 1,
                          onBits(type, []<typename T>(T x) { return -x; }));
}

static void decodeAbsolute(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.computeElements(type, 1, onIntegers(type, []<typename T>(T x) {
                            return x > 0 ? x : T(-BitsOf<T>(x));
                          }));
}

static void decodeMinOrMax(Decoder &decoder) {
  Builder &builder = decoder.builder;
  Type type = decoder.takeType();
  bool rectifies = decoder.take("relu");
  LaneFunction least =
      onIntegers(type, []<typename T>(T x, T y) { return std::min(x, y); });
  LaneFunction most =
      onIntegers(type, []<typename T>(T x, T y) { return std::max(x, y); });
  decoder.buildElements(type, 2, [&](ArrayRef<Register> sources) {
    Register result =
        builder.apply(decoder.getName() == "min" ? least : most, sources);
    return rectifies
               ? builder.apply(most,
                               {result, builder.getConstant(0, result.isWide)})
               : result;
  });
}

void host::addIntegerInstructions(InstructionTable &table) {
  table["add"] = table["addc"] = table["sub"] = table["subc"] =
      decodeAddOrSubtract;
  table["mul"] = decodeMultiply;
  table["mad"] = table["madc"] = decodeMultiplyAdd;
  table["div"] = decodeDivide;
  table["rem"] = decodeRemainder;
  table["neg"] = decodeNegate;
  table["abs"] = decodeAbsolute;
  table["min"] = table["max"] = decodeMinOrMax;
}

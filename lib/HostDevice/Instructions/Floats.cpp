//===- Floats.cpp - Floating-point arithmetic -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A sum or a product of 16-bit floats is computed in f32, which has so many
// more digits that rounding twice does no harm. An approximate instruction
// gives the rounded exact value, since the GPU's own bits are not documented.
//
//===----------------------------------------------------------------------===//

#include "../Machine/NarrowFloat.h"
#include "Instructions.h"

#include <limits>

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;
using llvm::ArrayRef;
using ptx::Type;

/// Decodes `function` of `count` sources. In the mixed-precision forms, all but
/// the last have a second type.
static void decodeArithmetic(Decoder &decoder, Type type, unsigned count,
                             LaneFunction function) {
  Type narrow = type == kF32 && decoder.peekType() ? decoder.takeType() : type;
  if (narrow != type && narrow.getTotalBits() != 16)
    decoder.refuse();
  FloatModifiers modifiers(decoder, type);
  decoder.buildElements(type, count, [&](ArrayRef<Register> sources) {
    llvm::SmallVector<Register> values;
    for (Register source : sources)
      values.push_back(
          modifiers.prepare(source, values.size() + 1 < count ? narrow : type));
    return modifiers.finish(modifiers.round(function, values));
  });
}

template <typename Lambda>
static void decodeArithmetic(Decoder &decoder, unsigned count, Lambda lambda) {
  Type type = decoder.takeType();
  decodeArithmetic(decoder, type, count, onFloats(type, lambda));
}

/// Returns `x * y + z` rounded to odd, for factors whose product is exact.
static float multiplyAddToOdd(double x, double y, double z) {
  double product = x * y, sum = product + z;
  // Knuth's two-sum gives what the addition lost.
  double part = sum - product;
  double lost = (product - (sum - part)) + (z - part);
  if (std::isfinite(sum) && lost != 0 && std::bit_cast<uint64_t>(sum) % 2 == 0)
    sum = std::nextafter(sum, std::copysign(HUGE_VAL, lost));
  return roundToOdd(sum);
}

static void decodeMultiplyAdd(Decoder &decoder) {
  Type type = decoder.takeType();
  decodeArithmetic(
      decoder, type, 3,
      type.bits == 16
          ? [](float x, float y, float z) { return multiplyAddToOdd(x, y, z); }
          : onFloats(type, []<typename T>(T x, T y, T z) {
              return std::fma(x, y, z);
            }));
}

static void decodeDivide(Decoder &decoder) {
  // This form multiplies by a reciprocal, which it flushes.
  if (decoder.take("approx"))
    return decodeArithmetic(decoder, 2, []<typename T>(T x, T y) {
      return std::fabs(y) > 0x1p126 ? x * std::copysign(T(0), y) : x / y;
    });
  decoder.take("full");
  decodeArithmetic(decoder, 2, []<typename T>(T x, T y) { return x / y; });
}

/// Keeps the upper word of `x`, and flushes it.
static double coarsen(double x) {
  if (std::isnan(x))
    return std::bit_cast<double>(uint64_t(0x7fffffff) << 32);
  if (std::fabs(x) < std::numeric_limits<double>::min())
    return std::copysign(0.0, x);
  return std::bit_cast<double>(std::bit_cast<uint64_t>(x) >> 32 << 32);
}

/// Decodes a function of one source that has the modifier `approx`. On f64 with
/// `ftz`, it is only a first guess, from and to the upper word.
template <typename Lambda>
static void decodeApproximation(Decoder &decoder, Lambda) {
  decoder.expect("approx");
  if (decoder.peekType() == kF64 && decoder.take("ftz"))
    return decodeArithmetic(decoder, decoder.takeType(), 1, [](double x) {
      return coarsen(Lambda()(coarsen(x)));
    });
  decodeArithmetic(decoder, 1, []<typename T>(T x) { return T(Lambda()(x)); });
}

static void decodeReciprocal(Decoder &decoder) {
  if (decoder.has("approx"))
    return decodeApproximation(decoder, [](double x) { return 1 / x; });
  decodeArithmetic(decoder, 1, []<typename T>(T x) { return 1 / x; });
}

/// -0 is less than +0. A NaN loses to a number, unless it `propagates`.
template <bool IsMaximum, typename T>
static T choose(T x, T y, bool propagates) {
  bool isLess = x < y || (x == y && std::signbit(x));
  bool takesFirst = std::isnan(x)   ? propagates
                    : std::isnan(y) ? !propagates
                                    : isLess != IsMaximum;
  return takesFirst ? x : y;
}

template <bool IsMaximum>
static void decodeMinOrMax(Decoder &decoder) {
  Builder &builder = decoder.builder;
  Type type = decoder.takeType();
  Register propagates = builder.getConstant(decoder.take("NaN"));
  LaneFunction function = onFloats(type, []<typename T>(T x, T y, bool nan) {
    return choose<IsMaximum>(x, y, nan);
  });
  FloatModifiers modifiers(decoder, type);
  unsigned count = decoder.getNumOperands() == 4 ? 3 : 2;
  decoder.buildElements(type, count, [&](ArrayRef<Register> sources) {
    Register result = modifiers.prepare(sources.front(), type);
    for (Register source : sources.drop_front())
      result = builder.apply(
          function, {result, modifiers.prepare(source, type), propagates});
    return modifiers.finish(result);
  });
}

static void decodeCopySign(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.computeElements(type, 2, onBits(type, []<typename T>(T sign, T x) {
                            constexpr T magnitude = ~T(0) >> 1;
                            return (sign & ~magnitude) | (x & magnitude);
                          }));
}

void host::addFloatInstructions(InstructionTable &table) {
  table["add"] = [](Decoder &decoder) {
    decodeArithmetic(decoder, 2, []<typename T>(T x, T y) { return x + y; });
  };
  table["sub"] = [](Decoder &decoder) {
    decodeArithmetic(decoder, 2, []<typename T>(T x, T y) { return x - y; });
  };
  table["mul"] = [](Decoder &decoder) {
    decodeArithmetic(decoder, 2, []<typename T>(T x, T y) { return x * y; });
  };
  table["fma"] = table["mad"] = decodeMultiplyAdd;
  table["div"] = decodeDivide;
  table["rcp"] = decodeReciprocal;
  table["sqrt"] = [](Decoder &decoder) {
    decoder.take("approx");
    decodeArithmetic(decoder, 1, []<typename T>(T x) { return std::sqrt(x); });
  };
  table["min"] = decodeMinOrMax</*IsMaximum=*/false>;
  table["max"] = decodeMinOrMax</*IsMaximum=*/true>;
  table["copysign"] = decodeCopySign;

  // Unlike LLVM's, these two need not change the sign of a NaN.
  table["abs"] = [](Decoder &decoder) {
    decodeArithmetic(decoder, 1, []<typename T>(T x) {
      return std::isnan(x) ? x : std::fabs(x);
    });
  };
  table["neg"] = [](Decoder &decoder) {
    decodeArithmetic(decoder, 1,
                     []<typename T>(T x) { return std::isnan(x) ? x : -x; });
  };

  table["rsqrt"] = [](Decoder &decoder) {
    decodeApproximation(decoder, [](double x) { return 1 / std::sqrt(x); });
  };
  table["ex2"] = [](Decoder &decoder) {
    decodeApproximation(decoder, [](double x) { return std::exp2(x); });
  };
  table["lg2"] = [](Decoder &decoder) {
    decodeApproximation(decoder, [](double x) { return std::log2(x); });
  };
  table["sin"] = [](Decoder &decoder) {
    decodeApproximation(decoder, [](double x) { return std::sin(x); });
  };
  table["cos"] = [](Decoder &decoder) {
    decodeApproximation(decoder, [](double x) { return std::cos(x); });
  };
  table["tanh"] = [](Decoder &decoder) {
    decodeApproximation(decoder, [](double x) { return std::tanh(x); });
  };
}

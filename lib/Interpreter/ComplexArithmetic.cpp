//===- ComplexArithmetic.cpp - Ops on complex numbers ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Sums and products are those of their parts. Other functions are computed in
// long double, whose range keeps the steps in between from overflowing.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include "HloGpu/Dialect/HloGpuOps.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::interpreter;

using Wide = std::complex<long double>;
using Unary = Wide (*)(const Wide &);
using Binary = Wide (*)(const Wide &, const Wide &);

static constexpr long double kLn2 = std::numbers::ln2_v<long double>;

static Wide getSign(const Wide &z) { return z == 0.0L ? z : z / std::abs(z); }

static Wide getExponentialMinusOne(const Wide &z) {
  if (!(std::abs(z.real()) < 1))
    return std::exp(z) - 1.0L;
  long double halfSine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * halfSine * halfSine,
          std::exp(z.real()) * std::sin(z.imag())};
}

static Wide getLogPlusOne(const Wide &z) {
  if (!(std::abs(z) < 0.5L))
    return std::log(z + 1.0L);
  long double a = z.real(), b = z.imag();
  return {std::log1p(a * (2 + a) + b * b) / 2, std::atan2(b, 1 + a)};
}

/// Returns the schoolbook product, without the library's rescue of infinities.
static Wide multiply(const Wide &z, const Wide &w) {
  return {z.real() * w.real() - z.imag() * w.imag(),
          z.real() * w.imag() + z.imag() * w.real()};
}

static Wide multiplyRepeatedly(const Wide &base, int count) {
  if (count == 1)
    return base;
  Wide even = multiplyRepeatedly(multiply(base, base), count / 2);
  return count % 2 ? multiply(base, even) : even;
}

static Wide exponentiate(const Wide &base, const Wide &exponent) {
  if (exponent == 0.0L || base == 1.0L)
    return 1;
  if (base == 0.0L && exponent.real() > 0)
    return 0;
  // numpy multiplies for these exponents.
  if (long double count = std::abs(exponent.real());
      exponent.imag() == 0 && count == std::floor(count) && count < 100) {
    Wide product = multiplyRepeatedly(base, int(count));
    return exponent.real() < 0 ? 1.0L / product : product;
  }
  return std::exp(exponent * std::log(base));
}

static Wide getAngle(const Wide &y, const Wide &x) {
  const Wide i(0, 1);
  return -i * std::log((x + i * y) / std::sqrt(x * x + y * y));
}

static Unary getUnary(StringRef name) {
  return llvm::StringSwitch<Unary>(name)
      .Case(CosineOp::getOperationName(), std::cos)
      .Case(Exp2Op::getOperationName(),
            [](const Wide &z) { return std::exp(z * kLn2); })
      .Case(ExponentialMinusOneOp::getOperationName(), getExponentialMinusOne)
      .Case(ExponentialOp::getOperationName(), std::exp)
      .Case(Log2Op::getOperationName(),
            [](const Wide &z) { return std::log(z) / kLn2; })
      .Case(LogOp::getOperationName(), std::log)
      .Case(LogPlusOneOp::getOperationName(), getLogPlusOne)
      .Case(LogisticOp::getOperationName(),
            [](const Wide &z) { return 1.0L / (1.0L + std::exp(-z)); })
      .Case(NegateOp::getOperationName(), [](const Wide &z) { return -z; })
      .Case(RsqrtOp::getOperationName(),
            [](const Wide &z) { return 1.0L / std::sqrt(z); })
      .Case(SignOp::getOperationName(), getSign)
      .Case(SineOp::getOperationName(), std::sin)
      .Case(SqrtOp::getOperationName(), std::sqrt)
      .Case(TanOp::getOperationName(), std::tan)
      .Case(TanhOp::getOperationName(), std::tanh)
      .Default(nullptr);
}

static Binary getBinary(StringRef name) {
  return llvm::StringSwitch<Binary>(name)
      .Case(Atan2Op::getOperationName(), getAngle)
      .Case(DivideOp::getOperationName(),
            [](const Wide &x, const Wide &y) { return x / y; })
      .Case(PowerOp::getOperationName(), exponentiate)
      .Default(nullptr);
}

/// Returns the binary op `name`, applied to each part alone.
static ElementFunction getPartwise(StringRef name, const Format &part) {
  return [onPart = getFloatArithmetic(name, part),
          &part](std::byte *y, const std::byte *const *x) {
    const std::byte *imaginary[] = {x[0] + part.bytes, x[1] + part.bytes};
    onPart(y, x);
    onPart(y + part.bytes, imaginary);
  };
}

static bool hasNan(Complex z) {
  return std::isnan(z.real()) || std::isnan(z.imag());
}

static bool isLess(Complex x, Complex y) {
  return x.real() == y.real() ? x.imag() < y.imag() : x.real() < y.real();
}

/// Returns `maximum` or `minimum`. Equal operands, and two with a NaN, are
/// taken part by part, so that their order does not matter.
static ElementFunction getExtremum(StringRef name, const Format &format) {
  return [isMaximum = name == MaximumOp::getOperationName(),
          partwise = getPartwise(name, format.getPart()),
          &format](std::byte *y, const std::byte *const *x) {
    Complex a = format.loadComplex(x[0]), b = format.loadComplex(x[1]);
    if (a == b || (hasNan(a) && hasNan(b)))
      return partwise(y, x);
    bool takesB = !hasNan(a) && (hasNan(b) || isLess(a, b) == isMaximum);
    format.storeComplex(y, takesB ? b : a);
  };
}

/// Returns the schoolbook product, whose four terms are each rounded.
static ElementFunction getProduct(const Format &format) {
  return [&format](std::byte *y, const std::byte *const *x) {
    auto multiply = [&part = format.getPart()](double a, double b) {
      ElementBytes rounded;
      part.storeFloat(rounded.data(), a * b);
      return part.loadFloat(rounded.data());
    };
    Complex a = format.loadComplex(x[0]), b = format.loadComplex(x[1]);
    format.storeComplex(
        y, {multiply(a.real(), b.real()) - multiply(a.imag(), b.imag()),
            multiply(a.real(), b.imag()) + multiply(a.imag(), b.real())});
  };
}

ElementFunction interpreter::getComplexArithmetic(StringRef name,
                                                  const Format &format) {
  if (name == AddOp::getOperationName() ||
      name == SubtractOp::getOperationName())
    return getPartwise(name, format.getPart());
  if (name == MaximumOp::getOperationName() ||
      name == MinimumOp::getOperationName())
    return getExtremum(name, format);
  if (name == MultiplyOp::getOperationName())
    return getProduct(format);
  if (Binary binary = getBinary(name))
    return [binary, &format](std::byte *y, const std::byte *const *x) {
      format.storeComplex(y, Complex(binary(format.loadComplex(x[0]),
                                            format.loadComplex(x[1]))));
    };
  if (Unary unary = getUnary(name))
    return [unary, &format](std::byte *y, const std::byte *const *x) {
      format.storeComplex(y, Complex(unary(format.loadComplex(x[0]))));
    };
  return nullptr;
}

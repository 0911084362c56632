//===- Number.cpp - Real and complex arithmetic alike ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Number.h"

#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::hlogpu::solver {

static Number mapParts(Number x, function_ref<Expr(Expr)> function) {
  Number result = function(x.re);
  if (x.im)
    result.im = function(*x.im);
  return result;
}

Number Number::getConstant(double value) const {
  Number constant = re.getConstant(value);
  if (im)
    constant.im = re.getConstant(std::isnan(value) ? value : 0);
  return constant;
}

Number Number::operator-() const {
  return mapParts(*this, [](Expr part) { return -part; });
}

Number Number::operator+(Number y) const {
  if (im && y.im)
    return {re + y.re, *im + *y.im};
  return {re + y.re, im ? im : y.im};
}

Number Number::operator*(Number y) const {
  if (!im && y.im)
    return y * *this;
  Number product = mapParts(*this, [&](Expr part) { return part * y.re; });
  if (!y.im)
    return product;
  return {fma(-*im, *y.im, product.re), fma(re, *y.im, *product.im)};
}

Number Number::operator/(Number y) const {
  if (!y.im)
    return mapParts(*this, [&](Expr part) { return part / y.re; });
  Expr reciprocal = Scale(getLargestPart(y)).reciprocal;
  y = y * reciprocal;
  return *this * conjugate(y) / addSquare(y, re.getConstant(0)) * reciprocal;
}

Number multiplyAdd(Number x, Number y, Number sum) {
  if (!x.im)
    std::swap(x, y);
  sum.re = fma(x.re, y.re, sum.re);
  if (x.im)
    sum.im = fma(*x.im, y.re, sum.getImaginary());
  if (!y.im)
    return sum;
  return {fma(-*x.im, *y.im, sum.re), fma(x.re, *y.im, *sum.im)};
}

Number conjugate(Number x) { return x.im ? Number(x.re, -*x.im) : x; }

Number choose(Expr condition, Number onTrue, Number onFalse) {
  Number chosen = select(condition, onTrue.re, onFalse.re);
  if (onTrue.im || onFalse.im) {
    Expr im = onTrue.getImaginary();
    chosen.im = select(condition, im, onFalse.getImaginary());
  }
  return chosen;
}

Expr isZero(Number x) { return getPivotSize(x) == 0; }

Expr squareRoot(Expr x) { return x.apply<math::SqrtOp>(); }

Expr addSquare(Number x, Expr sum) {
  sum = fma(x.re, x.re, sum);
  return x.im ? fma(*x.im, *x.im, sum) : sum;
}

Expr getLargestPart(Number x) {
  Expr size = abs(x.re);
  return x.im ? max(size, abs(*x.im)) : size;
}

Expr getPivotSize(Number x) {
  Expr size = abs(x.re);
  return x.im ? size + abs(*x.im) : size;
}

Expr getMagnitude(Number x) {
  if (!x.im)
    return abs(x.re);
  Scale scale(getLargestPart(x));
  Expr zero = x.re.getConstant(0);
  return squareRoot(addSquare(x * scale.reciprocal, zero)) * scale.power;
}

Number getPhase(Number x) {
  Number one = x.getConstant(1);
  if (!x.im)
    return select(x.re < 0, -1, one.re);
  x = x * Scale(getLargestPart(x)).reciprocal;
  Expr size = squareRoot(addSquare(x, x.re.getConstant(0)));
  return choose(size == 0, one, x / size);
}

Scale::Scale(Expr magnitude) : power(magnitude), reciprocal(magnitude) {
  auto getBits = [&](double number) {
    return magnitude.getConstant(number).toBits();
  };
  double least = getLeastNormal(magnitude);
  Expr bits = magnitude.toBits();
  bits = bits & getBits(scalar::kInfinity);
  bits = max(bits, getBits(least));
  bits = min(bits, getBits(1 / least));
  power = magnitude.wrap(bits.fromBits(magnitude.getType()).getValue());
  reciprocal = magnitude.wrap(
      (getBits(1) * 2 - bits).fromBits(magnitude.getType()).getValue());
}

double getEpsilon(Expr x) {
  return x.getType().isF32() ? std::numeric_limits<float>::epsilon()
                             : std::numeric_limits<double>::epsilon();
}

double getLeastNormal(Expr x) {
  return x.getType().isF32() ? std::numeric_limits<float>::min()
                             : std::numeric_limits<double>::min();
}

} // namespace mlir::hlogpu::solver

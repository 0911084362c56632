//===- Complex.cpp - Pointwise ops on complex numbers ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The formulas overflow only where the result does, respect the sign of zero on
// branch cuts, and follow Annex G of the C standard on infinities and NaNs.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "Families.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numbers>

namespace mlir::hlogpu::scalar {

Complex Complex::split(Expr z) {
  // Hardware approximations lack the range that the formulas rely on.
  z = z.asStrict();
  return {z.apply<complex::ReOp>(), z.apply<complex::ImOp>()};
}

Expr Complex::join() const {
  return re.wrap(complex::CreateOp::create(re.getBuilder(),
                                           ComplexType::get(re.getType()),
                                           re.getValue(), im.getValue()));
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

static Complex operator-(Complex z) { return {-z.re, -z.im}; }
static Complex operator+(Complex z, Complex w) {
  return {z.re + w.re, z.im + w.im};
}
static Complex operator-(Complex z, Complex w) {
  return {z.re - w.re, z.im - w.im};
}
static Complex operator*(Complex z, Complex w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}
static Complex operator*(Complex z, Expr x) { return {z.re * x, z.im * x}; }
static Complex operator/(Complex z, Expr x) { return {z.re / x, z.im / x}; }

static Complex timesI(Complex z) { return {-z.im, z.re}; }
static Complex overI(Complex z) { return {z.im, -z.re}; }
static Complex conjugate(Complex z) { return {z.re, -z.im}; }

/// Returns a constant of the type of `model`.
static Complex getConstant(Complex model, double re, double im = 0) {
  return {model.re.getConstant(re), model.re.getConstant(im)};
}

static Complex select(Expr condition, Complex z, Complex w) {
  return {select(condition, z.re, w.re), select(condition, z.im, w.im)};
}

static Expr isZero(Complex z) { return (z.re == 0) & (z.im == 0); }
static Expr isInfinite(Complex z) {
  return isInfinite(z.re) | isInfinite(z.im);
}
static Expr isFinite(Complex z) { return isFinite(z.re) & isFinite(z.im); }

/// Return the larger and the smaller magnitude of the two parts.
static Expr getMajor(Complex z) { return max(abs(z.re), abs(z.im)); }
static Expr getMinor(Complex z) { return min(abs(z.re), abs(z.im)); }

/// Returns the minor magnitude over the major one, or 0 if that is no number.
static Expr getAspect(Complex z) {
  Expr ratio = getMinor(z) / getMajor(z);
  return select(isNan(ratio), 0, ratio);
}

static Expr getMagnitude(Complex z) {
  Expr aspect = getAspect(z);
  return select(isInfinite(z), kInfinity,
                getMajor(z) * (1 + aspect * aspect).apply<math::SqrtOp>());
}

/// Returns a power of 4 that takes `z` away from overflow and from denormals.
static Expr getSafeScale(Complex z) {
  Expr major = getMajor(z);
  bool single = major.getType().isF32();
  double huge = single ? 0x1p124 : 0x1p1020,
         tiny = single ? 0x1p-100 : 0x1p-960;
  double boost = single ? 0x1p48 : 0x1p108;
  return select(major > huge, 0x1p-4,
                select(major < tiny, boost, major.getConstant(1.0)));
}

/// Returns the direction of an infinite `z`, with parts of magnitude 0 or 1.
static Complex getDirection(Complex z) {
  auto box = [](Expr x) {
    return copySign(select(isInfinite(x), 1, x.getConstant(0.0)), x);
  };
  return {box(z.re), box(z.im)};
}

/// Divides by Smith's method, which never squares the divisor.
static Complex divideFinite(Complex z, Complex w) {
  Expr zScale = getSafeScale(z), wScale = getSafeScale(w);
  z = z * zScale;
  w = w * wScale;
  Expr steep = abs(w.re) < abs(w.im);
  z = select(steep, overI(z), z);
  w = select(steep, overI(w), w);
  Expr ratio = w.im / w.re;
  Complex numerator{z.re + z.im * ratio, z.im - z.re * ratio};
  return numerator / (w.re + w.im * ratio) * (wScale / zScale);
}

static Complex operator/(Complex z, Complex w) {
  Complex quotient = divideFinite(z, w), special = quotient;
  Expr infinity = z.re.getConstant(kInfinity), zero = z.re.getConstant(0.0);
  special = select(isFinite(z) & isInfinite(w),
                   z * conjugate(getDirection(w)) * zero, special);
  special = select(isInfinite(z) & isFinite(w),
                   getDirection(z) * conjugate(w) * infinity, special);
  special = select(isZero(w), z * copySign(infinity, w.re), special);
  return select(isNan(quotient.re) & isNan(quotient.im), special, quotient);
}

static Complex sign(Complex z) {
  Complex scaled = z * getSafeScale(z);
  return select(isZero(z), z, scaled / getMagnitude(scaled));
}

/// Orders by real parts first.
static Expr compare(Direction direction, Complex z, Complex w) {
  return select(z.re == w.re, compare(direction, z.im, w.im),
                compare(direction, z.re, w.re));
}

/// Returns the operand that alone has a NaN, or that lies in `direction` from
/// the other. A tie is settled part by part, so their order does not matter.
static Complex pick(Direction direction, Complex z, Complex w) {
  auto hasNan = [](Complex x) { return isNan(x.re) | isNan(x.im); };
  auto wins = [&](Complex x, Complex y) {
    return ~hasNan(y) & (hasNan(x) | compare(direction, x, y));
  };
  auto settle = direction == Direction::GT ? max : min;
  Complex tie = {settle(z.re, w.re), settle(z.im, w.im)};
  Complex rest = select(wins(w, z), w, tie);
  return select(wins(z, w), z, rest);
}

//===----------------------------------------------------------------------===//
// Roots
//===----------------------------------------------------------------------===//

static Complex squareRoot(Complex z) {
  Expr scale = getSafeScale(z);
  Complex scaled = z * scale;
  Expr major =
      ((abs(scaled.re) + getMagnitude(scaled)) * 0.5).apply<math::SqrtOp>() /
      scale.apply<math::SqrtOp>();
  Expr minor = select(isZero(z), 0, abs(z.im) / (2 * major));
  Complex root = select(z.re < 0, Complex{minor, copySign(major, z.im)},
                        Complex{major, copySign(minor, z.im)});
  return select(isInfinite(z.im), Complex{abs(z.im), z.im}, root);
}

static Complex reciprocalSquareRoot(Complex z) {
  return getConstant(z, 1) / squareRoot(z);
}

//===----------------------------------------------------------------------===//
// Exponentials and logarithms
//===----------------------------------------------------------------------===//

static Expr sine(Expr x) { return x.apply<math::SinOp>(); }
static Expr cosine(Expr x) { return x.apply<math::CosOp>(); }

/// Returns `factor * growth`. Where `growth` overflowed, it is taken to be
/// `weight * Exp(exponent)`, which a small factor may bring back into range.
template <typename Exp = math::ExpOp>
static Expr multiplyByGrowth(Expr factor, Expr growth, Term weight,
                             Expr exponent) {
  Expr root = (exponent * 0.5).apply<Exp>();
  Expr product = select(isInfinite(growth), factor * root * weight * root,
                        factor * growth);
  return select((factor == 0) & ~isFinite(growth), factor * copySign(1, growth),
                product);
}

/// Returns the number with the magnitude `Exp(z.re)` and the angle `z.im`.
template <typename Exp = math::ExpOp>
static Complex exponential(Complex z) {
  Expr growth = z.re.apply<Exp>();
  Complex result{multiplyByGrowth<Exp>(cosine(z.im), growth, 1, z.re),
                 multiplyByGrowth<Exp>(sine(z.im), growth, 1, z.re)};
  // Without an angle, only a magnitude of zero or infinity is left.
  Complex limit{growth, growth * 0};
  return select(isInfinite(z.re) & ~isFinite(z.im), limit, result);
}

static Complex exponentialMinusOne(Complex z) {
  Complex plain = exponential(z);
  Expr halfSine = sine(z.im * 0.5);
  Expr nearZero =
      z.re.apply<math::ExpM1Op>() * cosine(z.im) - 2 * halfSine * halfSine;
  return {select(abs(z.re) < 1, nearZero, plain.re - 1), plain.im};
}

static Expr halfLogPlusOne(Expr x) { return 0.5 * x.apply<math::Log1pOp>(); }

/// Returns `x * x + y * y + sum`, with the rounding errors of the squares added
/// back, since the terms cancel near the unit circle.
static Expr addSquares(Expr x, Expr y, Expr sum) {
  Expr xx = x * x, yy = y * y;
  return ((sum + xx) + yy) + (fma(x, x, -xx) + fma(y, y, -yy));
}

static Complex logarithm(Complex z) {
  Expr major = getMajor(z), aspect = getAspect(z);
  Expr nearOne = (major > 0.7) & (major < 1.4);
  Expr excess =
      select(nearOne, addSquares(major, getMinor(z), major.getConstant(-1.0)),
             aspect * aspect);
  Expr re =
      select(nearOne, 0, major.apply<math::LogOp>()) + halfLogPlusOne(excess);
  return {select(isInfinite(z), kInfinity, re),
          z.im.apply<math::Atan2Op>(z.re)};
}

static Complex logarithmPlusOne(Complex z) {
  Complex plain = logarithm({z.re + 1, z.im});
  Expr nearZero = halfLogPlusOne(fma(z.re, z.re, fma(z.im, z.im, 2 * z.re)));
  return {select(getMajor(z) < 0.5, nearZero, plain.re), plain.im};
}

static Complex logistic(Complex z) {
  // Of two equal forms, take the one whose exponential cannot overflow.
  Expr negative = z.re < 0;
  Complex small = exponential(select(negative, z, -z));
  return select(negative, small, getConstant(z, 1)) /
         Complex{1 + small.re, small.im};
}

/// Returns `z` to the power of `count`, a whole number from 1 to 127.
static Complex multiplyRepeatedly(Complex z, Expr count) {
  Expr bits = count.castTo<arith::FPToSIOp>(count.getBuilder().getI32Type());
  Complex product = z, square = z;
  for (int bit = 2; bit < 128; bit *= 2) {
    square = square * square;
    // Starting from 1 would make a NaN of an infinite part.
    Complex next = select((bits & (bit - 1)) == 0, square, product * square);
    product = select((bits & bit) != 0, next, product);
  }
  return product;
}

/// As numpy does, this multiplies for a whole exponent below 100, which keeps
/// infinities and exact results.
static Complex power(Complex z, Complex w) {
  Expr multiplies =
      (w.im == 0) & (w.re.apply<math::FloorOp>() == w.re) & (abs(w.re) < 100);
  Complex product = multiplyRepeatedly(z, select(multiplies, abs(w.re), 1));
  Complex result =
      select(multiplies, select(w.re < 0, getConstant(z, 1) / product, product),
             exponential(w * logarithm(z)));
  result = select(isZero(z) & (w.re > 0), getConstant(z, 0), result);
  return select(isZero(w) | ((z.re == 1) & (z.im == 0)), getConstant(z, 1),
                result);
}

//===----------------------------------------------------------------------===//
// Trigonometry
//===----------------------------------------------------------------------===//

/// Returns `(re * cosh(x), im * sinh(x))`. The factors come from an angle, so a
/// zero `sinh(x)` stays zero even where they are NaN.
static Complex scaleHyperbolically(Expr re, Expr im, Expr x) {
  Expr odd =
      multiplyByGrowth(im, x.apply<math::SinhOp>(), copySign(0.5, x), abs(x));
  return {multiplyByGrowth(re, x.apply<math::CoshOp>(), 0.5, abs(x)),
          select((x == 0) & isNan(im), x, odd)};
}

/// Returns `part`, or infinity where `z` has no angle but an infinite growth.
static Expr keepInfinity(Expr part, Complex z) {
  return select(~isFinite(z.re) & isInfinite(z.im), kInfinity, part);
}

static Complex sine(Complex z) {
  Complex result = scaleHyperbolically(sine(z.re), cosine(z.re), z.im);
  return {result.re, keepInfinity(result.im, z)};
}

static Complex cosine(Complex z) {
  Complex result = scaleHyperbolically(cosine(z.re), -sine(z.re), z.im);
  return {keepInfinity(result.re, z), result.im};
}

/// Uses Kahan's form, which does not cancel near the poles.
static Complex hyperbolicTangent(Complex z) {
  Expr tan = z.im.apply<math::TanOp>(), sinh = z.re.apply<math::SinhOp>();
  Expr secantSquared = 1 + tan * tan;
  Expr cosh = (1 + sinh * sinh).apply<math::SqrtOp>();
  Complex result = Complex{secantSquared * cosh * sinh, tan} /
                   (1 + secantSquared * sinh * sinh);
  result.re = select(z.re == 0, z.re, result.re);
  result.im = select(z.im == 0, z.im, result.im);

  // Past this, the real part rounds to 1.
  double saturation = z.re.getType().isF32() ? 11 : 22;
  Expr decay = (-2 * abs(z.re)).apply<math::ExpOp>();
  Expr tail = select(isFinite(z.im), 4 * tan / secantSquared, 0) * decay;
  Expr saturated =
      (abs(z.re) > saturation) & (isFinite(z.im) | isInfinite(z.re));
  return select(saturated, Complex{copySign(1, z.re), tail}, result);
}

static Complex arcTangent(Complex y, Complex x) {
  return overI(logarithm((x + timesI(y)) / squareRoot(x * x + y * y)));
}

static Complex emitComplexResult(Operation *op, ArrayRef<Complex> operands) {
  Complex z = operands.front(), w = operands.back();
  return TypeSwitch<Operation *, Complex>(op)
      .Case([&](NegateOp) { return -z; })
      .Case([&](SignOp) { return sign(z); })
      .Case([&](AddOp) { return z + w; })
      .Case([&](SubtractOp) { return z - w; })
      .Case([&](MultiplyOp) { return z * w; })
      .Case([&](DivideOp) { return z / w; })
      .Case([&](MaximumOp) { return pick(Direction::GT, z, w); })
      .Case([&](MinimumOp) { return pick(Direction::LT, z, w); })
      .Case([&](ClampOp) {
        return pick(Direction::LT, pick(Direction::GT, z, operands[1]), w);
      })
      .Case([&](PowerOp) { return power(z, w); })
      .Case([&](SqrtOp) { return squareRoot(z); })
      .Case([&](RsqrtOp) { return reciprocalSquareRoot(z); })
      .Case([&](ExponentialOp) { return exponential(z); })
      .Case([&](ExponentialMinusOneOp) { return exponentialMinusOne(z); })
      .Case([&](Exp2Op) {
        return exponential<math::Exp2Op>({z.re, z.im * std::numbers::ln2});
      })
      .Case([&](LogOp) { return logarithm(z); })
      .Case([&](Log2Op) {
        return logarithm(z) * z.re.getConstant(std::numbers::log2e);
      })
      .Case([&](LogPlusOneOp) { return logarithmPlusOne(z); })
      .Case([&](LogisticOp) { return logistic(z); })
      .Case([&](SineOp) { return sine(z); })
      .Case([&](CosineOp) { return cosine(z); })
      .Case([&](TanOp) { return overI(hyperbolicTangent(timesI(z))); })
      .Case([&](TanhOp) { return hyperbolicTangent(z); })
      .Case([&](Atan2Op) { return arcTangent(z, w); })
      .DefaultUnreachable("not a pointwise op on complex numbers");
}

Expr emitComplexOp(Operation *op, ArrayRef<Expr> operands) {
  SmallVector<Complex, 3> parts =
      llvm::map_to_vector<3>(operands, Complex::split);
  Complex z = parts.front();
  return TypeSwitch<Operation *, Expr>(op)
      .Case([&](RealOp) { return z.re; })
      .Case([&](ImagOp) { return z.im; })
      .Case([&](AbsOp) { return getMagnitude(z); })
      .Case(
          [&](CompareOp op) { return compare(op.getDirection(), z, parts[1]); })
      .Default(
          [&](Operation *) { return emitComplexResult(op, parts).join(); });
}

Expr multiplyAddComplex(Expr lhs, Expr rhs, Expr sum) {
  Complex z = Complex::split(lhs), w = Complex::split(rhs),
          s = Complex::split(sum);
  return Complex{fma(-z.im, w.im, fma(z.re, w.re, s.re)),
                 fma(z.im, w.re, fma(z.re, w.im, s.im))}
      .join();
}

} // namespace mlir::hlogpu::scalar

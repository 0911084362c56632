//===- Expr.h - Formulas that emit their own ops ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_SCALAR_EXPR_H
#define HLOGPU_LIB_CONVERSION_SCALAR_EXPR_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

#include <variant>

namespace mlir::hlogpu::scalar {

/// A scalar value that knows how to emit more ops, so that `x * x + 1` builds
/// what it says. A result inherits the signedness and the fast-math flags of
/// the first operand.
class Expr {
public:
  Expr(ImplicitLocOpBuilder &builder, Value value, bool isUnsigned = false,
       arith::FastMathFlags flags = arith::FastMathFlags::none)
      : builder(&builder), value(value), unsignedInteger(isUnsigned),
        flags(flags) {}

  ImplicitLocOpBuilder &getBuilder() const { return *builder; }
  Value getValue() const { return value; }
  Type getType() const { return value.getType(); }
  unsigned getWidth() const { return getType().getIntOrFloatBitWidth(); }
  bool isFloat() const { return isa<FloatType>(getType()); }
  bool isUnsigned() const { return unsignedInteger; }

  /// Returns whether hardware approximations may stand in for functions.
  bool isApproximate() const {
    return arith::bitEnumContainsAll(flags, arith::FastMathFlags::afn);
  }

  /// Return the same value, on which later ops work in another way.
  Expr asSigned() const { return {*builder, value, false, flags}; }
  Expr asUnsigned() const { return {*builder, value, true, flags}; }
  Expr asStrict() const { return {*builder, value, unsignedInteger}; }
  Expr asApproximate() const {
    return {*builder, value, false, flags | arith::FastMathFlags::afn};
  }

  /// Returns `other`, with the properties of this value.
  Expr wrap(Value other) const {
    return {*builder, other, unsignedInteger, flags};
  }

  /// Return constants of this value's type.
  Expr getConstant(double number) const;
  Expr getConstant(const APInt &number) const;

  /// Emits `Op` on this value and `others`.
  template <typename Op, typename... Others>
  Expr apply(Others... others) const {
    return finish(Op::create(*builder, value, others.value...));
  }

  /// Emits the cast `Op` to `type`, unless this value has that type.
  template <typename Op>
  Expr castTo(Type type) const {
    return type == getType() ? *this : wrap(Op::create(*builder, type, value));
  }

  /// Reinterprets a float as an unsigned integer, and an integer as `type`.
  Expr toBits() const;
  Expr fromBits(Type type) const { return castTo<arith::BitcastOp>(type); }

  /// Extends or truncates an integer to `width` bits.
  Expr resize(unsigned width) const;

private:
  Expr finish(Operation *op) const;

  ImplicitLocOpBuilder *builder;
  Value value;
  bool unsignedInteger;
  arith::FastMathFlags flags;
};

/// An operand in a formula: a value, or a number that takes the type of the
/// other operand.
class Term {
public:
  Term(Expr expr) : term(expr) {}
  Term(double number) : term(number) {}
  template <std::integral Integer>
  Term(Integer number) : term(static_cast<int64_t>(number)) {}

  /// Returns both terms as values. At least one of them is not a number.
  static std::pair<Expr, Expr> unify(Term lhs, Term rhs);

private:
  Expr like(Expr model) const;

  std::variant<Expr, double, int64_t> term;
};

/// Integer division and shifts are as undefined as they are in `arith`.
Expr operator+(Term lhs, Term rhs);
Expr operator-(Term lhs, Term rhs);
Expr operator*(Term lhs, Term rhs);
Expr operator/(Term lhs, Term rhs);
Expr operator%(Term lhs, Term rhs);
Expr operator&(Term lhs, Term rhs);
Expr operator|(Term lhs, Term rhs);
Expr operator^(Term lhs, Term rhs);
Expr operator<<(Term lhs, Term rhs);
Expr operator>>(Term lhs, Term rhs);
Expr operator-(Expr x);
Expr operator~(Expr x);

/// Only `!=` holds for a NaN.
Expr operator==(Term lhs, Term rhs);
Expr operator!=(Term lhs, Term rhs);
Expr operator<(Term lhs, Term rhs);
Expr operator<=(Term lhs, Term rhs);
Expr operator>(Term lhs, Term rhs);
Expr operator>=(Term lhs, Term rhs);

Expr select(Expr condition, Term onTrue, Term onFalse);

/// These propagate NaN, and order -0 below +0.
Expr max(Term lhs, Term rhs);
Expr min(Term lhs, Term rhs);

/// Returns `x * y + sum`, rounded once.
Expr fma(Expr x, Expr y, Expr sum);

Expr abs(Expr x);
Expr copySign(Term magnitude, Term sign);
Expr isNan(Expr x);
Expr isInfinite(Expr x);
Expr isFinite(Expr x);

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

} // namespace mlir::hlogpu::scalar

#endif // HLOGPU_LIB_CONVERSION_SCALAR_EXPR_H

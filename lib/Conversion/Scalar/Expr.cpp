//===- Expr.cpp - Formulas that emit their own ops ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expr.h"

#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::hlogpu::scalar {

Expr Expr::getConstant(double number) const {
  return wrap(arith::ConstantOp::create(
      *builder, builder->getFloatAttr(getType(), number)));
}

Expr Expr::getConstant(const APInt &number) const {
  return wrap(arith::ConstantOp::create(
      *builder,
      builder->getIntegerAttr(getType(), number.sextOrTrunc(getWidth()))));
}

Expr Expr::toBits() const {
  return castTo<arith::BitcastOp>(builder->getIntegerType(getWidth()))
      .asUnsigned();
}

Expr Expr::resize(unsigned width) const {
  Type type = builder->getIntegerType(width);
  if (width < getWidth())
    return castTo<arith::TruncIOp>(type);
  return unsignedInteger ? castTo<arith::ExtUIOp>(type)
                         : castTo<arith::ExtSIOp>(type);
}

Expr Expr::finish(Operation *op) const {
  if (flags != arith::FastMathFlags::none)
    if (auto relaxable = dyn_cast<arith::ArithFastMathInterface>(op))
      op->setAttr(relaxable.getFastMathAttrName(),
                  arith::FastMathFlagsAttr::get(op->getContext(), flags));
  return wrap(op->getResult(0));
}

Expr Term::like(Expr model) const {
  if (const auto *number = std::get_if<double>(&term))
    return model.getConstant(*number);
  if (const auto *number = std::get_if<int64_t>(&term))
    return model.isFloat()
               ? model.getConstant(static_cast<double>(*number))
               : model.getConstant(APInt(64, *number, /*isSigned=*/true));
  return std::get<Expr>(term);
}

std::pair<Expr, Expr> Term::unify(Term lhs, Term rhs) {
  Expr model = std::get<Expr>(
      std::holds_alternative<Expr>(lhs.term) ? lhs.term : rhs.term);
  return {lhs.like(model), rhs.like(model)};
}

/// Emits the one of three ops that suits the operands.
template <typename FloatOp, typename SignedOp = FloatOp,
          typename UnsignedOp = SignedOp>
static Expr emitBinary(Term lhs, Term rhs) {
  auto [x, y] = Term::unify(lhs, rhs);
  if (x.isFloat())
    return x.apply<FloatOp>(y);
  return x.isUnsigned() ? x.apply<UnsignedOp>(y) : x.apply<SignedOp>(y);
}

Expr operator+(Term lhs, Term rhs) {
  return emitBinary<arith::AddFOp, arith::AddIOp>(lhs, rhs);
}
Expr operator-(Term lhs, Term rhs) {
  return emitBinary<arith::SubFOp, arith::SubIOp>(lhs, rhs);
}
Expr operator*(Term lhs, Term rhs) {
  return emitBinary<arith::MulFOp, arith::MulIOp>(lhs, rhs);
}
Expr operator/(Term lhs, Term rhs) {
  return emitBinary<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(lhs, rhs);
}
Expr operator%(Term lhs, Term rhs) {
  return emitBinary<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(lhs, rhs);
}
Expr operator&(Term lhs, Term rhs) {
  return emitBinary<arith::AndIOp>(lhs, rhs);
}
Expr operator|(Term lhs, Term rhs) {
  return emitBinary<arith::OrIOp>(lhs, rhs);
}
Expr operator^(Term lhs, Term rhs) {
  return emitBinary<arith::XOrIOp>(lhs, rhs);
}
Expr operator<<(Term lhs, Term rhs) {
  return emitBinary<arith::ShLIOp>(lhs, rhs);
}
Expr operator>>(Term lhs, Term rhs) {
  return emitBinary<arith::ShRSIOp, arith::ShRSIOp, arith::ShRUIOp>(lhs, rhs);
}
Expr operator-(Expr x) {
  return x.isFloat() ? x.apply<arith::NegFOp>() : 0 - x;
}
Expr operator~(Expr x) { return x ^ -1; }

using arith::CmpFPredicate;
using arith::CmpIPredicate;

static Expr emitCompare(Term lhs, Term rhs, CmpFPredicate onFloats,
                        CmpIPredicate onSigned, CmpIPredicate onUnsigned) {
  auto [x, y] = Term::unify(lhs, rhs);
  if (x.isFloat())
    return x.wrap(arith::CmpFOp::create(x.getBuilder(), onFloats, x.getValue(),
                                        y.getValue()));
  return x.wrap(arith::CmpIOp::create(x.getBuilder(),
                                      x.isUnsigned() ? onUnsigned : onSigned,
                                      x.getValue(), y.getValue()));
}

Expr operator==(Term lhs, Term rhs) {
  return emitCompare(lhs, rhs, CmpFPredicate::OEQ, CmpIPredicate::eq,
                     CmpIPredicate::eq);
}
Expr operator!=(Term lhs, Term rhs) {
  return emitCompare(lhs, rhs, CmpFPredicate::UNE, CmpIPredicate::ne,
                     CmpIPredicate::ne);
}
Expr operator<(Term lhs, Term rhs) {
  return emitCompare(lhs, rhs, CmpFPredicate::OLT, CmpIPredicate::slt,
                     CmpIPredicate::ult);
}
Expr operator<=(Term lhs, Term rhs) {
  return emitCompare(lhs, rhs, CmpFPredicate::OLE, CmpIPredicate::sle,
                     CmpIPredicate::ule);
}
Expr operator>(Term lhs, Term rhs) {
  return emitCompare(lhs, rhs, CmpFPredicate::OGT, CmpIPredicate::sgt,
                     CmpIPredicate::ugt);
}
Expr operator>=(Term lhs, Term rhs) {
  return emitCompare(lhs, rhs, CmpFPredicate::OGE, CmpIPredicate::sge,
                     CmpIPredicate::uge);
}

Expr select(Expr condition, Term onTrue, Term onFalse) {
  auto [x, y] = Term::unify(onTrue, onFalse);
  return x.wrap(arith::SelectOp::create(x.getBuilder(), condition.getValue(),
                                        x.getValue(), y.getValue()));
}

Expr max(Term lhs, Term rhs) {
  return emitBinary<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(lhs,
                                                                       rhs);
}
Expr min(Term lhs, Term rhs) {
  return emitBinary<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(lhs,
                                                                       rhs);
}

Expr fma(Expr x, Expr y, Expr sum) { return x.apply<math::FmaOp>(y, sum); }

Expr abs(Expr x) {
  if (x.isFloat())
    return x.apply<math::AbsFOp>();
  return x.isUnsigned() ? x : max(x, -x);
}

Expr copySign(Term magnitude, Term sign) {
  return emitBinary<math::CopySignOp>(magnitude, sign);
}

Expr isNan(Expr x) { return operator!=(x, x); }
Expr isInfinite(Expr x) { return abs(x) == kInfinity; }
Expr isFinite(Expr x) { return abs(x) < kInfinity; }

} // namespace mlir::hlogpu::scalar

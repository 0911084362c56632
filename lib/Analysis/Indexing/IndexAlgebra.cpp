//===- IndexAlgebra.cpp - Simplifies index expressions --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// MLIR's affine simplifier knows no ranges, and so cannot see that
// `(4 * t + 3) floordiv 1024` is `t floordiv 256`, or that `t mod 8` is `t`.
// Every rule here is an identity for all values within the variables' ranges.
// The operands of `floordiv` and `mod` come out non-negative.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Indexing/IndexSpace.h"

#include <numeric>

using namespace mlir;
using namespace mlir::hlogpu;

int64_t LinearForm::getStride() const {
  int64_t stride = 0;
  for (int64_t factor : llvm::make_second_range(terms))
    stride = std::gcd(stride, factor);
  return stride;
}

static void addMultiple(LinearForm &sum, const LinearForm &form,
                        int64_t factor) {
  for (auto [term, own] : form.terms)
    sum.terms.emplace_back(term, own * factor);
  sum.constant += form.constant * factor;
}

/// Returns `term` if it is a `floordiv` or a `mod`, as `kind` says.
static AffineBinaryOpExpr matchTerm(AffineExpr term, AffineExprKind kind) {
  return term.getKind() == kind ? cast<AffineBinaryOpExpr>(term) : nullptr;
}

static int64_t getRightConstant(AffineBinaryOpExpr expr) {
  return cast<AffineConstantExpr>(expr.getRHS()).getValue();
}

/// Returns the one term of `form` if its factor is 1.
static AffineExpr getSoleTerm(const LinearForm &form) {
  bool sole = form.terms.size() == 1 && form.terms.front().second == 1;
  return sole ? form.terms.front().first : nullptr;
}

AffineExpr IndexSpace::simplify(AffineExpr expr) {
  return build(flatten(expr));
}

LinearForm IndexSpace::getLinearForm(AffineExpr expr) { return flatten(expr); }

LinearForm IndexSpace::flatten(AffineExpr expr) {
  if (auto known = forms.find(expr); known != forms.end())
    return known->second;
  LinearForm form;
  accumulate(expr, 1, form);
  canonicalize(form);
  forms.try_emplace(expr, form);
  return form;
}

void IndexSpace::canonicalize(LinearForm &form) {
  normalize(form);
  // Each step removes a `mod`, but may expose others.
  for (int steps = kMaxRank; steps > 0 && recombine(form); --steps)
    normalize(form);
}

void IndexSpace::accumulate(AffineExpr expr, int64_t factor, LinearForm &sum) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    sum.constant += constant.getValue() * factor;
    return;
  }
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary || termOrder.contains(expr)) {
    sum.terms.emplace_back(expr, factor);
    return;
  }
  if (expr.getKind() == AffineExprKind::Add) {
    accumulate(binary.getLHS(), factor, sum);
    accumulate(binary.getRHS(), factor, sum);
    return;
  }
  int64_t right = getRightConstant(binary);
  if (expr.getKind() == AffineExprKind::Mul)
    return accumulate(binary.getLHS(), factor * right, sum);
  LinearForm left = flatten(binary.getLHS());
  addMultiple(sum,
              expr.getKind() == AffineExprKind::Mod ? modulo(left, right)
                                                    : divide(left, right),
              factor);
}

unsigned IndexSpace::getOrder(AffineExpr term) {
  return termOrder.try_emplace(term, termOrder.size()).first->second;
}

/// Orders the terms, and joins equal ones.
void IndexSpace::normalize(LinearForm &form) {
  for (AffineExpr term : llvm::make_first_range(form.terms))
    getOrder(term);
  llvm::sort(form.terms, [&](const auto &lhs, const auto &rhs) {
    return getOrder(lhs.first) < getOrder(rhs.first);
  });
  decltype(form.terms) joined;
  for (auto [term, factor] : form.terms) {
    if (joined.empty() || joined.back().first != term)
      joined.emplace_back(term, 0);
    joined.back().second += factor;
  }
  llvm::erase_if(joined, [](const auto &term) { return term.second == 0; });
  form.terms = std::move(joined);
}

/// Joins one pair of neighbouring digits of a number `x`, if there is one:
///   (x floordiv a) * a + x mod a            is  x
///   ((x floordiv a) mod b) * a + x mod a    is  x mod (a * b)
bool IndexSpace::recombine(LinearForm &form) {
  for (auto &[lowTerm, lowFactor] : form.terms) {
    AffineBinaryOpExpr low = matchTerm(lowTerm, AffineExprKind::Mod);
    if (!low)
      continue;
    int64_t base = getRightConstant(low);
    for (auto &[highTerm, highFactor] : form.terms) {
      if (highFactor % base != 0 || highFactor / base != lowFactor)
        continue;
      LinearForm whole = flatten(low.getLHS());
      LinearForm high = divide(whole, base);
      if (auto upper = matchTerm(highTerm, AffineExprKind::Mod);
          upper && getSoleTerm(high) != highTerm) {
        high = modulo(high, getRightConstant(upper));
        if (getSoleTerm(high) == highTerm)
          whole = modulo(whole, base * getRightConstant(upper));
      }
      if (getSoleTerm(high) != highTerm)
        continue;
      form.constant -= high.constant * highFactor;
      highFactor = 0;
      addMultiple(form, whole, std::exchange(lowFactor, 0));
      return true;
    }
  }
  return false;
}

AffineExpr IndexSpace::build(LinearForm form) {
  normalize(form);
  // Even a factor of 1 or a term of 0 would be looked up in the context.
  AffineExpr sum;
  for (auto [term, factor] : form.terms) {
    AffineExpr multiple = factor == 1 ? term : term * factor;
    sum = sum ? sum + multiple : multiple;
  }
  if (!sum)
    sum = getConstant(form.constant);
  else if (form.constant != 0)
    sum = sum + form.constant;
  forms.insert_or_assign(sum, std::move(form));
  return sum;
}

Interval IndexSpace::getRange(AffineExpr expr) {
  if (auto known = ranges.find(expr); known != ranges.end())
    return known->second;
  return getRange(flatten(expr));
}

Interval IndexSpace::getRange(const LinearForm &form) {
  // Positions stay far below this, so a saturated range still holds them.
  constexpr __int128 kLimit = __int128(1) << 60;
  __int128 lower = form.constant, upper = form.constant;
  for (auto [term, factor] : form.terms) {
    Interval range = ranges.at(term);
    lower += __int128(factor) * (factor > 0 ? range.lower : range.upper);
    upper += __int128(factor) * (factor > 0 ? range.upper : range.lower);
  }
  return {int64_t(std::clamp(lower, -kLimit, kLimit)),
          int64_t(std::clamp(upper, -kLimit, kLimit))};
}

/// Returns `q`, and leaves `r` in `form`, so that the old form is
/// `q * divisor + r`, and the least value of `r` is in [0, divisor).
LinearForm IndexSpace::extractMultiples(LinearForm &form, int64_t divisor) {
  LinearForm quotient;
  llvm::erase_if(form.terms, [&](const auto &term) {
    if (term.second % divisor != 0)
      return false;
    quotient.terms.emplace_back(term.first, term.second / divisor);
    return true;
  });
  quotient.constant = llvm::divideFloorSigned(getRange(form).lower, divisor);
  form.constant -= quotient.constant * divisor;
  return quotient;
}

/// Returns the largest factor `g` of `divisor` for which `form` is `g * a + b`,
/// with `b` in [0, g).
int64_t IndexSpace::findCommonFactor(const LinearForm &form, int64_t divisor) {
  SmallVector<int64_t> factors(llvm::make_second_range(form.terms));
  llvm::sort(factors,
             [](int64_t a, int64_t b) { return std::abs(a) > std::abs(b); });
  int64_t common = divisor;
  for (int64_t factor : factors) {
    common = std::gcd(common, factor);
    LinearForm rest = form;
    extractMultiples(rest, common);
    if (getRange(rest).upper < common)
      return common;
  }
  return 1;
}

LinearForm IndexSpace::makeTerm(AffineExprKind kind, LinearForm form,
                                int64_t divisor) {
  Interval range = getRange(form);
  AffineExpr operand = build(form);
  AffineExpr term = getAffineBinaryOpExpr(kind, operand, getConstant(divisor));
  // MLIR pulls constants out of some operands, which leaves them negative. A
  // name hides such an operand from it, but not from `flatten`.
  if (term.getKind() != kind ||
      cast<AffineBinaryOpExpr>(term).getLHS() != operand) {
    AffineExpr &name = hiddenOperands[operand];
    if (!name)
      name = makeVariable({Variable::Kind::Defined, range, operand});
    forms.try_emplace(name, std::move(form));
    term = getAffineBinaryOpExpr(kind, name, getConstant(divisor));
  }
  ranges.try_emplace(
      term, kind == AffineExprKind::Mod
                ? Interval::below(divisor)
                : Interval{range.lower / divisor, range.upper / divisor});
  getOrder(term);
  return {{{term, 1}}};
}

LinearForm IndexSpace::divide(LinearForm form, int64_t divisor) {
  LinearForm quotient = extractMultiples(form, divisor);
  if (getRange(form).upper < divisor)
    return quotient;

  auto divideRest = [&]() -> LinearForm {
    if (int64_t common = findCommonFactor(form, divisor); common > 1)
      return divide(extractMultiples(form, common), divisor / common);
    auto inner = dyn_cast_if_present<AffineBinaryOpExpr>(getSoleTerm(form));
    if (!inner)
      return makeTerm(AffineExprKind::FloorDiv, form, divisor);
    int64_t right = getRightConstant(inner);
    LinearForm left = flatten(inner.getLHS());
    if (inner.getKind() == AffineExprKind::FloorDiv) {
      left.constant += form.constant * right;
      return divide(left, right * divisor);
    }
    if (form.constant == 0 && right % divisor == 0)
      return modulo(divide(left, divisor), right / divisor);
    return makeTerm(AffineExprKind::FloorDiv, form, divisor);
  };
  addMultiple(quotient, divideRest(), 1);
  normalize(quotient);
  return quotient;
}

LinearForm IndexSpace::modulo(LinearForm form, int64_t divisor) {
  extractMultiples(form, divisor);
  if (getRange(form).upper < divisor)
    return form;

  if (int64_t common = findCommonFactor(form, divisor); common > 1) {
    LinearForm high = extractMultiples(form, common);
    addMultiple(form, modulo(high, divisor / common), common);
    normalize(form);
    return form;
  }
  // An inner `mod` that only removes multiples of the divisor has no effect.
  for (auto &[term, factor] : form.terms) {
    AffineBinaryOpExpr inner = matchTerm(term, AffineExprKind::Mod);
    if (!inner || (factor * getRightConstant(inner)) % divisor != 0)
      continue;
    addMultiple(form, flatten(inner.getLHS()), std::exchange(factor, 0));
    normalize(form);
    return modulo(form, divisor);
  }
  return makeTerm(AffineExprKind::Mod, form, divisor);
}

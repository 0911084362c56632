//===- IntegerArithmetic.cpp - Ops on integers and preds ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Operands arrive extended to 64 bits, and storing wraps the result.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include "HloGpu/Dialect/HloGpuOps.h"
#include "llvm/ADT/StringSwitch.h"

#include <bit>

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::interpreter;

using Word = uint64_t;
using Unary = Word (*)(Word, const Format &);
using Binary = Word (*)(Word, Word, const Format &);

constexpr Word kAllOnes = ~Word(0);

static bool isNegative(Word x, const Format &format) {
  return format.kind == Format::Signed && int64_t(x) < 0;
}

static bool isLess(Word x, Word y, const Format &format) {
  return format.kind == Format::Signed ? int64_t(x) < int64_t(y) : x < y;
}

/// Returns the bits of `x` that `format` has.
static Word zeroExtend(Word x, const Format &format) {
  return x & (kAllOnes >> (64 - format.bits));
}

static Word getMagnitude(Word x, const Format &format) {
  return isNegative(x, format) ? -x : x;
}

static Word getSign(Word x, const Format &format) {
  return isNegative(x, format) ? kAllOnes : x != 0;
}

static Word countLeadingZeros(Word x, const Format &format) {
  return format.bits - std::bit_width(zeroExtend(x, format));
}

static Word divide(Word x, Word y, const Format &format) {
  if (y == 0)
    return kAllOnes;
  Word quotient = getMagnitude(x, format) / getMagnitude(y, format);
  return isNegative(x ^ y, format) ? -quotient : quotient;
}

static Word getRemainder(Word x, Word y, const Format &format) {
  return x - divide(x, y, format) * y;
}

static Word multiplyHigh(Word x, Word y, const Format &format) {
  if (format.bits < 64)
    return x * y >> format.bits;
  APInt lhs(64, x), rhs(64, y);
  return (format.kind == Format::Signed ? llvm::APIntOps::mulhs(lhs, rhs)
                                        : llvm::APIntOps::mulhu(lhs, rhs))
      .getZExtValue();
}

static Word exponentiate(Word base, Word exponent, const Format &format) {
  if (isNegative(exponent, format) && getMagnitude(base, format) != 1)
    return 0;
  Word result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base)
    if (exponent & 1)
      result *= base;
  return result;
}

static Word shiftLeft(Word x, Word count, const Format &format) {
  return count < format.bits ? x << count : 0;
}

static Word shiftRightLogical(Word x, Word count, const Format &format) {
  return count < format.bits ? zeroExtend(x, format) >> count : 0;
}

static Word shiftRightArithmetic(Word x, Word count, const Format &format) {
  return llvm::SignExtend64(x, format.bits) >> std::min<Word>(count, 63);
}

static Unary getUnary(StringRef name) {
  return llvm::StringSwitch<Unary>(name)
      .Case(AbsOp::getOperationName(), getMagnitude)
      .Case(CountLeadingZerosOp::getOperationName(), countLeadingZeros)
      .Case(NegateOp::getOperationName(),
            [](Word x, const Format &) { return -x; })
      .Case(NotOp::getOperationName(),
            [](Word x, const Format &f) { return zeroExtend(~x, f); })
      .Case(PopcntOp::getOperationName(),
            [](Word x, const Format &f) -> Word {
              return std::popcount(zeroExtend(x, f));
            })
      .Case(SignOp::getOperationName(), getSign)
      .Default(nullptr);
}

static Binary getBinary(StringRef name) {
  return llvm::StringSwitch<Binary>(name)
      .Case(AddOp::getOperationName(),
            [](Word x, Word y, const Format &) { return x + y; })
      .Case(AndOp::getOperationName(),
            [](Word x, Word y, const Format &) { return x & y; })
      .Case(DivideOp::getOperationName(), divide)
      .Case(MaximumOp::getOperationName(),
            [](Word x, Word y, const Format &f) {
              return isLess(x, y, f) ? y : x;
            })
      .Case(MinimumOp::getOperationName(),
            [](Word x, Word y, const Format &f) {
              return isLess(x, y, f) ? x : y;
            })
      .Case(MulhiOp::getOperationName(), multiplyHigh)
      .Case(MultiplyOp::getOperationName(),
            [](Word x, Word y, const Format &) { return x * y; })
      .Case(OrOp::getOperationName(),
            [](Word x, Word y, const Format &) { return x | y; })
      .Case(PowerOp::getOperationName(), exponentiate)
      .Case(RemainderOp::getOperationName(), getRemainder)
      .Case(ShiftLeftOp::getOperationName(), shiftLeft)
      .Case(ShiftRightArithmeticOp::getOperationName(), shiftRightArithmetic)
      .Case(ShiftRightLogicalOp::getOperationName(), shiftRightLogical)
      .Case(SubtractOp::getOperationName(),
            [](Word x, Word y, const Format &) { return x - y; })
      .Case(XorOp::getOperationName(),
            [](Word x, Word y, const Format &) { return x ^ y; })
      .Default(nullptr);
}

ElementFunction interpreter::getIntegerArithmetic(StringRef name,
                                                  const Format &format) {
  if (Binary binary = getBinary(name))
    return [binary, &format](std::byte *y, const std::byte *const *x) {
      format.storeInteger(y, binary(format.loadInteger(x[0]),
                                    format.loadInteger(x[1]), format));
    };
  if (Unary unary = getUnary(name))
    return [unary, &format](std::byte *y, const std::byte *const *x) {
      format.storeInteger(y, unary(format.loadInteger(x[0]), format));
    };
  return nullptr;
}

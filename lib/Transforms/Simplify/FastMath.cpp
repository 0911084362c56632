//===- FastMath.cpp - Identities of the real numbers ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These may change a rounding, a NaN, an infinity or the sign of a zero.
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// The highest power of a float that becomes multiplications.
static constexpr double kMaxExponent = 8;

static bool hasFloats(Value value) {
  return isa<FloatType>(getElementType(value));
}

static LogicalResult dropZeros(Operation *op, PatternRewriter &rewriter) {
  if (!isa<AddOp, SubtractOp, MultiplyOp>(op) || !hasFloats(op->getResult(0)))
    return failure();
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  if (std::optional<APFloat> number = getSplatFloat(rhs);
      number && number->isZero())
    return replace(rewriter, op, isa<MultiplyOp>(op) ? rhs : lhs);
  if (!isa<SubtractOp>(op) || lhs != rhs)
    return failure();
  return replace(rewriter, op,
                 ArrayBuilder(rewriter, op->getLoc()).splatLike(lhs, 0));
}

/// `(x op a) op b` becomes `x op (a op b)` for constants `a` and `b`.
static LogicalResult mergeConstants(Operation *op, PatternRewriter &rewriter) {
  if (!isa<AddOp, MultiplyOp>(op) || !getSplatFloat(op->getOperand(1)))
    return failure();
  Operation *inner = op->getOperand(0).getDefiningOp();
  if (!inner || inner->getName() != op->getName() ||
      !getSplat(inner->getOperand(1)))
    return failure();
  ArrayBuilder builder(rewriter, op->getLoc());
  Value merged = builder.repeat(op, {inner->getOperand(1), op->getOperand(1)});
  return replace(rewriter, op,
                 builder.repeat(op, {inner->getOperand(0), merged}));
}

/// Multiplies by the reciprocal where that is cheap, or shared by many
/// elements.
static LogicalResult useReciprocal(DivideOp op, PatternRewriter &rewriter) {
  if (!hasFloats(op))
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  Value divisor = op.getRhs(), reciprocal;
  if (auto root = divisor.getDefiningOp<SqrtOp>())
    reciprocal = builder.create<RsqrtOp>(root.getOperand());
  else if (!getSplat(op.getLhs()) &&
           (getSplat(divisor) || divisor.getDefiningOp<BroadcastOp>()))
    reciprocal =
        builder.create<DivideOp>(builder.splatLike(divisor, 1), divisor);
  else
    return failure();
  return replace(rewriter, op,
                 {builder.create<MultiplyOp>(op.getLhs(), reciprocal)});
}

static LogicalResult expandFloatPower(PowerOp op, PatternRewriter &rewriter) {
  std::optional<APFloat> exponent = getSplatFloat(op.getRhs());
  if (!exponent)
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  double number = exponent->convertToDouble();
  if (number == 0.5)
    return replace(rewriter, op, {builder.create<SqrtOp>(op.getLhs())});
  if (number == -0.5)
    return replace(rewriter, op, {builder.create<RsqrtOp>(op.getLhs())});
  if (!exponent->isInteger() || number < 1 || number > kMaxExponent)
    return failure();
  return replace(rewriter, op,
                 buildPower(builder, op.getLhs(), uint64_t(number)));
}

void hlogpu::populateFastMathPatterns(RewritePatternSet &patterns) {
  addElementwiseRewrite(patterns, dropZeros);
  addElementwiseRewrite(patterns, mergeConstants);
  addRewrite(patterns, useReciprocal);
  addRewrite(patterns, expandFloatPower);
}

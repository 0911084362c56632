//===- IntegerProducts.cpp - Products of bytes on tensor cores ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The library multiplies signed bytes into s32, and does not say whether a sum
// wraps. So long sums are cut into parts that cannot overflow, and an unsigned
// byte is taken as 128 plus a signed one.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Matchers.h"
#include "Libraries.h"
#include "MatmulPlan.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// The largest magnitude of a signed byte.
static constexpr int64_t kByteOffset = 128;
/// The longest aligned sum that fits s32.
static constexpr int64_t kMaxSumLength =
    (int64_t(1) << 31) / (kByteOffset * kByteOffset) - kRowAlignment;

/// Returns the array of bytes that `value` is or widens, or else null.
static Value getBytes(Value value) {
  if (auto convert = value.getDefiningOp<ConvertOp>();
      convert && !getElementType(value).isInteger(8) &&
      isExactConversion(getElementType(convert.getOperand()),
                        getElementType(value)))
    value = convert.getOperand();
  return getElementType(value).isInteger(8) ? value : nullptr;
}

bool hlogpu::hasInt8Form(DotOp op) {
  DotShape dot(op);
  Type result = getElementType(op);
  // A float operand would saturate on its way to the result's type.
  return llvm::all_of(op->getOperands(),
                      [](Value operand) {
                        return getElementType(operand).isInteger() &&
                               getBytes(operand);
                      }) &&
         getElementKind(result) == ElementKind::Integer &&
         std::min(dot.m, dot.n) > 1 && dot.k >= kRowAlignment &&
         llvm::isInt<31>(std::max({dot.batch, dot.m, dot.n, dot.k})) &&
         getNumElements(op) <=
             kMaxElements / llvm::divideCeilSigned(dot.k, kMaxSumLength);
}

bool hlogpu::isInt8Product(DotOp op) {
  return getElementType(op.getLhs()).isSignlessInteger(8) &&
         getElementType(op.getRhs()).isSignlessInteger(8) &&
         getElementType(op).isSignlessInteger(32) &&
         DotShape(op).k <= kMaxSumLength && hasInt8Form(op);
}

/// Returns signed `bytes` as they are, and unsigned ones less 128.
static Value center(ArrayBuilder &builder, Value bytes) {
  if (isSigned(getElementType(bytes)))
    return bytes;
  return builder.convert(
      builder.create<XorOp>(bytes, builder.bitsLike(bytes, kByteOffset)),
      IntegerType::get(bytes.getContext(), 8));
}

static Value buildSum(ArrayBuilder &builder, Value terms, Type type,
                      ArrayRef<int64_t> dims) {
  return buildSums(builder, builder.convert(terms, type), dims).front();
}

/// Returns `bytes` in the shape [batch, parts, free, length].
static Value cutIntoParts(ArrayBuilder &builder, Value bytes,
                          const DotOperand &operand, int64_t parts) {
  auto count = [&](ArrayRef<int64_t> dims) {
    return llvm::product_of(operand.getSizes(dims));
  };
  int64_t batch = count(operand.batch), free = count(operand.free),
          k = count(operand.contracting);
  int64_t length =
      llvm::alignTo(llvm::divideCeilSigned(k, parts), kRowAlignment);
  Value value = builder.reshape(
      builder.transpose(
          bytes, join({operand.batch, operand.free, operand.contracting})),
      {batch, free, k});
  if (Dims none(3, 0); parts * length > k)
    value = builder.padWithZeros(value, none, {0, 0, parts * length - k}, none);
  return builder.transpose(builder.reshape(value, {batch, free, parts, length}),
                           {0, 2, 1, 3});
}

/// Returns what `op` gives for the signed bytes `lhs` and `rhs`.
static Value multiplySigned(ArrayBuilder &builder, DotOp op, Value lhs,
                            Value rhs) {
  DotShape dot(op);
  Type type = getElementType(op), s32 = IntegerType::get(op.getContext(), 32);
  int64_t parts = llvm::divideCeilSigned(dot.k, kMaxSumLength);
  if (parts == 1)
    return builder.convert(builder.create<DotOp>(op.getType().clone(s32), lhs,
                                                 rhs, op.getDims(),
                                                 op.getPrecision()),
                           type);
  lhs = cutIntoParts(builder, lhs, dot.lhs, parts);
  rhs = cutIntoParts(builder, rhs, dot.rhs, parts);
  auto partials = builder.create<DotOp>(
      RankedTensorType::get({dot.batch, parts, dot.m, dot.n}, s32), lhs, rhs,
      DotDimsAttr::get(op.getContext(), {0, 1}, {3}, {0, 1}, {3}),
      op.getPrecision());
  return builder.reshape(buildSum(builder, partials, type, 1), getShape(op));
}

/// Adds the product of `bytes` with an array of 128s to `sums`. `bytes` has the
/// dimensions of `operand`, whose free ones start at `firstFree` in `sums`.
static Value addOffset(ArrayBuilder &builder, Value sums, Value bytes,
                       const DotOperand &operand, int64_t firstFree) {
  Dims places = getAllDims(operand.batch.size());
  for (int64_t i : llvm::seq<int64_t>(operand.free.size()))
    places.push_back(firstFree + i);
  Dims summed = operand.contracting;
  llvm::sort(summed);
  Dims kept = getOtherDims(getShape(bytes).size(), summed);
  Value rows = builder.transpose(
      buildSum(builder, bytes, getElementType(sums), summed),
      getPositions(join({operand.batch, operand.free}), kept));
  rows = builder.create<MultiplyOp>(rows, builder.bitsLike(rows, kByteOffset));
  return builder.create<AddOp>(sums,
                               builder.broadcast(rows, getShape(sums), places));
}

void hlogpu::convertToInt8Product(RewriterBase &rewriter, DotOp op) {
  if (isInt8Product(op))
    return;
  rewriter.setInsertionPoint(op);
  ArrayBuilder builder(rewriter, op.getLoc());
  DotShape dot(op);
  Value lhs = getBytes(op.getLhs()), rhs = getBytes(op.getRhs());
  Value signedLhs = center(builder, lhs), signedRhs = center(builder, rhs);
  Value sums = multiplySigned(builder, op, signedLhs, signedRhs);
  // With a = a' + p and b = b' + q: a b = a' b' + q a' + p b.
  int64_t firstRow = dot.lhs.batch.size();
  if (signedRhs != rhs)
    sums = addOffset(builder, sums, signedLhs, dot.lhs, firstRow);
  if (signedLhs != lhs)
    sums =
        addOffset(builder, sums, rhs, dot.rhs, firstRow + dot.lhs.free.size());
  rewriter.replaceOp(op, sums);
}

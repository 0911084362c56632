//===- IntegerProducts.cpp - Products of bytes on tensor cores ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every byte is a bf16, and f32 sums integers exactly up to 2^24. So a product
// of bytes is exact in floating point, if it is cut into sums that short.
//
//===----------------------------------------------------------------------===//

#include "DotShape.h"
#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Matchers.h"
#include "Libraries.h"

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr int64_t kMaxExactSum = int64_t(1) << 24;
/// With fewer rows or columns, widening an operand costs more than it saves.
static constexpr int64_t kMinReuse = 16;
static constexpr double kMaxPartialSums = 1 << 29;
/// Each sum is a multiple of this long, which keeps rows aligned.
static constexpr int64_t kGranule = 8;

/// Returns the array of bytes that `value` is or widens, or else null.
static Value getBytes(Value value) {
  if (auto convert = value.getDefiningOp<ConvertOp>();
      convert && isExactConversion(getElementType(convert.getOperand()),
                                   getElementType(value)))
    value = convert.getOperand();
  return getElementType(value).isInteger(8) ? value : nullptr;
}

static int64_t getMagnitude(Value bytes) {
  return isSigned(getElementType(bytes)) ? 128 : 256;
}

/// Returns `bytes` as bf16, in the shape [batch, parts, free, length].
static Value arrange(ArrayBuilder &builder, Value bytes,
                     const DotOperand &operand, int64_t parts, int64_t length) {
  auto count = [&](ArrayRef<int64_t> dims) {
    return llvm::product_of(operand.getSizes(dims));
  };
  int64_t batch = count(operand.batch), free = count(operand.free),
          k = count(operand.contracting);
  Value value = builder.convert(bytes, BFloat16Type::get(bytes.getContext()));
  value = builder.reshape(
      builder.transpose(
          value, join({operand.batch, operand.free, operand.contracting})),
      {batch, free, k});
  if (Dims none(3, 0); parts * length > k)
    value = builder.padWithZeros(value, none, {0, 0, parts * length - k}, none);
  return builder.transpose(builder.reshape(value, {batch, free, parts, length}),
                           {0, 2, 1, 3});
}

/// Returns into how many exact sums a product of bytes is cut.
static int64_t countParts(DotOp op) {
  int64_t largestTerm =
      getMagnitude(getBytes(op.getLhs())) * getMagnitude(getBytes(op.getRhs()));
  return llvm::divideCeilSigned(DotShape(op).k, kMaxExactSum / largestTerm);
}

bool hlogpu::hasFloatForm(DotOp op) {
  DotShape dot(op);
  return getBytes(op.getLhs()) && getBytes(op.getRhs()) &&
         getElementKind(getElementType(op)) == ElementKind::Integer &&
         std::min({dot.m, dot.n, dot.k}) >= kMinReuse &&
         double(getNumElements(op)) * double(countParts(op)) <= kMaxPartialSums;
}

void hlogpu::convertToFloatProduct(RewriterBase &rewriter, DotOp op) {
  DotShape dot(op);
  Type type = getElementType(op);
  Value lhs = getBytes(op.getLhs()), rhs = getBytes(op.getRhs());
  int64_t parts = countParts(op);
  int64_t length =
      llvm::alignTo(llvm::divideCeilSigned(dot.k, parts), kGranule);

  rewriter.setInsertionPoint(op);
  ArrayBuilder builder(rewriter, op.getLoc());
  lhs = arrange(builder, lhs, dot.lhs, parts, length);
  rhs = arrange(builder, rhs, dot.rhs, parts, length);
  auto partials = builder.create<DotOp>(
      RankedTensorType::get({dot.batch, parts, dot.m, dot.n},
                            rewriter.getF32Type()),
      lhs, rhs, DotDimsAttr::get(op.getContext(), {0, 1}, {3}, {0, 1}, {3}),
      op.getPrecision());
  // A float saturates where an integer wraps, so i32 comes between.
  Value terms =
      builder.convert(builder.convert(partials, rewriter.getI32Type()), type);
  ValueRange sums =
      builder.reduce(terms, builder.splat(RankedTensorType::get({}, type), 0),
                     1, [&](ValueRange a, ValueRange b) -> SmallVector<Value> {
                       return {builder.create<AddOp>(a[0], b[0])};
                     });
  rewriter.replaceOp(op, builder.reshape(sums.front(), getShape(op)));
}

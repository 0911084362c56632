//===- Epilogues.cpp - Arithmetic that a library call can take over -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "Libraries.h"
#include "MatmulPlan.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns the `matmul` that computes `value`, and nothing else, or null.
static MatmulOp getPrivateMatmul(Value value) {
  auto reshape = value.getDefiningOp<ReshapeOp>();
  if (reshape && value.hasOneUse())
    value = reshape.getOperand();
  return value.hasOneUse() ? value.getDefiningOp<MatmulOp>() : nullptr;
}

/// Returns the `columns` elements that `value` repeats, or null. Whatever its
/// layout, a product's columns are its most minor elements.
static Value getBias(Value value, int64_t columns) {
  auto broadcast = value.getDefiningOp<BroadcastOp>();
  if (!broadcast || getNumElements(broadcast.getOperand()) != columns)
    return nullptr;
  ArrayRef<int64_t> dims = broadcast.getDimensions();
  if (dims.empty() || !llvm::is_sorted(dims) ||
      llvm::product_of(getShape(value).drop_front(dims.front())) != columns)
    return nullptr;
  return broadcast.getOperand();
}

bool hlogpu::isStoredAnyway(Value value) {
  if (auto reshape = value.getDefiningOp<ReshapeOp>())
    value = reshape.getOperand();
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<IndexedOpInterface>(op))
    return true;
  return !value.hasOneUse() && !isa<ConstantOp, IotaOp, BroadcastOp>(op);
}

static bool hasFloat8Factors(MatmulOp matmul) {
  return getElementType(matmul.getLhs()).isFloat(8) &&
         getElementType(matmul.getRhs()).isFloat(8);
}

/// Gives `matmul` the `summand`, if the library can add it.
static bool addSummand(MatmulOp matmul, Value summand) {
  Type type = getElementType(matmul);
  if (Value bias = getBias(summand, matmul.getSizes()[2])) {
    // The library has no dependable epilogue for the wider types, and wants a
    // bias of 16 bits with 8-bit factors.
    if (matmul.getBias() ||
        getByteWidth(type) > (hasFloat8Factors(matmul) ? 2 : 4))
      return false;
    matmul.getBiasMutable().assign(bias);
    return true;
  }
  if (matmul.getAddend() || !isStoredAnyway(summand))
    return false;
  matmul.getAddendMutable().assign(summand);
  return true;
}

/// Makes `matmul`, which gives `operand`, also do the work of its owner, if the
/// library can. Only the result's type is left to change.
static bool takeOver(RewriterBase &rewriter, MatmulOp matmul,
                     OpOperand &operand, bool strictProducts) {
  Operation *op = operand.getOwner();
  Type type = getElementType(matmul);
  // Without an op of its own, the product is not rounded to its type.
  if (type.isInteger() || matmul.getActivation() != Activation::None ||
      (strictProducts && getByteWidth(type) < 4))
    return false;
  if (isa<AddOp>(op))
    return addSummand(matmul, op->getOperand(1 - operand.getOperandNumber()));
  if (!hasFloat8Factors(matmul) || matmul.getBias() || matmul.getAddend() ||
      !isLibraryResult(type))
    return false;
  if (isa<ConvertOp>(op)) {
    Type narrow = getElementType(op->getResult(0));
    return type.isF32() && (narrow.isF16() || narrow.isBF16()) &&
           matmul.getSizes()[2] * getByteWidth(narrow) % kRowAlignment == 0;
  }
  if (strictProducts || getScaledOperand(op) != operand.get())
    return false;
  rewriter.setInsertionPoint(op);
  ArrayBuilder builder(rewriter, op->getLoc());
  Value scale = matmul.getScale();
  matmul.getScaleMutable().assign(
      applyScaling(builder, scale ? builder.reshape(scale, {}) : scale, op));
  return true;
}

void hlogpu::foldIntoMatmul(RewriterBase &rewriter, Operation *op,
                            bool strictProducts) {
  if (!isa<AddOp, MultiplyOp, DivideOp, ConvertOp>(op))
    return;
  // Running sums grow on the left, so the right is the later product.
  for (OpOperand &operand : llvm::reverse(op->getOpOperands())) {
    Value product = operand.get();
    MatmulOp matmul = getPrivateMatmul(product);
    if (!matmul || matmul->getBlock() != op->getBlock() ||
        !takeOver(rewriter, matmul, operand, strictProducts))
      continue;
    remark::passed(op->getLoc(), getLibraryRemarkOptions("Epilogue"))
        << (isa<AddOp>(op) ? "fused into the matmul as a bias or addend"
                           : "fused into the matmul's epilogue");
    rewriter.moveOpBefore(matmul, op);
    matmul.getResult().setType(getTensorType(op->getResult(0)));
    rewriter.replaceOp(op, matmul);
    if (auto reshape = product.getDefiningOp<ReshapeOp>())
      rewriter.eraseOp(reshape);
    return;
  }
}

void hlogpu::foldIntoConv(RewriterBase &rewriter, AddOp op,
                          bool strictProducts) {
  Type type = getElementType(op);
  if (!isLibraryResult(type) || (strictProducts && !type.isF32()))
    return;
  for (OpOperand &operand : llvm::reverse(op->getOpOperands())) {
    auto conv = operand.get().getDefiningOp<ConvOp>();
    if (!conv || !conv->hasOneUse() || conv->getBlock() != op->getBlock() ||
        conv.getKind() != ConvKind::Forward || conv.getRelu())
      continue;
    Value summand = op->getOperand(1 - operand.getOperandNumber());
    int64_t features = getShape(conv).back();
    rewriter.setInsertionPoint(op);
    if (Value bias = getBias(summand, features); bias && !conv.getBias())
      conv.getBiasMutable().assign(
          ArrayBuilder(rewriter, op.getLoc()).reshape(bias, features));
    else if (!conv.getAddend() && isStoredAnyway(summand))
      conv.getAddendMutable().assign(summand);
    else
      continue;
    remark::passed(op.getLoc(), getLibraryRemarkOptions("Epilogue"))
        << "fused into the convolution as a bias or addend";
    rewriter.moveOpBefore(conv, op);
    return rewriter.replaceOp(op, conv);
  }
}

void hlogpu::completeEpilogue(RewriterBase &rewriter, ConvOp conv) {
  if (conv.getBias() || !(conv.getAddend() || conv.getRelu()))
    return;
  rewriter.setInsertionPoint(conv);
  conv.getBiasMutable().assign(
      ArrayBuilder(rewriter, conv.getLoc())
          .splat(conv.getType().clone({getShape(conv).back()}), -0.0));
}

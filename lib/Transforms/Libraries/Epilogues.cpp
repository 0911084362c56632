//===- Epilogues.cpp - Sums that a library call can add -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Libraries.h"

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

/// Returns whether `value` would be in memory even if no library call read it.
static bool isStoredAnyway(Value value) {
  if (auto reshape = value.getDefiningOp<ReshapeOp>())
    value = reshape.getOperand();
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<IndexedOpInterface>(op))
    return true;
  return !value.hasOneUse() && !isa<ConstantOp, IotaOp, BroadcastOp>(op);
}

/// Gives `matmul` the `summand`, if the library can add it.
static bool addSummand(MatmulOp matmul, Value summand) {
  if (Value bias = getBias(summand, matmul.getSizes()[2])) {
    // The library has no dependable epilogue for the wider types.
    if (matmul.getBias() || getByteWidth(getElementType(matmul)) > 4)
      return false;
    matmul.getBiasMutable().assign(bias);
    return true;
  }
  if (matmul.getAddend() || !isStoredAnyway(summand))
    return false;
  matmul.getAddendMutable().assign(summand);
  return true;
}

void hlogpu::foldIntoMatmul(RewriterBase &rewriter, AddOp op) {
  // Running sums grow on the left, so the right is the later product.
  for (unsigned side : {1, 0}) {
    Value product = op->getOperand(side);
    MatmulOp matmul = getPrivateMatmul(product);
    if (!matmul || matmul->getBlock() != op->getBlock() ||
        !addSummand(matmul, op->getOperand(1 - side)))
      continue;
    remark::passed(op.getLoc(), getLibraryRemarkOptions("Epilogue"))
        << "the library adds this to the product";
    rewriter.moveOpBefore(matmul, op);
    matmul.getResult().setType(op.getType());
    rewriter.replaceOp(op, matmul);
    if (auto reshape = product.getDefiningOp<ReshapeOp>())
      rewriter.eraseOp(reshape);
    return;
  }
}

//===- Folders.cpp - Folding of ops that move elements --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An op folds to its operand if it moves nothing, and to a splat constant if
// all that it moves is one constant element. A splat of any shape is the
// canonical form of a broadcast scalar constant.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Folding.h"
#include "HloGpu/Dialect/HloGpuOps.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns the splat of `type` that has the element of all `operands`, if they
/// are splats of one element.
static OpFoldResult foldSplats(ArrayRef<Attribute> operands, ShapedType type) {
  auto first = dyn_cast_if_present<SplatElementsAttr>(operands.front());
  auto isLikeFirst = [&](Attribute operand) {
    auto splat = dyn_cast_if_present<SplatElementsAttr>(operand);
    return splat && splat.getRawData() == first.getRawData();
  };
  if (!first || !llvm::all_of(operands, isLikeFirst))
    return {};
  return first.resizeSplat(type);
}

static OpFoldResult foldMoved(Operation *op, ArrayRef<Attribute> operands) {
  if (OpFoldResult splat =
          foldSplats(operands, getTensorType(op->getResult(0))))
    return splat;
  return foldConstants(op, operands);
}

OpFoldResult hlogpu::detail::foldElements(Operation *op,
                                          ArrayRef<Attribute> operands) {
  if (operands.empty() || !operands.front() || isSettled(op->getBlock()))
    return {};
  return foldConstants(op, operands);
}

OpFoldResult BitcastConvertOp::fold(FoldAdaptor adaptor) {
  return hlogpu::detail::foldElements(*this, adaptor.getOperands());
}

/// Returns whether sending dimension `i` to `targets[i]` moves no element of an
/// array that has `shape` before and after.
static bool movesNothing(ArrayRef<int64_t> targets, ArrayRef<int64_t> shape) {
  return llvm::all_of(llvm::enumerate(targets), [&](auto target) {
    return target.value() == int64_t(target.index()) ||
           shape[target.index()] == 1;
  });
}

OpFoldResult BroadcastOp::fold(FoldAdaptor adaptor) {
  if (isSettled((*this)->getBlock()))
    return {};
  if (getOperand().getType() == getType() &&
      movesNothing(getDimensions(), getType().getShape()))
    return getOperand();
  return foldMoved(*this, adaptor.getOperands());
}

OpFoldResult ReshapeOp::fold(FoldAdaptor adaptor) {
  if (isSettled((*this)->getBlock()))
    return {};
  if (getOperand().getType() == getType())
    return getOperand();
  if (auto inner = getOperand().getDefiningOp<ReshapeOp>()) {
    if (inner.getOperand().getType() == getType())
      return inner.getOperand();
    getOperandMutable().assign(inner.getOperand());
    return getResult();
  }
  return foldMoved(*this, adaptor.getOperands());
}

OpFoldResult TransposeOp::fold(FoldAdaptor adaptor) {
  if (isSettled((*this)->getBlock()))
    return {};
  if (getOperand().getType() == getType() &&
      movesNothing(getPermutation(), getType().getShape()))
    return getOperand();
  return foldMoved(*this, adaptor.getOperands());
}

OpFoldResult ReverseOp::fold(FoldAdaptor adaptor) {
  if (isSettled((*this)->getBlock()))
    return {};
  auto isTrivial = [&](int64_t dim) { return getType().getDimSize(dim) <= 1; };
  if (llvm::all_of(getDimensions(), isTrivial))
    return getOperand();
  auto inner = getOperand().getDefiningOp<ReverseOp>();
  if (inner && inner.getDimensions() == getDimensions())
    return inner.getOperand();
  return foldMoved(*this, adaptor.getOperands());
}

OpFoldResult SliceOp::fold(FoldAdaptor adaptor) {
  if (isSettled((*this)->getBlock()))
    return {};
  if (getOperand().getType() == getType())
    return getOperand();
  return foldMoved(*this, adaptor.getOperands());
}

OpFoldResult PadOp::fold(FoldAdaptor adaptor) {
  if (isSettled((*this)->getBlock()))
    return {};
  // Equal types are not enough: cropping one end and padding the other shifts.
  auto isZero = [](int64_t amount) { return amount == 0; };
  if (getOperand().getType() == getType() && llvm::all_of(getLow(), isZero) &&
      llvm::all_of(getHigh(), isZero))
    return getOperand();
  return foldSplats({adaptor.getOperand(), adaptor.getPadding()}, getType());
}

OpFoldResult ConcatenateOp::fold(FoldAdaptor adaptor) {
  if (isSettled((*this)->getBlock()))
    return {};
  if (getInputs().size() == 1)
    return getInputs().front();
  return foldMoved(*this, adaptor.getOperands());
}

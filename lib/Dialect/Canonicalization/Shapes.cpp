//===- Shapes.cpp - Reshapes, transposes and broadcasts -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In the canonical form, a chain of these ops has at most one broadcast, which
// comes last, adds elements and keeps the order of dimensions. Elementwise ops
// come before broadcasts, where they have less to do, and before reshapes, so
// that those meet and cancel.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Patterns.h"

using namespace mlir;
using namespace mlir::hlogpu;

static LogicalResult simplifyTranspose(TransposeOp op,
                                       PatternRewriter &rewriter) {
  ArrayBuilder builder(rewriter, op.getLoc());
  Value operand = op.getOperand();
  ArrayRef<int64_t> permutation = op.getPermutation(), shape = getShape(op);
  if (llvm::is_sorted(dropUnitDims(permutation, getShape(operand))))
    return replace(rewriter, op, builder.reshape(operand, shape));
  if (auto inner = operand.getDefiningOp<TransposeOp>())
    return replace(
        rewriter, op,
        builder.transpose(inner.getOperand(),
                          pick(inner.getPermutation(), permutation)));
  if (auto inner = operand.getDefiningOp<BroadcastOp>())
    return replace(
        rewriter, op,
        builder.broadcast(inner.getOperand(), shape,
                          getPositions(inner.getDimensions(), permutation)));
  if (auto iota = operand.getDefiningOp<IotaOp>())
    return replace(
        rewriter, op,
        builder.iota(shape, getElementType(op),
                     getPositions(iota.getDimension(), permutation).front()));
  return failure();
}

static LogicalResult simplifyBroadcast(BroadcastOp op,
                                       PatternRewriter &rewriter) {
  ArrayBuilder builder(rewriter, op.getLoc());
  Value operand = op.getOperand();
  ArrayRef<int64_t> dims = op.getDimensions(), shape = getShape(op);
  if (auto inner = operand.getDefiningOp<BroadcastOp>())
    return replace(rewriter, op,
                   builder.broadcast(inner.getOperand(), shape,
                                     pick(dims, inner.getDimensions())));
  if (auto iota = operand.getDefiningOp<IotaOp>())
    return replace(
        rewriter, op,
        builder.iota(shape, getElementType(op), dims[iota.getDimension()]));
  if (!llvm::is_sorted(dims)) {
    Dims sorted(dims);
    llvm::sort(sorted);
    operand = builder.transpose(operand, getPositions(sorted, dims));
    return replace(rewriter, op, builder.broadcast(operand, shape, sorted));
  }
  if (getNumElements(operand) == getNumElements(op))
    return replace(rewriter, op, builder.reshape(operand, shape));
  Dims realDims = dropUnitDims(dims, shape);
  if (realDims.size() == dims.size() || !operand.getDefiningOp<ReshapeOp>())
    return failure();
  return replace(rewriter, op, builder.broadcast(operand, shape, realDims));
}

/// Returns what `dims` of the operand of `op` become in its result, unless the
/// reshape mixes them with other dimensions.
static std::optional<Dims> getReshapedDims(ReshapeOp op,
                                           ArrayRef<int64_t> dims) {
  Dims reshaped;
  auto isListed = [&](int64_t dim) { return llvm::is_contained(dims, dim); };
  for (const ReshapeGroup &group :
       getReshapeGroups(getShape(op.getOperand()), getShape(op))) {
    if (llvm::all_of(group.from, isListed))
      llvm::append_range(reshaped, group.to);
    else if (llvm::any_of(group.from, isListed))
      return std::nullopt;
  }
  return reshaped;
}

static LogicalResult reshapeBroadcast(ReshapeOp op, PatternRewriter &rewriter) {
  auto inner = op.getOperand().getDefiningOp<BroadcastOp>();
  if (!inner || !llvm::is_sorted(inner.getDimensions()))
    return failure();
  std::optional<Dims> dims = getReshapedDims(op, inner.getDimensions());
  if (!dims)
    return rewriter.notifyMatchFailure(op, "it mixes old and new dimensions");
  // Such a broadcast would turn back into this reshape.
  if (getNumElements(inner.getOperand()) == getNumElements(op))
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  return replace(rewriter, op,
                 builder.broadcast(inner.getOperand(), getShape(op), *dims));
}

static LogicalResult reshapeIota(ReshapeOp op, PatternRewriter &rewriter) {
  auto iota = op.getOperand().getDefiningOp<IotaOp>();
  if (!iota)
    return failure();
  std::optional<Dims> dims = getReshapedDims(op, iota.getDimension());
  if (!dims || dims->size() != 1)
    return rewriter.notifyMatchFailure(op, "it cuts or merges the dimension");
  ArrayBuilder builder(rewriter, op.getLoc());
  return replace(rewriter, op,
                 builder.iota(getShape(op), getElementType(op), dims->front()));
}

static LogicalResult foldUnitIota(IotaOp op, PatternRewriter &rewriter) {
  if (getShape(op)[op.getDimension()] != 1)
    return failure();
  return replace(rewriter, op,
                 ArrayBuilder(rewriter, op.getLoc()).splatLike(op, 0));
}

/// Returns the splat `value` with another shape.
static Value resizeSplat(ArrayBuilder &builder, Value value,
                         ArrayRef<int64_t> shape) {
  return builder.constant(
      getSplat(value).resizeSplat(getTensorType(value).clone(shape)));
}

/// Applies an op whose operands are all broadcasts or splats only along the
/// dimensions where one of them varies.
static LogicalResult moveBeforeBroadcasts(Operation *op,
                                          PatternRewriter &rewriter) {
  Dims varying;
  for (Value operand : op->getOperands()) {
    if (auto broadcast = operand.getDefiningOp<BroadcastOp>())
      llvm::append_range(varying, broadcast.getDimensions());
    else if (!getSplat(operand))
      return failure();
  }
  llvm::sort(varying);
  varying.erase(llvm::unique(varying), varying.end());
  ArrayRef<int64_t> shape = getShape(op->getResult(0));
  Dims smaller = pick(shape, varying);
  if (llvm::product_of(smaller) == llvm::product_of(shape))
    return rewriter.notifyMatchFailure(op, "every element is different");

  ArrayBuilder builder(rewriter, op->getLoc());
  SmallVector<Value> operands;
  for (Value operand : op->getOperands()) {
    auto broadcast = operand.getDefiningOp<BroadcastOp>();
    operands.push_back(
        broadcast ? builder.broadcast(
                        broadcast.getOperand(), smaller,
                        getPositions(broadcast.getDimensions(), varying))
                  : resizeSplat(builder, operand, smaller));
  }
  return replace(
      rewriter, op,
      builder.broadcast(builder.repeat(op, operands), shape, varying));
}

/// Returns the scalar of which `value` is a broadcast, or null.
static Value getBroadcastScalar(Value value) {
  auto broadcast = value.getDefiningOp<BroadcastOp>();
  return broadcast && broadcast.getDimensions().empty() ? broadcast.getOperand()
                                                        : Value();
}

/// Applies an op in the one shape from which its operands were reshaped.
static LogicalResult moveBeforeReshapes(Operation *op,
                                        PatternRewriter &rewriter) {
  std::optional<ArrayRef<int64_t>> shape;
  for (Value operand : op->getOperands()) {
    if (auto reshape = operand.getDefiningOp<ReshapeOp>()) {
      if (shape && *shape != getShape(reshape.getOperand()))
        return failure();
      shape = getShape(reshape.getOperand());
    } else if (!getSplat(operand) && !getBroadcastScalar(operand)) {
      return failure();
    }
  }
  if (!shape)
    return failure();

  ArrayBuilder builder(rewriter, op->getLoc());
  SmallVector<Value> operands;
  for (Value operand : op->getOperands()) {
    if (auto reshape = operand.getDefiningOp<ReshapeOp>())
      operands.push_back(reshape.getOperand());
    else if (Value scalar = getBroadcastScalar(operand))
      operands.push_back(builder.broadcast(scalar, *shape));
    else
      operands.push_back(resizeSplat(builder, operand, *shape));
  }
  return replace(rewriter, op,
                 builder.reshape(builder.repeat(op, operands),
                                 getShape(op->getResult(0))));
}

void hlogpu::populateShapePatterns(RewritePatternSet &patterns) {
  addRewrite(patterns, simplifyTranspose);
  addRewrite(patterns, simplifyBroadcast);
  addRewrite(patterns, reshapeBroadcast);
  addRewrite(patterns, reshapeIota);
  addRewrite(patterns, foldUnitIota);
  addElementwiseRewrite(patterns, moveBeforeBroadcasts);
  addElementwiseRewrite(patterns, moveBeforeReshapes);
}

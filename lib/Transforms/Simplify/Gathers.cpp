//===- Gathers.cpp - Gathers, and scatters of one window ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"
#include "SliceAddressing.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// A gather recomputes values that others need too only if it picks at most one
/// of this many elements,
static constexpr int64_t kMinSparsityToRecompute = 16;
/// and only if that takes no more than this many ops.
static constexpr int kMaxRecomputedOps = 4;

/// Returns the dimensions of the gather's result along which `broadcast`, in
/// the place of its operand, varies, if the indices do not matter to it.
static std::optional<Dims> getGatheredDims(const SliceAddressing &addressing,
                                           BroadcastOp broadcast) {
  Dims dims;
  for (int64_t operandDim : broadcast.getDimensions()) {
    std::optional<int64_t> dim = addressing.getAlignedDim(operandDim);
    if (!dim && getShape(broadcast)[operandDim] != 1)
      return std::nullopt;
    dims.push_back(dim.value_or(ArrayBuilder::kDropped));
  }
  return dims;
}

static LogicalResult gatherBroadcast(GatherOp op, PatternRewriter &rewriter) {
  ArrayBuilder builder(rewriter, op.getLoc());
  if (SplatElementsAttr splat = getSplat(op.getOperand()))
    return replace(rewriter, op,
                   builder.constant(splat.resizeSplat(op.getType())));
  auto broadcast = op.getOperand().getDefiningOp<BroadcastOp>();
  if (!broadcast)
    return failure();
  std::optional<Dims> dims = getGatheredDims(SliceAddressing(op), broadcast);
  if (!dims)
    return rewriter.notifyMatchFailure(
        op, "the indices address a dimension that is not broadcast");
  return replace(
      rewriter, op,
      builder.broadcast(broadcast.getOperand(), getShape(op), *dims));
}

/// Returns whether a few elementwise ops make `value` from one other array,
/// with broadcasts and splats.
static bool isCheapToRecompute(Value value) {
  for (int ops = 0; ops <= kMaxRecomputedOps; ++ops) {
    Operation *op = value.getDefiningOp();
    if (!op || !isElementwise(op))
      return true;
    auto arrays = llvm::filter_to_vector(op->getOperands(), [](Value operand) {
      return !getSplat(operand) && !operand.getDefiningOp<BroadcastOp>();
    });
    if (arrays.size() != 1)
      return arrays.empty();
    value = arrays.front();
  }
  return false;
}

/// Gathers the operands of an elementwise op instead of its result, which then
/// need not be computed, or not stored, as a whole.
static LogicalResult gatherElementwise(GatherOp op, PatternRewriter &rewriter) {
  Operation *producer = op.getOperand().getDefiningOp();
  if (!producer || !isElementwise(producer))
    return failure();
  int64_t sparsity = getNumElements(op.getOperand()) / getNumElements(op);
  if (sparsity <= 1)
    return rewriter.notifyMatchFailure(op, "it would not save work");
  if (!producer->hasOneUse() && (sparsity < kMinSparsityToRecompute ||
                                 !isCheapToRecompute(op.getOperand())))
    return rewriter.notifyMatchFailure(op, "others need the whole array");
  ArrayBuilder builder(rewriter, op.getLoc());
  SmallVector<Value> operands;
  for (Value operand : producer->getOperands())
    operands.push_back(builder.create<GatherOp>(operand, op.getIndices(),
                                                op.getDims(), op.getSizes()));
  return replace(rewriter, op, builder.repeat(producer, operands));
}

/// Returns the scalar starts of the only window, along each of `rank`
/// dimensions.
static SmallVector<Value> buildScalarStarts(ArrayBuilder &builder,
                                            const SliceAddressing &addressing,
                                            Value indices, int64_t rank) {
  Value zero =
      builder.splat(RankedTensorType::get({}, getElementType(indices)), 0);
  SmallVector<Value> starts;
  for (int64_t dim : llvm::seq(rank)) {
    Value start = addressing.buildStarts(builder, dim);
    starts.push_back(start ? builder.reshape(start, {}) : zero);
  }
  return starts;
}

static LogicalResult gatherOneWindow(GatherOp op, PatternRewriter &rewriter) {
  SliceAddressing addressing(op);
  if (addressing.getNumWindows() != 1)
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  Dims sizes = addressing.getWindowShape();
  Value window = builder.create<DynamicSliceOp>(
      op.getOperand(),
      buildScalarStarts(builder, addressing, op.getIndices(), sizes.size()),
      sizes);
  return replace(rewriter, op, builder.reshape(window, getShape(op)));
}

/// A dynamic update clamps where a scatter drops, so a window that is out of
/// bounds writes back what is there.
static LogicalResult scatterOneWindow(ScatterOp op, PatternRewriter &rewriter) {
  SliceAddressing addressing(op);
  if (addressing.getNumWindows() != 1 || !hasOnlyScalarOps(op.getBody()))
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  Dims sizes = addressing.getWindowShape();
  SmallVector<Value> starts =
      buildScalarStarts(builder, addressing, op.getIndices(), sizes.size());
  Value fits =
      builder.splat(RankedTensorType::get({}, rewriter.getI1Type()), 1);
  for (int64_t dim : op.getDims().getIndexed())
    fits = builder.create<AndOp>(
        fits, builder.isWithin(starts[dim],
                               getShape(op.getResult(0))[dim] - sizes[dim]));
  fits = builder.broadcast(fits, sizes);

  SmallVector<Value> windows;
  for (Value input : op.getInputs())
    windows.push_back(builder.create<DynamicSliceOp>(input, starts, sizes));
  for (Value update : op.getUpdates())
    windows.push_back(builder.reshape(update, sizes));
  SmallVector<Value> results = builder.apply(op.getBody(), windows, sizes);
  for (auto [result, input, old] : llvm::zip(results, op.getInputs(), windows))
    result = builder.create<DynamicUpdateSliceOp>(
        input, builder.select(fits, result, old), starts);
  return replace(rewriter, op, results);
}

void hlogpu::populateGatherPatterns(RewritePatternSet &patterns) {
  addRewrite(patterns, gatherBroadcast);
  addRewrite(patterns, gatherElementwise);
  addRewrite(patterns, gatherOneWindow);
  addRewrite(patterns, scatterOneWindow);
}

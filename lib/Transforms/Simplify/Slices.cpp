//===- Slices.cpp - Slices, pads and concatenates -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Indexing/Concatenates.h"
#include "Rewrites.h"

using namespace mlir;
using namespace mlir::hlogpu;

static bool isZero(int64_t number) { return number == 0; }
static bool isNegative(int64_t number) { return number < 0; }
static bool isPositive(int64_t number) { return number > 0; }

/// Returns the position of the last element that `op` reads along `dim`.
static int64_t getLast(SliceOp op, int64_t dim) {
  return op.getStarts()[dim] + (getShape(op)[dim] - 1) * op.getStrides()[dim];
}

static LogicalResult sliceSlice(SliceOp op, PatternRewriter &rewriter) {
  auto inner = op.getOperand().getDefiningOp<SliceOp>();
  if (!inner)
    return failure();
  Dims starts(inner.getStarts()), strides(inner.getStrides());
  for (auto [dim, size] : llvm::enumerate(getShape(op))) {
    starts[dim] += op.getStarts()[dim] * strides[dim];
    // A stride that is never taken may be too large to multiply.
    strides[dim] *= size > 1 ? op.getStrides()[dim] : 1;
  }
  ArrayBuilder builder(rewriter, op.getLoc());
  return replace(
      rewriter, op,
      builder.slice(inner.getOperand(), starts, getShape(op), strides));
}

static LogicalResult sliceBroadcast(SliceOp op, PatternRewriter &rewriter) {
  auto inner = op.getOperand().getDefiningOp<BroadcastOp>();
  if (!inner)
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  ArrayRef<int64_t> dims = inner.getDimensions();
  Value part =
      builder.slice(inner.getOperand(), pick(op.getStarts(), dims),
                    pick(getShape(op), dims), pick(op.getStrides(), dims));
  return replace(rewriter, op, builder.broadcast(part, getShape(op), dims));
}

static LogicalResult slicePad(SliceOp op, PatternRewriter &rewriter) {
  auto pad = op.getOperand().getDefiningOp<PadOp>();
  if (!pad || !llvm::all_of(pad.getInterior(), isZero))
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  Dims starts;
  bool isInside = true;
  for (auto [dim, size] : llvm::enumerate(getShape(pad.getOperand()))) {
    Interval read{op.getStarts()[dim] - pad.getLow()[dim],
                  getLast(op, dim) - pad.getLow()[dim]};
    if (!Interval::below(size).overlaps(read))
      return replace(rewriter, op,
                     builder.broadcast(pad.getPadding(), getShape(op)));
    isInside &= Interval::below(size).contains(read);
    starts.push_back(read.lower);
  }
  if (!isInside)
    return rewriter.notifyMatchFailure(op, "it reads elements and padding");
  return replace(
      rewriter, op,
      builder.slice(pad.getOperand(), starts, getShape(op), op.getStrides()));
}

/// Lets the slices that lie within one input read it directly. Starting from
/// the concatenate, the seams are found once for all its slices.
static LogicalResult sliceConcatenate(ConcatenateOp op,
                                      PatternRewriter &rewriter) {
  int64_t dim = op.getDimension();
  Dims seams = {0};
  for (Value input : op.getInputs())
    seams.push_back(seams.back() + getShape(input)[dim]);

  bool changed = false;
  for (Operation *user : llvm::to_vector(op->getUsers())) {
    auto slice = dyn_cast<SliceOp>(user);
    if (!slice || getNumElements(slice) == 0 || hasControlDependencies(slice))
      continue;
    Dims starts(slice.getStarts());
    size_t input = llvm::upper_bound(seams, starts[dim]) - seams.begin() - 1;
    if (getLast(slice, dim) >= seams[input + 1])
      continue;
    starts[dim] -= seams[input];
    rewriter.setInsertionPoint(slice);
    rewriter.replaceOp(slice, ArrayBuilder(rewriter, slice.getLoc())
                                  .slice(op.getInputs()[input], starts,
                                         getShape(slice), slice.getStrides()));
    changed = true;
  }
  return success(changed);
}

/// Flattens a whole tree from its root. Level by level, a long chain would take
/// quadratic time.
static LogicalResult flattenConcatenates(ConcatenateOp op,
                                         PatternRewriter &rewriter) {
  if (isInnerConcatenate(op))
    return failure();
  SmallVector<Value> leaves = getLeaves(op);
  if (llvm::equal(leaves, op.getInputs()))
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  return replace(rewriter, op, builder.concatenate(leaves, op.getDimension()));
}

static LogicalResult convertCropToSlice(PadOp op, PatternRewriter &rewriter) {
  if (llvm::any_of(join({op.getLow(), op.getHigh(), op.getInterior()}),
                   isPositive))
    return failure();
  Dims starts = llvm::map_to_vector(op.getLow(), std::negate<int64_t>());
  ArrayBuilder builder(rewriter, op.getLoc());
  return replace(rewriter, op,
                 builder.slice(op.getOperand(), starts, getShape(op)));
}

static LogicalResult mergePads(PadOp op, PatternRewriter &rewriter) {
  auto inner = op.getOperand().getDefiningOp<PadOp>();
  if (!inner || inner.getPadding() != op.getPadding() ||
      !llvm::all_of(op.getInterior(), isZero))
    return failure();
  if (llvm::any_of(join({inner.getLow(), inner.getHigh()}), isNegative))
    return rewriter.notifyMatchFailure(op, "cropped elements must stay lost");
  Dims low(op.getLow()), high(op.getHigh());
  for (size_t dim : llvm::seq(low.size())) {
    low[dim] += inner.getLow()[dim];
    high[dim] += inner.getHigh()[dim];
  }
  rewriter.replaceOpWithNewOp<PadOp>(op, inner.getOperand(), op.getPadding(),
                                     low, high, inner.getInterior());
  return success();
}

static LogicalResult useConstantStarts(DynamicSliceOp op,
                                       PatternRewriter &rewriter) {
  Dims starts;
  for (auto [start, size, extent] : llvm::zip_equal(
           op.getStarts(), op.getSizes(), getShape(op.getOperand()))) {
    std::optional<int64_t> known = getSplatInteger(start);
    // Where the box has no room to move, or moving changes nothing, any will
    // do.
    if (!known && size != extent && !getSplat(op.getOperand()))
      return failure();
    starts.push_back(std::clamp<int64_t>(known.value_or(0), 0, extent - size));
  }
  ArrayBuilder builder(rewriter, op.getLoc());
  return replace(rewriter, op,
                 builder.slice(op.getOperand(), starts, op.getSizes()));
}

static LogicalResult readBackUpdate(DynamicSliceOp op,
                                    PatternRewriter &rewriter) {
  auto update = op.getOperand().getDefiningOp<DynamicUpdateSliceOp>();
  if (!update || update.getUpdate().getType() != op.getType() ||
      !llvm::equal(update.getStarts(), op.getStarts()))
    return failure();
  return replace(rewriter, op, update.getUpdate());
}

static LogicalResult dropOverwrittenTarget(DynamicUpdateSliceOp op,
                                           PatternRewriter &rewriter) {
  if (op.getUpdate().getType() != op.getType())
    return failure();
  return replace(rewriter, op, op.getUpdate());
}

void hlogpu::populateSlicePatterns(RewritePatternSet &patterns) {
  addRewrite(patterns, sliceSlice);
  addRewrite(patterns, sliceBroadcast);
  addRewrite(patterns, slicePad);
  addRewrite(patterns, flattenConcatenates);
  addRewrite(patterns, sliceConcatenate);
  addRewrite(patterns, convertCropToSlice);
  addRewrite(patterns, mergePads);
  addRewrite(patterns, useConstantStarts);
  addRewrite(patterns, readBackUpdate);
  addRewrite(patterns, dropOverwrittenTarget);
}

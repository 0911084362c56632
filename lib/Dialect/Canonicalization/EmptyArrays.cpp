//===- EmptyArrays.cpp - Arrays without elements --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Afterwards only ops that pass arrays on, such as returns, collectives and
// custom calls, have empty operands.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Patterns.h"
#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

static bool isEmpty(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && llvm::is_contained(type.getShape(), 0);
}

static LogicalResult replaceEmptyResults(Operation *op,
                                         PatternRewriter &rewriter) {
  if (op->getNumResults() == 0 || !llvm::all_of(op->getResults(), isEmpty) ||
      !isMemoryEffectFree(op))
    return failure();
  if (isa<AfterOp, OptimizationBarrierOp>(op))
    return rewriter.notifyMatchFailure(op, "it orders ops through a token");
  if (getDone(op))
    return rewriter.notifyMatchFailure(op, "its done needs it");
  SmallVector<Value> constants;
  ArrayBuilder builder(rewriter, op->getLoc());
  for (Value result : op->getResults())
    constants.push_back(builder.constant(
        DenseElementsAttr::getFromRawBuffer(getTensorType(result), {})));
  return replace(rewriter, op, constants);
}

static LogicalResult concatenateEmpty(ConcatenateOp op,
                                      PatternRewriter &rewriter) {
  if (llvm::none_of(op.getInputs(), isEmpty))
    return failure();
  SmallVector<Value> inputs(op.getInputs());
  llvm::erase_if(inputs, isEmpty);
  ArrayBuilder builder(rewriter, op.getLoc());
  return replace(rewriter, op, builder.concatenate(inputs, op.getDimension()));
}

/// Replaces the results of `op` with broadcasts of its last operands, if it has
/// an empty one.
template <typename OpTy>
static LogicalResult fillWithLastOperands(OpTy op, PatternRewriter &rewriter) {
  if (llvm::none_of(op->getOperands(), isEmpty))
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  SmallVector<Value> results;
  for (Value scalar : op->getOperands().take_back(op->getNumResults()))
    results.push_back(builder.broadcast(scalar, getShape(op->getResult(0))));
  return replace(rewriter, op, results);
}

/// Replaces `op` with zeros if it has an empty operand.
template <typename OpTy>
static LogicalResult fillWithZeros(OpTy op, PatternRewriter &rewriter) {
  if (llvm::none_of(op->getOperands(), isEmpty))
    return failure();
  return replace(rewriter, op,
                 ArrayBuilder(rewriter, op.getLoc()).splatLike(op, 0));
}

static LogicalResult updateWithEmpty(DynamicUpdateSliceOp op,
                                     PatternRewriter &rewriter) {
  if (!isEmpty(op.getUpdate()))
    return failure();
  return replace(rewriter, op, op.getOperand());
}

/// A gather or a scatter whose index vectors are empty works at the origin.
/// Gives its arrays a leading dimension of size 1, and indexes that with zeros.
static void indexUnitDimension(ArrayBuilder &builder,
                               MutableArrayRef<Value> arrays, Value &indices,
                               SliceDimsAttr &dims) {
  for (Value &array : arrays)
    array = builder.reshape(array, join({{1}, getShape(array)}));
  Dims shape(getShape(indices));
  shape[dims.getIndexVector()] = 1;
  indices = builder.splat(getTensorType(indices).clone(shape), 0);
  auto shift = [](ArrayRef<int64_t> list) {
    return llvm::map_to_vector(list, [](int64_t dim) { return dim + 1; });
  };
  int64_t first = 0;
  dims = SliceDimsAttr::get(builder.getContext(), dims.getWindow(),
                            join({first, shift(dims.getCollapsed())}), first,
                            shift(dims.getOperandBatch()),
                            dims.getIndicesBatch(), dims.getIndexVector());
}

static LogicalResult gatherEmpty(GatherOp op, PatternRewriter &rewriter) {
  Value operand = op.getOperand(), indices = op.getIndices();
  if (isEmpty(operand) || !isEmpty(indices))
    return fillWithZeros(op, rewriter);
  ArrayBuilder builder(rewriter, op.getLoc());
  SliceDimsAttr dims = op.getDims();
  indexUnitDimension(builder, operand, indices, dims);
  rewriter.replaceOpWithNewOp<GatherOp>(op, operand, indices, dims,
                                        join({{1}, op.getSizes()}));
  return success();
}

static LogicalResult scatterEmpty(ScatterOp op, PatternRewriter &rewriter) {
  if (isEmpty(op.getUpdates().front()))
    return replace(rewriter, op, op.getInputs());
  Value indices = op.getIndices();
  if (!isEmpty(indices))
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  SmallVector<Value> arrays(op.getInputs());
  SliceDimsAttr dims = op.getDims();
  indexUnitDimension(builder, arrays, indices, dims);
  auto scatter = builder.create<ScatterOp>(arrays, indices, op.getUpdates(),
                                           dims, op.getUnique());
  scatter.getBody().takeBody(op.getBody());
  for (auto [array, result] : llvm::zip_equal(arrays, scatter.getResults()))
    array = builder.reshape(result, getShape(result).drop_front());
  return replace(rewriter, op, arrays);
}

void hlogpu::populateEmptyArrayPatterns(RewritePatternSet &patterns) {
  addRewrite(patterns, /*name=*/"", replaceEmptyResults,
             kEmptyArrayBenefit + 1);
  addRewrite(patterns, concatenateEmpty, kEmptyArrayBenefit);
  addRewrite(patterns, fillWithLastOperands<PadOp>, kEmptyArrayBenefit);
  addRewrite(patterns, fillWithLastOperands<ReduceOp>, kEmptyArrayBenefit);
  addRewrite(patterns, fillWithLastOperands<ReduceWindowOp>,
             kEmptyArrayBenefit);
  addRewrite(patterns, fillWithLastOperands<SelectAndScatterOp>,
             kEmptyArrayBenefit);
  addRewrite(patterns, fillWithZeros<DotOp>, kEmptyArrayBenefit);
  addRewrite(patterns, fillWithZeros<ConvolutionOp>, kEmptyArrayBenefit);
  addRewrite(patterns, fillWithZeros<FftOp>, kEmptyArrayBenefit);
  addRewrite(patterns, updateWithEmpty, kEmptyArrayBenefit);
  addRewrite(patterns, gatherEmpty, kEmptyArrayBenefit);
  addRewrite(patterns, scatterEmpty, kEmptyArrayBenefit);
}

//===- ScalarRegions.cpp - Regions that can run on whole arrays -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"

using namespace mlir;
using namespace mlir::hlogpu;

static LogicalResult inlineMap(MapOp op, PatternRewriter &rewriter) {
  if (!hasOnlyScalarOps(op.getBody()))
    return rewriter.notifyMatchFailure(op, "the body is not elementwise");
  ArrayBuilder builder(rewriter, op.getLoc());
  return replace(rewriter, op,
                 builder.apply(op.getBody(), op.getInputs(), getShape(op)));
}

/// Applies the body once, to the initial values and the one element that each
/// result has. Dropping the body instead would keep a -0 that `0 + x` loses.
static LogicalResult inlineTrivialReduction(Operation *op,
                                            PatternRewriter &rewriter) {
  Region &body = op->getRegion(0);
  if (!hasOnlyScalarOps(body))
    return rewriter.notifyMatchFailure(op, "the body is not elementwise");
  ArrayBuilder builder(rewriter, op->getLoc());
  ArrayRef<int64_t> shape = getShape(op->getResult(0));
  SmallVector<Value> arguments;
  for (Value init : op->getOperands().take_back(op->getNumResults()))
    arguments.push_back(builder.broadcast(init, shape));
  for (Value input : op->getOperands().take_front(op->getNumResults()))
    arguments.push_back(builder.reshape(input, shape));
  return replace(rewriter, op, builder.apply(body, arguments, shape));
}

static LogicalResult reduceOneElement(ReduceOp op, PatternRewriter &rewriter) {
  if (!dropUnitDims(op.getDimensions(), getShape(op.getOperand(0))).empty())
    return failure();
  return inlineTrivialReduction(op, rewriter);
}

static LogicalResult reduceUnitWindow(ReduceWindowOp op,
                                      PatternRewriter &rewriter) {
  for (const WindowDimension &dim : op.getWindow().getDimensions())
    if (dim != WindowDimension())
      return failure();
  return inlineTrivialReduction(op, rewriter);
}

static LogicalResult scanOneElement(ScanOp op, PatternRewriter &rewriter) {
  if (getShape(op.getOperand(0))[op.getDimension()] != 1)
    return failure();
  return inlineTrivialReduction(op, rewriter);
}

static LogicalResult sortOneElement(SortOp op, PatternRewriter &rewriter) {
  if (getShape(op.getOperand(0))[op.getDimension()] != 1)
    return failure();
  return replace(rewriter, op, op.getInputs());
}

/// Drops the inputs that are sorted along, but neither compared nor used.
static LogicalResult dropDeadPayloads(SortOp op, PatternRewriter &rewriter) {
  Block &comparator = op.getComparator().front();
  BitVector dead, deadArguments;
  for (OpResult result : op.getResults()) {
    unsigned number = result.getResultNumber();
    dead.push_back(result.use_empty() &&
                   comparator.getArgument(2 * number).use_empty() &&
                   comparator.getArgument(2 * number + 1).use_empty());
    deadArguments.resize(2 * dead.size(), dead.back());
  }
  if (dead.none() || dead.all())
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    comparator.eraseArguments(deadArguments);
    op->eraseOperands(dead);
  });
  rewriter.eraseOpResults(op, dead);
  return success();
}

void hlogpu::populateScalarRegionPatterns(RewritePatternSet &patterns) {
  addRewrite(patterns, inlineMap);
  addRewrite(patterns, reduceOneElement);
  addRewrite(patterns, reduceUnitWindow);
  addRewrite(patterns, scanOneElement);
  addRewrite(patterns, sortOneElement);
  addRewrite(patterns, dropDeadPayloads);
}

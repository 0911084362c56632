//===- Solvers.cpp - Cholesky factors and triangular solves ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Dimensions.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Legalize/Patterns.h"

using namespace mlir;
using namespace mlir::hlogpu;

static Value widen(ArrayBuilder &builder, Value value) {
  return builder.convert(value, getSumType(getElementType(value)));
}

static LogicalResult widenTriangularSolve(TriangularSolveOp op,
                                          PatternRewriter &rewriter) {
  Type type = getElementType(op);
  if (getSumType(type) == type)
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  Value a = widen(builder, op.getA()), b = widen(builder, op.getB());
  Value x = builder.create<TriangularSolveOp>(
      op.getForm(), a, b, op.getLeft(), op.getLower(), op.getUnitDiagonal());
  rewriter.replaceOp(op, builder.convert(x, type));
  return success();
}

static LogicalResult expandCholesky(CholeskyOp op, PatternRewriter &rewriter) {
  ArrayBuilder builder(rewriter, op.getLoc());
  auto potrf =
      builder.create<PotrfOp>(widen(builder, op.getOperand()), op.getLower());
  Value factors = potrf.getFactors(), info = potrf.getInfo();

  ArrayRef<int64_t> shape = getShape(op);
  int64_t batchRank = shape.size() - 2;
  Value row = builder.iota(shape, rewriter.getI32Type(), batchRank);
  Value column = builder.iota(shape, rewriter.getI32Type(), batchRank + 1);
  Value isInTriangle = builder.compare(
      op.getLower() ? Direction::GE : Direction::LE, row, column);
  factors =
      builder.select(isInTriangle, factors, builder.splatLike(factors, 0));

  Value isDefinite = builder.broadcast(
      builder.compare(Direction::EQ, info, builder.splatLike(info, 0)), shape,
      getAllDims(batchRank));
  factors = builder.select(
      isDefinite, factors,
      builder.splatLike(factors, std::numeric_limits<double>::quiet_NaN()));
  rewriter.replaceOp(op, builder.convert(factors, getElementType(op)));
  return success();
}

void hlogpu::populateSolverExpansionPatterns(RewritePatternSet &patterns) {
  patterns.add(widenTriangularSolve);
  patterns.add(expandCholesky);
}

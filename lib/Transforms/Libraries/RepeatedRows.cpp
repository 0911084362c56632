//===- RepeatedRows.cpp - Products of broadcasts --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "Libraries.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns the free dimensions of `operand` along which it is a broadcast.
static Dims getRepeatedDims(const DotOperand &operand) {
  auto broadcast = operand.value.getDefiningOp<BroadcastOp>();
  if (!broadcast)
    return {};
  return llvm::filter_to_vector(operand.free, [&](int64_t dim) {
    return getShape(broadcast)[dim] > 1 &&
           !llvm::is_contained(broadcast.getDimensions(), dim);
  });
}

/// Takes the `repeated` dimensions out of `operand`.
static void dropDims(ArrayBuilder &build, DotOperand &operand,
                     ArrayRef<int64_t> repeated) {
  if (repeated.empty())
    return;
  auto broadcast = operand.value.getDefiningOp<BroadcastOp>();
  Dims kept = getOtherDims(getShape(broadcast).size(), repeated);
  operand.value =
      build.broadcast(broadcast.getOperand(), operand.getSizes(kept),
                      getPositions(broadcast.getDimensions(), kept));
  operand.batch = getPositions(operand.batch, kept);
  operand.contracting = getPositions(operand.contracting, kept);
}

void hlogpu::dropRepeatedRows(RewriterBase &rewriter, DotOp op) {
  DotShape dot(op);
  if (getRepeatedDims(dot.lhs).empty() && getRepeatedDims(dot.rhs).empty())
    return;
  rewriter.setInsertionPoint(op);
  ArrayBuilder build(rewriter, op.getLoc());
  // The result's dimensions that stay.
  Dims kept = getAllDims(dot.lhs.batch.size());
  int64_t next = kept.size();
  for (DotOperand *operand : {&dot.lhs, &dot.rhs}) {
    Dims repeated = getRepeatedDims(*operand);
    for (int64_t dim : operand->free) {
      if (!llvm::is_contained(repeated, dim))
        kept.push_back(next);
      ++next;
    }
    dropDims(build, *operand, repeated);
  }

  auto distinct = cast<DotOp>(rewriter.clone(*op));
  distinct->setOperands({dot.lhs.value, dot.rhs.value});
  distinct.setDimsAttr(DotDimsAttr::get(op.getContext(), dot.lhs.batch,
                                        dot.lhs.contracting, dot.rhs.batch,
                                        dot.rhs.contracting));
  distinct.getResult().setType(op.getType().clone(pick(getShape(op), kept)));
  remark::passed(op.getLoc(), getLibraryRemarkOptions("RepeatedRows"))
      << "identical rows of a matmul are computed once";
  rewriter.replaceOp(op, build.broadcast(distinct, getShape(op), kept));
}

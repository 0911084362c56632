//===- Ragged.cpp - Kernels for ragged products ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Ragged.h"

#include "ChainRewriter.h"
#include "Operands.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns `value` with one dimension for each of `groups` of its own.
static Value regroup(ArrayBuilder &builder, Value value,
                     ArrayRef<ArrayRef<int64_t>> groups) {
  Dims shape = llvm::map_to_vector(groups, [&](ArrayRef<int64_t> dims) {
    return llvm::product_of(pick(getShape(value), dims));
  });
  return builder.reshape(builder.transpose(value, join(groups)), shape);
}

LogicalResult hlogpu::fuseRaggedProduct(RaggedDotOp op, ProductTiler &tiler,
                                        StringRef &reason) {
  auto refuse = [&](StringRef why) {
    reason = why;
    return failure();
  };
  DotDimsAttr dims = op.getDims();
  bool hasRaggedRows = op.getMode() == RaggedDotOp::Mode::Free;
  Dims group;
  if (op.getGroup())
    group.push_back(*op.getGroup());
  ArrayRef<int64_t> lhs = getShape(op.getLhs()), rhs = getShape(op.getRhs());
  Dims rows = getOtherDims(lhs.size(), dims.getLhsContracting());
  Dims columns = getOtherDims(rhs.size(), dims.getRhsContracting(), group);
  if (!dims.getLhsBatch().empty() || getShape(op.getSizes()).size() != 1 ||
      llvm::product_of(
          pick(lhs, hasRaggedRows ? rows : dims.getLhsContracting())) !=
          lhs[op.getRagged()])
    return refuse("the ragged dot has a batch, or repeats its groups");
  std::optional<std::array<Type, 2>> types = getTensorTypes(op, std::nullopt);
  if (!types)
    return refuse("the tensor cores do not support the types or the precision");

  Operation *before = op->getPrevNode();
  OpBuilder builder(op);
  ArrayBuilder arrays(builder, op.getLoc());
  SmallVector<ArrayRef<int64_t>> rhsGroups = {dims.getRhsContracting(),
                                              columns};
  if (hasRaggedRows)
    rhsGroups.insert(rhsGroups.begin(), group);
  Value left = regroup(arrays, narrowOperand(builder, op.getLhs(), (*types)[0]),
                       {rows, dims.getLhsContracting()});
  Value right = regroup(
      arrays, narrowOperand(builder, op.getRhs(), (*types)[1]), rhsGroups);
  Dims shape = {getShape(left).front(), getShape(right).back()};
  if (!hasRaggedRows)
    shape.insert(shape.begin(), op.getNumGroups());
  Value sum = arrays.create<RaggedDotOp>(
      RankedTensorType::get(shape, builder.getF32Type()), left, right,
      op.getSizes(),
      DotDimsAttr::get(op.getContext(), {}, {1}, {}, {hasRaggedRows}),
      /*ragged=*/!hasRaggedRows,
      hasRaggedRows ? builder.getI64IntegerAttr(0) : nullptr,
      op.getPrecision());
  Value result =
      arrays.reshape(arrays.convert(sum, getElementType(op)), getShape(op));

  SetVector<Operation *> own;
  for (Operation *made = op->getPrevNode(); made != before;
       made = made->getPrevNode())
    own.insert(made);
  FusionOp fusion = outlineProductKernel(
      result, [&](Operation *made) { return own.contains(made); }, tiler);
  if (fusion) {
    op.replaceAllUsesWith(fusion.getResult(0));
    own.insert(op);
  }
  eraseUnused(std::move(own), [](Operation *) {});
  return fusion ? success()
                : refuse("no tile fits the registers and the shared memory");
}

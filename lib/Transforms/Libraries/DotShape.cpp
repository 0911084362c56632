//===- DotShape.cpp - A dot as a batch of matrix products -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DotShape.h"

using namespace mlir;
using namespace mlir::hlogpu;

static DotOperand describe(Value value, ArrayRef<int64_t> batch,
                           ArrayRef<int64_t> contracting) {
  return {value, Dims(batch), Dims(contracting),
          getOtherDims(getShape(value).size(), batch, contracting)};
}

DotShape::DotShape(DotOp op)
    : lhs(describe(op.getLhs(), op.getDims().getLhsBatch(),
                   op.getDims().getLhsContracting())),
      rhs(describe(op.getRhs(), op.getDims().getRhsBatch(),
                   op.getDims().getRhsContracting())) {
  batch = llvm::product_of(lhs.getSizes(lhs.batch));
  m = llvm::product_of(lhs.getSizes(lhs.free));
  n = llvm::product_of(rhs.getSizes(rhs.free));
  k = llvm::product_of(lhs.getSizes(lhs.contracting));
}

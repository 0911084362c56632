//===- DotShape.h - A dot as a batch of matrix products ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_LIBRARIES_DOTSHAPE_H
#define HLOGPU_LIB_TRANSFORMS_LIBRARIES_DOTSHAPE_H

#include "HloGpu/Dialect/Dimensions.h"
#include "HloGpu/Dialect/HloGpuOps.h"
#include "HloGpu/Dialect/Program.h"

namespace mlir::hlogpu {

/// An operand of a dot, and the roles of its dimensions.
struct DotOperand {
  Value value;
  Dims batch;
  Dims contracting;
  /// Those that are neither, in order.
  Dims free;

  Dims getSizes(ArrayRef<int64_t> dims) const {
    return pick(getShape(value), dims);
  }
};

/// The sizes of `batch` products of an m by k and a k by n matrix.
struct ProductSizes {
  int64_t batch = 1, m = 1, n = 1, k = 1;

  double getMultiplyAdds() const {
    return double(batch) * double(m) * double(n) * double(k);
  }
};

/// A dot seen as a batch of matrix products.
struct DotShape : ProductSizes {
  explicit DotShape(DotOp op);

  DotOperand lhs, rhs;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_LIBRARIES_DOTSHAPE_H

//===- Dimensions.h - Lists of dimensions and sizes -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_DIMENSIONS_H
#define HLOGPU_DIALECT_DIMENSIONS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::hlogpu {

/// Dimension numbers, or a number for each dimension.
using Dims = SmallVector<int64_t>;

/// Returns `0, 1, ..., rank - 1`.
Dims getAllDims(int64_t rank);

/// Returns the dimensions below `rank` that are in neither list, in order.
Dims getOtherDims(int64_t rank, ArrayRef<int64_t> first,
                  ArrayRef<int64_t> second = {});

/// Returns `values[dim]` for each of `dims`.
Dims pick(ArrayRef<int64_t> values, ArrayRef<int64_t> dims);

/// Returns where each of `dims` stands in `list`, which has them all.
Dims getPositions(ArrayRef<int64_t> dims, ArrayRef<int64_t> list);

/// Returns the lists one after another.
Dims join(ArrayRef<ArrayRef<int64_t>> lists);

/// Returns those of `dims` whose size in `shape` is not 1.
Dims dropUnitDims(ArrayRef<int64_t> dims, ArrayRef<int64_t> shape);

/// Returns the row-major strides of `shape`.
Dims getStrides(ArrayRef<int64_t> shape);

/// Neighbouring dimensions that a reshape turns into other neighbours.
struct ReshapeGroup {
  Dims from;
  Dims to;
};

/// Cuts a reshape of a non-empty array into its smallest groups. Dimensions of
/// size 1 are in none.
SmallVector<ReshapeGroup> getReshapeGroups(ArrayRef<int64_t> from,
                                           ArrayRef<int64_t> to);

} // namespace mlir::hlogpu

#endif // HLOGPU_DIALECT_DIMENSIONS_H

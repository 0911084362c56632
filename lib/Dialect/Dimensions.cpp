//===- Dimensions.cpp - Lists of dimensions and sizes ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Dimensions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace mlir::hlogpu;

Dims hlogpu::getAllDims(int64_t rank) {
  return llvm::to_vector(llvm::seq(rank));
}

Dims hlogpu::getOtherDims(int64_t rank, ArrayRef<int64_t> first,
                          ArrayRef<int64_t> second) {
  Dims others;
  for (int64_t dim : llvm::seq(rank))
    if (!llvm::is_contained(first, dim) && !llvm::is_contained(second, dim))
      others.push_back(dim);
  return others;
}

Dims hlogpu::pick(ArrayRef<int64_t> values, ArrayRef<int64_t> dims) {
  Dims picked;
  for (int64_t dim : dims)
    picked.push_back(values[dim]);
  return picked;
}

Dims hlogpu::getPositions(ArrayRef<int64_t> dims, ArrayRef<int64_t> list) {
  Dims positions;
  for (int64_t dim : dims)
    positions.push_back(llvm::find(list, dim) - list.begin());
  return positions;
}

Dims hlogpu::join(ArrayRef<ArrayRef<int64_t>> lists) {
  Dims joined;
  for (ArrayRef<int64_t> list : lists)
    llvm::append_range(joined, list);
  return joined;
}

Dims hlogpu::dropUnitDims(ArrayRef<int64_t> dims, ArrayRef<int64_t> shape) {
  Dims kept;
  for (int64_t dim : dims)
    if (shape[dim] != 1)
      kept.push_back(dim);
  return kept;
}

Dims hlogpu::getStrides(ArrayRef<int64_t> shape) {
  Dims strides(shape.size(), 1);
  for (size_t dim = shape.size(); dim > 1; --dim)
    strides[dim - 2] = strides[dim - 1] * shape[dim - 1];
  return strides;
}

SmallVector<ReshapeGroup> hlogpu::getReshapeGroups(ArrayRef<int64_t> from,
                                                   ArrayRef<int64_t> to) {
  Dims fromDims = dropUnitDims(getAllDims(from.size()), from);
  Dims toDims = dropUnitDims(getAllDims(to.size()), to);
  SmallVector<ReshapeGroup> groups;
  int64_t fromSize = 1, toSize = 1;
  for (size_t i = 0, j = 0; i < fromDims.size() || j < toDims.size();) {
    if (fromSize == toSize)
      groups.emplace_back();
    if (fromSize <= toSize) {
      groups.back().from.push_back(fromDims[i]);
      fromSize *= from[fromDims[i++]];
    } else {
      groups.back().to.push_back(toDims[j]);
      toSize *= to[toDims[j++]];
    }
  }
  return groups;
}

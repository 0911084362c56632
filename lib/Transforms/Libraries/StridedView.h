//===- StridedView.h - Finds a value within another -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_LIBRARIES_STRIDEDVIEW_H
#define HLOGPU_LIB_TRANSFORMS_LIBRARIES_STRIDEDVIEW_H

#include "HloGpu/Dialect/Dimensions.h"
#include "HloGpu/Dialect/HloGpuOps.h"

namespace mlir::hlogpu {

/// An array whose element at `index` is the element of `source` at the
/// row-major position `offset + index * strides`.
struct StridedView {
  Value source;
  Dims shape;
  Dims strides;
  int64_t offset = 0;

  /// Returns the view of `value` in the earliest array from which transposes,
  /// reshapes, slices and broadcasts make it. That may be `value` itself.
  static StridedView ofOperand(Value value);

  /// Returns the view of `value` in the transpose that is its only user, or
  /// else in itself.
  static StridedView ofResult(Value value);

  /// Returns the stride of one dimension that counts through `dims`, from major
  /// to minor, if there is one. It is 0 if they have one element.
  std::optional<int64_t> getMergedStride(ArrayRef<int64_t> dims) const;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_LIBRARIES_STRIDEDVIEW_H

//===- SliceAddressing.h - How gathers and scatters index -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_SIMPLIFY_SLICEADDRESSING_H
#define HLOGPU_LIB_TRANSFORMS_SIMPLIFY_SLICEADDRESSING_H

#include "HloGpu/Dialect/ArrayBuilder.h"

namespace mlir::hlogpu {

/// Relates the three arrays of a gather or a scatter: the operand, the indices,
/// and the slices, which are a gather's result or a scatter's updates.
class SliceAddressing {
public:
  explicit SliceAddressing(GatherOp op)
      : SliceAddressing(op.getDims(), op.getOperand(), op.getIndices(), op) {}
  explicit SliceAddressing(ScatterOp op)
      : SliceAddressing(op.getDims(), op.getInputs().front(), op.getIndices(),
                        op.getUpdates().front()) {}

  /// Returns how many index vectors there are.
  int64_t getNumWindows() const;

  /// Returns the extent of one window along each dimension of the operand.
  Dims getWindowShape() const;

  /// Returns the dimension of the slices whose index is always the index along
  /// `operandDim`, if there is one.
  std::optional<int64_t> getAlignedDim(int64_t operandDim) const;

  /// Returns the dimensions of the slices that choose an index vector.
  ArrayRef<int64_t> getBatchDims() const { return batchDims; }

  /// Returns the start of each window along `operandDim`, in the shape of the
  /// batch dimensions. Returns null if that dimension is not indexed.
  Value buildStarts(ArrayBuilder &builder, int64_t operandDim) const;

private:
  SliceAddressing(SliceDimsAttr dims, Value operand, Value indices,
                  Value slices);

  SliceDimsAttr dims;
  Value indices;
  ArrayRef<int64_t> operandShape, slicesShape;
  Dims batchDims;
  /// The operand's dimensions that `dims.getWindow()` stand for.
  Dims windowDims;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_SIMPLIFY_SLICEADDRESSING_H

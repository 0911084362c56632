//===- ArrayLowering.h - Ops on arrays, as linalg ops -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_HLOGPUTOLINALG_ARRAYLOWERING_H
#define HLOGPU_LIB_CONVERSION_HLOGPUTOLINALG_ARRAYLOWERING_H

#include "HloGpu/Conversion/Scalar/ScalarEmitter.h"

namespace mlir::hlogpu {

/// Lowers one step of a program: a fusion, a pack or a lone op. A value of the
/// source is either held in a tensor, or deferred: whoever reads its elements
/// computes them.
class ArrayLowering {
public:
  ArrayLowering(ImplicitLocOpBuilder &builder, bool fastMath)
      : builder(builder), scalars(builder, fastMath), fastMath(fastMath) {}

  /// Returns whether `lower` takes `op`, given that it takes its regions' ops.
  static bool canLower(Operation *op);

  /// Returns the type of the tensor that holds a value of `type`.
  static RankedTensorType convertType(RankedTensorType type);

  /// Returns the tensors that hold the results of `op`, given its operands'.
  Values lower(Operation *op, ValueRange operands);

  /// Returns the tensor that holds `value`, or null if it is deferred.
  Value lookup(Value value) const { return tensors.lookup(value); }

  /// Returns a tensor that holds `value`, and computes it if it was deferred.
  Value getTensor(Value value) { return getTensors(value).front(); }
  Values getTensors(ValueRange values);

  /// Returns the only element of `value`.
  Value getScalar(Value value);

  /// Return a tensor for `shape` elements of `elementType`, a type of the
  /// source: an unwritten one, and one that is `scalar` throughout.
  Value emitEmpty(ArrayRef<int64_t> shape, Type elementType);
  Value emitFill(ArrayRef<int64_t> shape, Value scalar);

  ImplicitLocOpBuilder &builder;
  ScalarEmitter scalars;
  const bool fastMath;

private:
  void lowerOp(Operation *op);
  Values emitOp(Operation *op);
  Values emitBody(Operation *op);
  Value emitConstant(DenseElementsAttr elements);
  Value emitView(Operation *op);
  Value emitUpdate(DynamicUpdateSliceOp update);
  Value emitConcatenate(ConcatenateOp joined);
  Values emitReduction(Operation *op);
  Value emitProduct(Operation *op);
  Value emitNarrow(Value sums, Type from, Type to);
  SmallVector<OpFoldResult>
  emitStarts(ValueRange starts, ArrayRef<int64_t> array, ArrayRef<int64_t> box);

  DenseMap<Value, Value> tensors;
};

/// Returns the integer `start` of `elementType` as an index in [0, last].
Value emitClampedIndex(ImplicitLocOpBuilder &builder, Value start,
                       Type elementType, int64_t last);

/// Return the results of ops whose elements depend on each other, as loops.
Values emitScan(ArrayLowering &arrays, ScanOp scan);
Values emitScatter(ArrayLowering &arrays, ScatterOp scatter);
Values emitSort(ArrayLowering &arrays, SortOp sort);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_HLOGPUTOLINALG_ARRAYLOWERING_H

//===- ReducerEmitter.h - Code that combines elements -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_CONVERSION_SCALAR_REDUCEREMITTER_H
#define HLOGPU_CONVERSION_SCALAR_REDUCEREMITTER_H

#include "HloGpu/Conversion/Scalar/ScalarEmitter.h"

namespace mlir::hlogpu {

/// The arithmetic of a `reduce`, `reduce_window`, `scan` or `scatter`, on
/// accumulators: one scalar for each of the op's inputs, of the type that
/// `getAccumulatorTypes` gives.
class ReducerEmitter {
public:
  ReducerEmitter(ImplicitLocOpBuilder &builder, ScalarEmitter &scalars,
                 Operation *op);

  Operation *getOp() const { return op; }
  size_t size() const { return elementTypes.size(); }
  ValueRange getInputs() const { return op->getOperands().take_front(size()); }
  ValueRange getInits() const { return op->getOperands().take_back(size()); }

  /// Returns the element type of each accumulator.
  ArrayRef<Type> getElementTypes() const { return elementTypes; }

  /// Returns whether the order of the two sides certainly makes no difference.
  bool isCommutative() const { return identity != nullptr; }

  /// Convert between elements and accumulators.
  Values emitWiden(ValueRange elements);
  Values emitNarrow(ValueRange accumulators);

  Values emitCombine(ValueRange lhs, ValueRange rhs);

  /// For a reduction that several threads share: the accumulators that each
  /// starts with, and the results for their combination. Where the reducer's
  /// identity is known, `inits` count exactly once.
  Values emitStart(ValueRange inits);
  Values emitFinish(ValueRange accumulators, ValueRange inits);

private:
  Values emitConvert(ValueRange values, ArrayRef<Type> from, ArrayRef<Type> to);

  ImplicitLocOpBuilder &builder;
  ScalarEmitter &scalars;
  Operation *op;
  DenseElementsAttr identity;
  SmallVector<Type> elementTypes, resultTypes;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_CONVERSION_SCALAR_REDUCEREMITTER_H

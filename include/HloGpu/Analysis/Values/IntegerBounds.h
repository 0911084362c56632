//===- IntegerBounds.h - Which values integers can have ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_VALUES_INTEGERBOUNDS_H
#define HLOGPU_ANALYSIS_VALUES_INTEGERBOUNDS_H

#include "HloGpu/Dialect/HloGpuOps.h"
#include "llvm/IR/ConstantRange.h"

namespace mlir::hlogpu {

/// Returns where a dynamic slice or update starts if its start index has `bits`
/// of the element type `type`, and `last` is the last start that fits.
int64_t clampStart(const APInt &bits, Type type, int64_t last);

/// Bounds the elements of integer and pred tensors, from the ops that compute
/// them. It looks back a limited number of ops, which must not change while it
/// lives.
class IntegerBounds {
public:
  /// Returns a range that holds every element of `value`.
  llvm::ConstantRange get(Value value) { return get(value, /*depth=*/0); }

  /// Says that `scalar`, an argument of a region, is an element of `array`.
  void bind(Value scalar, Value array) { arrays[scalar] = array; }

private:
  llvm::ConstantRange get(Value value, int depth);
  llvm::ConstantRange compute(OpResult result, int depth);
  llvm::ConstantRange getWhere(Value value, Value condition, bool holds,
                               int depth);

  DenseMap<Value, Value> arrays;
  DenseMap<Value, llvm::ConstantRange> ranges;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_VALUES_INTEGERBOUNDS_H

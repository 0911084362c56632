//===- Matchers.h - Recognises kinds of values and ops ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_MATCHERS_H
#define HLOGPU_DIALECT_MATCHERS_H

#include "HloGpu/Dialect/HloGpuOps.h"

namespace mlir::hlogpu {

/// Returns the elements of `value` if it is a constant, other than a resource
/// of several elements. Otherwise null.
DenseElementsAttr getConstant(Value value);

/// Returns the elements of `value` if it is a splat constant. Otherwise null.
SplatElementsAttr getSplat(Value value);

/// Returns the element of a splat of integers or preds. Unsigned values beyond
/// the range of the result saturate.
std::optional<int64_t> getSplatInteger(Value value);

/// Returns the element of a splat of real floats.
std::optional<APFloat> getSplatFloat(Value value);

/// Returns whether `value` is a splat of the real `number`. Floating-point
/// zeros must agree in sign.
bool isSplatOf(Value value, double number);

/// Returns whether `type` is a signed integer type, which i1 is not.
bool isSigned(Type type);

/// Returns whether every value of the element type `from` is one of `to`.
bool isExactConversion(Type from, Type to);

/// Returns whether `op` has no region and is pointwise, or is a bitcast between
/// types of one width. Such an op means the same on arrays of any shape.
bool isElementwise(Operation *op);

/// Returns whether all users of `value`, and of its reshapes, are elementwise
/// or reductions, which can compute its elements as they go.
bool hasOnlyFusingUsers(Value value);

/// Returns whether `op` is a constant or an elementwise op of rank 0.
bool isScalarOp(Operation *op);

/// Returns whether all that `region` does is compute with scalar ops.
bool hasOnlyScalarOps(Region &region);

} // namespace mlir::hlogpu

#endif // HLOGPU_DIALECT_MATCHERS_H

//===- Verification.h - Checks that op families share -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_VERIFICATION_H
#define HLOGPU_VERIFICATION_H

#include "HloGpu/Dialect/HloGpuOps.h"

namespace mlir::hlogpu {

/// Reports why an op is invalid. Type inference has no op yet, and stays silent
/// if it has no location either.
class Reporter {
public:
  Reporter(Operation *op)
      : loc(op->getLoc()), opName(op->getName().getStringRef()) {}
  Reporter(std::optional<Location> loc, StringRef opName)
      : loc(loc), opName(opName) {}

  /// Emits `parts`, one after another, and returns failure.
  template <typename... Parts>
  LogicalResult operator()(const Parts &...parts) const {
    if (!loc)
      return failure();
    return (start() << ... << parts);
  }

private:
  InFlightDiagnostic start() const;

  std::optional<Location> loc;
  StringRef opName;
};

/// Returns `[1, 2, 3]`.
std::string formatList(ArrayRef<int64_t> list);

/// Returns `shape` without `dimensions`.
SmallVector<int64_t> dropDimensions(ArrayRef<int64_t> shape,
                                    ArrayRef<int64_t> dimensions);

/// Returns the type of rank 0 with the element type of `value`.
RankedTensorType getScalarType(Value value);
SmallVector<Type> getScalarTypes(ValueRange values);

/// Checks that `operands` are tensors of the dialect. Type inference starts
/// with this, as it may run before any verifier.
LogicalResult verifyTensors(Reporter error, ValueRange operands);

/// Appends a tensor type to `types`, if it is within the dialect's limits.
LogicalResult appendTensorType(Reporter error, ArrayRef<int64_t> shape,
                               Type elementType, SmallVectorImpl<Type> &types);

/// Returns the complex type whose parts are `part`, if the dialect has one.
FailureOr<Type> getComplexType(Reporter error, Type part);

/// Checks that `low <= value <= high`.
LogicalResult verifyRange(Reporter error, StringRef name, int64_t value,
                          int64_t low, int64_t high);

/// Checks that `list` holds whole pairs.
LogicalResult verifyPairs(Reporter error, StringRef name,
                          ArrayRef<int64_t> list);

/// Checks that `size` splits into `parts` equal parts.
LogicalResult verifyDivisible(Reporter error, StringRef name, int64_t size,
                              int64_t parts);

/// Checks that `dimension` is one of an array of rank `rank`.
LogicalResult verifyDimension(Reporter error, StringRef name, int64_t dimension,
                              int64_t rank);

/// Checks that `dimensions` are distinct, and of an array of rank `rank`.
LogicalResult verifyDimensions(Reporter error, StringRef name,
                               ArrayRef<int64_t> dimensions, int64_t rank);

/// Checks that a list of `count` entries has the `expected` length.
LogicalResult verifyCount(Reporter error, StringRef name, size_t count,
                          size_t expected);

LogicalResult verifyType(Reporter error, StringRef name, Type type,
                         Type expected);
LogicalResult verifyShape(Reporter error, StringRef name,
                          ArrayRef<int64_t> shape, ArrayRef<int64_t> expected);

/// Checks that `lhsDimensions` of `lhs` have the sizes of `rhsDimensions` of
/// `rhs`. The lists are valid, and equally long.
LogicalResult verifyPairedSizes(Reporter error, StringRef name,
                                ArrayRef<int64_t> lhs,
                                ArrayRef<int64_t> lhsDimensions,
                                ArrayRef<int64_t> rhs,
                                ArrayRef<int64_t> rhsDimensions);

/// Checks that a box of `sizes` fits an array of `shape`.
LogicalResult verifySliceSizes(Reporter error, ArrayRef<int64_t> sizes,
                               ArrayRef<int64_t> shape);

/// Checks that there are `inputs`, all tensors of the dialect.
LogicalResult verifyInputs(Reporter error, ValueRange inputs);

/// Like `verifyInputs`, and checks that they have one shape.
LogicalResult verifySameShape(Reporter error, StringRef name,
                              ValueRange inputs);

/// Returns the length of `size` elements that lie `step` apart, if it is at
/// most `kMaxElements`.
FailureOr<int64_t> getDilatedSize(Reporter error, int64_t size, int64_t step);

/// Returns how many places `window` can take along each dimension of `shape`.
FailureOr<SmallVector<int64_t>>
inferWindowedShape(Reporter error, ArrayRef<int64_t> shape, WindowAttr window);

/// Checks that the block of `region` takes `arguments`, and returns `results`
/// with a `hlogpu.return`.
LogicalResult verifySignature(Region &region, StringRef name,
                              TypeRange arguments, TypeRange results);

/// Checks that `region` takes an element of each of `inputs` twice over, and
/// returns one of each.
LogicalResult verifyCombiner(Region &region, StringRef name, ValueRange inputs);

} // namespace mlir::hlogpu

#endif // HLOGPU_VERIFICATION_H

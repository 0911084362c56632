//===- ReducedValue.h - A value that comes from a reduction -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_COLLECTIVES_REDUCEDVALUE_H
#define HLOGPU_LIB_TRANSFORMS_COLLECTIVES_REDUCEDVALUE_H

#include "CollectiveUtils.h"

namespace mlir::hlogpu {

/// An operand of a combining op that comes from an all-reduce or a
/// reduce-scatter, perhaps through views: reshapes, transposes, slices, dynamic
/// slices, pads and converts.
class ReducedValue {
public:
  /// Returns nothing if `value`, which `user` combines with another, comes from
  /// no such collective.
  static std::optional<ReducedValue> trace(Value value, Operation *user);

  CollectiveOpInterface getCollective() const { return collective; }

  /// Returns why the user cannot be done before the collective, or nothing.
  StringRef getObstacle() const { return obstacle; }

  /// Returns whether the views take the same elements on every device, and so
  /// can be applied to the collective's operand.
  bool commutesWithViews() const;
  /// Returns whether both take the same elements. Converts do not count.
  bool hasSameViews(const ReducedValue &other) const;

  /// Returns the views of the collective's operand.
  Value viewOperand(OpBuilder &builder) const;
  /// Returns the views of `reduced`, which has their last element type already.
  Value view(OpBuilder &builder, Value reduced) const;

  /// Erases the views and the collective, once the user is gone.
  void erase(RewriterBase &rewriter) const;

private:
  StringRef findObstacle(Operation *user) const;

  CollectiveOpInterface collective;
  /// From the collective towards the user.
  SmallVector<Operation *, 4> views;
  StringRef obstacle;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_COLLECTIVES_REDUCEDVALUE_H

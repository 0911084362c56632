//===- Producers.h - Which producers a product kernel fuses -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_PRODUCERS_H
#define HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_PRODUCERS_H

#include "HloGpu/Dialect/HloGpuOps.h"

namespace mlir::hlogpu {

/// A kernel fuses views, and the cheap ops that are computed from fewer
/// bytes than they give, as when weights are dequantised. It computes them anew
/// in each block that needs them.
class Producers {
public:
  /// Returns the ops of the kernel that computes `results`, in topological
  /// order: those for which `isOwn` holds, and the producers worth fusing.
  SmallVector<Operation *> collect(ValueRange results,
                                   function_ref<bool(Operation *)> isOwn);

  /// Returns the bytes that it takes to put `value` in memory, where a library
  /// could not read it as it is, and a product kernel could. Otherwise 0.
  double getBytesToStore(Value value);

  /// Returns whether the large arrays that a kernel reads for `value` are in
  /// memory anyway.
  bool leavesNothingToStore(Value value);

  /// Returns the bytes that a kernel reads for all of `value`.
  double getBytesToRead(Value value) {
    return getCost(value, /*depth=*/0).bytes;
  }

private:
  /// What it takes to have all of an array.
  struct Cost {
    double bytes = 0, operations = 0;
    /// Whether the kernel computes it.
    bool isTaken = false;
  };

  Cost getCost(Value value, int depth);
  Cost computeCost(Value value, int depth);

  DenseMap<Value, Cost> costs;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_PRODUCERS_H

//===- Search.h - Finds the order that takes least memory -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_SCHEDULING_SEARCH_H
#define HLOGPU_LIB_TRANSFORMS_SCHEDULING_SEARCH_H

#include "Sweeps.h"

namespace mlir::hlogpu {

/// An order with what it costs.
struct Schedule {
  /// Measures `order` with one quick packing.
  static Schedule measure(const StepGraph &graph, StepOrder order);

  /// Copies cost time on every run, so they count before memory.
  bool isBetterThan(const Schedule &other) const {
    return std::tie(copiedBytes, arenaBytes, peakBytes) <
           std::tie(other.copiedBytes, other.arenaBytes, other.peakBytes);
  }

  StepOrder order;
  int64_t copiedBytes = 0;
  int64_t arenaBytes = 0;
  /// The peak of live bytes, less those of the block's outputs.
  int64_t peakBytes = 0;
};

/// Returns the best swept order that it finds, starting from `guesses`, of
/// which earlier ones win ties. The search looks at about `budget` steps.
Schedule findSchedule(const StepGraph &graph, const Sweeps &sweeps,
                      ArrayRef<StepOrder> guesses, int64_t budget);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_SCHEDULING_SEARCH_H

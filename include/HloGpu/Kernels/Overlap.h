//===- Overlap.h - How long collectives stall a program ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_OVERLAP_H
#define HLOGPU_KERNELS_OVERLAP_H

#include "HloGpu/Kernels/Chip.h"
#include "mlir/IR/Operation.h"

namespace mlir::hlogpu {

/// Follows the modelled time of steps that run in order, while their
/// collectives take turns on one link.
class Timeline {
public:
  /// Runs `step`, which takes `seconds`. For a start, that is the exchange.
  void run(Operation *step, double seconds);

  /// Returns how much of its exchange `done` would have to wait for, from 0 to
  /// 1. Its start has run.
  double getRemainingShare(Operation *done) const;

  /// Returns how long the steps so far have waited for collectives.
  double getExposedSeconds() const { return exposed; }

private:
  struct Exchange {
    double begin = 0, end = 0;
  };

  Exchange getExchange(Operation *done) const;
  void waitUntil(double time);

  double now = 0, linkFree = 0, exposed = 0;
  DenseMap<Operation *, Exchange> started;
};

/// Returns the modelled time for which `block` waits for collectives. Regions
/// count as in `getModelledSeconds`.
double getExposedSeconds(Block &block, const Chip &chip);

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_OVERLAP_H

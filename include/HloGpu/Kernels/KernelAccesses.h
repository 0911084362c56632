//===- KernelAccesses.h - What a kernel's threads need ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_KERNELACCESSES_H
#define HLOGPU_KERNELS_KERNELACCESSES_H

#include "HloGpu/Analysis/Indexing/Demand.h"
#include "HloGpu/Kernels/KernelShape.h"

namespace mlir::hlogpu {

/// Returns the demand of a kernel of `shape` that gives `results` and has no
/// ops yet, for counting its work.
Demand startDemand(PositionSpace &space, ValueRange results,
                   const KernelShape &shape, const Demand::Options &options);

/// The positions at which one thread of a kernel needs each value, for proofs.
struct KernelAccesses : Demand {
  explicit KernelAccesses(PositionSpace &space)
      : Demand(space, {.sweepsReductions = false}) {}

  /// Follows the needs so far through `ops`, which are in topological order.
  /// Fails if an op is needed at too many positions.
  LogicalResult follow(ArrayRef<Operation *> ops);

  /// The thread's own element of the iteration space.
  AffineExpr element;
  /// The thread's own result of the cooperative reductions, if there are any.
  AffineExpr reduced;
};

/// Follows the indexing maps from `results` through `ops`, which form a kernel
/// of `shape` without a hero.
FailureOr<KernelAccesses> traceKernel(PositionSpace &space,
                                      ArrayRef<Operation *> ops,
                                      ValueRange results,
                                      const KernelShape &shape);

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_KERNELACCESSES_H

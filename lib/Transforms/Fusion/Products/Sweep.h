//===- Sweep.h - One kernel's share of a chain ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_SWEEP_H
#define HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_SWEEP_H

#include "ProductTiler.h"
#include "ScoreChain.h"

namespace mlir::hlogpu {

/// New ops that replace some consumers of a chain, and compute the intermediate
/// for themselves in one pass over its terms. Until they are moved into the
/// program, nothing there has changed.
struct Sweep {
  /// Builds the sweep in which `parts` blocks share the terms, or fails and
  /// sets `reason`. `widened` has the statistics of earlier sweeps.
  static FailureOr<std::unique_ptr<Sweep>>
  build(const ScoreChain &chain, ArrayRef<Consumer> consumers, int64_t parts,
        const DenseMap<Value, Value> &widened, ProductTiler &tiler,
        StringRef &reason);

  SmallVector<Consumer> consumers;
  Block ops;
  /// What the kernel may give. The ops that follow those are left to fusion.
  SetVector<Value> outputs;
  /// Old values, and what replaces them.
  SmallVector<std::pair<Value, Value>> replacements;
  /// For the old results of reductions, the new ones before they are rounded.
  DenseMap<Value, Value> widened;

  /// `parts` must divide this.
  int64_t divisibleTerms = 1;
  int64_t terms = 1, blocks = 1;
  double seconds = 0, idleSeconds = 0;
};

/// Returns the ops that depend on `consumers`, themselves included, up to
/// `last`. Fails if there are more than `limit`.
FailureOr<DenseSet<Operation *>> findDependents(ArrayRef<Consumer> consumers,
                                                Operation *last,
                                                size_t limit = 4096);

/// Returns the axes that `consumer` combines, in order of their numbers.
Dims getCombinedAxes(const Axes &axes, const Consumer &consumer);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_SWEEP_H

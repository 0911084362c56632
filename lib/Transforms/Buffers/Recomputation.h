//===- Recomputation.h - Trades time for memory -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_BUFFERS_RECOMPUTATION_H
#define HLOGPU_LIB_TRANSFORMS_BUFFERS_RECOMPUTATION_H

#include "HloGpu/Analysis/Memory/Lifetimes.h"
#include "HloGpu/Kernels/Chip.h"

namespace mlir::hlogpu {

/// An op, or a member of a pack, as something that can be run again alone.
struct Recipe {
  /// Returns the recipe of `result`, a value of a step block, if running it
  /// again is sure to give the same and changes nothing else.
  static std::optional<Recipe> of(Value result);

  Operation *op;
  /// Values of the step block, also for a member.
  SmallVector<Value> operands, results;
};

/// The choice to let some values die early, and compute them again later.
struct Eviction {
  /// What runs again, producers first. The last one gives the values.
  SmallVector<Recipe, 1> recipes;
  /// The values that are dropped.
  SmallVector<StorageId, 2> dropped;
  /// The values that the recipes read, and which must stay.
  SmallVector<StorageId> kept;
  /// When the values are next read. The recipes run just before.
  unsigned needed = 0;
  /// The dropped bytes, less those that must now live longer.
  int64_t savedBytes = 0;
  double seconds = 0;
};

/// Plans and makes evictions in a block whose steps run in the graph's order.
class Recomputer {
public:
  Recomputer(const StepGraph &graph, const Lifetimes &lifetimes,
             const Chip &chip);

  /// Returns how to do without the results of `recipe` from after `time` until
  /// their next read, if that saves anything.
  std::optional<Eviction> plan(const Recipe &recipe, unsigned time);

  /// Changes the IR. Evictions that are applied together must not drop what
  /// one of them drops or keeps.
  void apply(ArrayRef<Eviction> evictions);

private:
  void addRecipe(const Recipe &recipe, int64_t smallBytes, Eviction &eviction,
                 DenseSet<StorageId> &seen, unsigned &room);
  double getSeconds(Operation *op);

  const StepGraph &graph;
  const Lifetimes &lifetimes;
  const Chip &chip;
  /// Whether each storage is read only directly or through reshapes.
  SmallVector<bool, 0> replaceable;
  DenseMap<Operation *, double> seconds;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_BUFFERS_RECOMPUTATION_H

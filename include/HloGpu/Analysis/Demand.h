//===- Demand.h - Which elements a kernel needs -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread of a kernel computes its results at one position. Following the
// indexing maps backwards gives the positions at which it needs every other
// value. The exact duplication count and the cost model are both read off this.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_DEMAND_H
#define HLOGPU_ANALYSIS_DEMAND_H

#include "HloGpu/Analysis/KernelShape.h"
#include "HloGpu/Analysis/PositionSpace.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace mlir::hlogpu {

/// Returns the op if all that a kernel does is update, in place, an array that
/// it reads from memory.
DynamicUpdateSliceOp getInPlaceUpdate(ArrayRef<Operation *> ops,
                                      ValueRange results);

/// The positions at which a kernel needs each value that it computes or reads.
class Demand {
public:
  /// A value keeps no more positions than this, which bounds the work on a
  /// fusion whose code would grow exponentially.
  static constexpr size_t kMaxPositions = 256;

  struct Need {
    AffineExpr position;
    /// How often the whole kernel needs it.
    double times;
    /// Whether it comes through a transpose's tile in shared memory.
    bool tiled = false;
    /// Whether it is within a branch that the kernel has at several positions.
    /// Branches share no values, so each has its own copy of such code.
    bool inRepeatedBranch = false;
  };

  struct Entry {
    SmallVector<Need, 1> needs;
    /// Whether the kernel computes the value. If so, the first result of its op
    /// holds the needs of all.
    bool computed = false;
  };

  /// A value, and its entry before the last `add`.
  using Change = std::pair<Value, Entry>;

  /// Starts a kernel of `shape` that gives `results` and has no ops yet.
  /// `update` is as `getInPlaceUpdate` returns it.
  Demand(PositionSpace &space, ValueRange results, const KernelShape &shape,
         DynamicUpdateSliceOp update = {});

  /// Makes the kernel compute `ops`, which are in topological order. Takes time
  /// in proportion to the needs that this adds.
  void add(ArrayRef<Operation *> ops);

  /// Undoes the last `add`.
  void revert();

  /// Returns what the last `add` changed.
  ArrayRef<Change> getChanges() const { return changes; }

  const Entry &getEntry(Value value) const;

  /// Returns at how many positions the kernel computes `op`, or would if it
  /// were added.
  int64_t getCount(Operation *op) const;

private:
  Entry &edit(Value value);
  void require(Value value, Need need);
  void propagate(Operation *op, Need need);
  void requireWhole(Value value);

  PositionSpace *space;
  bool tilesTransposes;
  DynamicUpdateSliceOp update;
  llvm::SmallDenseMap<Value, Entry, 8> entries;
  SmallVector<Change, 0> changes;
  llvm::SmallPtrSet<Value, 8> changed;
  SmallVector<std::pair<Operation *, Need>, 0> pending;
  Entry unneeded;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_DEMAND_H

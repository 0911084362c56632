//===- ScatterEmitter.h - What the kernels of scatters share ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_SCATTER_SCATTEREMITTER_H
#define HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_SCATTER_SCATTEREMITTER_H

#include "../ThreadMapping.h"
#include "HloGpu/Conversion/Scalar/ReducerEmitter.h"
#include "HloGpu/Kernels/Scatter/Scatter.h"

namespace mlir::hlogpu {

Part emitOrderedScatter(const Member &member, ScatterOp op);
Part emitAtomicScatter(const Member &member, ScatterOp op,
                       const AtomicPlan &plan);
Part emitSegmentedScatter(const Member &member, SegmentedScatterOp op);

/// A kernel on arrays of shape [outer, rows, inner], in which a thread keeps to
/// one vector of the rows.
class ScatterEmitter {
protected:
  /// Starts a part for `op`, a plain or a segmented scatter, that has at least
  /// `threads` threads.
  ScatterEmitter(const Member &member, Operation *op, int64_t threads);

  /// Returns the thread's number in the part.
  AffineExpr getThreadNumber() const;

  /// Gives the thread vector `number` of an array with `rows` rows, and returns
  /// that vector's row.
  AffineExpr takeVector(AffineExpr number, int64_t rows);

  /// Returns the thread's positions in `row` of an array of `rows` rows.
  Positions getLanes(AffineExpr row, int64_t rows);

  /// Returns the row that `update` goes to, which may be out of bounds.
  Value emitKey(AffineExpr update);
  Value emitIsInBounds(Value key);
  Value emitHasKey(AffineExpr update, Value key);

  /// Returns `number`, that of an update, in a type with room for searches.
  Value emitCounter(AffineExpr number);
  Type getCounterType();

  /// Where the updates of a row are neighbours: whether `update`, which has
  /// `key`, is the first of them, and the number after the last.
  Value emitStartsRun(AffineExpr update, Value key);
  Value emitEndOfRun(AffineExpr update, Value key);

  /// Returns the elements of `tensors` as accumulators, lane after lane.
  Values emitLanes(ValueRange tensors, ArrayRef<AffineExpr> positions);

  /// Combines two such lists of accumulators.
  Values emitCombine(ValueRange lhs, ValueRange rhs);

  RunView input;
  Value keys;
  int64_t numUpdates, vector;
  PartEmitter emitter;
  CodeBuilder &builder;
  IndexEmitter &indices;
  ReducerEmitter reducer;

private:
  /// A vector of several accesses is spread evenly over the row, so that each
  /// access is coalesced.
  int64_t pieces;
  /// The thread's place in the window.
  AffineExpr outer, inner;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_SCATTER_SCATTEREMITTER_H

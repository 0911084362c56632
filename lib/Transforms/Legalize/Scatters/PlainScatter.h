//===- PlainScatter.h - Scatters of whole rows ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_LEGALIZE_SCATTERS_PLAINSCATTER_H
#define HLOGPU_LIB_TRANSFORMS_LEGALIZE_SCATTERS_PLAINSCATTER_H

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::hlogpu {

/// Up to this many updates are applied in their order, as docs/numerics.md
/// promises.
inline constexpr int64_t kMaxOrderedUpdates = 4096;

/// The operands of a scatter in the plain form, before it is built.
struct PlainScatter {
  /// What is known of the keys.
  enum class Order {
    Any,
    /// Those of one row are neighbours.
    Grouped,
    /// They ascend, even the dropped ones.
    Ascending,
    /// No row has two.
    Unique,
  };

  int64_t getNumRows() const { return getShape(inputs.front())[1]; }
  int64_t getNumUpdates() const { return getNumElements(keys); }
  /// Returns the elements of one update.
  int64_t getRowSize() const {
    return getNumElements(updates.front()) / getNumUpdates();
  }
  /// Returns whether the first input is a splat.
  bool startsFromFill() const;

  /// The scatter that it comes from, which has the body.
  ScatterOp source;
  /// These have the shapes [a, m, w] and [a, n, w].
  SmallVector<Value> inputs, updates;
  /// The row of each update. It is dropped if that is m, or where the keys were
  /// given in order, -1.
  Value keys;
  Order order = Order::Any;
  /// How many scatters run for each time that the keys are computed.
  double usesOfKeys = 1;
};

/// Returns the op that is all of the body of `op`, if that has an identity.
/// It is then commutative too.
Operation *getMonoid(ScatterOp op);

/// Returns the identity of the monoid of `scatter`, as an accumulator.
Value buildIdentity(ArrayBuilder &build, const PlainScatter &scatter);

/// Gives the empty `body` a copy of `combiner` on scalars of `elementType`.
void buildBody(ArrayBuilder &build, Region &body, Operation *combiner,
               Type elementType);

/// Returns `arrays` behind a barrier, so that they are in memory and no fused
/// op takes them for its own.
ValueRange keepInMemory(ArrayBuilder &build, ValueRange arrays);

/// Puts the updates in the order of their keys, unless those are grouped
/// already. If the keys have several uses, the sort reads only them.
void sortUpdates(ArrayBuilder &build, PlainScatter &scatter);

/// Does the same within each `chunk` updates. That may fill the last chunk up
/// with dropped ones.
void sortChunks(ArrayBuilder &build, PlainScatter &scatter, int64_t chunk);

/// Joins those of `sorts` that are short, alike and independent into sorts of
/// several rows, and leaves them unused. `sortUpdates` has made them, in one
/// block and in this order.
void batchSorts(RewriterBase &rewriter, ArrayRef<SortOp> sorts);

/// Returns the result of a scatter whose keys are at least grouped, and whose
/// body is a monoid, as a segmented reduction.
Value buildSegmented(ArrayBuilder &build, const PlainScatter &scatter);

/// These say what `buildSegmented` makes of a sorted scatter: how many levels
/// of totals, and whether it also writes the rows that have no updates.
int64_t countLevelsOfTotals(int64_t numUpdates);
bool writesAllRows(const PlainScatter &scatter);

/// These return the result of a scatter whose body is a monoid. Either each row
/// reduces all updates, with those of other rows masked. Or each `chunk`
/// updates go to a private copy of the rows, and the copies are reduced.
Value buildMasked(ArrayBuilder &build, const PlainScatter &scatter);
Value buildPrivatized(ArrayBuilder &build, PlainScatter scatter, int64_t chunk);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_LEGALIZE_SCATTERS_PLAINSCATTER_H

//===- Sort.cpp - Sorts short rows, and merges long ones ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Both kernels work out which element goes to each place, and then compute the
// inputs there. Only the keys take part in the sorting, however many inputs
// there are. Ties are broken by position, so every sort is stable.
//
//===----------------------------------------------------------------------===//

#include "../Thread/SharedMemory.h"
#include "Families.h"
#include "HloGpu/Analysis/Runs.h"
#include "HloGpu/Dialect/Hints.h"
#include "Shares.h"

using namespace mlir;
using namespace mlir::hlogpu;
using arith::CmpIPredicate;

namespace {

/// What both kernels share.
class SortEmitter {
protected:
  SortEmitter(const Member &member, SortOp op, int64_t blocks)
      : op(op), view(RunView::around(op.getResult(0), op.getDimension())),
        threads(member.tiling.getThreads()),
        emitter(member, blocks, member.packed), builder(emitter.builder),
        indices(emitter.indices) {}

  /// Returns the position of element `place` of row `run`.
  AffineExpr getPosition(AffineExpr run, AffineExpr place) {
    return emitter.space.simplify(
        (run.floorDiv(view.inner) * view.length + place) * view.inner +
        run % view.inner);
  }

  /// Returns an element of each input that the comparator reads, and null for
  /// the others.
  Values emitKeys(AffineExpr run, Value place);

  /// Returns whether `later`, which stands behind `earlier`, must come first.
  Value emitOvertakes(ValueRange later, ValueRange earlier);

  /// Stores element `source` of row `run` at `place`.
  void emitMove(AffineExpr run, Value source, AffineExpr place);

  SortOp op;
  RunView view;
  int64_t threads;
  PartEmitter emitter;
  CodeBuilder &builder;
  IndexEmitter &indices;

private:
  Value emitComparator(ValueRange lhs, ValueRange rhs);
};

/// A bitonic network in shared memory. A block takes a tile of whole rows, each
/// padded to a power of two.
class TileSorter : SortEmitter {
public:
  TileSorter(const Member &member, SortOp op, int64_t padded, int64_t tile,
             int64_t blocks);

  Part emit() &&;

private:
  void forEachSlot(int64_t count, function_ref<void(AffineExpr)> fn);
  AffineExpr getRun(AffineExpr slot) {
    return emitter.block * (tile / padded) + slot.floorDiv(padded);
  }
  void emitFill(AffineExpr slot);
  Values emitTupleKeys(Value slot, ValueRange tuple);
  void emitExchange(Value pair, Value size, Value distance);

  int64_t padded, tile;
  SmallVector<unsigned> sharedKeys;
  /// Each slot has an element's place in its row, and then the shared keys.
  std::optional<SharedArray> slots;
};

/// Each thread bisects for the element that belongs at its place.
class Merger : SortEmitter {
public:
  Merger(const Member &member, SortOp op)
      : SortEmitter(member, op,
                    llvm::divideCeil(getNumElements(op.getResult(0)),
                                     member.tiling.getThreads())) {}

  Part emit() &&;

private:
  Value emitSource(AffineExpr run, Value place);
};

} // namespace

//===----------------------------------------------------------------------===//
// SortEmitter
//===----------------------------------------------------------------------===//

Values SortEmitter::emitKeys(AffineExpr run, Value place) {
  AffineExpr position = getPosition(run, indices.define(place, view.length));
  Region &comparator = op.getComparator();
  Values keys(op.getNumResults());
  for (auto [i, input] : llvm::enumerate(op.getInputs()))
    if (!comparator.getArgument(2 * i).use_empty() ||
        !comparator.getArgument(2 * i + 1).use_empty())
      keys[i] = emitter.elements.emit(input, position).front();
  return keys;
}

Value SortEmitter::emitComparator(ValueRange lhs, ValueRange rhs) {
  Values arguments;
  for (auto [left, right] : llvm::zip_equal(lhs, rhs))
    arguments.append({left, right});
  return emitter.scalars.emitRegion(op.getComparator(), arguments).front();
}

/// Asking both ways round also finds the ties of a comparator such as `>=`.
Value SortEmitter::emitOvertakes(ValueRange later, ValueRange earlier) {
  Value stays = emitComparator(earlier, later);
  Value moves = emitComparator(later, earlier);
  return builder.emitAnd(moves, builder.emitWith<arith::XOrIOp>(stays, 1));
}

void SortEmitter::emitMove(AffineExpr run, Value source, AffineExpr place) {
  AffineExpr from = getPosition(run, indices.define(source, view.length));
  AffineExpr to = getPosition(run, place);
  for (unsigned number :
       llvm::seq<unsigned>(emitter.member.resultBuffers.size())) {
    Value input = op.getInputs()[cast<OpResult>(emitter.getResult(number))
                                     .getResultNumber()];
    emitter.emitStores(number, to, emitter.elements.emit(input, from));
  }
}

//===----------------------------------------------------------------------===//
// TileSorter
//===----------------------------------------------------------------------===//

TileSorter::TileSorter(const Member &member, SortOp op, int64_t padded,
                       int64_t tile, int64_t blocks)
    : SortEmitter(member, op, blocks), padded(padded), tile(tile),
      sharedKeys(getSharedSortKeys(op)) {
  SmallVector<Type> types = {builder.getI32Type()};
  for (unsigned key : sharedKeys)
    types.push_back(getElementType(op.getInputs()[key]));
  slots.emplace(builder, emitter.scalars, emitter.part, types, tile);
}

void TileSorter::forEachSlot(int64_t count, function_ref<void(AffineExpr)> fn) {
  Value first = indices.emit(emitter.thread);
  builder.emitFor(first, builder.emitI32(count), threads, {},
                  [&](Value slot, ValueRange) {
                    fn(indices.define(slot, count));
                    return Values();
                  });
}

/// Slots beyond the row, or the rows, copy the keys of the last.
void TileSorter::emitFill(AffineExpr slot) {
  Value unused;
  AffineExpr run =
      emitClamped(emitter, getRun(slot), view.getNumRuns(), unused);
  Values tuple = {indices.emit(slot % padded)};
  if (!sharedKeys.empty()) {
    Values keys = emitKeys(
        run, builder.emitWith<arith::MinSIOp>(tuple.front(), view.length - 1));
    for (unsigned key : sharedKeys)
      tuple.push_back(keys[key]);
  }
  slots->emitStore(indices.emit(slot), tuple);
}

Values TileSorter::emitTupleKeys(Value slot, ValueRange tuple) {
  if (sharedKeys.empty()) {
    Value unused;
    return emitKeys(
        emitClamped(emitter, getRun(indices.define(slot, tile)),
                    view.getNumRuns(), unused),
        builder.emitWith<arith::MinSIOp>(tuple.front(), view.length - 1));
  }
  Values keys(op.getNumResults());
  for (auto [key, value] : llvm::zip_equal(sharedKeys, tuple.drop_front()))
    keys[key] = value;
  return keys;
}

/// Orders one pair of slots, in the step of the network that merges runs into
/// runs of `size`. Its first step mirrors the second run, so that the smaller
/// element always goes to the lower slot and the padding never moves.
void TileSorter::emitExchange(Value pair, Value size, Value distance) {
  Value low = arith::AndIOp::create(
      builder, pair, builder.emitWith<arith::SubIOp>(distance, 1));
  Value lower = arith::SubIOp::create(
      builder, builder.emitWith<arith::ShLIOp>(pair, 1), low);
  Value mirrors =
      arith::CmpIOp::create(builder, CmpIPredicate::eq,
                            builder.emitWith<arith::ShLIOp>(distance, 1), size);
  Value upper = arith::XOrIOp::create(
      builder, lower,
      arith::SelectOp::create(builder, mirrors,
                              builder.emitWith<arith::SubIOp>(size, 1),
                              distance));

  Values a = slots->emitLoad(lower), b = slots->emitLoad(upper);
  Values aKeys = emitTupleKeys(lower, a), bKeys = emitTupleKeys(upper, b);
  Value aWasFirst =
      arith::CmpIOp::create(builder, CmpIPredicate::slt, a.front(), b.front());
  Value bOvertakes = emitOvertakes(bKeys, aKeys);
  Value aStays =
      builder.emitWith<arith::XOrIOp>(emitOvertakes(aKeys, bKeys), 1);
  Value swaps = arith::SelectOp::create(builder, aWasFirst, bOvertakes, aStays);
  builder.emitIf(
      builder.emitAnd(swaps, builder.emitCompare(CmpIPredicate::slt, b.front(),
                                                 view.length)),
      [&] {
        slots->emitStore(lower, b);
        slots->emitStore(upper, a);
      });
}

Part TileSorter::emit() && {
  forEachSlot(tile, [&](AffineExpr slot) { emitFill(slot); });
  builder.emitBarrier();

  Value one = builder.emitI32(1);
  builder.emitFor(one, builder.emitI32(llvm::Log2_64(padded) + 1), /*step=*/1,
                  {}, [&](Value level, ValueRange) {
                    Value size = arith::ShLIOp::create(builder, one, level);
                    return builder.emitFor(
                        one, builder.emitWith<arith::AddIOp>(level, 1),
                        /*step=*/1, {}, [&](Value step, ValueRange) {
                          Value distance =
                              arith::ShRUIOp::create(builder, size, step);
                          forEachSlot(tile / 2, [&](AffineExpr pair) {
                            emitExchange(indices.emit(pair), size, distance);
                          });
                          builder.emitBarrier();
                          return Values();
                        });
                  });

  forEachSlot(tile, [&](AffineExpr slot) {
    Value inside = indices.emitBelow(getRun(slot), view.getNumRuns());
    inside =
        builder.emitAnd(inside, indices.emitBelow(slot % padded, view.length));
    builder.emitIf(inside, [&] {
      AffineExpr run =
          indices.define(indices.emit(getRun(slot)), view.getNumRuns());
      Value source = slots->emitLoad(indices.emit(slot)).front();
      emitMove(run, source, slot % padded);
    });
  });
  return std::move(emitter).finish();
}

//===----------------------------------------------------------------------===//
// Merger
//===----------------------------------------------------------------------===//

/// Returns the place of the element that comes to `place`. Bisection finds how
/// many of the elements before it are from the first half.
Value Merger::emitSource(AffineExpr run, Value place) {
  int64_t half = view.length / 2;
  Type type = place.getType();
  auto emitClampedKeys = [&](Value at) {
    return emitKeys(run, builder.emitWith<arith::MinUIOp>(at, view.length - 1));
  };
  // Whether element `taken` of the first half precedes the last of the `count`
  // elements that the second half would then give.
  auto emitTakesFirst = [&](Value taken, int64_t count) {
    Value other = builder.emitWith<arith::AddIOp>(
        arith::SubIOp::create(builder, place, taken), half + count - 1);
    Values otherKeys = emitClampedKeys(other);
    Value overtaken = builder.emitAnd(
        builder.emitCompare(CmpIPredicate::slt, other, view.length),
        emitOvertakes(otherKeys, emitClampedKeys(taken)));
    return builder.emitAnd(builder.emitCompare(CmpIPredicate::slt, taken, half),
                           builder.emitWith<arith::XOrIOp>(overtaken, 1));
  };

  Value zero = builder.emitInteger(type, 0);
  Value least = arith::MaxSIOp::create(
      builder, builder.emitWith<arith::SubIOp>(place, view.length - half),
      zero);
  Value most = builder.emitWith<arith::MinSIOp>(place, half);
  Value taken =
      builder
          .emitFor(
              zero, builder.emitInteger(type, llvm::Log2_64_Ceil(half + 1)),
              /*step=*/1, {least, most},
              [&](Value, ValueRange bounds) -> Values {
                Value middle = builder.emitWith<arith::ShRUIOp>(
                    arith::AddIOp::create(builder, bounds[0], bounds[1]), 1);
                Value isOpen = arith::CmpIOp::create(
                    builder, CmpIPredicate::slt, bounds[0], bounds[1]);
                Value more = builder.emitAnd(
                    isOpen, emitTakesFirst(middle, /*count=*/0));
                return builder.emitSelect(
                    more,
                    {builder.emitWith<arith::AddIOp>(middle, 1), bounds[1]},
                    {bounds[0], middle});
              })
          .front();

  Value fromSecond = builder.emitWith<arith::MinUIOp>(
      builder.emitWith<arith::AddIOp>(
          arith::SubIOp::create(builder, place, taken), half),
      view.length - 1);
  return arith::SelectOp::create(builder, emitTakesFirst(taken, /*count=*/1),
                                 taken, fromSecond);
}

Part Merger::emit() && {
  int64_t count = getNumElements(op.getResult(0));
  AffineExpr id = emitter.block * threads + emitter.thread;
  builder.emitIf(indices.emitBelow(id, count), [&] {
    SmallVector<AffineExpr> index =
        emitter.space.delinearize(indices.define(indices.emit(id), count),
                                  {view.outer, view.length, view.inner});
    AffineExpr run = index[0] * view.inner + index[2];
    Value place = builder.emitResize(indices.emit(index[1]),
                                     indices.getType({0, 2 * view.length}));
    emitMove(run, emitSource(run, place), index[1]);
  });
  return std::move(emitter).finish();
}

Part hlogpu::emitSortPart(const Member &member) {
  auto op = getHero<SortOp>(member.fusion);
  if (hasSortedHalves(op))
    return Merger(member, op).emit();
  RunView view = RunView::around(op.getResult(0), op.getDimension());
  int64_t padded = llvm::PowerOf2Ceil(view.length);
  int64_t tile = std::max(padded, 2 * member.tiling.getThreads());
  return TileSorter(member, op, padded, tile,
                    llvm::divideCeil(view.getNumRuns(), tile / padded))
      .emit();
}

//===- Merge.cpp - Merges the sorted halves of rows -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This is the merge path algorithm. Each thread finds a cut by binary search,
// and merges the few elements between two cuts. A block first narrows its row
// down to its own tile in the same way, by a factor of its threads at a time.
//
// If the comparator is no order, as `<` is none with a NaN, cuts may cross. So
// each is clamped between those above it in a binary tree that all threads and
// blocks agree on. Then no element is lost or taken twice.
//
//===----------------------------------------------------------------------===//

#include "../Thread/SharedMemory.h"
#include "SortEmitter.h"

using namespace mlir;
using namespace mlir::hlogpu;
using arith::CmpIPredicate;

namespace {

/// Of the first `place` elements of a result, `taken` are from the first half.
struct Cut {
  Value place, taken;
};

/// The part of the merge between two cuts.
struct Segment {
  Cut low, high;
};

class Merger : SortEmitter {
public:
  Merger(const Member &member, SortOp op, int64_t runs, int64_t tiles)
      : SortEmitter(member, op, runs * tiles),
        unroll(member.tiling.getUnroll()), half(view.length / 2),
        type(indices.getType({0, 4 * view.length + threads * unroll})),
        run(emitter.block.floorDiv(tiles)),
        first(emitter.block % tiles * (threads * unroll)) {}

  Part emit() &&;

private:
  Value emitIndex(AffineExpr expr) {
    return builder.emitResize(indices.emit(expr), type);
  }
  template <typename Op>
  Value emit(Value lhs, Value rhs) {
    return Op::create(builder, lhs, rhs);
  }
  Value emitLess(Value lhs, Value rhs) {
    return arith::CmpIOp::create(builder, CmpIPredicate::slt, lhs, rhs);
  }
  Value emitSecond(Cut cut);
  Value emitFirstStays(Value inFirst, Value inSecond);
  Values emitBounds(Segment segment, Value place);
  Value emitSearch(Segment segment, Value place, int64_t size);
  Segment emitNarrowing(Segment whole, int64_t step, AffineExpr number);
  void emitSources(Segment own, SharedArray &sources);

  int64_t unroll, half;
  Type type;
  /// The block's row, and the place at which its tile starts.
  AffineExpr run, first;
};

} // namespace

/// Spreads the slots of neighbouring threads over the banks.
static AffineExpr skew(AffineExpr slot) {
  return slot + slot.floorDiv(kWarpSize);
}

/// Returns the place in the row of the second half's next element after `cut`.
Value Merger::emitSecond(Cut cut) {
  return builder.emitWith<arith::AddIOp>(
      emit<arith::SubIOp>(cut.place, cut.taken), half);
}

/// Returns whether an element of the first half precedes one of the second.
Value Merger::emitFirstStays(Value inFirst, Value inSecond) {
  auto emitClampedKeys = [&](Value at) {
    return emitKeys(run, builder.emitWith<arith::MinUIOp>(at, view.length - 1));
  };
  Values later = emitClampedKeys(inSecond);
  return builder.emitWith<arith::XOrIOp>(
      emitOvertakes(later, emitClampedKeys(inFirst)), 1);
}

/// Returns the least and the most that a cut at `place` of `segment` can take.
Values Merger::emitBounds(Segment segment, Value place) {
  auto emitExtended = [&](Cut cut) {
    return emit<arith::AddIOp>(cut.taken,
                               emit<arith::SubIOp>(place, cut.place));
  };
  return {emit<arith::MaxSIOp>(segment.low.taken, emitExtended(segment.high)),
          emit<arith::MinSIOp>(segment.high.taken, emitExtended(segment.low))};
}

/// Returns what the cut at `place` takes. `segment` has up to `size` elements.
Value Merger::emitSearch(Segment segment, Value place, int64_t size) {
  Value zero = builder.emitInteger(type, 0);
  Value steps = builder.emitInteger(
      type, llvm::Log2_64_Ceil(std::min(size / 2, half) + 1));
  auto halve = [&](Value, ValueRange bounds) -> Values {
    Value middle = builder.emitWith<arith::ShRUIOp>(
        emit<arith::AddIOp>(bounds[0], bounds[1]), 1);
    Value next = builder.emitWith<arith::AddIOp>(middle, 1);
    Value isOpen = emitLess(bounds[0], bounds[1]);
    Value more = builder.emitAnd(
        isOpen, emitFirstStays(middle, emitSecond({place, next})));
    return builder.emitSelect(more, {next, bounds[1]}, {bounds[0], middle});
  };
  return builder
      .emitFor(zero, steps, /*step=*/1, emitBounds(segment, place), halve)
      .front();
}

/// Cuts `whole` into segments of `step` elements, and returns that of `number`.
Segment Merger::emitNarrowing(Segment whole, int64_t step, AffineExpr number) {
  int64_t count = std::min<int64_t>(
      threads, llvm::PowerOf2Ceil(llvm::divideCeil(view.length, step)));
  auto emitPlace = [&](AffineExpr cut) {
    Value place = emit<arith::AddIOp>(whole.low.place, emitIndex(cut * step));
    return emit<arith::MinSIOp>(place, whole.high.place);
  };
  SharedArray cuts(builder, emitter.scalars, emitter.part, type, count);
  builder.emitIf(indices.emitBelow(emitter.thread, count), [&] {
    Value taken = emitSearch(whole, emitPlace(emitter.thread), count * step);
    cuts.emitStore(indices.emit(emitter.thread), taken);
  });
  builder.emitBarrier();

  Segment segment = whole;
  for (int64_t span = count / 2; span > 0; span /= 2) {
    AffineExpr middle = number.floorDiv(2 * span) * (2 * span) + span;
    Value place = emitPlace(middle);
    Values bounds = emitBounds(segment, place);
    Value found = cuts.emitLoad(indices.emit(middle)).front();
    Value taken =
        emit<arith::MinSIOp>(emit<arith::MaxSIOp>(found, bounds[0]), bounds[1]);
    auto [low, high] = segment;
    Values next = builder.emitSelect(
        builder.emitCompare(CmpIPredicate::eq,
                            indices.emit(number.floorDiv(span) % 2), 0),
        {low.place, low.taken, place, taken},
        {place, taken, high.place, high.taken});
    segment = {{next[0], next[1]}, {next[2], next[3]}};
  }
  return segment;
}

/// Merges the thread's segment, and stores where each element comes from.
void Merger::emitSources(Segment own, SharedArray &sources) {
  Value secondEnd = emitSecond(own.high);
  auto takeOne = [&](Value number, ValueRange heads) -> Values {
    Value secondWins = builder.emitAnd(
        emitLess(heads[1], secondEnd),
        builder.emitWith<arith::XOrIOp>(emitFirstStays(heads[0], heads[1]), 1));
    Value firstWins =
        builder.emitAnd(emitLess(heads[0], own.high.taken),
                        builder.emitWith<arith::XOrIOp>(secondWins, 1));
    AffineExpr slot = emitter.thread * unroll + indices.define(number, unroll);
    sources.emitStore(indices.emit(skew(slot)),
                      builder.emitSelect(firstWins, heads[0], heads[1]));
    Values next = llvm::map_to_vector(heads, [&](Value head) {
      return builder.emitWith<arith::AddIOp>(head, 1);
    });
    return builder.emitSelect(firstWins, {next[0], heads[1]},
                              {heads[0], next[1]});
  };
  Value zero = builder.emitI32(0), limit = builder.emitI32(unroll);
  builder.emitFor(zero, limit, /*step=*/1, {own.low.taken, emitSecond(own.low)},
                  takeOne);
}

Part Merger::emit() && {
  Value zero = builder.emitInteger(type, 0);
  Segment segment = {{zero, zero},
                     {builder.emitInteger(type, view.length),
                      builder.emitInteger(type, half)}};
  int64_t step = unroll, tile = threads * unroll;
  while (step * threads < view.length)
    step *= threads;
  for (; step > unroll; step /= threads)
    segment = emitNarrowing(segment, step, first.floorDiv(step) % threads);
  int64_t busy = std::min<int64_t>(
      threads, llvm::PowerOf2Ceil(llvm::divideCeil(view.length, unroll)));
  segment = emitNarrowing(segment, unroll, emitter.thread % busy);

  SharedArray sources(builder, emitter.scalars, emitter.part, type,
                      tile + tile / kWarpSize);
  emitSources(segment, sources);
  builder.emitBarrier();
  for (int64_t number : llvm::seq(unroll)) {
    AffineExpr slot = emitter.thread + number * threads;
    builder.emitIf(indices.emitBelow(first + slot, view.length), [&] {
      emitMove(run, sources.emitLoad(indices.emit(skew(slot))).front(),
               indices.define(indices.emit(first + slot), view.length));
    });
  }
  return std::move(emitter).finish();
}

Part hlogpu::emitMergePart(const Member &member, SortOp op) {
  RunView view = RunView::around(op.getResult(0), op.getDimension());
  int64_t tile = member.tiling.getThreads() * member.tiling.getUnroll();
  return Merger(member, op, view.getNumRuns(),
                llvm::divideCeil(view.length, tile))
      .emit();
}

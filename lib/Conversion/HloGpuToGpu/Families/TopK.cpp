//===- TopK.cpp - Selects the best keys of rows in registers --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Sort/TopK.h"
#include "../Thread/SharedMemory.h"
#include "Families.h"
#include "GroupScan.h"
#include "HloGpu/Dialect/KeyCode.h"
#include "HloGpu/Kernels/Runs.h"
#include "ThreadMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;
using arith::CmpIPredicate;

/// One word counts the keys above the threshold, and from this bit on the ties.
static constexpr int64_t kTieShift = 16;

namespace {

/// A group searches for the k-th best key of its row, compacts the k winners
/// into shared memory, and ranks those by counting.
///
/// Keys are codes of the elements, of which the greatest is the best. Slots
/// past the row's end hold 0, and lose every tie.
class TopKEmitter {
public:
  TopKEmitter(const Member &member, TopKOp op, RunView view)
      : op(op), length(view.length), k(op.getK()),
        width(member.tiling.getWidth()), threads(member.tiling.getThreads()),
        code(getElementType(op.getOperand()), /*descending=*/!op.getLargest()),
        emitter(member, llvm::divideCeil(view.outer, threads / width),
                member.packed),
        builder(emitter.builder), indices(emitter.indices),
        group(emitter.thread.floorDiv(width)), rank(emitter.thread % width),
        row(emitClamped(emitter, emitter.block * (threads / width) + group,
                        view.outer, hasRow)) {}

  Part emit() &&;

private:
  Value emitCompare(CmpIPredicate predicate, Value lhs, Value rhs) {
    return arith::CmpIOp::create(builder, predicate, lhs, rhs);
  }
  /// Returns `count`, plus `step` if `condition` holds.
  Value emitCount(Value count, Value condition, int64_t step = 1) {
    return arith::SelectOp::create(builder, condition,
                                   builder.emitWith<arith::AddIOp>(count, step),
                                   count);
  }
  Value emitWinnerSlot(Value number) {
    return arith::AddIOp::create(builder, indices.emit(group * k), number);
  }
  Values emitKeys();
  Value emitNumReaching(ValueRange keys, Value threshold);
  Values emitGroupTotals(Values totals, AffineExpr round);
  Value emitBitwiseSearch(ValueRange keys);
  Value emitDescent(ValueRange keys);
  void emitCompaction(ValueRange keys, Value threshold, SharedArray &winners);
  void emitWinner(Value number, SharedArray &winners);

  TopKOp op;
  int64_t length, k, width, threads;
  KeyCode code;
  PartEmitter emitter;
  CodeBuilder &builder;
  IndexEmitter &indices;
  Value hasRow;
  /// The group's number in the block, the thread's in the group, and their row.
  AffineExpr group, rank, row;
};

} // namespace

/// Returns the thread's keys, which are neighbours in the row.
Values TopKEmitter::emitKeys() {
  int64_t vector = emitter.member.tiling.getVector(),
          unroll = emitter.member.tiling.getUnroll();
  Region encoder;
  ArrayBuilder build(builder, op.getLoc());
  build.buildRegion(encoder, getTensorType(op.getOperand()).clone(Dims()),
                    [&](ValueRange element) -> SmallVector<Value> {
                      return {code.encode(build, element.front())};
                    });
  Values keys;
  for (int64_t number : llvm::seq(unroll)) {
    Value inside;
    AffineExpr own =
        emitClamped(emitter, rank * unroll + number, length / vector, inside);
    for (Value element : emitter.elements.emit(
             op.getOperand(),
             emitter.getLanes(row * length + own * vector, vector))) {
      Value key = emitter.scalars.emitRegion(encoder, element).front();
      keys.append(builder.emitSelect(inside, key,
                                     builder.emitInteger(key.getType(), 0)));
    }
  }
  return keys;
}

Value TopKEmitter::emitNumReaching(ValueRange keys, Value threshold) {
  Value count = builder.emitI32(0);
  for (Value key : keys)
    count = emitCount(count, emitCompare(CmpIPredicate::uge, key, threshold));
  return count;
}

/// Returns the group's sum of a count, and its maximum of a key if one follows.
Values TopKEmitter::emitGroupTotals(Values totals, AffineExpr round) {
  auto types = llvm::to_vector(ValueRange(totals).getTypes());
  auto combineLanes = [&](int64_t lanes) {
    for (int64_t distance = 1; distance < lanes; distance *= 2) {
      Values other = emitShuffle(builder, emitter.scalars, types, totals,
                                 gpu::ShuffleMode::XOR, distance);
      totals[0] = arith::AddIOp::create(builder, totals[0], other[0]);
      if (totals.size() > 1)
        totals[1] = arith::MaxUIOp::create(builder, totals[1], other[1]);
    }
  };
  combineLanes(std::min(width, kWarpSize));
  if (width <= kWarpSize)
    return totals;

  // Rounds alternate between two sets of slots, and so need one barrier each.
  int64_t warps = threads / kWarpSize, groupWarps = width / kWarpSize;
  SharedArray partials(builder, emitter.scalars, emitter.part, types,
                       2 * warps);
  AffineExpr set = round % 2 * warps, thread = emitter.thread;
  builder.emitIf(indices.emitBelow(thread % kWarpSize, 1), [&] {
    partials.emitStore(indices.emit(set + thread.floorDiv(kWarpSize)), totals);
  });
  builder.emitBarrier();
  totals = partials.emitLoad(
      indices.emit(set + group * groupWarps + thread % groupWarps));
  combineLanes(groupWarps);
  return totals;
}

/// Returns the k-th best key, of which each round settles one bit.
Value TopKEmitter::emitBitwiseSearch(ValueRange keys) {
  Type type = keys.front().getType();
  int64_t bits = type.getIntOrFloatBitWidth();
  auto emitRound = [&](Value round, ValueRange state) -> Values {
    Value settled = state[0], bit = state[1];
    Value trial = arith::OrIOp::create(builder, settled, bit);
    Value count = emitGroupTotals({emitNumReaching(keys, trial)},
                                  indices.define(round, bits))
                      .front();
    Value isReached = builder.emitCompare(CmpIPredicate::sge, count, k);
    return {arith::SelectOp::create(builder, isReached, trial, settled),
            builder.emitWith<arith::ShRUIOp>(bit, 1)};
  };
  Values start = {builder.emitInteger(type, 0),
                  builder.emitInteger(type, uint64_t(1) << (bits - 1))};
  Value first = builder.emitI32(0), limit = builder.emitI32(bits);
  return builder.emitFor(first, limit, /*step=*/1, start, emitRound).front();
}

/// Returns the k-th best key. Each round goes down to the next distinct key,
/// until k keys reach that.
Value TopKEmitter::emitDescent(ValueRange keys) {
  Value zero = builder.emitInteger(keys.front().getType(), 0);
  auto emitRound = [&](Value round, ValueRange state) -> Values {
    // Differences wrap around, so that of the next key below is the greatest.
    // From 0, it is that of the best key.
    Value threshold = state.front(), step = zero;
    for (Value key : keys)
      step = arith::MaxUIOp::create(
          builder, step, arith::SubIOp::create(builder, key, threshold));
    Values totals = emitGroupTotals({emitNumReaching(keys, threshold), step},
                                    indices.define(round, k));
    Value isReached =
        builder.emitAnd(builder.emitCompare(CmpIPredicate::ne, round, 0),
                        builder.emitCompare(CmpIPredicate::sge, totals[0], k));
    Value next = arith::AddIOp::create(builder, threshold, totals[1]);
    return builder.emitSelect(isReached, threshold, next);
  };
  Value first = builder.emitI32(0), limit = builder.emitI32(k);
  return builder.emitFor(first, limit, /*step=*/1, zero, emitRound).front();
}

/// Stores the keys above `threshold` with their places, and then as many ties
/// as make up k. Each kind stays in the row's order.
void TopKEmitter::emitCompaction(ValueRange keys, Value threshold,
                                 SharedArray &winners) {
  Value counts = builder.emitI32(0);
  Values above, ties;
  for (Value key : keys) {
    above.push_back(emitCompare(CmpIPredicate::ugt, key, threshold));
    ties.push_back(emitCompare(CmpIPredicate::eq, key, threshold));
    counts = emitCount(emitCount(counts, above.back()), ties.back(),
                       int64_t(1) << kTieShift);
  }
  GroupSums sums = emitGroupSums(emitter, width, counts);
  auto emitNumAbove = [&](Value both) {
    return builder.emitWith<arith::AndIOp>(
        both, llvm::maskTrailingOnes<uint64_t>(kTieShift));
  };
  Value nextAbove = emitNumAbove(sums.before.front());
  Value nextTie =
      builder.emitWith<arith::ShRUIOp>(sums.before.front(), kTieShift);
  nextTie =
      arith::AddIOp::create(builder, nextTie, emitNumAbove(sums.all.front()));

  int64_t count = keys.size();
  for (int64_t number : llvm::seq(count)) {
    Value fits = builder.emitCompare(CmpIPredicate::slt, nextTie, k);
    Value wins = arith::OrIOp::create(builder, above[number],
                                      builder.emitAnd(ties[number], fits));
    builder.emitIf(wins, [&] {
      Value slot = emitWinnerSlot(
          arith::SelectOp::create(builder, above[number], nextAbove, nextTie));
      winners.emitStore(slot,
                        {keys[number], indices.emit(rank * count + number)});
    });
    nextAbove = emitCount(nextAbove, above[number]);
    nextTie = emitCount(nextTie, ties[number]);
  }
}

/// Stores winner `number` behind all that are better, or equal and earlier.
void TopKEmitter::emitWinner(Value number, SharedArray &winners) {
  Values own = winners.emitLoad(emitWinnerSlot(number));
  auto countAhead = [&](Value other, ValueRange ahead) -> Values {
    Value key = winners.emitLoad(emitWinnerSlot(other)).front();
    Value isEarlier = emitCompare(CmpIPredicate::slt, other, number);
    Value winsTie =
        builder.emitAnd(isEarlier, emitCompare(CmpIPredicate::eq, key, own[0]));
    Value isBetter = emitCompare(CmpIPredicate::ugt, key, own[0]);
    return {emitCount(ahead.front(),
                      arith::OrIOp::create(builder, isBetter, winsTie))};
  };
  Value zero = builder.emitI32(0), limit = builder.emitI32(k);
  Value place =
      builder.emitFor(zero, limit, /*step=*/1, zero, countAhead).front();

  AffineExpr position =
      emitter.space.simplify(row * k + indices.define(place, k));
  AffineExpr source =
      emitter.space.simplify(row * length + indices.define(own[1], length));
  Value element = emitter.elements.emit(op.getOperand(), source).front();
  emitter.elements.bindResults(op, position, {element, own[1]});
  emitter.emitAllResults(position);
}

Part TopKEmitter::emit() && {
  Values keys = emitKeys();
  SharedArray winners(builder, emitter.scalars, emitter.part,
                      {keys.front().getType(), builder.getI32Type()},
                      threads / width * k);
  Value threshold =
      searchesBitwise(op) ? emitBitwiseSearch(keys) : emitDescent(keys);
  emitCompaction(keys, threshold, winners);
  builder.emitBarrier();
  builder.emitIf(hasRow, [&] {
    Value first = indices.emit(rank), limit = builder.emitI32(k);
    builder.emitFor(first, limit, width, {}, [&](Value number, ValueRange) {
      emitWinner(number, winners);
      return Values();
    });
  });
  return std::move(emitter).finish();
}

Part hlogpu::emitTopKPart(const Member &member) {
  auto op = getHero<TopKOp>(member.fusion);
  Value keys = op.getOperand();
  return TopKEmitter(member, op,
                     RunView::around(keys, getShape(keys).size() - 1))
      .emit();
}

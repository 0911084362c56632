//===- CountingSort.cpp - Moves a tile to the places of its digits --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Thread/SharedMemory.h"
#include "Families.h"
#include "GroupScan.h"
#include "HloGpu/Kernels/Runs.h"
#include "RadixEmitter.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::hlogpu;
using arith::CmpIPredicate;

namespace {

/// Each warp takes a chunk of the tile, and ranks each element among those
/// with its digit. The block then sorts the tile in shared memory, so that each
/// digit's run goes to its place in the row with coalesced stores.
///
/// Slots past the tile's end have the last digit, and so stay at the end.
class CountingSorter : RadixEmitter {
public:
  CountingSorter(const Member &member, CountingSortOp op)
      : RadixEmitter(member, op.getKeys(), op.getBits(), op.getTile()), op(op),
        warps(threads / kWarpSize),
        counters(builder, emitter.scalars, emitter.part, builder.getI32Type(),
                 warps * radix),
        shifts(builder, emitter.scalars, emitter.part, builder.getI32Type(),
               radix) {}

  Part emit() &&;

private:
  Value emitAdd(Value lhs, Value rhs) {
    return arith::AddIOp::create(builder, lhs, rhs);
  }
  Value emitCounter(Value digit) {
    return emitAdd(indices.emit(emitter.thread.floorDiv(kWarpSize) * radix),
                   digit);
  }
  Value emitSlot(int64_t number) {
    return indices.emit(number * threads + emitter.thread);
  }
  Value emitPeers(Value digit);
  Value emitRank(Value digit);
  Value emitTotal(AffineExpr tile, AffineExpr digit);
  void emitStarts();
  Values emitExchange(Type elementType, ValueRange slots, ValueRange values);

  CountingSortOp op;
  int64_t warps;
  /// For each warp and digit: how many it has seen, and later the slot of the
  /// first.
  SharedArray counters;
  /// For each digit, its places in the row less its slots in the tile.
  SharedArray shifts;
  /// Where the shared memory starts that all exchanges use in turn.
  int64_t exchangeStart = 0;
};

} // namespace

/// Returns the mask of the lanes that have `digit`. It votes on each bit, since
/// `match.any` takes a pass for each distinct value.
Value CountingSorter::emitPeers(Value digit) {
  Value all = builder.emitI32(-1), others = builder.emitI32(0);
  for (int64_t bit : llvm::seq(bits)) {
    Value onTop = builder.emitWith<arith::ShLIOp>(digit, 31 - bit);
    Value votes = NVVM::VoteSyncOp::create(
        builder, builder.getI32Type(), all,
        builder.emitCompare(CmpIPredicate::slt, onTop, 0),
        NVVM::VoteSyncKind::ballot);
    Value own = builder.emitWith<arith::ShRSIOp>(onTop, 31);
    others = arith::OrIOp::create(builder, others,
                                  arith::XOrIOp::create(builder, votes, own));
  }
  return arith::XOrIOp::create(builder, others, all);
}

/// Counts the warp's next digits, and returns how many like `digit` precede it.
Value CountingSorter::emitRank(Value digit) {
  Value peers = emitPeers(digit), all = builder.emitI32(-1);
  Value lane = indices.emit(emitter.thread % kWarpSize);
  Value lowerLanes = builder.emitWith<arith::SubIOp>(
      arith::ShLIOp::create(builder, builder.emitI32(1), lane), 1);
  Value counter = emitCounter(digit);
  Value rank = emitAdd(
      counters.emitLoad(counter).front(),
      LLVM::CtPopOp::create(builder, builder.emitAnd(peers, lowerLanes)));
  NVVM::SyncWarpOp::create(builder, all);
  Value isLastPeer = builder.emitCompare(
      CmpIPredicate::eq, arith::ShRUIOp::create(builder, peers, lane), 1);
  builder.emitIf(isLastPeer, [&] {
    counters.emitStore(counter, builder.emitWith<arith::AddIOp>(rank, 1));
  });
  NVVM::SyncWarpOp::create(builder, all);
  return rank;
}

/// Returns how often the row has `digit`, up to the end of `tile`.
Value CountingSorter::emitTotal(AffineExpr tile, AffineExpr digit) {
  AffineExpr position =
      emitter.space.simplify((row * tiles + tile) * radix + digit);
  return emitter.elements.emit(op.getTotals(), position).front();
}

/// A thread for each digit turns the counters into slots, and sets the shift.
void CountingSorter::emitStarts() {
  Value zero = builder.emitI32(0);
  Value hasDigit = indices.emitBelow(emitter.thread, radix);
  AffineExpr digit = emitter.thread % radix;
  Value tile = indices.emit(emitter.block % tiles);
  Value previous = builder.emitWith<arith::MaxSIOp>(
      builder.emitWith<arith::SubIOp>(tile, 1), 0);
  Value inEarlierTiles = arith::SelectOp::create(
      builder, builder.emitCompare(CmpIPredicate::eq, tile, 0), zero,
      emitTotal(indices.define(previous, tiles), digit));
  Value inRow = emitTotal(emitter.space.getConstant(tiles - 1), digit);

  builder.emitBarrier();
  Values inEarlierWarps = {zero};
  for (int64_t warp : llvm::seq(warps))
    inEarlierWarps.push_back(
        emitAdd(inEarlierWarps.back(),
                counters.emitLoad(indices.emit(warp * radix + digit)).front()));
  // The threads beyond the digits come last, so what they add does not matter.
  Values starts =
      emitGroupSums(emitter, threads, {inEarlierWarps.back(), inRow}).before;
  builder.emitIf(hasDigit, [&] {
    for (int64_t warp : llvm::seq(warps))
      counters.emitStore(indices.emit(warp * radix + digit),
                         emitAdd(starts[0], inEarlierWarps[warp]));
    Value shift = arith::SubIOp::create(
        builder, emitAdd(starts[1], inEarlierTiles), starts[0]);
    shifts.emitStore(indices.emit(digit), shift);
  });
  builder.emitBarrier();
}

/// Puts `values` in `slots`, and returns those of the thread's own slots.
Values CountingSorter::emitExchange(Type elementType, ValueRange slots,
                                    ValueRange values) {
  int64_t &sharedBytes = emitter.part.sharedBytes;
  int64_t earlierEnd = std::exchange(sharedBytes, exchangeStart);
  SharedArray buffer(builder, emitter.scalars, emitter.part, elementType,
                     threads * unroll);
  sharedBytes = std::max(sharedBytes, earlierEnd);
  if (earlierEnd > exchangeStart)
    builder.emitBarrier();
  for (auto [slot, value] : llvm::zip_equal(slots, values))
    buffer.emitStore(slot, value);
  builder.emitBarrier();
  return llvm::map_to_vector(llvm::seq(unroll), [&](int64_t number) {
    return buffer.emitLoad(emitSlot(number)).front();
  });
}

Part CountingSorter::emit() && {
  AffineExpr warp = emitter.thread.floorDiv(kWarpSize),
             lane = emitter.thread % kWarpSize;
  Positions sources;
  Values digits;
  for (int64_t number : llvm::seq(unroll)) {
    Value offset = indices.emit((warp * unroll + number) * kWarpSize + lane);
    sources.append(emitPositions(offset));
    Value digit = emitDigit(sources.back());
    digits.append(builder.emitSelect(emitIsInside(offset), digit,
                                     builder.emitI32(radix - 1)));
  }

  for (int64_t first = 0; first < radix; first += kWarpSize)
    builder.emitIf(indices.emitBelow(first + lane, radix), [&] {
      counters.emitStore(emitCounter(indices.emit(first + lane)),
                         builder.emitI32(0));
    });
  NVVM::SyncWarpOp::create(builder, builder.emitI32(-1));
  Values slots =
      llvm::map_to_vector(digits, [&](Value digit) { return emitRank(digit); });
  emitStarts();

  Values places;
  for (auto [slot, digit] : llvm::zip_equal(slots, digits)) {
    slot = emitAdd(slot, counters.emitLoad(emitCounter(digit)).front());
    places.push_back(emitAdd(slot, shifts.emitLoad(digit).front()));
  }
  exchangeStart = emitter.part.sharedBytes;
  Positions targets;
  // Wrong totals must not lead out of the row.
  for (Value place : emitExchange(builder.getI32Type(), slots, places))
    targets.push_back(emitter.space.simplify(
        row * length +
        indices.define(builder.emitWith<arith::MinUIOp>(place, length - 1),
                       length)));

  for (unsigned result :
       llvm::seq<unsigned>(emitter.member.resultBuffers.size())) {
    Value input = op.getInputs()[cast<OpResult>(emitter.getResult(result))
                                     .getResultNumber()];
    emitter.memory.separateLoads();
    Values sorted = emitExchange(getElementType(input), slots,
                                 emitter.elements.emit(input, sources));
    for (int64_t number : llvm::seq(unroll))
      builder.emitIf(emitIsInside(emitSlot(number)), [&] {
        emitter.emitStores(result, targets[number], sorted[number]);
      });
  }
  return std::move(emitter).finish();
}

Part hlogpu::emitCountingSortPart(const Member &member) {
  return CountingSorter(member, getHero<CountingSortOp>(member.fusion)).emit();
}

//===- Sort.cpp - Sorts rows that fit a block -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Sort/Sort.h"
#include "../Thread/SharedMemory.h"
#include "Families.h"
#include "HloGpu/Dialect/Hints.h"
#include "HloGpu/Kernels/Runs.h"
#include "SortEmitter.h"
#include "ThreadMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;
using arith::CmpIPredicate;

namespace {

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

} // namespace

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

Part hlogpu::emitSortPart(const Member &member) {
  auto op = getHero<SortOp>(member.fusion);
  if (hasSortedHalves(op))
    return emitMergePart(member, op);
  RunView view = RunView::around(op.getResult(0), op.getDimension());
  int64_t padded = llvm::PowerOf2Ceil(view.length);
  int64_t tile = std::max(padded, 2 * member.tiling.getThreads());
  return TileSorter(member, op, padded, tile,
                    llvm::divideCeil(view.getNumRuns(), tile / padded))
      .emit();
}

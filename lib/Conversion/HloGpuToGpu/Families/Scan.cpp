//===- Scan.cpp - Running totals, in one pass -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Along the last dimension, a group of threads takes a row in tiles and carries
// the total from each to the next. Along any other, a thread walks down a
// vector of columns.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Scan/Scan.h"
#include "Families.h"
#include "GroupScan.h"
#include "HloGpu/Conversion/Scalar/ReducerEmitter.h"
#include "HloGpu/Kernels/Runs.h"
#include "ThreadMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

class ScanEmitter {
public:
  ScanEmitter(const Member &member, ScanOp op, RunView view, int64_t groups,
              int64_t width)
      : op(op), view(view), vector(member.tiling.getVector()), width(width),
        groups(groups), threads(member.tiling.getThreads()),
        emitter(member, llvm::divideCeil(groups, threads / width),
                member.packed),
        builder(emitter.builder), indices(emitter.indices),
        reducer(builder, emitter.scalars, op) {}

  Part emit() &&;

private:
  AffineExpr getPlace(AffineExpr step) {
    return op.getReverse() ? view.length - 1 - step : step;
  }
  SmallVector<Values> emitInputs(ArrayRef<AffineExpr> positions);
  void emitOutputs(ArrayRef<AffineExpr> positions, ArrayRef<Values> totals);
  void emitColumns(AffineExpr group, Value isValid);
  void emitRow(AffineExpr row, Value isValid);

  ScanOp op;
  RunView view;
  int64_t vector, width, groups, threads;
  PartEmitter emitter;
  CodeBuilder &builder;
  IndexEmitter &indices;
  ReducerEmitter reducer;
  Values inits;
};

} // namespace

SmallVector<Values> ScanEmitter::emitInputs(ArrayRef<AffineExpr> positions) {
  SmallVector<Values> lanes =
      emitter.elements.emitTuples(op.getInputs(), positions);
  for (Values &lane : lanes)
    lane = reducer.emitWiden(lane);
  return lanes;
}

void ScanEmitter::emitOutputs(ArrayRef<AffineExpr> positions,
                              ArrayRef<Values> totals) {
  for (auto [position, total] : llvm::zip_equal(positions, totals))
    emitter.elements.bindResults(op, position,
                                 reducer.emitFinish(total, inits));
  emitter.emitAllResults(positions);
}

void ScanEmitter::emitColumns(AffineExpr group, Value isValid) {
  int64_t innerVectors = view.inner / vector;
  AffineExpr first = group.floorDiv(innerVectors) * view.length * view.inner +
                     group % innerVectors * vector;
  SmallVector<Values> start(vector, reducer.emitStart(inits));
  builder.emitIf(isValid, [&] {
    emitStridedLoop(
        emitter, emitter.space.getConstant(0), /*stride=*/1,
        emitter.member.tiling.getUnroll(),
        builder.emitInteger(builder.getI64Type(), view.length), view.length,
        join(start), [&](ArrayRef<Slot> slots, ValueRange before) {
          // Load the trip's rows before the first store.
          SmallVector<Positions> rows;
          for (const Slot &slot : slots) {
            rows.push_back(emitter.getLanes(
                first + getPlace(slot.vector) * view.inner, vector));
            emitter.elements.emitTuples(op.getInputs(), rows.back());
          }
          SmallVector<Values> totals = split(before, vector);
          for (size_t i : llvm::seq(slots.size())) {
            for (auto [total, next] :
                 llvm::zip_equal(totals, emitInputs(rows[i])))
              total = reducer.emitCombine(total, next);
            builder.emitIf(slots[i].valid,
                           [&] { emitOutputs(rows[i], totals); });
          }
          return join(totals);
        });
  });
}

/// Threads past the end of the row, or of the rows, repeat the last elements.
/// Nothing that is stored depends on them.
void ScanEmitter::emitRow(AffineExpr row, Value isValid) {
  int64_t vectors = view.length / vector,
          tiles = llvm::divideCeil(vectors, width);
  Type type = indices.getType({0, tiles});
  Value first = builder.emitInteger(type, 0),
        limit = builder.emitInteger(type, tiles);
  builder.emitFor(
      first, limit, /*step=*/1, reducer.emitStart(inits),
      [&](Value tile, ValueRange before) {
        Value inside;
        AffineExpr number = emitClamped(emitter,
                                        indices.define(tile, tiles) * width +
                                            emitter.thread % width,
                                        vectors, inside);
        Positions positions;
        for (int64_t lane : llvm::seq(vector))
          positions.push_back(emitter.space.simplify(
              row * view.length + getPlace(number * vector + lane)));

        SmallVector<Values> totals = emitInputs(positions);
        for (int64_t lane : llvm::seq<int64_t>(1, vector))
          totals[lane] = reducer.emitCombine(totals[lane - 1], totals[lane]);
        Values carry = before;
        Values prefix = emitGroupScan(emitter, width, reducer.getElementTypes(),
                                      totals.back(), carry,
                                      [&](ValueRange lhs, ValueRange rhs) {
                                        return reducer.emitCombine(lhs, rhs);
                                      });
        for (Values &total : totals)
          total = reducer.emitCombine(prefix, total);
        builder.emitIf(builder.emitAnd(isValid, inside),
                       [&] { emitOutputs(positions, totals); });
        return carry;
      });
}

Part ScanEmitter::emit() && {
  inits =
      emitter.elements.emitEach(op.getInits(), emitter.space.getConstant(0));
  Value isValid;
  AffineExpr group = emitClamped(emitter,
                                 emitter.block * (threads / width) +
                                     emitter.thread.floorDiv(width),
                                 groups, isValid);
  if (view.inner == 1)
    emitRow(group, isValid);
  else
    emitColumns(group, isValid);
  return std::move(emitter).finish();
}

Part hlogpu::emitScanPart(const Member &member) {
  auto op = getHero<ScanOp>(member.fusion);
  RunView view = RunView::around(op.getResult(0), op.getDimension());
  TilingAttr tiling = member.tiling;
  if (view.inner == 1)
    return ScanEmitter(member, op, view, view.outer, tiling.getWidth()).emit();
  return ScanEmitter(member, op, view, view.getNumRuns() / tiling.getVector(),
                     /*width=*/1)
      .emit();
}

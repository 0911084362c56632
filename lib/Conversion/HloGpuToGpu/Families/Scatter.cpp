//===- Scatter.cpp - One writer for each updated element ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread takes a vector of one update. If no earlier update has the same
// index, it combines all those that have, in their order, and writes once. So
// there are no atomics, and colliding updates give the same bits on every run.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Scatter/Scatter.h"
#include "Families.h"
#include "HloGpu/Conversion/Scalar/ReducerEmitter.h"
#include "HloGpu/Kernels/Runs.h"
#include "Shares.h"

using namespace mlir;
using namespace mlir::hlogpu;
using arith::CmpIPredicate;

namespace {

class ScatterEmitter {
public:
  ScatterEmitter(const Member &member, ScatterOp op)
      : op(op), input(RunView::around(op.getInputs().front(), 1)),
        numUpdates(getNumElements(op.getIndices())),
        vector(member.tiling.getVector()),
        numVectors(getNumElements(op.getUpdates().front()) / vector),
        emitter(member,
                llvm::divideCeil(numVectors, member.tiling.getThreads()),
                member.packed),
        builder(emitter.builder), indices(emitter.indices),
        reducer(builder, emitter.scalars, op) {}

  Part emit() &&;

private:
  Value emitKey(AffineExpr update);
  Value emitHasKey(AffineExpr update);
  Value emitIsFirst(Value number);
  Value emitEndOfCollisions(Value number);
  Positions getLanes(AffineExpr row, int64_t rows);
  Values emitLanes(ValueRange tensors, ArrayRef<AffineExpr> positions);
  Values emitCombine(ValueRange state, AffineExpr update);
  void emitUpdates(AffineExpr first);

  ScatterOp op;
  RunView input;
  int64_t numUpdates, vector, numVectors;
  PartEmitter emitter;
  CodeBuilder &builder;
  IndexEmitter &indices;
  ReducerEmitter reducer;

  /// The thread's place in the window, and its update's index.
  AffineExpr outer, inner;
  Value key;
};

} // namespace

Value ScatterEmitter::emitKey(AffineExpr update) {
  return emitter.elements.emit(op.getIndices(), emitter.space.simplify(update))
      .front();
}

Value ScatterEmitter::emitHasKey(AffineExpr update) {
  return arith::CmpIOp::create(builder, CmpIPredicate::eq, emitKey(update),
                               key);
}

/// Returns whether no update before `number` has the thread's index.
Value ScatterEmitter::emitIsFirst(Value number) {
  Value zero = builder.emitInteger(number.getType(), 0);
  Value from = zero;
  if (op.getSorted())
    from = arith::MaxSIOp::create(
        builder, builder.emitWith<arith::SubIOp>(number, 1), zero);
  Value seen =
      builder
          .emitFor(from, number, /*step=*/1,
                   builder.emitInteger(builder.getI1Type(), 0),
                   [&](Value earlier, ValueRange before) -> Values {
                     return {arith::OrIOp::create(
                         builder, before.front(),
                         emitHasKey(indices.define(earlier, numUpdates)))};
                   })
          .front();
  return builder.emitWith<arith::XOrIOp>(seen, 1);
}

/// Returns a number after which no update has the thread's index.
Value ScatterEmitter::emitEndOfCollisions(Value number) {
  if (!op.getSorted())
    return builder.emitInteger(number.getType(), numUpdates);
  // Bisect for the last one. Most indices have no second update.
  auto emitAdvance = [&](Value last, Value distance) -> Value {
    Value next = builder.emitWith<arith::MinSIOp>(
        arith::AddIOp::create(builder, last, distance), numUpdates - 1);
    return arith::SelectOp::create(
        builder, emitHasKey(indices.define(next, numUpdates)), next, last);
  };
  Type type = number.getType();
  Value second = emitAdvance(number, builder.emitInteger(type, 1));
  Value collides =
      arith::CmpIOp::create(builder, CmpIPredicate::ne, second, number);
  int64_t steps = llvm::Log2_64_Ceil(numUpdates);
  Value zero = builder.emitInteger(type, 0);
  Value limit = arith::SelectOp::create(builder, collides,
                                        builder.emitInteger(type, steps), zero);
  Value last =
      builder
          .emitFor(zero, limit, /*step=*/1, second,
                   [&](Value step, ValueRange before) -> Values {
                     Value widest =
                         builder.emitInteger(type, (int64_t(1) << steps) / 2);
                     return {emitAdvance(
                         before.front(),
                         arith::ShRUIOp::create(builder, widest, step))};
                   })
          .front();
  return builder.emitWith<arith::AddIOp>(last, 1);
}

/// Returns the thread's positions in `row` of an array of `rows` rows.
Positions ScatterEmitter::getLanes(AffineExpr row, int64_t rows) {
  return emitter.getLanes((outer * rows + row) * input.inner + inner, vector);
}

/// Returns the elements of `tensors` as accumulators, lane after lane.
Values ScatterEmitter::emitLanes(ValueRange tensors,
                                 ArrayRef<AffineExpr> positions) {
  Values lanes;
  for (const Values &tuple : emitter.elements.emitTuples(tensors, positions))
    lanes.append(reducer.emitWiden(tuple));
  return lanes;
}

Values ScatterEmitter::emitCombine(ValueRange state, AffineExpr update) {
  Values next;
  Values updates = emitLanes(op.getUpdates(), getLanes(update, numUpdates));
  for (auto [current, added] :
       llvm::zip_equal(split(state, vector), split(updates, vector)))
    next.append(reducer.emitCombine(current, added));
  return next;
}

void ScatterEmitter::emitUpdates(AffineExpr first) {
  Positions targets = getLanes(indices.define(key, input.length), input.length);
  Values state = emitLanes(op.getInputs(), targets);
  if (op.getUnique()) {
    state = emitCombine(state, first);
  } else {
    Value number = builder.emitResize(indices.emit(first),
                                      indices.getType({0, 2 * numUpdates}));
    state = emitStridedLoop(
        emitter, first, /*stride=*/1,
        op.getSorted() ? emitter.member.tiling.getUnroll() : 1,
        emitEndOfCollisions(number), numUpdates, state,
        [&](ArrayRef<Slot> slots, ValueRange before) {
          Values current = before;
          for (const Slot &slot : slots)
            current =
                op.getSorted()
                    ? builder.emitSelect(slot.valid,
                                         emitCombine(current, slot.vector),
                                         current)
                    : builder.emitIf(
                          emitHasKey(slot.vector),
                          [&] { return emitCombine(current, slot.vector); },
                          [&] { return current; });
          return current;
        });
  }
  for (auto [position, tuple] : llvm::zip_equal(targets, split(state, vector)))
    emitter.elements.bindResults(op, position, reducer.emitNarrow(tuple));
  emitter.emitAllResults(targets);
}

Part ScatterEmitter::emit() && {
  AffineExpr id =
      emitter.block * emitter.member.tiling.getThreads() + emitter.thread;
  builder.emitIf(indices.emitBelow(id, numVectors), [&] {
    SmallVector<AffineExpr> index = emitter.space.delinearize(
        emitter.space.simplify(indices.define(indices.emit(id), numVectors) *
                               vector),
        getShape(op.getUpdates().front()));
    outer = index[0];
    inner = index[2];
    key = emitKey(index[1]);
    Value works = builder.emitCompare(CmpIPredicate::ult, key, input.length);
    if (!op.getUnique())
      works = builder.emitAnd(works, emitIsFirst(builder.emitResize(
                                         indices.emit(index[1]),
                                         indices.getType({0, numUpdates}))));
    builder.emitIf(works, [&] { emitUpdates(index[1]); });
  });
  return std::move(emitter).finish();
}

LogicalResult hlogpu::emitScatterParts(const Member &member,
                                       SmallVectorImpl<Part> &parts) {
  auto op = getHero<ScatterOp>(member.fusion);
  if (getNumElements(op.getUpdates().front()) == 0)
    return success();
  if (!member.worksInPlace())
    return op.emitError(
        "a scatter works only in place; run hlogpu-assign-buffers first");
  parts.push_back(ScatterEmitter(member, op).emit());
  return success();
}

//===- FewRows.cpp - Scatters as plain reductions -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Where the rows are few, a sort of all keys takes more launches than the work
// is worth. Each row then gets several terms, which a `reduce` combines.
//
//===----------------------------------------------------------------------===//

#include "PlainScatter.h"

#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Combines `terms` along `dim`, and then into the input of `scatter`.
static Value reduceIntoInput(ArrayBuilder &build, const PlainScatter &scatter,
                             Value terms, int64_t dim) {
  Operation *combiner = getMonoid(scatter.source);
  auto combine = [&](ValueRange a, ValueRange b) -> SmallVector<Value> {
    Value combined = build.repeat(combiner, {a.front(), b.front()});
    combined.setType(a.front().getType());
    return {combined};
  };
  Value input = scatter.inputs.front();
  Value totals =
      build.reduce(terms, buildIdentity(build, scatter), dim, combine).front();
  Value result = build.convert(
      combine(build.convert(input, getElementType(totals)), totals).front(),
      getElementType(input));
  // Arithmetic could change the bits of a NaN that no update reaches.
  if (!isa<FloatType>(getElementType(input)))
    return result;
  return build.select(build.compare(Direction::NE, input, input), input,
                      result);
}

Value hlogpu::buildMasked(ArrayBuilder &build, const PlainScatter &scatter) {
  Value identity = buildIdentity(build, scatter);
  Value updates =
      build.convert(scatter.updates.front(), getElementType(identity));
  Dims grid{scatter.getNumRows(), scatter.getNumUpdates()};
  Dims shape =
      join({getShape(updates).front(), grid, getShape(updates).back()});
  Value isOwn =
      build.compare(Direction::EQ, build.broadcast(scatter.keys, grid, 1),
                    build.iota(grid, getElementType(scatter.keys), 0));
  Value terms = build.select(build.broadcast(isOwn, shape, {1, 2}),
                             build.broadcast(updates, shape, {0, 2, 3}),
                             build.broadcast(identity, shape));
  return reduceIntoInput(build, scatter, terms, /*dim=*/2);
}

Value hlogpu::buildPrivatized(ArrayBuilder &build, PlainScatter scatter,
                              int64_t chunk) {
  int64_t rows = scatter.getNumRows();
  int64_t numChunks = llvm::divideCeil(scatter.getNumUpdates(), chunk);
  sortChunks(build, scatter, chunk);

  int64_t count = scatter.getNumUpdates();
  Type index = build.getIndexType(numChunks * rows);
  Value firstRows =
      build.sliceAlong(build.reshape(build.iota({numChunks, chunk}, index, 0),
                                     numChunks * chunk),
                       /*dim=*/0, 0, count);
  firstRows =
      build.create<MultiplyOp>(firstRows, build.bitsLike(firstRows, rows));
  Value keys = build.select(
      build.isWithin(scatter.keys, rows - 1),
      build.create<AddOp>(build.convert(scatter.keys, index), firstRows),
      build.splatLike(firstRows, -1));

  Value identity = buildIdentity(build, scatter);
  Value updates =
      build.convert(scatter.updates.front(), getElementType(identity));
  int64_t outer = getShape(updates).front(), inner = getShape(updates).back();
  Value fill = build.broadcast(identity, {outer, numChunks * rows, inner});
  auto copies = build.create<SegmentedScatterOp>(
      keepInMemory(build, fill).front(), keys, updates, /*offsets=*/Value(),
      /*totals=*/ValueRange(), /*chunk=*/1, /*expected=*/IntegerAttr());
  buildBody(build, copies.getBody(), getMonoid(scatter.source),
            getElementType(identity));
  return reduceIntoInput(build, scatter,
                         build.reshape(copies, {outer, numChunks, rows, inner}),
                         /*dim=*/1);
}

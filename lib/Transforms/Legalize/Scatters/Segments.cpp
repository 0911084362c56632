//===- Segments.cpp - Scatters as segmented reductions --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The updates of one row are a run, which one group of threads combines. So
// that a long run is not left to them alone, the updates are cut into chunks,
// and each chunk that lies within one run is first combined into a total. The
// totals form the next level, and so on. Where no run is long, these launches
// read no update.
//
//===----------------------------------------------------------------------===//

#include "PlainScatter.h"

#include "HloGpu/Dialect/Program.h"

#include <cmath>

using namespace mlir;
using namespace mlir::hlogpu;

/// The most elements that a run takes from one level: both its ends, which are
/// each shorter than a chunk, or all of the last level.
static constexpr int64_t kMaxPerLevel = 256;
static constexpr int64_t kMinChunk = 64, kMaxChunk = kMaxPerLevel / 2;

/// A step of a search costs about as much as moving this many bytes.
static constexpr int64_t kBytesPerSearchStep = 12;

/// The bounds on the keys that a step of a k-ary search reads: for one row, and
/// for all.
static constexpr int64_t kMinProbes = 8, kMaxProbesPerRow = 1024;
static constexpr int64_t kMaxProbes = 1 << 17;

/// Returns how many levels of totals `count` updates need.
static int64_t countLevels(int64_t count, int64_t chunk) {
  int64_t levels = 0;
  for (; count > kMaxPerLevel; count /= chunk)
    ++levels;
  return levels;
}

int64_t hlogpu::countLevelsOfTotals(int64_t numUpdates) {
  return countLevels(numUpdates, kMaxChunk);
}

bool hlogpu::writesAllRows(const PlainScatter &scatter) {
  if (scatter.order == PlainScatter::Order::Grouped)
    return false;
  int64_t rows = scatter.getNumRows(), count = scatter.getNumUpdates();
  if (rows <= count)
    return true;
  // A fill writes them all in any case, and the scatter would then read and
  // write its own rows again.
  return scatter.startsFromFill() &&
         double(rows) * std::log2(count) * kBytesPerSearchStep <=
             2.0 * getByteSize(scatter.updates.front());
}

/// Returns how many keys each step of a search looks at. A step waits for
/// memory, so a few rows take few steps, with a thread for each probe.
static int64_t chooseProbes(int64_t rows, int64_t count) {
  for (int steps = 1;; ++steps) {
    auto probes = int64_t(std::ceil(std::pow(count, 1.0 / steps)));
    if (probes < kMinProbes)
      return 1;
    if (probes <= kMaxProbesPerRow && rows <= kMaxProbes / probes)
      return probes;
  }
}

/// Returns how many keys are below each row and below m, by a k-ary search.
static Value buildOffsets(ArrayBuilder &build, const PlainScatter &scatter) {
  int64_t count = scatter.getNumUpdates(), size = scatter.getNumRows() + 1;
  int64_t probes = chooseProbes(size, count);
  Dims grid{size, probes};
  Type index = build.getIndexType(4 * count);
  Value rows = build.iota(grid, getElementType(scatter.keys), 0);
  Value first = build.splat(RankedTensorType::get(size, index), 0);
  // The answer is one of the `candidates` from `first` on.
  for (int64_t candidates = count + 1; candidates > 1;) {
    candidates = llvm::divideCeil(candidates, probes + 1);
    auto scale = [&](Value number) -> Value {
      return build.create<MultiplyOp>(number,
                                      build.bitsLike(number, candidates));
    };
    Value places = build.broadcast(
        build.create<AddOp>(first, build.bitsLike(first, candidates - 1)), grid,
        0);
    if (probes > 1)
      places = build.create<AddOp>(places, scale(build.iota(grid, index, 1)));
    // A probe beyond the end reads the last key, and may overshoot.
    Value below = build.convert(
        build.compare(Direction::LT,
                      build.take(scatter.keys, /*dim=*/0, places), rows),
        index);
    if (probes > 1)
      below =
          build
              .reduce(below, build.splat(RankedTensorType::get({}, index), 0),
                      /*dims=*/1,
                      [&](ValueRange a, ValueRange b) -> SmallVector<Value> {
                        return {build.create<AddOp>(a.front(), b.front())};
                      })
              .front();
    first = build.create<AddOp>(first, scale(build.reshape(below, size)));
  }
  first = build.create<MinimumOp>(first, build.bitsLike(first, count));
  // Each thread of a row would repeat the search.
  return keepInMemory(build, first).front();
}

/// Returns whether each chunk of `span` updates lies within one run.
static Value buildIsWithinRun(ArrayBuilder &build, const PlainScatter &scatter,
                              int64_t span) {
  int64_t count = scatter.getNumUpdates() / span;
  Value first = build.slice(scatter.keys, 0, count, span);
  Value last = build.slice(scatter.keys, span - 1, count, span);
  return build.create<AndOp>(build.compare(Direction::EQ, first, last),
                             build.isWithin(first, scatter.getNumRows() - 1));
}

/// Returns the fraction of those chunks that do, if keys are evenly spread.
static double getFractionWithinRun(const PlainScatter &scatter, int64_t span) {
  return std::max(0.0, 1 - double(span - 1) * scatter.getNumRows() /
                               scatter.getNumUpdates());
}

/// Combines each chunk of `terms` that stands for `span` updates of one run.
static Value buildTotals(ArrayBuilder &build, const PlainScatter &scatter,
                         Value terms, int64_t chunk, int64_t span) {
  int64_t count = scatter.getNumUpdates() / span;
  Type index = build.getIndexType(count * chunk);
  Value numbers = build.iota(count, index, 0);
  Value rows = build.select(buildIsWithinRun(build, scatter, span), numbers,
                            build.splatLike(numbers, -1));
  rows = build.reshape(build.broadcast(rows, {count, chunk}, 0), count * chunk);
  Value offsets = build.iota(count + 1, index, 0);
  offsets = build.create<MultiplyOp>(offsets, build.bitsLike(offsets, chunk));

  auto totals = build.create<SegmentedScatterOp>(
      build.broadcast(buildIdentity(build, scatter),
                      {getShape(terms)[0], count, getShape(terms)[2]}),
      rows, build.sliceAlong(terms, /*dim=*/1, 0, count * chunk), offsets,
      /*totals=*/ValueRange(), /*chunk=*/1, /*expected=*/IntegerAttr());
  totals.setExpected(count * chunk * getFractionWithinRun(scatter, span));
  buildBody(build, totals.getBody(), getMonoid(scatter.source),
            getElementType(terms));
  return totals;
}

Value hlogpu::buildSegmented(ArrayBuilder &build, const PlainScatter &scatter) {
  int64_t count = scatter.getNumUpdates();
  int64_t levels = countLevelsOfTotals(count);
  int64_t chunk =
      countLevels(count, kMinChunk) == levels ? kMinChunk : kMaxChunk;

  ScatterOp source = scatter.source;
  Value input = scatter.inputs.front(), updates = scatter.updates.front();
  Value terms =
      build.convert(updates, getAccumulatorTypes(source.getBody()).front());
  SmallVector<Value> totals;
  for (int64_t span = chunk; int64_t(totals.size()) < levels; span *= chunk) {
    terms = buildTotals(build, scatter, terms, chunk, span);
    totals.push_back(terms);
  }

  Value offsets;
  if (writesAllRows(scatter))
    offsets = buildOffsets(build, scatter);
  else
    input = keepInMemory(build, input).front();
  auto result = build.create<SegmentedScatterOp>(input, scatter.keys, updates,
                                                 offsets, totals, chunk,
                                                 /*expected=*/IntegerAttr());
  result.setExpected(count * (1 - getFractionWithinRun(scatter, chunk)));
  buildBody(build, result.getBody(), getMonoid(source), getElementType(input));
  return result;
}

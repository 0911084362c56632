//===- LowerScatters.cpp - Brings scatters into the plain form ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Scatter/Scatter.h"
#include "HloGpu/Transforms/Legalize/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_LOWERSCATTERSPASS
#include "HloGpu/Transforms/Legalize/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Updates that crowd into few rows are cut into shares of this many, each with
/// its own copy of the rows. A share is sorted in one launch.
static constexpr int64_t kMinShare = 256, kMaxShare = 4096;
/// The updates in a share for each row: the aim, and the least that pays.
static constexpr int64_t kUpdatesPerRow = 32, kMinUpdatesPerRow = 4;

namespace {

/// Rewrites one scatter. The leading and the trailing dimensions of the inputs
/// that every update covers whole become the plain form's window. Each element
/// of an update along the dimensions between them gets an index of its own.
class ScatterLowering {
public:
  ScatterLowering(RewriterBase &rewriter, ScatterOp op);

  void rewrite(int64_t maxUnsorted);

private:
  Value getStart(int64_t component);
  Value buildKeys();
  bool isUnique();
  ValueRange sortKeys(Value keys);
  ValueRange buildPlain(ValueRange inputs, Value keys, ValueRange updates,
                        bool unique, bool sorted);
  std::optional<int64_t> chooseShare(int64_t rows, int64_t count);
  Value buildInShares(Value input, Value keys, Value updates, int64_t share);

  RewriterBase &rewriter;
  ArrayBuilder build;
  ScatterOp op;
  SliceDimsAttr dims;
  ArrayRef<int64_t> shape, updateShape;
  /// For each input dimension, its dimension in the updates or -1, and the
  /// window's size along it.
  Dims windowDims, window;
  /// The input dimensions from `first` to below `limit` are the indexed ones.
  int64_t first = 0, limit;
  /// The dimensions of the updates that choose the index vector, and those that
  /// choose the key: these and then the window's that are indexed.
  Dims scatterDims, keyDims;
};

} // namespace

ScatterLowering::ScatterLowering(RewriterBase &rewriter, ScatterOp op)
    : rewriter(rewriter), build(rewriter, op.getLoc()), op(op),
      dims(op.getDims()), shape(getShape(op.getInputs().front())),
      updateShape(getShape(op.getUpdates().front())),
      windowDims(shape.size(), -1), window(shape.size(), 1),
      limit(shape.size()),
      scatterDims(getOtherDims(updateShape.size(), dims.getWindow())),
      keyDims(scatterDims) {
  for (auto [dim, updateDim] :
       llvm::zip_equal(getOtherDims(shape.size(), dims.getCollapsed(),
                                    dims.getOperandBatch()),
                       dims.getWindow())) {
    windowDims[dim] = updateDim;
    window[dim] = updateShape[updateDim];
  }
  auto isWhole = [&](int64_t dim) { return window[dim] == shape[dim]; };
  while (limit > 0 && isWhole(limit - 1))
    --limit;
  while (first < limit && isWhole(first))
    ++first;
  for (int64_t dim : llvm::seq(first, limit))
    if (windowDims[dim] >= 0)
      keyDims.push_back(windowDims[dim]);
}

/// Returns one component of the index vectors, for each key.
Value ScatterLowering::getStart(int64_t component) {
  Value indices = op.getIndices();
  if (dims.getIndexVector() < getTensorType(indices).getRank())
    indices = build.extract(indices, dims.getIndexVector(), component);
  return build.broadcast(indices, pick(updateShape, keyDims),
                         getAllDims(scatterDims.size()));
}

/// Returns each key's position among the indexed dimensions, or -1 where its
/// window does not fit.
Value ScatterLowering::buildKeys() {
  ArrayRef<int64_t> indexed = shape.slice(first, limit - first);
  Dims keyShape = pick(updateShape, keyDims), strides = getStrides(indexed);
  Type type = build.getIndexType(llvm::product_of(indexed));
  Value keys = build.splat(RankedTensorType::get(keyShape, type), 0);
  auto addAlong = [&](int64_t dim, Value place) {
    if (dim >= first && dim < limit)
      keys = build.create<AddOp>(
          keys, build.create<MultiplyOp>(
                    place, build.bitsLike(place, strides[dim - first])));
  };

  Value fits;
  for (auto [component, dim] : llvm::enumerate(dims.getIndexed())) {
    Value start = getStart(component);
    Value within = build.isWithin(start, shape[dim] - window[dim]);
    fits = fits ? build.create<AndOp>(fits, within) : within;
    addAlong(dim, build.convert(start, type));
  }
  for (auto [dim, indicesDim] :
       llvm::zip_equal(dims.getOperandBatch(), dims.getIndicesBatch()))
    addAlong(dim,
             build.iota(keyShape, type,
                        indicesDim - (indicesDim > dims.getIndexVector())));
  for (int64_t dim : llvm::seq(first, limit))
    if (window[dim] > 1)
      addAlong(dim, build.iota(keyShape, type,
                               getPositions(windowDims[dim], keyDims).front()));
  if (fits)
    keys = build.select(fits, keys, build.splatLike(keys, -1));
  return build.reshape(keys, getNumElements(keys));
}

bool ScatterLowering::isUnique() {
  int64_t vectors = llvm::product_of(pick(updateShape, scatterDims));
  if (vectors == llvm::product_of(pick(shape, dims.getOperandBatch())))
    return true;
  // Distinct starts may still give windows that overlap.
  return op.getUnique() && llvm::all_of(dims.getIndexed(), [&](int64_t dim) {
           return window[dim] == 1 || window[dim] == shape[dim];
         });
}

/// Returns `keys` with each row in order, and the position that each came from.
ValueRange ScatterLowering::sortKeys(Value keys) {
  int64_t count = getNumElements(keys);
  Value order = build.reshape(build.iota(count, build.getIndexType(count), 0),
                              getShape(keys));
  auto sort = build.create<SortOp>(ValueRange{keys, order},
                                   getTensorType(keys).getRank() - 1,
                                   /*stable=*/true);
  Type key = getTensorType(keys).clone(Dims()),
       place = getTensorType(order).clone(Dims());
  build.buildRegion(
      sort.getComparator(), {key, key, place, place},
      [&](ValueRange arguments) -> SmallVector<Value> {
        return {build.compare(Direction::LT, arguments[0], arguments[1])};
      });
  return sort.getResults();
}

ValueRange ScatterLowering::buildPlain(ValueRange inputs, Value keys,
                                       ValueRange updates, bool unique,
                                       bool sorted) {
  // The inputs are overwritten, so no fused op may take them for its own.
  auto barrier = build.create<OptimizationBarrierOp>(inputs.getTypes(), inputs);
  auto plain = build.create<ScatterOp>(barrier.getResults(), keys, updates,
                                       getPlainScatterDims(op.getContext()),
                                       unique, sorted);
  rewriter.cloneRegionBefore(op.getBody(), plain.getBody(),
                             plain.getBody().end());
  return plain.getResults();
}

/// Returns the size of a share, if `count` updates of `rows` rows need shares.
std::optional<int64_t> ScatterLowering::chooseShare(int64_t rows,
                                                    int64_t count) {
  Operation *combiner = getSoleCombiner(op.getBody());
  int64_t share = std::clamp<int64_t>(llvm::PowerOf2Ceil(rows * kUpdatesPerRow),
                                      kMinShare, kMaxShare);
  if (!combiner || !getIdentity(combiner) || count <= kMaxShare ||
      rows * kMinUpdatesPerRow > share || !llvm::isInt<31>(count))
    return std::nullopt;
  return share;
}

/// Scatters each share of the updates into its own rows, and combines those.
Value ScatterLowering::buildInShares(Value input, Value keys, Value updates,
                                     int64_t share) {
  int64_t outer = getShape(input)[0], rows = getShape(input)[1],
          inner = getShape(input)[2], count = getNumElements(keys);
  int64_t numShares = llvm::divideCeilSigned(count, share);
  int64_t padded = numShares * share;
  // Padding gets the key -1, like an update that does not fit.
  if (padded > count)
    keys = build.concatenate(
        {keys, build.splat(getTensorType(keys).clone(padded - count), -1)}, 0);
  ValueRange sorted = sortKeys(build.reshape(keys, {numShares, share}));

  keys = sorted[0];
  Value firstRows = build.create<MultiplyOp>(
      build.iota(getShape(keys), getElementType(keys), 0),
      build.bitsLike(keys, rows));
  keys = build.select(build.isWithin(keys, rows - 1),
                      build.create<AddOp>(keys, firstRows), keys);
  updates = build.take(updates, /*dim=*/1, build.reshape(sorted[1], padded));

  updates = build.widen(op.getBody(), updates).front();
  Operation *combiner = getSoleCombiner(op.getBody());
  Value identity = build.constant(getIdentity(combiner));
  Value partials =
      buildPlain(build.broadcast(identity, {outer, numShares * rows, inner}),
                 build.reshape(keys, padded), updates, /*unique=*/false,
                 /*sorted=*/true)
          .front();
  ValueRange totals = build.reduce(
      build.reshape(partials, {outer, numShares, rows, inner}), identity, 1,
      [&](ValueRange a, ValueRange b) -> SmallVector<Value> {
        return {build.repeat(combiner, {a[0], b[0]})};
      });
  Value wide = build.convert(input, getElementType(identity));
  return build.convert(build.repeat(combiner, {wide, totals[0]}),
                       getElementType(input));
}

void ScatterLowering::rewrite(int64_t maxUnsorted) {
  if (llvm::is_contained(shape, 0) || llvm::is_contained(updateShape, 0))
    return rewriter.replaceOp(op, op.getInputs());
  rewriter.setInsertionPoint(op);
  Value keys = buildKeys();
  int64_t outer = llvm::product_of(shape.take_front(first));
  int64_t inner = llvm::product_of(shape.drop_front(limit));

  auto getWindowDims = [&](int64_t from, int64_t to) {
    return llvm::filter_to_vector(ArrayRef(windowDims).slice(from, to - from),
                                  [](int64_t dim) { return dim >= 0; });
  };
  Dims order = join(
      {getWindowDims(0, first), keyDims, getWindowDims(limit, shape.size())});
  SmallVector<Value> inputs, updates;
  for (auto [input, update] :
       llvm::zip_equal(op.getInputs(), op.getUpdates())) {
    inputs.push_back(build.reshape(
        input, {outer, getNumElements(input) / outer / inner, inner}));
    updates.push_back(build.reshape(build.transpose(update, order),
                                    {outer, getNumElements(keys), inner}));
  }

  // The kernel needs equal keys to be neighbours, or else searches all of them.
  bool unique = isUnique();
  bool sorted =
      op.getSorted() && dims.getOperandBatch().empty() &&
      getNumElements(keys) == llvm::product_of(pick(updateShape, scatterDims));
  if (std::optional<int64_t> share =
          chooseShare(getShape(inputs[0])[1], getNumElements(keys));
      share && !unique)
    return rewriter.replaceOp(
        op, build.reshape(buildInShares(inputs[0], keys, updates[0], *share),
                          shape));
  if (!unique && !sorted && getNumElements(keys) > maxUnsorted) {
    ValueRange ordered = sortKeys(keys);
    keys = ordered[0];
    for (Value &update : updates)
      update = build.take(update, /*dim=*/1, ordered[1]);
    sorted = true;
  }

  ValueRange results = buildPlain(inputs, keys, updates, unique, sorted);
  rewriter.replaceOp(op, llvm::map_to_vector(results, [&](Value result) {
                       return build.reshape(result, shape);
                     }));
}

namespace {

struct LowerScattersPass
    : hlogpu::impl::LowerScattersPassBase<LowerScattersPass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    rewriteStepBlocks(getOperation(), [&](Block &block) {
      for (ScatterOp op : llvm::to_vector(block.getOps<ScatterOp>())) {
        ScatterLowering(rewriter, op).rewrite(maxUnsorted);
        ++numScatters;
      }
    });
  }
};

} // namespace

//===- SplitReductions.cpp - Cuts reductions into stages ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Components.h"
#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Dimensions.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Chip.h"
#include "HloGpu/Kernels/Row/Row.h"
#include "HloGpu/Kernels/Tiling.h"
#include "HloGpu/Transforms/Splitting/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_SPLITREDUCTIONSPASS
#include "HloGpu/Transforms/Splitting/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// One block reduces this many elements in about the time of a launch.
static constexpr int64_t kOneBlockElements = 32768;
/// A chunk of a row gives each thread a few vectors.
static constexpr int64_t kMinRowChunk = 8192;
/// A reduction that combines fewer elements than this is fine as one loop.
static constexpr int64_t kMinSplitLength = 64;
/// So few partial results are read in any order in less than a launch.
static constexpr int64_t kMaxMergedElements = 1 << 18;
/// The fewest rows in each chunk of a column sum within a row kernel.
static constexpr int64_t kMinMultiOutputRows = 16;

namespace {

/// The (rows, columns) of the arrays whose rows a block reduces.
using RowShapes = DenseSet<std::pair<int64_t, int64_t>>;

/// Rebuilds one reduction as two, with the same body.
class Stages {
public:
  Stages(RewriterBase &rewriter, ReduceOp op);

  /// Returns the inputs for the first stage, in `shape`.
  SmallVector<Value> getInputs(ArrayRef<int64_t> shape);

  /// Creates the first stage, an `Op` with `attribute`.
  template <typename Op, typename Attribute>
  Op createFirst(ValueRange arrays, Attribute attribute) {
    auto first = build.create<Op>(arrays, getFirstInits(), attribute);
    fillBody(first.getBody());
    return first;
  }

  /// Creates the second stage, and replaces the reduction with it.
  ReduceOp finish(ValueRange partials, ArrayRef<int64_t> dimensions);

private:
  SmallVector<Value> getFirstInits();
  void fillBody(Region &body);

  RewriterBase &rewriter;
  ReduceOp op;
  ArrayBuilder build;
  /// The operands, in the types of the accumulators.
  SmallVector<Value> inputs, inits;
};

} // namespace

Stages::Stages(RewriterBase &rewriter, ReduceOp op)
    : rewriter(rewriter), op(op), build(rewriter, op.getLoc()) {
  rewriter.setInsertionPoint(op);
  inputs = build.widen(op.getBody(), op.getInputs());
  inits = build.widen(op.getBody(), op.getInits());
}

SmallVector<Value> Stages::getInputs(ArrayRef<int64_t> shape) {
  return llvm::map_to_vector(
      inputs, [&](Value input) { return build.reshape(input, shape); });
}

/// Where the identity is known, the inits count only in the second stage.
SmallVector<Value> Stages::getFirstInits() {
  Operation *combiner = getSoleCombiner(op.getBody());
  if (DenseElementsAttr identity = combiner ? getIdentity(combiner) : nullptr)
    return {build.constant(identity)};
  return inits;
}

void Stages::fillBody(Region &body) {
  rewriter.cloneRegionBefore(op.getBody(), body, body.end());
}

ReduceOp Stages::finish(ValueRange partials, ArrayRef<int64_t> dimensions) {
  auto second = build.create<ReduceOp>(partials, inits, dimensions);
  fillBody(second.getBody());
  SmallVector<Value> results;
  for (auto [value, old] :
       llvm::zip_equal(second.getResults(), op.getResults()))
    results.push_back(build.reshape(build.convert(value, getElementType(old)),
                                    getShape(old)));
  rewriter.replaceOp(op, results);
  return second;
}

/// Returns the chunk that lets a reduction fill `chip`, or all of it.
static int64_t chooseChunk(const ReductionView &view, const Chip &chip,
                           const RowShapes &rowShapes) {
  int64_t residentBlocks = chip.getResidentThreads() / kBlockThreads;
  auto cutInto = [&](int64_t chunks, int64_t granule) -> int64_t {
    return llvm::alignTo(
        llvm::divideCeil(view.reduced, std::max<int64_t>(chunks, 1)), granule);
  };
  if (view.inner == 1) {
    // Each further launch also ends a chain of row reductions, so a row is cut
    // only when it is worth many blocks.
    bool idle = view.outer * 2 < chip.multiprocessors ||
                (view.outer < residentBlocks / 2 &&
                 view.reduced > 32 * kOneBlockElements);
    if (view.reduced <= kOneBlockElements || !idle)
      return view.reduced;
    return std::max(kMinRowChunk,
                    cutInto(4 * residentBlocks / view.outer, 1024));
  }

  if (view.outer == 1 && view.inner <= kMaxMultiOutputColumns &&
      rowShapes.contains({view.reduced, view.inner}) &&
      view.reduced <= kMaxMultiOutputRows * 16 * residentBlocks)
    return std::clamp<int64_t>(
        llvm::PowerOf2Ceil(view.reduced / residentBlocks), kMinMultiOutputRows,
        kMaxMultiOutputRows);
  // A block spans up to 128 columns, and its threads take several rows each.
  int64_t blockColumns = std::min<int64_t>(llvm::PowerOf2Ceil(view.inner), 128);
  int64_t blocks = view.outer * llvm::divideCeil(view.inner, blockColumns);
  if (view.reduced * std::min<int64_t>(blockColumns, 8) <=
          kOneBlockElements / 2 &&
      view.getNumInputs() <= 64 * kOneBlockElements)
    return view.reduced;
  return std::max(kMinRowChunk / blockColumns,
                  cutInto(residentBlocks / blocks, 32));
}

static void splitIntoChunks(RewriterBase &rewriter, ReduceOp op,
                            const ReductionView &view, int64_t chunk) {
  Stages stages(rewriter, op);
  WindowDimension chunks{chunk, /*stride=*/chunk, /*low=*/0,
                         /*high=*/llvm::mod(-view.reduced, chunk)};
  auto first = stages.createFirst<ReduceWindowOp>(
      stages.getInputs({view.outer, view.reduced, view.inner}),
      WindowAttr::get(op.getContext(),
                      {WindowDimension(), chunks, WindowDimension()}));
  stages.finish(first.getResults(), /*dimensions=*/1);
}

/// Returns the run of neighbouring dimensions that `op` should reduce first:
/// the last one, unless that is short and another leaves fewer partial results.
static SmallVector<int64_t> chooseFirstRun(ReduceOp op) {
  ArrayRef<int64_t> shape = getShape(op.getInputs().front());
  SmallVector<int64_t> dims(op.getDimensions()), best;
  llvm::sort(dims);
  int64_t bestLength = 0;
  while (!dims.empty() && bestLength < kMinSplitLength) {
    SmallVector<int64_t> run = {dims.pop_back_val()};
    while (!dims.empty() && dims.back() + 1 == run.front())
      run.insert(run.begin(), dims.pop_back_val());
    if (int64_t length = llvm::product_of(pick(shape, run));
        length > bestLength) {
      best = std::move(run);
      bestLength = length;
    }
  }
  return best;
}

/// Reduces one run of neighbouring dimensions first. Returns both stages.
static std::array<ReduceOp, 2> peelRun(RewriterBase &rewriter, ReduceOp op) {
  ArrayRef<int64_t> shape = getShape(op.getInputs().front());
  SmallVector<int64_t> run = chooseFirstRun(op), rest;
  for (auto [dim, original] : llvm::enumerate(getOtherDims(shape.size(), run)))
    if (llvm::is_contained(op.getDimensions(), original))
      rest.push_back(dim);

  Stages stages(rewriter, op);
  auto first =
      stages.createFirst<ReduceOp>(stages.getInputs(shape), ArrayRef(run));
  return {first, stages.finish(first.getResults(), rest)};
}

/// Lets `last`, which reduces short rows of a few sums of chunks, add up those
/// chunks too. The statistics of a group norm then take two launches.
static void mergeLastStages(RewriterBase &rewriter, ReduceOp last) {
  Value partial = last.getInputs().front();
  auto middle = skipReshapes(partial).getDefiningOp<ReduceOp>();
  Operation *combiner = getSoleCombiner(last.getBody());
  if (!middle || !combiner || !partial.hasOneUse() || !middle->hasOneUse() ||
      hasControlDependencies(middle) || hasControlDependencies(last))
    return;
  Operation *other = getSoleCombiner(middle.getBody());
  Value chunks = middle.getInputs().front();
  std::optional<ReductionView> rows = getReductionView(last),
                               columns = getReductionView(middle);
  if (!other || other->getName() != combiner->getName() ||
      !getIdentity(other) ||
      getConstant(middle.getInits().front()) != getIdentity(other) ||
      !chunks.getDefiningOp<ReduceWindowOp>() ||
      getNumElements(chunks) > kMaxMergedElements || !rows || !columns ||
      rows->inner != 1 || columns->inner % rows->reduced != 0)
    return;

  rewriter.setInsertionPoint(last);
  ArrayBuilder builder(rewriter, last.getLoc());
  chunks =
      builder.reshape(chunks, {columns->outer, columns->reduced,
                               columns->inner / rows->reduced, rows->reduced});
  chunks = builder.reshape(builder.transpose(chunks, {0, 2, 1, 3}),
                           {rows->outer, columns->reduced * rows->reduced});
  auto merged = builder.create<ReduceOp>(chunks, last.getInits(), Dims{1});
  merged.getBody().takeBody(last.getBody());
  rewriter.replaceOp(
      last, builder.reshape(merged.getResult(0), getShape(last.getResult(0))));
  while (Operation *unused = partial.getDefiningOp<ReshapeOp>()) {
    partial = unused->getOperand(0);
    if (!unused->use_empty())
      return;
    rewriter.eraseOp(unused);
  }
  if (middle->use_empty())
    rewriter.eraseOp(middle);
}

static void splitReductions(Block &block, const Chip &chip) {
  IRRewriter rewriter(block.getParentOp()->getContext());
  reduceComponentsTogether(rewriter, block);

  SmallVector<ReduceOp> worklist;
  RowShapes rowShapes;
  for (ReduceOp op : block.getOps<ReduceOp>()) {
    int64_t results = getNumElements(op.getResult(0));
    if (results == 0 ||
        getNumElements(op.getOperand(0)) / results < kMinSplitLength ||
        hasControlDependencies(op))
      continue;
    worklist.push_back(op);
    if (auto view = getReductionView(op); view && view->inner == 1)
      rowShapes.insert({view->outer, view->reduced});
  }

  while (!worklist.empty()) {
    ReduceOp op = worklist.pop_back_val();
    std::optional<ReductionView> view = getReductionView(op);
    if (!view) {
      llvm::append_range(worklist, peelRun(rewriter, op));
      continue;
    }
    int64_t chunk = chooseChunk(*view, chip, rowShapes);
    if (2 * chunk <= view->reduced)
      splitIntoChunks(rewriter, op, *view, chunk);
  }
  for (ReduceOp op : llvm::make_early_inc_range(block.getOps<ReduceOp>()))
    mergeLastStages(rewriter, op);
}

namespace {

struct SplitReductionsPass
    : hlogpu::impl::SplitReductionsPassBase<SplitReductionsPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Chip> target = Chip::resolve(getOperation(), chip);
    if (failed(target))
      return signalPassFailure();
    unsigned before = countOps<ReduceOp, ReduceWindowOp>(getOperation());
    rewriteStepBlocks(getOperation(),
                      [&](Block &block) { splitReductions(block, *target); });
    numAddedStages +=
        countOps<ReduceOp, ReduceWindowOp>(getOperation()) - before;
  }
};

} // namespace

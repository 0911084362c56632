//===- LowerScatters.cpp - Chooses how each scatter runs ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Estimates.h"
#include "Windows.h"

#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Kernels/Scatter/Scatter.h"
#include "HloGpu/Transforms/Legalize/Passes.h"
#include "HloGpu/Transforms/Simplify/Hoisting.h"
#include "HloGpu/Transforms/Utils/EquivalentOps.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_LOWERSCATTERSPASS
#include "HloGpu/Transforms/Legalize/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;
using Order = PlainScatter::Order;

/// The estimates are rough, so a sum whose bits differ from run to run wins
/// only below this fraction of another method's time.
static constexpr double kClearGain = 0.8;

/// The trips that a loop is taken to make if that is not known.
static constexpr int64_t kUnknownTrips = 8;

/// With more rows for each update, a pass over all rows costs more than the
/// sort that it would save.
static constexpr int64_t kMaxRowsPerUpdate = 16;

/// Beside a row of this size, the word that says where it is hardly counts.
static constexpr int64_t kMinCompactedRowBytes = 4 * kSectorBytes;

static bool isDense(const PlainScatter &scatter) {
  return scatter.getNumRows() / kMaxRowsPerUpdate <= scatter.getNumUpdates();
}

/// Returns whether the result of `scatter` is mostly wide rows of its fill,
/// which would go to memory and back only to be computed with.
static bool isWorthCompacting(const PlainScatter &scatter, const Chip &chip) {
  ValueRange results = scatter.source->getResults();
  Value input = scatter.inputs.front();
  return results.size() == 1 && scatter.startsFromFill() && !isDense(scatter) &&
         getByteSize(input) > chip.l2Bytes / 2 &&
         getShape(input).back() * getByteWidth(getElementType(input)) >=
             kMinCompactedRowBytes &&
         hasOnlyFusingUsers(results.front());
}

/// Returns the one value that `op` adds to floats many times over, or null.
static SplatElementsAttr getRepeatedTerm(ScatterOp op) {
  Value updates = op.getUpdates().front();
  if (!isa_and_nonnull<AddOp>(getMonoid(op)) ||
      !isa<FloatType>(getElementType(updates)))
    return {};
  return getSplat(updates);
}

/// Returns whether the body of `op` only returns the updates.
static bool overwrites(ScatterOp op) {
  return llvm::equal(getReturnedValues(op.getBody()),
                     op.getBody().getArguments().take_back(op.getNumResults()));
}

/// Returns the type of one word that holds each value of `type`, or `type`.
static Type getWordType(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type);
      integer && integer.getWidth() < 32)
    return IntegerType::get(type.getContext(), 32);
  return type.isF16() || type.isBF16() ? getSumType(type) : type;
}

namespace {

/// Builds the replacement of one scatter.
class ScatterLowering {
public:
  ScatterLowering(OpBuilder &builder, ScatterOp op,
                  const LowerScattersPassOptions &options, const Chip &chip,
                  double usesOfKeys)
      : build(builder, op.getLoc()), op(op), options(options), chip(chip),
        usesOfKeys(usesOfKeys) {}

  SmallVector<Value> lower();

  /// How the colliding updates are combined, if there can be any.
  StringRef method;

private:
  Type getAtomicType(const PlainScatter &scatter);
  ScatterMethod chooseMethod(const PlainScatter &elements,
                             const PlainScatter &rows);
  PlainScatter withNumbers(PlainScatter scatter, Value numbers, int64_t none);
  Value buildOnes(const PlainScatter &scatter);
  ScatterOp buildPlain(const PlainScatter &scatter);
  Value buildAtomic(PlainScatter scatter, Operation *combiner, Type type);
  template <typename Combiner>
  Value buildWinners(const PlainScatter &scatter, Value numbers, int64_t none);
  Value buildIsLast(PlainScatter &scatter);
  Value buildCounted(const PlainScatter &scatter);
  Value compactRows(PlainScatter &scatter);
  SmallVector<Value> buildOrdered(PlainScatter scatter, ScatterMethod chosen);

  ArrayBuilder build;
  ScatterOp op;
  const LowerScattersPassOptions &options;
  const Chip &chip;
  double usesOfKeys;
};

} // namespace

/// Returns the type in which atomics may and can do the scatter, or null.
Type ScatterLowering::getAtomicType(const PlainScatter &scatter) {
  Operation *combiner = getMonoid(op);
  if (!combiner || scatter.order == Order::Unique)
    return {};
  Type type = getElementType(scatter.inputs.front());
  if (isa<AddOp>(combiner) &&
      (type.isInteger(1) ||
       (!type.isInteger() && !options.fastMath && !op.getUnordered())))
    return {};
  // A wider copy of all rows must pay.
  if (isDense(scatter))
    type = getWordType(type);
  return hasAtomic(combiner, type) ? type : nullptr;
}

/// Atomics and counts would take the scatter as `elements`, and other methods
/// as `rows`.
ScatterMethod ScatterLowering::chooseMethod(const PlainScatter &elements,
                                            const PlainScatter &rows) {
  if (!getMonoid(op) || rows.order == Order::Unique)
    return ScatterMethod::Sort;
  ScatterEstimates estimates(rows, chip);
  SmallVector<std::pair<double, ScatterMethod>> candidates{
      {estimates.getSort(), ScatterMethod::Sort}};
  if (Type type = getAtomicType(elements)) {
    bool isExact = type.isInteger() || !isa<AddOp>(getMonoid(op));
    candidates.emplace_back(ScatterEstimates(elements, chip).getAtomics(type) /
                                (isExact ? 1 : kClearGain),
                            ScatterMethod::Atomics);
  }
  if (getRepeatedTerm(op) && elements.getNumUpdates() > kMaxOrderedUpdates) {
    PlainScatter counting =
        withNumbers(elements, buildOnes(elements), /*none=*/0);
    candidates.emplace_back(
        ScatterEstimates(elements, chip).getCounts(counting),
        ScatterMethod::Counts);
  }
  // Neither makes an array with more than all updates for each row.
  if (rows.getNumUpdates() > kMaxOrderedUpdates &&
      double(rows.getNumRows()) * getNumElements(rows.updates.front()) <=
          kMaxElements) {
    candidates.emplace_back(estimates.getMasks(), ScatterMethod::Masks);
    candidates.emplace_back(
        estimates.getPrivatized(estimates.choosePrivateChunk()),
        ScatterMethod::Privatized);
  }
  if (llvm::is_contained(llvm::make_second_range(candidates), options.method))
    return options.method;
  return llvm::min_element(candidates)->second;
}

/// Returns a scatter of `numbers` by the same keys, into rows that hold `none`.
PlainScatter ScatterLowering::withNumbers(PlainScatter scatter, Value numbers,
                                          int64_t none) {
  scatter.inputs = {build.splat(
      getTensorType(numbers).clone({1, scatter.getNumRows(), 1}), none)};
  scatter.updates = {build.reshape(numbers, {1, scatter.getNumUpdates(), 1})};
  scatter.order = Order::Any;
  return scatter;
}

/// Returns a 1 for each update, of a type that holds their sum.
Value ScatterLowering::buildOnes(const PlainScatter &scatter) {
  int64_t count = scatter.getNumUpdates();
  return build.splat(
      RankedTensorType::get(count, build.getIndexType(count + 1)), 1);
}

/// Returns the op, without a body.
ScatterOp ScatterLowering::buildPlain(const PlainScatter &scatter) {
  return build.create<ScatterOp>(keepInMemory(build, scatter.inputs),
                                 scatter.keys, scatter.updates,
                                 ScatterOp::getPlainDims(op.getContext()),
                                 /*unique=*/scatter.order == Order::Unique,
                                 /*sorted=*/scatter.order == Order::Grouped ||
                                     scatter.order == Order::Ascending);
}

Value ScatterLowering::buildAtomic(PlainScatter scatter, Operation *combiner,
                                   Type type) {
  Type own = getElementType(scatter.inputs.front());
  scatter.inputs = {build.convert(scatter.inputs.front(), type)};
  scatter.updates = {build.convert(scatter.updates.front(), type)};
  ScatterOp atomic = buildPlain(scatter);
  atomic.setUnordered(true);
  buildBody(build, atomic.getBody(), combiner, type);
  return build.convert(atomic.getResult(0), own);
}

/// Returns for each row what `Combiner` makes of `none` and of the `numbers` of
/// its updates.
template <typename Combiner>
Value ScatterLowering::buildWinners(const PlainScatter &scatter, Value numbers,
                                    int64_t none) {
  // This op is only the model for the body.
  auto combiner = build.create<Combiner>(numbers, numbers);
  return build.reshape(buildAtomic(withNumbers(scatter, numbers, none),
                                   combiner, getElementType(numbers)),
                       scatter.getNumRows());
}

/// Returns whether each update is the last of its row. This may sort them.
Value ScatterLowering::buildIsLast(PlainScatter &scatter) {
  int64_t count = scatter.getNumUpdates();
  if (scatter.order != Order::Any || !isDense(scatter)) {
    sortUpdates(build, scatter);
    Value next = build.concatenate(
        {build.sliceAlong(scatter.keys, /*dim=*/0, 1, count - 1),
         build.splat(getTensorType(scatter.keys).clone(1), -1)},
        0);
    return build.compare(Direction::NE, scatter.keys, next);
  }
  Value numbers = build.iota(count, build.getIndexType(count), 0);
  Value winners = buildWinners<MaximumOp>(scatter, numbers, /*none=*/0);
  return build.compare(Direction::EQ, numbers,
                       build.take(winners, /*dim=*/0, scatter.keys));
}

/// Returns the result of adding one term for each update: integer atomics count
/// those in any order, where a sum of floats would need them sorted.
Value ScatterLowering::buildCounted(const PlainScatter &scatter) {
  Value input = scatter.inputs.front();
  Value counts = build.broadcast(
      buildWinners<AddOp>(scatter, buildOnes(scatter), /*none=*/0),
      getShape(input), {1});
  Type type = getSumType(getElementType(input));
  Value terms =
      build.constant(getRepeatedTerm(op).resizeSplat(getTensorType(input)));
  Value sums =
      build.create<AddOp>(build.convert(input, type),
                          build.create<MultiplyOp>(build.convert(counts, type),
                                                   build.convert(terms, type)));
  // An infinite term would spoil the rows without updates.
  return build.select(
      build.compare(Direction::EQ, counts, build.bitsLike(counts, 0)), input,
      build.convert(sums, getElementType(input)));
}

/// Leaves a scatter into a fill with a row for each update, of which the first
/// update of each old row has one, and a last row that keeps the fill. Returns
/// the new row of each old one.
Value ScatterLowering::compactRows(PlainScatter &scatter) {
  int64_t count = scatter.getNumUpdates();
  Value numbers = build.iota(count, build.getIndexType(count + 2), 0);
  Value places = buildWinners<MinimumOp>(scatter, numbers, /*none=*/count);
  scatter.keys =
      build.select(build.isWithin(scatter.keys, scatter.getNumRows() - 1),
                   build.take(places, /*dim=*/0, scatter.keys),
                   build.bitsLike(numbers, count + 1));
  if (scatter.order == Order::Ascending)
    scatter.order = Order::Grouped;
  RankedTensorType type = getTensorType(scatter.inputs.front());
  scatter.inputs = {
      build.constant(getSplat(op.getInputs().front())
                         .resizeSplat(type.clone({type.getDimSize(0), count + 1,
                                                  type.getDimSize(2)})))};
  return places;
}

/// Returns the results, which are the same on every run.
SmallVector<Value> ScatterLowering::buildOrdered(PlainScatter scatter,
                                                 ScatterMethod chosen) {
  int64_t count = scatter.getNumUpdates();
  if (scatter.order == Order::Unique) {
    // No two updates meet.
  } else if (chosen == ScatterMethod::Masks) {
    method = "a masked reduction for each row";
    return {buildMasked(build, scatter)};
  } else if (chosen == ScatterMethod::Privatized) {
    method = "privatising the result for each chunk of them";
    return {buildPrivatized(
        build, scatter, ScatterEstimates(scatter, chip).choosePrivateChunk())};
  } else if (count > kMaxOrderedUpdates && getMonoid(op)) {
    method = "a segmented reduction";
    sortUpdates(build, scatter);
    return {buildSegmented(build, scatter)};
  } else if (count > options.maxUnsorted && overwrites(op)) {
    method = "keeping the last of each row";
    Value isLast = buildIsLast(scatter);
    scatter.keys =
        build.select(isLast, scatter.keys,
                     build.bitsLike(scatter.keys, scatter.getNumRows()));
    scatter.order = Order::Unique;
  } else {
    method = "one thread for each element, in their order";
    if (count > options.maxUnsorted)
      sortUpdates(build, scatter);
  }
  ScatterOp plain = buildPlain(scatter);
  IRMapping mapping;
  op.getBody().cloneInto(&plain.getBody(), mapping);
  return plain.getResults();
}

SmallVector<Value> ScatterLowering::lower() {
  if (getNumElements(op.getInputs().front()) == 0 ||
      getNumElements(op.getUpdates().front()) == 0)
    return op.getInputs();
  ScatterWindows windows(build, op);
  PlainScatter elements = windows.cutIntoElements();
  bool isTiled = elements.order == Order::Any &&
                 elements.getNumUpdates() > options.maxUnsorted &&
                 getMonoid(op) && windows.gainsFromTiles();
  PlainScatter rows = isTiled ? windows.cutIntoTiles() : elements;
  rows.usesOfKeys = usesOfKeys;

  ScatterMethod chosen = chooseMethod(elements, rows);
  if (chosen == ScatterMethod::Atomics) {
    method = "atomics";
    return {windows.joinElements(
        buildAtomic(elements, getMonoid(op), getAtomicType(elements)))};
  }
  if (chosen == ScatterMethod::Counts) {
    method = "counting them";
    return {windows.joinElements(buildCounted(elements))};
  }
  if (!isTiled && isWorthCompacting(rows, chip)) {
    Value places = compactRows(rows);
    return {windows.joinElements(
        build.take(buildOrdered(rows, chosen).front(), /*dim=*/1, places))};
  }
  return llvm::map_to_vector(buildOrdered(rows, chosen), [&](Value result) {
    return isTiled ? windows.joinTiles(result) : windows.joinElements(result);
  });
}

/// Returns each scatter of `block`, and how many scatters run for each time
/// that its indices are computed.
static SmallVector<std::pair<ScatterOp, double>> findScatters(Block &block) {
  DenseMap<Value, int64_t> numUsers;
  for (ScatterOp op : block.getOps<ScatterOp>())
    ++numUsers[skipReshapes(op.getIndices())];
  auto loop = dyn_cast<WhileOp>(block.getParentOp());
  DenseSet<Value> invariants;
  if (loop && !numUsers.empty())
    invariants = findInvariants(loop);

  SmallVector<std::pair<ScatterOp, double>> scatters;
  for (ScatterOp op : block.getOps<ScatterOp>()) {
    double uses = numUsers[skipReshapes(op.getIndices())];
    if (invariants.contains(op.getIndices()))
      uses *= std::max<int64_t>(loop.getTripCount().value_or(kUnknownTrips), 1);
    scatters.emplace_back(op, uses);
  }
  return scatters;
}

namespace {

/// Notes the ops that are built in one block, to eliminate the common and the
/// dead ones among them. So scatters with equal keys have one sort.
class NewOps : public OpBuilder::Listener {
public:
  explicit NewOps(Block &block) : block(block) {}

  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    if (op->getBlock() == &block)
      ops.push_back(op);
  }

  void eraseCommon() {
    DenseSet<Operation *, EquivalentOps> distinct;
    llvm::erase_if(ops, [&](Operation *op) {
      auto [known, isNew] = distinct.insert(op);
      if (!isNew) {
        op->replaceAllUsesWith(*known);
        op->erase();
      }
      return !isNew;
    });
  }

  void eraseDead() {
    llvm::sort(ops, [](Operation *lhs, Operation *rhs) {
      return lhs->isBeforeInBlock(rhs);
    });
    for (Operation *&op : llvm::reverse(ops))
      if (op->use_empty())
        std::exchange(op, nullptr)->erase();
    llvm::erase(ops, nullptr);
  }

  SmallVector<SortOp> getSorts() const {
    return llvm::map_to_vector(
        llvm::make_filter_range(ops, llvm::IsaPred<SortOp>),
        llvm::CastTo<SortOp>);
  }

private:
  Block &block;
  SmallVector<Operation *> ops;
};

struct LowerScattersPass
    : hlogpu::impl::LowerScattersPassBase<LowerScattersPass> {
  using Base::Base;

  /// Returns whether that has made a sort.
  bool lowerScatters(Block &block, const Chip &chip) {
    LowerScattersPassOptions options{maxUnsorted, fastMath, method};
    NewOps newOps(block);
    IRRewriter rewriter(&getContext(), &newOps);
    for (auto [op, usesOfKeys] : findScatters(block)) {
      rewriter.setInsertionPoint(op);
      ScatterLowering lowering(rewriter, op, options, chip, usesOfKeys);
      SmallVector<Value> results = lowering.lower();
      if (!lowering.method.empty())
        reportDone(getArgument(), op.getLoc(),
                   "updates that collide are combined by " + lowering.method);
      rewriter.replaceOp(op, results);
      ++numScatters;
    }
    newOps.eraseDead();
    newOps.eraseCommon();
    batchSorts(rewriter, newOps.getSorts());
    newOps.eraseDead();
    return !newOps.getSorts().empty();
  }

  void runOnOperation() override {
    FailureOr<Chip> chip = Chip::resolve(getOperation(), "");
    if (failed(chip))
      return signalPassFailure();
    (void)rewriteFunctions(getOperation(), [&](Operation *function) {
      DenseSet<Operation *> aroundSorts;
      for (Block *block : getStepBlocks(function))
        if (lowerScatters(*block, *chip))
          for (Operation *op = block->getParentOp(); isa<WhileOp>(op);
               op = op->getParentOp())
            aroundSorts.insert(op);
      function->walk([&](WhileOp loop) {
        if (aroundSorts.erase(loop))
          hoistInvariants(loop);
      });
      return success();
    });
  }
};

} // namespace

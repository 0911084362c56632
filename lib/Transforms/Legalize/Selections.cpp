//===- Selections.cpp - Top-k and select-and-scatter ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Transforms/Legalize/Patterns.h"

#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Says whether an element is kept in favour of a later one.
using Preference = function_ref<Value(Value earlier, Value later)>;

/// The position of a candidate that stands for no element.
static constexpr int64_t kNowhere = -1;

/// Returns the initial value and position of a reduction that picks an element.
static SmallVector<Value> buildNoPick(ArrayBuilder &builder, Value values,
                                      Value positions) {
  return {builder.splat(getTensorType(values).clone(ArrayRef<int64_t>()), 0),
          builder.splat(getTensorType(positions).clone(ArrayRef<int64_t>()),
                        kNowhere)};
}

/// Returns `a` and `b` in one list, with the lower entry `position` first.
static SmallVector<Value> buildOrdered(ArrayBuilder &builder, ValueRange a,
                                       ValueRange b, unsigned position) {
  Value isOrdered = builder.compare(Direction::LE, a[position], b[position]);
  SmallVector<Value> ordered;
  for (auto [first, second] : {std::pair(a, b), std::pair(b, a)})
    for (auto [x, y] : llvm::zip_equal(first, second))
      ordered.push_back(builder.select(isOrdered, x, y));
  return ordered;
}

/// Picks one of two candidates, each a value and its position. The positions
/// say which is the earlier, so the candidates may come in either order.
static SmallVector<Value> buildPick(ArrayBuilder &builder, ValueRange a,
                                    ValueRange b, Preference keepsEarlier) {
  SmallVector<Value> ordered = buildOrdered(builder, a, b, /*position=*/1);
  ValueRange earlier = ValueRange(ordered).take_front(2),
             later = ValueRange(ordered).take_back(2);
  Value exists = builder.compare(Direction::NE, earlier[1],
                                 builder.splatLike(earlier[1], kNowhere));
  Value keep =
      builder.create<AndOp>(exists, keepsEarlier(earlier[0], later[0]));
  return {builder.select(keep, earlier[0], later[0]),
          builder.select(keep, earlier[1], later[1])};
}

//===----------------------------------------------------------------------===//
// Top-k
//===----------------------------------------------------------------------===//

static ValueRange buildBest(ArrayBuilder &builder, TopKOp op, Value positions) {
  Direction direction = op.getLargest() ? Direction::GE : Direction::LE;
  auto keepsEarlier = [&](Value earlier, Value later) {
    return builder.compare(direction, earlier, later, /*total=*/true);
  };
  return builder.reduce({op.getOperand(), positions},
                        buildNoPick(builder, op.getOperand(), positions),
                        int64_t(getShape(positions).size()) - 1,
                        [&](ValueRange a, ValueRange b) {
                          return buildPick(builder, a, b, keepsEarlier);
                        });
}

/// The best element alone is a reduction, which fuses better than a selection.
static LogicalResult expandTopOne(TopKOp op, PatternRewriter &rewriter) {
  if (op.getK() != 1)
    return rewriter.notifyMatchFailure(op, "k is not 1");
  if (isSettled(op->getBlock()))
    return rewriter.notifyMatchFailure(op, "its kernel is decided");
  ArrayBuilder builder(rewriter, op.getLoc());
  ArrayRef<int64_t> shape = getShape(op.getOperand());
  Value positions =
      builder.iota(shape, getElementType(op.getIndices()), shape.size() - 1);
  SmallVector<Value> results;
  for (Value best : buildBest(builder, op, positions))
    results.push_back(builder.reshape(best, getShape(op.getValues())));
  rewriter.replaceOp(op, results);
  return success();
}

//===----------------------------------------------------------------------===//
// Select-and-scatter
//===----------------------------------------------------------------------===//

/// Numbers the elements of `shape` so that those of one window ascend.
static Value buildPositions(ArrayBuilder &builder, ArrayRef<int64_t> shape,
                            ArrayRef<WindowDimension> window) {
  Dims extents;
  for (auto [size, dim] : llvm::zip_equal(shape, window))
    extents.push_back(dim == WindowDimension() ? 1 : size);
  int64_t count = llvm::product_of(extents);
  Value positions = builder.iota(count, builder.getIndexType(count), 0);
  return builder.broadcast(positions, shape,
                           dropUnitDims(getAllDims(shape.size()), extents));
}

/// Returns the position that each window picks, or `kNowhere` for one that
/// covers only padding.
static Value buildPicks(ArrayBuilder &builder, SelectAndScatterOp op,
                        Value positions) {
  SmallVector<Value> inits = buildNoPick(builder, op.getOperand(), positions);
  auto picks = builder.create<ReduceWindowOp>(
      ValueRange{op.getOperand(), positions}, inits, op.getWindow());
  auto keepsEarlier = [&](Value earlier, Value later) {
    return builder.apply(op.getSelect(), {earlier, later}, {}).front();
  };
  builder.buildReducer(picks.getBody(), inits, [&](ValueRange a, ValueRange b) {
    return buildPick(builder, a, b, keepsEarlier);
  });
  return picks.getResult(1);
}

/// Returns, for each of `size` elements, ascending numbers of windows among
/// which are all that cover it. Some may be negative.
static Value buildCandidates(ArrayBuilder &builder, int64_t size,
                             int64_t numWindows, WindowDimension dim) {
  int64_t extent = (dim.size - 1) * dim.windowDilation + 1;
  int64_t count =
      std::min(llvm::divideCeilSigned(extent, dim.stride), numWindows);
  Type type = builder.getIndexType(size * dim.baseDilation + std::abs(dim.low) +
                                   dim.stride + numWindows);
  Value last = builder.iota({size, count}, type, 0);
  auto number = [&](int64_t value) { return builder.bitsLike(last, value); };
  last = builder.create<MultiplyOp>(last, number(dim.baseDilation));
  last = builder.create<AddOp>(last, number(dim.low));
  last = builder.create<DivideOp>(last, number(dim.stride));
  last = builder.create<MinimumOp>(last, number(numWindows - 1));
  Value first = builder.create<SubtractOp>(last, number(count - 1));
  return builder.create<AddOp>(first, builder.iota({size, count}, type, 1));
}

/// Each element looks for the windows that picked it. That takes no scatter, so
/// it needs no atomics and fuses with its users.
static LogicalResult expandSelectAndScatter(SelectAndScatterOp op,
                                            PatternRewriter &rewriter) {
  ArrayBuilder builder(rewriter, op.getLoc());
  ArrayRef<int64_t> shape = getShape(op);
  if (getNumElements(op) == 0 || getNumElements(op.getSource()) == 0) {
    rewriter.replaceOp(op, builder.broadcast(op.getInit(), shape));
    return success();
  }
  SmallVector<WindowDimension> window = op.getWindow().getDimensions();
  Value positions = buildPositions(builder, shape, window);
  Value picks = buildPicks(builder, op, positions), source = op.getSource();

  // Each sliding dimension is followed by one over its candidates.
  Dims candidateDims;
  for (auto [number, dim] : llvm::enumerate(window)) {
    if (dim == WindowDimension())
      continue;
    int64_t at = number + candidateDims.size();
    Value candidates =
        buildCandidates(builder, shape[number], getShape(source)[at], dim);
    source = builder.take(source, at, candidates);
    picks = builder.take(picks, at, candidates);
    Value exists = builder.compare(Direction::GE, candidates,
                                   builder.splatLike(candidates, 0));
    picks =
        builder.select(builder.broadcast(exists, getShape(picks), {at, at + 1}),
                       picks, builder.splatLike(picks, kNowhere));
    candidateDims.push_back(at + 1);
  }
  Value isPicked = builder.compare(
      Direction::EQ, picks,
      builder.broadcast(positions, getShape(picks),
                        getOtherDims(getShape(picks).size(), candidateDims)));

  // The flag, and not a neutral value, leaves out the other candidates: `init`
  // need not be the identity of `scatter`.
  auto combine = [&](ValueRange a, ValueRange b) -> SmallVector<Value> {
    Value combined = builder.apply(op.getScatter(), {a[0], b[0]}, {}).front();
    return {builder.select(b[1], combined, a[0]),
            builder.create<OrOp>(a[1], b[1])};
  };
  Value no = builder.splat(RankedTensorType::get({}, rewriter.getI1Type()), 0);
  SmallVector<Value> wide =
      builder.widen(op.getScatter(), {source, op.getInit()});
  ValueRange sums = builder.reduce({wide[0], isPicked}, {wide[1], no},
                                   candidateDims, combine);
  rewriter.replaceOp(op, builder.convert(sums[0], getElementType(op)));
  return success();
}

//===----------------------------------------------------------------------===//
// Argmax and its kin
//===----------------------------------------------------------------------===//

/// Returns whether `value` numbers the elements along some dimension.
static bool isIota(Value value) {
  while (
      isa_and_present<BroadcastOp, ReshapeOp, ConvertOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value.getDefiningOp<IotaOp>();
}

/// Returns the input of `op` that holds the position of the element that the
/// reducer picks, if the order of the reducer's sides may matter.
static std::optional<unsigned> findPositions(Operation *op) {
  Region &body = op->getRegion(0);
  unsigned count = op->getNumResults();
  bool hasNans = llvm::any_of(op->getResults(), [](Value result) {
    return !getElementType(result).isInteger();
  });
  for (unsigned number : llvm::reverse(llvm::seq(count))) {
    Value a = body.getArgument(number), b = body.getArgument(count + number);
    auto hasBothSides = [&](Operation *user) {
      return llvm::is_contained(user->getOperands(), a) &&
             llvm::is_contained(user->getOperands(), b);
    };
    auto pick = getReturnedValues(body)[number].getDefiningOp<SelectOp>();
    if (!getElementType(a).isInteger() || !pick || !hasBothSides(pick))
      continue;
    bool breaksTies = llvm::any_of(a.getUsers(), [&](Operation *user) {
      return isa<CompareOp>(user) && hasBothSides(user);
    });
    // Comparing the positions settles all but the case of two NaNs.
    if (breaksTies && !hasNans)
      return std::nullopt;
    if (breaksTies || isIota(op->getOperand(number)))
      return number;
  }
  return std::nullopt;
}

/// Threads combine their picks in no particular order, but the usual reducers
/// prefer their left side among NaNs or ties. So give them the earlier there.
template <typename Op>
static LogicalResult orderByPosition(Op op, PatternRewriter &rewriter) {
  std::optional<unsigned> positions =
      op.getNumResults() > 1 ? findPositions(op) : std::nullopt;
  if (!positions)
    return rewriter.notifyMatchFailure(op, "no position is picked");
  Region plain;
  plain.takeBody(op.getBody());
  ArrayBuilder builder(rewriter, op.getLoc());
  rewriter.modifyOpInPlace(op, [&] {
    builder.buildReducer(
        op.getBody(), op.getInits(), [&](ValueRange a, ValueRange b) {
          return builder.apply(plain, buildOrdered(builder, a, b, *positions),
                               /*shape=*/{});
        });
  });
  return success();
}

void hlogpu::populateSelectionExpansionPatterns(RewritePatternSet &patterns) {
  patterns.add(expandTopOne);
  patterns.add(expandSelectAndScatter);
  patterns.add(orderByPosition<ReduceOp>);
  patterns.add(orderByPosition<ReduceWindowOp>);
}

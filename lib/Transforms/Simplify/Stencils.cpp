//===- Stencils.cpp - Stencils on the interior of a grid ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"

#include "mlir/Analysis/TopologicalSortUtils.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// The border, on which the work is wasted, is at most this part of the grid.
static constexpr int64_t kMaxBorderShare = 8;
/// Smaller grids gain too little, and a loop over one is best left to one
/// block.
static constexpr int64_t kMinElements = 1 << 16;
static constexpr size_t kMaxOps = 256;

namespace {

/// Elementwise ops on slices of grids, whose result is placed in such a grid.
class Stencil {
public:
  Stencil(ArrayRef<int64_t> shape, ArrayRef<int64_t> origin)
      : shape(shape), origin(origin) {}

  /// Finds the ops that only `interior` needs. Fails unless they read `grid`,
  /// or any grid if that is null, at other points than their own.
  LogicalResult find(Value interior, Value grid = {});

  /// Returns the grid that is `interior` at the origin, and `border` elsewhere.
  Value build(ArrayBuilder &builder, Value interior, Value border) const;

private:
  SliceOp getView(Value value) const;
  Value place(ArrayBuilder &builder, Value array, ArrayRef<int64_t> low) const;
  Value extend(ArrayBuilder &builder, Value leaf) const;

  ArrayRef<int64_t> shape, origin;
  SetVector<Operation *> ops;
};

} // namespace

/// Returns `value` if it is a dense slice of a grid.
SliceOp Stencil::getView(Value value) const {
  auto slice = value.getDefiningOp<SliceOp>();
  return slice && getShape(slice.getOperand()) == shape &&
                 llvm::all_of(slice.getStrides(),
                              [](int64_t step) { return step == 1; })
             ? slice
             : nullptr;
}

LogicalResult Stencil::find(Value interior, Value grid) {
  int64_t elements = llvm::product_of(shape);
  if (elements < kMinElements ||
      (elements - getNumElements(interior)) > elements / kMaxBorderShare ||
      getShape(interior).back() >= shape.back())
    return failure();
  bool isShifted = false;
  SmallVector<Value> pending = {interior};
  while (!pending.empty() && ops.size() <= kMaxOps) {
    Value value = pending.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (SliceOp view = getView(value))
      isShifted |=
          view.getStarts() != origin && (!grid || view.getOperand() == grid);
    else if (op && isElementwise(op) &&
             op->getBlock() == interior.getParentBlock() &&
             !hasControlDependencies(op) && ops.insert(op))
      llvm::append_range(pending, op->getOperands());
  }
  ops = topologicalSort(ops);
  auto isPrivate = [&](Operation *op) {
    return op == interior.getDefiningOp()
               ? op->hasOneUse()
               : llvm::all_of(op->getUsers(), [&](Operation *user) {
                   return ops.contains(user);
                 });
  };
  return success(isShifted && !ops.empty() && pending.empty() &&
                 llvm::all_of(ops, isPrivate));
}

/// Returns a grid of zeros with `array` at `low`, cut off at the grid's edges.
Value Stencil::place(ArrayBuilder &builder, Value array,
                     ArrayRef<int64_t> low) const {
  Dims high;
  for (auto [size, own, before] : llvm::zip_equal(shape, getShape(array), low))
    high.push_back(size - own - before);
  return builder.padWithZeros(array, low, high, Dims(shape.size(), 0));
}

/// Returns a grid that is `leaf` at the origin.
Value Stencil::extend(ArrayBuilder &builder, Value leaf) const {
  if (SplatElementsAttr splat = getSplat(leaf))
    return builder.constant(splat.resizeSplat(splat.getType().clone(shape)));
  if (auto broadcast = leaf.getDefiningOp<BroadcastOp>();
      broadcast && broadcast.getDimensions().empty())
    return builder.broadcast(broadcast.getOperand(), shape, {});
  SliceOp view = getView(leaf);
  if (!view)
    return place(builder, leaf, origin);
  Dims low;
  for (auto [own, start] : llvm::zip_equal(origin, view.getStarts()))
    low.push_back(own - start);
  return place(builder, view.getOperand(), low);
}

Value Stencil::build(ArrayBuilder &builder, Value interior,
                     Value border) const {
  DenseMap<Value, Value> grids;
  for (Operation *op : ops) {
    SmallVector<Value> operands;
    for (Value operand : op->getOperands()) {
      Value &grid = grids[operand];
      if (!grid)
        grid = extend(builder, operand);
      operands.push_back(grid);
    }
    grids[op->getResult(0)] = builder.repeat(op, operands);
  }
  Value isInterior =
      place(builder,
            builder.splat(getTensorType(interior).clone(
                              IntegerType::get(builder.getContext(), 1)),
                          1),
            origin);
  return builder.select(isInterior, grids.lookup(interior), border);
}

/// The interior's rows are shorter than the grid's, so a kernel would find each
/// of its elements alone, behind a guard. On the whole grid, a thread's points
/// share their neighbours, and load them as vectors.
static LogicalResult extendUpdate(DynamicUpdateSliceOp op,
                                  PatternRewriter &rewriter) {
  Dims origin;
  for (auto [start, size, own] : llvm::zip_equal(op.getStarts(), getShape(op),
                                                 getShape(op.getUpdate()))) {
    std::optional<int64_t> index = getSplatInteger(start);
    if (!index)
      return failure();
    origin.push_back(std::clamp<int64_t>(*index, 0, size - own));
  }
  Stencil stencil(getShape(op), origin);
  // Any other update can be made in place.
  if (failed(stencil.find(op.getUpdate(), op.getOperand())))
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  return replace(rewriter, op,
                 stencil.build(builder, op.getUpdate(), op.getOperand()));
}

static LogicalResult extendPadded(PadOp op, PatternRewriter &rewriter) {
  auto isNegative = [](int64_t amount) { return amount < 0; };
  Stencil stencil(getShape(op), op.getLow());
  if (llvm::any_of(op.getLow(), isNegative) ||
      llvm::any_of(op.getHigh(), isNegative) ||
      llvm::sum_of(op.getInterior()) != 0 ||
      failed(stencil.find(op.getOperand())))
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  return replace(
      rewriter, op,
      stencil.build(builder, op.getOperand(),
                    builder.broadcast(op.getPadding(), getShape(op), {})));
}

void hlogpu::populateStencilPatterns(RewritePatternSet &patterns) {
  addRewrite(patterns, extendUpdate);
  addRewrite(patterns, extendPadded);
}

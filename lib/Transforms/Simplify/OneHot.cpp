//===- OneHot.cpp - Arrays with one special element a row -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The gradient of picking one element from each row is a scatter into zeros,
// which is then summed and added to other arrays. As a select on
// `iota == index` it fuses with its users and never reaches memory, and its sum
// needs no pass over the row.
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"
#include "SliceAddressing.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns whether the integer `type` holds every index below `size`.
static bool canCount(Type type, int64_t size) {
  return getElementKind(type) == ElementKind::Integer &&
         llvm::isUIntN(type.getIntOrFloatBitWidth() - isSigned(type), size - 1);
}

/// Returns whether `value` has fewer distinct elements than its shape.
static bool isRepeated(Value value) {
  return getSplat(value) || value.getDefiningOp<BroadcastOp>();
}

/// Returns whether all of `value` would be computed just for its one user.
static bool isFresh(Value value) {
  Operation *op = value.getDefiningOp();
  return isRepeated(value) || (op && isElementwise(op) && op->hasOneUse());
}

/// Returns the operand's dimension for each of the updates', if each element of
/// the operand has only one update that could hit it.
static std::optional<Dims> getUpdatedDims(ScatterOp op,
                                          const SliceAddressing &addressing) {
  ArrayRef<int64_t> shape = getShape(op.getUpdates().front());
  Dims dims(shape.size(), ArrayBuilder::kDropped);
  for (int64_t dim : llvm::seq<int64_t>(getShape(op.getResult(0)).size()))
    if (std::optional<int64_t> aligned = addressing.getAlignedDim(dim))
      dims[*aligned] = dim;
  for (auto [dim, size] : llvm::zip_equal(dims, shape))
    if (dim == ArrayBuilder::kDropped && size != 1)
      return std::nullopt;
  return dims;
}

/// Returns where the updates of `op` land. Out of bounds, that is nowhere.
static Value buildHitMask(ArrayBuilder &builder, ScatterOp op,
                          const SliceAddressing &addressing,
                          ArrayRef<int64_t> updatedDims) {
  ArrayRef<int64_t> shape = getShape(op.getResult(0));
  Value mask = builder.splat(
      cast<ShapedType>(getPredTensorLike(op.getResult(0).getType())), 1);
  for (auto [dim, size] : llvm::enumerate(shape)) {
    bool isAligned = addressing.getAlignedDim(dim).has_value();
    Value starts = addressing.buildStarts(builder, dim);
    if (!starts && isAligned)
      continue;
    if (starts && !canCount(getElementType(starts), size))
      starts = builder.convert(starts, IntegerType::get(op.getContext(), 64));
    starts =
        starts
            ? builder.broadcast(starts, shape,
                                pick(updatedDims, addressing.getBatchDims()))
            : builder.splat(
                  RankedTensorType::get(shape, builder.getIndexType(size)), 0);
    // A window of full size fits only at the origin.
    Value position = isAligned
                         ? builder.splatLike(starts, 0)
                         : builder.iota(shape, getElementType(starts), dim);
    mask = builder.create<AndOp>(
        builder.compare(Direction::EQ, position, starts), mask);
  }
  return mask;
}

static LogicalResult convertScatterToSelect(ScatterOp op,
                                            PatternRewriter &rewriter) {
  if (!llvm::all_of(op.getInputs(), isFresh))
    return rewriter.notifyMatchFailure(op, "updating in place is cheaper");
  SliceAddressing addressing(op);
  std::optional<Dims> dims = getUpdatedDims(op, addressing);
  if (!dims)
    return rewriter.notifyMatchFailure(op, "updates may collide");
  if (!hasOnlyScalarOps(op.getBody()))
    return rewriter.notifyMatchFailure(op, "the body is not elementwise");

  ArrayBuilder builder(rewriter, op.getLoc());
  ArrayRef<int64_t> shape = getShape(op.getResult(0));
  Value mask = buildHitMask(builder, op, addressing, *dims);
  SmallVector<Value> arguments(op.getInputs());
  for (Value update : op.getUpdates())
    arguments.push_back(builder.broadcast(update, shape, *dims));
  SmallVector<Value> results = builder.apply(op.getBody(), arguments, shape);
  for (auto [result, input] : llvm::zip_equal(results, op.getInputs()))
    result = builder.select(mask, result, input);
  remark::passed(op.getLoc(), getSimplifyRemarkOptions("Scatter"))
      << "a scatter of one window a row became a select, which fuses";
  return replace(rewriter, op, results);
}

namespace {

/// `select(iota == index, hot, cold)`, where `cold` is a splat and `index` does
/// not vary along the iota's dimension.
struct OneHot {
  SelectOp select;
  BroadcastOp index;
  int64_t dim;

  static std::optional<OneHot> match(Value value);
};

} // namespace

std::optional<OneHot> OneHot::match(Value value) {
  auto select = value.getDefiningOp<SelectOp>();
  if (!select || !getSplat(select.getOnFalse()))
    return std::nullopt;
  auto compare = select.getPred().getDefiningOp<CompareOp>();
  if (!compare || compare.getDirection() != Direction::EQ)
    return std::nullopt;
  Value lhs = compare.getLhs(), rhs = compare.getRhs();
  if (rhs.getDefiningOp<IotaOp>())
    std::swap(lhs, rhs);
  auto iota = lhs.getDefiningOp<IotaOp>();
  auto index = rhs.getDefiningOp<BroadcastOp>();
  if (!iota || !index ||
      llvm::is_contained(index.getDimensions(), iota.getDimension()) ||
      !canCount(getElementType(iota), getShape(iota)[iota.getDimension()]))
    return std::nullopt;
  return OneHot{select, index, iota.getDimension()};
}

/// Applies an op to the two values of a one-hot array instead of all elements.
static LogicalResult moveIntoOneHot(Operation *op, PatternRewriter &rewriter) {
  std::optional<OneHot> oneHot = OneHot::match(op->getOperand(0));
  if (!oneHot || !isRepeated(oneHot->select.getOnTrue()) ||
      !llvm::all_of(op->getOperands().drop_front(), getSplat))
    return failure();
  ArrayBuilder builder(rewriter, op->getLoc());
  SmallVector<Value> operands(op->getOperands());
  operands.front() = oneHot->select.getOnTrue();
  Value hot = builder.repeat(op, operands);
  operands.front() = oneHot->select.getOnFalse();
  Value cold = builder.repeat(op, operands);
  return replace(rewriter, op,
                 builder.select(oneHot->select.getPred(), hot, cold));
}

/// Returns whether combining `value` many times is like combining it once.
static bool isIdempotent(Operation *combiner, Value value) {
  if (isa<ComplexType>(getElementType(value)))
    return false;
  if (isa<AddOp, XorOp>(combiner))
    return isSplatOf(value, 0.0) || isSplatOf(value, -0.0);
  if (isa<MultiplyOp>(combiner))
    return isSplatOf(value, 1);
  return isa<MinimumOp, MaximumOp, AndOp, OrOp>(combiner);
}

/// Returns the hot element of each row, or a cold one if it has none.
static Value buildHotElements(ArrayBuilder &builder, OneHot &oneHot) {
  ArrayRef<int64_t> shape = getShape(oneHot.select);
  Dims rowDims = getOtherDims(shape.size(), oneHot.dim);
  Value index =
      builder.broadcast(oneHot.index.getOperand(), pick(shape, rowDims),
                        getPositions(oneHot.index.getDimensions(), rowDims));
  auto dims =
      SliceDimsAttr::get(builder.getContext(), {}, oneHot.dim, oneHot.dim,
                         rowDims, getAllDims(rowDims.size()), rowDims.size());
  Value hot = builder.create<GatherOp>(oneHot.select.getOnTrue(), index, dims,
                                       Dims(shape.size(), 1));
  return builder.select(
      builder.isWithin(index, shape[oneHot.dim] - 1), hot,
      builder.extract(oneHot.select.getOnFalse(), oneHot.dim, 0));
}

static LogicalResult reduceOneHot(ReduceOp op, PatternRewriter &rewriter) {
  std::optional<OneHot> oneHot = OneHot::match(op.getInputs().front());
  if (!oneHot || !llvm::is_contained(op.getDimensions(), oneHot->dim))
    return failure();
  ArrayRef<int64_t> shape = getShape(oneHot->select);
  Value hot = oneHot->select.getOnTrue(), cold = oneHot->select.getOnFalse();
  Operation *combiner = getSoleCombiner(op.getBody());
  if (!combiner || shape[oneHot->dim] == 1 || !isIdempotent(combiner, cold))
    return rewriter.notifyMatchFailure(
        op, "the unselected elements affect the result");
  if (hot.getDefiningOp() && !isFresh(hot))
    return rewriter.notifyMatchFailure(op, "a gather would need it stored");

  ArrayBuilder builder(rewriter, op.getLoc());
  // A cold element still takes part, as it can change the sign of a zero.
  Value rows =
      builder.repeat(combiner, {buildHotElements(builder, *oneHot),
                                builder.extract(cold, oneHot->dim, 0)});
  Dims otherDims(op.getDimensions());
  llvm::erase(otherDims, oneHot->dim);
  auto rest = builder.create<ReduceOp>(
      rows, op.getInits(),
      getPositions(otherDims, getOtherDims(shape.size(), oneHot->dim)));
  rest.getBody().takeBody(op.getBody());
  return replace(rewriter, op, rest.getResults());
}

void hlogpu::populateOneHotPatterns(RewritePatternSet &patterns) {
  addRewrite(patterns, convertScatterToSelect, kFoldingBenefit);
  addElementwiseRewrite(patterns, moveIntoOneHot);
  addRewrite(patterns, reduceOneHot);
}

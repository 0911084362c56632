//===- Components.cpp - Reductions of short vectors -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Components.h"

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr int64_t kMaxComponents = 8;
/// The results are joined by another kernel, which must be worth its launch.
static constexpr int64_t kMinElements = 1 << 20;
static constexpr int64_t kMinLength = 64;
static constexpr size_t kMaxOpsSearched = 32, kMaxOpsSplit = 128;

/// Returns a short dimension that `op` keeps, and along which alone a computed
/// array is broadcast on the way to its input.
static std::optional<int64_t> findComponents(ReduceOp op) {
  ArrayRef<int64_t> shape = getShape(op.getInputs().front());
  llvm::SmallSetVector<Operation *, 8> found;
  auto visit = [&](ValueRange values) {
    for (Value value : values)
      if (Operation *producer = value.getDefiningOp())
        found.insert(producer);
  };
  visit(op.getInputs());
  for (size_t i = 0; i < found.size() && i < kMaxOpsSearched; ++i) {
    if (found[i]->hasTrait<Pointwise>())
      visit(found[i]->getOperands());
    auto broadcast = dyn_cast<BroadcastOp>(found[i]);
    Operation *factor =
        broadcast ? skipReshapes(broadcast.getOperand()).getDefiningOp()
                  : nullptr;
    if (!factor || !factor->hasTrait<Pointwise>())
      continue;
    for (int64_t dim : getOtherDims(shape.size(), op.getDimensions(),
                                    broadcast.getDimensions()))
      if (shape[dim] > 1 && shape[dim] <= kMaxComponents &&
          getNumElements(broadcast.getOperand()) * shape[dim] ==
              getNumElements(broadcast))
        return dim;
  }
  return std::nullopt;
}

namespace {

/// Computes arrays one index of a short dimension at a time. Only what they
/// come from in memory is sliced, and so can be stored by components.
class Components {
public:
  Components(RewriterBase &rewriter, int64_t count)
      : rewriter(rewriter), count(count) {}

  /// Returns the slices of `value` along `dim`.
  SmallVector<Value> get(Value value, int64_t dim);

  /// Unrolls the reductions along the short dimension of the arrays so far, and
  /// of maps of them, so that they share those components.
  void unrollReductions();

  /// Erases the ops that the components have made needless.
  void eraseWholes();

private:
  void unroll(ReduceOp op, int64_t dim);

  RewriterBase &rewriter;
  int64_t count;
  /// The calls of `get` that are under way.
  size_t depth = 0;
  llvm::MapVector<std::pair<Value, int64_t>, SmallVector<Value>> known;
};

} // namespace

SmallVector<Value> Components::get(Value value, int64_t dim) {
  if (auto *found = known.find({value, dim}); found != known.end())
    return found->second;
  Operation *op = value.getDefiningOp();
  auto broadcast = dyn_cast_if_present<BroadcastOp>(op);
  bool isSplit = op && known.size() + depth < kMaxOpsSplit &&
                 !hasControlDependencies(op) &&
                 (broadcast || isElementwise(op));
  llvm::SaveAndRestore deeper(depth, depth + 1);
  SmallVector<SmallVector<Value>> operands;
  for (Value operand : isSplit ? op->getOperands() : ValueRange()) {
    if (!broadcast)
      operands.push_back(get(operand, dim));
    else if (llvm::is_contained(broadcast.getDimensions(), dim))
      operands.push_back(
          get(operand, getPositions(dim, broadcast.getDimensions()).front()));
    else
      operands.emplace_back(count, operand);
  }

  rewriter.setInsertionPointAfterValue(value);
  ArrayBuilder builder(rewriter, value.getLoc());
  Dims shape(getShape(value));
  shape[dim] = 1;
  SmallVector<Value> components;
  for (int64_t i : llvm::seq(count)) {
    auto own = llvm::map_to_vector(
        operands, [&](ArrayRef<Value> operand) { return operand[i]; });
    components.push_back(
        !isSplit ? builder.sliceAlong(value, dim, i, 1)
        : broadcast
            ? builder.broadcast(own.front(), shape, broadcast.getDimensions())
            : builder.repeat(op, own));
  }
  return known[{value, dim}] = components;
}

void Components::unroll(ReduceOp op, int64_t dim) {
  Operation *combiner = getSoleCombiner(op.getBody());
  Value result = op.getResult(0);
  if (!combiner ||
      getAccumulatorTypes(op.getBody()).front() != getElementType(result) ||
      hasControlDependencies(op))
    return;
  SmallVector<Value> components = get(op.getInputs().front(), dim);
  rewriter.setInsertionPoint(op);
  ArrayBuilder builder(rewriter, op.getLoc());
  Value total = builder.broadcast(op.getInits().front(), getShape(result));
  for (Value component : components)
    total = builder.repeat(
        combiner, {total, builder.reshape(component, getShape(result))});
  // The result may have been sliced along another short dimension.
  known.remove_if(
      [&](const auto &entry) { return entry.first.first == result; });
  rewriter.replaceOp(op, total);
}

void Components::unrollReductions() {
  SetVector<std::pair<Operation *, int64_t>> found;
  auto addUsers = [&](Value value, int64_t dim) {
    for (Operation *user : value.getUsers())
      if (user->getBlock() == value.getParentBlock())
        found.insert({user, dim});
  };
  for (auto [value, dim] : llvm::make_first_range(known))
    if (value.getDefiningOp())
      addUsers(value, dim);
  for (size_t i = 0; i < found.size() && i < kMaxOpsSplit; ++i)
    if (auto [op, dim] = found[i]; isElementwise(op))
      addUsers(op->getResult(0), dim);
  SmallVector<std::pair<ReduceOp, int64_t>> reductions;
  for (auto [op, dim] : found)
    if (auto reduction = dyn_cast<ReduceOp>(op);
        reduction && reduction.getDimensions() == ArrayRef(dim))
      reductions.emplace_back(reduction, dim);
  for (auto [reduction, dim] : reductions)
    unroll(reduction, dim);
}

void Components::eraseWholes() {
  SetVector<Operation *> ops;
  for (auto [value, dim] : llvm::make_first_range(known))
    if (Operation *op = value.getDefiningOp())
      ops.insert(op);
  for (Operation *op : llvm::reverse(ops))
    if (isOpTriviallyDead(op))
      rewriter.eraseOp(op);
}

static bool isLarge(ReduceOp op) {
  int64_t elements = getNumElements(op.getInputs().front());
  return elements >= kMinElements &&
         elements / kMinLength >= getNumElements(op.getResult(0));
}

static void reduceTogether(RewriterBase &rewriter, ReduceOp op) {
  Value input = op.getInputs().front(), init = op.getInits().front();
  Operation *combiner = getSoleCombiner(op.getBody());
  if (!combiner || hasControlDependencies(op))
    return;
  // The stages of a variadic reduction may apply `init` more than once.
  DenseElementsAttr identity = getIdentity(combiner);
  if (!identity || (getConstant(init) != identity &&
                    !(isa<AddOp>(combiner) && isSplatOf(init, 0))))
    return;
  std::optional<int64_t> dim = findComponents(op);
  if (!dim)
    return;

  Components split(rewriter, getShape(input)[*dim]);
  SmallVector<Value> components = split.get(input, *dim);
  rewriter.setInsertionPoint(op);
  ArrayBuilder builder(rewriter, op.getLoc());
  ValueRange results = builder.reduce(
      components, SmallVector<Value>(components.size(), init),
      op.getDimensions(), [&](ValueRange sums, ValueRange elements) {
        SmallVector<Value> next;
        for (auto [sum, element] : llvm::zip_equal(sums, elements))
          next.push_back(builder.repeat(combiner, {sum, element}));
        return next;
      });
  Dims kept = getOtherDims(getShape(input).size(), op.getDimensions());
  rewriter.replaceOp(
      op, builder.concatenate(results, getPositions(*dim, kept).front()));
  split.unrollReductions();
  split.eraseWholes();
}

void hlogpu::reduceComponentsTogether(RewriterBase &rewriter, Block &block) {
  // Only short reductions are unrolled, so those of this list stay.
  for (ReduceOp op : llvm::filter_to_vector(block.getOps<ReduceOp>(), isLarge))
    reduceTogether(rewriter, op);
}

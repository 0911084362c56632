//===- Columns.cpp - The independent parts of a loop ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Recurrence/Columns.h"

#include "HloGpu/Dialect/Dimensions.h"
#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr int64_t kReplicated = ColumnLayout::kReplicated;

/// An axis is not worth having if each of its columns must then repeat the work
/// on a carry of more elements than this.
static constexpr int64_t kMaxReplicatedElements = 32;

//===----------------------------------------------------------------------===//
// ColumnLayout
//===----------------------------------------------------------------------===//

std::optional<ColumnLayout> ColumnLayout::get(int64_t elements,
                                              ArrayRef<int64_t> axes,
                                              ArrayRef<int64_t> strides) {
  ColumnLayout layout;
  for (unsigned axis : llvm::seq<unsigned>(axes.size()))
    if (strides[axis] != kReplicated)
      layout.order.push_back(axis);
  llvm::sort(layout.order,
             [&](unsigned a, unsigned b) { return strides[a] > strides[b]; });
  for (unsigned axis : layout.order) {
    int64_t span = strides[axis] * axes[axis];
    if (elements % span != 0)
      return std::nullopt;
    layout.localShape.push_back(elements / span);
    layout.shape.append({elements / span, axes[axis]});
    elements = strides[axis];
  }
  layout.localShape.push_back(elements);
  layout.shape.push_back(elements);
  return layout;
}

AffineExpr ColumnLayout::getPosition(IndexSpace &space,
                                     ArrayRef<AffineExpr> column,
                                     AffineExpr local) const {
  SmallVector<AffineExpr> index;
  for (auto [i, digit] :
       llvm::enumerate(space.delinearize(local, localShape))) {
    index.push_back(digit);
    if (i < order.size())
      index.push_back(column[order[i]]);
  }
  return space.linearize(index, shape);
}

AffineExpr ColumnLayout::getLocalIndex(IndexSpace &space,
                                       AffineExpr position) const {
  SmallVector<AffineExpr> index = space.delinearize(position, shape), local;
  for (size_t i : llvm::seq(localShape.size()))
    local.push_back(index[2 * i]);
  return space.linearize(local, localShape);
}

//===----------------------------------------------------------------------===//
// One axis
//===----------------------------------------------------------------------===//

/// Follows an axis from the carries back to all that they read. A value that is
/// needed with two strides, or across columns, is replicated, and so then is
/// all that it reads.
class Columns::AxisFinder {
public:
  AxisFinder(const LoopNest &nest, const Columns &columns, int64_t size)
      : nest(nest), columns(columns), space(nest.getLoop().getContext()),
        size(size), digit(space.addVariable(Interval::below(size))) {}

  /// Returns the strides if `seed`, a carry, can have `stride`.
  std::optional<Strides> run(Value seed, int64_t stride) &&;

private:
  void require(Value value, int64_t stride);
  void propagate(Value value);
  void propagateCarry(WhileOp loop, unsigned carry, int64_t stride);
  int64_t follow(OpOperand &use, int64_t stride);
  void settle();
  bool attempt(Value carry, int64_t stride);
  void placeCarry(Value carry);
  void replicateConditions();
  void replicateRest();

  const LoopNest &nest;
  const Columns &columns;
  IndexSpace space;
  int64_t size;
  AffineExpr digit;
  Strides strides;
  SmallVector<Value> pending;
};

void Columns::AxisFinder::require(Value value, int64_t stride) {
  auto [known, isNew] = strides.try_emplace(value, stride);
  if (!isNew && (known->second == stride || known->second == kReplicated))
    return;
  if (!isNew)
    known->second = kReplicated;
  pending.push_back(value);
}

/// Returns the stride in `piece` of an axis of `whole`, in which the piece is
/// placed along the dimensions that `isPlaced`. The axis must avoid those.
static int64_t getStrideInPiece(Value whole, Value piece, int64_t size,
                                int64_t stride,
                                function_ref<bool(size_t)> isPlaced) {
  ArrayRef<int64_t> dims = getShape(whole);
  int64_t result = stride;
  for (auto [dim, step] : llvm::enumerate(getStrides(dims))) {
    if (!isPlaced(dim) || step % (stride * size) == 0)
      continue;
    if (stride % (step * dims[dim]) != 0 || getShape(piece)[dim] == 0)
      return kReplicated;
    result = result / dims[dim] * getShape(piece)[dim];
  }
  return result;
}

/// Returns the stride in what `use` reads for a result that has `stride`.
int64_t Columns::AxisFinder::follow(OpOperand &use, int64_t stride) {
  Operation *op = use.getOwner();
  if (stride == kReplicated || op->hasTrait<Pointwise>())
    return stride;
  // Their positions stay within a column only where their guards hold.
  if (auto joined = dyn_cast<ConcatenateOp>(op))
    return getStrideInPiece(joined, use.get(), size, stride, [&](size_t dim) {
      return dim == size_t(joined.getDimension());
    });
  if (auto pad = dyn_cast<PadOp>(op); pad && &use == &pad.getOperandMutable())
    return getStrideInPiece(pad, use.get(), size, stride, [&](size_t dim) {
      return pad.getLow()[dim] || pad.getHigh()[dim] || pad.getInterior()[dim];
    });
  int64_t span = stride * size;
  AffineExpr major = space.addVariable(
      Interval::below(getNumElements(op->getResult(0)) / span));
  AffineExpr minor = space.addVariable(Interval::below(stride));
  AffineExpr read =
      space
          .getAccess(use, space.simplify(major * span + digit * stride + minor))
          .position;
  if (!read)
    return kReplicated;
  for (auto [term, factor] : space.getLinearForm(read).terms)
    if (term == digit && factor > 0 &&
        getNumElements(use.get()) % (factor * size) == 0 &&
        space.simplify(read.floorDiv(factor) % size) == digit)
      return factor;
  return kReplicated;
}

void Columns::AxisFinder::propagateCarry(WhileOp loop, unsigned carry,
                                         int64_t stride) {
  for (Value value : {loop.getInputs()[carry], Value(loop.getResult(carry)),
                      Value(loop.getCondition().getArgument(carry)),
                      Value(loop.getBody().getArgument(carry)),
                      getReturnedValues(loop.getBody())[carry]})
    require(value, stride);
}

void Columns::AxisFinder::propagate(Value value) {
  int64_t stride = strides.at(value);
  Operation *parent = value.getParentBlock()->getParentOp();
  if (auto found = columns.conditions.find(parent);
      found != columns.conditions.end()) {
    auto [tested, applied] = found->second;
    if (value == tested || value == applied)
      require(value == tested ? applied : tested, stride);
  }
  if (Value outer = getOuterValue(value))
    return require(outer, stride);
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    if (auto loop = dyn_cast<WhileOp>(parent))
      propagateCarry(loop, argument.getArgNumber(), stride);
    return;
  }

  Operation *op = value.getDefiningOp();
  unsigned number = cast<OpResult>(value).getResultNumber();
  if (auto loop = dyn_cast<WhileOp>(op))
    return propagateCarry(loop, number, stride);
  if (isa<ConditionalOp>(op)) {
    for (Region &branch : op->getRegions())
      require(getReturnedValues(branch)[number], stride);
    return;
  }
  for (Value result : op->getResults())
    require(result, stride);
  for (OpOperand &use : op->getOpOperands()) {
    int64_t read = follow(use, stride);
    strides[&use] = read;
    require(use.get(), read);
    // An update that moves along the axis is no column's alone.
    if (isa<DynamicUpdateSliceOp>(op) && use.getOperandNumber() == 1 &&
        read == kReplicated)
      require(value, kReplicated);
  }
}

void Columns::AxisFinder::settle() {
  while (!pending.empty())
    propagate(pending.pop_back_val());
}

/// Gives `carry` the stride, if that costs no carry the one that it has.
bool Columns::AxisFinder::attempt(Value carry, int64_t stride) {
  if (stride == kReplicated || getNumElements(carry) % (stride * size) != 0)
    return false;
  Strides before = strides;
  require(carry, stride);
  settle();
  auto isLost = [&](Value other) {
    return before.lookup(other) != kReplicated &&
           strides.lookup(other) == kReplicated;
  };
  if (strides.at(carry) == stride &&
      llvm::none_of(nest.getLoop().getResults(), isLost))
    return true;
  strides = std::move(before);
  return false;
}

/// Finds the axis in a carry that no other has read so far, such as a stack of
/// outputs.
void Columns::AxisFinder::placeCarry(Value carry) {
  ArrayRef<int64_t> dims = hlogpu::getShape(carry);
  llvm::SmallSetVector<int64_t, 8> candidates;
  for (auto [dim, stride] : llvm::zip_equal(dims, getStrides(dims)))
    if (dim == size)
      candidates.insert(stride);
  for (Value other : nest.getLoop().getResults())
    candidates.insert(strides.lookup(other));
  for (int64_t stride : candidates)
    if (attempt(carry, stride))
      return;
}

void Columns::AxisFinder::replicateConditions() {
  for (Block *block : nest.getBlocks()) {
    for (Operation &op : *block) {
      if (auto conditional = dyn_cast<ConditionalOp>(op))
        require(conditional.getSelector(), kReplicated);
      if (auto loop = dyn_cast<WhileOp>(op);
          loop && !loop.getTripCount() && !columns.conditions.contains(loop))
        require(columns.getCondition(loop), kReplicated);
    }
  }
  settle();
}

void Columns::AxisFinder::replicateRest() {
  for (Block *block : nest.getBlocks()) {
    for (Operation &op : llvm::reverse(*block)) {
      auto loop = dyn_cast<WhileOp>(op);
      for (OpResult result : op.getResults())
        if (!strides.contains(result) && !columns.joinsConditions(&op) &&
            !(loop && isInvariantInput(loop, result.getResultNumber())))
          require(result, kReplicated);
      settle();
    }
  }
}

std::optional<Columns::Strides> Columns::AxisFinder::run(Value seed,
                                                         int64_t stride) && {
  replicateConditions();
  if (!attempt(seed, stride))
    return std::nullopt;
  WhileOp loop = nest.getLoop();
  for (OpResult carry : loop.getResults())
    if (!strides.contains(carry) &&
        !isInvariantInput(loop, carry.getResultNumber()))
      placeCarry(carry);
  replicateRest();
  // One column writes a replicated array, so the others must not read it.
  auto isRacy = [&](const InPlaceArray &array) {
    return array.isRead && strides.at(array.versions.back()) == kReplicated;
  };
  if (strides.at(seed) != stride || llvm::any_of(nest.getArrays(), isRacy))
    return std::nullopt;
  return std::move(strides);
}

//===----------------------------------------------------------------------===//
// Columns
//===----------------------------------------------------------------------===//

std::optional<ColumnLayout> Columns::findLayout(Key key) const {
  Value value =
      isa<Value>(key) ? cast<Value>(key) : cast<OpOperand *>(key)->get();
  return ColumnLayout::get(
      getNumElements(value), shape,
      llvm::map_to_vector(
          strides, [&](const Strides &axis) { return axis.lookup(key); }));
}

ColumnLayout Columns::getLayout(Value value) const {
  return *findLayout(value);
}

ColumnLayout Columns::getLayout(OpOperand &use) const {
  return *findLayout(&use);
}

Value Columns::getCondition(WhileOp loop) const {
  auto found = conditions.find(loop);
  return found != conditions.end() ? found->second.tested
                                   : getReturnedValues(loop.getCondition())[0];
}

bool Columns::joinsConditions(Operation *op) const {
  return conditions.contains(op->getParentOp()) &&
         op == getReturnedValues(op->getParentOp()->getRegion(0))[0]
                   .getDefiningOp();
}

/// Returns the carry of which a trip changes the most elements.
static Value findLargestCarry(const LoopNest &nest) {
  WhileOp loop = nest.getLoop();
  auto countChanged = [&](OpResult carry) -> int64_t {
    if (isInvariantInput(loop, carry.getResultNumber()))
      return 0;
    if (const InPlaceArray *array = nest.findArray(carry))
      return getNumElements(array->updates.front()->getOperand(1));
    return getNumElements(carry);
  };
  return *llvm::max_element(loop.getResults(), [&](OpResult a, OpResult b) {
    return countChanged(a) < countChanged(b);
  });
}

void Columns::findAxes(const LoopNest &nest) {
  shape.clear();
  strides.clear();
  Value seed = findLargestCarry(nest);
  ArrayRef<int64_t> dims = hlogpu::getShape(seed);
  for (auto [size, stride] : llvm::zip_equal(dims, getStrides(dims))) {
    std::optional<Strides> axis;
    if (size > 1)
      axis = AxisFinder(nest, *this, size).run(seed, stride);
    if (!axis)
      continue;
    shape.push_back(size);
    strides.push_back(std::move(*axis));
    if (llvm::all_of(llvm::make_first_range(strides.back()),
                     [&](Key key) { return findLayout(key).has_value(); }))
      continue;
    shape.pop_back();
    strides.pop_back();
  }
  dropReplicatingAxes(nest);
}

void Columns::dropReplicatingAxes(const LoopNest &nest) {
  WhileOp loop = nest.getLoop();
  for (size_t axis : llvm::reverse(llvm::seq(shape.size()))) {
    if (llvm::none_of(loop.getResults(), [&](OpResult carry) {
          return !isInvariantInput(loop, carry.getResultNumber()) &&
                 !nest.findArray(carry) &&
                 strides[axis].lookup(carry) == kReplicated &&
                 getLayout(carry).getLocalSize() > kMaxReplicatedElements;
        }))
      continue;
    shape.erase(shape.begin() + axis);
    strides.erase(strides.begin() + axis);
  }
}

Columns::Columns(const LoopNest &nest) {
  for (Block *block : nest.getBlocks())
    for (WhileOp loop : block->getOps<WhileOp>())
      if (auto condition = ElementCondition::find(loop))
        conditions.try_emplace(loop, *condition);
  findAxes(nest);
  if (llvm::all_of(llvm::make_second_range(conditions),
                   [&](const ElementCondition &condition) {
                     return getLayout(condition.tested).getLocalSize() == 1;
                   }))
    return;
  conditions.clear();
  findAxes(nest);
}

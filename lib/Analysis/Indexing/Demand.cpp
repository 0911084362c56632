//===- Demand.cpp - Which elements a kernel needs -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Indexing/Demand.h"
#include "HloGpu/Analysis/Indexing/Concatenates.h"
#include "HloGpu/Analysis/Indexing/ReductionView.h"

using namespace mlir;
using namespace mlir::hlogpu;

const Demand::Entry &Demand::getEntry(Value value) const {
  auto entry = entries.find(value);
  return entry == entries.end() ? unneeded : entry->second;
}

ArrayRef<Demand::Need> Demand::getNeeds(Value value) const {
  const Entry &entry = getEntry(value);
  return entry.computed ? getEntry(value.getDefiningOp()->getResult(0)).needs
                        : entry.needs;
}

bool Demand::isOnlyAt(Value value, AffineExpr position) const {
  return llvm::all_of(getNeeds(value), [&](const Need &need) {
    return need.position == position;
  });
}

Demand::Entry &Demand::edit(Value value) {
  Entry &entry = entries[value];
  if (changed.insert(value).second)
    changes.emplace_back(value, entry);
  return entry;
}

void Demand::require(Value value, Need need) {
  if (getEntry(value).computed)
    value = value.getDefiningOp()->getResult(0);
  ArrayRef<Need> needs = getEntry(value).needs;
  const Need *known = llvm::find_if(needs, [&](const Need &other) {
    return other.position == need.position;
  });
  size_t index = known - needs.begin();
  // Revisiting a position only when its weight doubles keeps the work linear.
  if (index == kMaxPositions ||
      (index < needs.size() && need.times <= 1.9 * known->times))
    return;

  Entry &entry = edit(value);
  if (index == entry.needs.size())
    entry.needs.push_back(need);
  else
    entry.needs[index] = need;
  if (entry.computed)
    pending.emplace_back(value.getDefiningOp(), need);
}

void Demand::requireWhole(Value value) {
  int64_t size = getNumElements(value);
  require(value, {space->getSweep(size), double(size)});
}

/// Returns how many elements of `use` the scatter `op` is expected to read.
static double getExpectedReads(SegmentedScatterOp op, OpOperand &use) {
  double size = getNumElements(use.get());
  int64_t count = getNumElements(op.getIndices());
  double direct =
      double(op.getExpected().value_or(count)) / std::max<int64_t>(count, 1);
  if (&use == &op.getUpdatesMutable())
    return size * direct;
  if (llvm::is_contained(op.getTotals(), use.get())) {
    // Below the last level, the two ends of a run make about one chunk.
    double ends = double(getNumElements(op)) * op.getChunk();
    return use.get() == op.getTotals().back()
               ? size * (1 - direct)
               : std::min(size * (1 - direct), ends);
  }
  if (&use == &op.getIndicesMutable() && op.getOffsets())
    return std::min<double>(size, getNumElements(op.getOffsets()));
  return size;
}

void Demand::propagate(Operation *op, Need need) {
  // These ops have threads of their own for the elements of their operands.
  if (op == options.update || !isa<IndexedOpInterface>(op) ||
      (options.sharesReductions && isCooperativeReduction(op))) {
    if (!options.sweepsReductions)
      return;
    if (auto scatter = dyn_cast<SegmentedScatterOp>(op)) {
      for (OpOperand &use :
           op->getOpOperands().drop_front(scatter.getOffsets() ? 0 : 1))
        require(use.get(), {space->getSweep(getNumElements(use.get())),
                            getExpectedReads(scatter, use)});
      return;
    }
    bool inPlace = op == options.update || isa<ScatterOp>(op);
    for (Value operand :
         op->getOperands().drop_front(inPlace ? op->getNumResults() : 0))
      requireWhole(operand);
    return;
  }
  if (op->hasTrait<Pointwise>() || isa<ReshapeOp>(op)) {
    for (Value operand : op->getOperands())
      require(operand, need);
    return;
  }

  IndexSpace &indices = space->getIndexSpace();
  double size = getNumElements(op->getResult(0));
  if (size == 0)
    return;
  if (auto joined = dyn_cast<ConcatenateOp>(op);
      joined && options.stacksSteps && need.times == size &&
      need.position == space->getSweep(getNumElements(joined)) &&
      stacksSteps(joined)) {
    edit(joined).stacked = true;
    for (Value piece : joined.getInputs())
      requireWhole(piece);
    return;
  }
  bool tiled = need.tiled || (options.tilesTransposes && isa<TransposeOp>(op) &&
                              isa<AffineDimExpr>(need.position));
  bool isRepeated = getEntry(op->getResult(0)).needs.size() > 1;
  // A gather from a padded array is taken to aim at the array.
  double reached = size;
  if (isa<PadOp>(op) && op->hasOneUse() && isa<GatherOp>(*op->user_begin()))
    reached = std::clamp<double>(getNumElements(op->user_begin()->getResult(0)),
                                 1, size);
  for (OpOperand &use : op->getOpOperands()) {
    Access access = indices.getAccess(use, need.position);
    if (!access.position)
      continue;
    double times = need.times;
    // A gather's loop is over the components of its index.
    if (!getShape(use.get()).empty() &&
        (!isa<GatherOp>(op) || use.getOperandNumber() != 0))
      times *= indices.getTripCount(op);
    if (!access.constraints.empty())
      times *= std::min(1.0, getNumElements(use.get()) / reached);
    require(use.get(), {access.position, times, tiled,
                        need.inRepeatedBranch ||
                            (isRepeated && !access.constraints.empty())});
  }
}

void Demand::add(ArrayRef<Operation *> ops) {
  changes.clear();
  changed.clear();
  for (Operation *op : llvm::reverse(ops)) {
    if (getEntry(op->getResult(0)).computed)
      continue;
    SmallVector<Need, 1> needs;
    for (Value result : op->getResults()) {
      Entry &entry = edit(result);
      needs.append(entry.needs);
      entry = {{}, /*computed=*/true};
    }
    for (const Need &need : needs)
      require(op->getResult(0), need);
    while (!pending.empty()) {
      auto [user, need] = pending.pop_back_val();
      propagate(user, need);
    }
  }
}

void Demand::revert() {
  for (auto &[value, entry] : changes)
    entries[value] = std::move(entry);
  changes.clear();
}

int64_t Demand::getCount(Operation *op) const {
  // Its result stays on chip for all that read it.
  if (getEntry(op->getResult(0)).computed && options.sharesReductions &&
      isCooperativeReduction(op))
    return 1;
  if (op->getNumResults() == 1)
    return getEntry(op->getResult(0)).needs.size();
  llvm::SmallDenseSet<AffineExpr> positions;
  for (Value result : op->getResults())
    for (const Need &need : getEntry(result).needs)
      positions.insert(need.position);
  return positions.size();
}

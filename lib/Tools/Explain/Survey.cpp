//===- Survey.cpp - Lists a program's steps and temporaries ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Tools/Explanation.h"

#include "HloGpu/Analysis/Memory/StepGraph.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/CostModel.h"

using namespace mlir;
using namespace mlir::hlogpu;

Value hlogpu::getInnermostValue(Value value) {
  while (isa_and_present<FusionOp, PackOp>(value.getDefiningOp())) {
    auto result = cast<OpResult>(value);
    value = getReturnedValues(
        result.getOwner()->getRegion(0))[result.getResultNumber()];
  }
  return value;
}

static void collectOps(Operation *op, SmallVectorImpl<Operation *> &ops) {
  if (!isa<FusionOp, PackOp>(op))
    return ops.push_back(op);
  for (Operation &inner : op->getRegion(0).front().without_terminator())
    collectOps(&inner, ops);
}

static bool hasSteps(Operation *op) { return isa<WhileOp, ConditionalOp>(op); }

/// Returns whether the program launches something for `op`.
static bool isShown(Operation *op) {
  auto isEmpty = [](Value result) { return getNumElements(result) == 0; };
  if (isFreeStep(op) || isa<DoneOp, UninitializedOp>(op) ||
      (llvm::all_of(op->getResults(), isEmpty) && isMemoryEffectFree(op)))
    return false;
  auto copy = dyn_cast<CopyOp>(op);
  return !copy ||
         getAssignedBuffer(copy.getOperand()) != getAssignedBuffer(copy);
}

/// Returns whether `value` lies in the memory of `whole`.
static bool liesIn(Value value, Value whole) {
  BufferAttr part = getAssignedBuffer(value), all = getAssignedBuffer(whole);
  int64_t offset = part.getByteOffset() - all.getByteOffset();
  return part.getSpace() == all.getSpace() &&
         part.getIndex() == all.getIndex() && offset >= 0 &&
         offset < getByteSize(whole);
}

/// Returns whether `value` lies in a result of a loop or conditional around it,
/// which stands for it.
static bool isCountedOutside(Value value) {
  for (Operation *owner = value.getParentBlock()->getParentOp();
       hasSteps(owner); owner = owner->getParentOp())
    if (llvm::any_of(owner->getResults(),
                     [&](Value result) { return liesIn(value, result); }))
      return true;
  return false;
}

namespace {

class Surveyor {
public:
  explicit Surveyor(const Chip &chip) : chip(chip) {}

  Explanation run(Operation *entry) &&;

private:
  void addBlock(Block &block, std::optional<unsigned> parent, double runs);
  void addStep(Operation *op, const StepGraph &graph,
               std::optional<unsigned> parent, double runs);
  void endOverwrittenTemporaries();

  const Chip &chip;
  Explanation explanation;
  DenseMap<Operation *, unsigned> stepOf;
  /// For each buffer, the steps that write a new value to it.
  DenseMap<Attribute, SmallVector<unsigned>> writers;
};

} // namespace

void Surveyor::addStep(Operation *op, const StepGraph &graph,
                       std::optional<unsigned> parent, double runs) {
  unsigned index = explanation.steps.size();
  stepOf[op] = index;
  Explanation::Step step{.op = op,
                         .parent = parent,
                         .runs = runs,
                         .seconds = getModelledSeconds(op, chip),
                         .traffic = getTraffic(op)};
  collectOps(op, step.ops);
  DenseSet<StorageId> seen;
  for (OpOperand &use : op->getOpOperands()) {
    StorageId id = graph.getStorageOf(use.get());
    Value value = graph.getStorages()[id].value;
    if (isControlUse(use) || getByteSize(value) == 0 || !seen.insert(id).second)
      continue;
    Explanation::Input &input = step.inputs.emplace_back();
    input.value = value;
    if (isa<BlockArgument>(value))
      input.writer = parent;
    else if (auto known = stepOf.find(value.getDefiningOp());
             known != stepOf.end())
      input.writer = known->second;
  }
  for (OpResult result : op->getResults())
    if (!getViewedOperand(result) && getByteSize(result) != 0)
      writers[getAssignedBuffer(result)].push_back(index);
  explanation.steps.push_back(std::move(step));

  auto loop = dyn_cast<WhileOp>(op);
  std::optional<int64_t> trips = loop ? loop.getTripCount() : std::nullopt;
  // A loop with a trip count does not run its condition.
  if (trips)
    addBlock(loop.getBody().front(), index, runs * *trips);
  else if (hasSteps(op))
    for (Region &region : op->getRegions())
      addBlock(region.front(), index, runs);
  explanation.steps[index].last = explanation.steps.size() - 1;
}

void Surveyor::addBlock(Block &block, std::optional<unsigned> parent,
                        double runs) {
  StepGraph graph(block);
  // For each op, how many steps come before it, and then how many in all.
  SmallVector<unsigned> starts;
  for (const StepGraph::Step &step : graph.getSteps()) {
    starts.push_back(explanation.steps.size());
    if (isShown(step.op))
      addStep(step.op, graph, parent, runs);
  }
  starts.push_back(explanation.steps.size());

  for (const StepGraph::Storage &storage : graph.getStorages()) {
    if (!storage.owned || !storage.value || storage.writer == kNoId ||
        (storage.returned && !parent) || isCountedOutside(storage.value))
      continue;
    unsigned first = starts[storage.writer], limit = starts[storage.writer + 1];
    for (StepId reader : storage.readers)
      limit = std::max(limit, starts[reader + 1]);
    if (storage.returned)
      limit = starts.back();
    if (first < limit)
      explanation.temporaries.push_back({storage.value, first, limit - 1});
  }
}

void Surveyor::endOverwrittenTemporaries() {
  for (Explanation::Temporary &temporary : explanation.temporaries) {
    // The steps of a loop write its result many times; that is one value.
    Operation *op = temporary.value.getDefiningOp();
    auto own = stepOf.find(op);
    ArrayRef<unsigned> steps = writers[getAssignedBuffer(temporary.value)];
    const unsigned *next =
        own == stepOf.end()
            ? llvm::lower_bound(steps, temporary.first)
            : llvm::upper_bound(steps, explanation.steps[own->second].last);
    if (next != steps.end() && *next == temporary.first)
      temporary.value = nullptr;
    else if (next != steps.end())
      temporary.last = std::min(temporary.last, *next - 1);
  }
  llvm::erase_if(explanation.temporaries,
                 [](const auto &temporary) { return !temporary.value; });
}

Explanation Surveyor::run(Operation *entry) && {
  addBlock(entry->getRegion(0).front(), std::nullopt, /*runs=*/1);
  endOverwrittenTemporaries();
  return std::move(explanation);
}

Explanation hlogpu::survey(Operation *entry, const Chip &chip) {
  return Surveyor(chip).run(entry);
}

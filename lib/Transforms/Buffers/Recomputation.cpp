//===- Recomputation.cpp - Trades time for memory -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Recomputation.h"

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/CostModel.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// The most ops that one eviction runs again.
static constexpr unsigned kMaxRecipes = 16;

/// A dead operand this many times smaller than what is dropped is kept alive,
/// which is cheaper than computing it too.
static constexpr int64_t kSmallOperandRatio = 16;

/// An op with more operands and results than this never runs again. Looking at
/// it for each of its readers would take quadratic time.
static constexpr unsigned kMaxRecipeWidth = 128;

static Recipe getMemberRecipe(PackOp pack, Operation *member) {
  Recipe recipe{member, {}, {}};
  for (Value operand : recipe.op->getOperands())
    recipe.operands.push_back(
        pack.getOperand(cast<BlockArgument>(operand).getArgNumber()));
  for (Value value : recipe.op->getResults())
    recipe.results.push_back(
        pack.getResult(value.use_begin()->getOperandNumber()));
  return recipe;
}

std::optional<Recipe> Recipe::of(Value result) {
  Operation *op = result ? result.getDefiningOp() : nullptr;
  if (!op || !isHloGpuOp(op) || !isPure(op) || isFreeStep(op) ||
      isa<CustomCallOp, WhileOp, ConditionalOp>(op))
    return std::nullopt;
  auto pack = dyn_cast<PackOp>(op);
  if (pack) {
    unsigned number = cast<OpResult>(result).getResultNumber();
    op = getReturnedValues(pack.getBody())[number].getDefiningOp();
  }
  if (op->getNumOperands() + op->getNumResults() > kMaxRecipeWidth)
    return std::nullopt;
  if (pack)
    return getMemberRecipe(pack, op);
  return Recipe{op, op->getOperands(), op->getResults()};
}

Recomputer::Recomputer(const StepGraph &graph, const Lifetimes &lifetimes,
                       const Chip &chip)
    : graph(graph), lifetimes(lifetimes), chip(chip) {
  for (const StepGraph::Storage &storage : graph.getStorages())
    replaceable.push_back(storage.owned && !storage.returned);
  for (const StepGraph::Step &step : graph.getSteps()) {
    if (isa<ReshapeOp>(step.op))
      continue;
    // Any other view promises something: an order, a barrier or a transfer.
    for (OpResult result : step.op->getResults())
      if (getViewedOperand(result))
        replaceable[graph.getStorageOf(result)] = false;
    if (step.done != kNoId)
      for (StorageId storage : step.reads)
        replaceable[storage] = false;
  }
}

double Recomputer::getSeconds(Operation *op) {
  auto [entry, isNew] = seconds.try_emplace(op);
  if (isNew)
    entry->second = getModelledSeconds(op, chip);
  return entry->second;
}

/// Adds `recipe`, after those of its operands that are dead by then and large.
/// `room` is how many more recipes there may be.
void Recomputer::addRecipe(const Recipe &recipe, int64_t smallBytes,
                           Eviction &eviction, DenseSet<StorageId> &seen,
                           unsigned &room) {
  --room;
  for (Value operand : recipe.operands) {
    StorageId id = graph.getStorageOf(operand);
    const StepGraph::Storage &storage = graph.getStorages()[id];
    if (!storage.owned || !seen.insert(id).second)
      continue;
    if (lifetimes.getEnd(id) < eviction.needed) {
      std::optional<Recipe> producer;
      if (room > 0 && replaceable[id] && storage.bytes > smallBytes)
        producer = Recipe::of(storage.value);
      if (producer) {
        addRecipe(*producer, smallBytes, eviction, seen, room);
        continue;
      }
      eviction.savedBytes -= storage.bytes;
    }
    eviction.kept.push_back(id);
  }
  for (Value result : recipe.results)
    seen.insert(graph.getStorageOf(result));
  eviction.recipes.push_back(recipe);
  eviction.seconds += getSeconds(recipe.op);
}

/// Returns those of `storage`'s readers that run after `time`.
static ArrayRef<StepId> getReadersAfter(const StepGraph::Storage &storage,
                                        unsigned time,
                                        const Lifetimes &lifetimes) {
  return {llvm::partition_point(
              storage.readers,
              [&](StepId reader) { return lifetimes.getTime(reader) <= time; }),
          storage.readers.end()};
}

std::optional<Eviction> Recomputer::plan(const Recipe &recipe, unsigned time) {
  Eviction eviction;
  eviction.needed = lifetimes.getExitTime();
  for (Value result : recipe.results) {
    StorageId id = graph.getStorageOf(result);
    const StepGraph::Storage &storage = graph.getStorages()[id];
    ArrayRef<StepId> readers = getReadersAfter(storage, time, lifetimes);
    if (!replaceable[id] || readers.empty())
      continue;
    eviction.dropped.push_back(id);
    eviction.savedBytes += storage.bytes;
    eviction.needed = std::min(eviction.needed, lifetimes.getTime(readers[0]));
  }
  if (eviction.dropped.empty() || eviction.needed == time + 1)
    return std::nullopt;

  DenseSet<StorageId> seen;
  unsigned room = kMaxRecipes;
  addRecipe(recipe, eviction.savedBytes / kSmallOperandRatio, eviction, seen,
            room);
  if (eviction.savedBytes <= 0)
    return std::nullopt;
  return eviction;
}

/// Returns what stands for `value`, in its shape, among the `recomputed`.
static Value getRecomputed(OpBuilder &builder, Value value,
                           const IRMapping &recomputed) {
  Value fresh = recomputed.lookupOrNull(skipReshapes(value));
  if (!fresh)
    return value;
  if (fresh.getType() == value.getType())
    return fresh;
  return ReshapeOp::create(builder, value.getLoc(), value.getType(), fresh);
}

void Recomputer::apply(ArrayRef<Eviction> evictions) {
  ArrayRef<StepGraph::Step> steps = graph.getSteps();
  IRMapping replacements;
  // The first reader of each dropped storage that gets the new value.
  DenseMap<StorageId, StepId> firstReaders;
  for (const Eviction &eviction : evictions) {
    StepId reader = eviction.needed - 1;
    OpBuilder builder(steps[reader].op);
    IRMapping recomputed;
    for (const Recipe &recipe : eviction.recipes) {
      auto operands = llvm::map_to_vector(recipe.operands, [&](Value operand) {
        return getRecomputed(builder, operand, recomputed);
      });
      Operation *clone = builder.clone(*recipe.op);
      clone->setOperands(operands);
      recomputed.map(recipe.results, clone->getResults());
    }
    for (StorageId id : eviction.dropped) {
      Value value = graph.getStorages()[id].value;
      replacements.map(value, recomputed.lookup(value));
      firstReaders[id] = reader;
    }
  }

  for (auto [id, step] : llvm::enumerate(steps)) {
    if (isFreeStep(step.op))
      continue;
    OpBuilder builder(step.op);
    for (OpOperand &use : step.op->getOpOperands())
      if (!isControlUse(use) &&
          id >= firstReaders.lookup_or(graph.getStorageOf(use.get()), kNoId))
        use.set(getRecomputed(builder, use.get(), replacements));
  }
}

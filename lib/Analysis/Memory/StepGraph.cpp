//===- StepGraph.cpp - A block's steps and their storage ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Memory/StepGraph.h"

#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

using Need = Overwrite::Need;

//===----------------------------------------------------------------------===//
// Boundary
//===----------------------------------------------------------------------===//

static void setParameterOutputs(func::FuncOp function, Boundary &boundary) {
  OutputId nextSpare = function.getNumResults();
  for (unsigned argument : llvm::seq(function.getNumArguments())) {
    if (std::optional<unsigned> result = getAliasedResult(function, argument))
      boundary.arguments[argument] = *result;
    else if (isDonated(function, argument))
      boundary.arguments[argument] = nextSpare++;
  }
}

static void setCarryOutputs(WhileOp loop, Region &region, Boundary &boundary) {
  llvm::fill(boundary.returned, kNoId);
  if (&region == &loop.getCondition())
    return;
  for (const Overwrite &carry : getOverwrites(loop))
    boundary.arguments[carry.operand] = boundary.returned[carry.operand] =
        carry.operand;
}

Boundary Boundary::of(Block &block) {
  Boundary boundary;
  boundary.arguments.assign(block.getNumArguments(), kNoId);
  llvm::append_range(boundary.returned,
                     llvm::seq(block.getTerminator()->getNumOperands()));

  Operation *parent = block.getParentOp();
  if (auto function = dyn_cast<func::FuncOp>(parent);
      function && function.getBody().hasOneBlock())
    setParameterOutputs(function, boundary);
  else if (auto loop = dyn_cast<WhileOp>(parent))
    setCarryOutputs(loop, *block.getParent(), boundary);
  else if (isa<ConditionalOp>(parent))
    for (const Overwrite &overwrite : getOverwrites(parent))
      boundary.arguments[overwrite.operand - 1] = *overwrite.result;
  else
    llvm::fill(boundary.returned, kNoId);
  return boundary;
}

//===----------------------------------------------------------------------===//
// StepGraph
//===----------------------------------------------------------------------===//

StepGraph::StepGraph(Block &block, const Boundary &boundary, int64_t tokenBytes)
    : tokenBytes(tokenBytes) {
  DependenceGraph dependences(block);
  for (const DependenceGraph::Node &node : dependences.getNodes())
    steps.push_back({node});
  outputs.resize(boundary.returned.size());
  addArguments(block, boundary);

  for (StepId step : llvm::seq<StepId>(steps.size())) {
    addOuterValues(steps[step].op);
    addReads(step);
    addWrites(step);
    addSources(step);
  }
  addOuterValues(block.getTerminator());
  addReturnedValues(block, boundary);
}

StepOrder StepGraph::getBlockOrder() const {
  return llvm::to_vector<0>(llvm::seq<StepId>(steps.size()));
}

void StepGraph::setScratchBytes(StepId step, int64_t bytes) {
  storages[steps[step].scratch].bytes = bytes;
}

void StepGraph::addDependence(StepId before, StepId after) {
  // An edge that is listed twice is harmless, so only the cheap case is caught.
  SmallVectorImpl<StepId> &successors = steps[before].successors;
  if (!successors.empty() && successors.back() == after)
    return;
  successors.push_back(after);
  steps[after].predecessors.push_back(before);
}

int64_t StepGraph::getBytes(Value value) const {
  if (!isArray(value))
    return 0;
  bool isToken = getShape(value) == ArrayRef<int64_t>(int64_t(0)) &&
                 getElementType(value).isInteger(1);
  return isToken ? tokenBytes : getByteSize(value);
}

StorageId StepGraph::addStorage(Value value, int64_t bytes, StepId writer) {
  StorageId id = storages.size();
  Storage &storage = storages.emplace_back();
  storage.value = value;
  storage.bytes = bytes;
  storage.writer = writer;
  if (value) {
    storageOf[value] = id;
    storage.owned = bytes != 0 && !value.getDefiningOp<ConstantOp>();
  }
  if (storage.owned && writer != kNoId)
    steps[writer].writes.push_back(id);
  return id;
}

void StepGraph::addArguments(Block &block, const Boundary &boundary) {
  for (auto [argument, output] :
       llvm::zip_equal(block.getArguments(), boundary.arguments)) {
    StorageId id = addStorage(argument, getBytes(argument), kNoId);
    Storage &storage = storages[id];
    storage.owned &= output != kNoId;
    if (!storage.owned)
      continue;
    storage.output = output;
    if (output >= outputs.size())
      outputs.resize(output + 1);
    outputs[output].bytes = storage.bytes;
    outputs[output].initial = id;
  }
}

/// Gives a storage to each value of another block that `op` reads.
void StepGraph::addOuterValues(Operation *op) {
  for (OpOperand *use : getInputUses(op))
    if (!storageOf.contains(use->get()))
      storages[addStorage(use->get(), getBytes(use->get()), kNoId)].owned =
          false;
}

void StepGraph::addRead(StepId step, StorageId storage) {
  SmallVectorImpl<StepId> &readers = storages[storage].readers;
  if (!storages[storage].owned || (!readers.empty() && readers.back() == step))
    return;
  readers.push_back(step);
  steps[step].reads.push_back(storage);
}

void StepGraph::addReads(StepId step) {
  Operation *op = steps[step].op;
  if (isFreeStep(op))
    return;
  for (OpOperand *use : getInputUses(op))
    if (!isControlUse(*use))
      addRead(step, getStorageOf(use->get()));
  if (!isa<DoneOp>(op))
    return;
  for (StepId start : steps[step].predecessors) {
    steps[start].done = step;
    for (StorageId storage : steps[start].reads)
      addRead(step, storage);
  }
}

void StepGraph::addWrites(StepId step) {
  Operation *op = steps[step].op;
  for (OpResult result : op->getResults()) {
    if (OpOperand *viewed = getViewedOperand(result))
      storageOf.insert({result, getStorageOf(viewed->get())});
    else
      addStorage(result, getBytes(result), step);
  }
  if (isa<WhileOp, ConditionalOp>(op))
    steps[step].scratch = addStorage(nullptr, 0, step);
}

void StepGraph::addSources(StepId step) {
  Operation *op = steps[step].op;
  SmallVector<Overwrite> overwrites = getOverwrites(op);
  if (overwrites.empty())
    return;

  // How many operands view each storage.
  DenseMap<StorageId, unsigned> views;
  for (OpOperand &operand : op->getOpOperands())
    if (!isControlUse(operand))
      ++views[getStorageOf(operand.get())];

  // A required overwrite of a shared storage gets a copy, which leaves the
  // storage to the operands that remain.
  llvm::sort(overwrites, [](const Overwrite &a, const Overwrite &b) {
    return std::tie(b.need, a.operand, a.result) <
           std::tie(a.need, b.operand, b.result);
  });
  for (const Overwrite &overwrite : overwrites) {
    StorageId source = getStorageOf(op->getOperand(overwrite.operand));
    bool alone = views[source] == 1;
    if (overwrite.need == Need::Required && !alone)
      --views[source];
    StorageId target = overwrite.result
                           ? getStorageOf(op->getResult(*overwrite.result))
                           : addStorage(nullptr, storages[source].bytes, step);
    storages[target].sources.push_back(
        {source, overwrite.operand, overwrite.need,
         alone && !overwrite.contested && storages[source].owned});
  }
}

void StepGraph::addReturnedValues(Block &block, const Boundary &boundary) {
  for (OpOperand *use : getInputUses(block.getTerminator()))
    storages[getStorageOf(use->get())].returned = true;
  for (auto [value, output] : llvm::zip_equal(
           block.getTerminator()->getOperands(), boundary.returned)) {
    StorageId id = getStorageOf(value);
    if (output == kNoId || storages[id].bytes == 0)
      continue;
    outputs[output].bytes = storages[id].bytes;
    outputs[output].final = id;
  }
}

SmallVector<unsigned, 0> hlogpu::getPositions(ArrayRef<StepId> order) {
  SmallVector<unsigned, 0> positions(order.size());
  for (auto [position, step] : llvm::enumerate(order))
    positions[step] = position;
  return positions;
}

//===- FusionGraphImport.cpp - Takes a block apart into nodes -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FusionGraph.h"
#include "HloGpu/Transforms/Utils/Outlining.h"
#include "StepSequence.h"

#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Libraries/Passes.h"
#include "HloGpu/Transforms/Utils/EquivalentOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Copying an array of this size costs far less than a launch, so an update of
/// it need not work in place.
static constexpr int64_t kSmallTargetBytes = 64 << 10;

/// Returns whether the operand should stay in memory, to be updated there.
static bool isTarget(OpOperand &use) {
  auto update = dyn_cast<DynamicUpdateSliceOp>(use.getOwner());
  if (!update || use.getOperandNumber() != 0)
    return isUpdatedInMemory(use);
  // Nor does it pay to keep an array of which most is replaced.
  int64_t bytes = getByteSize(use.get());
  return bytes > kSmallTargetBytes &&
         bytes > 2 * getByteSize(update.getUpdate()) && !isFill(use.get());
}

/// Returns whether `op` is a constant that kernels read from memory.
static bool isStoredConstant(Operation *op) {
  return isa<ConstantOp>(op) && !isSplatConstant(op);
}

/// Returns whether each result of `fusion` has an op of its own in the body.
static bool computesEachResult(FusionOp fusion) {
  llvm::SmallDenseSet<Value> seen;
  return fusion.getNumResults() > 0 &&
         llvm::all_of(getReturnedValues(fusion.getBody()), [&](Value value) {
           Operation *op = value.getDefiningOp();
           return op && !isStoredConstant(op) && seen.insert(value).second;
         });
}

class FusionGraph::Importer {
public:
  explicit Importer(FusionGraph &graph)
      : graph(graph), hasFusions(!graph.block.getOps<FusionOp>().empty()) {}

  void import(Operation *op);

private:
  void addFlatOp(Operation *op);
  ArrayId getArray(Value value);
  bool isWritten(Value value) const;
  bool isView(Value value) const;
  Value getStorage(Value value) const;
  NodeId addNode(Operation *origin, ValueRange results);
  void addToKernel(NodeId node, Operation *op);
  void importFusion(FusionOp fusion, const KernelShape &shape);
  void importOtherStep(Operation *op);

  FusionGraph &graph;
  bool hasFusions;
  DenseMap<Operation *, OpId> opIds;
  DenseSet<Operation *, EquivalentOps> distinctOps;
  /// The last step that must keep its order with others of its kind.
  NodeId lastOrdered = kNone;
};

void FusionGraph::Importer::addFlatOp(Operation *op) {
  if (hasFusions)
    distinctOps.insert(op);
  opIds[op] = graph.flatOps.size();
  graph.flatOps.push_back(op);
}

bool FusionGraph::Importer::isWritten(Value value) const {
  auto found = graph.arrayIds.find(value);
  return found != graph.arrayIds.end() &&
         graph.arrays[found->second].writer != kNone;
}

/// Returns whether `value` is only another shape of an array, within the block.
bool FusionGraph::Importer::isView(Value value) const {
  return value.getDefiningOp<ReshapeOp>() &&
         value.getParentBlock() == &graph.block && !isWritten(value);
}

FusionGraph::ArrayId FusionGraph::Importer::getArray(Value value) {
  auto [entry, isNew] = graph.arrayIds.try_emplace(value, graph.arrays.size());
  if (isNew)
    graph.arrays.push_back(
        {value, opIds.lookup_or(value.getDefiningOp(), kNone)});
  return entry->second;
}

/// Returns the value that holds the elements of `value` in memory.
Value FusionGraph::Importer::getStorage(Value value) const {
  while (isView(value))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

FusionGraph::NodeId FusionGraph::Importer::addNode(Operation *origin,
                                                   ValueRange results) {
  NodeId id = graph.nodes.size();
  Node &node = graph.nodes.emplace_back();
  graph.order.addNode();
  node.origin = origin;
  for (Value result : results) {
    node.results.push_back(getArray(result));
    graph.arrays[node.results.back()].writer = id;
  }
  return id;
}

/// Adds `op` to a kernel, with the reshapes and splats that it reads.
void FusionGraph::Importer::addToKernel(NodeId id, Operation *op) {
  Node &node = graph.nodes[id];
  if (!node.ops.insert(opIds.at(op)).second)
    return;
  node.widestOp = std::max(node.widestOp, op->getNumOperands());
  auto isComputed = [&](Value value) {
    return node.ops.count(opIds.lookup_or(value.getDefiningOp(), kNone));
  };
  for (OpOperand &use : op->getOpOperands()) {
    Value operand = use.get();
    Operation *definition = operand.getDefiningOp();
    if (isTarget(use) && !isComputed(getStorage(operand))) {
      node.targets.emplace_back(getArray(getStorage(operand)), op);
      graph.addInput(id, node.targets.back().first);
      continue;
    }
    if (isComputed(operand))
      continue;
    if (isView(operand) || (isSplatConstant(definition) &&
                            opIds.contains(definition) && !isWritten(operand)))
      addToKernel(id, definition);
    else
      graph.addInput(id, getArray(operand));
  }
}

void FusionGraph::Importer::importFusion(FusionOp fusion,
                                         const KernelShape &shape) {
  IRMapping mapping;
  mapping.map(fusion.getBody().getArguments(), fusion.getInputs());
  // These stay apart from the ops of other kernels: a result has one writer,
  // and what the fusion reads from memory it does not compute.
  OperandRange returned = getReturnedValues(fusion.getBody());
  llvm::SmallDenseSet<Operation *> apart;
  for (Value value : returned)
    apart.insert(value.getDefiningOp());
  for (Value input : fusion.getInputs()) {
    apart.insert(input.getDefiningOp());
    apart.insert(getStorage(input).getDefiningOp());
  }

  OpBuilder builder(fusion);
  SmallVector<Operation *> ops;
  for (Operation *op : getFusedOps(fusion)) {
    Operation *flat = builder.clone(*op, mapping);
    auto equal = distinctOps.find(flat);
    if (equal == distinctOps.end() || apart.contains(op) ||
        apart.contains(*equal)) {
      addFlatOp(flat);
    } else {
      std::exchange(flat, *equal)->erase();
      mapping.map(op->getResults(), flat->getResults());
    }
    if (!isStoredConstant(flat))
      ops.push_back(flat);
  }

  auto results = llvm::map_to_vector(
      returned, [&](Value value) { return mapping.lookup(value); });
  NodeId id = addNode(fusion, results);
  for (Operation *op : ops)
    addToKernel(id, op);
  graph.nodes[id].shape = shape;
  graph.nodes[id].originInputs = fusion.getInputs();
  fusion->replaceAllUsesWith(results);
  fusion->setOperands({});
  fusion->remove();
  // The graph does not keep the producer of an input that nothing reads.
  if (llvm::any_of(fusion.getBody().getArguments(),
                   [](Value argument) { return argument.use_empty(); }))
    graph.markChanged(id);
}

void FusionGraph::Importer::importOtherStep(Operation *op) {
  NodeId id = addNode(op, op->getResults());
  for (OpOperand *use : getInputUses(op)) {
    ArrayId input = getArray(getStorage(use->get()));
    graph.addInput(id, input);
    graph.arrays[input].isAwaited |= isControlUse(*use);
  }
  // Side effects and collectives keep their order.
  if (!hasSideEffects(op) && !isa<CollectiveOpInterface, DoneOp>(op))
    return;
  if (lastOrdered != kNone) {
    ArrayId edge = graph.arrays.size();
    graph.arrays.push_back({Value(), kNone, lastOrdered});
    graph.nodes[lastOrdered].results.push_back(edge);
    graph.addInput(id, edge);
  }
  lastOrdered = id;
}

void FusionGraph::Importer::import(Operation *op) {
  if (auto reshape = dyn_cast<ReshapeOp>(op))
    reshape.setOperand(getStorage(reshape.getOperand()));
  if (isFreeOp(op)) {
    addFlatOp(op);
    return;
  }

  StringRef reason;
  // A tiling is a decision about the fusion as it stands.
  if (auto fusion = dyn_cast<FusionOp>(op); fusion && !fusion.getTiling()) {
    FailureOr<KernelShape> shape = classifyKernel(fusion, reason);
    if (succeeded(shape) && computesEachResult(fusion))
      return importFusion(fusion, *shape);
  } else if (isFusible(op) && !awaitsLibraries(op)) {
    FailureOr<KernelShape> shape = classifyKernel(op, op->getResults(), reason);
    if (succeeded(shape)) {
      addFlatOp(op);
      NodeId id = addNode(op, op->getResults());
      graph.nodes[id].shape = *shape;
      return addToKernel(id, op);
    }
  }
  importOtherStep(op);
}

FusionGraph::FusionGraph(Block &block, const Chip &chip)
    : block(block), chip(chip), space(block.getParent()->getContext()) {
  Importer importer(*this);
  for (Operation &op : llvm::make_early_inc_range(block))
    importer.import(&op);
  SmallVector<NodeId> all = getSortedNodes();
  eraseUnread(all);
}

//===- FusionGraph.cpp - The kernels of a block, as they merge ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FusionGraph.h"
#include "HloGpu/Transforms/Utils/Outlining.h"
#include "StepSequence.h"

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Libraries/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"

using namespace mlir;
using namespace mlir::hlogpu;

using NodeId = FusionGraph::NodeId;

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

SmallVector<NodeId> FusionGraph::getSortedNodes() const {
  SmallVector<NodeId> sorted(nodes.size(), kNone);
  for (auto [id, node] : llvm::enumerate(nodes))
    if (!node.erased)
      sorted[order.getPosition(id)] = id;
  llvm::erase(sorted, kNone);
  return sorted;
}

SmallVector<Operation *> FusionGraph::getOps(NodeId node) const {
  return llvm::map_to_vector(nodes[node].ops,
                             [&](OpId op) { return flatOps[op]; });
}

SmallVector<Value> FusionGraph::getValues(ArrayRef<ArrayId> ids) const {
  return llvm::map_to_vector(ids, [&](ArrayId id) { return arrays[id].value; });
}

Location FusionGraph::getLoc(NodeId node) const {
  return arrays[nodes[node].results.front()].value.getLoc();
}

KernelModel &FusionGraph::getModel(NodeId id) {
  Node &node = nodes[id];
  if (!node.model)
    node.model = std::make_unique<KernelModel>(
        space, chip, getOps(id), getValues(node.results), node.shape);
  return *node.model;
}

bool FusionGraph::visitPredecessors(NodeId node, Visitor visit) const {
  return llvm::all_of(nodes[node].inputs, [&](ArrayId input) {
    return arrays[input].writer == kNone || visit(arrays[input].writer);
  });
}

bool FusionGraph::visitSuccessors(NodeId node, Visitor visit) const {
  return llvm::all_of(nodes[node].results, [&](ArrayId result) {
    return llvm::all_of(arrays[result].readers, visit);
  });
}

bool FusionGraph::hasControlSuccessor(NodeId node) const {
  return llvm::any_of(nodes[node].results,
                      [&](ArrayId result) { return arrays[result].isAwaited; });
}

bool FusionGraph::exceedsSize(NodeId a, NodeId b, int64_t maxOps) const {
  constexpr int64_t opsPerOperand = 4;
  int64_t widestOp = std::max(nodes[a].widestOp, nodes[b].widestOp);
  return int64_t(nodes[a].ops.size() + nodes[b].ops.size()) - maxOps >
         opsPerOperand * std::max<int64_t>(widestOp - 3, 0);
}

bool FusionGraph::endsInUpdate(NodeId node) const {
  Value result = arrays[nodes[node].results.front()].value;
  return skipReshapes(result).getDefiningOp<DynamicUpdateSliceOp>() != nullptr;
}

/// Returns whether `reader` reads just the box that `writer` replaces.
static bool readsUpdatedBox(Operation *reader, Operation *writer) {
  auto slice = dyn_cast<DynamicSliceOp>(reader);
  auto update = dyn_cast<DynamicUpdateSliceOp>(writer);
  return slice && update && slice.getOperand() == update.getOperand() &&
         slice.getType() == update.getUpdate().getType() &&
         llvm::equal(slice.getStarts(), update.getStarts());
}

/// Returns whether `node` reads an array that updates turn into `target`. They
/// share a buffer, so the read must come before the first of them.
bool FusionGraph::readsEarlierVersion(NodeId node, ArrayId target) const {
  constexpr int maxUpdates = 16;
  Value version = arrays[target].value;
  for (int i = 0; i < maxUpdates; ++i) {
    auto update = skipReshapes(version).getDefiningOp<DynamicUpdateSliceOp>();
    if (!update)
      break;
    version = skipReshapes(update.getOperand());
    if (nodes[node].inputs.count(arrayIds.lookup_or(version, kNone)))
      return true;
  }
  return false;
}

bool FusionGraph::breaksUpdate(NodeId a, NodeId b) const {
  auto disturbs = [&](NodeId other, ArrayId target, Operation *writer) {
    if (computes(other, target) || readsEarlierVersion(other, target))
      return true;
    if (!nodes[other].inputs.count(target))
      return false;
    Value array = arrays[target].value;
    return llvm::any_of(getOps(other), [&](Operation *op) {
      return llvm::is_contained(op->getOperands(), array) &&
             !readsUpdatedBox(op, writer);
    });
  };
  for (auto [updater, other] : {std::pair(a, b), std::pair(b, a)})
    for (auto [target, writer] : nodes[updater].targets)
      if (disturbs(other, target, writer))
        return true;
  return false;
}

bool FusionGraph::derivesFromTarget(NodeId producer, NodeId consumer) const {
  constexpr size_t maxNodesSearched = 32;
  if (nodes[consumer].targets.empty())
    return false;
  llvm::SmallSetVector<NodeId, 8> found;
  found.insert(producer);
  for (size_t i = 0; i < found.size() && i < maxNodesSearched; ++i) {
    if (breaksUpdate(found[i], consumer))
      return true;
    // What has other readers is stored in any case.
    for (ArrayId input : nodes[found[i]].inputs)
      if (const Array &array = arrays[input]; array.writer != kNone &&
                                              nodes[array.writer].isKernel() &&
                                              array.readers.size() == 1)
        found.insert(array.writer);
  }
  return false;
}

FailureOr<FusionGraph::Union> FusionGraph::unite(NodeId a, NodeId b,
                                                 ArrayRef<ArrayId> results,
                                                 StringRef &reason) {
  SmallVector<OpId> ids;
  std::set_union(nodes[a].ops.begin(), nodes[a].ops.end(), nodes[b].ops.begin(),
                 nodes[b].ops.end(), std::back_inserter(ids));
  auto ops = llvm::map_to_vector(ids, [&](OpId op) { return flatOps[op]; });
  SmallVector<Value> values = getValues(results);
  FailureOr<KernelShape> shape = classifyKernel(ops, values, reason);
  if (failed(shape))
    return failure();
  return Union{SmallVector<ArrayId, 1>(results), *shape,
               std::make_unique<KernelModel>(space, chip, ops, values, *shape)};
}

//===----------------------------------------------------------------------===//
// Changes
//===----------------------------------------------------------------------===//

void FusionGraph::addInput(NodeId node, ArrayId array) {
  nodes[node].inputs.insert(array);
  arrays[array].readers.insert(node);
}

void FusionGraph::markChanged(NodeId id) {
  Node &node = nodes[id];
  // A lone op is one of the flat ops, which go when the block is rebuilt.
  if (Operation *origin = std::exchange(node.origin, nullptr);
      isa_and_present<FusionOp>(origin))
    origin->erase();
  node.version = ++time;
}

/// Appends to `lessRead` the nodes whose results `to` no longer reads.
void FusionGraph::addOps(NodeId to, NodeId from,
                         SmallVectorImpl<NodeId> &lessRead) {
  Node &node = nodes[to];
  for (OpId op : nodes[from].ops) {
    if (!node.ops.insert(op).second)
      continue;
    for (Value result : flatOps[op]->getResults()) {
      ArrayId array = arrayIds.lookup_or(result, kNone);
      if (!node.inputs.erase(array))
        continue;
      arrays[array].readers.erase(to);
      lessRead.push_back(arrays[array].writer);
    }
  }
  for (ArrayId input : nodes[from].inputs)
    if (!computes(to, input))
      addInput(to, input);
  node.targets.append(nodes[from].targets);
  node.widestOp = std::max(node.widestOp, nodes[from].widestOp);
  markChanged(to);
}

void FusionGraph::erase(NodeId id, SmallVectorImpl<NodeId> &lessRead) {
  markChanged(id);
  for (ArrayId input : nodes[id].inputs) {
    arrays[input].readers.erase(id);
    lessRead.push_back(arrays[input].writer);
  }
  nodes[id] = Node();
  nodes[id].erased = true;
}

void FusionGraph::eraseUnread(SmallVectorImpl<NodeId> &worklist) {
  auto isUnread = [&](ArrayId array) { return arrays[array].readers.empty(); };
  while (!worklist.empty()) {
    NodeId id = worklist.pop_back_val();
    if (id != kNone && nodes[id].isKernel() &&
        llvm::all_of(nodes[id].results, isUnread))
      erase(id, worklist);
  }
}

void FusionGraph::recompute(NodeId consumer, NodeId producer,
                            std::optional<Union> kernel) {
  SmallVector<NodeId> lessRead;
  addOps(consumer, producer, lessRead);
  if (kernel) {
    nodes[consumer].shape = kernel->shape;
    nodes[consumer].model = std::move(kernel->model);
  }
  eraseUnread(lessRead);
}

NodeId FusionGraph::merge(const TopologicalOrder::Merge &merge, Union kernel) {
  NodeId survivor = merge.earlier, other = merge.later;
  if (nodes[survivor].ops.size() < nodes[other].ops.size())
    std::swap(survivor, other);
  order.apply(merge, survivor);

  SmallVector<NodeId> lessRead;
  addOps(survivor, other, lessRead);
  erase(other, lessRead);
  Node &node = nodes[survivor];
  node.results = std::move(kernel.results);
  node.shape = kernel.shape;
  node.model = std::move(kernel.model);
  for (ArrayId result : node.results)
    arrays[result].writer = survivor;
  eraseUnread(lessRead);
  return survivor;
}

unsigned FusionGraph::commit(FusionRemarks remarks) {
  unsigned count = 0;
  // Every fusion copies its ops before a lone op gets new operands.
  SmallVector<NodeId> sorted = getSortedNodes();
  OpBuilder builder(block.getParent()->getContext());
  for (NodeId id : sorted) {
    Node &node = nodes[id];
    if (!node.origin) {
      FusionOp fusion =
          createFusion(builder, getOps(id), getValues(node.results));
      remarks.fused(fusion.getLoc(), "ops", node.ops.size());
      node.origin = fusion;
      ++count;
    } else if (!node.origin->getBlock()) {
      node.origin->setOperands(node.originInputs);
    }
  }

  StepSequence sequence(block);
  for (NodeId id : sorted) {
    const Node &node = nodes[id];
    sequence.append(node.origin);
    for (auto [array, result] :
         llvm::zip(node.results, node.origin->getResults()))
      sequence.replace(arrays[array].value, result);
  }
  sequence.finish();
  return count;
}

LogicalResult hlogpu::fuseStepBlocks(Operation *root, StringRef chipOption,
                                     FusionRemarks remarks,
                                     Pass::Statistic &count,
                                     function_ref<void(FusionGraph &)> fuse) {
  FailureOr<Chip> chip = Chip::resolve(root, chipOption);
  if (failed(chip))
    return failure();
  rewriteStepBlocks(root, [&](Block &block) {
    for (Operation &op : block)
      if (awaitsLibraries(&op))
        remarks.declined(op.getLoc(), "hlogpu-use-libraries has yet to choose "
                                      "how this dot or convolution runs");
    FusionGraph graph(block, *chip);
    fuse(graph);
    count += graph.commit(remarks);
  });
  return success();
}

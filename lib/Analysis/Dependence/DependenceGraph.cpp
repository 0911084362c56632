//===- DependenceGraph.cpp - The order that a block must keep -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Dependence/DependenceGraph.h"
#include "HloGpu/Dialect/Effects.h"

#include <queue>

using namespace mlir;
using namespace mlir::hlogpu;

DependenceGraph::DependenceGraph(Block &block) {
  DenseMap<Operation *, StepId> ids;
  for (Operation &op : block.without_terminator()) {
    ids[&op] = nodes.size();
    nodes.push_back({&op});
  }

  auto addEdge = [&](StepId before, StepId after) {
    SmallVectorImpl<StepId> &successors = nodes[before].successors;
    if (!successors.empty() && successors.back() == after)
      return;
    successors.push_back(after);
    nodes[after].predecessors.push_back(before);
  };
  std::optional<StepId> lastEffect;
  for (auto [id, node] : llvm::enumerate(nodes)) {
    for (OpOperand *use : getInputUses(node.op))
      if (auto producer = ids.find(use->get().getDefiningOp());
          producer != ids.end())
        addEdge(producer->second, id);
    if (!hasSideEffects(node.op))
      continue;
    if (lastEffect)
      addEdge(*lastEffect, id);
    lastEffect = id;
  }
}

void DependenceGraph::restoreOrder() const {
  SmallVector<size_t> waiting;
  std::priority_queue<StepId, std::vector<StepId>, std::greater<>> ready;
  for (auto [id, node] : llvm::enumerate(nodes)) {
    waiting.push_back(node.predecessors.size());
    if (node.predecessors.empty())
      ready.push(id);
  }
  while (!ready.empty()) {
    const Node &node = nodes[ready.top()];
    ready.pop();
    node.op->moveBefore(node.op->getBlock()->getTerminator());
    for (StepId successor : node.successors)
      if (--waiting[successor] == 0)
        ready.push(successor);
  }
}

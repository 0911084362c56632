//===- UpdateOrder.cpp - Puts reads before in-place updates ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Heuristics.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace mlir::hlogpu;

using Storage = StepGraph::Storage;

namespace {

/// A step with all that it waits for, or would like to.
struct Waiter {
  SmallVector<const Waiter *, 2> awaited;
};

} // namespace

template <>
struct llvm::GraphTraits<const Waiter *> {
  using NodeRef = const Waiter *;
  using ChildIteratorType = const NodeRef *;

  // NOLINTBEGIN(readability-identifier-naming)
  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef n) { return n->awaited.begin(); }
  static ChildIteratorType child_end(NodeRef n) { return n->awaited.end(); }
  // NOLINTEND(readability-identifier-naming)
};

/// Returns, for each storage, the step that should write over it, or `kNoId`.
static SmallVector<StepId, 0> findUpdaters(const StepGraph &graph) {
  ArrayRef<Storage> storages = graph.getStorages();
  SmallVector<StepId, 0> updaters(storages.size(), kNoId);
  // The first of the run of updates that leads to each storage.
  auto origins = llvm::to_vector<0>(llvm::seq<StorageId>(storages.size()));
  for (auto [id, storage] : llvm::enumerate(storages)) {
    for (const StepGraph::Source &source : storage.sources) {
      if (source.need == Overwrite::Need::Optional || !source.usable ||
          storages[source.storage].returned)
        continue;
      updaters[source.storage] = storage.writer;
      origins[id] = origins[source.storage];
    }
  }
  for (const StepGraph::OutputBuffer &output : graph.getOutputs())
    if (output.initial != kNoId && output.final != kNoId &&
        storages[output.final].owned && updaters[output.initial] == kNoId)
      updaters[output.initial] = storages[origins[output.final]].writer;
  return updaters;
}

/// Returns a place for each step in an order that grants every wish on no
/// cycle. Steps on one cycle keep their present order.
static SmallVector<unsigned, 0>
rankSteps(const StepGraph &graph, ArrayRef<std::pair<StepId, StepId>> wishes) {
  SmallVector<Waiter, 0> waiters(graph.getSteps().size());
  Waiter root;
  for (auto [step, waiter] : llvm::zip_equal(graph.getSteps(), waiters)) {
    root.awaited.push_back(&waiter);
    for (StepId predecessor : step.predecessors)
      waiter.awaited.push_back(&waiters[predecessor]);
  }
  for (auto [reader, updater] : wishes)
    waiters[updater].awaited.push_back(&waiters[reader]);

  StepOrder order;
  for (auto cycle = llvm::scc_begin<const Waiter *>(&root);
       cycle->front() != &root; ++cycle) {
    for (const Waiter *waiter : *cycle)
      order.push_back(waiter - waiters.begin());
    llvm::sort(MutableArrayRef(order).take_back(cycle->size()));
  }
  return getPositions(order);
}

StepGraph hlogpu::orderReadsBeforeUpdates(StepGraph graph) {
  SmallVector<std::pair<StepId, StepId>> wishes;
  for (auto [storage, updater] :
       llvm::zip_equal(graph.getStorages(), findUpdaters(graph)))
    for (StepId reader : storage.readers)
      if (updater != kNoId && reader != updater)
        wishes.emplace_back(reader, updater);
  if (wishes.empty())
    return graph;

  SmallVector<unsigned, 0> ranks = rankSteps(graph, wishes);
  for (auto [reader, updater] : wishes)
    if (ranks[reader] < ranks[updater])
      graph.addDependence(reader, updater);
  return graph;
}

//===- KernelMerger.cpp - Merges kernels that share an array --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "KernelMerger.h"

using namespace mlir;
using namespace mlir::hlogpu;

using NodeId = FusionGraph::NodeId;

/// These bound the work on a kernel, however many neighbours it has.
static constexpr size_t kMaxSharedInputs = 16;
static constexpr size_t kMaxSiblingsPerInput = 4;
static constexpr size_t kMaxReadersScanned = 64;
static constexpr int kMaxSweeps = 4;

/// A trial takes time in proportion to the kernels' sizes, so a kernel rests
/// after this many until the next sweep. A long chain then grows as a tree.
static constexpr unsigned kMaxTrialsPerSweep = 16;

/// More streams than this would not all find room in registers.
static constexpr size_t kMaxResults = 24;

/// Siblings share too little if the array is this much smaller than their work.
/// A pack then saves the launch as well, and lets them share code.
static constexpr int64_t kMinSharedFraction = 8;
static constexpr size_t kMaxWaitingReaders = 8;

/// Merging two kernels with fewer elements than this saves little but a launch.
static constexpr int64_t kLargeWorkSize = 1 << 18;

static int64_t getWorkSize(const FusionGraph &graph, NodeId id) {
  const FusionGraph::Node &node = graph.getNode(id);
  if (node.shape.isMap())
    return getNumElements(graph.getArray(node.results.front()).value);
  return node.shape.view.getNumInputs();
}

static bool canHaveMoreResults(const FusionGraph::Node &node) {
  return node.isKernel() && !node.shape.hasHero();
}

bool KernelMerger::isStitch(NodeId earlier, NodeId later) const {
  const FusionGraph::Node &first = graph.getNode(earlier);
  const FusionGraph::Node &second = graph.getNode(later);
  if (!first.shape.reducesRows())
    return first.shape.reducesColumns() && second.shape.reducesRows();
  if (second.shape.reducesColumns())
    return true;
  int64_t rows = first.shape.view.getNumResults();
  return getWorkSize(graph, later) > rows &&
         llvm::any_of(first.results, [&](ArrayId result) {
           return second.inputs.count(result) &&
                  getNumElements(graph.getArray(result).value) == rows;
         });
}

/// Returns the kernels that `node` might merge with: producers and then
/// siblings, each by falling size of the shared array.
SmallVector<NodeId> KernelMerger::findPartners(NodeId node) const {
  auto getBytes = [&](ArrayId id) {
    return getByteSize(graph.getArray(id).value);
  };
  SmallVector<ArrayId> inputs = llvm::to_vector(graph.getNode(node).inputs);
  llvm::stable_sort(
      inputs, [&](ArrayId a, ArrayId b) { return getBytes(a) > getBytes(b); });
  inputs.truncate(std::min(inputs.size(), kMaxSharedInputs));

  llvm::SmallSetVector<NodeId, 8> partners;
  auto add = [&](NodeId other) {
    return other != FusionGraph::kNone &&
           canHaveMoreResults(graph.getNode(other)) && partners.insert(other);
  };
  auto isSlight = [&](const FusionGraph::Array &array) {
    int64_t size = getNumElements(array.value);
    return size <= 1 || size * kMinSharedFraction < getWorkSize(graph, node);
  };
  // Many kernels should not wait for this one only to get a few values.
  for (ArrayId input : inputs)
    if (const FusionGraph::Array &array = graph.getArray(input);
        !isSlight(array) || array.readers.size() <= kMaxWaitingReaders)
      add(array.writer);
  for (ArrayId input : inputs) {
    const FusionGraph::Array &array = graph.getArray(input);
    if (isSlight(array))
      continue;
    // Each pair is found from its later node.
    auto reader = array.readers.find(node);
    size_t scanned = 0, found = 0;
    while (reader != array.readers.begin() && scanned++ < kMaxReadersScanned &&
           found < kMaxSiblingsPerInput)
      found += add(*--reader);
  }
  return partners.takeVector();
}

/// Returns the results of `a` and `b` that a third step reads.
SmallVector<FusionGraph::ArrayId>
KernelMerger::getMergedResults(NodeId a, NodeId b) const {
  auto isThird = [&](NodeId reader) { return reader != a && reader != b; };
  SmallVector<ArrayId> results;
  for (NodeId node : {a, b})
    for (ArrayId result : graph.getNode(node).results)
      if (llvm::any_of(graph.getArray(result).readers, isThird))
        results.push_back(result);
  llvm::sort(results);
  return results;
}

/// Returns why `a` and `b` cannot merge, if that shows without a search.
StringRef KernelMerger::findObstacle(NodeId a, NodeId b) const {
  if (StringRef objection = findObjection(a, b); !objection.empty())
    return objection;
  auto isPopularScalar = [&](ArrayId result) {
    const FusionGraph::Array &array = graph.getArray(result);
    return array.readers.size() > kMaxWaitingReaders &&
           array.readers.count(b) && getNumElements(array.value) == 1;
  };
  if (llvm::any_of(graph.getNode(a).results, isPopularScalar) &&
      getNumElements(graph.getArray(graph.getNode(b).results.front()).value) >
          1)
    return "the producer is a scalar with a high fan-out";
  if (graph.exceedsSize(a, b, maxOps))
    return "the kernel would have too many ops";
  if (graph.endsInUpdate(a) || graph.endsInUpdate(b) ||
      graph.breaksUpdate(a, b))
    return "an update would no longer work in place";
  return {};
}

FailureOr<NodeId> KernelMerger::tryMerging(NodeId a, NodeId b,
                                           StringRef &reason) {
  auto decline = [&](StringRef why) {
    reason = why;
    return failure();
  };
  if (StringRef obstacle = findObstacle(a, b); !obstacle.empty())
    return decline(obstacle);
  SmallVector<ArrayId> results = getMergedResults(a, b);
  if (results.size() > kMaxResults)
    return decline("the kernel would have too many results");

  using Verdict = TopologicalOrder::Merge::Verdict;
  TopologicalOrder::Merge merge = graph.getOrder().planMerge(graph, a, b);
  if (merge.verdict == Verdict::Cycle)
    return decline("merging would make a cycle");
  if (merge.verdict == Verdict::TooFar)
    return decline("the kernels are too far apart to rule out a cycle");

  ++trials[a];
  ++trials[b];
  FailureOr<FusionGraph::Union> kernel = graph.unite(a, b, results, reason);
  if (failed(kernel))
    return failure();
  if (failed(checkExactDuplication(kernel->model->getDemand(), duplication)))
    return decline("an op would exceed the duplication limit");
  KernelCost cost = kernel->model->getCost();
  if (cost.registers > kMaxMergedRegisters)
    return decline("the kernel would need too many registers");
  if (cost.seconds >= graph.getSeconds(a) + graph.getSeconds(b))
    return decline("one kernel would be no faster than the two");
  return graph.merge(merge, std::move(*kernel));
}

/// Merges `node` with its first suitable partner, and returns the merged node.
FailureOr<NodeId> KernelMerger::mergeWithPartner(NodeId node,
                                                 int64_t minWorkSize) {
  for (NodeId partner : findPartners(node)) {
    NodeId earlier = partner, later = node;
    if (graph.getOrder().getPosition(later) <
        graph.getOrder().getPosition(earlier))
      std::swap(earlier, later);
    auto *refusal = refusals.find({earlier, later});
    if (refusal != refusals.end() &&
        std::max(graph.getNode(earlier).version,
                 graph.getNode(later).version) <= refusal->second.time)
      continue;
    if (!isCandidate(earlier, later) ||
        std::max(getWorkSize(graph, earlier), getWorkSize(graph, later)) <
            minWorkSize)
      continue;
    if (std::max(trials[node], trials[partner]) >= kMaxTrialsPerSweep) {
      isUnfinished = true;
      continue;
    }
    StringRef reason;
    if (FailureOr<NodeId> merged = tryMerging(earlier, later, reason);
        succeeded(merged)) {
      trials[*merged] = std::max(trials[node], trials[partner]);
      isUnfinished = true;
      return merged;
    }
    refusals[{earlier, later}] = {graph.getTime(), reason};
  }
  return failure();
}

/// Merges the pairs of which one works on `minWorkSize` elements or more.
void KernelMerger::mergeAll(int64_t minWorkSize) {
  isUnfinished = true;
  for (int sweep = 0; sweep < kMaxSweeps && std::exchange(isUnfinished, false);
       ++sweep) {
    trials.assign(graph.getNumNodes(), 0);
    for (NodeId id : graph.getSortedNodes()) {
      FailureOr<NodeId> node = id;
      while (succeeded(node) && canHaveMoreResults(graph.getNode(*node)))
        node = mergeWithPartner(*node, minWorkSize);
    }
  }
}

void KernelMerger::run(FusionRemarks remarks) {
  // Any merge can close a path that rules out another, so those that save
  // traffic go before those that save a launch.
  mergeAll(kLargeWorkSize);
  mergeAll(/*minWorkSize=*/0);
  for (const auto &[pair, refusal] : refusals)
    if (graph.getNode(pair.first).isKernel() &&
        graph.getNode(pair.second).isKernel())
      remarks.declined(graph.getLoc(pair.second), refusal.reason,
                       graph.getLoc(pair.first));
}

//===- Reachability.cpp - Which nodes of a graph can merge ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Dependence/Reachability.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::hlogpu;

using Verdict = TopologicalOrder::Merge::Verdict;

/// Collects the nodes between `from` and `to` that paths from `from` reach,
/// going along the edges or against them, whichever leads towards `to`.
Verdict TopologicalOrder::search(const Dag &graph, unsigned from, unsigned to,
                                 SmallVectorImpl<unsigned> &found) const {
  bool forwards = positions[from] < positions[to];
  Verdict verdict = Verdict::Possible;
  llvm::SmallDenseSet<unsigned, 16> seen;
  SmallVector<unsigned> stack{from};
  unsigned edges = 0, node = from;
  auto visit = [&](unsigned next) {
    if (++edges > kSearchLimit)
      verdict = Verdict::TooFar;
    if (next == to && node != from)
      verdict = Verdict::Cycle;
    bool isBetween =
        next != to && (positions[next] < positions[to]) == forwards;
    if (isBetween && seen.insert(next).second) {
      found.push_back(next);
      stack.push_back(next);
    }
    return verdict == Verdict::Possible;
  };
  while (verdict == Verdict::Possible && !stack.empty()) {
    node = stack.pop_back_val();
    if (forwards)
      graph.visitSuccessors(node, visit);
    else
      graph.visitPredecessors(node, visit);
  }
  return verdict;
}

TopologicalOrder::Merge
TopologicalOrder::planMerge(const Dag &graph, unsigned a, unsigned b) const {
  if (positions[b] < positions[a])
    std::swap(a, b);
  Merge merge{Verdict::Possible, a, b};
  Verdict backwards = search(graph, b, a, merge.ancestors);
  if (backwards == Verdict::Cycle)
    return {backwards, a, b};
  // With no ancestor in between, the merged node takes the earlier place.
  if (backwards == Verdict::Possible && merge.ancestors.empty())
    return merge;

  merge.verdict = search(graph, a, b, merge.descendants);
  // With no descendant in between, it takes the later one.
  if (merge.verdict == Verdict::Possible && merge.descendants.empty())
    return {Verdict::Possible, a, b, /*takesLaterPlace=*/true};
  if (merge.verdict == Verdict::Possible)
    merge.verdict = backwards;
  return merge;
}

void TopologicalOrder::apply(const Merge &merge, unsigned survivor) {
  assert(merge.verdict == Verdict::Possible && "the nodes cannot merge");
  auto isEarlier = [&](unsigned a, unsigned b) {
    return positions[a] < positions[b];
  };
  SmallVector<unsigned> ancestors = merge.ancestors;
  SmallVector<unsigned> descendants = merge.descendants;
  llvm::sort(ancestors, isEarlier);
  llvm::sort(descendants, isEarlier);

  SmallVector<unsigned> places{positions[merge.earlier],
                               positions[merge.later]};
  for (unsigned node : llvm::concat<unsigned>(ancestors, descendants))
    places.push_back(positions[node]);
  llvm::sort(places);

  for (auto [node, place] : llvm::zip(ancestors, places))
    positions[node] = place;
  for (auto [node, place] :
       llvm::zip(llvm::reverse(descendants), llvm::reverse(places)))
    positions[node] = place;
  positions[survivor] = places[ancestors.size() + merge.takesLaterPlace];
}

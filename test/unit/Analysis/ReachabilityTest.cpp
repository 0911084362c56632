//===- ReachabilityTest.cpp - Merges in random graphs ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Dependence/Reachability.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

using namespace mlir;
using namespace mlir::hlogpu;

using Verdict = TopologicalOrder::Merge::Verdict;

namespace {

struct EdgeList : Dag {
  bool visitPredecessors(unsigned node, Visitor visit) const override {
    return llvm::all_of(edges, [&](std::pair<unsigned, unsigned> edge) {
      return edge.second != node || visit(edge.first);
    });
  }
  bool visitSuccessors(unsigned node, Visitor visit) const override {
    return llvm::all_of(edges, [&](std::pair<unsigned, unsigned> edge) {
      return edge.first != node || visit(edge.second);
    });
  }

  /// Returns whether a path of two edges or more leads from `from` to `to`.
  bool hasDetour(unsigned from, unsigned to) const {
    std::set<unsigned> reached;
    for (size_t known = ~size_t(0);
         std::exchange(known, reached.size()) != reached.size();)
      for (auto [source, target] : edges)
        if (reached.count(source) || (source == from && target != to))
          reached.insert(target);
    return reached.count(to);
  }

  void contract(unsigned survivor, unsigned other) {
    auto rename = [&](unsigned node) {
      return node == other ? survivor : node;
    };
    for (auto [source, target] : std::exchange(edges, {}))
      if (rename(source) != rename(target))
        edges.emplace(rename(source), rename(target));
  }

  std::set<std::pair<unsigned, unsigned>> edges;
};

} // namespace

TEST(TopologicalOrder, FindsExactlyTheCyclesAndStaysValid) {
  constexpr unsigned numNodes = 24;
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    EdgeList graph;
    TopologicalOrder order;
    SmallVector<unsigned> nodes;
    for (unsigned node = 0; node < numNodes; ++node) {
      order.addNode();
      nodes.push_back(node);
      for (unsigned i = node ? random() % 3 : 0; i > 0; --i)
        graph.edges.emplace(random() % node, node);
    }

    for (int attempt = 0; attempt < 40; ++attempt) {
      unsigned a = nodes[random() % nodes.size()];
      unsigned b = nodes[random() % nodes.size()];
      if (a == b)
        continue;
      TopologicalOrder::Merge merge = order.planMerge(graph, a, b);
      bool isCycle = graph.hasDetour(a, b) || graph.hasDetour(b, a);
      ASSERT_EQ(merge.verdict, isCycle ? Verdict::Cycle : Verdict::Possible);
      if (isCycle)
        continue;
      order.apply(merge, a);
      graph.contract(a, b);
      llvm::erase(nodes, b);

      std::set<unsigned> positions;
      for (unsigned node : nodes)
        ASSERT_TRUE(positions.insert(order.getPosition(node)).second);
      for (auto [source, target] : graph.edges)
        ASSERT_LT(order.getPosition(source), order.getPosition(target));
    }
  }
}

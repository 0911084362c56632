//===- SingleRows.h - Many small reductions ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_FUSION_SINGLEROWS_H
#define HLOGPU_LIB_TRANSFORMS_FUSION_SINGLEROWS_H

#include "FusionGraph.h"

namespace mlir::hlogpu {

/// Finds the reductions of a single row that have many others beside them. In a
/// pack they share a launch and their code, and each has its own block.
class SingleRows {
public:
  using NodeId = FusionGraph::NodeId;

  explicit SingleRows(const FusionGraph &graph)
      : graph(graph), depths(graph.getNumNodes()) {
    for (NodeId node : graph.getSortedNodes()) {
      graph.visitPredecessors(node, [&](NodeId predecessor) {
        depths[node] = std::max(depths[node], depths[predecessor] + 1);
        return true;
      });
      countAtDepth[depths[node]] += reducesSingleRow(node);
    }
  }

  bool isOneOfMany(NodeId node) const {
    return reducesSingleRow(node) && countAtDepth.lookup(depths[node]) >= kMany;
  }

  static constexpr StringLiteral kReason =
      "the reduction is one of many alike, which are left to horizontal fusion";

private:
  static constexpr unsigned kMany = 16;

  bool reducesSingleRow(NodeId id) const {
    const FusionGraph::Node &node = graph.getNode(id);
    return node.isKernel() && node.shape.reducesRows() &&
           node.shape.view.getNumResults() == 1;
  }

  const FusionGraph &graph;
  /// The length of the longest path to each node. Nodes of one depth are
  /// independent.
  SmallVector<unsigned> depths;
  DenseMap<unsigned, unsigned> countAtDepth;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_FUSION_SINGLEROWS_H

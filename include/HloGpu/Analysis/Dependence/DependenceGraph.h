//===- DependenceGraph.h - The order that a block must keep -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_DEPENDENCE_DEPENDENCEGRAPH_H
#define HLOGPU_ANALYSIS_DEPENDENCE_DEPENDENCEGRAPH_H

#include "mlir/IR/Block.h"

namespace mlir::hlogpu {

/// The number of an op in its block.
using StepId = unsigned;

/// The steps of a graph, in the order in which they run.
using StepOrder = SmallVector<StepId, 0>;

/// The ops of a block but its terminator, and what each must follow: the ops
/// that define its inputs, also those that its regions capture, and the last op
/// before it with side effects if it has any itself. Any order that respects
/// the edges computes the same, unless buffers are assigned.
class DependenceGraph {
public:
  struct Node {
    Operation *op = nullptr;
    /// An edge may be listed several times.
    SmallVector<StepId, 2> predecessors, successors;
  };

  /// Nodes are numbered in the block's order, in which a use may precede its
  /// definition.
  explicit DependenceGraph(Block &block);

  ArrayRef<Node> getNodes() const { return nodes; }

  /// Moves each op of the block down until it follows its predecessors, and no
  /// further.
  void restoreOrder() const;

private:
  SmallVector<Node, 0> nodes;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_DEPENDENCE_DEPENDENCEGRAPH_H

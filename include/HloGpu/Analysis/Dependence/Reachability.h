//===- Reachability.h - Which nodes of a graph can merge --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_DEPENDENCE_REACHABILITY_H
#define HLOGPU_ANALYSIS_DEPENDENCE_REACHABILITY_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::hlogpu {

/// A directed acyclic graph whose nodes are numbered from 0.
class Dag {
public:
  /// Returns false to end the visit.
  using Visitor = function_ref<bool(unsigned)>;

  virtual ~Dag() = default;

  /// These visit a node's neighbours, perhaps repeatedly, and return whether
  /// they reached the end.
  virtual bool visitPredecessors(unsigned node, Visitor visit) const = 0;
  virtual bool visitSuccessors(unsigned node, Visitor visit) const = 0;
};

/// A topological order that stays valid while nodes merge. A path between two
/// nodes can only lead through those that the order has between them, which
/// keeps searches short.
class TopologicalOrder {
public:
  /// How two nodes can become one.
  struct Merge {
    enum class Verdict {
      Possible,
      /// A path through a third node joins the two.
      Cycle,
      /// The search was given up.
      TooFar,
    };
    Verdict verdict;
    unsigned earlier, later;
    bool takesLaterPlace = false;
    /// The nodes between the two that must move before, and after, the merged
    /// node.
    SmallVector<unsigned> ancestors = {}, descendants = {};
  };

  /// The most edges that one search follows.
  static constexpr unsigned kSearchLimit = 4096;

  /// Appends a node, which must come after all its predecessors.
  void addNode() { positions.push_back(positions.size()); }

  unsigned getPosition(unsigned node) const { return positions[node]; }

  /// Finds out whether `a` and `b` can merge.
  Merge planMerge(const Dag &graph, unsigned a, unsigned b) const;

  /// Reorders for a possible `merge`, in which `survivor` stands for both.
  void apply(const Merge &merge, unsigned survivor);

private:
  Merge::Verdict search(const Dag &graph, unsigned from, unsigned to,
                        SmallVectorImpl<unsigned> &found) const;

  SmallVector<unsigned, 0> positions;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_DEPENDENCE_REACHABILITY_H

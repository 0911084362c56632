//===- Traversal.h - Walks a step graph from either end ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_SCHEDULING_TRAVERSAL_H
#define HLOGPU_LIB_TRANSFORMS_SCHEDULING_TRAVERSAL_H

#include "HloGpu/Analysis/Memory/StepGraph.h"

namespace mlir::hlogpu {

enum class Way { Forward, Backward };

/// Builds an order step by step from one end, and says which steps may be next.
class Traversal {
public:
  Traversal(const StepGraph &graph, Way way) : graph(graph), way(way) {
    order.reserve(graph.getSteps().size());
    for (const StepGraph::Step &step : graph.getSteps())
      waits.push_back(way == Way::Forward ? step.predecessors.size()
                                          : step.successors.size());
  }

  /// Returns whether `step` may be next.
  bool isReady(StepId step) const { return waits[step] == 0; }

  /// Makes `step` the next, and calls `onReady` for each step that this frees.
  void take(StepId step, function_ref<void(StepId)> onReady) {
    assert(isReady(step) && "an order must respect dependences");
    order.push_back(step);
    waits[step] = kNoId;
    const StepGraph::Step &taken = graph.getSteps()[step];
    for (StepId next :
         way == Way::Forward ? taken.successors : taken.predecessors)
      if (--waits[next] == 0)
        onReady(next);
  }

  /// Returns the steps in the order in which they run.
  StepOrder finish() {
    assert(order.size() == waits.size() && "an order must have every step");
    if (way == Way::Backward)
      std::reverse(order.begin(), order.end());
    return std::move(order);
  }

private:
  const StepGraph &graph;
  Way way;
  /// How many steps each one still waits for, or `kNoId` once it is taken.
  SmallVector<unsigned, 0> waits;
  StepOrder order;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_SCHEDULING_TRAVERSAL_H

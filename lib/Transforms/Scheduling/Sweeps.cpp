//===- Sweeps.cpp - Moves steps as early or late as they go ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sweeps.h"

#include "HloGpu/Dialect/Program.h"

#include <queue>

using namespace mlir;
using namespace mlir::hlogpu;

StepOrder hlogpu::sweep(const StepGraph &graph, ArrayRef<StepId> order, Way way,
                        ArrayRef<Pull> pulls) {
  StepOrder sequence(order);
  if (way == Way::Backward)
    std::reverse(sequence.begin(), sequence.end());
  SmallVector<unsigned, 0> positions = getPositions(sequence);

  // Steps that are pulled equally to one place keep their order.
  std::priority_queue<std::pair<Pull, unsigned>> pulled;
  auto onReady = [&](StepId step) {
    if (pulls[step] != Pull::None)
      pulled.emplace(pulls[step], ~positions[step]);
  };
  Traversal traversal(graph, way);
  auto takePulled = [&] {
    while (!pulled.empty()) {
      StepId step = sequence[~pulled.top().second];
      pulled.pop();
      traversal.take(step, onReady);
    }
  };

  for (StepId step : sequence)
    if (traversal.isReady(step))
      onReady(step);
  takePulled();
  for (StepId step : sequence) {
    if (pulls[step] != Pull::None)
      continue;
    traversal.take(step, onReady);
    takePulled();
  }
  return traversal.finish();
}

static Placement getPlacement(Operation *op, bool moveCollectives) {
  if (auto call = dyn_cast<CustomCallOp>(op))
    return call.getSchedule();
  if (!moveCollectives)
    return Placement::Any;
  if (getDone(op))
    return Placement::Earliest;
  return isa<DoneOp>(op) ? Placement::Latest : Placement::Any;
}

/// Returns the pulls of the sweep for `placement`, or none if it moves nothing.
static SmallVector<Pull, 0>
getPulls(const StepGraph &graph, Placement placement, bool moveCollectives) {
  SmallVector<Pull, 0> pulls;
  for (const StepGraph::Step &step : graph.getSteps()) {
    Operation *op = step.op;
    bool isAnchored = placement == Placement::Earliest
                          ? op->getNumOperands() != 0
                          : !op->use_empty();
    if (isAnchored && getPlacement(op, moveCollectives) == placement)
      pulls.push_back(Pull::Strong);
    else // An op that runs no code must hold no other in place.
      pulls.push_back(isFreeStep(op) ? Pull::Weak : Pull::None);
  }
  if (!llvm::is_contained(pulls, Pull::Strong))
    pulls.clear();
  return pulls;
}

Sweeps::Sweeps(const StepGraph &graph, bool moveCollectives)
    : graph(graph),
      early(getPulls(graph, Placement::Earliest, moveCollectives)),
      late(getPulls(graph, Placement::Latest, moveCollectives)) {}

StepOrder Sweeps::apply(StepOrder order) const {
  if (!early.empty())
    order = sweep(graph, order, Way::Forward, early);
  if (!late.empty())
    order = sweep(graph, order, Way::Backward, late);
  return order;
}

StepOrder hlogpu::attachControlEdges(const StepGraph &graph,
                                     ArrayRef<StepId> order) {
  SmallVector<Pull, 0> pulls;
  for (const StepGraph::Step &step : graph.getSteps())
    pulls.push_back(isa<AfterOp>(step.op) ? Pull::Weak : Pull::None);
  return sweep(graph, order, Way::Backward, pulls);
}

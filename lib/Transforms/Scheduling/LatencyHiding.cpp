//===- LatencyHiding.cpp - Puts work between starts and dones -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The sweeps can only widen the gap that an order leaves between a start and
// the first user of its result, and an order made for memory leaves none. Here
// the order is replayed against the cost model, and a `done` that would stall
// lets other ready steps go first.
//
//===----------------------------------------------------------------------===//

#include "LatencyHiding.h"

#include "HloGpu/Kernels/CostModel.h"
#include "HloGpu/Kernels/Overlap.h"

#include <deque>
#include <queue>

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns `order` with the starts, and all that they wait for, in front.
static StepOrder putStartsFirst(const StepGraph &graph, StepOrder order) {
  SmallVector<bool, 0> urgent(order.size());
  for (StepId id : llvm::reverse(order)) {
    const StepGraph::Step &step = graph.getSteps()[id];
    if (step.done != kNoId)
      urgent[id] = true;
    if (urgent[id])
      for (StepId predecessor : step.predecessors)
        urgent[predecessor] = true;
  }
  std::stable_partition(order.begin(), order.end(),
                        [&](StepId step) { return urgent[step]; });
  return order;
}

/// Follows `preferred`, but holds a `done` back while more than `tolerated` of
/// its exchange remains and there is other work.
static StepOrder replay(const StepGraph &graph, ArrayRef<StepId> preferred,
                        ArrayRef<double> seconds, double tolerated) {
  SmallVector<unsigned, 0> positions = getPositions(preferred);
  // Starts go at once, as the early sweep will have it.
  std::priority_queue<std::pair<bool, unsigned>> ready;
  // Exchanges end in the order in which they start.
  std::deque<StepId> dones;
  auto enqueue = [&](StepId step) {
    ready.emplace(graph.getSteps()[step].done != kNoId, ~positions[step]);
  };
  auto onReady = [&](StepId step) {
    if (isa<DoneOp>(graph.getSteps()[step].op))
      dones.push_back(step);
    else
      enqueue(step);
  };

  Traversal traversal(graph, Way::Forward);
  Timeline timeline;
  for (StepId step : preferred)
    if (traversal.isReady(step))
      onReady(step);
  while (!ready.empty() || !dones.empty()) {
    while (!dones.empty() &&
           (ready.empty() ||
            timeline.getRemainingShare(graph.getSteps()[dones.front()].op) <=
                tolerated)) {
      enqueue(dones.front());
      dones.pop_front();
    }
    StepId step = preferred[~ready.top().second];
    ready.pop();
    timeline.run(graph.getSteps()[step].op, seconds[step]);
    traversal.take(step, onReady);
  }
  return traversal.finish();
}

static double getStall(const StepGraph &graph, ArrayRef<StepId> order,
                       ArrayRef<double> seconds) {
  Timeline timeline;
  for (StepId step : order)
    timeline.run(graph.getSteps()[step].op, seconds[step]);
  return timeline.getExposedSeconds();
}

Schedule hlogpu::hideLatency(const StepGraph &graph, const StepGraph &guide,
                             const Sweeps &sweeps, Schedule schedule,
                             int64_t arenaLimit, const Chip &chip) {
  SmallVector<double, 0> seconds;
  for (const StepGraph::Step &step : graph.getSteps())
    seconds.push_back(getModelledSeconds(step.op, chip));

  double leastStall = getStall(graph, schedule.order, seconds);
  int64_t copiedBytes = schedule.copiedBytes;
  for (const StepOrder &preferred :
       {StepOrder(schedule.order), putStartsFirst(graph, schedule.order)}) {
    for (double tolerated : {0.0, 0.5, 0.75, 0.9}) {
      StepOrder order =
          sweeps.apply(replay(guide, preferred, seconds, tolerated));
      // A gain within rounding is none.
      double stall = getStall(graph, order, seconds);
      if (stall >= leastStall * 0.999)
        continue;
      Schedule other = Schedule::measure(graph, std::move(order));
      if (other.copiedBytes > copiedBytes || other.arenaBytes > arenaLimit)
        continue;
      schedule = std::move(other);
      leastStall = stall;
    }
  }
  return schedule;
}

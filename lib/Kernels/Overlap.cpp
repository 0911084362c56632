//===- Overlap.cpp - How long collectives stall a program -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Overlap.h"

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/CostModel.h"

using namespace mlir;
using namespace mlir::hlogpu;

Timeline::Exchange Timeline::getExchange(Operation *done) const {
  if (done->getNumOperands() == 0)
    return {};
  return started.lookup(done->getOperand(0).getDefiningOp());
}

void Timeline::waitUntil(double time) {
  exposed += std::max(time - now, 0.0);
  now = std::max(now, time);
}

void Timeline::run(Operation *step, double seconds) {
  if (isa<DoneOp>(step))
    return waitUntil(getExchange(step).end);
  if (!isa<CollectiveOpInterface>(step)) {
    now += seconds;
    return;
  }
  linkFree = std::max(now, linkFree) + seconds;
  if (getDone(step))
    started[step] = {now, linkFree};
  else
    waitUntil(linkFree);
}

double Timeline::getRemainingShare(Operation *done) const {
  Exchange exchange = getExchange(done);
  if (now >= exchange.end)
    return 0;
  return (exchange.end - now) / (exchange.end - exchange.begin);
}

double hlogpu::getExposedSeconds(Block &block, const Chip &chip) {
  auto findCollective = [](CollectiveOpInterface) {
    return WalkResult::interrupt();
  };
  if (!block.walk(findCollective).wasInterrupted())
    return 0;

  Timeline timeline;
  double inRegions = 0;
  for (Operation &step : block.without_terminator()) {
    timeline.run(&step, getModelledSeconds(&step, chip));
    if (auto loop = dyn_cast<WhileOp>(step)) {
      if (!loop.getTripCount())
        inRegions += getExposedSeconds(loop.getCondition().front(), chip);
      inRegions += loop.getTripCount().value_or(1) *
                   getExposedSeconds(loop.getBody().front(), chip);
    } else if (isa<ConditionalOp>(step)) {
      double worst = 0;
      for (Region &branch : step.getRegions())
        worst = std::max(worst, getExposedSeconds(branch.front(), chip));
      inRegions += worst;
    }
  }
  return timeline.getExposedSeconds() + inRegions;
}

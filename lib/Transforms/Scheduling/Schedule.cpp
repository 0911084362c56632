//===- Schedule.cpp - Orders blocks for the least memory ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Heuristics.h"
#include "HloGpu/Analysis/Memory/Lifetimes.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Patterns.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Chip.h"
#include "HloGpu/Transforms/Scheduling/Passes.h"
#include "LatencyHiding.h"
#include "mlir/IR/Remarks.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_SCHEDULEPASS
#include "HloGpu/Transforms/Scheduling/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// With no limit given, overlap may enlarge the arena by an eighth, or by this
/// much if that is more.
static constexpr int64_t kNegligibleBytes = 1 << 20;

namespace {

class SchedulePass : public hlogpu::impl::SchedulePassBase<SchedulePass> {
public:
  using Base::Base;

  void runOnOperation() override;

private:
  SmallVector<Block *> getBlocksToSchedule();
  Schedule choose(const StepGraph &graph, Location loc, int64_t budget,
                  const Chip &target) const;
  int64_t getOverlapLimit(int64_t leastArena) const;

  remark::RemarkOpts getRemarkOptions() const {
    return remark::RemarkOpts::name("schedule").category(getArgument());
  }
};

} // namespace

int64_t SchedulePass::getOverlapLimit(int64_t leastArena) const {
  if (memoryLimit >= 0)
    return std::max<int64_t>(leastArena, memoryLimit);
  return leastArena + std::max(leastArena / 8, kNegligibleBytes);
}

Schedule SchedulePass::choose(const StepGraph &graph, Location loc,
                              int64_t budget, const Chip &target) const {
  StepGraph guide = orderReadsBeforeUpdates(graph);
  SmallVector<StepOrder> guesses = {graph.getBlockOrder()};
  llvm::append_range(guesses, getHeuristicOrders(guide));

  Sweeps sweeps(graph, /*moveCollectives=*/true);
  Schedule schedule = findSchedule(graph, sweeps, guesses, budget);
  if (llvm::all_of(graph.getSteps(), [](const StepGraph::Step &step) {
        return step.done == kNoId;
      }))
    return schedule;

  if (memoryLimit >= 0 && schedule.arenaBytes > memoryLimit) {
    Schedule frugal = findSchedule(
        graph, Sweeps(graph, /*moveCollectives=*/false), guesses, budget);
    if (frugal.arenaBytes < schedule.arenaBytes) {
      remark::missed(loc, getRemarkOptions()) << remark::reason(
          "overlapping the collectives takes {0} bytes, over the limit",
          schedule.arenaBytes);
      return frugal;
    }
  }
  int64_t limit = getOverlapLimit(schedule.arenaBytes);
  return hideLatency(graph, guide, sweeps, std::move(schedule), limit, target);
}

/// Returns inner blocks first, since their memory counts in the outer ones.
SmallVector<Block *> SchedulePass::getBlocksToSchedule() {
  SmallVector<Block *> blocks;
  for (Operation *function : getFunctions(getOperation())) {
    if (hasBuffers(function)) {
      remark::missed(function->getLoc(), getRemarkOptions())
          << remark::reason("the function has buffers already");
      continue;
    }
    carryInvariants(function);
    llvm::append_range(blocks, llvm::reverse(getStepBlocks(function)));
  }
  llvm::erase_if(blocks, [](Block *block) {
    return !llvm::hasNItemsOrMore(block->without_terminator(), 2);
  });
  return blocks;
}

void SchedulePass::runOnOperation() {
  FailureOr<Chip> target = Chip::resolve(getOperation(), chip);
  if (failed(target))
    return signalPassFailure();
  if (pointerSize < 0 || searchBudget < 0) {
    emitError(getOperation()->getLoc(),
              "pointer-size and search-budget must not be negative");
    return signalPassFailure();
  }

  SmallVector<Block *> blocks = getBlocksToSchedule();
  double totalOps = 0;
  for (Block *block : blocks)
    totalOps += block->getOperations().size();

  for (Block *block : blocks) {
    StepGraph graph = buildGraphWithScratch(*block, pointerSize);
    Location loc = block->getParent()->getLoc();
    double share = block->getOperations().size() / totalOps;
    Schedule schedule = choose(graph, loc, share * searchBudget, *target);
    StepOrder order = attachControlEdges(graph, schedule.order);
    numReorderedBlocks += !llvm::is_sorted(order);
    for (StepId step : order)
      graph.getSteps()[step].op->moveBefore(block->getTerminator());
    remark::analysis(loc, getRemarkOptions())
        << remark::metric("arena_bytes", schedule.arenaBytes)
        << remark::metric("copied_bytes", schedule.copiedBytes);
  }
}

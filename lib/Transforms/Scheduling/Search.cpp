//===- Search.cpp - Finds the order that takes least memory ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The search walks from order to order by moving one step, with the steps that
// must go along. Most moves aim at the peak: they delay the writer of a buffer
// that is live there, or hasten its readers. Packing costs far more than
// counting live bytes, so the search first lowers the peak, and goes on by the
// packed arena only if that turns out larger.
//
//===----------------------------------------------------------------------===//

#include "Search.h"

#include "HloGpu/Analysis/Memory/Lifetimes.h"

#include <random>

using namespace mlir;
using namespace mlir::hlogpu;

/// About how many times more it costs to pack an order than to count its bytes.
static constexpr int64_t kPackingCost = 8;

/// How many fixed rules a quick packing tries.
static constexpr unsigned kQuickAttempts = 3;

/// The search ends after this many moves that find no better order.
static constexpr int64_t kMaxFruitlessMoves = 400;

Schedule Schedule::measure(const StepGraph &graph, StepOrder order) {
  Lifetimes lifetimes(graph, order);
  return {std::move(order), lifetimes.getCopiedBytes(),
          lifetimes.layOut(kQuickAttempts).arenaBytes,
          *llvm::max_element(lifetimes.getPressure())};
}

namespace {

enum class Goal { Peak, Arena };

/// An order that the search has looked at.
struct Candidate {
  /// The copied bytes, the arena if that is the goal, and the peak.
  using Cost = std::tuple<int64_t, int64_t, int64_t>;

  StepOrder order;
  Cost cost;
  /// The positions of the steps that run at the peak.
  SmallVector<unsigned> peaks;
  SmallVector<Lifetimes::Chain, 0> chains;
};

class LocalSearch {
public:
  LocalSearch(const StepGraph &graph, const Sweeps &sweeps, Goal goal)
      : graph(graph), sweeps(sweeps), goal(goal) {}

  Candidate evaluate(StepOrder order) const;

  /// Returns the best order found within `evaluations`.
  StepOrder improve(Candidate start, int64_t evaluations);

private:
  unsigned draw(size_t bound) { return random() % bound; }
  StepOrder getNeighbour(const Candidate &candidate);
  const Lifetimes::Chain *drawLiveChain(const Candidate &candidate,
                                        unsigned time);
  void delay(StepOrder &order, unsigned from, unsigned to) const;
  void hasten(StepOrder &order, ArrayRef<StepId> steps, unsigned to) const;

  const StepGraph &graph;
  const Sweeps &sweeps;
  Goal goal;
  /// The standard fixes this engine's numbers, so every build finds one order.
  std::mt19937_64 random;
};

} // namespace

/// Returns a peak that no order beats: each step's operands, or its results,
/// are live together, and so are the returned values.
static int64_t getLeastPeak(const StepGraph &graph) {
  auto sum = [&](ArrayRef<StorageId> ids) {
    int64_t bytes = 0;
    for (StorageId id : ids)
      bytes += graph.getStorages()[id].bytes;
    return bytes;
  };
  int64_t all = 0, initial = 0, final = 0;
  for (const StepGraph::OutputBuffer &output : graph.getOutputs()) {
    all += output.bytes;
    initial += output.initial == kNoId ? 0 : output.bytes;
    final += output.final == kNoId ? 0 : output.bytes;
  }
  int64_t live = std::max(initial, final);
  for (const StepGraph::Step &step : graph.getSteps())
    live = std::max({live, sum(step.reads), sum(step.writes)});
  return live - all;
}

Candidate LocalSearch::evaluate(StepOrder order) const {
  Candidate candidate;
  candidate.order = sweeps.apply(std::move(order));
  Lifetimes lifetimes(graph, candidate.order);
  SmallVector<int64_t, 0> pressure = lifetimes.getPressure();
  int64_t peak = *llvm::max_element(pressure);
  int64_t arena =
      goal == Goal::Arena ? lifetimes.layOut(kQuickAttempts).arenaBytes : 0;
  candidate.cost = {lifetimes.getCopiedBytes(), arena, peak};
  for (auto [position, step] : llvm::enumerate(candidate.order))
    if (pressure[position + 1] == peak &&
        !graph.getSteps()[step].writes.empty())
      candidate.peaks.push_back(position);
  llvm::append_range(candidate.chains, lifetimes.getChains());
  return candidate;
}

/// Moves the step at `from` behind the one at `to`, with all that waits for it.
void LocalSearch::delay(StepOrder &order, unsigned from, unsigned to) const {
  SmallVector<bool, 0> moves(order.size());
  moves[order[from]] = true;
  for (unsigned position = from; position <= to; ++position)
    if (moves[order[position]])
      for (StepId successor : graph.getSteps()[order[position]].successors)
        moves[successor] = true;
  std::stable_partition(order.begin() + from, order.begin() + to + 1,
                        [&](StepId step) { return !moves[step]; });
}

/// Moves `steps` ahead of the one at `to`, with all that they wait for.
void LocalSearch::hasten(StepOrder &order, ArrayRef<StepId> steps,
                         unsigned to) const {
  SmallVector<bool, 0> moves(order.size());
  for (StepId step : steps)
    moves[step] = true;
  for (StepId step : llvm::reverse(ArrayRef(order).drop_front(to)))
    if (moves[step])
      for (StepId predecessor : graph.getSteps()[step].predecessors)
        moves[predecessor] = true;
  std::stable_partition(order.begin() + to, order.end(),
                        [&](StepId step) { return moves[step]; });
}

/// Draws one of the buffers that are live at `time`, each by its size.
const Lifetimes::Chain *LocalSearch::drawLiveChain(const Candidate &candidate,
                                                   unsigned time) {
  const Lifetimes::Chain *drawn = nullptr;
  uint64_t total = 0;
  for (const Lifetimes::Chain &chain : candidate.chains) {
    const LiveRange &liveRange = chain.liveRange;
    bool isPermanent =
        liveRange.first == 0 && liveRange.last > candidate.order.size();
    if (time < liveRange.first || time > liveRange.last ||
        liveRange.bytes == 0 || isPermanent)
      continue;
    total += liveRange.bytes;
    if (random() % total < uint64_t(liveRange.bytes))
      drawn = &chain;
  }
  return drawn;
}

StepOrder LocalSearch::getNeighbour(const Candidate &candidate) {
  StepOrder order = candidate.order;
  unsigned size = order.size();
  const Lifetimes::Chain *chain = nullptr;
  unsigned peak = 0;
  if (!candidate.peaks.empty() && draw(4) != 0) {
    peak = candidate.peaks[draw(candidate.peaks.size())];
    chain = drawLiveChain(candidate, peak + 1);
  }
  if (!chain) {
    unsigned from = draw(size), to = draw(size);
    if (from < to)
      delay(order, from, to);
    else
      hasten(order, candidate.order[from], to);
    return order;
  }

  // Some moves stop at the peak, and the others go farther.
  const LiveRange &liveRange = chain->liveRange;
  bool farther = draw(2);
  if (liveRange.first != 0 && (liveRange.last > size || draw(2))) {
    unsigned room = std::min(liveRange.last, size) - peak;
    delay(order, liveRange.first - 1, peak + (farther ? draw(room) : 0));
  } else {
    unsigned room = peak + 2 - std::max(liveRange.first, 1u);
    hasten(order, graph.getStorages()[chain->tail].readers,
           peak - (farther ? draw(room) : 0));
  }
  return order;
}

StepOrder LocalSearch::improve(Candidate start, int64_t evaluations) {
  // After this many moves without a gain, the walk takes one that is a loss.
  const int64_t patience = 2 * start.order.size();
  int64_t leastPeak = getLeastPeak(graph);
  auto isOptimal = [&](const Candidate::Cost &cost) {
    auto [copied, arena, peak] = cost;
    return copied == 0 &&
           (goal == Goal::Arena ? arena <= std::max<int64_t>(peak, 0)
                                : peak <= leastPeak);
  };

  Candidate best = start, present = std::move(start);
  int64_t bestMove = 0;
  for (int64_t move = 0, idle = 0;
       move < std::min(evaluations, bestMove + kMaxFruitlessMoves) &&
       !isOptimal(best.cost);
       ++move, ++idle) {
    StepOrder order = getNeighbour(present);
    if (order == present.order)
      continue;
    Candidate next = evaluate(std::move(order));
    auto before = std::pair(present.cost, present.peaks.size());
    auto after = std::pair(next.cost, next.peaks.size());
    if (after > before && idle < patience)
      continue;
    if (after != before)
      idle = 0;
    present = std::move(next);
    if (present.cost < best.cost) {
      best = present;
      bestMove = move;
    }
  }
  return std::move(best.order);
}

Schedule hlogpu::findSchedule(const StepGraph &graph, const Sweeps &sweeps,
                              ArrayRef<StepOrder> guesses, int64_t budget) {
  // A small block has few orders, and needs no large budget.
  int64_t size = graph.getSteps().size();
  int64_t evaluations = std::min(budget / size, 4 * size * size);

  LocalSearch byPeak(graph, sweeps, Goal::Peak);
  SmallVector<Candidate, 0> candidates;
  for (const StepOrder &guess : guesses)
    candidates.push_back(byPeak.evaluate(guess));
  auto byCost = [](const Candidate &a, const Candidate &b) {
    return a.cost < b.cost;
  };
  llvm::stable_sort(candidates, byCost);

  Schedule best =
      Schedule::measure(graph, byPeak.improve(candidates.front(), evaluations));
  auto consider = [&](StepOrder order) {
    Schedule other = Schedule::measure(graph, std::move(order));
    if (other.isBetterThan(best))
      best = std::move(other);
  };
  for (Candidate &candidate : candidates) {
    auto [copied, arena, peak] = candidate.cost;
    if (copied == best.copiedBytes && candidate.order != best.order &&
        std::max<int64_t>(peak, 0) < best.arenaBytes)
      consider(std::move(candidate.order));
  }

  if (best.arenaBytes > std::max<int64_t>(best.peakBytes, 0) * 129 / 128 &&
      evaluations >= kPackingCost) {
    LocalSearch byArena(graph, sweeps, Goal::Arena);
    consider(byArena.improve(byArena.evaluate(best.order),
                             evaluations / kPackingCost));
  }
  return best;
}

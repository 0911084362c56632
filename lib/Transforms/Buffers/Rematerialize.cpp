//===- Rematerialize.cpp - Recomputes values to fit a limit ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each round sweeps over a block's time. Wherever the live bytes pass the
// target, it evicts the idle values that save the most bytes per second of
// recomputation. What runs again may itself be evicted in a later round, so
// long chains form only as far as they are needed.
//
//===----------------------------------------------------------------------===//

#include "Assignment.h"
#include "HloGpu/Dialect/Patterns.h"
#include "HloGpu/Kernels/Chip.h"
#include "HloGpu/Transforms/Buffers/Passes.h"
#include "Recomputation.h"
#include "mlir/IR/Remarks.h"

#include <queue>

namespace mlir::hlogpu {
#define GEN_PASS_DEF_REMATERIALIZEPASS
#include "HloGpu/Transforms/Buffers/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr unsigned kMaxRounds = 64;
/// The pass gives up after this many rounds in a row that gain nothing.
static constexpr unsigned kMaxIdleRounds = 6;
static constexpr size_t kValuesInError = 5;

namespace {

/// Chooses the evictions of one round in one block.
class EvictionRound {
public:
  EvictionRound(Block &block, const Chip &chip)
      : chip(chip), graph(buildGraphWithScratch(block)),
        lifetimes(graph, graph.getBlockOrder()),
        pressure(lifetimes.getPressure()), recomputer(graph, lifetimes, chip),
        relief(pressure.size()), roles(graph.getStorages().size()) {}

  int64_t getPeak() const { return *llvm::max_element(pressure); }

  /// Tries to bring the peak down to `target`. Returns whether the IR changed.
  bool run(int64_t target);

private:
  enum class Role : uint8_t { None, Dropped, Kept };

  void offerValuesOf(StepId step);
  int64_t evictUntil(unsigned time, int64_t excess);
  bool claim(const Eviction &eviction);
  bool relieveRegions(const StepGraph::Step &step, int64_t excess) const;
  void eraseDeadSteps() const;

  const Chip &chip;
  StepGraph graph;
  Lifetimes lifetimes;
  SmallVector<int64_t, 0> pressure;
  Recomputer recomputer;

  SmallVector<Eviction, 0> offers, chosen;
  /// The bytes per second of each offer that is open, and its number.
  std::priority_queue<std::pair<double, unsigned>> bestOffers;
  /// How the chosen evictions change the pressure at each time.
  SmallVector<int64_t, 0> relief;
  SmallVector<Role, 0> roles;
};

/// The state of the program after one round, as an error would describe it.
struct Footprint {
  int64_t arenaBytes = std::numeric_limits<int64_t>::max();
  SmallVector<std::tuple<int64_t, Type, Location>> largestValues;
};

struct RematerializePass
    : hlogpu::impl::RematerializePassBase<RematerializePass> {
  using Base::Base;

  void runOnOperation() override;
  LogicalResult fit(func::FuncOp entry, const Chip &target);
};

} // namespace

/// Offers the values that `step` has just read or written.
void EvictionRound::offerValuesOf(StepId step) {
  const StepGraph::Step &done = graph.getSteps()[step];
  DenseSet<Value> offered;
  for (StorageId id : llvm::concat<const StorageId>(done.reads, done.writes)) {
    Value value = graph.getStorages()[id].value;
    if (lifetimes.getEnd(id) <= lifetimes.getTime(step) ||
        offered.contains(value))
      continue;
    std::optional<Recipe> recipe = Recipe::of(value);
    if (!recipe)
      continue;
    offered.insert_range(recipe->results);
    if (auto offer = recomputer.plan(*recipe, lifetimes.getTime(step))) {
      bestOffers.emplace(offer->savedBytes / offer->seconds, offers.size());
      offers.push_back(std::move(*offer));
    }
  }
}

/// Returns false if `eviction` was planned on values that another one changes.
bool EvictionRound::claim(const Eviction &eviction) {
  if (llvm::any_of(eviction.dropped,
                   [&](StorageId id) { return roles[id] != Role::None; }) ||
      llvm::any_of(eviction.kept,
                   [&](StorageId id) { return roles[id] == Role::Dropped; }))
    return false;
  for (StorageId id : eviction.dropped)
    roles[id] = Role::Dropped;
  for (StorageId id : eviction.kept)
    roles[id] = Role::Kept;
  return true;
}

/// Takes the best offers until they save `excess`. Returns what they save.
int64_t EvictionRound::evictUntil(unsigned time, int64_t excess) {
  int64_t saved = 0;
  while (saved < excess && !bestOffers.empty()) {
    Eviction &offer = offers[bestOffers.top().second];
    bestOffers.pop();
    if (offer.needed <= time)
      continue;
    // An offer that must wait for the next round counts already. Otherwise a
    // dearer one would be taken in its place.
    saved += offer.savedBytes;
    relief[offer.needed] += offer.savedBytes;
    if (claim(offer))
      chosen.push_back(std::move(offer));
  }
  return saved;
}

bool EvictionRound::relieveRegions(const StepGraph::Step &step,
                                   int64_t excess) const {
  int64_t room = graph.getStorages()[step.scratch].bytes - excess;
  bool changed = false;
  for (Region &region : step.op->getRegions())
    changed |=
        EvictionRound(region.front(), chip).run(std::max<int64_t>(room, 0));
  return changed;
}

/// Erases what the evictions left unread, such as a producer that in effect
/// has moved.
void EvictionRound::eraseDeadSteps() const {
  for (const StepGraph::Step &step : llvm::reverse(graph.getSteps()))
    if (isOpTriviallyDead(step.op))
      step.op->erase();
}

bool EvictionRound::run(int64_t target) {
  bool changed = false;
  int64_t saved = 0;
  for (auto [id, step] : llvm::enumerate(graph.getSteps())) {
    unsigned time = lifetimes.getTime(id);
    saved -= relief[time];
    saved += evictUntil(time, pressure[time] - saved - target);
    int64_t excess = pressure[time] - saved - target;
    if (excess > 0 && step.scratch != kNoId)
      changed |= relieveRegions(step, excess);
    offerValuesOf(id);
  }
  if (chosen.empty())
    return changed;

  for (const Eviction &eviction : chosen)
    remark::passed(
        eviction.recipes.back().op->getLoc(),
        remark::RemarkOpts::name("recompute").category("hlogpu-rematerialize"))
        << remark::reason("recomputing {0} ops saves {1} bytes",
                          eviction.recipes.size(), eviction.savedBytes);
  recomputer.apply(chosen);
  eraseDeadSteps();
  return true;
}

/// Returns the arena that buffer assignment would give, copies and all.
static int64_t measureArena(func::FuncOp entry) {
  OwningOpRef<func::FuncOp> trial = entry.clone();
  return assignBuffers(*trial).arenaBytes;
}

/// Appends the temporaries that are live when they take the most.
static void findValuesAtPeak(Block &block, Footprint &footprint) {
  StepGraph graph = buildGraphWithScratch(block);
  Lifetimes lifetimes(graph, graph.getBlockOrder());
  SmallVector<int64_t, 0> pressure = lifetimes.getPressure();
  unsigned peak = llvm::max_element(pressure) - pressure.begin();
  for (auto [id, storage] : llvm::enumerate(graph.getStorages())) {
    if (!storage.owned || storage.writer == kNoId ||
        lifetimes.getChains()[lifetimes.getChainOf(id)].output != kNoId ||
        peak < lifetimes.getTime(storage.writer) || peak > lifetimes.getEnd(id))
      continue;
    const StepGraph::Step &writer = graph.getSteps()[storage.writer];
    if (id == writer.scratch) {
      for (Region &region : writer.op->getRegions())
        findValuesAtPeak(region.front(), footprint);
    } else if (storage.value) {
      std::optional<Recipe> recipe = Recipe::of(storage.value);
      footprint.largestValues.emplace_back(
          storage.bytes, storage.value.getType(),
          (recipe ? recipe->op : writer.op)->getLoc());
    }
  }
}

static void reportFailure(func::FuncOp entry, int64_t limit, Footprint least) {
  InFlightDiagnostic error =
      emitError(entry.getLoc(), "the program does not fit the memory limit of ")
      << limit << " bytes: the least that it reached is " << least.arenaBytes;
  llvm::stable_sort(least.largestValues, [](const auto &a, const auto &b) {
    return std::get<int64_t>(a) > std::get<int64_t>(b);
  });
  for (auto [bytes, type, loc] :
       ArrayRef(least.largestValues).take_front(kValuesInError))
    error.attachNote(loc) << "this " << type << " of " << bytes
                          << " bytes is live at the peak";
}

void RematerializePass::runOnOperation() {
  FailureOr<Chip> target = Chip::resolve(getOperation(), chip);
  if (failed(target))
    return signalPassFailure();
  if (memoryLimit < 0)
    return;
  auto functions = getBufferedFunctions(getOperation());
  if (failed(functions) || llvm::any_of(*functions, [&](func::FuncOp function) {
        return failed(fit(function, *target));
      }))
    signalPassFailure();
}

LogicalResult RematerializePass::fit(func::FuncOp entry, const Chip &target) {
  if (IntegerAttr arena =
          HloGpuDialect::ArenaBytesAttrHelper(&getContext()).getAttr(entry)) {
    if (arena.getInt() <= memoryLimit)
      return success();
    return entry.emitOpError(
        "has buffers already; recompute before assigning them");
  }
  carryInvariants(entry);

  Footprint least;
  for (unsigned round = 0, idle = 0; round < kMaxRounds; ++round) {
    int64_t arena = measureArena(entry);
    if (arena <= memoryLimit)
      return success();
    if (arena < least.arenaBytes) {
      least = {arena, {}};
      findValuesAtPeak(entry.front(), least);
      idle = 0;
    } else if (++idle == kMaxIdleRounds) {
      break;
    }
    // Once the live bytes fit, it is holes in the arena that need room.
    EvictionRound evictions(entry.front(), target);
    int64_t peak = evictions.getPeak();
    ++numRounds;
    if (!evictions.run(peak > memoryLimit ? memoryLimit
                                          : peak - (arena - memoryLimit)))
      break;
  }
  reportFailure(entry, memoryLimit, std::move(least));
  return failure();
}

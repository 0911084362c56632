//===- HorizontalFusion.cpp - Joins independent kernels -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each step has a place, at first its position in the block. A forward sweep
// moves each kernel up to the earliest place that holds kernels and is after
// all its predecessors. A backward sweep does the same downwards, with what the
// first has joined. Steps that share a place are independent, and every edge
// leads to a later place, so no cycle can form and none is searched for.
//
//===----------------------------------------------------------------------===//

#include "FusionRemarks.h"
#include "JoinKernels.h"
#include "MemoryProfile.h"
#include "StepConstraints.h"

#include "HloGpu/Analysis/Memory/Lifetimes.h"
#include "HloGpu/Kernels/Chip.h"
#include "HloGpu/Kernels/CostModel.h"
#include "HloGpu/Kernels/KernelCache.h"
#include "HloGpu/Kernels/Product/ProductPlan.h"
#include "HloGpu/Kernels/Scatter/Scatter.h"
#include "HloGpu/Transforms/Fusion/Passes.h"
#include "HloGpu/Transforms/Libraries/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_HORIZONTALFUSIONPASS
#include "HloGpu/Transforms/Fusion/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// A kernel tries this many of the farthest places, and as many of the nearest.
static constexpr size_t kPlacesTried = 3;

/// A kernel of more than this many launches' time stays on its side of each
/// collective: it would delay one, or no longer hide one.
static constexpr double kLaunchesThatOverlap = 4;

/// The concatenated form has code for each member, and slices of all of them.
static constexpr size_t kMaxConcatenated = 32;

/// A rise of the peak that `slack-fraction` allows however low the peak is.
static constexpr int64_t kSmallRise = 256 << 10;

namespace {

/// The steps at one place.
struct Group {
  SmallVector<unsigned, 1> steps;
  /// Equal for kernels that can be joined, and null for other steps.
  Type kind = {};
  PackCost cost = {};
  /// Why the group joined no other.
  StringRef reason = {};
};

class HorizontalFuser {
public:
  /// `getSlack` says by how much a peak may rise.
  HorizontalFuser(Block &block, const Chip &chip, HorizontalForm form,
                  function_ref<int64_t(int64_t)> getSlack);

  /// Returns how many packs or fusions it has made.
  unsigned run(FusionRemarks remarks);

private:
  enum class Direction { Up, Down };

  void describe(unsigned step, PositionSpace &space);
  StringRef findObstacle(StepId step, Operation *kernel,
                         const KernelShape &shape);
  void sweep(Direction direction);
  bool joinAnother(unsigned place, ArrayRef<unsigned> candidates);
  StringRef tryJoining(unsigned from, unsigned to);
  void moveSteps(ArrayRef<unsigned> steps, unsigned to);

  Block &block;
  const Chip &chip;
  HorizontalForm form;
  StepGraph graph;
  std::vector<StepConstraints> constraints;
  MemoryProfile memory;
  int64_t memoryLimit;
  std::vector<Group> groups;
  SmallVector<unsigned, 0> places;
  KernelCache<FailureOr<KernelCost>> costs;
  KernelCache<bool> lacksScores;
};

} // namespace

HorizontalFuser::HorizontalFuser(Block &block, const Chip &chip,
                                 HorizontalForm form,
                                 function_ref<int64_t(int64_t)> getSlack)
    : block(block), chip(chip), form(form), graph(buildGraphWithScratch(block)),
      constraints(getStepConstraints(graph)), memory(graph),
      memoryLimit(memory.getPeak() + getSlack(memory.getPeak())),
      places(llvm::to_vector<0>(llvm::seq<unsigned>(graph.getSteps().size()))) {
  PositionSpace space(block.getParent()->getContext());
  for (unsigned step : places) {
    groups.push_back({{step}});
    describe(step, space);
  }
}

/// Returns whether `kernel` is a scatter that needs no shared memory.
static bool isLightScatter(Operation *kernel, const KernelShape &shape) {
  if (shape.family != KernelFamily::Scatter)
    return false;
  auto fusion = dyn_cast<FusionOp>(kernel);
  std::optional<AtomicPlan> plan =
      AtomicPlan::get(fusion ? getScatter(fusion) : kernel);
  return !plan || !plan->isPrivatized;
}

/// Returns why `kernel`, which is `step` or a member of it, can join no other.
StringRef HorizontalFuser::findObstacle(StepId step, Operation *kernel,
                                        const KernelShape &shape) {
  if (shape.family == KernelFamily::Product && form == HorizontalForm::Packed &&
      kernel == graph.getSteps()[step].op)
    return lacksScores.get(
               kernel,
               [&] {
                 return ProductPlan::get(cast<FusionOp>(kernel)).scores.empty();
               })
               ? ""
               : "an attention-style kernel needs a launch of its own";
  if (auto fusion = dyn_cast<FusionOp>(kernel); fusion && fusion.getTiling())
    return "the fusion has a tiling already";
  if (shape.hasHero() && !isLightScatter(kernel, shape))
    return "a sort, a scan or a privatised scatter needs a launch of its own";
  if (form == HorizontalForm::Packed)
    return {};
  Operation *op = graph.getSteps()[step].op;
  if (!shape.isMap() || isa<PackOp>(op))
    return "only loop kernels can be concatenated";
  // Folding would undo the concatenation, and leave results of several sizes.
  if (op->getNumOperands() == 0)
    return "the kernel has no inputs";
  if (constraints[step].overwrites)
    return "the kernel would no longer work in place";
  if (!llvm::all_equal(llvm::map_range(op->getResults(), getNumElements)))
    return "the kernel's results differ in size";
  return {};
}

/// Fills in the group of `step`, if that is a kernel.
void HorizontalFuser::describe(unsigned step, PositionSpace &space) {
  Operation *op = graph.getSteps()[step].op;
  if (isFreeOp(op) || awaitsLibraries(op) ||
      (!isFusible(op) && !isa<FusionOp, PackOp>(op)) ||
      llvm::all_of(op->getResults(),
                   [](Value result) { return getNumElements(result) == 0; }))
    return;
  SmallVector<Operation *> kernels{op};
  if (auto pack = dyn_cast<PackOp>(op))
    kernels =
        llvm::to_vector_of<Operation *>(pack.getBody().getOps<FusionOp>());

  Group &group = groups[step];
  for (Operation *kernel : kernels) {
    FailureOr<KernelCost> cost =
        costs.get(kernel, [&] { return getKernelCost(space, kernel, chip); });
    group.reason = failed(cost) ? "no single kernel can compute the fusion"
                                : findObstacle(step, kernel, cost->shape);
    if (!group.reason.empty())
      return;
    group.cost += PackCost(*cost, chip);
  }

  SmallVector<Type> elementTypes;
  if (form == HorizontalForm::Concat)
    elementTypes = llvm::map_to_vector(
        op->getResults(), [](Value result) { return getElementType(result); });
  // Product kernels come tiled, and join those whose blocks are as large.
  if (auto fusion = dyn_cast<FusionOp>(op); fusion && fusion.getTiling())
    elementTypes = {IntegerType::get(op->getContext(),
                                     fusion.getTilingAttr().getThreads())};
  group.kind = TupleType::get(op->getContext(), elementTypes);
}

void HorizontalFuser::moveSteps(ArrayRef<unsigned> steps, unsigned to) {
  for (unsigned step : steps)
    memory.move(step, std::exchange(places[step], to), to);
}

/// Moves the group at `from` to `to`, or returns why not.
StringRef HorizontalFuser::tryJoining(unsigned from, unsigned to) {
  Group &guest = groups[from], &host = groups[to];
  if (form == HorizontalForm::Concat &&
      guest.steps.size() + host.steps.size() > kMaxConcatenated)
    return "the fusion would concatenate too many kernels";

  PackCost cost = host.cost;
  cost += guest.cost;
  if (cost.getSeconds() >
      host.cost.getSeconds() + guest.cost.getSeconds() + chip.launchSeconds)
    return "the lost occupancy would cost more than a launch";

  moveSteps(guest.steps, to);
  if (memory.getPeak() > memoryLimit) {
    moveSteps(guest.steps, from);
    return "the peak of live memory would rise";
  }
  host.steps.append(guest.steps);
  host.cost = cost;
  guest = {};
  return {};
}

/// Tries the two ends of `candidates`, which lead towards `place`.
bool HorizontalFuser::joinAnother(unsigned place,
                                  ArrayRef<unsigned> candidates) {
  ArrayRef<unsigned> farthest = candidates.take_front(kPlacesTried);
  ArrayRef<unsigned> nearest =
      candidates.drop_front(farthest.size()).take_back(kPlacesTried);
  for (unsigned candidate : llvm::concat<const unsigned>(farthest, nearest)) {
    StringRef reason = tryJoining(place, candidate);
    if (reason.empty())
      return true;
    groups[place].reason = reason;
  }
  return false;
}

void HorizontalFuser::sweep(Direction direction) {
  bool isUp = direction == Direction::Up;
  // A rank counts places in the order of the sweep. This maps both ways.
  auto flip = [&](int64_t at) { return isUp ? at : groups.size() - 1 - at; };
  DenseMap<Type, SmallVector<unsigned>> hosts;
  int64_t lastCollective = -1;

  for (int64_t rank : llvm::seq<int64_t>(groups.size())) {
    unsigned place = flip(rank);
    Group &group = groups[place];
    if (isa<CollectiveOpInterface, DoneOp>(graph.getSteps()[place].op))
      lastCollective = rank;
    if (!group.kind)
      continue;

    int64_t bound = -1;
    for (unsigned step : group.steps) {
      const StepConstraints &edges = constraints[step];
      for (unsigned other : isUp ? edges.predecessors : edges.successors)
        bound = std::max<int64_t>(bound, flip(places[other]));
    }
    SmallVector<unsigned> &open = hosts[group.kind];
    auto getHostsAfter = [&](int64_t limit) {
      return ArrayRef(llvm::partition_point(open,
                                            [&](unsigned host) {
                                              return int64_t(flip(host)) <=
                                                     limit;
                                            }),
                      open.end());
    };
    if (group.cost.getSeconds() > kLaunchesThatOverlap * chip.launchSeconds &&
        getHostsAfter(bound).size() > getHostsAfter(lastCollective).size()) {
      bound = lastCollective;
      group.reason = "the kernel would move across a collective";
    }
    if (!joinAnother(place, getHostsAfter(bound)))
      open.push_back(place);
  }
}

unsigned HorizontalFuser::run(FusionRemarks remarks) {
  sweep(Direction::Up);
  sweep(Direction::Down);

  DenseMap<Type, unsigned> groupsOfKind;
  for (const Group &group : groups)
    if (group.kind)
      ++groupsOfKind[group.kind];

  StepSequence sequence(block);
  Operation *terminator = block.getTerminator();
  for (Group &group : groups) {
    llvm::sort(group.steps);
    auto ops = llvm::map_to_vector(
        group.steps, [&](unsigned step) { return graph.getSteps()[step].op; });
    if (ops.size() > 1) {
      remarks.fused(ops.front()->getLoc(), "kernels", ops.size());
      (form == HorizontalForm::Packed ? joinInPack
                                      : joinByConcatenation)(ops, sequence);
      continue;
    }
    if (ops.empty() || isFreeOp(ops.front()))
      continue;
    if (!group.reason.empty())
      remarks.declined(ops.front()->getLoc(), group.reason);
    else if (group.kind && groupsOfKind[group.kind] > 1)
      remarks.declined(ops.front()->getLoc(),
                       "no other kernel is independent of this one");
    else if (group.kind && groupsOfKind.size() > 1)
      remarks.declined(ops.front()->getLoc(),
                       "no other kernel has results of these element types");
    sequence.append(ops.front());
  }
  sequence.append(terminator);
  sequence.finish();
  return llvm::count_if(
      groups, [](const Group &group) { return group.steps.size() > 1; });
}

namespace {

struct HorizontalFusionPass
    : hlogpu::impl::HorizontalFusionPassBase<HorizontalFusionPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Chip> target = Chip::resolve(getOperation(), chip);
    if (failed(target))
      return signalPassFailure();
    auto getSlack = [&](int64_t peak) {
      double rise = slackFraction > 0
                        ? std::max<double>(slackFraction * peak, kSmallRise)
                        : INFINITY;
      return int64_t(std::min<double>({rise, double(memorySlack), 0x1p62}));
    };
    rewriteStepBlocks(getOperation(), [&](Block &block) {
      numKernels += HorizontalFuser(block, *target, form, getSlack)
                        .run(FusionRemarks(*this));
    });
  }
};

} // namespace

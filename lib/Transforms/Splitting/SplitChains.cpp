//===- SplitChains.cpp - Chooses the chains to cut, and how ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Chain.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Chip.h"
#include "HloGpu/Transforms/Splitting/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_SPLITCHAINSPASS
#include "HloGpu/Transforms/Splitting/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr StringLiteral kPassName = "hlogpu-split-chains";

/// Without a limit, intermediates must be this many times the chain's inputs
/// and results,
static constexpr double kMinIntermediateRatio = 4;
/// the loop must save this fraction of them,
static constexpr double kMinSaving = 0.5;
/// and it may take this many times as long.
static constexpr double kMaxSlowdown = 1.1;
/// The largest intermediate is assumed to be at least this fraction of all.
static constexpr double kMinSeedShare = 0.25;
/// Chunks of a multiple of this many rows fill the library's tiles.
static constexpr int64_t kTileRows = 128;

namespace {

/// A way to cut a chain, or why there is none.
struct Plan {
  Chain chain;
  StringRef obstacle;
  /// Whether the intermediates are large enough to be worth a remark.
  bool matters = true;
  int64_t chunk = 0;
  /// The bytes of the intermediates: whole, chunked, and the target.
  double intermediateBytes = 0, bytes = 0, wantedBytes = 0;
  double slowdown = 1;

  /// Of those that are small enough, the fastest is best.
  auto getRank() const {
    return std::tuple(!obstacle.empty(), std::max(bytes, wantedBytes),
                      slowdown);
  }
};

/// Keeps a set of ops free of those that are erased.
struct Forgetter : RewriterBase::Listener {
  explicit Forgetter(DenseSet<Operation *> &ops) : ops(ops) {}
  void notifyOperationErased(Operation *op) override { ops.erase(op); }

  DenseSet<Operation *> &ops;
};

struct SplitChainsPass : hlogpu::impl::SplitChainsPassBase<SplitChainsPass> {
  using Base::Base;
  void runOnOperation() override;

private:
  bool hasLimit() const { return chainLimit.getValue() >= 0; }
  double getThreshold() const;
  void chooseChunk(Plan &plan, const Chip &chip) const;
  Plan planBestCut(Value seed, const Chip &chip) const;
  void splitChains(Block &block, const Chip &chip);
};

} // namespace

/// Returns the bytes up to which intermediates are not chunked.
double SplitChainsPass::getThreshold() const {
  double least = std::numeric_limits<double>::infinity();
  for (int64_t bytes : {minBytes.getValue(), chainLimit.getValue()})
    if (bytes >= 0)
      least = std::min(least, double(bytes));
  return least;
}

/// Returns a chunk of at most `most` of the `units`, and not much less. It is
/// aligned, and leaves no rest if it can.
static int64_t roundChunk(int64_t units, int64_t most) {
  int64_t step =
      std::clamp<int64_t>(llvm::bit_floor<uint64_t>(most / 2), 1, kTileRows);
  int64_t aligned = most / step * step;
  for (int64_t chunk = aligned, tries = 0;
       2 * chunk > aligned && tries < kTileRows; chunk -= step, ++tries)
    if (units % chunk == 0)
      return chunk;
  return aligned;
}

void SplitChainsPass::chooseChunk(Plan &plan, const Chip &chip) const {
  ChainCost cost(plan.chain, chip, /*countShared=*/hasLimit());
  int64_t units = plan.chain.units;
  plan.intermediateBytes = cost.intermediateBytes;
  plan.matters = cost.intermediateBytes > getThreshold();
  if (!plan.matters || plan.chain.outputs.empty()) {
    plan.obstacle = "the intermediates are small";
    return;
  }
  bool isForced =
      hasLimit() && cost.intermediateBytes > double(chainLimit.getValue());
  if (!isForced &&
      cost.intermediateBytes < kMinIntermediateRatio * cost.endBytes) {
    plan.obstacle = "the intermediates are not much larger than the chain's "
                    "inputs and results";
    return;
  }

  plan.wantedBytes =
      isForced ? double(chainLimit.getValue()) : getThreshold() / 2;
  double unitBytes = cost.getBytes(1) - cost.getBytes(0);
  auto most =
      int64_t(std::clamp(plan.wantedBytes / unitBytes, 1.0, double(units) / 2));
  for (;; most = std::min(2 * most, units / 2)) {
    plan.chunk = roundChunk(units, most);
    plan.slowdown = cost.getSeconds(plan.chunk) / cost.getSeconds(units);
    if (isForced || plan.slowdown <= kMaxSlowdown || most == units / 2)
      break;
  }
  plan.bytes = cost.getBytes(plan.chunk);
  if (plan.bytes >= cost.intermediateBytes * (isForced ? 1 : 1 - kMinSaving))
    plan.obstacle = "a loop would save too little memory";
  else if (!isForced && plan.slowdown > kMaxSlowdown)
    plan.obstacle = "a loop would cost too much time";
}

Plan SplitChainsPass::planBestCut(Value seed, const Chip &chip) const {
  std::optional<Plan> best;
  ArrayRef<int64_t> shape = getShape(seed);
  for (int64_t dim : dropUnitDims(getAllDims(shape.size()), shape)) {
    Plan plan;
    plan.obstacle = plan.chain.build(seed, dim);
    // A chain that exists tells more than one that does not.
    plan.bytes = std::numeric_limits<double>::infinity();
    if (plan.obstacle.empty()) {
      plan.bytes = 0;
      chooseChunk(plan, chip);
    } else {
      plan.matters = double(getByteSize(seed)) > getThreshold();
    }
    if (!best || plan.getRank() < best->getRank())
      best = std::move(plan);
  }
  return std::move(*best);
}

void SplitChainsPass::splitChains(Block &block, const Chip &chip) {
  SmallVector<std::pair<Operation *, Value>> seeds;
  for (Operation &op : block)
    for (Value result : op.getResults())
      if (isHloGpuOp(&op) && isArray(result) && getNumElements(result) > 1 &&
          (isa<IndexedOpInterface>(op) || needsMemory(&op)) &&
          double(getByteSize(result)) > kMinSeedShare * getThreshold() &&
          isStored(result, /*orShared=*/hasLimit()))
        seeds.emplace_back(&op, result);
  llvm::stable_sort(seeds, [](const auto &a, const auto &b) {
    return getByteSize(a.second) > getByteSize(b.second);
  });

  DenseSet<Operation *> untried(llvm::from_range,
                                llvm::make_first_range(seeds));
  Forgetter forgetter(untried);
  IRRewriter rewriter(&getContext(), &forgetter);
  for (auto [op, seed] : seeds) {
    if (!untried.contains(op))
      continue;
    Plan plan = planBestCut(seed, chip);
    if (!plan.obstacle.empty()) {
      if (plan.matters)
        reportDeclined(kPassName, op->getLoc(), plan.obstacle);
      // These would grow into the same chains.
      for (Operation *member : llvm::make_first_range(plan.chain.members))
        if (getNumElements(member->getResult(0)) == getNumElements(seed))
          untried.erase(member);
      continue;
    }
    reportDone(kPassName, op->getLoc(),
               "chunking shrinks intermediates of " +
                   Twine(int64_t(plan.intermediateBytes)) + " bytes to " +
                   Twine(int64_t(plan.bytes)) + " in " +
                   Twine(llvm::divideCeilSigned(plan.chain.units, plan.chunk)) +
                   " chunks");
    WhileOp loop = replaceWithLoop(rewriter, plan.chain, plan.chunk);
    ++numLoops;
    // If even one unit is too large, another dimension may help.
    if (plan.chunk == 1)
      splitChains(loop.getBody().front(), chip);
  }
}

void SplitChainsPass::runOnOperation() {
  FailureOr<Chip> chip = Chip::resolve(getOperation(), "");
  if (failed(chip))
    return signalPassFailure();
  rewriteStepBlocks(getOperation(),
                    [&](Block &block) { splitChains(block, *chip); });
}

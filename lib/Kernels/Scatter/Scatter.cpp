//===- Scatter.cpp - Kernels that scatter rows ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Scatter/Scatter.h"
#include "../HeroFamily.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Kernels/InPlace.h"
#include "HloGpu/Kernels/Tiling.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// The updates that a thread loads at once.
static constexpr int64_t kUnroll = 4;

/// A thread takes up to this many vectors of a row, if its neighbours still
/// cover a cache line with each.
static constexpr int64_t kMaxVectorsPerThread = 4, kThreadsPerLine = 8;

/// These keep the memory of any chip busy.
static constexpr int64_t kEnoughThreads = 1 << 16;

/// A thread takes up to this many updates for its atomics, once there are as
/// many threads as any chip holds.
static constexpr int64_t kMaxAtomicsPerThread = 16, kManyThreads = 1 << 18;
/// A block has at least this many updates for each element of its private copy.
static constexpr int64_t kUpdatesPerCopy = 4;
/// An atomic takes L2 as long as this many plain accesses of its sector, and
/// shared memory as long as L2 takes for this many bytes.
static constexpr double kAccessesPerAtomic = 3, kBytesPerSharedAtomic = 8;

Operation *hlogpu::getScatter(FusionOp fusion) {
  return &*llvm::find_if(fusion.getBody().front(),
                         llvm::IsaPred<ScatterOp, SegmentedScatterOp>);
}

bool hlogpu::isPlainScatter(ScatterOp op) {
  if (op.getDims() != ScatterOp::getPlainDims(op.getContext()))
    return false;
  ArrayRef<int64_t> input = getShape(op.getInputs().front());
  ArrayRef<int64_t> update = getShape(op.getUpdates().front());
  Type index = getElementType(op.getIndices());
  return update.size() == 3 && input[0] == update[0] && input[2] == update[2] &&
         (index.isSignlessInteger(64) ||
          (index.isSignlessInteger(32) && llvm::isInt<32>(input[1])));
}

MutableArrayRef<OpOperand> hlogpu::getScatterTargets(Operation *op) {
  auto segmented = dyn_cast<SegmentedScatterOp>(op);
  if (segmented ? bool(segmented.getOffsets()) : !isa<ScatterOp>(op))
    return {};
  return op->getOpOperands().take_front(op->getNumResults());
}

Value hlogpu::getScatteredPart(Value result) {
  if (auto scatter = result.getDefiningOp<ScatterOp>())
    return scatter.getUpdates()[cast<OpResult>(result).getResultNumber()];
  if (auto scatter = result.getDefiningOp<SegmentedScatterOp>())
    return scatter.getOffsets() ? result : scatter.getUpdates();
  return {};
}

bool hlogpu::hasAtomic(Operation *combiner, Type type) {
  if (type.isF32() || type.isF64())
    return isa<AddOp, MinimumOp, MaximumOp>(combiner);
  return (type.isInteger(32) || type.isInteger(64)) &&
         isa<AddOp, MinimumOp, MaximumOp, AndOp, OrOp, XorOp>(combiner);
}

std::optional<AtomicPlan> AtomicPlan::get(Operation *op) {
  auto scatter = dyn_cast<ScatterOp>(op);
  if (!scatter || !scatter.getUnordered() || !isPlainScatter(scatter))
    return std::nullopt;
  Value result = scatter.getResult(0), updates = scatter.getUpdates().front();
  Operation *combiner = getSoleCombiner(scatter.getBody());
  if (!combiner || !hasAtomic(combiner, getElementType(result)) ||
      getNumElements(updates) == 0)
    return std::nullopt;
  return get(result, updates, getElementType(result));
}

AtomicPlan AtomicPlan::get(Value input, Value updates, Type type) {
  // A private copy pays with many blocks for the time that each takes to clear
  // and to flush it.
  int64_t flushes = llvm::divideCeil(getNumElements(input), kBlockThreads);
  int64_t each = std::max(kMaxAtomicsPerThread, kUpdatesPerCopy * flushes);
  int64_t elements = getNumElements(updates), count = getShape(updates)[1];
  bool isPrivatized =
      getNumElements(input) * getByteWidth(type) <= kStaticSharedBytes &&
      elements / kBlockThreads / each >= flushes;
  if (!isPrivatized)
    each =
        std::clamp<int64_t>(elements / kManyThreads, 1, kMaxAtomicsPerThread);
  int64_t shares = llvm::divideCeil(count, each);
  return {shares, shares * (elements / count), isPrivatized};
}

/// Returns how many updates `op` is expected to read itself.
static double getExpected(SegmentedScatterOp op) {
  return op.getExpected().value_or(getNumElements(op.getIndices()));
}

/// Returns how many threads share each run of `op`.
static int64_t getThreadsPerRun(Operation *op) {
  auto scatter = dyn_cast<SegmentedScatterOp>(op);
  if (!scatter || !scatter.getOffsets() || getNumElements(scatter) == 0)
    return 1;
  RunView view = RunView::around(scatter.getResult(), 1);
  int64_t run = getExpected(scatter) / view.length;
  bool isNarrow =
      view.inner * getByteWidth(getElementType(scatter)) <= kSectorBytes;
  // A few rows need more threads to hide the latency of memory. With wide ones,
  // two neighbours in the row must still share each sector.
  int64_t vectors = llvm::divideCeil(getByteSize(scatter), kVectorBytes);
  int64_t threads = std::min({kEnoughThreads / vectors, run / 2,
                              isNarrow ? kWarpSize : kWarpSize / 2});
  // A thread that is alone with a narrow row reads a sector of its own.
  if (isNarrow)
    threads = std::max(threads, run / (2 * kUnroll));
  return llvm::bit_floor<uint64_t>(std::clamp<int64_t>(threads, 1, kWarpSize));
}

std::optional<ScatterWork> ScatterWork::get(Value result) {
  Value written = getScatteredPart(result);
  if (!written)
    return std::nullopt;
  Operation *op = result.getDefiningOp();
  if (AtomicPlan::get(op))
    return getAtomic(result, written, getElementType(result));
  // In place, it reads the elements that it combines with.
  return ScatterWork{getNumElements(written) * getThreadsPerRun(op),
                     (getScatterTargets(op).empty() ? 1.0 : 2.0) *
                         getByteSize(written)};
}

ScatterWork ScatterWork::getAtomic(Value input, Value updates, Type type) {
  AtomicPlan plan = AtomicPlan::get(input, updates, type);
  double width = getByteWidth(type), size = getNumElements(input) * width;
  double bytes =
      getNumElements(updates) *
      std::max(width, double(kSectorBytes) / getShape(updates).back());
  ScatterWork work{plan.threads * kUnroll, 2 * std::min(bytes, size)};
  if (plan.isPrivatized) {
    bytes = llvm::divideCeil(plan.threads, kBlockThreads) * size;
    work.cacheBytes = kBytesPerSharedAtomic * getNumElements(updates);
  }
  work.cacheBytes += kAccessesPerAtomic * bytes;
  return work;
}

static int64_t getRowLength(FusionOp fusion) {
  return getShape(getScatter(fusion)->getResult(0)).back();
}

/// Returns how many vectors of a row share the work of finding a run and its
/// updates.
static int64_t getVectorsPerThread(FusionOp fusion, int64_t vector,
                                   const Chip &chip) {
  auto op = dyn_cast<SegmentedScatterOp>(getScatter(fusion));
  if (!op || vector != chooseVector(fusion))
    return 1;
  // Each lane takes at least a register.
  int64_t most = kMaxVectorsPerThread * kVectorBytes /
                 std::max(kWordBytes, getByteWidth(getElementType(op)));
  int64_t lanes = vector;
  while (2 * lanes <= limitCodeSize(fusion, most) &&
         getRowLength(fusion) % (2 * lanes * kThreadsPerLine) == 0 &&
         getNumElements(getScatteredPart(op)) / (2 * lanes) >=
             2 * chip.getResidentThreads())
    lanes *= 2;
  return lanes / vector;
}

/// Returns whether `view` is `array` or a reshape of it, and has the only use.
static bool isOnlyViewedAs(Value array, Value view) {
  while (view.hasOneUse() && view.getDefiningOp<ReshapeOp>())
    view = view.getDefiningOp()->getOperand(0);
  return view == array && view.hasOneUse();
}

static TilingCost getSegmentedCost(SegmentedScatterOp op, TilingAttr tiling) {
  Value written = getScatteredPart(op);
  double threads =
      double(getNumElements(written)) / tiling.getVector() * tiling.getWidth();
  double terms = getExpected(op) / tiling.getWidth() /
                 std::max<int64_t>(getShape(written)[1], 1);
  return {threads,
          45 + 12.0 * op.getTotals().size() + terms * (6 + tiling.getVector()) +
              getExchangeOperations(op.getOperation(), tiling.getWidth(), 1) *
                  tiling.getVector()};
}

namespace {

struct ScatterFamily final : HeroFamily<ScatterOp, KernelFamily::Scatter> {
  bool claims(const KernelOps &kernel) const override {
    return isa_and_present<ScatterOp, SegmentedScatterOp>(kernel.hero);
  }

  FailureOr<KernelShape> classify(const KernelOps &kernel,
                                  StringRef &reason) const override {
    FailureOr<KernelShape> shape = HeroFamily::classify(kernel, reason);
    for (OpOperand &target : getScatterTargets(kernel.hero))
      if (succeeded(shape) &&
          llvm::is_contained(kernel.ops, target.get().getDefiningOp()))
        return refuse(reason,
                      "a scatter's destination must be an input of its kernel");
    return shape;
  }

  std::string findMissingPass(FusionOp fusion) const override {
    Operation *op = getScatter(fusion);
    auto scatter = dyn_cast<ScatterOp>(op);
    if ((!scatter || isPlainScatter(scatter)) &&
        llvm::all_of(getScatterTargets(op), [](OpOperand &target) {
          return target.get().hasOneUse();
        }))
      return {};
    return "this form of scatter has no kernel; run hlogpu-lower-scatters "
           "before fusion";
  }

  SmallVector<TilingAttr> getCandidates(FusionOp fusion,
                                        const KernelShape &shape,
                                        const Chip &chip) const override {
    int64_t vector = std::gcd(limitCodeSize(fusion, chooseVector(fusion)),
                              getAlignment(fusion, shape, {}));
    Operation *op = getScatter(fusion);
    int64_t vectors = getVectorsPerThread(fusion, vector, chip);
    return {TilingAttr::get(fusion.getContext(), KernelFamily::Scatter,
                            kBlockThreads, vectors * vector,
                            getThreadsPerRun(op),
                            std::min(kUnroll, 2 * kUnroll / vectors))};
  }

  /// Neighbouring threads' atomics share a sector only if each has one element.
  int64_t getAlignment(FusionOp fusion, const KernelShape &shape,
                       TilingAttr tiling) const override {
    return AtomicPlan::get(getScatter(fusion)) ? 1 : getRowLength(fusion);
  }

  StringRef findFault(FusionOp fusion, const KernelShape &shape,
                      TilingAttr tiling) const override {
    if (isa<SegmentedScatterOp>(getScatter(fusion)) &&
        tiling.getWidth() > kWarpSize)
      return "the threads that reduce one segment must be in one warp";
    return {};
  }

  TilingCost getCost(FusionOp fusion, const KernelShape &shape,
                     TilingAttr tiling, int64_t elements) const override {
    Operation *op = getScatter(fusion);
    if (auto segmented = dyn_cast<SegmentedScatterOp>(op))
      return getSegmentedCost(segmented, tiling);
    auto scatter = cast<ScatterOp>(op);
    std::optional<AtomicPlan> plan = AtomicPlan::get(op);
    if (!plan)
      return {double(elements) / tiling.getVector(),
              scatter.getUnique() ? 14.0 : 60.0};
    double terms = double(getNumElements(scatter.getIndices())) / plan->shares;
    double flushes = plan->isPrivatized
                         ? llvm::divideCeil(getNumElements(op->getResult(0)),
                                            tiling.getThreads())
                         : 0;
    // An extremum of floats chooses among atomics, and checks for NaN.
    bool isPlain = getElementType(op->getResult(0)).isInteger() ||
                   isa<AddOp>(getSoleCombiner(scatter.getBody()));
    return {double(plan->threads),
            20 + (isPlain ? 14 : 30) * (terms + flushes)};
  }

  SmallVector<Overwrite>
  getOverwrites(FusionOp fusion, const KernelShape &shape) const override {
    Operation *op = getScatter(fusion);
    if (getScatterTargets(op).empty())
      return offerInputs(fusion, getNumElements(op->getResult(0)),
                         [&](Value input) {
                           return isOnlyViewedAs(input, op->getOperand(0));
                         });
    SmallVector<Overwrite> overwrites;
    for (auto [number, value] :
         llvm::enumerate(getReturnedValues(fusion.getBody()))) {
      auto input = cast<BlockArgument>(
          op->getOperand(cast<OpResult>(value).getResultNumber()));
      overwrites.push_back({input.getArgNumber(), number,
                            Overwrite::Need::Required,
                            /*contested=*/!input.hasOneUse()});
    }
    return overwrites;
  }
};

} // namespace

const Family &hlogpu::getScatterFamily() {
  static const ScatterFamily family;
  return family;
}

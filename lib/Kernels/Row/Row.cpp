//===- Row.cpp - Kernels whose threads share rows -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Row/Row.h"
#include "../ReducingFamily.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Kernels/Tiling.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// What a thread loads in one trip of a reduction's loop, in elements.
static constexpr int64_t kElementsPerTrip = 16;
/// A row of this length has a warp or more, for its head and its tail.
static constexpr int64_t kMinRaggedRow = 1000;
/// The threads of a block that takes one long row, and its registers for it.
static constexpr int64_t kLongRowThreads = 512;
static constexpr int64_t kRowRegistersPerBlock = 40 * 1024;
static constexpr int64_t kRowRegistersPerThread = 128;

/// Returns the words of the vectors, shared by all rows, that the first pass
/// reads for each element.
static int64_t getSharedWords(const RowPlan &plan, int64_t length) {
  SetVector<Value> reached;
  for (Operation *reduction : plan.levels.front())
    reached.insert_range(reduction->getOperands());
  int64_t words = 0;
  for (size_t i = 0; i < reached.size(); ++i)
    if (Operation *producer = reached[i].getDefiningOp())
      reached.insert_range(producer->getOperands());
    else if (getNumElements(reached[i]) == length)
      words += getNumWords(reached[i]);
  return words;
}

/// Estimates the registers that each element of a resident row takes.
static int64_t getLiveWords(FusionOp fusion, const KernelShape &shape,
                            const RowPlan &plan) {
  int64_t own = 0;
  for (Value input : fusion.getInputs())
    if (getNumElements(input) == shape.view.getNumInputs())
      own += getNumWords(input);
  // A weight merges with what it scales, but pairwise terms have no other
  // source.
  int64_t words = 1 + std::max(own, getSharedWords(plan, shape.view.chunk));
  for (Operation *op : plan.columnSums)
    words += getNumWords(op->getResults());
  return words;
}

/// Returns whether rows that start anywhere should still move in vectors. Each
/// then has a head and a tail of single elements.
static bool gainsFromRaggedRows(FusionOp fusion, const KernelShape &shape) {
  if (shape.view.chunk < kMinRaggedRow || shape.rowsPerChunk ||
      (shape.view.getNumChunks() > 1 && planRows(fusion, shape).rereadsRow()))
    return false;
  PositionSpace space(fusion.getContext());
  FailureOr<KernelAccesses> accesses = traceKernel(
      space, getFusedOps(fusion), getReturnedValues(fusion.getBody()), shape);
  // An array with another alignment would be read with gaps between threads.
  return succeeded(accesses) &&
         llvm::all_of(fusion.getBody().getArguments(), [&](Value input) {
           return getNumElements(input) < shape.view.getNumInputs() ||
                  llvm::any_of(
                      accesses->getNeeds(input),
                      [&](const Demand::Need &need) {
                        return need.position == accesses->element;
                      });
         });
}

static TilingAttr tileRows(FusionOp fusion, const KernelShape &shape,
                           const Chip &chip) {
  const ReductionView &view = shape.view;
  RowPlan plan = planRows(fusion, shape);
  int64_t vector = limitCodeSize(fusion, chooseVector(fusion));
  if (view.getAlignment() % vector != 0 && !gainsFromRaggedRows(fusion, shape))
    vector = std::gcd(vector, view.getAlignment());
  int64_t vectors = view.chunk / vector;
  int64_t loopUnroll = std::clamp<int64_t>(kElementsPerTrip / vector, 2, 8);
  bool packed = isa<PackOp>(fusion->getParentOp());
  auto make = [&](int64_t width, int64_t unroll) {
    return TilingAttr::get(fusion.getContext(), KernelFamily::Row,
                           std::max(width, kBlockThreads), vector, width,
                           unroll);
  };
  // One tiling for whole arrays of every size lets them share their code.
  if (packed && view.outer == 1 && !plan.rereadsRow())
    return make(kBlockThreads, /*unroll=*/2);

  // A few vectors for each thread, unless that leaves the chip idle or a
  // warp's accesses ragged.
  int64_t widest = std::min(roundUpToPowerOfTwo(vectors), kBlockThreads);
  int64_t perThread =
      shape.rowsPerChunk ? std::max<int64_t>(loopUnroll / 2, 1) : loopUnroll;
  int64_t width = std::min(
      widest, std::max<int64_t>(
                  roundUpToPowerOfTwo(llvm::divideCeil(vectors, perThread)),
                  view.chunk < kMinRaggedRow ? 8 : kWarpSize));
  while (width < widest &&
         view.getNumResults() * width < chip.getResidentThreads() / 2)
    width *= 2;
  auto getUnroll = [&] { return int64_t(llvm::divideCeil(vectors, width)); };
  if (!plan.rereadsRow())
    return make(width, std::min(getUnroll(), loopUnroll));
  if (shape.rowsPerChunk)
    return make(width, getUnroll());

  // Larger blocks keep more of a long row in registers. Where it does not fit,
  // they mean fewer rows at a time, so that these stay in the cache.
  if (!packed && getUnroll() > 2 * loopUnroll)
    width = kLongRowThreads;
  int64_t registers = getUnroll() * vector * getLiveWords(fusion, shape, plan);
  bool fits = registers <= kRowRegistersPerThread &&
              registers * width <= kRowRegistersPerBlock;
  if (fits)
    return make(width, getUnroll());
  // So few rows keep memory busy only with more loads in flight.
  if (width == kLongRowThreads)
    loopUnroll = std::max<int64_t>(loopUnroll, 4);
  return make(width, std::clamp<int64_t>(getUnroll() - 1, 1, loopUnroll));
}

static TilingCost getRowCost(FusionOp fusion, const KernelShape &shape,
                             TilingAttr tiling) {
  const ReductionView &view = shape.view;
  RowPlan plan = planRows(fusion, shape);
  double width = tiling.getWidth();
  double vectors = llvm::divideCeil(view.chunk, tiling.getVector());
  double slots = llvm::alignTo(std::ceil(vectors / width), tiling.getUnroll());
  bool isResident = plan.rereadsRow() && slots == tiling.getUnroll();
  double passes = 1, each = 10, busy = width;
  if (!isResident) {
    passes = plan.levels.size() + plan.elementsNeedLastLevel;
    busy = std::min(width, vectors);
    each += 3 * slots * passes * busy / width;
  }
  for (const auto &level : plan.levels)
    each += getExchangeOperations(level, tiling.getWidth(), /*stride=*/1,
                                  &level != &plan.levels.back() ||
                                      plan.elementsNeedLastLevel);
  // Each pass computes the ops before it again.
  return {view.getNumResults() * width, each,
          slots * busy / vectors * (1 + passes) / 2};
}

namespace {

struct RowFamily final : ReducingFamily {
  bool claims(const KernelOps &kernel) const override {
    return !kernel.hero && hasRowReduction(kernel);
  }

  /// Twice the threads on a row fill more of the chip, and exchange more.
  SmallVector<TilingAttr> getCandidates(FusionOp fusion,
                                        const KernelShape &shape,
                                        const Chip &chip) const override {
    TilingAttr first = tileRows(fusion, shape, chip);
    if (first.getUnroll() == 1 || first.getWidth() == first.getThreads())
      return {first};
    return {first, TilingAttr::get(fusion.getContext(), KernelFamily::Row,
                                   first.getThreads(), first.getVector(),
                                   2 * first.getWidth(),
                                   llvm::divideCeil(first.getUnroll(), 2))};
  }

  int64_t getAlignment(FusionOp fusion, const KernelShape &shape,
                       TilingAttr tiling) const override {
    // A ragged row's head and tail take a thread for each element.
    bool canBeRagged = !shape.rowsPerChunk &&
                       llvm::isPowerOf2_64(tiling.getVector()) &&
                       2 * tiling.getVector() <=
                           std::min(tiling.getWidth(), shape.view.chunk) &&
                       (shape.view.getNumChunks() == 1 ||
                        !planRows(fusion, shape).rereadsRow());
    return canBeRagged ? 0 : shape.view.getAlignment();
  }

  StringRef findFault(FusionOp fusion, const KernelShape &shape,
                      TilingAttr tiling) const override {
    if (shape.rowsPerChunk &&
        tiling.getWidth() * tiling.getUnroll() * tiling.getVector() <
            shape.view.chunk)
      return "a multi-output row and column reduction needs a tiling that "
             "holds the whole row";
    return {};
  }

  TilingCost getCost(FusionOp fusion, const KernelShape &shape,
                     TilingAttr tiling, int64_t elements) const override {
    return getRowCost(fusion, shape, tiling);
  }

  /// If the last pass comes after all reductions and a barrier, a group may
  /// read any element of its own row before that.
  std::function<bool(Value)>
  findLateOverwrites(PositionSpace &space, FusionOp fusion,
                     const KernelShape &shape,
                     const KernelAccesses &accesses) const override {
    RowPlan plan = planRows(fusion, shape);
    KernelAccesses lastPass(space);
    for (unsigned number : plan.elementResults)
      lastPass.require(getReturnedValues(fusion.getBody()) [number],
                       { accesses.element });
    bool comesLast = !shape.rowsPerChunk && shape.view.getNumChunks() == 1 &&
                     plan.elementsNeedLastLevel &&
                     succeeded(lastPass.follow(getFusedOps(fusion)));

    return [&, comesLast, lastPass = std::move(lastPass)](Value input) {
      int64_t length = shape.view.reduced;
      auto isInOwnRow = [&](const Demand::Need &need) {
        return Interval::below(length).contains(space.getIndexSpace().getRange(
            need.position - accesses.reduced * length));
      };
      ArrayRef<Demand::Need> needs = accesses.getNeeds(input);
      return comesLast && lastPass.isOnlyAt(input, accesses.element) &&
             needs.size() < Demand::kMaxPositions &&
             llvm::all_of(needs, isInOwnRow);
    };
  }
};

} // namespace

const Family &hlogpu::getRowFamily() {
  static const RowFamily family;
  return family;
}

//===- Tiling.cpp - How threads share a fusion's work ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Tiling.h"

#include "HloGpu/Analysis/CostModel.h"
#include "HloGpu/Analysis/Hardware.h"
#include "HloGpu/Analysis/InPlace.h"
#include "HloGpu/Analysis/KernelAccesses.h"
#include "HloGpu/Analysis/Runs.h"
#include "HloGpu/Dialect/Program.h"

#include <numeric>

using namespace mlir;
using namespace mlir::hlogpu;

/// A thread's lanes hold at most this many ops' code between them.
static constexpr int64_t kMaxUnrolledOps = 4096;
/// A loop in each thread with this many trips is work enough without lanes.
static constexpr int64_t kLongLoop = 64;
/// So are this many instructions for each element.
static constexpr double kManyInstructions = 150;
/// What a thread loads in one trip of a reduction's loop, in elements.
static constexpr int64_t kElementsPerTrip = 16;
/// A row of this length has a warp or more, for its head and its tail.
static constexpr int64_t kMinRaggedRow = 1000;
/// The threads of a block that takes one long row, and its registers for it.
static constexpr int64_t kLongRowThreads = 512;
static constexpr int64_t kRowRegistersPerBlock = 40 * 1024;
static constexpr int64_t kRowRegistersPerThread = 128;

static int64_t roundUpToPowerOfTwo(int64_t value) {
  return llvm::PowerOf2Ceil(std::max<int64_t>(value, 1));
}

/// Returns the lanes with which the narrowest array moves 16 bytes an access,
/// as long as the widest moves no more than a sector for each thread.
static int64_t chooseVector(FusionOp fusion) {
  int64_t narrowest = kVectorBytes, widest = 1;
  SmallVector<Value> arrays(fusion.getInputs());
  llvm::append_range(arrays, fusion.getResults());
  int64_t largest = 0;
  for (Value value : arrays)
    largest = std::max(largest, getNumElements(value));
  for (Value value : arrays) {
    // A much smaller array, such as a scale for each row, hardly counts.
    if (getTensorType(value).getRank() == 0 ||
        getNumElements(value) < largest / kWarpSize)
      continue;
    narrowest = std::min(narrowest, getByteWidth(getElementType(value)));
    widest = std::max(widest, getByteWidth(getElementType(value)));
  }
  return std::min(kVectorBytes / narrowest, kSectorBytes / widest);
}

static int64_t limitCodeSize(FusionOp fusion, int64_t vector) {
  int64_t ops = llvm::count_if(fusion.getBody().front(), [](Operation &op) {
    return op.hasTrait<Pointwise>();
  });
  while (vector > 1 && ops * vector > kMaxUnrolledOps)
    vector /= 2;
  return vector;
}

static int64_t getTileBytes(const TiledTransposes &transposes, int64_t size) {
  int64_t bytes = 0;
  for (TransposeOp op : transposes.ops)
    bytes += kWordBytes * getNumWords(op->getResults()) * size * size;
  return bytes;
}

/// Returns whether one element is work enough for a thread, without lanes.
static bool isLaborious(FusionOp fusion) {
  IndexSpace space(fusion.getContext());
  double instructions = 0;
  for (Operation *op : getFusedOps(fusion)) {
    if (isa<ReduceOp, ReduceWindowOp, DotOp, ConvolutionOp>(op) &&
        space.getTripCount(op) >= kLongLoop)
      return true;
    // Lanes share what is computed from scalars.
    if (op->hasTrait<Pointwise>() && getNumElements(op->getResult(0)) > 1)
      instructions += getInstructionCount(op);
  }
  return instructions >= kManyInstructions;
}

/// Returns whether the fusion shifts its rows by less than a vector many times,
/// and has room for twice the lanes in a sector.
static bool hasWideHalo(FusionOp fusion, int64_t vector) {
  int64_t shifts =
      llvm::count_if(fusion.getBody().getOps<SliceOp>(), [&](SliceOp slice) {
        ArrayRef<int64_t> starts = slice.getStarts();
        return !starts.empty() && starts.back() > 0 && starts.back() < vector;
      });
  return shifts >= 2 * vector &&
         llvm::all_of(fusion.getResults(), [&](Value result) {
           return 2 * vector * getByteWidth(getElementType(result)) <=
                  kSectorBytes;
         });
}

/// Returns the bytes that the fusion reads from large arrays for each of its
/// `elements`.
static int64_t getStreamedBytes(FusionOp fusion, int64_t elements) {
  int64_t bytes = 0;
  for (Value input : fusion.getInputs())
    if (2 * getNumElements(input) >= elements)
      bytes += getByteWidth(getElementType(input));
  return bytes;
}

static TilingAttr tileLoop(FusionOp fusion, const Chip &chip) {
  MLIRContext *context = fusion.getContext();
  int64_t vector = chooseVector(fusion);
  if (TiledTransposes transposes = findTiledTransposes(fusion);
      canTile(fusion, transposes)) {
    // Eight threads cover a row of a tile, or more if that is too short to fill
    // all the banks.
    vector = std::gcd(std::min<int64_t>(limitCodeSize(fusion, vector), 8),
                      transposes.getAlignment());
    if (getTileBytes(transposes, 8 * vector) > kStaticSharedBytes)
      vector /= 2;
    return TilingAttr::get(context, KernelFamily::Transpose, kBlockThreads,
                           vector, std::max<int64_t>(8, kWarpSize / vector),
                           /*unroll=*/1);
  }

  // Each part of such a kernel holds the code of one piece only.
  bool inPieces = getSlicedPieces(getReturnedValues(fusion.getBody())) ||
                  getRootConcatenation(fusion);
  bool fillsChip = getNumElements(fusion.getResult(0)) / vector >=
                   2 * chip.getResidentThreads();
  // Twice the lanes share a halo, so a stencil recomputes half as much.
  if (fillsChip && hasWideHalo(fusion, vector))
    vector *= 2;
  if (!inPieces)
    vector = limitCodeSize(fusion, vector);

  unsigned target = 0;
  DynamicUpdateSliceOp update = getRootUpdate(fusion, target);
  int64_t elements =
      getNumElements(update ? update.getUpdate() : fusion.getResult(0));
  bool laborious = isLaborious(fusion);
  while (laborious && vector > 1 &&
         elements / vector < chip.getResidentThreads() / 4)
    vector /= 2;

  // One vector for each resident thread is too little in flight to keep memory
  // busy. Members of a pack would no longer share their code.
  bool twice = fillsChip && !inPieces && !update && !laborious &&
               !isa<PackOp>(fusion->getParentOp()) &&
               getStreamedBytes(fusion, elements) * vector <= kVectorBytes &&
               limitCodeSize(fusion, 2 * vector) == 2 * vector;
  return TilingAttr::get(context, KernelFamily::Loop, kBlockThreads, vector,
                         /*width=*/1, /*unroll=*/twice ? 2 : 1);
}

/// Estimates the registers that each element of a resident row takes.
static int64_t getLiveWords(FusionOp fusion, const KernelShape &shape,
                            const RowPlan &plan) {
  int64_t words = 1;
  for (Value input : fusion.getInputs())
    if (getNumElements(input) == shape.view.getNumInputs())
      words += getNumWords(input);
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
  IndexSpace space(fusion.getContext());
  FailureOr<KernelAccesses> accesses = traceKernel(
      space, getFusedOps(fusion), getReturnedValues(fusion.getBody()), shape);
  // An array with another alignment would be read with gaps between threads.
  return succeeded(accesses) &&
         llvm::all_of(fusion.getBody().getArguments(), [&](Value input) {
           return getNumElements(input) < shape.view.getNumInputs() ||
                  accesses->positions.lookup(input).contains(accesses->element);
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

int64_t hlogpu::getColumnHeight(TilingAttr tiling, const ReductionView &view) {
  return std::min(tiling.getThreads() / tiling.getWidth(),
                  roundUpToPowerOfTwo(view.chunk / tiling.getUnroll()));
}

static TilingAttr tileColumns(FusionOp fusion, const ReductionView &view,
                              const Chip &chip) {
  int64_t words = 0;
  for (Operation *op : getFusedOps(fusion))
    if (isCooperativeReduction(op))
      words += getNumWords(op->getResults());
  int64_t vector =
      std::gcd(limitCodeSize(fusion, chooseVector(fusion)), view.inner);
  while (vector > 1 &&
         kWordBytes * words * vector * kBlockThreads > kStaticSharedBytes)
    vector /= 2;

  // A warp spans a row, unless narrower groups are needed to fill the chip.
  // Those still use whole sectors.
  int64_t unroll = vector > 4 ? 2 : 4;
  int64_t width = std::min(roundUpToPowerOfTwo(view.inner / vector), kWarpSize);
  int64_t columns = view.getNumResults() / vector;
  while (width * vector > 8 && width > 2 &&
         columns / width < 2 * chip.multiprocessors &&
         view.chunk > unroll * kBlockThreads / width)
    width /= 2;
  return TilingAttr::get(fusion.getContext(), KernelFamily::Column,
                         kBlockThreads, vector, width, unroll);
}

TilingAttr hlogpu::chooseTiling(FusionOp fusion, const KernelShape &shape,
                                const Chip &chip) {
  switch (shape.family) {
  case KernelFamily::Loop:
  case KernelFamily::Transpose:
    return tileLoop(fusion, chip);
  case KernelFamily::Row:
    return tileRows(fusion, shape, chip);
  case KernelFamily::Column:
    return tileColumns(fusion, shape.view, chip);
  case KernelFamily::Scatter:
  case KernelFamily::Sort:
  case KernelFamily::Scan:
    break;
  }
  return tileRuns(fusion, shape.family,
                  limitCodeSize(fusion, chooseVector(fusion)), chip);
}

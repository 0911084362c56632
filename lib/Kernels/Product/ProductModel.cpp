//===- ProductModel.cpp - The time of a product kernel --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Kernels/Product/Product.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// With fewer warps on a multiprocessor, it waits for their instructions.
static constexpr double kSaturatingWarps = 8;
/// How long memory takes to answer, under load.
static constexpr double kLatencySeconds = 1e-6;
/// The rate of L2, relative to that of DRAM.
static constexpr double kCacheSpeedup = 2;
/// A block starts and ends in the time of this many trips.
static constexpr double kOverheadTrips = 1.5;

/// Blocks of another size win only below this share of the time. Those of four
/// warps come first, so that neighbouring kernels can share a launch.
static constexpr double kClearGain = 0.95;

/// Four packed integers take a shift, four masks and two subtractions, and half
/// an `ldmatrix`.
static constexpr double kWideningOperations = 2;

/// For addresses, counters and the fragments that are on their way.
static constexpr int64_t kBaseRegisters = 44;
/// What `ptxas` needs besides, to run a map without spills.
static constexpr int64_t kMapRegisters = 28, kEdgeRegisters = 24;

/// `wgmma` needs no fragments, and has its addresses in uniform registers.
static constexpr int64_t kGroupBaseRegisters = 30;

/// The share of a scheduler's issue slots that one warp can fill.
static constexpr double kLoneWarpRate = 0.5;
/// What a warpgroup loses in a trip to its barrier, and to waits for products.
static constexpr double kGroupWaitSeconds = 0.25e-6;
/// The time in which such a block starts and ends.
static constexpr double kGroupBlockSeconds = 2e-6;
/// No GPU has timed `wgmma`. This holds it to the rate of `mma.sync`.
static constexpr double kGroupSlowdown = 2.2;

/// The mask analysis runs on this many tiles along each side.
static constexpr int64_t kSamples = 16;

/// Returns the share of the tensor cores' peak that these loops reach. On the
/// large chips from Hopper on, that peak is not for `mma.sync`.
static double getTensorEfficiency(const Chip &chip) {
  if (chip.capability == 90)
    return 0.35;
  return chip.capability > 90 && chip.capability < 120 ? 0.16 : 0.6;
}

/// Returns which of `count` tiles sample `number` is. They are spread unevenly,
/// so as not to fall on a diagonal more often than others do.
static int64_t getSample(int64_t number, int64_t other, int64_t count) {
  return count <= kSamples ? number
                           : (number * kSamples + other * 7 % kSamples) *
                                 count / (kSamples * kSamples);
}

ProductModel::Visits ProductModel::getVisits(const ProductTiles &tiles) {
  // Each group leaves half a tile empty.
  if (plan.groupSizes) {
    double groups = getNumElements(plan.groupSizes);
    return {plan.isRagged(ProductOperand::Rows)
                ? (double(plan.rows) / tiles.rows + groups / 2) / tiles.rowTiles
                : (plan.terms / groups / tiles.depth + 0.5) / tiles.trips};
  }
  if (!masks || !tiles.canListTrips())
    return {1, masks ? 1.0 : 0.0};
  auto [entry, isNew] = visits.try_emplace({tiles.rows, tiles.depth});
  if (!isNew)
    return entry->second;

  double all = 0, taken = 0, masked = 0;
  for (int64_t i : llvm::seq(std::min(tiles.rowTiles, kSamples))) {
    for (int64_t j : llvm::seq(std::min(tiles.trips, kSamples))) {
      int64_t row = tiles.rows * getSample(i, j, tiles.rowTiles);
      int64_t term = tiles.depth * getSample(j, i, tiles.trips);
      TileKind kind = masks->estimate(plan, {row, row + tiles.rows - 1},
                                      {term, term + tiles.depth - 1});
      all += 1;
      taken += kind <= TileKind::Masked;
      masked += kind == TileKind::Masked;
    }
  }
  return entry->second = {taken / all, masked / all};
}

/// Returns how many distinct elements a thread has of a value of the map.
static double getElements(const ProductTiles &tiles, Variation variation) {
  if (!llvm::to_underlying(variation & Variation::Terms))
    return 0;
  double terms = tiles.depth / 4.0;
  return variation == Variation::Both ? terms * tiles.warpRows / 8 : terms;
}

/// Returns the instructions of one thread in one trip.
double ProductModel::getMapOperations(const ProductTiles &tiles,
                                      bool isMasked) const {
  double operations = 0;
  DenseSet<Value> needed(llvm::from_range, plan.getWeights());
  for (auto [value, variation] : llvm::reverse(plan.map)) {
    if (!needed.contains(value) ||
        (!isMasked && masks && masks->masks.contains(value)) ||
        (tiles.hasTermTable() && plan.termValues.contains(value)))
      continue;
    Operation *op = value.getDefiningOp();
    needed.insert_range(op->getOperands());
    double count = getInstructionCount(op);
    if (isApproximatedInMap(op))
      count = isa<LogisticOp>(op) ? 8 : 2;
    if (!isMasked && masks && masks->masks.contains(op->getOperand(0)))
      count = 0;
    operations += count * getElements(tiles, variation);
  }
  for (auto [value, leaf] : plan.leaves)
    if (needed.contains(value))
      operations += (leaf.operations + (leaf.bytes > 0)) *
                    getElements(tiles, leaf.variation);
  for (ReduceOp reduction : plan.reductions)
    operations +=
        getInstructionCount(reduction) * getElements(tiles, Variation::Both);
  return operations;
}

ProductModel::Trip ProductModel::getTrip(const ProductTiles &tiles,
                                         double maskedShare) const {
  Trip trip;
  double warps = tiles.rowWarps * tiles.columnWarps;
  // A warp's product of `columns` by `depth`, with operands in shared memory.
  auto addProduct = [&](const TileProduct &product, double columns,
                        double depth) {
    double width =
        getByteWidth(getElementType(plan.operands[product.rhs].value));
    double passes = width / 2 * (1 + ProductPlan::splitsWeights(product));
    double flops = 2 * warps * tiles.warpRows * columns * depth * passes;
    bool isPacked = plan.operands[product.rhs].isPacked;
    double bytes = warps * depth * width *
                   (columns * (tiles.hasWarpGroups ? tiles.warpRows / 64.0
                               : isPacked          ? 0.5
                                                   : 1) +
                    (product.lhs && !tiles.holdsRows() ? tiles.warpRows : 0));
    if (isPacked)
      trip.operations += kWideningOperations * warps * depth * columns;
    trip.flops += flops;
    trip.sharedBytes += bytes;
    // A lane's share of `mma.sync` and `ldmatrix`, and of rounding to TF32.
    if (!tiles.hasWarpGroups)
      trip.operations +=
          flops / 128 + bytes / 16 + (width == 4 ? bytes / 2 : 0);
  };
  for (const TileProduct &scores : plan.scores)
    addProduct(scores, tiles.depth,
               tiles.getExtent(plan.operands[scores.rhs], 1));
  for (const TileProduct &sum : plan.sums) {
    addProduct(sum, tiles.getWarpColumns(sum), tiles.depth);
    if (!sum.lhs && ProductPlan::splitsWeights(sum))
      trip.operations += 3 * tiles.rows * tiles.depth;
  }

  for (const ProductOperand &operand : plan.operands) {
    if (!operand.isStreamed())
      continue;
    double elements = tiles.getExtent(operand, 0) * tiles.getExtent(operand, 1);
    double bytes = elements * getByteWidth(operand.getTileType());
    trip.sharedBytes += bytes;
    trip.loadedBytes +=
        elements * (operand.isContiguous || operand.bytes < 0.5 ? operand.bytes
                                                                : kSectorBytes);
    trip.operations += operand.stored ? 2 * bytes / kVectorBytes
                                      : elements * (operand.operations + 2);
  }
  for (auto [value, leaf] : plan.leaves)
    if (leaf.variation == Variation::Both)
      trip.loadedBytes +=
          std::min<double>(leaf.bytes / plan.rows / plan.terms,
                           getByteWidth(getElementType(value))) *
          tiles.rows * tiles.depth;

  double control = 24 + (plan.maximum ? tiles.warpRows / 2 : 0);
  trip.operations +=
      tiles.threads * (control + maskedShare * getMapOperations(tiles, true) +
                       (1 - maskedShare) * getMapOperations(tiles, false));
  return trip;
}

int64_t ProductModel::getRegisters(const ProductTiles &tiles) const {
  double tile = getElements(tiles, Variation::Both);
  double words = tile * plan.scores.size();
  if (tiles.hasWarpGroups)
    words += kGroupBaseRegisters;
  else
    words += kBaseRegisters + (plan.scores.empty() ? 0 : kMapRegisters);
  if (tiles.holdsRows())
    for (const TileProduct &scores : plan.scores)
      words += tiles.getStageBytes(plan.operands[*scores.lhs]) /
               double(tiles.threads * kWordBytes);
  // Each index near an edge is checked, and each copy has its own address.
  bool hasEdges = !plan.scores.empty() && plan.terms % tiles.depth != 0;
  if (hasEdges)
    words += kEdgeRegisters + tiles.depth / 2.0;
  for (const TileProduct &sum : plan.sums) {
    words += double(tiles.warpRows) * tiles.getWarpColumns(sum) / kWarpSize;
    // Weights take the place of the scores that they are made of.
    if (!sum.lhs && (tiles.hasWarpGroups ? ProductPlan::splitsWeights(sum)
                                         : plan.sums.size() > 1))
      words += tile / 4;
  }
  for (ReduceOp reduction : plan.reductions)
    words += getNumWords(reduction.getResults()) * tiles.warpRows / 8.0;
  for (auto [value, leaf] : plan.leaves)
    if (leaf.bytes > 0 &&
        (!tiles.hasTermTable() || leaf.variation != Variation::Terms))
      words += leaf.variation == Variation::Rows
                   ? tiles.warpRows / 8.0
                   : getElements(tiles, leaf.variation) / 2;
  for (const ProductOperand &operand : plan.operands) {
    double copies =
        double(tiles.getStageBytes(operand)) / tiles.threads / kVectorBytes;
    if (operand.isStreamed())
      words += copies * (operand.stored ? 2 * (hasEdges || tiles.hasWarpGroups)
                         : plan.scores.empty() ? 4
                                               : 8);
  }
  return words;
}

double ProductModel::getDramBytes() const {
  double bytes = plan.epilogueBytes;
  for (const ProductOperand &operand : plan.operands)
    bytes += getNumElements(operand.value) * operand.bytes;
  for (const ProductLeaf &leaf : llvm::make_second_range(plan.leaves))
    bytes += leaf.bytes;
  for (ArrayRef<Value> views : plan.results)
    bytes += getByteSize(views.back());
  return bytes;
}

namespace {
/// How long a trip would keep the whole chip's tensor cores, schedulers and
/// shared memory busy.
struct TripSeconds {
  double multiplying, issuing, sharing;
};
} // namespace

static double overlap(ArrayRef<double> times) {
  return (1 - kUnhiddenShare) * *llvm::max_element(times) +
         kUnhiddenShare * llvm::sum_of(times);
}

/// Returns the time to compute all `trips` with `wgmma`, if a multiprocessor
/// has `resident` blocks. A warpgroup multiplies and maps in turn, and only one
/// that is out of step with it fills the gaps.
static double getGroupSeconds(const ProductTiles &tiles, const Chip &chip,
                              TripSeconds trip, double trips, double resident) {
  double multiplying = overlap({trip.multiplying, trip.sharing});
  double turns = tiles.isStaggered() ? 2 : 1;
  double groupsInStep = tiles.threads / (kWarpSize * kWarpGroup * turns);
  double alone = (multiplying +
                  trip.issuing / std::min(kLoneWarpRate * groupsInStep, 1.0)) /
                     turns +
                 kGroupWaitSeconds / chip.multiprocessors;
  return kGroupSlowdown *
         (trips * overlap({multiplying, trip.issuing, alone / resident}) +
          tiles.getBlocks() * kGroupBlockSeconds / chip.multiprocessors /
              resident);
}

KernelCost ProductModel::getCost(TilingAttr tiling) {
  ProductTiles tiles(plan, tiling);
  Visits visited = getVisits(tiles);
  Trip trip =
      getTrip(tiles, visited.taken > 0 ? visited.masked / visited.taken : 0);
  double blocks = tiles.getBlocks();
  double trips = blocks * tiles.trips * visited.taken;

  KernelCost cost;
  cost.shape.family = KernelFamily::Product;
  cost.threads = blocks * tiles.threads;
  cost.registers = getRegisters(tiles);
  cost.registerBudget = kMaxThreadRegisters;
  cost.dramBytes = getDramBytes();
  cost.cacheBytes = std::max(trips * trip.loadedBytes - cost.dramBytes, 0.0);
  cost.operations = trips * trip.operations + plan.epilogueOperations;

  // `ptxas` takes what the next number of resident blocks leaves it.
  double resident = std::clamp<int64_t>(
      std::min<int64_t>(chip.sharedBytesPerMultiprocessor /
                            (tiles.getSharedBytes() + 1024),
                        chip.registersPerMultiprocessor /
                            (llvm::alignTo(cost.registers, 8) * tiles.threads)),
      1, 16);
  // Where a mask makes blocks unequal, the short ones fill the last round.
  double rounds = blocks / chip.multiprocessors;
  if (plan.scores.empty() || visited.taken == 1 || rounds < 2)
    rounds = std::ceil(rounds);
  double warps = std::min(resident, rounds) * tiles.threads / kWarpSize;
  double share = std::sqrt(std::min(warps / kSaturatingWarps, 1.0)) *
                 std::sqrt(std::min(warps / 4, 1.0)) * blocks /
                 (rounds * chip.multiprocessors);
  // Shared memory gives each lane a byte for each instruction that it issues.
  TripSeconds busy = {trip.flops / chip.tensorFlopsPerSecond,
                      trip.operations / chip.operationsPerSecond,
                      trip.sharedBytes / chip.operationsPerSecond};
  double computing = plan.epilogueOperations / chip.operationsPerSecond;
  if (tiles.hasWarpGroups)
    computing +=
        getGroupSeconds(tiles, chip, busy, trips, std::min(resident, rounds));
  else
    computing += (trips + blocks * kOverheadTrips) *
                 overlap({busy.multiplying / getTensorEfficiency(chip),
                          busy.issuing, busy.sharing});

  bool isAsynchronous =
      llvm::all_of(plan.operands, [](const ProductOperand &operand) {
        return operand.stored || !operand.isStreamed();
      });
  double inFlight = std::min(blocks, resident * chip.multiprocessors) *
                    (isAsynchronous ? tiles.stages - 1 : 1);
  double moving =
      std::max(cost.dramBytes, trips * trip.loadedBytes / kCacheSpeedup) /
      chip.bytesPerSecond;
  double waiting = (trips + blocks) / inFlight * kLatencySeconds;

  cost.busySeconds = overlap({computing, moving});
  cost.seconds =
      chip.launchSeconds + overlap({computing / share, moving, waiting});
  return cost;
}

TilingAttr ProductModel::chooseTiling() { return chooseTiling(/*group=*/1); }

TilingAttr ProductModel::chooseTiling(int64_t group) {
  int64_t rowFragments = llvm::divideCeil(plan.rows, kFragment);
  int64_t columnFragments =
      std::max<int64_t>(llvm::divideCeil(plan.getColumns(), kFragment), 1);
  // With scores, another block or warp along the columns would repeat them.
  SmallVector<int64_t> widths = {1}, vectors = {columnFragments};
  SmallVector<int64_t> depths = {64, 128, 32, 16}, stageCounts = {2, 3, 4};
  if (plan.scores.empty())
    widths = {4, 2, 1}, vectors = {16, 8, 4, 2, 1};
  // A block with few rows has room for more terms in flight.
  if (plan.scores.empty() && rowFragments <= 2)
    depths.push_back(256), stageCounts.append({6, 8});

  TilingAttr best;
  double bestSeconds = INFINITY;
  auto consider = [&](TilingAttr tiling) {
    ProductTiles tiles(plan, tiling);
    if ((tiles.hasWarpGroups && !tiles.suitsWarpGroups()) ||
        tiles.getSharedBytes() > chip.sharedBytesPerBlock ||
        getRegisters(tiles) > kMaxThreadRegisters ||
        !llvm::isInt<32>(tiles.getBlocks()))
      return;
    double margin =
        best && best.getThreads() != tiling.getThreads() ? kClearGain : 1;
    if (double seconds = getCost(tiling).seconds;
        seconds < margin * bestSeconds)
      std::tie(best, bestSeconds) = std::pair(tiling, seconds);
  };
  MLIRContext *context = plan.results[0][0].getContext();
  for (int64_t warps : {4, 8, 2, 1})
    for (int64_t width : widths)
      for (int64_t vector : vectors)
        for (int64_t unroll : {1, 2, 4})
          if (width * group <= warps &&
              warps / width * unroll < 2 * rowFragments &&
              width * vector < 2 * columnFragments)
            for (int64_t depth : depths)
              for (int64_t stages : stageCounts)
                consider(TilingAttr::get(context, KernelFamily::Product,
                                         warps * kWarpSize, vector, width,
                                         unroll, depth, stages, group));
  return best;
}

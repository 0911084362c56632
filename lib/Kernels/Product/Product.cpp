//===- Product.cpp - Kernels on the tensor cores --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Product/Product.h"

#include "HloGpu/Kernels/Hardware.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// A listed trip takes two words of shared memory.
static constexpr int64_t kMaxListedTrips = 4096;

/// Each element of a tile has its own code.
static constexpr int64_t kMaxFragments = 16, kMaxDepth = 256, kMaxStages = 8;
static constexpr int64_t kMaxContraction = 512;

/// Up to this many columns, a `wgmma` takes as long to read both operands from
/// shared memory as to multiply them.
static constexpr int64_t kMaxDepthForHeldRows = 64;
/// The rest of a thread's registers are for its addresses and its map.
static constexpr int64_t kMaxFragmentRegisters = 192;

ProductTiles::ProductTiles(const ProductPlan &plan, TilingAttr tiling)
    : plan(plan), threads(tiling.getThreads()), stages(tiling.getStages()),
      rowWarps(threads / kWarpSize / tiling.getWidth()),
      columnWarps(tiling.getWidth()), warpRows(tiling.getUnroll() * kFragment),
      warpColumns(tiling.getVector() * kFragment), rows(rowWarps * warpRows),
      columns(columnWarps * warpColumns), depth(tiling.getDepth()),
      hasWarpGroups(tiling.getGroup() > 1),
      rowTiles(plan.isRagged(ProductOperand::Rows)
                   ? plan.rows / rows + getNumElements(plan.groupSizes) + 1
                   : llvm::divideCeil(plan.rows, rows)),
      columnTiles(
          std::max<int64_t>(llvm::divideCeil(plan.getColumns(), columns), 1)),
      trips(llvm::divideCeil(plan.terms, depth)) {}

int64_t ProductTiles::getExtent(const ProductOperand &operand, int dim) const {
  int64_t whole = llvm::alignTo(operand.getSize(dim), kFragment);
  switch (operand.axes[dim]) {
  case ProductOperand::Rows:
    return rows;
  case ProductOperand::Terms:
    return depth;
  case ProductOperand::Columns:
    return columnWarps == 1 ? std::min(columns, whole) : columns;
  case ProductOperand::Whole:
    return whole;
  }
  llvm_unreachable("unknown axis");
}

int64_t ProductTiles::getStageBytes(const ProductOperand &operand) const {
  int minor = operand.isTransposed ? 0 : 1;
  return getExtent(operand, 1 - minor) *
         llvm::alignTo(getExtent(operand, minor) *
                           getByteWidth(operand.getTileType()),
                       kPanelBytes);
}

bool ProductTiles::suitsWarpGroups() const {
  return rowWarps % kWarpGroup == 0 &&
         (columnWarps == 1 || 2 * warpColumns % kPanelBytes == 0) &&
         llvm::none_of(plan.operands, [](const ProductOperand &operand) {
           return getByteWidth(operand.getTileType()) != 2;
         });
}

bool ProductTiles::hasTermTable() const {
  return hasWarpGroups && !plan.termValues.empty();
}

static bool isReadBy(ArrayRef<TileProduct> products, unsigned number) {
  return llvm::any_of(products, [&](const TileProduct &product) {
    return product.rhs == number;
  });
}

/// Returns whether the scores and the sums share a tile.
static bool sharesTile(const ProductPlan &plan) {
  return llvm::any_of(plan.sums, [&](const TileProduct &sum) {
    return isReadBy(plan.scores, sum.rhs);
  });
}

bool ProductTiles::isStaggered() const {
  return hasWarpGroups && !plan.scores.empty() && rowWarps == 2 * kWarpGroup &&
         stages >= 3 + sharesTile(plan);
}

bool ProductTiles::holdsRows() const {
  if (!isStaggered() || depth > kMaxDepthForHeldRows)
    return false;
  int64_t columns = 0;
  for (const TileProduct &scores : plan.scores)
    columns += depth + getExtent(plan.operands[scores.rhs], 1) / 2;
  for (const TileProduct &sum : plan.sums)
    columns += getWarpColumns(sum);
  return columns * warpRows / kWarpSize <= kMaxFragmentRegisters;
}

bool ProductTiles::isFetchedLate(unsigned number) const {
  return isStaggered() && isReadBy(plan.sums, number);
}

int64_t ProductTiles::getPendingFetches() const {
  // A late tile that the scores read too is due a trip earlier.
  return stages - 2 - (isStaggered() && sharesTile(plan));
}

bool ProductTiles::canListTrips() const {
  return trips > 1 && trips <= kMaxListedTrips;
}

int64_t ProductTiles::getSharedBytes() const {
  int64_t bytes = 0;
  for (const ProductOperand &operand : plan.operands)
    bytes += getStageBytes(operand) * (operand.isStreamed() ? stages : 1);
  if (hasTermTable())
    for (auto [value, isDivisor] : plan.termValues)
      bytes +=
          kTableStages * depth * (getNumWords(value) + isDivisor) * kWordBytes;
  // The list, the kind of each trip, and a vote of each warp.
  if (!plan.map.empty() && canListTrips())
    bytes += (2 * trips + threads / kWarpSize) * kWordBytes;
  return bytes;
}

int64_t ProductTiles::getWarpColumns(const TileProduct &sum) const {
  return getExtent(plan.operands[sum.rhs], 1) / columnWarps;
}

namespace {

class ProductFamily : public PretiledFamily {
public:
  StringRef findMissingFeature(FusionOp fusion,
                               const Chip &chip) const override {
    TilingAttr tiling = fusion.getTilingAttr();
    if (tiling.getGroup() > 1 && !hasWarpGroupProducts(chip))
      return "sm_90";
    if (!chip.hasWarpProducts())
      return "sm_80 or later";
    ProductPlan plan = ProductPlan::get(fusion);
    return ProductTiles(plan, tiling).getSharedBytes() >
                   chip.sharedBytesPerBlock
               ? "more shared memory"
               : "";
  }

  FailureOr<KernelShape> classify(const KernelOps &kernel,
                                  StringRef &reason) const override {
    if (failed(ProductPlan::get(kernel.ops, kernel.results, reason)))
      return failure();
    return KernelShape{KernelFamily::Product};
  }

  int64_t getAlignment(FusionOp fusion, const KernelShape &shape,
                       TilingAttr tiling) const override {
    return 0;
  }

  StringRef findFault(FusionOp fusion, const KernelShape &shape,
                      TilingAttr tiling) const override {
    if (tiling.getWidth() * kWarpSize > tiling.getThreads())
      return "the tiling's width must be at most its warps";
    if (tiling.getVector() > kMaxFragments ||
        tiling.getUnroll() > kMaxFragments / 2)
      return "a warp's tile can have at most 8 by 16 fragments";
    if (tiling.getDepth() % kFragment != 0 || tiling.getDepth() > kMaxDepth)
      return "the tiling's depth must be a multiple of 16, up to 256";
    if (tiling.getStages() < 2 || tiling.getStages() > kMaxStages)
      return "the tiling must have 2 to 8 stages";
    ProductPlan plan = ProductPlan::get(fusion);
    if (!llvm::isInt<30>(std::max({plan.rows, plan.terms, plan.getColumns()})))
      return "a dimension of a matmul is too long";
    ProductTiles tiles(plan, tiling);
    if (tiling.getGroup() != 1 &&
        (tiling.getGroup() != kWarpGroup || !tiles.suitsWarpGroups()))
      return "a group must be 1 warp, or 4 along the rows with 16-bit operands "
             "and whole panels of columns";
    for (const TileProduct &scores : plan.scores) {
      int64_t contracted = plan.operands[scores.rhs].getSize(1);
      if (contracted > kMaxContraction)
        return "the matmul that produces the scores has k above 512";
      if (tiles.columnTiles * tiles.columnWarps > 1)
        return "with fused scores, one warp must hold all columns of the "
               "result";
    }
    return {};
  }

  std::optional<KernelCost> getWholeCost(FusionOp fusion,
                                         const Chip &chip) const override {
    ProductPlan plan = ProductPlan::get(fusion);
    return ProductModel(plan, chip).getCost(fusion.getTilingAttr());
  }
};

} // namespace

const Family &hlogpu::getProductFamily() {
  static const ProductFamily family;
  return family;
}

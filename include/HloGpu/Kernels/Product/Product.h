//===- Product.h - Kernels on the tensor cores ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A block owns some rows of one batch, and some columns of its sums. It loops
// over the terms, whose operands it copies to shared memory a few trips ahead.
// ProductPlan.h says what the family takes. It is for a fusion only if the
// tiling says so, which `hlogpu-fuse-products` decides.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_PRODUCT_PRODUCT_H
#define HLOGPU_KERNELS_PRODUCT_PRODUCT_H

#include "HloGpu/Kernels/CostModel.h"
#include "HloGpu/Kernels/Product/MaskAnalysis.h"

namespace mlir::hlogpu {

const Family &getProductFamily();

/// The rows and the columns of a fragment, the unit of a product's tiling.
inline constexpr int64_t kFragment = 16;

/// Shared memory holds a matrix as panels, whose rows have this many bytes.
inline constexpr int64_t kPanelBytes = 128;

/// The trips for which shared memory holds the plan's `termValues`.
inline constexpr int64_t kTableStages = 4;

/// Returns whether `chip` has `wgmma`.
inline bool hasWarpGroupProducts(const Chip &chip) {
  return chip.capability == 90;
}

/// Returns the variant of `chip` for a kernel that uses `wgmma`. It runs on the
/// same GPUs, since 9.0 is the only capability of its generation.
inline Chip getWarpGroupVariant(const Chip &chip) {
  return hasWarpGroupProducts(chip) ? *Chip::find("sm_90a") : chip;
}

/// A tiling's sizes, in elements.
struct ProductTiles {
  ProductTiles(const ProductPlan &plan, TilingAttr tiling);

  /// Returns the size of a block's part of `operand` along `dim`, with padding.
  int64_t getExtent(const ProductOperand &operand, int dim) const;
  /// Returns the shared memory of one stage of `operand`.
  int64_t getStageBytes(const ProductOperand &operand) const;
  int64_t getSharedBytes() const;

  /// Returns how many columns of `sum` a warp has.
  int64_t getWarpColumns(const TileProduct &sum) const;

  int64_t getBlocks() const { return plan.batch * rowTiles * columnTiles; }

  /// Returns whether `wgmma` could compute these tiles.
  bool suitsWarpGroups() const;

  /// Returns whether a block computes the plan's `termValues` once, into shared
  /// memory, and not in each thread that needs them.
  bool hasTermTable() const;

  /// Returns whether two warpgroups take turns: one runs the map while the
  /// tensor cores work for the other.
  bool isStaggered() const;

  /// Returns whether the left operands of the scores stay in registers.
  bool holdsRows() const;

  /// Returns whether the stages of the plan's operand `number` are free half a
  /// trip later than the others.
  bool isFetchedLate(unsigned number) const;

  /// Returns how many of the latest fetches may be under way at a barrier.
  int64_t getPendingFetches() const;

  /// Returns whether a block may keep a list of its trips, to skip some.
  bool canListTrips() const;

  const ProductPlan &plan;
  int64_t threads, stages;
  /// Warps along the rows and along the columns.
  int64_t rowWarps, columnWarps;
  /// Of a warp.
  int64_t warpRows, warpColumns;
  /// Of a block, and of a trip.
  int64_t rows, columns, depth;
  bool hasWarpGroups;
  /// At most, if the product is ragged.
  int64_t rowTiles, columnTiles, trips;
};

/// Prices the tilings of one plan.
class ProductModel {
public:
  ProductModel(const ProductPlan &plan, const Chip &chip)
      : plan(plan), chip(chip), masks(MaskAnalysis::get(plan)) {}

  KernelCost getCost(TilingAttr tiling);

  /// Returns the fastest tiling that fits the chip, or null if none does.
  TilingAttr chooseTiling();
  /// The same among those in which `group` warps multiply together.
  TilingAttr chooseTiling(int64_t group);

private:
  /// The shares of all tiles that a block takes, and that it masks.
  struct Visits {
    double taken = 1, masked = 0;
  };
  /// What one trip of one block takes.
  struct Trip {
    double flops = 0, operations = 0, sharedBytes = 0, loadedBytes = 0;
  };

  Visits getVisits(const ProductTiles &tiles);
  Trip getTrip(const ProductTiles &tiles, double maskedShare) const;
  double getMapOperations(const ProductTiles &tiles, bool isMasked) const;
  int64_t getRegisters(const ProductTiles &tiles) const;
  double getDramBytes() const;

  const ProductPlan &plan;
  const Chip &chip;
  std::optional<MaskAnalysis> masks;
  DenseMap<std::pair<int64_t, int64_t>, Visits> visits;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_PRODUCT_PRODUCT_H

//===- TilingCost.cpp - What a kernel spends on its tiling ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The constants are issue slots in the PTX of each family's emitter.
// benchmarks/profiles.py sets the sums beside the counts.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/CostModel.h"

#include "HloGpu/Analysis/Hardware.h"
#include "HloGpu/Analysis/Runs.h"
#include "HloGpu/Analysis/Tiling.h"
#include "HloGpu/Dialect/Hints.h"

#include <cmath>

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns what each of `group` threads spends to combine their `reductions`,
/// when neighbours in the group are `stride` threads apart. Unless all need the
/// result, only one combines what the warps have found.
static double getExchangeOperations(ArrayRef<Operation *> reductions,
                                    int64_t group, int64_t stride,
                                    bool allNeedResult = true) {
  double inWarp = std::min(group, std::max<int64_t>(kWarpSize / stride, 1));
  double warps = group / inWarp, steps = std::log2(inWarp), operations = 0;
  if (warps > 1 && allNeedResult)
    steps += warps;
  for (Operation *op : reductions)
    operations +=
        steps * (getNumWords(op->getResults()) + getInstructionCount(op));
  return operations + (warps > 1 ? 8 : 0);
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

static TilingCost getColumnCost(FusionOp fusion, const ReductionView &view,
                                TilingAttr tiling) {
  int64_t height = getColumnHeight(tiling, view);
  double slots =
      llvm::alignTo(llvm::divideCeil(view.chunk, height), tiling.getUnroll());
  double exchange = getExchangeOperations(
      llvm::filter_to_vector(getFusedOps(fusion), isCooperativeReduction),
      height, tiling.getWidth());
  return {double(view.getNumResults()) / tiling.getVector() * height,
          16 + 3 * slots + tiling.getVector() * exchange / 2,
          slots * height / view.chunk};
}

static TilingCost getSortCost(SortOp sort, TilingAttr tiling) {
  RunView view = RunView::around(sort.getResult(0), sort.getDimension());
  double length = llvm::PowerOf2Ceil(view.length), depth = std::log2(length);
  double elements = view.getNumRuns() * length;
  double keys = getSharedSortKeys(sort).size();
  // A comparator is asked both ways round, which shares much of its work.
  double comparison = 1.3 * getInstructionCount(sort);
  if (!hasSortedHalves(sort))
    return {elements,
            20 + depth * (depth + 1) / 4 * (27 + 6 * keys + comparison)};
  // All threads search within the block's tile, and some above it.
  double threads = tiling.getThreads(), unroll = tiling.getUnroll();
  double step = 16 + 6 * keys + comparison,
         tileDepth = std::min(depth, std::log2(threads * unroll));
  double searching = std::min(1.0, std::exp2(depth - tileDepth) / threads);
  return {elements / unroll,
          (tileDepth + 1 + depth * searching + unroll) * step +
              18 * (depth - std::log2(unroll)) + 12 * unroll};
}

TilingCost hlogpu::getTilingCost(FusionOp fusion, const KernelShape &shape,
                                 int64_t elements) {
  TilingAttr tiling = fusion.getTilingAttr();
  double vector = tiling.getVector(), vectors = elements / vector;
  switch (tiling.getFamily()) {
  case KernelFamily::Loop:
    return {vectors / tiling.getUnroll(), 6};
  case KernelFamily::Transpose: {
    double words = 0;
    for (TransposeOp op : findTiledTransposes(fusion).ops)
      words += getNumWords(op->getResults());
    return {vectors, 20 + 10 * words * vector};
  }
  case KernelFamily::Row:
    return getRowCost(fusion, shape, tiling);
  case KernelFamily::Column:
    return getColumnCost(fusion, shape.view, tiling);
  case KernelFamily::Scatter:
    return {vectors, getHero<ScatterOp>(fusion).getUnique() ? 14.0 : 60.0};
  case KernelFamily::Sort:
    return getSortCost(getHero<SortOp>(fusion), tiling);
  case KernelFamily::Scan:
    break;
  }
  Operation *scan = getHero<ScanOp>(fusion);
  return {vectors,
          12 + 2 * getExchangeOperations(scan, tiling.getWidth(), /*stride=*/1),
          /*repetition=*/tiling.getWidth() > 1 ? 2.0 : 1.0};
}

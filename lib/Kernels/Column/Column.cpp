//===- Column.cpp - Kernels whose threads share columns -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Column/Column.h"
#include "../ReducingFamily.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Kernels/Tiling.h"

using namespace mlir;
using namespace mlir::hlogpu;

int64_t hlogpu::getColumnHeight(TilingAttr tiling, const ReductionView &view) {
  return std::min(tiling.getThreads() / tiling.getWidth(),
                  roundUpToPowerOfTwo(view.chunk / tiling.getUnroll()));
}

static int64_t getWidestVector(FusionOp fusion, const ReductionView &view) {
  int64_t words = 0;
  for (Operation *op : getFusedOps(fusion))
    if (isCooperativeReduction(op))
      words += getNumWords(op->getResults());
  int64_t vector =
      std::gcd(limitCodeSize(fusion, chooseVector(fusion)), view.inner);
  while (vector > 1 &&
         kWordBytes * words * vector * kBlockThreads > kStaticSharedBytes)
    vector /= 2;
  return vector;
}

/// Returns how many rows a thread loads before it combines any.
static int64_t chooseUnroll(FusionOp fusion, const ReductionView &view,
                            int64_t vector) {
  // More loaded bytes than this would crowd the rest out of the registers.
  constexpr double maxBytes = 512;
  double bytes = 0;
  for (Value input : fusion.getInputs())
    bytes += double(getByteSize(input)) * vector /
             std::max<int64_t>(view.getNumInputs(), 1);
  int64_t unroll = vector > 4 ? 2 : 4;
  while (unroll > 1 && unroll * bytes > maxBytes)
    unroll /= 2;
  return unroll;
}

static TilingAttr tileColumns(FusionOp fusion, const ReductionView &view,
                              int64_t vector, const Chip &chip) {
  int64_t unroll = chooseUnroll(fusion, view, vector);
  // A warp spans a row, unless narrower groups are needed to fill the chip.
  // Those still use whole sectors.
  int64_t width = std::min(roundUpToPowerOfTwo(view.inner / vector), kWarpSize);
  int64_t columns = view.getNumResults() / vector;
  while (width * vector > 8 && width > 2 &&
         columns / width < 2 * chip.multiprocessors &&
         view.chunk > unroll * kBlockThreads / width)
    width /= 2;
  return TilingAttr::get(fusion.getContext(), KernelFamily::Column,
                         kBlockThreads, vector, width, unroll);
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

namespace {

struct ColumnFamily final : ReducingFamily {
  bool claims(const KernelOps &kernel) const override {
    return !kernel.hero && !kernel.reductions.empty() &&
           !hasRowReduction(kernel);
  }

  SmallVector<TilingAttr> getCandidates(FusionOp fusion,
                                        const KernelShape &shape,
                                        const Chip &chip) const override {
    // Few columns keep more of the chip busy in narrower vectors.
    SmallVector<TilingAttr> tilings;
    int64_t vector = getWidestVector(fusion, shape.view);
    do
      tilings.push_back(tileColumns(fusion, shape.view, vector, chip));
    while (shape.view.getNumInputs() / vector < chip.getResidentThreads() &&
           (vector /= 2) > 0);
    return tilings;
  }

  int64_t getAlignment(FusionOp fusion, const KernelShape &shape,
                       TilingAttr tiling) const override {
    return shape.view.inner;
  }

  TilingCost getCost(FusionOp fusion, const KernelShape &shape,
                     TilingAttr tiling, int64_t elements) const override {
    return getColumnCost(fusion, shape.view, tiling);
  }
};

} // namespace

const Family &hlogpu::getColumnFamily() {
  static const ColumnFamily family;
  return family;
}

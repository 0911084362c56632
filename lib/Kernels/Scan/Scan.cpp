//===- Scan.cpp - Kernels for prefix sums ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Scan/Scan.h"
#include "../HeroFamily.h"
#include "HloGpu/Kernels/Tiling.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// A scan's warps exchange one slot each, but short rows one for each row.
static constexpr size_t kMaxGroupScanInputs = 8;

static RunView getView(ScanOp op) {
  return RunView::around(op.getResult(0), op.getDimension());
}

/// Returns how many elements lie side by side.
static int64_t getMinorSize(const RunView &view) {
  return view.inner == 1 ? view.length : view.inner;
}

namespace {

struct ScanFamily final : HeroFamily<ScanOp, KernelFamily::Scan> {
  SmallVector<TilingAttr> getCandidates(FusionOp fusion,
                                        const KernelShape &shape,
                                        const Chip &chip) const override {
    auto scan = getHero<ScanOp>(fusion);
    RunView view = getView(scan);
    int64_t vector = std::gcd(limitCodeSize(fusion, chooseVector(fusion)),
                              getMinorSize(view)),
            width = 1;
    if (view.inner == 1 && scan.getNumResults() <= kMaxGroupScanInputs)
      width = std::clamp<int64_t>(llvm::PowerOf2Ceil(view.length / vector), 1,
                                  kBlockThreads);
    while (view.inner > 1 && vector > 1 &&
           view.getNumRuns() / vector < chip.getResidentThreads() / 4)
      vector /= 2;
    return {TilingAttr::get(fusion.getContext(), KernelFamily::Scan,
                            kBlockThreads, vector, width, /*unroll=*/4)};
  }

  int64_t getAlignment(FusionOp fusion, const KernelShape &shape,
                       TilingAttr tiling) const override {
    return getMinorSize(getView(getHero<ScanOp>(fusion)));
  }

  TilingCost getCost(FusionOp fusion, const KernelShape &shape,
                     TilingAttr tiling, int64_t elements) const override {
    Operation *scan = getHero<ScanOp>(fusion);
    return {
        double(elements) / tiling.getVector(),
        12 + 2 * getExchangeOperations(scan, tiling.getWidth(), /*stride=*/1),
        /*repetition=*/tiling.getWidth() > 1 ? 2.0 : 1.0};
  }
};

} // namespace

const Family &hlogpu::getScanFamily() {
  static const ScanFamily family;
  return family;
}

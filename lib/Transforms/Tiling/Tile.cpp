//===- Tile.cpp - Decides how threads share each fusion's work ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Chip.h"
#include "HloGpu/Kernels/CostModel.h"
#include "HloGpu/Kernels/KernelCache.h"
#include "HloGpu/Kernels/Loop/Loop.h"
#include "HloGpu/Kernels/Tiling.h"
#include "HloGpu/Transforms/Tiling/Passes.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_TILEPASS
#include "HloGpu/Transforms/Tiling/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

static LogicalResult tile(FusionOp fusion, const Chip &chip,
                          KernelCache<TilingAttr> &tilings) {
  TilingAttr tiling = tilings.get(fusion, [&] {
    FailureOr<KernelShape> shape = getKernelShape(fusion);
    return succeeded(shape) ? chooseTiling(fusion, *shape, chip) : nullptr;
  });
  if (!tiling)
    return failure();
  fusion.setTilingAttr(tiling);
  remarkOnCost(fusion, chip, "hlogpu-tile");
  return success();
}

namespace {

struct TilePass : hlogpu::impl::TilePassBase<TilePass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Chip> target = Chip::resolve(getOperation(), chip);
    if (failed(target))
      return signalPassFailure();
    SmallVector<PackOp> undecided;
    getOperation()->walk([&](PackOp pack) {
      if (!hasTiledMember(pack))
        undecided.push_back(pack);
    });
    KernelCache<TilingAttr> tilings;
    WalkResult result =
        getOperation()->walk<WalkOrder::PreOrder>([&](FusionOp fusion) {
          if (!needsTiling(fusion))
            return WalkResult::skip();
          ++numTiledFusions;
          return failed(tile(fusion, *target, tilings))
                     ? WalkResult::interrupt()
                     : WalkResult::skip();
        });
    if (result.wasInterrupted())
      return signalPassFailure();
    llvm::for_each(undecided, shrinkBlocks);
  }
};

} // namespace

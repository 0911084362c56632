//===- Tile.cpp - Decides how threads share each fusion's work ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/CostModel.h"
#include "HloGpu/Analysis/Hardware.h"
#include "HloGpu/Analysis/Tiling.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Tiling/Passes.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_TILEPASS
#include "HloGpu/Transforms/Tiling/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

static LogicalResult tile(FusionOp fusion, const Chip &chip) {
  if (fusion.getTiling() || hasNoElements(fusion))
    return success();
  FailureOr<KernelShape> shape = getKernelShape(fusion);
  if (failed(shape))
    return failure();
  fusion.setTilingAttr(chooseTiling(fusion, *shape, chip));
  remarkOnCost(fusion, chip, "hlogpu-tile");
  return success();
}

/// Gives a pack of tiny loops smaller blocks, in which no warp is always idle.
static void shrinkBlocks(PackOp pack) {
  auto members = pack.getBody().getOps<FusionOp>();
  int64_t threads = kWarpSize;
  for (FusionOp member : members) {
    TilingAttr tiling = member.getTilingAttr();
    if (!tiling || tiling.getFamily() != KernelFamily::Loop)
      return;
    for (Value result : member.getResults()) {
      int64_t count = getNumElements(result), vector = tiling.getVector();
      threads = std::max<int64_t>(
          threads, llvm::PowerOf2Ceil(count / vector + count % vector));
    }
    if (threads >= tiling.getThreads())
      return;
  }
  for (FusionOp member : members) {
    TilingAttr tiling = member.getTilingAttr();
    member.setTilingAttr(TilingAttr::get(
        pack.getContext(), KernelFamily::Loop, threads, tiling.getVector(),
        tiling.getWidth(), tiling.getUnroll()));
  }
}

namespace {

struct TilePass : hlogpu::impl::TilePassBase<TilePass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Chip> target = Chip::lookup(chip, getOperation().getLoc());
    if (failed(target))
      return signalPassFailure();
    SmallVector<PackOp> undecided;
    getOperation().walk([&](PackOp pack) {
      if (!hasTiledMember(pack))
        undecided.push_back(pack);
    });
    WalkResult result =
        getOperation().walk<WalkOrder::PreOrder>([&](FusionOp fusion) {
          return failed(tile(fusion, *target)) ? WalkResult::interrupt()
                                               : WalkResult::skip();
        });
    if (result.wasInterrupted())
      return signalPassFailure();
    llvm::for_each(undecided, shrinkBlocks);
  }
};

} // namespace

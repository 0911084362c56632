//===- DropOverwrittenFills.cpp - Initial values that nothing reads -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Values/LoopUpdates.h"
#include "HloGpu/Dialect/Dimensions.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Transforms/Simplify/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_DROPOVERWRITTENFILLSPASS
#include "HloGpu/Transforms/Simplify/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Beside more trips than this, one fill is no cost worth the compile time.
static constexpr int64_t kMaxTrips = 8192;

static bool coversTarget(WhileOp loop, DynamicUpdateSliceOp update) {
  ArrayRef<int64_t> whole = getShape(update),
                    part = getShape(update.getUpdate());
  Dims moving = getAllDims(whole.size());
  llvm::erase_if(moving, [&](int64_t dim) { return part[dim] == whole[dim]; });
  return moving.size() == 1 && getOverwrittenRange(loop, update, moving[0]) ==
                                   Interval::below(whole[moving[0]]);
}

namespace {

struct DropOverwrittenFillsPass
    : hlogpu::impl::DropOverwrittenFillsPassBase<DropOverwrittenFillsPass> {
  void runOnOperation() override {
    (void)rewriteFunctions(getOperation(), [&](Operation *function) {
      function->walk([&](WhileOp loop) { visit(loop); });
      return success();
    });
  }

private:
  void visit(WhileOp loop);
};

} // namespace

void DropOverwrittenFillsPass::visit(WhileOp loop) {
  if (!loop.getTripCount() || *loop.getTripCount() > kMaxTrips ||
      isSettled(loop->getBlock()))
    return;
  OpBuilder builder(loop);
  for (OpOperand &init : loop.getInputsMutable()) {
    DynamicUpdateSliceOp update = getSoleUpdate(loop, init.getOperandNumber());
    Operation *fill = init.get().getDefiningOp();
    // These order the loop after another op.
    bool isOrdering = isa_and_present<AfterOp, OptimizationBarrierOp>(fill);
    if (!update || isOrdering || isa_and_present<UninitializedOp>(fill) ||
        !coversTarget(loop, update))
      continue;
    reportDone(getArgument(), loop.getLoc(),
               Twine(getByteSize(update)) + " bytes need no initial value");
    ++numDroppedFills;
    init.set(UninitializedOp::create(builder, loop.getLoc(), update.getType()));
    if (fill && isOpTriviallyDead(fill))
      fill->erase();
  }
}

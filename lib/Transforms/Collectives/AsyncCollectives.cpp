//===- AsyncCollectives.cpp - Starts and dones ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Transforms/Collectives/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_ASYNCCOLLECTIVESPASS
#include "HloGpu/Transforms/Collectives/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

static void splitIntoStartAndDone(CollectiveOpInterface op) {
  OpBuilder builder(op.getContext());
  builder.setInsertionPointAfter(op);
  auto done = DoneOp::create(builder, op.getLoc(), op->getResultTypes(),
                             op->getResults());
  for (auto [started, finished] :
       llvm::zip_equal(op->getResults(), done.getResults()))
    started.replaceAllUsesExcept(finished, done);
  op.setStart(true);
}

namespace {

struct AsyncCollectivesPass
    : hlogpu::impl::AsyncCollectivesPassBase<AsyncCollectivesPass> {
  void runOnOperation() override {
    rewriteStepBlocks(getOperation(), [&](Block &block) {
      for (auto op : block.getOps<CollectiveOpInterface>()) {
        if (op.getStart())
          continue;
        splitIntoStartAndDone(op);
        ++numStarts;
      }
    });
  }
};

} // namespace

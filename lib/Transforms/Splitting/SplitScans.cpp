//===- SplitScans.cpp - Cuts long scans into chunks -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Chip.h"
#include "HloGpu/Kernels/Runs.h"
#include "HloGpu/Transforms/Splitting/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_SPLITSCANSPASS
#include "HloGpu/Transforms/Splitting/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// The elements of a row that a block scans, and of a column that a thread
/// does, in about the time of a launch.
static constexpr int64_t kRowChunk = 4096, kColumnChunk = 64;
/// A split adds two launches and a pass over the array.
static constexpr int64_t kMinChunks = 8;

/// Returns the chunk in which to scan `view`, or 0 if it is fine as it is.
static int64_t chooseChunk(RunView view, const Chip &chip) {
  bool isRow = view.inner == 1;
  int64_t chunk = isRow ? kRowChunk : kColumnChunk;
  int64_t enoughRuns = chip.multiprocessors * (isRow ? 1 : 256);
  bool idle = view.getNumRuns() > 0 && view.getNumRuns() < enoughRuns;
  return idle && view.length >= kMinChunks * chunk ? chunk : 0;
}

/// Scans each chunk, scans the chunks' totals, and combines each element with
/// the total of the chunks before its own. Returns the scan of the totals.
static ScanOp splitScan(RewriterBase &rewriter, ScanOp op, RunView view,
                        int64_t chunk) {
  rewriter.setInsertionPoint(op);
  ArrayBuilder build(rewriter, op.getLoc());
  int64_t chunks = llvm::divideCeil(view.length, chunk);
  Dims flat = {view.outer, view.length, view.inner}, none = {0, 0, 0};
  Dims cut = {view.outer, chunks, chunk, view.inner};
  auto mirror = [&](Value value) -> Value {
    return op.getReverse() ? build.create<ReverseOp>(value, Dims{1}) : value;
  };
  auto scan = [&](ValueRange inputs, ValueRange inits, int64_t dim) {
    auto part = build.create<ScanOp>(inputs, inits, dim, /*reverse=*/false);
    rewriter.cloneRegionBefore(op.getBody(), part.getBody(),
                               part.getBody().end());
    return part;
  };

  SmallVector<Value> inputs = build.widen(op.getBody(), op.getInputs()),
                     inits = build.widen(op.getBody(), op.getInits());

  // Where the identity is known, the inits count only in the totals.
  Operation *combiner = getSoleCombiner(op.getBody());
  SmallVector<Value> starts = inits;
  if (DenseElementsAttr identity = combiner ? getIdentity(combiner) : nullptr)
    starts = {build.constant(identity)};
  SmallVector<Value> totals, arguments;
  for (Value &input : inputs)
    input = build.reshape(
        build.padWithZeros(mirror(build.reshape(input, flat)), none,
                           {0, chunks * chunk - view.length, 0}, none),
        cut);
  ScanOp local = scan(inputs, starts, /*dim=*/2);
  for (Value result : local.getResults())
    totals.push_back(build.extract(result, /*dim=*/2, chunk - 1));
  ScanOp running = scan(totals, inits, /*dim=*/1);

  for (auto [total, init] : llvm::zip_equal(running.getResults(), inits)) {
    Value before =
        build.create<PadOp>(total, init, Dims{0, 1, 0}, Dims{0, -1, 0}, none);
    arguments.push_back(build.broadcast(before, cut, {0, 1, 3}));
  }
  llvm::append_range(arguments, local.getResults());
  SmallVector<Value> results = build.apply(op.getBody(), arguments, cut);
  for (auto [result, old] : llvm::zip_equal(results, op.getResults())) {
    result = build.convert(result, getElementType(old));
    result = build.reshape(result, {view.outer, chunks * chunk, view.inner});
    result = build.reshape(mirror(build.sliceAlong(result, 1, 0, view.length)),
                           getShape(op.getResult(0)));
  }
  rewriter.replaceOp(op, results);
  return running;
}

namespace {

struct SplitScansPass : hlogpu::impl::SplitScansPassBase<SplitScansPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Chip> target = Chip::resolve(getOperation(), chip);
    if (failed(target))
      return signalPassFailure();
    IRRewriter rewriter(&getContext());
    rewriteStepBlocks(getOperation(), [&](Block &block) {
      auto worklist = llvm::to_vector(block.getOps<ScanOp>());
      while (!worklist.empty()) {
        ScanOp op = worklist.pop_back_val();
        RunView view = RunView::around(op.getResult(0), op.getDimension());
        if (int64_t chunk = chooseChunk(view, *target)) {
          worklist.push_back(splitScan(rewriter, op, view, chunk));
          ++numAddedStages;
        }
      }
    });
  }
};

} // namespace

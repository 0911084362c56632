//===- UnrollLayers.cpp - Loops over stacked weights ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Values/LoopUpdates.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Transforms/Libraries/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_UNROLLLAYERSPASS
#include "HloGpu/Transforms/Libraries/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

/// A factor of a product that is a copy of one run of a larger array.
struct SlicedFactor {
  OpOperand *use;
  DynamicSliceOp slice;
  /// The larger array, as a step of the loop has it.
  Value stack;
  /// Where the run starts in each trip.
  SmallVector<int64_t> offsets = {};
};

} // namespace

/// Returns whether the result of `slice` is one aligned run of its operand.
static bool takesRun(DynamicSliceOp slice) {
  ArrayRef<int64_t> part = getShape(slice);
  part = part.drop_while([](int64_t size) { return size == 1; });
  ArrayRef<int64_t> whole = getShape(slice.getOperand()).take_back(part.size());
  if (part.empty() || part.drop_front() != whole.drop_front())
    return false;
  int64_t grain = llvm::product_of(part.drop_front(part != whole));
  return grain * getByteWidth(getElementType(slice)) % kVectorBytes == 0;
}

static SmallVector<SlicedFactor> findSlicedFactors(WhileOp loop,
                                                   int64_t minBytes) {
  SmallVector<SlicedFactor> factors;
  for (MatmulOp product : loop.getBody().getOps<MatmulOp>()) {
    for (OpOperand *use :
         {&product.getLhsMutable(), &product.getRhsMutable()}) {
      auto slice =
          skipReshapesAndFusions(use->get()).getDefiningOp<DynamicSliceOp>();
      if (!slice || getByteSize(slice) < minBytes || !takesRun(slice))
        continue;
      Value stack = skipReshapesAndFusions(slice.getOperand());
      if (isa<BlockArgument>(stack))
        factors.push_back({use, slice, stack});
    }
  }
  return factors;
}

/// Fills in the offsets of `factor`, if constants settle them.
static LogicalResult findOffsets(WhileOp loop, SlicedFactor &factor) {
  DynamicSliceOp slice = factor.slice;
  factor.offsets.assign(*loop.getTripCount(), 0);
  for (auto [index, size, whole] : llvm::zip_equal(
           slice.getStarts(), getShape(slice), getShape(slice.getOperand()))) {
    auto starts = getStartOfEachTrip(loop, index, whole - size);
    if (!starts)
      return failure();
    for (auto [offset, start] : llvm::zip_equal(factor.offsets, *starts))
      offset = offset * whole + start;
  }
  return success();
}

static void readInPlace(MatmulOp product, bool isLhs, Value stack,
                        int64_t offset) {
  MatrixAttr old = isLhs ? product.getLhsLayout() : product.getRhsLayout();
  auto layout = MatrixAttr::get(old.getContext(), old.getOffset() + offset,
                                old.getBatch(), old.getRow(), old.getColumn());
  (isLhs ? product.getLhsMutable() : product.getRhsMutable()).set(stack);
  isLhs ? product.setLhsLayoutAttr(layout) : product.setRhsLayoutAttr(layout);
}

static void unroll(WhileOp loop, ArrayRef<SlicedFactor> factors) {
  IRRewriter rewriter(loop);
  Block &body = loop.getBody().front();
  SmallVector<Value> carries = loop.getInits();
  SmallVector<Operation *> steps;
  for (int64_t trip : llvm::seq(*loop.getTripCount())) {
    IRMapping mapping;
    mapping.map(body.getArguments(), carries);
    for (Operation &op : body.without_terminator())
      steps.push_back(rewriter.clone(op, mapping));
    for (const SlicedFactor &factor : factors)
      readInPlace(cast<MatmulOp>(mapping.lookup(factor.use->getOwner())),
                  factor.use->getOperandNumber() == 0,
                  mapping.lookup(factor.stack), factor.offsets[trip]);
    carries = llvm::map_to_vector<6>(
        getReturnedValues(loop.getBody()),
        [&](Value value) { return mapping.lookup(value); });
  }
  rewriter.replaceOp(loop, carries);
  for (Operation *step : llvm::reverse(steps))
    if (isOpTriviallyDead(step))
      rewriter.eraseOp(step);
}

namespace {

struct UnrollLayersPass : hlogpu::impl::UnrollLayersPassBase<UnrollLayersPass> {
  using Base::Base;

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

void UnrollLayersPass::visit(WhileOp loop) {
  SmallVector<SlicedFactor> factors = findSlicedFactors(loop, minSliceBytes);
  if (factors.empty())
    return;
  auto decline = [&](StringRef reason) {
    reportDeclined(getArgument(), loop.getLoc(), reason);
  };
  if (!loop.getTripCount())
    return decline("the trip count is unknown");
  int64_t steps = 0;
  loop->walk<WalkOrder::PreOrder>([&](Operation *op) {
    steps += !isa<ReshapeOp, ConstantOp>(op);
    return isa<FusionOp, PackOp>(op) ? WalkResult::skip()
                                     : WalkResult::advance();
  });
  if (*loop.getTripCount() > maxSteps / steps)
    return decline("the program would have too many steps");
  llvm::erase_if(factors, [&](SlicedFactor &factor) {
    return failed(findOffsets(loop, factor));
  });
  if (factors.empty())
    return decline("the slices do not follow from a counter");
  reportDone(getArgument(), loop.getLoc(),
             Twine(factors.size()) + " slices are read in place");
  unroll(loop, factors);
  ++numUnrolledLoops;
}

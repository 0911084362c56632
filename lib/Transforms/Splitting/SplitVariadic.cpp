//===- SplitVariadic.cpp - Trees of concatenates --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/HloGpuOps.h"
#include "HloGpu/Kernels/Chip.h"
#include "HloGpu/Transforms/Splitting/Passes.h"
#include "HloGpu/Transforms/Splitting/Patterns.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "mlir/IR/Remarks.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_SPLITVARIADICPASS
#include "HloGpu/Transforms/Splitting/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

/// The operands at the front of a list that one concatenate can take.
struct Batch {
  ArrayRef<Value> operands;
  /// Whether they reach the limit.
  bool full;
};

class SplitConcatenate : public OpRewritePattern<ConcatenateOp> {
public:
  SplitConcatenate(MLIRContext *context, size_t limit, bool countDistinct)
      : OpRewritePattern(context), limit(limit), countDistinct(countDistinct) {}

  LogicalResult matchAndRewrite(ConcatenateOp op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> level(op.getInputs());
    if (fits(level))
      return rewriter.notifyMatchFailure(op, "the operands fit");
    if (op->getParentOfType<FusionOp>()) {
      reportDeclined(kSplitCategory, op.getLoc(),
                     "a concatenate in a fusion takes no arguments");
      return failure();
    }
    remark::passed(op.getLoc(),
                   remark::RemarkOpts::name("Split").category(kSplitCategory))
        << remark::add("split {0} operands into batches of {1}", level.size(),
                       limit);
    while (!fits(level))
      level = joinFullBatches(rewriter, op, level);
    rewriter.replaceOpWithNewOp<ConcatenateOp>(op, level, op.getDimension());
    return success();
  }

private:
  Batch takeBatch(ArrayRef<Value> operands) const {
    if (!countDistinct)
      return {operands.take_front(limit), operands.size() >= limit};
    DenseSet<Value> distinct;
    ArrayRef<Value> taken = operands.take_while([&](Value operand) {
      if (distinct.size() < limit)
        distinct.insert(operand);
      return distinct.contains(operand);
    });
    return {taken, distinct.size() == limit};
  }

  bool fits(ArrayRef<Value> operands) const {
    return takeBatch(operands).operands.size() == operands.size();
  }

  SmallVector<Value> joinFullBatches(OpBuilder &builder, ConcatenateOp op,
                                     ArrayRef<Value> level) const {
    SmallVector<Value> next;
    for (Batch batch = takeBatch(level); batch.full; batch = takeBatch(level)) {
      next.push_back(ConcatenateOp::create(builder, op.getLoc(), batch.operands,
                                           op.getDimension()));
      level = level.drop_front(batch.operands.size());
    }
    llvm::append_range(next, level);
    return next;
  }

  size_t limit;
  bool countDistinct;
};

struct SplitVariadicPass
    : hlogpu::impl::SplitVariadicPassBase<SplitVariadicPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<int64_t> limit = getLimit();
    if (failed(limit))
      return signalPassFailure();
    if (maxInputs < 1) {
      emitError(getOperation()->getLoc(), "max-inputs must be positive, not ")
          << maxInputs.getValue();
      return signalPassFailure();
    }
    RewritePatternSet patterns(&getContext());
    populateSplitTuplePatterns(patterns, maxInputs);
    populateSplitConcatenatePatterns(patterns, *limit, countDistinct);
    FrozenRewritePatternSet frozen(std::move(patterns));
    auto count = countOps<ConcatenateOp, ReduceOp, ScatterOp, SortOp>;
    (void)rewriteFunctions(getOperation(), [&](Operation *function) {
      unsigned before = count(function);
      walkAndApplyPatterns(function, frozen);
      numAddedOps += count(function) - before;
      return success();
    });
  }

  FailureOr<int64_t> getLimit() {
    Location loc = getOperation()->getLoc();
    if (chip.empty() && !fitChip) {
      if (maxOperands < 2)
        return emitError(loc, "max-operands must be at least 2, not ")
               << maxOperands.getValue();
      return maxOperands.getValue();
    }
    // The result, and the kernel's few scalars, need room too.
    constexpr int64_t kPointerBytes = 8, kOtherArguments = 8;
    FailureOr<Chip> target = Chip::resolve(getOperation(), chip);
    if (failed(target))
      return failure();
    return target->argumentBytes / kPointerBytes - kOtherArguments;
  }
};

} // namespace

void hlogpu::populateSplitConcatenatePatterns(RewritePatternSet &patterns,
                                              size_t maxOperands,
                                              bool countDistinct) {
  patterns.add<SplitConcatenate>(patterns.getContext(), maxOperands,
                                 countDistinct);
}

//===- FuseLoops.cpp - Makes one kernel of a loop -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Patterns.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/CostModel.h"
#include "HloGpu/Kernels/LibraryCost.h"
#include "HloGpu/Kernels/Recurrence/LoopNest.h"
#include "HloGpu/Kernels/Recurrence/Recurrence.h"
#include "HloGpu/Transforms/Fusion/Passes.h"
#include "HloGpu/Transforms/Libraries/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Outlining.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_FUSELOOPSPASS
#include "HloGpu/Transforms/Fusion/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

//===----------------------------------------------------------------------===//
// The loop as steps
//===----------------------------------------------------------------------===//

static double estimateSteps(Operation *op, const Chip &chip);

static double estimateSteps(Region &region, const Chip &chip) {
  double seconds = chip.launchSeconds;
  for (Operation &op : region.front().without_terminator())
    seconds += estimateSteps(&op, chip);
  return seconds;
}

/// Returns the least bytes that a trip of `loop` moves: its carries in and out,
/// or the parts of them that it updates.
static double countTripBytes(WhileOp loop) {
  double bytes = 0;
  for (OpResult carry : loop.getResults()) {
    if (auto array = InPlaceArray::find(loop, carry.getResultNumber()))
      for (DynamicUpdateSliceOp update : array->updates)
        bytes += getByteSize(update.getUpdate());
    else if (!isInvariantInput(loop, carry.getResultNumber()))
      bytes += 2.0 * getByteSize(carry);
  }
  return bytes;
}

/// Returns the time that `op` would add to a program of steps. That is not
/// fused yet, so this is what fusion could reach at best: a launch for each
/// region, product and long reduction, and one for the counter or the test.
static double estimateSteps(Operation *op, const Chip &chip) {
  if (auto loop = dyn_cast<WhileOp>(op)) {
    double trip = estimateSteps(loop.getBody(), chip) + chip.launchSeconds +
                  countTripBytes(loop) / chip.bytesPerSecond;
    if (std::optional<int64_t> trips = loop.getTripCount())
      return *trips * trip;
    return trip + estimateSteps(loop.getCondition(), chip);
  }
  if (isa<ConditionalOp>(op)) {
    double slowest = 0;
    for (Region &branch : op->getRegions())
      slowest = std::max(slowest, estimateSteps(branch, chip));
    return chip.launchSeconds + slowest;
  }
  if (!isa<IndexedOpInterface>(op) || isa<DynamicUpdateSliceOp>(op))
    return 0;
  double terms = double(IndexSpace(op->getContext()).getTripCount(op)) *
                 getNumElements(op->getResult(0));
  if (isLibraryProduct(op))
    return getLibrarySeconds({terms, /*passes=*/1, /*allowsTensorCores=*/true},
                             getElementType(op->getOperand(0)),
                             getTraffic(op).getBytes(), chip);
  bool needsLaunch = awaitsLibraries(op) || isCooperativeReduction(op);
  return (needsLaunch ? chip.launchSeconds : 0) +
         terms * getInstructionCount(op) / chip.operationsPerSecond;
}

//===----------------------------------------------------------------------===//
// The loop as a kernel
//===----------------------------------------------------------------------===//

/// Returns whether a kernel does better to read through `op` than its result.
static bool isFreeToFuse(Operation *op) {
  if (auto transpose = dyn_cast_if_present<TransposeOp>(op))
    return !getShape(transpose).empty() &&
           transpose.getPermutation().back() + 1 ==
               getTensorType(transpose).getRank();
  return isSplatConstant(op) || isa_and_present<BroadcastOp, IotaOp>(op) ||
         (op && isScalarOp(op) && !isa<ConstantOp>(op));
}

/// Returns `value` in the body of `fusion`, which computes it if that is free.
static Value captureOrCompute(OpBuilder &builder, FusionOp fusion, Value value,
                              IRMapping &mapping, int depth = 0) {
  constexpr int maxDepth = 8;
  Operation *producer = value.getDefiningOp();
  if (!mapping.contains(value) && depth < maxDepth && isFreeToFuse(producer) &&
      !hasControlDependencies(producer)) {
    for (Value operand : producer->getOperands())
      captureOrCompute(builder, fusion, operand, mapping, depth + 1);
    builder.clone(*producer, mapping);
  }
  return capture(fusion, value, mapping);
}

/// Returns `value`, which is defined outside the kernel, as `region` in it sees
/// it.
static Value importValue(Value value, Region &region) {
  Operation *op = region.getParentOp();
  Value outer =
      isa<FusionOp>(op) ? value : importValue(value, *op->getParentRegion());
  op->insertOperands(op->getNumOperands(), outer);
  for (Region &each : op->getRegions())
    each.addArgument(value.getType(), value.getLoc());
  return region.getArguments().back();
}

/// Neighbouring threads compute neighbouring elements of `dot`. If they would
/// read different rows of an input of `fusion`, gives them its transpose.
static void coalesceMatrix(RewriterBase &rewriter, FusionOp fusion, DotOp dot) {
  // A smaller matrix stays in registers.
  constexpr int64_t minSide = 17;
  DotDimsAttr dims = dot.getDims();
  bool isVector = getShape(dot.getRhs()).size() ==
                  dims.getRhsBatch().size() + dims.getRhsContracting().size();
  OpOperand &matrix = isVector ? dot.getLhsMutable() : dot.getRhsMutable();
  ArrayRef<int64_t> summed =
      isVector ? dims.getLhsContracting() : dims.getRhsContracting();
  ArrayRef<int64_t> shape = getShape(matrix.get());
  int64_t rank = shape.size();
  Value source = matrix.get();
  while (Value outer = getOuterValue(source))
    source = outer;
  auto input = dyn_cast<BlockArgument>(source);
  if (!input || input.getOwner()->getParentOp() != fusion || rank < 2 ||
      summed != ArrayRef(rank - 1) ||
      *llvm::min_element(shape.take_back(2)) < minSide)
    return;

  Dims swap = getAllDims(rank);
  std::swap(swap[rank - 2], swap[rank - 1]);
  ArrayBuilder builder(rewriter, dot.getLoc());
  rewriter.setInsertionPoint(fusion);
  Value stored =
      builder.transpose(fusion.getOperand(input.getArgNumber()), swap);
  rewriter.setInsertionPoint(dot);
  matrix.set(
      builder.transpose(importValue(stored, *dot->getParentRegion()), swap));
}

/// Brings the loop in `fusion` into the form that its kernel takes.
static void legalize(FusionOp fusion) {
  IRRewriter rewriter(fusion.getContext());
  fusion.walk([&](Operation *op) {
    Operation *parent = op->getParentOp();
    while (isa<WhileOp, ConditionalOp>(parent))
      parent = parent->getParentOp();
    if (parent != fusion)
      return;
    if (auto constant = dyn_cast<ConstantOp>(op);
        constant && !constant.isSplat()) {
      rewriter.setInsertionPoint(fusion);
      Value outside = rewriter.clone(*op)->getResult(0);
      return rewriter.replaceOp(op,
                                importValue(outside, *op->getParentRegion()));
    }
    auto dot = dyn_cast<DotOp>(op);
    if (!dot || getNumElements(dot.getLhs()) == 0)
      return;
    // Threads share reductions, but each sums its own elements of a product.
    if (getShape(dot).size() == dot.getDims().getLhsBatch().size())
      convertToReduction(rewriter, dot);
    else
      coalesceMatrix(rewriter, fusion, dot);
  });
  carryInvariants(fusion);
}

/// Returns a fusion, before `loop`, that gives its `results` with a copy of it.
static FusionOp outline(WhileOp loop, ValueRange results) {
  OpBuilder builder(loop);
  auto fusion = FusionOp::create(builder, loop.getLoc(), results.getTypes(),
                                 ValueRange(), /*tiling=*/TilingAttr());
  builder.createBlock(&fusion.getBody());
  IRMapping mapping;
  SmallVector<Value> inputs;
  for (OpOperand &input : loop->getOpOperands())
    inputs.push_back(
        isUpdatedInMemory(input)
            ? importValue(input.get(), fusion.getBody())
            : captureOrCompute(builder, fusion, input.get(), mapping));
  Operation *copy = builder.clone(*loop, mapping);
  copy->setOperands(inputs);
  ReturnOp::create(builder, loop.getLoc(),
                   llvm::map_to_vector(results, [&](Value result) {
                     return mapping.lookup(result);
                   }));
  legalize(fusion);
  return fusion;
}

/// Erases `op`, and the cheap producers that this leaves unused.
static void eraseWithProducers(Operation *op) {
  SetVector<Operation *> pending;
  pending.insert(op);
  while (!pending.empty()) {
    Operation *next = pending.pop_back_val();
    if (!next->use_empty())
      continue;
    for (Value operand : next->getOperands())
      if (Operation *producer = operand.getDefiningOp();
          isFreeToFuse(producer) ||
          isa_and_present<ConstantOp, TransposeOp>(producer))
        pending.insert(producer);
    next->erase();
  }
}

namespace {

struct FuseLoopsPass : hlogpu::impl::FuseLoopsPassBase<FuseLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Chip> target = Chip::resolve(getOperation(), chip);
    if (failed(target))
      return signalPassFailure();
    (void)rewriteFunctions(getOperation(), [&](Operation *function) {
      // Outer loops come first, and take the blocks in them along.
      DenseSet<Block *> fused;
      for (Block *block : getStepBlocks(function)) {
        if (fused.contains(block))
          continue;
        for (WhileOp loop : llvm::to_vector(block->getOps<WhileOp>())) {
          if (failed(fuse(loop, *target)))
            continue;
          loop->walk([&](Block *inner) { fused.insert(inner); });
          eraseWithProducers(loop);
        }
      }
      return success();
    });
  }

  /// Leaves `loop` without uses if it succeeds.
  LogicalResult fuse(WhileOp loop, const Chip &target);
  StringRef tile(FusionOp fusion, WhileOp loop, const Chip &target);
};

} // namespace

/// Gives `fusion` its tiling, or returns why `loop` is to stay as it is.
StringRef FuseLoopsPass::tile(FusionOp fusion, WhileOp loop,
                              const Chip &target) {
  StringRef reason;
  FailureOr<TilingAttr> tiling = chooseRecurrenceTiling(fusion, target, reason);
  if (failed(tiling))
    return reason;
  fusion.setTilingAttr(*tiling);
  if (!force &&
      getModelledSeconds(fusion, target) > estimateSteps(loop, target))
    return "launching kernels in each iteration is faster than one persistent "
           "kernel";
  return {};
}

LogicalResult FuseLoopsPass::fuse(WhileOp loop, const Chip &target) {
  if (hasControlDependencies(loop)) {
    reportDeclined(getArgument(), loop.getLoc(),
                   "the loop has a control dependency");
    return failure();
  }
  // An array that is updated in place needs a buffer even if nothing reads it.
  SmallVector<Value> results;
  for (auto [result, input] :
       llvm::zip(loop.getResults(), loop->getOpOperands()))
    if (!isInvariantInput(loop, result.getResultNumber()) &&
        (!result.use_empty() || isUpdatedInMemory(input)))
      results.push_back(result);

  FusionOp fusion = outline(loop, results);
  if (StringRef reason = tile(fusion, loop, target); !reason.empty()) {
    reportDeclined(getArgument(), loop.getLoc(), reason);
    eraseWithProducers(fusion);
    return failure();
  }
  for (auto [result, fused] : llvm::zip_equal(results, fusion.getResults()))
    result.replaceAllUsesWith(fused);
  loop->replaceAllUsesWith(loop.getInits());
  reportDone(getArgument(), loop.getLoc(),
             "fused the loop into one persistent kernel");
  remarkOnCost(fusion, target, getArgument());
  ++numKernels;
  return success();
}

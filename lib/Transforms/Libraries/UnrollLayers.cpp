//===- UnrollLayers.cpp - Loops over stacked weights ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Transforms/Libraries/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_UNROLLLAYERSPASS
#include "HloGpu/Transforms/Libraries/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// The longest chain of ops between a counter and an index.
static constexpr int kMaxIndexOps = 32;

/// Returns what `value` is a reshape of, across the edges of fusions.
static Value findSource(Value value) {
  for (;;) {
    value = skipReshapes(value);
    auto argument = dyn_cast<BlockArgument>(value);
    if (auto fusion = value.getDefiningOp<FusionOp>())
      value = getReturnedValues(
          fusion.getBody())[cast<OpResult>(value).getResultNumber()];
    else if (argument && isa<FusionOp>(argument.getOwner()->getParentOp()))
      value = argument.getOwner()->getParentOp()->getOperand(
          argument.getArgNumber());
    else
      return value;
  }
}

namespace {

/// The integer scalars of a loop that follow from constants, trip by trip.
class Counters {
public:
  explicit Counters(WhileOp loop) : loop(loop) { enter(loop.getInits()); }

  void advance() { enter(getReturnedValues(loop.getBody())); }

  /// Returns the constant that `value` is in this trip, or null.
  DenseElementsAttr evaluate(Value value, int opsLeft = kMaxIndexOps);

private:
  void enter(ValueRange carries);

  WhileOp loop;
  DenseMap<Value, DenseElementsAttr> known;
};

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

DenseElementsAttr Counters::evaluate(Value value, int opsLeft) {
  if (getNumElements(value) != 1 || !getElementType(value).isInteger())
    return nullptr;
  Value source = findSource(value);
  DenseElementsAttr result = known.lookup_or(source, getConstant(source));
  Operation *op = source.getDefiningOp();
  if (!known.contains(source) && op && isElementwise(op) && opsLeft > 0) {
    SmallVector<Attribute> operands;
    for (Value operand : op->getOperands())
      operands.push_back(evaluate(operand, opsLeft - 1));
    SmallVector<OpFoldResult> folded;
    if (!llvm::is_contained(operands, nullptr) &&
        succeeded(op->fold(operands, folded)) && !folded.empty())
      result = isa<Value>(folded.front())
                   ? evaluate(cast<Value>(folded.front()), opsLeft - 1)
                   : cast<DenseElementsAttr>(cast<Attribute>(folded.front()));
    known[source] = result;
  }
  return result ? result.reshape(getTensorType(value)) : nullptr;
}

void Counters::enter(ValueRange carries) {
  DenseMap<Value, DenseElementsAttr> next;
  for (auto [argument, carry] :
       llvm::zip_equal(loop.getBody().getArguments(), carries))
    next[argument] = evaluate(carry);
  known = std::move(next);
}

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
      auto slice = findSource(use->get()).getDefiningOp<DynamicSliceOp>();
      if (!slice || getByteSize(slice) < minBytes || !takesRun(slice))
        continue;
      Value stack = findSource(slice.getOperand());
      if (isa<BlockArgument>(stack))
        factors.push_back({use, slice, stack});
    }
  }
  return factors;
}

/// Returns where the result of `slice` starts in this trip, if that is known.
static std::optional<int64_t> findOffset(DynamicSliceOp slice,
                                         Counters &counters) {
  int64_t offset = 0;
  for (auto [start, size, whole] : llvm::zip_equal(
           slice.getStarts(), getShape(slice), getShape(slice.getOperand()))) {
    offset *= whole;
    if (size == whole)
      continue;
    DenseElementsAttr index = counters.evaluate(start);
    if (!index)
      return std::nullopt;
    auto bits = index.getSplatValue<APInt>();
    if (!isSigned(index.getElementType()) || !bits.isNegative())
      offset += bits.getLimitedValue(whole - size);
  }
  return offset;
}

/// Fills in the offsets, and drops the factors for which some are unknown.
static void findOffsets(WhileOp loop, SmallVector<SlicedFactor> &factors) {
  Counters counters(loop);
  for (int64_t trip = 0; trip < *loop.getTripCount(); ++trip) {
    llvm::erase_if(factors, [&](SlicedFactor &factor) {
      std::optional<int64_t> offset = findOffset(factor.slice, counters);
      factor.offsets.push_back(offset.value_or(0));
      return !offset;
    });
    counters.advance();
  }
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
  findOffsets(loop, factors);
  if (factors.empty())
    return decline("the slices do not follow from a counter");
  reportDone(getArgument(), loop.getLoc(),
             Twine(factors.size()) + " slices are read in place");
  unroll(loop, factors);
  ++numUnrolledLoops;
}

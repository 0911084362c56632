//===- LayOutConvolutions.cpp - Moves features last -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Convolution.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Simplify/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "Layer.h"
#include "Libraries.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_LAYOUTCONVOLUTIONSPASS
#include "HloGpu/Transforms/Libraries/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

// An order lists the dimensions of an array as its new layout has them.

static bool canReorder(Operation *op) {
  return (isElementwise(op) ||
          isa<BroadcastOp, ConcatenateOp, PadOp, ReduceOp, ReduceWindowOp,
              ReshapeOp, ReverseOp, SelectAndScatterOp, SliceOp>(op)) &&
         getNumElements(op->getResult(0)) > 0 && !hasControlDependencies(op);
}

/// Only a reshape that merges no dimensions which `order` parts has one.
static std::optional<Dims> getResultOrder(ReshapeOp op,
                                          ArrayRef<int64_t> order) {
  ArrayRef<int64_t> from = getShape(op.getOperand()), to = getShape(op);
  SmallVector<ReshapeGroup> groups = getReshapeGroups(from, to);
  Dims dims = dropUnitDims(order, from), result;
  for (ArrayRef<int64_t> rest = dims; !rest.empty();) {
    auto *group = llvm::find_if(groups, [&](const ReshapeGroup &group) {
      return rest.take_front(group.from.size()) == ArrayRef(group.from);
    });
    if (group == groups.end())
      return std::nullopt;
    result.append(group->to);
    rest = rest.drop_front(group->from.size());
  }
  return join({getOtherDims(to.size(), result), result});
}

/// A new dimension stays behind the one that it follows.
static Dims getResultOrder(BroadcastOp op, ArrayRef<int64_t> order) {
  ArrayRef<int64_t> dims = op.getDimensions();
  int64_t rank = std::ssize(getShape(op));
  Dims result = getAllDims(*llvm::min_element(dims));
  for (int64_t dim : pick(dims, order))
    do
      result.push_back(dim);
    while (++dim < rank && !llvm::is_contained(dims, dim));
  return result;
}

/// Returns whether elements are still visited in the same order along `dims`,
/// which decides ties.
static bool keepsSequence(Dims dims, ArrayRef<int64_t> order) {
  llvm::sort(dims);
  return llvm::is_sorted(getPositions(dims, order));
}

/// Returns the order of the results of `op` if its operands have `order`, or
/// nothing if it needs them as they are.
static std::optional<Dims> getResultOrder(Operation *op,
                                          ArrayRef<int64_t> order) {
  using Order = std::optional<Dims>;
  return TypeSwitch<Operation *, Order>(op)
      .Case<ReshapeOp, BroadcastOp>(
          [&](auto typed) { return getResultOrder(typed, order); })
      .Case([&](ReduceOp reduce) -> Order {
        ArrayRef<int64_t> dims = reduce.getDimensions();
        if (!getSoleCombiner(reduce.getBody()) &&
            !keepsSequence(Dims(dims), order))
          return std::nullopt;
        Dims kept = llvm::filter_to_vector<6>(
            order, [&](int64_t dim) { return !llvm::is_contained(dims, dim); });
        return getPositions(kept, getOtherDims(order.size(), dims));
      })
      .Case<ReduceWindowOp, SelectAndScatterOp>([&](auto typed) -> Order {
        if (!keepsSequence(dropUnitDims(order, typed.getWindow().getSizes()),
                           order))
          return std::nullopt;
        return Dims(order);
      })
      .Default(Order(Dims(order)));
}

static void reorderAttributes(Operation *op, ArrayRef<int64_t> order,
                              ArrayRef<int64_t> resultOrder) {
  TypeSwitch<Operation *>(op)
      .Case([&](BroadcastOp broadcast) {
        broadcast.setDimensions(
            getPositions(pick(broadcast.getDimensions(), order), resultOrder));
      })
      .Case([&](ConcatenateOp joined) {
        joined.setDimension(getPositions(joined.getDimension(), order).front());
      })
      .Case([&](PadOp pad) {
        pad.setLow(pick(pad.getLow(), order));
        pad.setHigh(pick(pad.getHigh(), order));
        pad.setInterior(pick(pad.getInterior(), order));
      })
      .Case([&](SliceOp slice) {
        slice.setStarts(pick(slice.getStarts(), order));
        slice.setLimits(pick(slice.getLimits(), order));
        slice.setStrides(pick(slice.getStrides(), order));
      })
      .Case<ReduceOp, ReverseOp>([&](auto typed) {
        Dims dims = getPositions(typed.getDimensions(), order);
        llvm::sort(dims);
        typed.setDimensions(dims);
      })
      .Case<ReduceWindowOp, SelectAndScatterOp>([&](auto typed) {
        SmallVector<WindowDimension> window = typed.getWindow().getDimensions();
        typed.setWindowAttr(WindowAttr::get(
            op->getContext(), llvm::map_to_vector(order, [&](int64_t dim) {
              return window[dim];
            })));
      });
}

namespace {

/// Moves the transposes of convolutions' results down a block, until they meet
/// those of other convolutions' operands, or vanish in reductions.
class TransposeSinker {
public:
  /// Notes the transposes that `moveFeaturesLast` has put around `op`.
  void addConvolution(ConvolutionOp op);
  /// Returns how many ops it has moved them past.
  unsigned run(Block &block);

private:
  void addTransposesOf(Value value);
  LogicalResult sinkPast(Operation *op);

  DenseSet<Operation *> sinking;
  /// The ops that lead to where a transpose ends.
  DenseSet<Operation *> wanted;
};

} // namespace

void TransposeSinker::addTransposesOf(Value value) {
  for (Operation *user : value.getUsers())
    if (isa<TransposeOp>(user))
      sinking.insert(user);
}

void TransposeSinker::addConvolution(ConvolutionOp op) {
  for (Value operand : op->getOperands())
    if (auto transpose = operand.getDefiningOp<TransposeOp>())
      wanted.insert(transpose);
  addTransposesOf(op);
}

LogicalResult TransposeSinker::sinkPast(Operation *op) {
  auto moved = llvm::find_if(op->getOperands(), [&](Value operand) {
    return sinking.contains(operand.getDefiningOp());
  });
  if (moved == op->operand_end())
    return failure();
  Dims order = invertPermutationVector(
      (*moved).getDefiningOp<TransposeOp>().getPermutation());
  std::optional<Dims> resultOrder = getResultOrder(op, order);
  if (!resultOrder) {
    reportDeclined("hlogpu-lay-out-convolutions", op->getLoc(),
                   "the op needs the original layout");
    return failure();
  }

  OpBuilder builder(op);
  ArrayBuilder arrays(builder, op->getLoc());
  for (OpOperand &use : op->getOpOperands())
    if (!getShape(use.get()).empty())
      use.set(arrays.transpose(use.get(), order));
  reorderAttributes(op, order, *resultOrder);
  builder.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
    result.setType(
        getTensorType(result).clone(pick(getShape(result), *resultOrder)));
    Value restored =
        arrays.transpose(result, invertPermutationVector(*resultOrder));
    for (OpOperand *use : uses)
      use->set(restored);
    if (restored != result)
      addTransposesOf(result);
  }
  return success();
}

unsigned TransposeSinker::run(Block &block) {
  if (sinking.empty())
    return 0;
  SmallVector<Operation *> ops;
  for (Operation &op : llvm::reverse(block)) {
    if (canReorder(&op) &&
        (isa<ReduceOp>(op) || llvm::any_of(op.getUsers(), [&](Operation *user) {
           return wanted.contains(user);
         }))) {
      wanted.insert(&op);
      ops.push_back(&op);
    }
  }
  unsigned count = 0;
  for (Operation *op : llvm::reverse(ops))
    count += succeeded(sinkPast(op));
  return count;
}

namespace {

struct LayOutConvolutionsPass
    : hlogpu::impl::LayOutConvolutionsPassBase<LayOutConvolutionsPass> {
  using Base::Base;
  void runOnOperation() override;

private:
  SmallVector<std::pair<ConvolutionOp, Layer>, 0> findLayers(Block &block);
  bool layOut(Block &block);
};

} // namespace

/// Returns the convolutions that are to have their features last. A short
/// depthwise one only follows the others, whose transposes then cancel.
SmallVector<std::pair<ConvolutionOp, Layer>, 0>
LayOutConvolutionsPass::findLayers(Block &block) {
  SmallVector<std::pair<ConvolutionOp, Layer>, 0> layers;
  bool isWorthwhile = false;
  for (ConvolutionOp op : block.getOps<ConvolutionOp>()) {
    std::optional<Layer> layer = Layer::get(op);
    bool gains = runsWithFeaturesLast(op, {.minMultiplyAdds = minMultiplyAdds});
    if (gains || (layer && suitsDepthwiseKernel(op, *layer)))
      layers.emplace_back(op, *layer);
    isWorthwhile |= gains;
  }
  if (!isWorthwhile)
    layers.clear();
  return layers;
}

/// Returns whether it has changed `block`.
bool LayOutConvolutionsPass::layOut(Block &block) {
  IRRewriter rewriter(&getContext());
  TransposeSinker sinker;
  SmallVector<ConvolutionOp> pointwise;
  bool changed = false;
  for (const auto &[op, layer] : findLayers(block)) {
    ConvolutionOp moved = moveFeaturesLast(rewriter, op, layer);
    if (moved != op) {
      reportDone(getArgument(), moved.getLoc(),
                 "the convolution is now channels-last");
      sinker.addConvolution(moved);
      changed = true;
    }
    if (layer.isPointwise())
      pointwise.push_back(moved);
  }
  numReordered += sinker.run(block);
  for (ConvolutionOp op : pointwise)
    convertToDots(rewriter, op, /*numParts=*/1);
  return changed || !pointwise.empty();
}

void LayOutConvolutionsPass::runOnOperation() {
  (void)rewriteFunctions(getOperation(), [&](Operation *function) {
    bool changed = false;
    for (Block *block : getStepBlocks(function))
      changed |= layOut(*block);
    if (changed)
      simplifyRegions(&function->getRegion(0));
    return success();
  });
}

//===- LowerCollectives.cpp - Collectives that NCCL has -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CollectiveUtils.h"
#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Collectives/Passes.h"
#include "HloGpu/Transforms/Collectives/Patterns.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_LOWERCOLLECTIVESPASS
#include "HloGpu/Transforms/Collectives/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr StringLiteral kPass = "hlogpu-lower-collectives";

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

/// Returns whether NCCL can do the reduction of `op`, perhaps on other types.
static bool hasLibraryReducer(Operation *op) {
  std::optional<Reduction> reduction = getReduction(op->getRegion(0));
  return reduction && (reduction == Reduction::Sum ||
                       !isa<ComplexType>(getElementType(op->getResult(0))));
}

/// Checks what the verifier cannot where the module states no device counts,
/// and what no pattern can lower.
static LogicalResult checkLowerable(CollectiveOpInterface op) {
  std::optional<int64_t> size = getGroupSize(op);
  if (!size && !hasLibraryReducer(op))
    return op.emitError("groups of different sizes can only be reduced with a "
                        "sum, a product, a minimum or a maximum");
  if (!isa<AllGatherOp, ReduceScatterOp, AllToAllOp>(op))
    return success();
  for (auto [input, result] :
       llvm::zip_equal(op->getOperands(), op->getResults())) {
    int64_t from = getShape(input)[getExchangeDimension(op)];
    int64_t to = getShape(result)[getExchangeDimension(op)];
    if (isa<AllToAllOp>(op) ? from % *size != 0
                            : std::min(from, to) * *size != std::max(from, to))
      return op.emitError("the shapes do not suit groups of ")
             << *size << "; state the module's replica or partition count";
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

namespace {

/// A rewrite of a collective into ops that give the same results.
class Lowering : public OpInterfaceRewritePattern<CollectiveOpInterface> {
public:
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(CollectiveOpInterface op,
                                PatternRewriter &rewriter) const final {
    if (!matches(op))
      return failure();
    // What is done to the results cannot come between a start and its done.
    if (DoneOp done = getDone(op))
      rewriter.replaceOp(done, op->getResults());
    rewriter.modifyOpInPlace(op, [&] { op.setStart(false); });
    rewriter.replaceOp(op, lower(rewriter, op));
    return success();
  }

private:
  virtual bool matches(CollectiveOpInterface op) const = 0;
  virtual SmallVector<Value> lower(OpBuilder &builder,
                                   CollectiveOpInterface op) const = 0;
};

/// A device that is alone in its group keeps its arrays.
class DropLocalExchange : public Lowering {
public:
  using Lowering::Lowering;

private:
  bool matches(CollectiveOpInterface op) const override {
    if (!isa<CollectivePermuteOp>(op))
      return getGroupSize(op) == 1;
    auto pairs = op.getGroups().getAsRange<DenseI64ArrayAttr>();
    return op.getGroups().empty() ||
           (getGroupSize(op) == op.getGroups().size() &&
            llvm::all_of(pairs, [](auto pair) { return pair[0] == pair[1]; }));
  }

  SmallVector<Value> lower(OpBuilder &builder,
                           CollectiveOpInterface op) const override {
    SmallVector<Value> results(op->getOperands());
    if (isa<CollectivePermuteOp>(op) && op.getGroups().empty())
      for (Value &result : results)
        result =
            ArrayBuilder(builder, op.getLoc())
                .constant(DenseElementsAttr::getFromRawBuffer(
                    getTensorType(result),
                    std::vector<char>(getByteWidth(getElementType(result)))));
    return results;
  }
};

/// Sees each array as [outer, parts, inner], and exchanges [parts, outer,
/// inner].
class MoveToMajorDimension : public Lowering {
public:
  using Lowering::Lowering;

private:
  bool matches(CollectiveOpInterface op) const override {
    return getExchangeDimension(op) != 0;
  }

  SmallVector<Value> lower(OpBuilder &builder,
                           CollectiveOpInterface op) const override {
    ArrayBuilder b(builder, op.getLoc());
    int64_t dimension = getExchangeDimension(op), size = *getGroupSize(op);
    int64_t partsIn = isa<AllGatherOp>(op) ? 1 : size;
    int64_t partsOut = isa<ReduceScatterOp>(op) ? 1 : size;
    SmallVector<Value> inputs;
    SmallVector<Type> types;
    for (Value input : op->getOperands()) {
      ArrayRef<int64_t> shape = getShape(input);
      int64_t outer = llvm::product_of(shape.take_front(dimension));
      int64_t inner = llvm::product_of(shape.drop_front(dimension)) / partsIn;
      inputs.push_back(
          b.transpose(b.reshape(input, {outer, partsIn, inner}), {1, 0, 2}));
      types.push_back(getTensorType(input).clone({partsOut, outer, inner}));
    }
    Operation *major = createLike(builder, op, inputs, types);
    TypeSwitch<Operation *>(major)
        .Case<AllGatherOp, ReduceScatterOp, AllToAllOp>(
            [](auto typed) { typed.setDimension(0); });
    if (op->getNumRegions() != 0)
      builder.cloneRegionBefore(op->getRegion(0), major->getRegion(0),
                                major->getRegion(0).end());
    SmallVector<Value> results;
    for (auto [result, old] :
         llvm::zip_equal(major->getResults(), op->getResults()))
      results.push_back(
          b.reshape(b.transpose(result, {1, 0, 2}), getShape(old)));
    return results;
  }
};

/// Reduces in a type for which NCCL's answer is right. It has no integers of 2,
/// 4 or 16 bits, no 8-bit floats before sm_90, and its min and max drop NaN.
class ReduceInLibraryType : public Lowering {
public:
  using Lowering::Lowering;

private:
  static bool needsKeys(Operation *op) {
    return isa<FloatType>(getElementType(op->getResult(0))) &&
           isExtremum(*getReduction(op->getRegion(0)));
  }

  bool matches(CollectiveOpInterface op) const override {
    if (op->getNumRegions() == 0 || !hasLibraryReducer(op))
      return false;
    Type element = getElementType(op->getResult(0));
    return needsKeys(op) || element.isInteger(16) || isSubByte(element) ||
           (isa<FloatType>(element) && getByteWidth(element) == 1);
  }

  /// Turns sign and magnitude into two's complement order, or back.
  static Value flipNegatives(ArrayBuilder &b, Value bits) {
    unsigned width = getElementType(bits).getIntOrFloatBitWidth();
    Value flipped =
        b.create<XorOp>(bits, b.bitsLike(bits, llvm::maxIntN(width)));
    return b.select(b.compare(Direction::LT, bits, b.bitsLike(bits, 0)),
                    flipped, bits);
  }

  /// A NaN gets the key that wins, which stands for a NaN again.
  static Value toKeys(ArrayBuilder &b, Value value, bool forMaximum) {
    unsigned width = getElementType(value).getIntOrFloatBitWidth();
    Value bits = b.create<BitcastConvertOp>(
        getTensorType(value).clone(IntegerType::get(b.getContext(), width)),
        value);
    Value winner = b.bitsLike(bits, forMaximum ? llvm::maxIntN(width)
                                               : llvm::minIntN(width));
    Value keys = flipNegatives(b, bits);
    return b.select(b.compare(Direction::NE, value, value), winner, keys);
  }

  SmallVector<Value> lower(OpBuilder &builder,
                           CollectiveOpInterface op) const override {
    ArrayBuilder b(builder, op.getLoc());
    Type element = getElementType(op->getResult(0)), wide = element;
    if (getByteWidth(element) < 4)
      wide = element.isInteger() ? Type(builder.getI32Type())
                                 : builder.getF32Type();
    bool keys = needsKeys(op);
    bool forMaximum = getReduction(op->getRegion(0)) == Reduction::Max;
    auto inputs = llvm::map_to_vector(op->getOperands(), [&](Value input) {
      input = b.convert(input, wide);
      return keys ? toKeys(b, input, forMaximum) : input;
    });
    Operation *reduced =
        createReductionLike(builder, op, inputs, op->getResultTypes());
    return llvm::map_to_vector(reduced->getResults(), [&](Value result) {
      if (keys)
        result = b.create<BitcastConvertOp>(getTensorType(result).clone(wide),
                                            flipNegatives(b, result));
      return b.convert(result, element);
    });
  }
};

/// Gathers the group's arrays, and applies the reducer on each device.
class ReduceLocally : public Lowering {
public:
  using Lowering::Lowering;

private:
  bool matches(CollectiveOpInterface op) const override {
    return op->getNumRegions() != 0 && !hasLibraryReducer(op) &&
           getExchangeDimension(op) == 0;
  }

  static ResultRange gather(OpBuilder &builder, CollectiveOpInterface op,
                            int64_t size) {
    ArrayBuilder b(builder, op.getLoc());
    SmallVector<Value> rows;
    SmallVector<Type> types;
    for (Value input : op->getOperands()) {
      rows.push_back(b.reshape(input, join({{1}, getShape(input)})));
      types.push_back(
          getTensorType(input).clone(join({{size}, getShape(input)})));
    }
    auto all = b.create<AllGatherOp>(types, rows, /*dimension=*/int64_t(0),
                                     op.getGroups(), IntegerAttr(),
                                     op.getUseGlobalDeviceIds());
    all.setChannelId(op.getChannelId());
    return all.getResults();
  }

  /// Returns the device's place in its group, which scattering the places tells
  /// it whatever the ids stand for.
  static Value getRank(OpBuilder &builder, Operation *scatter, int64_t size) {
    ArrayBuilder b(builder, scatter->getLoc());
    Value places = b.iota({size}, builder.getI64Type(), 0);
    Operation *own =
        createLike(builder, scatter, places, getTensorType(places).clone({1}));
    buildReducer(builder, own->getRegion(0),
                 OperationName(MaximumOp::getOperationName(), b.getContext()),
                 builder.getI64Type());
    return b.reshape(own->getResult(0), {});
  }

  /// Returns part `rank` of `whole` along dimension 0, which has `shape`.
  static Value takePart(ArrayBuilder &b, Value whole, Value rank,
                        ArrayRef<int64_t> shape) {
    SmallVector<Value> starts(shape.size(), b.bitsLike(rank, 0));
    starts[0] = b.create<MultiplyOp>(rank, b.bitsLike(rank, shape[0]));
    return b.create<DynamicSliceOp>(whole, starts, shape);
  }

  SmallVector<Value> lower(OpBuilder &builder,
                           CollectiveOpInterface op) const override {
    reportDeclined(kPass, op.getLoc(),
                   "NCCL lacks the reducer, so all of a group's arrays are "
                   "gathered on each device");
    ArrayBuilder b(builder, op.getLoc());
    int64_t size = *getGroupSize(op);
    Value rank =
        isa<ReduceScatterOp>(op) ? getRank(builder, op, size) : Value();
    SmallVector<Value> results;
    for (auto [rows, old] :
         llvm::zip_equal(gather(builder, op, size), op->getResults())) {
      Value total = b.extract(rows, 0, 0);
      for (int64_t row : llvm::seq<int64_t>(1, size)) {
        auto step = b.create<MapOp>(total.getType(),
                                    ValueRange{total, b.extract(rows, 0, row)});
        builder.cloneRegionBefore(op->getRegion(0), step.getBody(),
                                  step.getBody().end());
        total = step;
      }
      results.push_back(rank ? takePart(b, total, rank, getShape(old)) : total);
    }
    return results;
  }
};

struct LowerCollectivesPass
    : hlogpu::impl::LowerCollectivesPassBase<LowerCollectivesPass> {
  void runOnOperation() override {
    if (failed(rewriteFunctions(getOperation(), lower)))
      signalPassFailure();
  }

  static LogicalResult lower(Operation *function) {
    SmallVector<Operation *> collectives;
    WalkResult checked = function->walk([&](CollectiveOpInterface op) {
      collectives.push_back(op);
      return WalkResult(checkLowerable(op));
    });
    if (checked.wasInterrupted())
      return failure();
    RewritePatternSet patterns(function->getContext());
    populateLowerCollectivesPatterns(patterns);
    return applyInOrder(collectives, std::move(patterns));
  }
};

} // namespace

void hlogpu::populateLowerCollectivesPatterns(RewritePatternSet &patterns) {
  patterns.add<DropLocalExchange>(patterns.getContext(), /*benefit=*/2);
  patterns.add<MoveToMajorDimension, ReduceInLibraryType, ReduceLocally>(
      patterns.getContext());
}

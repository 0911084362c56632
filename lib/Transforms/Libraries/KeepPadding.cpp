//===- KeepPadding.cpp - Computes on padded rows --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Transforms/Libraries/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_KEEPPADDINGPASS
#include "HloGpu/Transforms/Libraries/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Padding is kept if it is at most this fraction of a row.
static constexpr int64_t kMaxPaddingShare = 16;

static bool isAllZero(ArrayRef<int64_t> values) {
  return llvm::all_of(values, [](int64_t value) { return value == 0; });
}

/// Returns whether all that `op` does is cut aligned rows a little shorter.
static bool removesPadding(SliceOp op) {
  ArrayRef<int64_t> from = getShape(op.getOperand()), to = getShape(op);
  if (from.empty() || getNumElements(op) == 0)
    return false;
  int64_t width = getByteWidth(getElementType(op));
  return isAllZero(op.getStarts()) && op.getLimits() == to &&
         from.drop_back() == to.drop_back() &&
         from.back() * width % kVectorBytes == 0 &&
         to.back() * width % kVectorBytes != 0 &&
         (from.back() - to.back()) * kMaxPaddingShare <= from.back();
}

/// Returns whether `value` costs next to nothing at any row length.
static bool isRegenerable(Value value) {
  return getSplat(value) ||
         isa_and_present<IotaOp, BroadcastOp>(value.getDefiningOp());
}

namespace {

/// The arrays that are computed, element by element, from some cropped rows.
class PaddedRegion {
public:
  PaddedRegion(RewriterBase &rewriter, SliceOp crop)
      : rewriter(rewriter), length(getShape(crop).back()),
        padded(getShape(crop.getOperand()).back()) {
    values.insert(crop);
  }

  /// Finds the region. Returns why it cannot be padded, or else nothing.
  StringRef grow();

  /// Gives all its arrays the padded rows.
  void widen();

  /// The crops among the arrays, whether or not it can be padded.
  SmallVector<SliceOp> crops;

private:
  bool keepsRows(Operation *op) const;
  bool takesPadding(OpOperand &use) const;
  RankedTensorType getPaddedType(Value value) const;
  Value regenerate(ArrayBuilder &build, Value value);
  Value fillPadding(ArrayBuilder &build, Value value, Value scalar);
  Value crop(ArrayBuilder &build, Value value);
  void adaptGather(ArrayBuilder &build, GatherOp op);
  void adapt(OpOperand &use);

  RewriterBase &rewriter;
  int64_t length, padded;
  SetVector<Value> values;
  SmallVector<OpOperand *> exits;
};

} // namespace

/// Returns whether `op` means the same on rows of any length.
bool PaddedRegion::keepsRows(Operation *op) const {
  auto hasRows = [&](Value value) {
    return getTensorType(value).getRank() > 0 &&
           getShape(value).back() == length;
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case(
          [&](ReshapeOp op) { return hasRows(op.getOperand()) && hasRows(op); })
      .Case([](TransposeOp op) {
        return !op.getPermutation().empty() &&
               op.getPermutation().back() == getTensorType(op).getRank() - 1;
      })
      .Case([](ConcatenateOp op) {
        return int64_t(op.getDimension()) != getTensorType(op).getRank() - 1;
      })
      .Case([](ReverseOp op) {
        return !llvm::is_contained(op.getDimensions(),
                                   getTensorType(op).getRank() - 1);
      })
      .Default(isElementwise);
}

/// Returns whether the owner of `use` is no slower for reading padded rows.
bool PaddedRegion::takesPadding(OpOperand &use) const {
  if (use.getOperandNumber() != 0)
    return false;
  if (auto pad = dyn_cast<PadOp>(use.getOwner()))
    return isAllZero(pad.getLow()) && isAllZero(pad.getInterior()) &&
           pad.getType() == getPaddedType(use.get());
  if (auto reduce = dyn_cast<ReduceOp>(use.getOwner())) {
    Operation *combiner = getSoleCombiner(reduce.getBody());
    return combiner && getIdentity(combiner);
  }
  return isa<GatherOp, SliceOp>(use.getOwner());
}

StringRef PaddedRegion::grow() {
  StringRef obstacle;
  for (size_t next = 0; next < values.size(); ++next) {
    Value value = values[next];
    Operation *op = value.getDefiningOp();
    if (auto slice = dyn_cast_if_present<SliceOp>(op);
        slice && removesPadding(slice)) {
      crops.push_back(slice);
      if (getShape(slice.getOperand()).back() != padded)
        obstacle = "the rows are padded to different lengths";
    } else if (op && keepsRows(op)) {
      values.insert_range(
          llvm::make_filter_range(op->getOperands(), [](Value operand) {
            return !isRegenerable(operand);
          }));
    } else {
      obstacle = "the rows meet an array that has no padding";
    }
    for (OpOperand &use : value.getUses()) {
      if (keepsRows(use.getOwner())) {
        values.insert(use.getOwner()->getResult(0));
        continue;
      }
      if (!takesPadding(use))
        obstacle = "an op needs the rows without their padding";
      exits.push_back(&use);
    }
  }
  return obstacle;
}

RankedTensorType PaddedRegion::getPaddedType(Value value) const {
  Dims shape(getShape(value));
  shape.back() = padded;
  return getTensorType(value).clone(shape);
}

Value PaddedRegion::regenerate(ArrayBuilder &build, Value value) {
  RankedTensorType type = getPaddedType(value);
  if (SplatElementsAttr splat = getSplat(value))
    return build.constant(splat.resizeSplat(type));
  if (auto iota = value.getDefiningOp<IotaOp>())
    return build.iota(type.getShape(), type.getElementType(),
                      iota.getDimension());
  auto broadcast = value.getDefiningOp<BroadcastOp>();
  Dims none(broadcast.getDimensions().size(), 0), high;
  for (int64_t dim : broadcast.getDimensions())
    high.push_back(dim == type.getRank() - 1 ? padded - length : 0);
  return build.broadcast(
      build.padWithZeros(broadcast.getOperand(), none, high, none),
      type.getShape(), broadcast.getDimensions());
}

Value PaddedRegion::fillPadding(ArrayBuilder &build, Value value,
                                Value scalar) {
  ArrayRef<int64_t> shape = getShape(value);
  Value column =
      build.iota(shape, build.getIndexType(padded), shape.size() - 1);
  return build.select(
      build.compare(Direction::LT, column, build.bitsLike(column, length)),
      value, build.broadcast(scalar, shape));
}

Value PaddedRegion::crop(ArrayBuilder &build, Value value) {
  return build.sliceAlong(value, getTensorType(value).getRank() - 1, 0, length);
}

/// A gather that can clamp its own starts reads the padded rows, as the other
/// kernels do, so that fusion sees what they share.
void PaddedRegion::adaptGather(ArrayBuilder &build, GatherOp op) {
  int64_t last = getTensorType(op.getOperand()).getRank() - 1;
  Value starts = op.getIndices();
  if (op.getDims().getIndexed() != ArrayRef(last) ||
      !llvm::isIntN(getElementType(starts).getIntOrFloatBitWidth(), length))
    return op.getOperandMutable().set(crop(build, op.getOperand()));
  op.getIndicesMutable().set(build.create<MinimumOp>(
      starts, build.bitsLike(starts, length - op.getSizes().back())));
}

/// Makes the owner of `use` ignore the padding that it now reads.
void PaddedRegion::adapt(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<SliceOp>(op))
    return;
  rewriter.setInsertionPoint(op);
  ArrayBuilder build(rewriter, op->getLoc());
  if (auto pad = dyn_cast<PadOp>(op))
    return rewriter.replaceOp(pad,
                              fillPadding(build, use.get(), pad.getPadding()));
  if (auto gather = dyn_cast<GatherOp>(op))
    return adaptGather(build, gather);
  auto reduce = cast<ReduceOp>(op);
  if (llvm::is_contained(reduce.getDimensions(),
                         getTensorType(use.get()).getRank() - 1)) {
    Value identity =
        build.constant(getIdentity(getSoleCombiner(reduce.getBody())));
    return use.set(fillPadding(build, use.get(), identity));
  }
  Value result = reduce.getResult(0);
  result.setType(getPaddedType(result));
  rewriter.setInsertionPointAfter(op);
  Value cropped = crop(build, result);
  rewriter.replaceAllUsesExcept(result, cropped, cropped.getDefiningOp());
}

void PaddedRegion::widen() {
  SetVector<Operation *> generators;
  for (Value value : values) {
    Operation *op = value.getDefiningOp();
    if (isa<SliceOp>(op))
      continue;
    rewriter.setInsertionPoint(op);
    ArrayBuilder build(rewriter, op->getLoc());
    for (OpOperand &use : op->getOpOperands()) {
      if (values.contains(use.get()))
        continue;
      generators.insert(use.get().getDefiningOp());
      use.set(regenerate(build, use.get()));
    }
    value.setType(getPaddedType(value));
  }
  for (SliceOp slice : crops)
    rewriter.replaceOp(slice, slice.getOperand());
  for (OpOperand *use : exits)
    adapt(*use);
  for (Operation *generator : generators)
    if (generator->use_empty())
      rewriter.eraseOp(generator);
}

namespace {

struct KeepPaddingPass : hlogpu::impl::KeepPaddingPassBase<KeepPaddingPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    rewriteStepBlocks(getOperation(), [&](Block &block) {
      DenseSet<Operation *> seen;
      for (SliceOp slice :
           llvm::filter_to_vector(block.getOps<SliceOp>(), removesPadding)) {
        if (seen.contains(slice))
          continue;
        PaddedRegion region(rewriter, slice);
        StringRef obstacle = region.grow();
        seen.insert_range(region.crops);
        if (!obstacle.empty()) {
          reportDeclined(getArgument(), slice.getLoc(), obstacle);
          continue;
        }
        reportDone(getArgument(), slice.getLoc(),
                   "the rows keep their padding");
        numDroppedCrops += region.crops.size();
        region.widen();
      }
    });
  }
};

} // namespace

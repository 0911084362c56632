//===- StridedView.cpp - Finds a value within another ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StridedView.h"

#include "HloGpu/Dialect/Matchers.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Simplified programs have shorter chains of ops that only move elements.
static constexpr size_t kMaxChainLength = 8;

static StridedView viewWhole(Value value) {
  return {value, Dims(getShape(value)), getStrides(getShape(value))};
}

std::optional<int64_t>
StridedView::getMergedStride(ArrayRef<int64_t> dims) const {
  Dims realDims = dropUnitDims(dims, shape);
  if (realDims.empty())
    return 0;
  for (auto [major, minor] : llvm::zip(realDims, llvm::drop_begin(realDims)))
    if (strides[major] != strides[minor] * shape[minor])
      return std::nullopt;
  return strides[realDims.back()];
}

static std::optional<Dims> getReshapedStrides(const StridedView &view,
                                              ArrayRef<int64_t> shape) {
  Dims strides(shape.size(), 0);
  for (const ReshapeGroup &group : getReshapeGroups(view.shape, shape)) {
    std::optional<int64_t> stride = view.getMergedStride(group.from);
    if (!stride)
      return std::nullopt;
    for (int64_t dim : llvm::reverse(group.to)) {
      strides[dim] = *stride;
      *stride *= shape[dim];
    }
  }
  return strides;
}

/// Turns a view of the operand of `op` into one of its result, if there is one.
static bool advance(StridedView &view, Operation *op) {
  ArrayRef<int64_t> shape = getShape(op->getResult(0));
  std::optional<Dims> strides =
      TypeSwitch<Operation *, std::optional<Dims>>(op)
          .Case([&](ReshapeOp) { return getReshapedStrides(view, shape); })
          .Case([&](TransposeOp transpose) {
            return pick(view.strides, transpose.getPermutation());
          })
          .Case([&](BroadcastOp broadcast) {
            Dims spread(shape.size(), 0);
            for (auto [dim, stride] :
                 llvm::zip_equal(broadcast.getDimensions(), view.strides))
              spread[dim] = stride;
            return spread;
          })
          .Case([&](SliceOp slice) {
            Dims scaled = view.strides;
            for (auto [dim, size] : llvm::enumerate(shape)) {
              view.offset += slice.getStarts()[dim] * scaled[dim];
              scaled[dim] *= size > 1 ? slice.getStrides()[dim] : 1;
            }
            return scaled;
          });
  if (!strides)
    return false;
  view.shape.assign(shape);
  view.strides = std::move(*strides);
  return true;
}

static bool canLookThrough(Operation *op) {
  if (!isa_and_present<SliceOp>(op))
    return isa_and_present<ReshapeOp, TransposeOp, BroadcastOp>(op);
  // Fused with the slice, such a producer computes only the part that is used.
  Operation *producer = op->getOperand(0).getDefiningOp();
  return !producer || !isElementwise(producer) || !producer->hasOneUse();
}

StridedView StridedView::ofOperand(Value value) {
  SmallVector<Operation *> chain;
  for (Operation *op = value.getDefiningOp();
       chain.size() < kMaxChainLength && canLookThrough(op);
       op = op->getOperand(0).getDefiningOp())
    chain.push_back(op);
  for (; !chain.empty(); chain.pop_back()) {
    StridedView view = viewWhole(chain.back()->getOperand(0));
    if (llvm::all_of(llvm::reverse(chain),
                     [&](Operation *op) { return advance(view, op); }))
      return view;
  }
  return viewWhole(value);
}

StridedView StridedView::ofResult(Value value) {
  StridedView view = viewWhole(value);
  auto user =
      value.hasOneUse() ? dyn_cast<TransposeOp>(*value.user_begin()) : nullptr;
  if (!user || user->getBlock() != value.getParentBlock())
    return view;
  view.source = user;
  view.strides = pick(getStrides(getShape(user)),
                      invertPermutationVector(user.getPermutation()));
  return view;
}

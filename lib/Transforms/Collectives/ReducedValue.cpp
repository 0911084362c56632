//===- ReducedValue.cpp - A value that comes from a reduction -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ReducedValue.h"

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Matchers.h"

using namespace mlir;
using namespace mlir::hlogpu;

std::optional<ReducedValue> ReducedValue::trace(Value value, Operation *user) {
  // Many users may share a chain of views, and each would walk all of it.
  constexpr size_t kMostViews = 16;
  ReducedValue traced;
  Operation *op = value.getDefiningOp();
  // An `after` is passed only so that the obstacle can be named.
  while (isa_and_present<ReshapeOp, TransposeOp, SliceOp, DynamicSliceOp, PadOp,
                         ConvertOp, AfterOp>(op) &&
         traced.views.size() < kMostViews) {
    traced.views.insert(traced.views.begin(), op);
    op = op->getOperand(0).getDefiningOp();
  }
  if (!isa_and_present<AllReduceOp, ReduceScatterOp>(op) ||
      op->getBlock() != user->getBlock())
    return std::nullopt;
  traced.collective = cast<CollectiveOpInterface>(op);
  traced.obstacle = traced.findObstacle(user);
  return traced;
}

static StringRef findOtherUser(Operation *op, Operation *user) {
  for (OpOperand &use : op->getUses()) {
    if (isControlUse(use) || isa<AfterOp>(use.getOwner()))
      return "a control dependency would be lost";
    if (use.getOwner() != user)
      return "the collective's result has another user";
  }
  return {};
}

StringRef ReducedValue::findObstacle(Operation *user) const {
  if (collective->getNumResults() != 1)
    return "the collective gives several arrays";
  Region &reducer = collective->getRegion(0);
  std::optional<Reduction> reduction = getReduction(reducer);
  if (!reduction)
    return "the reducer is not a sum, product, minimum or maximum";
  if (reduction != getReduction(user))
    return "the op is not what the reducer computes";
  Operation *previous = collective;
  for (Operation *view : views) {
    if (StringRef reason = findOtherUser(previous, view); !reason.empty())
      return reason;
    auto pad = dyn_cast<PadOp>(view);
    if (pad && !isNeutral(pad.getPadding(), user) &&
        !isNeutral(pad.getPadding(), getSoleCombiner(reducer)))
      return "the padding is not the reduction's identity";
    auto convert = dyn_cast<ConvertOp>(view);
    if (convert && !canWiden(convert, *reduction))
      return "reducing in the converted type would change values";
    previous = view;
  }
  return findOtherUser(previous, user);
}

bool ReducedValue::commutesWithViews() const {
  return isa<AllReduceOp>(collective) &&
         llvm::none_of(views, llvm::IsaPred<DynamicSliceOp>);
}

/// Returns whether `lhs` and `rhs` are one value, or equal constants.
static bool areEqual(Value lhs, Value rhs) {
  return lhs == rhs ||
         (getConstant(lhs) && getConstant(lhs) == getConstant(rhs));
}

bool ReducedValue::hasSameViews(const ReducedValue &other) const {
  auto isSame = [](Operation *lhs, Operation *rhs) {
    return lhs->getName() == rhs->getName() &&
           getShape(lhs->getResult(0)) == getShape(rhs->getResult(0)) &&
           lhs->getAttrDictionary() == rhs->getAttrDictionary() &&
           llvm::equal(lhs->getOperands().drop_front(),
                       rhs->getOperands().drop_front(), areEqual);
  };
  auto getMoves = [](ArrayRef<Operation *> all) {
    return llvm::make_filter_range(
        all, [](Operation *view) { return !isa<ConvertOp>(view); });
  };
  return getShape(collective->getOperand(0)) ==
             getShape(other.collective->getOperand(0)) &&
         llvm::equal(getMoves(views), getMoves(other.views), isSame);
}

static Operation *repeatOn(OpBuilder &builder, Operation *view, Value operand) {
  Operation *copy = view->clone();
  copy->setOperand(0, operand);
  return builder.insert(copy);
}

Value ReducedValue::viewOperand(OpBuilder &builder) const {
  Value value = collective->getOperand(0);
  for (Operation *view : views)
    value = repeatOn(builder, view, value)->getResult(0);
  return value;
}

Value ReducedValue::view(OpBuilder &builder, Value reduced) const {
  Type element = getElementType(reduced);
  for (Operation *view : views) {
    if (isa<ConvertOp>(view))
      continue;
    Value padding;
    if (auto pad = dyn_cast<PadOp>(view))
      padding = ArrayBuilder(builder, pad.getLoc())
                    .convert(pad.getPadding(), element);
    Operation *copy = repeatOn(builder, view, reduced);
    if (padding)
      cast<PadOp>(copy).getPaddingMutable().assign(padding);
    reduced = copy->getResult(0);
    reduced.setType(getTensorType(reduced).clone(element));
  }
  return reduced;
}

void ReducedValue::erase(RewriterBase &rewriter) const {
  for (Operation *view : llvm::reverse(views))
    rewriter.eraseOp(view);
  rewriter.eraseOp(collective);
}

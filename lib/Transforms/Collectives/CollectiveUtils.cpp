//===- CollectiveUtils.cpp - What the collective passes share -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CollectiveUtils.h"

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;

Value hlogpu::combine(OpBuilder &builder, Location loc, OperationName combiner,
                      Value lhs, Value rhs) {
  return builder
      .create(loc, combiner.getIdentifier(), {lhs, rhs}, lhs.getType())
      ->getResult(0);
}

Value hlogpu::buildIdentity(OpBuilder &builder, Operation *combiner,
                            RankedTensorType type) {
  // The identity depends on the type, which need not be that of `combiner`.
  OwningOpRef<Operation *> retyped = combiner->clone();
  retyped.get()->getResult(0).setType(type);
  return ArrayBuilder(builder, combiner->getLoc())
      .constant(getIdentity(*retyped).resizeSplat(type));
}

void hlogpu::buildReducer(OpBuilder &builder, Region &reducer,
                          OperationName combiner, Type elementType) {
  OpBuilder::InsertionGuard guard(builder);
  Location loc = reducer.getLoc();
  Type scalar = RankedTensorType::get({}, elementType);
  Block *body = builder.createBlock(&reducer, {}, {scalar, scalar}, {loc, loc});
  ReturnOp::create(builder, loc,
                   combine(builder, loc, combiner, body->getArgument(0),
                           body->getArgument(1)));
}

CollectiveOpInterface hlogpu::createLike(OpBuilder &builder, Operation *model,
                                         ValueRange inputs,
                                         TypeRange resultTypes) {
  Operation *op = Operation::create(
      model->getLoc(), model->getName(), resultTypes, inputs, NamedAttrList(),
      model->getPropertiesStorage(), /*successors=*/{}, model->getNumRegions());
  return cast<CollectiveOpInterface>(builder.insert(op));
}

CollectiveOpInterface hlogpu::createReductionLike(OpBuilder &builder,
                                                  Operation *model,
                                                  ValueRange inputs,
                                                  TypeRange resultTypes) {
  Type element = getElementType(inputs.front());
  SmallVector<Type> types = llvm::map_to_vector(resultTypes, [&](Type type) {
    return cast<Type>(cast<RankedTensorType>(type).clone(element));
  });
  CollectiveOpInterface op = createLike(builder, model, inputs, types);
  buildReducer(builder, op->getRegion(0),
               getSoleCombiner(model->getRegion(0))->getName(), element);
  return op;
}

StringRef hlogpu::explainMismatch(CollectiveOpInterface lhs,
                                  CollectiveOpInterface rhs) {
  if (lhs->getName() != rhs->getName())
    return "the collectives are of different kinds";
  if (getReduction(lhs->getRegion(0)) != getReduction(rhs->getRegion(0)))
    return "the reducers differ";
  if (lhs.getGroups() != rhs.getGroups())
    return "the groups differ";
  if (lhs.getChannelId().has_value() != rhs.getChannelId().has_value())
    return "only one has a channel";
  if (lhs.getUseGlobalDeviceIds() != rhs.getUseGlobalDeviceIds())
    return "only one uses global device ids";
  auto scatter = dyn_cast<ReduceScatterOp>(*lhs);
  if (scatter &&
      scatter.getDimension() != cast<ReduceScatterOp>(*rhs).getDimension())
    return "the scattered dimensions differ";
  return {};
}

Operation *hlogpu::findLayoutConstraint(Operation *root) {
  Operation *found = nullptr;
  root->walk([&](Operation *op) {
    if (TypeSwitch<Operation *, bool>(op)
            .Case<AllReduceOp, ReduceScatterOp>(
                [](auto typed) { return typed.getConstrainLayout(); })
            .Default(false))
      found = op;
    return found ? WalkResult::interrupt() : WalkResult::advance();
  });
  return found;
}

LogicalResult hlogpu::applyInOrder(ArrayRef<Operation *> ops,
                                   RewritePatternSet patterns) {
  // The driver takes its work from the back.
  return applyOpPatternsGreedily(
      llvm::to_vector(llvm::reverse(ops)), std::move(patterns),
      GreedyRewriteConfig()
          .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
          .enableFolding(false)
          .enableConstantCSE(false));
}

bool hlogpu::isNeutral(Value value, Operation *combiner) {
  SplatElementsAttr splat = getSplat(value);
  // A sum of zeros of one sign is that zero again.
  return splat &&
         (splat.resizeSplat(splat.getType().clone(ArrayRef<int64_t>())) ==
              getIdentity(combiner) ||
          (isa<AddOp>(combiner) && isSplatOf(value, 0)));
}

bool hlogpu::canWiden(ConvertOp convert, Reduction reduction) {
  Type from = getElementType(convert.getOperand());
  Type to = getElementType(convert);
  return isExactConversion(from, to) &&
         (isa<FloatType>(from) || isExtremum(reduction));
}

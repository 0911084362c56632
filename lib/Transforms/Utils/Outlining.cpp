//===- Outlining.cpp - Moves ops into and out of fusions ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Transforms/Utils/Outlining.h"

#include "HloGpu/Kernels/Recurrence/LoopNest.h"
#include "HloGpu/Kernels/Scatter/Scatter.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;

bool hlogpu::needsKernel(Operation *op) {
  return isFusible(op) && !isa<ConstantOp, ReshapeOp, CopyOp>(op);
}

bool hlogpu::isSplatConstant(Operation *op) {
  auto constant = dyn_cast_if_present<ConstantOp>(op);
  return constant && constant.isSplat();
}

bool hlogpu::isFill(Value value) {
  auto broadcast = value.getDefiningOp<BroadcastOp>();
  return isSplatConstant(value.getDefiningOp()) ||
         (broadcast && getNumElements(broadcast.getOperand()) == 1);
}

bool hlogpu::isUpdatedInMemory(OpOperand &use) {
  if (auto loop = dyn_cast<WhileOp>(use.getOwner()))
    return InPlaceArray::find(loop, use.getOperandNumber()).has_value();
  return use.getOperandNumber() < getScatterTargets(use.getOwner()).size();
}

Value hlogpu::capture(Operation *kernel, Value value, IRMapping &mapping) {
  if (Value known = mapping.lookupOrNull(value))
    return known;
  kernel->insertOperands(kernel->getNumOperands(), value);
  Value argument =
      kernel->getRegion(0).addArgument(value.getType(), value.getLoc());
  mapping.map(value, argument);
  return argument;
}

FusionOp hlogpu::createFusion(OpBuilder &builder, ArrayRef<Operation *> ops,
                              ValueRange results) {
  Location loc = results.front().getLoc();
  auto fusion = FusionOp::create(builder, loc, results.getTypes(), ValueRange(),
                                 /*tiling=*/TilingAttr());
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&fusion.getBody());
  IRMapping mapping;
  for (Operation *op : ops) {
    for (Value operand : op->getOperands())
      capture(fusion, operand, mapping);
    builder.clone(*op, mapping);
  }
  ReturnOp::create(builder, loc, llvm::map_to_vector(results, [&](Value value) {
                     return mapping.lookup(value);
                   }));
  return fusion;
}

FusionOp hlogpu::wrapInFusion(Operation *op) {
  if (auto fusion = dyn_cast<FusionOp>(op))
    return fusion;
  OpBuilder builder(op);
  FusionOp fusion = createFusion(builder, op, op->getResults());
  op->replaceAllUsesWith(fusion);
  op->erase();
  return fusion;
}

SmallVector<Operation *> hlogpu::inlineBody(Operation *kernel) {
  Block &body = kernel->getRegion(0).front();
  for (auto [argument, input] :
       llvm::zip_equal(body.getArguments(), kernel->getOperands()))
    argument.replaceAllUsesWith(input);
  SmallVector<Operation *> ops(
      llvm::make_pointer_range(body.without_terminator()));
  for (Operation *op : ops)
    op->moveBefore(kernel);
  kernel->replaceAllUsesWith(body.getTerminator()->getOperands());
  kernel->erase();
  return ops;
}

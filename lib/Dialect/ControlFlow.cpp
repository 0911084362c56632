//===- ControlFlow.cpp - Loops and branches, for upstream passes ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Loops and branches tell the dataflow analyses that any region may run, and
// that all its arguments are unknown. `remove-dead-values` then leaves the work
// to their canonicalisation. They forward no value, because `hlogpu.return`
// cannot be a branch terminator: a condition passes nothing on, and MLIR's
// liveness analysis would take its predicate for dead.
//
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Program.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;

static void addSuccessors(Operation *op,
                          SmallVectorImpl<RegionSuccessor> &successors) {
  for (Region &region : op->getRegions())
    successors.emplace_back(&region);
  successors.emplace_back(op, op->getResults().take_front(0));
}

void ConditionalOp::getSuccessorRegions(
    RegionBranchPoint, SmallVectorImpl<RegionSuccessor> &successors) {
  addSuccessors(*this, successors);
}

void WhileOp::getSuccessorRegions(
    RegionBranchPoint, SmallVectorImpl<RegionSuccessor> &successors) {
  addSuccessors(*this, successors);
}

SmallVector<Region *> WhileOp::getLoopRegions() {
  return {&getCondition(), &getBody()};
}

/// The regions are isolated, so what counts is whether the value could be had
/// outside.
bool WhileOp::isDefinedOutsideOfLoop(Value value) {
  if (value.getParentRegion()->getParentOp() != *this || !isRewritable(*this))
    return false;
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return isa<ConstantOp>(value.getDefiningOp());
  unsigned number = argument.getArgNumber();
  return number >= getNumResults() ||
         getReturnedValues(getBody())[number] == getBody().getArgument(number);
}

void WhileOp::addInvariant(Value value) {
  getInputsMutable().append(value);
  for (Region *region : getRegions())
    region->addArgument(value.getType(), value.getLoc());
}

void WhileOp::moveOutOfLoop(Operation *op) {
  // A constant costs nothing where it is, and only arrays can be passed in.
  if (isa<ConstantOp>(op) || !isHloGpuOp(op) || !isRewritable(op) ||
      !isRewritable(*this))
    return;

  OpBuilder builder(*this);
  for (OpOperand &use : op->getOpOperands()) {
    if (auto argument = dyn_cast<BlockArgument>(use.get()))
      use.set(getInputs()[argument.getArgNumber()]);
    else
      use.set(builder.clone(*use.get().getDefiningOp())->getResult(0));
  }
  Region *region = op->getParentRegion();
  op->moveBefore(*this);
  for (Value result : op->getResults()) {
    addInvariant(result);
    result.replaceAllUsesExcept(region->getArguments().back(), *this);
  }
}

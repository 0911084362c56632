//===- StepSequence.cpp - Puts a block's steps in a new order -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StepSequence.h"

using namespace mlir;
using namespace mlir::hlogpu;

void StepSequence::place(Operation *op, ArrayRef<OpOperand *> uses) {
  for (OpOperand *use : uses)
    use->set(lookup(use->get()));
  if (op->getBlock())
    op->remove();
  block.push_back(op);
  placed.insert(op);
}

void StepSequence::append(Operation *step) {
  SmallVector<OpOperand *> uses =
      step == terminator ? terminatorUses : getInputUses(step);
  for (OpOperand *use : uses) {
    SmallVector<Operation *> chain;
    Operation *op = lookup(use->get()).getDefiningOp();
    while (isFreeOp(op) && op->getBlock() == &block && !placed.contains(op)) {
      chain.push_back(op);
      op = isa<ReshapeOp>(op) ? lookup(op->getOperand(0)).getDefiningOp()
                              : nullptr;
    }
    for (Operation *link : llvm::reverse(chain))
      place(link, getInputUses(link));
  }
  place(step, uses);
}

void StepSequence::finish() {
  // Whatever was not appended is now at the front, still in its old order.
  SmallVector<Operation *> stale;
  for (Operation &op : block) {
    if (placed.contains(&op))
      break;
    stale.push_back(&op);
  }
  for (Operation *op : llvm::reverse(stale))
    op->erase();
}

//===- DeadValues.cpp - Drops what loops and branches do not need ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Patterns.h"
#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

WhileOp hlogpu::carryInvariants(RewriterBase &rewriter, WhileOp loop) {
  size_t count = loop.getInvariants().size();
  if (count == 0)
    return loop;
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(loop);
  auto wider =
      WhileOp::create(rewriter, loop.getLoc(), loop.getInputs().getTypes(),
                      loop.getInputs(), loop.getTripCountAttr());
  for (auto [to, from] : llvm::zip(wider.getRegions(), loop.getRegions()))
    to->takeBody(*from);
  Block &body = wider.getBody().front();
  body.getTerminator()->insertOperands(loop.getNumResults(),
                                       body.getArguments().take_back(count));
  rewriter.replaceOp(loop, wider.getResults().drop_back(count));
  return wider;
}

void hlogpu::carryInvariants(Operation *root) {
  IRRewriter rewriter(root->getContext());
  root->walk([&](WhileOp loop) { carryInvariants(rewriter, loop); });
}

namespace {

/// Finds the carries and ops that a loop's used results and effects need.
class LoopLiveness {
public:
  explicit LoopLiveness(WhileOp loop);

  const BitVector &getDeadCarries() const { return deadCarries; }
  bool isLive(Operation *op) const { return liveOps.contains(op); }

private:
  void markCarry(unsigned carry);
  void markOp(Operation *op);

  WhileOp loop;
  BitVector deadCarries;
  DenseSet<Operation *> liveOps;
  SmallVector<Value> pending;
};

} // namespace

LoopLiveness::LoopLiveness(WhileOp loop)
    : loop(loop), deadCarries(loop.getNumResults(), true) {
  for (OpResult result : loop.getResults())
    if (!result.use_empty())
      markCarry(result.getResultNumber());
  markOp(loop.getCondition().front().getTerminator());
  for (Region *region : loop.getRegions())
    for (Operation &op : region->front().without_terminator())
      if (!wouldOpBeTriviallyDead(&op))
        markOp(&op);

  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (auto argument = dyn_cast<BlockArgument>(value))
      markCarry(argument.getArgNumber());
    else
      markOp(value.getDefiningOp());
  }
}

void LoopLiveness::markCarry(unsigned carry) {
  if (!deadCarries.test(carry))
    return;
  deadCarries.reset(carry);
  pending.push_back(getReturnedValues(loop.getBody())[carry]);
}

void LoopLiveness::markOp(Operation *op) {
  if (liveOps.insert(op).second)
    for (OpOperand *use : getInputUses(op))
      pending.push_back(use->get());
}

bool hlogpu::removeDeadValues(RewriterBase &rewriter, WhileOp loop) {
  LoopLiveness liveness(loop);
  const BitVector &dead = liveness.getDeadCarries();
  if (dead.none())
    return false;
  Operation *terminator = loop.getBody().front().getTerminator();
  rewriter.modifyOpInPlace(terminator,
                           [&] { terminator->eraseOperands(dead); });
  for (Region *region : loop.getRegions()) {
    Block &block = region->front();
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
      if (!isa<ReturnOp>(op) && !liveness.isLive(&op))
        rewriter.eraseOp(&op);
    block.eraseArguments(dead);
  }
  rewriter.modifyOpInPlace(loop, [&] { loop->eraseOperands(dead); });
  rewriter.eraseOpResults(loop, dead);
  return true;
}

LogicalResult WhileOp::canonicalize(WhileOp loop, PatternRewriter &rewriter) {
  return success(isRewritable(loop) &&
                 (carryInvariants(rewriter, loop) != loop ||
                  removeDeadValues(rewriter, loop)));
}

//===----------------------------------------------------------------------===//
// Conditionals
//===----------------------------------------------------------------------===//

/// Returns the input that every branch returns as `result`, or null.
static Value getForwardedInput(ConditionalOp op, OpResult result) {
  auto getInput = [&](Region &branch) {
    auto argument = dyn_cast<BlockArgument>(
        getReturnedValues(branch)[result.getResultNumber()]);
    return argument ? op.getInputs()[argument.getArgNumber()] : Value();
  };
  if (!llvm::all_equal(llvm::map_range(op.getBranches(), getInput)))
    return nullptr;
  return getInput(op.getBranches().front());
}

static bool removeDeadInputs(RewriterBase &rewriter, ConditionalOp op) {
  BitVector dead(op.getInputs().size(), true);
  for (Region &branch : op.getBranches())
    for (BlockArgument argument : branch.getArguments())
      if (!argument.use_empty())
        dead.reset(argument.getArgNumber());
  if (dead.none())
    return false;
  SmallVector<Value> kept;
  for (auto [number, input] : llvm::enumerate(op.getInputs()))
    if (!dead.test(number))
      kept.push_back(input);
  rewriter.modifyOpInPlace(op, [&] { op.getInputsMutable().assign(kept); });
  for (Region &branch : op.getBranches())
    branch.front().eraseArguments(dead);
  return true;
}

static bool removeDeadResults(RewriterBase &rewriter, ConditionalOp op) {
  BitVector dead;
  for (OpResult result : op.getResults()) {
    if (Value input = getForwardedInput(op, result))
      rewriter.replaceAllUsesWith(result, input);
    dead.push_back(result.use_empty());
  }
  if (dead.none())
    return false;
  for (Region &branch : op.getBranches()) {
    Operation *terminator = branch.front().getTerminator();
    rewriter.modifyOpInPlace(terminator,
                             [&] { terminator->eraseOperands(dead); });
  }
  rewriter.eraseOpResults(op, dead);
  return true;
}

bool hlogpu::removeDeadValues(RewriterBase &rewriter,
                              ConditionalOp conditional) {
  bool changed = removeDeadInputs(rewriter, conditional);
  return removeDeadResults(rewriter, conditional) || changed;
}

LogicalResult ConditionalOp::canonicalize(ConditionalOp conditional,
                                          PatternRewriter &rewriter) {
  return success(isRewritable(conditional) &&
                 removeDeadValues(rewriter, conditional));
}

//===- Loops.cpp - Simplification of loops --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;

//===----------------------------------------------------------------------===//
// Invariant carries
//===----------------------------------------------------------------------===//

/// Returns whether the carry has its initial value on every trip.
static bool isInvariant(WhileOp loop, unsigned carry) {
  Value next = getReturnedValues(loop.getBody())[carry];
  DenseElementsAttr constant = getConstant(next);
  return next == loop.getBody().getArgument(carry) ||
         getNumElements(next) == 0 ||
         (constant && constant == getConstant(loop.getInits()[carry]));
}

/// Leaves invariant carries with as few uses as possible: results give way to
/// the initial values, and arguments to constants or to an equal carry.
static bool forwardInvariants(RewriterBase &rewriter, WhileOp loop) {
  bool changed = false;
  DenseMap<Value, unsigned> firstCarries;
  for (auto [carry, init] : llvm::enumerate(loop.getInits())) {
    if (!isInvariant(loop, carry))
      continue;
    changed |= !loop.getResult(carry).use_empty();
    rewriter.replaceAllUsesWith(loop.getResult(carry), init);

    unsigned first = firstCarries.try_emplace(init, carry).first->second;
    if (!isFreeConstant(init) && first == carry)
      continue;
    changed = true;
    for (Region *region : loop.getRegions()) {
      if (isFreeConstant(init))
        sinkConstant(rewriter, init, region->getArgument(carry));
      else
        rewriter.replaceAllUsesWith(region->getArgument(carry),
                                    region->getArgument(first));
    }
  }
  return changed;
}

//===----------------------------------------------------------------------===//
// Hoisting
//===----------------------------------------------------------------------===//

/// Returns whether `op` costs next to nothing once fused into its users.
static bool isFreeWhenFused(Operation *op) {
  return isa<ConstantOp, IotaOp, BroadcastOp, ReshapeOp, TransposeOp, SliceOp,
             DynamicSliceOp, ReverseOp, PadOp>(op);
}

namespace {

/// The ops of a loop's body that give the same results on every trip.
struct InvariantOps {
  SmallVector<Operation *> all;
  /// Those that do real work, and whose results are no larger than the carries
  /// that they come from.
  SmallVector<Operation *> worthHoisting;
};

} // namespace

static InvariantOps findInvariantOps(WhileOp loop) {
  // For each invariant value, how many of its bytes the loop holds already.
  DenseMap<Value, int64_t> heldBytes;
  for (BlockArgument argument : loop.getBody().getArguments())
    if (isInvariant(loop, argument.getArgNumber()))
      heldBytes[argument] = getByteSize(argument);

  InvariantOps ops;
  for (Operation &op : loop.getBody().front().without_terminator()) {
    auto isKnown = [&](Value operand) { return heldBytes.contains(operand); };
    if (!llvm::all_of(op.getOperands(), isKnown) || !isPure(&op) ||
        isa<AfterOp, OptimizationBarrierOp>(op) || hasControlDependencies(&op))
      continue;
    int64_t inputBytes = 0, resultBytes = 0;
    for (Value operand : op.getOperands())
      inputBytes += heldBytes[operand];
    for (Value result : op.getResults()) {
      heldBytes[result] = std::min(inputBytes, getByteSize(result));
      resultBytes += getByteSize(result);
    }
    ops.all.push_back(&op);
    if (!isFreeWhenFused(&op) && resultBytes <= inputBytes)
      ops.worthHoisting.push_back(&op);
  }
  return ops;
}

/// Returns a loop like `loop` that also carries `inits`, unchanged.
static WhileOp addInvariantCarries(RewriterBase &rewriter, WhileOp loop,
                                   ValueRange inits) {
  SmallVector<Value> allInits(loop.getInits());
  llvm::append_range(allInits, inits);
  auto wider =
      WhileOp::create(rewriter, loop.getLoc(), ValueRange(allInits).getTypes(),
                      allInits, loop.getTripCountAttr());
  for (auto [to, from] : llvm::zip(wider.getRegions(), loop.getRegions())) {
    to->takeBody(*from);
    for (Value init : inits)
      to->addArgument(init.getType(), init.getLoc());
  }
  Block &body = wider.getBody().front();
  body.getTerminator()->insertOperands(
      loop.getNumResults(), body.getArguments().take_back(inits.size()));
  rewriter.replaceOp(loop, wider.getResults().drop_back(inits.size()));
  return wider;
}

/// Computes invariant values before `loop`, and carries them through. The ops
/// and the carries that this leaves unused are for others to remove.
static bool hoistInvariants(RewriterBase &rewriter, WhileOp &loop) {
  InvariantOps ops = findInvariantOps(loop);
  if (ops.worthHoisting.empty())
    return false;
  rewriter.setInsertionPoint(loop);
  IRMapping outside;
  outside.map(loop.getBody().getArguments(), loop.getInits());
  for (Operation *op : ops.all)
    rewriter.clone(*op, outside);

  SmallVector<Value> hoisted, inits;
  for (Operation *op : ops.worthHoisting)
    llvm::append_range(hoisted, op->getResults());
  for (Value value : hoisted)
    inits.push_back(outside.lookup(value));
  loop = addInvariantCarries(rewriter, loop, inits);
  rewriter.replaceAllUsesWith(
      hoisted, loop.getBody().getArguments().take_back(hoisted.size()));
  remark::passed(loop.getLoc(), getSimplifyRemarkOptions("Hoisting"))
      << remark::add("hoisted {0} invariant ops", ops.worthHoisting.size());
  return true;
}

//===----------------------------------------------------------------------===//
// Dead carries
//===----------------------------------------------------------------------===//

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
    llvm::append_range(pending, op->getOperands());
}

static bool removeDeadCarries(RewriterBase &rewriter, WhileOp loop) {
  LoopLiveness liveness(loop);
  const BitVector &dead = liveness.getDeadCarries();
  if (dead.none())
    return false;
  loop.getBody().front().getTerminator()->eraseOperands(dead);
  for (Region *region : loop.getRegions()) {
    Block &block = region->front();
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
      if (!isa<ReturnOp>(op) && !liveness.isLive(&op))
        rewriter.eraseOp(&op);
    block.eraseArguments(dead);
  }
  loop->eraseOperands(dead);
  rewriter.eraseOpResults(loop, dead);
  return true;
}

bool hlogpu::simplifyLoop(RewriterBase &rewriter, WhileOp loop) {
  bool changed = forwardInvariants(rewriter, loop);
  changed |= countTrips(rewriter, loop);
  if (loop.getTripCount() == 0) {
    rewriter.replaceOp(loop, loop.getInits());
    return true;
  }
  if (loop.getTripCount() == 1) {
    replaceWithRegion(rewriter, loop, loop.getBody(), loop.getInits());
    return true;
  }
  changed |= hoistInvariants(rewriter, loop);
  return removeDeadCarries(rewriter, loop) || changed;
}

//===- DeferredCollectives.cpp - Collectives on a carry of their own ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Patterns.h"
#include "Hoisting.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr size_t kMaxOps = 64;

namespace {

/// What a loop does with the result of a collective.
class Deferral {
public:
  Deferral(WhileOp loop, CollectiveOpInterface collective)
      : loop(loop), collective(collective),
        combiner(getHoistableCombiner(collective)) {}

  bool match();
  WhileOp rewrite(RewriterBase &rewriter);

private:
  bool addInvariant(Value value);
  bool commutes(OpOperand &use);
  std::optional<unsigned> findAccumulator(OpOperand &use) const;

  WhileOp loop;
  CollectiveOpInterface collective;
  Operation *combiner;
  /// The ops that follow the collective and those that they need besides, each
  /// after its operands' ops.
  SetVector<Operation *> maps, invariants;
  /// Where a result of those joins an accumulator, and which carry that is.
  SmallVector<std::pair<OpOperand *, unsigned>> terms;
  bool scales = false;
  size_t visited = 0;
};

} // namespace

/// Returns whether `value` is the same in every trip.
bool Deferral::addInvariant(Value value) {
  if (auto carry = dyn_cast<BlockArgument>(value))
    return getReturnedValues(loop.getBody())[carry.getArgNumber()] == carry;
  Operation *op = value.getDefiningOp();
  if (invariants.contains(op))
    return true;
  // A loop may not run because a call would fail on its operands.
  bool isPureCall = isa<CustomCallOp>(op) && !hasSideEffects(op) &&
                    (loop.getTripCount() || op->getNumOperands() == 0);
  if (!(isa<IndexedOpInterface, ConstantOp>(op) || isPureCall) ||
      hasControlDependencies(op) || ++visited > kMaxOps ||
      !llvm::all_of(op->getOperands(),
                    [&](Value operand) { return addInvariant(operand); }))
    return false;
  invariants.insert(op);
  return true;
}

/// Returns whether the user gives the sum of what it makes of some terms, if it
/// is given their sum. Likewise for other reductions.
bool Deferral::commutes(OpOperand &use) {
  Operation *op = use.getOwner();
  for (OpOperand &other : op->getOpOperands())
    if (&other != &use && !addInvariant(other.get()))
      return false;
  unsigned operand = use.getOperandNumber();
  bool isFloat = getElementType(use.get()).isFloat();
  if (isa<MultiplyOp>(op) || (isa<DivideOp>(op) && operand == 0 && isFloat)) {
    scales = true;
    return getReduction(combiner) == Reduction::Sum;
  }
  // The rewrite skips roundings, which only a sum or a product may do.
  if (auto convert = dyn_cast<ConvertOp>(op)) {
    Reduction reduction = *getReduction(combiner);
    return isFloat && getElementType(convert).isFloat() &&
           (!isExtremum(reduction) || canWiden(convert, reduction));
  }
  if (isa<SelectOp>(op))
    return operand > 0 && isNeutral(op->getOperand(3 - operand), combiner);
  if (auto pad = dyn_cast<PadOp>(op))
    return operand == 0 && isNeutral(pad.getPadding(), combiner);
  return isa<BroadcastOp, ReshapeOp, ReverseOp, SliceOp, TransposeOp>(op);
}

/// Returns the carry to which the user adds `use`, if the loop does nothing
/// else with that carry.
std::optional<unsigned> Deferral::findAccumulator(OpOperand &use) const {
  WhileOp owner = loop;
  Operation *sum = use.getOwner();
  auto isSum = [&](Operation *op) {
    return op && getReduction(op) == getReduction(combiner) &&
           op->hasOneUse() && !hasControlDependencies(op);
  };
  if (!isSum(sum))
    return std::nullopt;
  OpOperand *last = &*sum->use_begin();
  while (isSum(last->getOwner()))
    last = &*last->getOwner()->use_begin();
  if (!isa<ReturnOp>(last->getOwner()))
    return std::nullopt;
  unsigned carry = last->getOperandNumber();
  // Forwards from the carry, each other operand must be a reduced term.
  Value partial = owner.getBody().getArgument(carry);
  bool isOnTheWay = false;
  while (partial.hasOneUse() && isSum(*partial.user_begin())) {
    OpOperand &own = *partial.use_begin();
    OpOperand &other = own.getOwner()->getOpOperand(1 - own.getOperandNumber());
    if (!findCollective(other.get()))
      return std::nullopt;
    isOnTheWay |= &other == &use;
    partial = own.getOwner()->getResult(0);
  }
  if (!isOnTheWay || partial != last->get() || !isUnwatched(owner, carry))
    return std::nullopt;
  return carry;
}

bool Deferral::match() {
  maps.insert(collective);
  for (size_t i = 0; i < maps.size(); ++i) {
    if (i == kMaxOps || hasControlDependencies(maps[i]))
      return false;
    for (OpOperand &use : maps[i]->getUses()) {
      if (std::optional<unsigned> carry = findAccumulator(use))
        terms.emplace_back(&use, *carry);
      else if (!isa<ReturnOp>(use.getOwner()) && commutes(use))
        maps.insert(use.getOwner());
      else
        return false;
    }
  }
  return !terms.empty();
}

WhileOp Deferral::rewrite(RewriterBase &rewriter) {
  ArrayBuilder builder(rewriter, collective.getLoc());
  // This is also called once the collective and its combiner are erased.
  auto accumulate = [&, loc = collective.getLoc(),
                     name = combiner->getName()](Value total, Value term) {
    return combine(rewriter, loc, name, total, term);
  };
  // The new carry has the widest type in which the program accumulates.
  Value operand = collective->getOperand(0);
  Type wide = getElementType(operand);
  for (Operation *op : maps)
    if (Type type = getElementType(op->getResult(0));
        isExactConversion(wide, type))
      wide = type;

  // A scale may be infinite, so it must not meet the sum of no trips.
  bool mayNotRun = scales && !loop.getTripCount();
  auto flag = RankedTensorType::get({}, rewriter.getI1Type());
  unsigned own = loop.getNumResults();
  rewriter.setInsertionPoint(loop);
  loop.addInvariant(
      buildIdentity(rewriter, combiner, getTensorType(operand).clone(wide)));
  if (mayNotRun)
    loop.addInvariant(builder.splat(flag, 0));
  loop = carryInvariants(rewriter, loop);
  Block &body = loop.getBody().front();
  rewriter.setInsertionPoint(collective);
  body.getTerminator()->setOperand(
      own, accumulate(body.getArgument(own), builder.convert(operand, wide)));
  if (mayNotRun)
    body.getTerminator()->setOperand(own + 1, builder.splat(flag, 1));

  rewriter.setInsertionPointAfter(loop);
  IRMapping after;
  after.map(body.getArguments(), loop.getInits());
  for (Operation *op : invariants)
    rewriter.clone(*op, after);
  Value reduced = createReductionLike(rewriter, collective, loop.getResult(own),
                                      collective->getResultTypes())
                      ->getResult(0);
  // The maps keep the wide type.
  after.map(collective->getResult(0), reduced);
  for (Operation *op : llvm::drop_begin(maps)) {
    SmallVector<Value> operands;
    for (Value old : op->getOperands())
      operands.push_back(getElementType(old).isFloat()
                             ? builder.convert(after.lookup(old), wide)
                             : after.lookup(old));
    Value result = operands.front();
    if (!isa<ConvertOp>(op)) {
      Operation *copy = rewriter.clone(*op);
      copy->setOperands(operands);
      result = copy->getResult(0);
      result.setType(getTensorType(result).clone(wide));
    }
    after.map(op->getResult(0), result);
  }

  llvm::MapVector<unsigned, SmallVector<Value>> added;
  for (auto [use, carry] : terms) {
    added[carry].push_back(after.lookup(use->get()));
    Operation *sum = use->getOwner();
    rewriter.replaceOp(sum, sum->getOperand(1 - use->getOperandNumber()));
  }
  for (Operation *op : llvm::reverse(maps))
    rewriter.eraseOp(op);
  for (auto &[carry, values] : added) {
    Value rest = loop.getResult(carry), total = rest;
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(rest.getUses()));
    for (Value term : values)
      total = accumulate(total, builder.convert(term, getElementType(rest)));
    if (mayNotRun)
      total = builder.select(
          builder.broadcast(loop.getResult(own + 1), getShape(rest)), total,
          rest);
    for (OpOperand *user : uses)
      rewriter.modifyOpInPlace(user->getOwner(), [&] { user->set(total); });
  }
  return loop;
}

LogicalResult hlogpu::deferCollective(RewriterBase &rewriter, WhileOp &loop,
                                      CollectiveOpInterface collective) {
  Deferral deferral(loop, collective);
  if (!deferral.match())
    return failure();
  loop = deferral.rewrite(rewriter);
  return success();
}

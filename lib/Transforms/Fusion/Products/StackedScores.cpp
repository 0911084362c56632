//===- StackedScores.cpp - Recomputes the scores that a loop stacks -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StackedScores.h"

#include "HloGpu/Analysis/Values/LoopUpdates.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Patterns.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "Operands.h"
#include "ScoreChain.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr size_t kMaxOps = 256;

static bool isSlot(Value part, Value stack) {
  return !getShape(stack).empty() && getShape(part).front() == 1 &&
         getShape(part).drop_front() == getShape(stack).drop_front();
}

/// Returns the update with which each trip fills one slot of `carry`, if that
/// is all that happens to it, and its other slots have no value.
static DynamicUpdateSliceOp getStacking(WhileOp loop, unsigned carry) {
  DynamicUpdateSliceOp update = getSoleUpdate(loop, carry);
  if (!update || !isSlot(update.getUpdate(), update) ||
      !loop.getInits()[carry].getDefiningOp<UninitializedOp>())
    return nullptr;
  return update;
}

/// Returns the slices with which one later loop reads slots of `stack`, if
/// nothing else reads it.
static SmallVector<DynamicSliceOp> getReads(Value stack) {
  auto loop =
      stack.hasOneUse() ? dyn_cast<WhileOp>(*stack.user_begin()) : nullptr;
  if (!loop)
    return {};
  unsigned carry = stack.use_begin()->getOperandNumber();
  BlockArgument argument = loop.getBody().getArgument(carry);
  SmallVector<DynamicSliceOp> reads;
  for (Operation *user : argument.getUsers())
    if (auto read = dyn_cast<DynamicSliceOp>(user);
        read && read->getParentOp() == loop && isSlot(read, argument))
      reads.push_back(read);
  if (getReturnedValues(loop.getBody())[carry] != argument ||
      argument.getNumUses() != reads.size() + 1)
    return {};
  return reads;
}

namespace {

/// The ops that compute an array from scores, and what those ops read.
struct Recipe {
  static std::optional<Recipe> find(Value value, int64_t minScores);
  LogicalResult add(Value value);

  DotOp scores;
  /// In topological order.
  SetVector<Operation *> ops = {};
  SetVector<Value> inputs = {};
  size_t visits = 0;
};

class Restacker {
public:
  explicit Restacker(WhileOp loop) : loop(loop), rewriter(loop) {}

  bool run(int64_t minScores);

private:
  Value getStack(Value value, DynamicUpdateSliceOp model);
  void replace(DynamicSliceOp read, DynamicUpdateSliceOp update,
               const Recipe &recipe);

  /// The copies for one index into the stacks, and where the next one goes.
  struct Copies {
    IRMapping values;
    Operation *last = nullptr;
  };

  WhileOp loop;
  IRRewriter rewriter;
  DenseMap<std::tuple<Value, Value, int64_t>, Copies> copies;
};

} // namespace

LogicalResult Recipe::add(Value value) {
  Operation *op = value.getDefiningOp();
  if (ops.contains(op))
    return success();
  bool isLarge =
      getNumElements(value) > std::max(getNumElements(scores.getLhs()),
                                       getNumElements(scores.getRhs()));
  if (op != scores && !getSplat(value) && !isa_and_present<IotaOp>(op) &&
      !(isLarge && (keepsElements(op) || isa_and_present<BroadcastOp>(op)))) {
    inputs.insert(value);
    return success();
  }
  // The two loops may round the scores differently. Neither a test for equality
  // nor a maximum in 16 bits would stand that.
  auto compare = dyn_cast<CompareOp>(op);
  if (++visits > kMaxOps ||
      (compare && !getElementType(compare.getLhs()).isInteger() &&
       llvm::is_contained({Direction::EQ, Direction::NE},
                          compare.getDirection())) ||
      (isa<ExponentialOp>(op) && !getElementType(value).isF32()))
    return failure();
  for (Value operand : op->getOperands()) {
    if (op == scores)
      inputs.insert(operand);
    else if (failed(add(operand)))
      return failure();
  }
  ops.insert(op);
  return success();
}

std::optional<Recipe> Recipe::find(Value value, int64_t minScores) {
  Recipe recipe{findScores(value)};
  if (!recipe.scores || getNumElements(value) < minScores ||
      !getTensorTypes(recipe.scores, std::nullopt) ||
      failed(recipe.add(value)) || !recipe.ops.contains(recipe.scores) ||
      llvm::sum_of(llvm::map_range(recipe.inputs, getByteSize)) >
          getByteSize(value) / 2)
    return std::nullopt;
  return recipe;
}

/// Returns `stack` from `index` on, with 0 for its other dimensions.
static SmallVector<Value> getStarts(ArrayBuilder &builder, Value stack,
                                    Value index) {
  SmallVector<Value> starts(getShape(stack).size(),
                            builder.splatLike(index, 0));
  starts.front() = index;
  return starts;
}

/// Returns the result of the loop that stacks `value` as `model` does its own.
Value Restacker::getStack(Value value, DynamicUpdateSliceOp model) {
  Value index = model.getStarts().front();
  int64_t slots = getShape(model).front();
  for (OpResult stack : loop.getResults())
    if (DynamicUpdateSliceOp update =
            getStacking(loop, stack.getResultNumber());
        update && skipReshapes(update.getUpdate()) == skipReshapes(value) &&
        update.getStarts().front() == index &&
        getShape(update).front() == slots)
      return stack;

  OpBuilder::InsertionGuard guard(rewriter);
  ArrayBuilder builder(rewriter, value.getLoc());
  rewriter.setInsertionPoint(loop);
  loop.addInvariant(builder.create<UninitializedOp>(
      getTensorType(value).clone(join({slots, getShape(value)}))));
  loop = carryInvariants(rewriter, loop);
  Block &body = loop.getBody().front();
  Value stack = body.getArguments().back();
  rewriter.setInsertionPoint(body.getTerminator());
  Value slot = builder.reshape(value, join({1, getShape(value)}));
  body.getTerminator()->getOpOperands().back().set(
      builder.create<DynamicUpdateSliceOp>(stack, slot,
                                           getStarts(builder, stack, index)));
  return loop.getResults().back();
}

void Restacker::replace(DynamicSliceOp read, DynamicUpdateSliceOp update,
                        const Recipe &recipe) {
  Value index = read.getStarts().front();
  Copies &made =
      copies[{update.getStarts().front(), index, getShape(update).front()}];
  if (made.last)
    rewriter.setInsertionPointAfter(made.last);
  else
    rewriter.setInsertionPointAfterValue(index);
  ArrayBuilder builder(rewriter, read.getLoc());
  for (Value input : recipe.inputs) {
    if (made.values.contains(input))
      continue;
    Value whole = getStack(input, update);
    auto reader = cast<WhileOp>(read->getParentOp());
    reader.addInvariant(whole);
    Value stack =
        carryInvariants(rewriter, reader).getBody().getArguments().back();
    Value slot =
        builder.create<DynamicSliceOp>(stack, getStarts(builder, stack, index),
                                       join({1, getShape(stack).drop_front()}));
    made.values.map(input, builder.reshape(slot, getShape(input)));
  }
  for (Operation *op : recipe.ops)
    if (!made.values.contains(op->getResult(0)))
      made.last = rewriter.clone(*op, made.values);
  read.replaceAllUsesWith(made.values.lookup(update.getUpdate()));
}

bool Restacker::run(int64_t minScores) {
  bool changed = false;
  for (unsigned carry : llvm::seq(loop.getNumResults())) {
    DynamicUpdateSliceOp update = getStacking(loop, carry);
    SmallVector<DynamicSliceOp> reads = getReads(loop.getResult(carry));
    if (!update || reads.empty())
      continue;
    std::optional<Recipe> recipe = Recipe::find(update.getUpdate(), minScores);
    if (!recipe)
      continue;
    reportDone("hlogpu-fuse-products", update.getLoc(),
               "the scores are recomputed, instead of saved in each iteration");
    for (DynamicSliceOp read : reads)
      replace(read, update, *recipe);
    changed = true;
  }
  return changed;
}

void hlogpu::recomputeStackedScores(Operation *function, int64_t minScores) {
  // A loop is made anew when its carries change, but its body stays.
  SmallVector<Block *> bodies;
  function->walk([&](WhileOp loop) {
    if (!isSettled(loop->getBlock()))
      bodies.push_back(&loop.getBody().front());
  });
  bool changed = false;
  for (Block *body : bodies)
    changed |= Restacker(cast<WhileOp>(body->getParentOp())).run(minScores);
  if (!changed)
    return;
  IRRewriter rewriter(function->getContext());
  function->walk<WalkOrder::PostOrder, ReverseIterator>([&](WhileOp loop) {
    if (!isSettled(loop->getBlock()))
      removeDeadValues(rewriter, loop);
  });
}

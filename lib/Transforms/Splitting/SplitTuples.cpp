//===- SplitTuples.cpp - Splits ops on many arrays ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A reduce, scatter or sort handles a tuple of elements at a time, so its code
// and its registers grow with its inputs, and the back end's time grows faster.
// Its region tells which inputs each result needs.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Transforms/Splitting/Patterns.h"

#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

/// Some inputs of an op, with all that their results need.
class Part {
public:
  /// Starts with what every part needs: the keys of a sort.
  explicit Part(Operation *whole)
      : whole(whole), body(&whole->getRegion(0).front()),
        width(whole->getNumResults()) {
    if (isa<SortOp>(whole))
      require(body->getTerminator()->getOperand(0));
  }

  ArrayRef<unsigned> getInputs() const { return inputs.getArrayRef(); }

  void addInput(unsigned input) {
    require(body->getArgument(isa<SortOp>(whole) ? 2 * input : input));
  }

  /// Creates the op, which has a result for each of `getInputs`.
  Operation *build(OpBuilder &builder) const;

private:
  void require(Value root);
  SmallVector<Value> getOperands() const;
  SmallVector<Value> getArguments() const;

  /// Returns the part's own of `values`, which has one for each input.
  SmallVector<Value> select(ValueRange values) const {
    return llvm::map_to_vector(inputs,
                               [&](unsigned input) { return values[input]; });
  }

  Operation *whole;
  Block *body;
  unsigned width;
  llvm::SetVector<unsigned> inputs;
  llvm::SetVector<Operation *> ops;
};

} // namespace

void Part::require(Value root) {
  bool isSort = isa<SortOp>(whole);
  SmallVector<Value> pending{root};
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (Operation *op = value.getDefiningOp()) {
      if (ops.insert(op))
        for (Value operand : llvm::reverse(op->getOperands()))
          pending.push_back(operand);
      continue;
    }
    unsigned number = cast<BlockArgument>(value).getArgNumber();
    unsigned input = isSort ? number / 2 : number % width;
    // An accumulator is what the region returned the time before.
    if (inputs.insert(input) && !isSort)
      pending.push_back(body->getTerminator()->getOperand(input));
  }
}

SmallVector<Value> Part::getOperands() const {
  SmallVector<Value> operands = select(whole->getOperands());
  if (auto scatter = dyn_cast<ScatterOp>(whole))
    operands.push_back(scatter.getIndices());
  if (!isa<SortOp>(whole))
    operands.append(select(whole->getOperands().take_back(width)));
  return operands;
}

SmallVector<Value> Part::getArguments() const {
  SmallVector<Value> arguments;
  if (isa<SortOp>(whole)) {
    for (unsigned input : inputs)
      llvm::append_range(arguments,
                         body->getArguments().slice(size_t(2) * input, 2));
    return arguments;
  }
  arguments = select(body->getArguments());
  arguments.append(select(body->getArguments().take_back(width)));
  return arguments;
}

Operation *Part::build(OpBuilder &builder) const {
  OpBuilder::InsertionGuard guard(builder);
  SmallVector<Value> results = select(whole->getResults());
  Operation *op = builder.insert(Operation::create(
      whole->getLoc(), whole->getName(),
      llvm::to_vector(ValueRange(results).getTypes()), getOperands(),
      whole->getRawDictionaryAttrs(), whole->getPropertiesStorage(),
      /*successors=*/{}, /*numRegions=*/1));

  Block *block = builder.createBlock(&op->getRegion(0));
  IRMapping mapping;
  for (Value argument : getArguments())
    mapping.map(argument,
                block->addArgument(argument.getType(), argument.getLoc()));
  SmallVector<Operation *> ordered(ops.getArrayRef());
  llvm::sort(ordered, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  for (Operation *scalar : ordered)
    builder.clone(*scalar, mapping);

  Operation *terminator = body->getTerminator();
  SmallVector<Value> returned;
  if (auto sort = dyn_cast<SortOp>(op)) {
    // All parts must break ties in the same way.
    sort.setStable(true);
    returned.push_back(terminator->getOperand(0));
  } else {
    returned = select(terminator->getOperands());
  }
  for (Value &value : returned)
    value = mapping.lookup(value);
  ReturnOp::create(builder, terminator->getLoc(), returned);
  return op;
}

namespace {

template <typename OpTy>
class SplitTuple : public OpRewritePattern<OpTy> {
public:
  SplitTuple(MLIRContext *context, size_t maxInputs)
      : OpRewritePattern<OpTy>(context), maxInputs(maxInputs) {}

  LogicalResult matchAndRewrite(OpTy op,
                                PatternRewriter &rewriter) const override {
    if (op->getNumResults() <= maxInputs)
      return rewriter.notifyMatchFailure(op, "the inputs fit");
    SmallVector<Part, 0> parts;
    if (StringRef obstacle = partition(op, parts); !obstacle.empty()) {
      reportDeclined(kSplitCategory, op.getLoc(), obstacle);
      return failure();
    }
    remark::passed(op.getLoc(),
                   remark::RemarkOpts::name("Split").category(kSplitCategory))
        << remark::add("split {0} inputs among {1} ops", op->getNumResults(),
                       parts.size());
    SmallVector<Value> results(op->getNumResults());
    for (const Part &part : parts)
      for (auto [input, result] : llvm::zip_equal(
               part.getInputs(), part.build(rewriter)->getResults()))
        if (!results[input])
          results[input] = result;
    rewriter.replaceOp(op, results);
    return success();
  }

private:
  /// Fills `parts`, or returns why `op` has to stay whole.
  StringRef partition(Operation *op, SmallVectorImpl<Part> &parts) const {
    if (op->getParentOfType<FusionOp>())
      return "the op is in a fusion";
    if (hasControlDependencies(op))
      return "a control dependency would be lost";
    if (!hasOnlyScalarOps(op->getRegion(0)))
      return "the region is not elementwise";

    const Part least(op);
    size_t limit = least.getInputs().size() + maxInputs;
    BitVector placed(op->getNumResults());
    parts.push_back(least);
    for (unsigned input : llvm::seq(op->getNumResults())) {
      if (placed[input])
        continue;
      Part grown = parts.back();
      grown.addInput(input);
      if (grown.getInputs().size() > limit) {
        grown = parts.emplace_back(least);
        grown.addInput(input);
      }
      if (grown.getInputs().size() > limit)
        return "a result needs too many of the inputs";
      for (unsigned taken : grown.getInputs())
        placed.set(taken);
      parts.back() = std::move(grown);
    }

    if (parts.size() == 1)
      return "the comparator needs too many of the inputs";
    size_t total = 0;
    for (const Part &part : parts)
      total += part.getInputs().size();
    // Reductions in different orders could pick different elements of a tie.
    if (isa<ReduceOp>(op) && total > op->getNumResults())
      return "the parts would share an input";
    return {};
  }

  size_t maxInputs;
};

} // namespace

void hlogpu::populateSplitTuplePatterns(RewritePatternSet &patterns,
                                        size_t maxInputs) {
  patterns.add<SplitTuple<ReduceOp>, SplitTuple<ScatterOp>, SplitTuple<SortOp>>(
      patterns.getContext(), maxInputs);
}

//===- Conditionals.cpp - Simplification of conditionals ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns the branch that `op` always takes, or null.
static Region *getTakenBranch(ConditionalOp op) {
  MutableArrayRef<Region> branches = op.getBranches();
  if (branches.size() == 1)
    return &branches.front();
  std::optional<int64_t> selector = getSplatInteger(op.getSelector());
  if (!selector)
    return nullptr;
  if (getElementType(op.getSelector()).isInteger(1))
    return &branches[*selector ? 0 : 1];
  return &branches[std::min<uint64_t>(*selector, branches.size() - 1)];
}

/// A kernel has no branches of its own, so within a reducer or a comparator all
/// are computed, and selects choose among their results.
static bool convertToSelects(RewriterBase &rewriter, ConditionalOp op) {
  auto isScalar = [](Value value) { return getShape(value).empty(); };
  if (!op->getParentOp()->hasTrait<ScalarRegions>() ||
      !llvm::all_of(op.getInputs(), isScalar) ||
      !llvm::all_of(op.getBranches(), hasOnlyScalarOps))
    return false;
  rewriter.setInsertionPoint(op);
  ArrayBuilder builder(rewriter, op.getLoc());
  SmallVector<Value> results =
      builder.apply(op.getBranches().back(), op.getInputs(), {});
  for (Region &branch : op.getBranches().drop_back()) {
    Value isTaken = op.getSelector();
    if (!getElementType(isTaken).isInteger(1))
      isTaken =
          builder.compare(Direction::EQ, isTaken,
                          builder.bitsLike(isTaken, branch.getRegionNumber()));
    for (auto [result, candidate] :
         llvm::zip_equal(results, builder.apply(branch, op.getInputs(), {})))
      result = builder.select(isTaken, candidate, result);
  }
  rewriter.replaceOp(op, results);
  return true;
}

/// Makes the branches use constants, and the first of equal inputs.
static void forwardInputs(RewriterBase &rewriter, ConditionalOp op) {
  DenseMap<Value, unsigned> firstInputs;
  for (auto [number, input] : llvm::enumerate(op.getInputs())) {
    unsigned first = firstInputs.try_emplace(input, number).first->second;
    for (Region &branch : op.getBranches()) {
      BlockArgument argument = branch.getArgument(number);
      if (isFreeConstant(input))
        sinkConstant(rewriter, input, argument);
      else if (first != number)
        rewriter.replaceAllUsesWith(argument, branch.getArgument(first));
    }
  }
}

bool hlogpu::simplifyConditional(RewriterBase &rewriter,
                                 ConditionalOp conditional) {
  if (Region *branch = getTakenBranch(conditional)) {
    replaceWithRegion(rewriter, conditional, *branch, conditional.getInputs());
    return true;
  }
  if (convertToSelects(rewriter, conditional))
    return true;
  forwardInputs(rewriter, conditional);
  return removeDeadValues(rewriter, conditional);
}

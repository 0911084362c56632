//===- AllReduceCombine.cpp - Fewer, larger all-reduces -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Groups are numbered as they open. An all-reduce joins a group only if every
// group that it depends on has a lower number. All dependencies between groups
// then lead upwards, so there is no cycle, and no search is needed.
//
//===----------------------------------------------------------------------===//

#include "CollectiveUtils.h"
#include "HloGpu/Analysis/Dependence/DependenceGraph.h"
#include "HloGpu/Transforms/Collectives/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_ALLREDUCECOMBINEPASS
#include "HloGpu/Transforms/Collectives/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr StringLiteral kPass = "hlogpu-all-reduce-combine";

namespace {

/// An amount of work for one all-reduce.
struct Load {
  int64_t bytes = 0;
  int64_t operands = 0;

  Load operator+(Load other) const {
    return {bytes + other.bytes, operands + other.operands};
  }
  bool exceeds(Load limit) const {
    return bytes > limit.bytes || operands > limit.operands;
  }
};

struct Group {
  SmallVector<AllReduceOp> members;
  Load load;
};

/// Sorts the all-reduces of a block into groups.
class Grouping {
public:
  Grouping(Block &block, Load limit) : limit(limit) {
    // One more than the highest group that each op is in, or depends on.
    SmallVector<size_t> firstFree;
    DependenceGraph graph(block);
    for (const DependenceGraph::Node &node : graph.getNodes()) {
      size_t first = 0;
      for (StepId predecessor : node.predecessors)
        first = std::max(first, firstFree[predecessor]);
      if (auto allReduce = dyn_cast<AllReduceOp>(node.op))
        first = place(allReduce, first);
      firstFree.push_back(first);
    }
  }

  ArrayRef<Group> getGroups() const { return groups; }

private:
  /// The groups whose members agree in all that matters.
  struct Kind {
    std::set<size_t> open;
    /// The last few that had no room for some all-reduce.
    SmallVector<size_t> crowded;
  };
  using Key = std::tuple<Attribute, Type, Reduction, int, int>;

  /// Puts `op` in a group from `first` on. Returns the first that its users can
  /// join.
  size_t place(AllReduceOp op, size_t first) {
    Load load{.operands = op.getNumOperands()};
    for (Value input : op.getInputs())
      load.bytes += getByteSize(input);
    std::optional<Reduction> reduction = getReduction(op.getBody());
    if (op.getStart() || !reduction || load.exceeds(limit)) {
      reportDeclined(kPass, op.getLoc(),
                     op.getStart() ? "the all-reduce is already started"
                     : !reduction  ? "the reducer is not a known reduction"
                                   : "the all-reduce alone is over the limit");
      return first;
    }
    Kind &kind =
        kinds[{op.getGroups(), getElementType(op.getResult(0)), *reduction,
               op.getChannelId().has_value(), op.getUseGlobalDeviceIds()}];
    size_t number = findGroup(kind, op, load, first);
    groups[number].members.push_back(op);
    groups[number].load = groups[number].load + load;
    return number + 1;
  }

  size_t findGroup(Kind &kind, AllReduceOp op, Load load, size_t first) {
    constexpr size_t kMostCrowded = 4;
    auto hasRoom = [&](size_t number) {
      return !(groups[number].load + load).exceeds(limit);
    };
    // The earliest group leaves the most for the ops that depend on this one.
    auto open = kind.open.lower_bound(first);
    bool anyIndependent = open != kind.open.end();
    for (; open != kind.open.end(); open = kind.open.erase(open)) {
      if (hasRoom(*open))
        return *open;
      if (kind.crowded.size() == kMostCrowded)
        kind.crowded.erase(kind.crowded.begin());
      kind.crowded.push_back(*open);
    }
    for (size_t number : llvm::reverse(kind.crowded))
      if (number >= first && hasRoom(number))
        return number;
    if (anyIndependent || !kind.open.empty())
      reportDeclined(kPass, op.getLoc(),
                     anyIndependent
                         ? "no earlier all-reduce has room for it"
                         : "joining an earlier all-reduce could make a cycle");
    kind.open.insert(groups.size());
    groups.emplace_back();
    return groups.size() - 1;
  }

  Load limit;
  SmallVector<Group> groups;
  DenseMap<Key, Kind> kinds;
};

/// Replaces `members` with one all-reduce, in the place of the last.
void join(ArrayRef<AllReduceOp> members) {
  SmallVector<Value> inputs;
  for (AllReduceOp member : members)
    llvm::append_range(inputs, member.getInputs());
  IRRewriter rewriter(members.back());
  Operation *joined =
      createReductionLike(rewriter, members.front(), inputs, TypeRange(inputs));
  reportDone(kPass, joined->getLoc(),
             "joined " + Twine(members.size()) + " all-reduces");
  ResultRange results = joined->getResults();
  for (AllReduceOp member : members) {
    unsigned count = member.getNumResults();
    rewriter.replaceOp(member, results.take_front(count));
    results = results.drop_front(count);
  }
}

struct AllReduceCombinePass
    : hlogpu::impl::AllReduceCombinePassBase<AllReduceCombinePass> {
  using Base::Base;

  void runOnOperation() override {
    if (Operation *constrained = findLayoutConstraint(getOperation()))
      return reportDeclined(kPass, constrained->getLoc(),
                            "a collective constrains its layout");
    rewriteStepBlocks(getOperation(), [&](Block &block) {
      if (llvm::hasNItemsOrMore(block.getOps<AllReduceOp>(), 2))
        combineIn(block);
    });
  }

  void combineIn(Block &block) {
    Grouping grouping(block, {maxBytes, maxOperands});
    for (const Group &group : grouping.getGroups())
      if (group.members.size() > 1) {
        join(group.members);
        numSavedCollectives += group.members.size() - 1;
      }
    DependenceGraph(block).restoreOrder();
  }
};

} // namespace

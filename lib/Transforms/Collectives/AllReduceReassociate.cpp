//===- AllReduceReassociate.cpp - Combine, then reduce --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Transforms/Collectives/Passes.h"
#include "HloGpu/Transforms/Collectives/Patterns.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "ReducedValue.h"

#include <set>

namespace mlir::hlogpu {
#define GEN_PASS_DEF_ALLREDUCEREASSOCIATEPASS
#include "HloGpu/Transforms/Collectives/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

constexpr StringLiteral kPass = "hlogpu-all-reduce-reassociate";

/// The element type that each new collective's predecessors had, which differs
/// from its own if it absorbed their converts. A chain goes on in either type.
using FormerTypes = DenseMap<Operation *, Type>;

/// Hands out channel ids that an op has not used.
class FreshChannels {
public:
  explicit FreshChannels(Operation *root) {
    root->walk([&](CollectiveOpInterface op) {
      if (std::optional<int64_t> id = op.getChannelId())
        used.insert(*id);
    });
    // Count on from the highest id, unless that could overflow.
    if (!used.empty() && *used.rbegin() < INT32_MAX)
      next = *used.rbegin() + 1;
  }

  /// Gives `op` a fresh id if it has one.
  void renew(CollectiveOpInterface op) {
    if (!op.getChannelId())
      return;
    while (used.contains(next))
      ++next;
    op.setChannelId(next++);
  }

private:
  std::set<int64_t> used;
  int64_t next = 1;
};

/// An op that combines the results of two collectives, or of one with itself.
struct Candidate {
  /// Returns nothing if `op` is no such op.
  static std::optional<Candidate> match(Operation *op) {
    if (op->getNumOperands() != 2 || !isElementwise(op))
      return std::nullopt;
    auto lhs = ReducedValue::trace(op->getOperand(0), op);
    auto rhs = lhs ? ReducedValue::trace(op->getOperand(1), op) : std::nullopt;
    if (!rhs)
      return std::nullopt;
    return Candidate{op, *lhs, *rhs};
  }

  bool isDoubled() const { return op->getOperand(0) == op->getOperand(1); }

  /// Returns whether the views go before the new collective, and not after.
  bool viewsGoFirst() const {
    return lhs.commutesWithViews() && rhs.commutesWithViews();
  }

  /// Returns an element type that both collectives have or had, or null.
  Type getCommonType(const FormerTypes &formerTypes) const {
    auto getTypes = [&](const ReducedValue &side) {
      Operation *collective = side.getCollective();
      return std::array{formerTypes.lookup(collective),
                        getElementType(collective->getResult(0))};
    };
    for (Type type : getTypes(lhs))
      if (type && llvm::is_contained(getTypes(rhs), type))
        return type;
    return {};
  }

  /// Returns why the rewrite is wrong or not worth while, or nothing.
  StringRef findObstacle(const FormerTypes &formerTypes) const {
    for (StringRef reason :
         {lhs.getObstacle(), rhs.getObstacle(),
          explainMismatch(lhs.getCollective(), rhs.getCollective())})
      if (!reason.empty())
        return reason;
    if (!getCommonType(formerTypes))
      return "the element types differ";
    if (!viewsGoFirst())
      return lhs.hasSameViews(rhs)
                 ? ""
                 : "the two operands are sliced or reshaped differently";
    int64_t before = getNumElements(lhs.getCollective()->getOperand(0));
    if (!isDoubled())
      before += getNumElements(rhs.getCollective()->getOperand(0));
    return getNumElements(op->getResult(0)) > before
               ? "more elements would be reduced"
               : "";
  }

  Operation *op;
  ReducedValue lhs, rhs;
};

/// What one rewrite leaves for the next.
struct History {
  FreshChannels channels;
  FormerTypes formerTypes = FormerTypes();
};

class Reassociate : public RewritePattern {
public:
  Reassociate(MLIRContext *context, std::shared_ptr<History> history)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context),
        history(std::move(history)) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    std::optional<Candidate> candidate = Candidate::match(op);
    if (!candidate)
      return rewriter.notifyMatchFailure(op, "does not combine collectives");
    if (StringRef obstacle = candidate->findObstacle(history->formerTypes);
        !obstacle.empty())
      return rewriter.notifyMatchFailure(op, obstacle);
    reportDone(kPass, op->getLoc(), "moved the op before its collectives");

    bool doubled = candidate->isDoubled();
    rewriter.replaceOp(op, reduceOnce(rewriter, *candidate));
    candidate->lhs.erase(rewriter);
    if (!doubled)
      candidate->rhs.erase(rewriter);
    return success();
  }

private:
  Value reduceOnce(OpBuilder &builder, const Candidate &candidate) const {
    Operation *op = candidate.op;
    bool viewsGoFirst = candidate.viewsGoFirst();
    auto getLocal = [&](const ReducedValue &side) {
      if (viewsGoFirst)
        return side.viewOperand(builder);
      return ArrayBuilder(builder, op->getLoc())
          .convert(side.getCollective()->getOperand(0),
                   getElementType(op->getResult(0)));
    };
    Value lhs = getLocal(candidate.lhs);
    Value rhs = candidate.isDoubled() ? lhs : getLocal(candidate.rhs);
    Value local = combine(builder, op->getLoc(), op->getName(), lhs, rhs);

    Operation *model = candidate.lhs.getCollective();
    CollectiveOpInterface collective = createReductionLike(
        builder, model, local, (viewsGoFirst ? op : model)->getResultTypes());
    history->channels.renew(collective);
    Type formerType = candidate.getCommonType(history->formerTypes);
    history->formerTypes[collective] = formerType;
    Value reduced = collective->getResult(0);
    return viewsGoFirst ? reduced : candidate.lhs.view(builder, reduced);
  }

  std::shared_ptr<History> history;
};

struct AllReduceReassociatePass
    : hlogpu::impl::AllReduceReassociatePassBase<AllReduceReassociatePass> {
  void runOnOperation() override {
    if (Operation *constrained = findLayoutConstraint(getOperation()))
      return reportDeclined(kPass, constrained->getLoc(),
                            "a collective constrains its layout");
    auto count = countOps<AllReduceOp, ReduceScatterOp>;
    unsigned before = count(getOperation());
    if (before == 0)
      return markAllAnalysesPreserved();

    auto history =
        std::make_shared<History>(History{FreshChannels(getOperation())});
    if (failed(rewriteFunctions(getOperation(), [&](Operation *function) {
          return reassociate(function, history);
        })))
      return signalPassFailure();
    numSavedCollectives += before - count(getOperation());
  }

  static LogicalResult reassociate(Operation *function,
                                   const std::shared_ptr<History> &history) {
    SmallVector<Operation *> combiners;
    bool hasCandidate = false;
    function->walk([&](Operation *op) {
      if (getReduction(op))
        combiners.push_back(op);
      hasCandidate = hasCandidate || Candidate::match(op);
    });
    if (!hasCandidate)
      return success();

    RewritePatternSet patterns(function->getContext());
    patterns.add<Reassociate>(function->getContext(), history);
    if (failed(applyInOrder(combiners, std::move(patterns))))
      return failure();

    // Only now is it known which ops stay, and each is reported once.
    function->walk([&](Operation *op) {
      if (std::optional<Candidate> candidate = Candidate::match(op))
        reportDeclined(kPass, op->getLoc(),
                       candidate->findObstacle(history->formerTypes));
    });
    return success();
  }
};

} // namespace

void hlogpu::populateAllReduceReassociatePatterns(RewritePatternSet &patterns,
                                                  Operation *root) {
  patterns.add<Reassociate>(
      patterns.getContext(),
      std::make_shared<History>(History{FreshChannels(root)}));
}

//===- Duplication.cpp - How often fused ops are emitted ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Duplication.h"

#include "HloGpu/Analysis/Indexing/Concatenates.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/CostModel.h"
#include "HloGpu/Kernels/KernelAccesses.h"

using namespace mlir;
using namespace mlir::hlogpu;

static bool emitsControlFlow(Operation *op) {
  return isa<ConcatenateOp, DotOp, DynamicUpdateSliceOp, PadOp, ReduceOp,
             ReduceWindowOp>(op);
}

/// Returns whether more than one op reads `op`, looking into fusions.
static bool hasSeveralRealUsers(Operation *op) {
  Operation *first = nullptr;
  auto isAnother = [&](Operation *user) {
    first = first ? first : user;
    return user != first;
  };
  return llvm::any_of(op->getUses(), [&](OpOperand &use) {
    auto fusion = dyn_cast<FusionOp>(use.getOwner());
    if (!fusion)
      return isAnother(use.getOwner());
    return llvm::any_of(
        fusion.getBody().getArgument(use.getOperandNumber()).getUsers(),
        isAnother);
  });
}

/// Returns whether `count` copies of `op` are no more than one unrolled loop.
static bool isUnrolled(Operation *op, int64_t count) {
  return isa<ReduceOp>(op) && !isCooperativeReduction(op) &&
         double(count) * double(getNumElements(op->getOperand(0))) <=
             double(kMaxUnrolledTrips) * getNumElements(op->getResult(0));
}

bool hlogpu::isTooDuplicated(Operation *op, int64_t count,
                             const DuplicationOptions &options) {
  if (count > options.maxDuplication)
    return true;
  if (options.exact && options.guardedLoads &&
      (isa<PadOp, ConcatenateOp>(op) || isUnrolled(op, count)))
    return false;
  return emitsControlFlow(op) &&
         (count > 1 || (!options.exact && hasSeveralRealUsers(op)));
}

/// Returns the value under which the sources of `value` are kept.
static Value getKey(Value value) {
  Operation *op = value.getDefiningOp();
  return op ? op->getResult(0) : value;
}

static int64_t saturate(uint64_t count) {
  return std::min<uint64_t>(count, std::numeric_limits<int64_t>::max());
}

static int64_t getExactCount(uint64_t positions,
                             const DuplicationOptions &options) {
  return saturate(
      llvm::SaturatingMultiply<uint64_t>(positions, options.rootUsageCount));
}

LogicalResult hlogpu::checkExactDuplication(const Demand &demand,
                                            const DuplicationOptions &options) {
  for (Value value : llvm::make_first_range(demand.getChanges())) {
    Operation *op = value.getDefiningOp();
    if (!demand.getEntry(value).computed || isa<ConstantOp>(op))
      continue;
    auto isRepeated = [](const Demand::Need &need) {
      return need.inRepeatedBranch;
    };
    if (llvm::any_of(demand.getEntry(value).needs, isRepeated) &&
        getInstructionCount(op) > 0)
      return failure();
    if (auto joined = dyn_cast<ConcatenateOp>(op);
        joined &&
        (!demand.getEntry(value).stacked || demand.getCount(op) != 1) &&
        stacksSteps(joined))
      return failure();
    // A count that has stopped at its limit says nothing of the real one.
    int64_t positions = demand.getCount(op);
    if (positions == Demand::kMaxPositions ||
        isTooDuplicated(op, getExactCount(positions, options), options))
      return failure();
  }
  return success();
}

Duplication::Duplication(PositionSpace &space, ArrayRef<Operation *> ops,
                         ValueRange results, const KernelShape &shape,
                         const DuplicationOptions &options)
    : options(options) {
  if (options.exact) {
    demand = startDemand(space, results, shape, {.stacksSteps = shape.isMap()});
  } else {
    counts[nullptr] = options.rootUsageCount;
    for (Value result : results)
      sources[getKey(result)].insert(nullptr);
  }
  for (Operation *op : llvm::reverse(ops))
    (void)fuse(op);
}

Duplication Duplication::of(PositionSpace &space, FusionOp fusion,
                            const DuplicationOptions &options) {
  StringRef reason;
  KernelShape shape = classifyKernel(fusion, reason).value_or(KernelShape());
  return {space, getFusedOps(fusion), getReturnedValues(fusion.getBody()),
          shape, options};
}

int64_t Duplication::sumSources(Value value) const {
  auto found = sources.find(getKey(value));
  uint64_t sum = 0;
  if (found != sources.end())
    for (Operation *source : found->second)
      sum = llvm::SaturatingAdd<uint64_t>(sum, counts.lookup(source));
  return saturate(sum);
}

int64_t Duplication::getCount(Value value) const {
  if (!demand)
    return sumSources(value);
  Operation *op = value.getDefiningOp();
  return getExactCount(op ? demand->getCount(op)
                          : demand->getEntry(value).needs.size(),
                       options);
}

bool Duplication::isAnyTooDuplicated() const {
  return llvm::any_of(members, [&](Operation *op) {
    return isTooDuplicated(op, getCount(op->getResult(0)), options);
  });
}

/// Recounts `op` and gives its operands their sources. Appends the ops of the
/// kernel whose counts may change in turn.
void Duplication::passIndicesOn(Operation *op,
                                SmallVectorImpl<Operation *> &affected) {
  Value result = op->getResult(0);
  counts[op] = sumSources(result);
  Sources own = sources.lookup(result);
  for (Value operand : op->getOperands()) {
    Sources &theirs = sources[getKey(operand)];
    if (isa<TransposeOp>(op) || getShape(operand) == getShape(result))
      theirs.set_union(own);
    else
      theirs.insert(op);
    if (members.contains(operand.getDefiningOp()))
      affected.push_back(operand.getDefiningOp());
  }
}

LogicalResult Duplication::fuse(Operation *producer) {
  members.insert(producer);
  if (demand) {
    demand->add(producer);
    return checkExactDuplication(*demand, options);
  }

  // The producer may read ops that the kernel already has. They are recounted
  // users first, so each of them once.
  auto isEarlier = [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  };
  SmallVector<Operation *> heap{producer};
  Operation *last = nullptr;
  bool exceeded = false;
  while (!heap.empty()) {
    std::pop_heap(heap.begin(), heap.end(), isEarlier);
    Operation *op = heap.pop_back_val();
    if (std::exchange(last, op) == op)
      continue;
    size_t ordered = heap.size();
    passIndicesOn(op, heap);
    while (ordered < heap.size())
      std::push_heap(heap.begin(), heap.begin() + ++ordered, isEarlier);
    exceeded |=
        !isa<ConstantOp>(op) && isTooDuplicated(op, counts[op], options);
  }
  return failure(exceeded);
}

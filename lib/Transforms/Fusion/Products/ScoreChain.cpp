//===- ScoreChain.cpp - The ops around a large intermediate ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ScoreChain.h"

#include "HloGpu/Dialect/Matchers.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// A block keeps its rows of the left operand. Longer sums are also most of the
/// work, and the library does those faster.
static constexpr int64_t kMaxContraction = 256;
static constexpr size_t kMaxOps = 256, kMaxConsumers = 32;

DotSide::DotSide(DotOp op, unsigned operand) : value(op->getOperand(operand)) {
  DotDimsAttr dims = op.getDims();
  batch.assign(operand ? dims.getRhsBatch() : dims.getLhsBatch());
  contracting.assign(operand ? dims.getRhsContracting()
                             : dims.getLhsContracting());
  free = getOtherDims(getShape(value).size(), batch, contracting);
  int64_t first = operand ? getShape(op).size() - free.size() : batch.size();
  llvm::append_range(inResult, llvm::seq<int64_t>(first, first + free.size()));
}

Dims Consumer::getCombinedDims() const {
  if (auto dot = dyn_cast<DotOp>(op))
    return DotSide(dot, operand).contracting;
  if (auto gather = dyn_cast<GatherOp>(op))
    return Dims(gather.getDims().getIndexed());
  return Dims(cast<ReduceOp>(op).getDimensions());
}

bool hlogpu::canGiveScores(Operation *op) {
  auto dot = dyn_cast<DotOp>(op);
  if (!dot || !isa<FloatType>(getElementType(dot)) || getNumElements(dot) < 2)
    return false;
  int64_t terms = llvm::product_of(
      pick(getShape(dot.getLhs()), dot.getDims().getLhsContracting()));
  return 1 < terms && terms <= kMaxContraction;
}

bool hlogpu::keepsElements(Operation *op) {
  return op && (op->hasTrait<Pointwise>() || isa<ReshapeOp, TransposeOp>(op));
}

DotOp hlogpu::findScores(Value value) {
  SetVector<Operation *> ops;
  ops.insert(value.getDefiningOp());
  for (size_t i = 0; i < std::min(ops.size(), kMaxOps); ++i) {
    if (keepsElements(ops[i]))
      for (Value operand : ops[i]->getOperands())
        ops.insert(operand.getDefiningOp());
    else if (ops[i] && canGiveScores(ops[i]))
      return cast<DotOp>(ops[i]);
  }
  return nullptr;
}

/// Returns whether `op` takes one element from each row of its operand.
static bool picksFromEachRow(GatherOp op) {
  SliceDimsAttr dims = op.getDims();
  ArrayRef<int64_t> shape = getShape(op.getOperand());
  return dims.getIndexed().size() == 1 &&
         llvm::product_of(op.getSizes()) == 1 &&
         llvm::product_of(pick(shape, dims.getOperandBatch())) ==
             getNumElements(op) &&
         getNumElements(op) * shape[dims.getIndexed()[0]] ==
             getNumElements(op.getOperand());
}

SmallVector<Operation *> hlogpu::findEpilogue(Operation *product, bool widens,
                                              bool readsArrays) {
  SmallVector<Operation *> ops;
  for (Operation *op = product; op->hasOneUse() && ops.size() < kMaxOps;) {
    Value value = op->getResult(0);
    op = *op->user_begin();
    if (!keepsElements(op) || op->getBlock() != product->getBlock() ||
        (!widens && op->hasTrait<Pointwise>()) ||
        !llvm::all_of(op->getOperands(),
                      [&](Value operand) {
                        return readsArrays || operand == value ||
                               getSplat(operand);
                      }) ||
        getByteSize(op->getResult(0)) > getByteSize(value))
      break;
    ops.push_back(op);
  }
  return ops;
}

namespace {

class ChainFinder {
public:
  ChainFinder(DotOp seed, StringRef &reason) : seed(seed), reason(reason) {}

  LogicalResult findIntermediate();
  LogicalResult findConsumers();
  LogicalResult findLayouts();
  void findStatistics();

  ScoreChain chain;

private:
  LogicalResult refuse(StringRef why) {
    reason = why;
    return failure();
  }
  void addScoresBefore(Operation *op);
  LogicalResult followEdge(Operation *op, Value operand);

  DotOp seed;
  StringRef &reason;
  DenseSet<Operation *> searched;
};

} // namespace

/// Adds the products that `op` maps.
void ChainFinder::addScoresBefore(Operation *op) {
  SmallVector<Operation *> pending = {op};
  while (!pending.empty() && searched.size() < 4 * kMaxOps) {
    for (Value operand : pending.pop_back_val()->getOperands()) {
      Operation *producer = operand.getDefiningOp();
      if (!producer || producer->getBlock() != seed->getBlock() ||
          !searched.insert(producer).second)
        continue;
      if (keepsElements(producer))
        pending.push_back(producer);
      else if (canGiveScores(producer))
        chain.intermediate.insert(producer);
    }
  }
}

LogicalResult ChainFinder::findIntermediate() {
  chain.intermediate.insert(seed);
  for (size_t i = 0; i < chain.intermediate.size(); ++i) {
    if (i == kMaxOps)
      return refuse("there are too many elementwise ops on the scores");
    Operation *op = chain.intermediate[i];
    if (auto dot = dyn_cast<DotOp>(op))
      chain.scores.push_back(dot);
    else
      addScoresBefore(op);
    for (Operation *user : op->getUsers())
      if (keepsElements(user) && user->getBlock() == seed->getBlock())
        chain.intermediate.insert(user);
  }
  return success();
}

LogicalResult ChainFinder::findConsumers() {
  llvm::MapVector<Operation *, unsigned> found;
  for (Operation *op : chain.intermediate) {
    for (OpOperand &use : op->getUses()) {
      Operation *user = use.getOwner();
      auto gather = dyn_cast<GatherOp>(user);
      if (chain.intermediate.contains(user) && !isa<DotOp>(user))
        continue;
      if (user->getBlock() != seed->getBlock() ||
          !(isa<DotOp, ReduceOp>(user) ||
            (gather && use.getOperandNumber() == 0 &&
             picksFromEachRow(gather))))
        return refuse("another op needs the scores materialised");
      bool isNew = found.try_emplace(user, use.getOperandNumber()).second;
      if (isa<DotOp>(user) && (!isNew || chain.intermediate.contains(user)))
        return refuse("the scores are both operands of a matmul");
    }
  }
  if (found.empty() || found.size() > kMaxConsumers)
    return refuse("the scores have too many users");
  for (auto [op, operand] : found) {
    Consumer &consumer = chain.consumers.emplace_back(Consumer{op, operand});
    if (isa<DotOp>(op))
      consumer.epilogue = findEpilogue(op, /*widens=*/true);
    // A sum that is as large as the scores may be mapped along with them.
    auto isIntermediate = [&](Operation *op) {
      return chain.intermediate.contains(op);
    };
    consumer.epilogue.erase(llvm::find_if(consumer.epilogue, isIntermediate),
                            consumer.epilogue.end());
  }
  llvm::sort(chain.consumers, [](const Consumer &a, const Consumer &b) {
    return a.op->isBeforeInBlock(b.op);
  });
  return success();
}

/// Gives `op` the layout that follows from that of `operand`, or the reverse.
LogicalResult ChainFinder::followEdge(Operation *op, Value operand) {
  Axes &axes = chain.axes;
  Value result = op->getResult(0);
  bool isForward = axes.layouts.contains(operand);
  Value from = isForward ? operand : result, to = isForward ? result : operand;
  if (!axes.layouts.contains(from))
    return success();
  if (failed(axes.refine(from)) && isa<TransposeOp>(op))
    return failure();
  Dims layout = isForward ? *axes.getResultLayout(op, axes.layouts[from])
                          : *axes.getOperandLayout(op, axes.layouts[from]);
  return success(axes.layouts.try_emplace(to, layout).first->second == layout);
}

LogicalResult ChainFinder::findLayouts() {
  constexpr StringLiteral kMixed =
      "reshapes of the scores mix their dimensions";
  Axes &axes = chain.axes;
  axes.layouts[seed] = getAxes(axes.add(getShape(seed)));
  for (size_t known = 0; known < axes.layouts.size();) {
    known = axes.layouts.size();
    for (Operation *op : chain.intermediate)
      for (Value operand : op->getOperands())
        if (chain.isIntermediate(operand) && failed(followEdge(op, operand)))
          return refuse(kMixed);
  }
  for (Operation *op : chain.intermediate)
    if (!axes.layouts.contains(op->getResult(0)) ||
        (failed(axes.refine(op->getResult(0))) && isa<DotOp>(op)))
      return refuse(kMixed);
  for (Consumer &consumer : chain.consumers) {
    if (failed(axes.refine(consumer.getIntermediate())))
      return refuse(kMixed);
    for (Value operand : consumer.op->getOperands())
      if (chain.isIntermediate(operand) &&
          axes.layouts.at(operand) !=
              axes.layouts.at(consumer.getIntermediate()))
        return refuse(kMixed);
  }
  return success();
}

void ChainFinder::findStatistics() {
  SmallVector<Operation *> pending;
  for (Consumer &consumer : chain.consumers)
    if (!isa<DotOp>(consumer.op))
      pending.push_back(consumer.op);
  while (!pending.empty() && chain.statistics.size() < kMaxOps)
    for (Operation *user : pending.pop_back_val()->getUsers())
      if ((keepsElements(user) || isa<BroadcastOp>(user)) &&
          !chain.intermediate.contains(user) &&
          chain.statistics.insert(user).second)
        pending.push_back(user);
}

FailureOr<ScoreChain> ScoreChain::find(DotOp seed,
                                       DenseSet<Operation *> &visited,
                                       StringRef &reason) {
  ChainFinder finder(seed, reason);
  LogicalResult found = finder.findIntermediate();
  for (DotOp scores : finder.chain.scores)
    visited.insert(scores);
  if (failed(found) || failed(finder.findConsumers()) ||
      failed(finder.findLayouts()))
    return failure();
  finder.findStatistics();
  return std::move(finder.chain);
}

ScoreChain ScoreChain::of(DotOp product, bool widens) {
  ScoreChain chain;
  chain.consumers.push_back({product, 0, findEpilogue(product, widens)});
  chain.axes.layouts[product.getLhs()] =
      getAxes(chain.axes.add(getShape(product.getLhs())));
  return chain;
}

//===- Sweep.cpp - One kernel's share of a chain --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Program.h"
#include "Producers.h"
#include "SweepBuilder.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Partial sums may take a byte for each score, or this share of what the
/// kernel moves.
static constexpr double kMaxPartialShare = 1.0 / 16;

FailureOr<DenseSet<Operation *>>
hlogpu::findDependents(ArrayRef<Consumer> consumers, Operation *last,
                       size_t limit) {
  SetVector<Operation *> found;
  for (const Consumer &consumer : consumers)
    found.insert(consumer.op);
  for (size_t i = 0; i < found.size(); ++i) {
    if (i == limit)
      return failure();
    for (Operation *user : found[i]->getUsers())
      if (Operation *step = last->getBlock()->findAncestorOpInBlock(*user);
          step && !last->isBeforeInBlock(step))
        found.insert(step);
  }
  return DenseSet<Operation *>(llvm::from_range, found);
}

Dims hlogpu::getCombinedAxes(const Axes &axes, const Consumer &consumer) {
  Dims combined = getAxes(axes.getForm(consumer.getIntermediate()),
                          consumer.getCombinedDims());
  llvm::sort(combined);
  return combined;
}

LogicalResult SweepBuilder::findPending() {
  auto dependents = findDependents(sweep.consumers, sweep.consumers.back().op);
  if (failed(dependents) || llvm::any_of(*dependents, [](Operation *op) {
        return !isHloGpuOp(op) || hasSideEffects(op);
      }))
    return refuse("other steps must run between the users of the scores");
  pending = std::move(*dependents);
  return success();
}

/// The terms are what the consumers combine. The batch has the other axes that
/// the operands along the terms vary with, and the rows have the rest.
LogicalResult SweepBuilder::assignAxes(int64_t numParts) {
  const Consumer &first = sweep.consumers.front();
  Form form = axes.getForm(first.getIntermediate());
  Dims terms = getAxes(form, first.getCombinedDims()), shared;
  if (terms.empty())
    return refuse("a user of the scores reduces no dimension");
  for (DotOp op : chain.scores) {
    Form result = axes.getForm(op);
    Dims lhs = getAxes(result, DotSide(op, 0).inResult);
    Dims rhs = getAxes(result, DotSide(op, 1).inResult);
    Dims batch = getAxes(result, getAllDims(DotSide(op, 0).batch.size()));
    if (overlaps(terms, batch) || overlaps(terms, lhs) == overlaps(terms, rhs))
      return refuse("a user reduces the scores along both rows and columns, or "
                    "along the batch");
    shared.append(join({batch, overlaps(terms, lhs) ? lhs : rhs}));
  }
  for (const Consumer &consumer : sweep.consumers)
    if (auto op = dyn_cast<DotOp>(consumer.op))
      shared.append(getAxes(axes.getForm(consumer.getIntermediate()),
                            DotSide(op, consumer.operand).batch));

  Dims batch, rows;
  for (int64_t axis : getAxes(form))
    if (!llvm::is_contained(terms, axis))
      (llvm::is_contained(shared, axis) ? batch : rows).push_back(axis);
  // A mask follows positions, which are the long axes, and no group of heads.
  if (!chain.scores.empty())
    for (Dims *list : {&rows, &terms})
      llvm::stable_sort(*list, [&](int64_t a, int64_t b) {
        return axes.getSize(a) > axes.getSize(b);
      });
  rowLayout = join({batch, rows});
  sweep.terms = axes.getSize(terms);
  sweep.divisibleTerms = axes.getSize(terms.front());
  parts = numParts;
  if (parts > 1) {
    batch.push_back(terms.front());
    terms.front() = axes.split(terms.front(), sweep.divisibleTerms / parts);
  }
  intermediate = {batch, rows, terms};
  rowForm = {batch, rows};
  return success();
}

/// Drops the ops that nothing needs, and checks that the others can run.
LogicalResult SweepBuilder::checkInputs() {
  DenseSet<Value> roots(llvm::from_range,
                        llvm::make_second_range(sweep.replacements));
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(sweep.ops))) {
    if (op.use_empty() && llvm::none_of(op.getResults(), [&](Value result) {
          return roots.contains(result) || sweep.outputs.contains(result) ||
                 llvm::is_contained(llvm::make_second_range(sweep.widened),
                                    result);
        })) {
      op.erase();
      continue;
    }
    for (Value operand : op.getOperands())
      if (pending.contains(operand.getDefiningOp()) ||
          chain.isIntermediate(operand))
        return refuse("a user of the scores needs all of another's result");
  }
  return success();
}

LogicalResult SweepBuilder::build(int64_t numParts,
                                  const DenseMap<Value, Value> &widened) {
  builder.setInsertionPointToEnd(&sweep.ops);
  relayout.widened = widened;
  if (failed(findPending()) || failed(assignAxes(numParts)))
    return failure();
  for (DotOp op : chain.scores)
    if (failed(addScores(op)))
      return failure();
  for (const Consumer &consumer : sweep.consumers) {
    auto reduction = dyn_cast<ReduceOp>(consumer.op);
    auto gather = dyn_cast<GatherOp>(consumer.op);
    if (failed(reduction ? addReduction(reduction, consumer)
               : gather  ? addPick(gather)
                         : addSum(consumer)))
      return failure();
  }
  return checkInputs();
}

/// Returns what it takes to add up the parts of plain products, which `kernel`
/// gives. Few results mean few threads. A short sum joins the kernel that reads
/// it, unless that is a product.
double SweepBuilder::getFinishingSeconds(ArrayRef<Operation *> kernel,
                                         const Chip &chip) {
  SmallVector<Operation *> ops;
  for (Operation &op : sweep.ops)
    if (!llvm::is_contained(kernel, &op))
      ops.push_back(&op);
  auto [old, result] = sweep.replacements.back();
  FailureOr<KernelShape> shape = classifyKernel(ops, result, reason);
  if (failed(shape))
    return INFINITY;
  PositionSpace space(builder.getContext());
  double seconds =
      KernelModel(space, chip, ops, result, *shape).getCost().seconds;
  bool joins =
      shape->isMap() && llvm::all_of(old.getUsers(), [](Operation *op) {
        return isFusible(op) && !isa<DotOp>(op);
      });
  return seconds - (joins ? chip.launchSeconds : 0);
}

LogicalResult SweepBuilder::price(ProductTiler &tiler) {
  ArrayRef<Value> outputs = sweep.outputs.getArrayRef();
  SmallVector<Operation *> ops = Producers().collect(
      outputs, [&](Operation *op) { return op->getBlock() == &sweep.ops; });
  const TiledProduct &kernel = tiler.tile(ops, outputs);
  if (!kernel.tiling)
    return refuse(kernel.reason);
  const Chip &chip = tiler.chip;
  const KernelCost &cost = kernel.cost;
  sweep.blocks = kernel.blocks;
  sweep.seconds = cost.seconds;
  sweep.idleSeconds = cost.seconds - chip.launchSeconds - cost.busySeconds;
  if (parts == 1)
    return success();
  double bytes = llvm::sum_of(llvm::map_range(outputs, getByteSize));
  sweep.seconds += kernel.scores == 0
                       ? getFinishingSeconds(ops, chip)
                       : chip.launchSeconds + bytes / chip.bytesPerSecond;
  if (kernel.scores > 0 &&
      bytes > std::max(kernel.scores, cost.dramBytes * kMaxPartialShare))
    return refuse("the partial sums would take the memory that fusion saves");
  return success();
}

FailureOr<std::unique_ptr<Sweep>>
Sweep::build(const ScoreChain &chain, ArrayRef<Consumer> consumers,
             int64_t parts, const DenseMap<Value, Value> &widened,
             ProductTiler &tiler, StringRef &reason) {
  auto sweep = std::make_unique<Sweep>();
  sweep->consumers.assign(consumers);
  SweepBuilder builder(chain, *sweep, reason);
  if (failed(builder.build(parts, widened)) || failed(builder.price(tiler)))
    return failure();
  return sweep;
}

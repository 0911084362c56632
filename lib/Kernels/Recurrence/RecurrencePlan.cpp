//===- RecurrencePlan.cpp - How threads run a column ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Recurrence/RecurrencePlan.h"

#include "HloGpu/Kernels/Hardware.h"

using namespace mlir;
using namespace mlir::hlogpu;

using Step = RecurrencePlan::Step;

/// The most elements of one value that a thread holds.
static constexpr int64_t kMaxSlots = 32;

/// The most elements that have code of their own, in the whole kernel.
static constexpr int64_t kMaxCodeSize = 8192;

/// Threads share a reduction of this many terms, and of so many inputs at most.
static constexpr int64_t kMinSharedTerms = 8, kMaxSharedInputs = 8;

/// Returns whether an element of `op` is one of its operand, or takes no work.
static bool takesNoWork(Operation *op) {
  return isa<ConstantOp, IotaOp, UninitializedOp, BroadcastOp, ReshapeOp,
             SliceOp, DynamicSliceOp, TransposeOp, ReverseOp>(op);
}

/// Returns how many terms each element of `op` combines.
static int64_t countTerms(IndexSpace &space, Operation *op) {
  return takesNoWork(op) || isa<GatherOp>(op) ? 1 : space.getTripCount(op);
}

/// Returns whether each element of `value` is needed at most once.
static bool isReadOnce(Value value) {
  if (!value.hasOneUse())
    return false;
  Operation *user = *value.user_begin();
  if (isa<ReshapeOp, SliceOp, TransposeOp, ReverseOp>(user))
    return isReadOnce(user->getResult(0));
  return user->hasTrait<Pointwise>() || isa<ReturnOp>(user) ||
         (isa<ReduceOp, ConcatenateOp, PadOp, DynamicUpdateSliceOp>(user) &&
          !getShape(value).empty());
}

RecurrencePlan::RecurrencePlan(const LoopNest &nest, const Columns &columns,
                               int64_t width)
    : nest(&nest), columns(&columns), width(width),
      space(std::make_unique<IndexSpace>(nest.getLoop().getContext())) {
  for (int64_t size : columns.getShape())
    column.push_back(space->addVariable(Interval::below(size)));
}

int64_t RecurrencePlan::getUnroll(WhileOp loop, int64_t unroll) {
  if (!loop.getTripCount() || !loop.getBody().getOps<WhileOp>().empty() ||
      !loop.getBody().getOps<ConditionalOp>().empty())
    return 1;
  return std::clamp<int64_t>(*loop.getTripCount(), 1, unroll);
}

int64_t RecurrencePlan::getThreadStride(AffineExpr position) const {
  DenseMap<AffineExpr, AffineExpr> origin;
  position.walk([&](AffineExpr part) {
    if (isa<AffineDimExpr>(part))
      origin[part] = space->getConstant(0);
  });
  DenseMap<AffineExpr, AffineExpr> next = origin;
  if (width > 1)
    for (AffineExpr local : llvm::make_second_range(locals))
      next[local] = isa<AffineDimExpr>(local) ? space->getConstant(1) : local;
  else if (!column.empty())
    next[column.back()] = space->getConstant(1);
  return std::abs(space
                      ->getLinearForm(space->simplify(position.replace(next) -
                                                      position.replace(origin)))
                      .constant);
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

bool RecurrencePlan::isUpdate(Operation *op) const {
  return isa<DynamicUpdateSliceOp>(op) && nest->findArray(op->getResult(0));
}

bool RecurrencePlan::isSharedReduction(Operation *op) const {
  return isa<ReduceOp>(op) && width > 1 &&
         op->getNumResults() <= kMaxSharedInputs &&
         space->getTripCount(op) >= kMinSharedTerms &&
         columns->getLayout(op->getResult(0)).getLocalSize() == 1 &&
         columns->getLayout(op->getOpOperand(0)).getLocalSize() ==
             space->getTripCount(op);
}

bool RecurrencePlan::needsKeeping(Operation *op) const {
  if (isa<WhileOp, ConditionalOp>(op))
    return true;
  if (isa<ReturnOp>(op) || columns->joinsConditions(op))
    return false;
  // The array may have changed by the time that a user runs.
  if (op->getNumOperands() > 0 && nest->findArray(op->getOperand(0)))
    return true;
  if (takesNoWork(op) || getNumSlots(op->getResult(0)) > kMaxSlots)
    return false;
  return op->getNumResults() > 1 || countTerms(*space, op) > 1 ||
         !isReadOnce(op->getResult(0));
}

LogicalResult RecurrencePlan::keepValues(Block *block) {
  SmallVector<Value> values;
  if (isa<WhileOp>(block->getParentOp()))
    for (BlockArgument argument : block->getArguments())
      if (!getOuterValue(argument))
        values.push_back(argument);
  for (Operation &op : *block) {
    auto loop = dyn_cast<WhileOp>(op);
    if (needsKeeping(&op))
      for (OpResult result : op.getResults())
        if (!loop || !isInvariantInput(loop, result.getResultNumber()))
          values.push_back(result);
    if (isUpdate(&op) &&
        getNumSlots(columns->getLayout(op.getOpOperand(1))) > kMaxSlots)
      return failure();
  }
  for (Value value : values) {
    if (nest->findArray(value))
      continue;
    if (getNumSlots(value) > kMaxSlots)
      return failure();
    kept.insert(value);
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

SmallVector<RecurrencePlan::Transfer>
RecurrencePlan::getTransfers(Operation *op) const {
  if (auto conditional = dyn_cast<ConditionalOp>(op))
    return {{conditional.getSelector(), conditional.getSelector()}};
  Operation *owner = isa<ReturnOp>(op) ? op->getParentOp() : op;
  if (auto loop = dyn_cast<WhileOp>(owner);
      loop && op->getParentRegion() == &loop.getCondition())
    return {{columns->getCondition(loop), columns->getCondition(loop)}};
  ValueRange targets = isa<FusionOp>(owner) ? ValueRange(op->getOperands())
                                            : ValueRange(owner->getResults());
  SmallVector<Transfer> transfers;
  for (auto [from, to] : llvm::zip(op->getOperands(), targets))
    if (isKept(to))
      transfers.push_back({from, to});
  return transfers;
}

/// Adds what `step` reads to evaluate `values` in the slots of `layout`.
LogicalResult RecurrencePlan::addReads(Step &step, ValueRange values,
                                       const ColumnLayout &layout) {
  AffineExpr &local = locals[layout.getLocalSize()];
  if (!local)
    local = space->addVariable(Interval::below(layout.getLocalSize()));
  AffineExpr own = layout.getPosition(*space, column, local);
  int64_t slots = getNumSlots(layout);
  SmallVector<Read> pending;
  for (Value value : values)
    pending.push_back({value, own, double(slots), slots, /*isOwn=*/true});

  DenseSet<std::tuple<Value, AffineExpr, int>> seen;
  while (!pending.empty()) {
    Read read = pending.pop_back_val();
    while (!nest->findArray(read.value) && getOuterValue(read.value))
      read.value = getOuterValue(read.value);
    if (!seen.insert({read.value, read.position, read.isOwn}).second)
      continue;
    Operation *op = read.value.getDefiningOp();
    bool isComputed = op && !nest->findArray(read.value) &&
                      (op == step.op || !isKept(read.value));
    if (!isComputed && isKept(read.value)) {
      ColumnLayout held = columns->getLayout(read.value);
      read.isOwn = held.getLocalSize() == 1 || (read.isOwn && held == layout);
      if (!read.isOwn && width > 1)
        shared.insert(read.value);
    }
    step.reads.push_back(read);
    if (!isComputed)
      continue;
    codeSize += takesNoWork(op) ? 1 : read.copies;
    if (codeSize > kMaxCodeSize)
      return failure();
    int64_t terms = countTerms(*space, op);
    for (OpOperand &use : op->getOpOperands())
      if (AffineExpr position = space->getAccess(use, read.position).position)
        pending.push_back(
            {use.get(), position, read.times * terms,
             read.copies * (terms <= kMaxUnrolledTerms ? terms : 1),
             read.isOwn && (op->hasTrait<Pointwise>() || isa<ReshapeOp>(op))});
  }
  return success();
}

/// Adds the step that `op` is, if it is one.
LogicalResult RecurrencePlan::addStep(Operation *op) {
  SmallVectorImpl<Step> &steps = schedules[op->getBlock()].steps;
  if (isa<WhileOp, ConditionalOp, ReturnOp>(op)) {
    Step &step = steps.emplace_back(Step{Step::Kind::Control, op});
    for (auto [from, to] : getTransfers(op))
      if (failed(addReads(step, from, columns->getLayout(to))))
        return failure();
    return success();
  }

  // These two go over the elements of an operand, and also take scalars.
  auto addSweep = [&](Step::Kind kind, unsigned first, unsigned count) {
    Step &step = steps.emplace_back(Step{kind, op});
    ValueRange scalars = op->getOperands().drop_front(first + count);
    return success(
        succeeded(addReads(step, op->getOperands().slice(first, count),
                           columns->getLayout(op->getOpOperand(first)))) &&
        (scalars.empty() ||
         succeeded(addReads(step, scalars, columns->getLayout(scalars[0])))));
  };
  if (isUpdate(op))
    return addSweep(Step::Kind::Update, /*first=*/1, /*count=*/1);
  if (!isKept(op->getResult(0)))
    return success();
  if (isSharedReduction(op))
    return addSweep(Step::Kind::Reduce, /*first=*/0, op->getNumResults());
  return addReads(steps.emplace_back(Step{Step::Kind::Compute, op}),
                  op->getResult(0), columns->getLayout(op->getResult(0)));
}

/// Returns whether each element of `array` is only ever touched by one thread,
/// since it is only written, and in parts that coincide or are disjoint.
static bool needsNoBarrier(const InPlaceArray &array) {
  if (array.isRead || array.updates.size() != 1)
    return false;
  DynamicUpdateSliceOp update = array.updates.front();
  return llvm::all_of_zip(
      getShape(update.getUpdate()), getShape(update),
      [](int64_t part, int64_t whole) { return part == 1 || part == whole; });
}

/// Each block starts and ends with no access that a later one must wait for.
void RecurrencePlan::placeBarriers(Block *block) {
  // Shared values and arrays, the latter by their first version.
  llvm::SmallDenseSet<Value> read, written;
  auto publish = [&](ValueRange values) {
    for (Value value : values)
      if (isShared(value))
        written.insert(value);
  };
  auto wait = [&](Step &step) {
    step.waits = true;
    read.clear();
    written.clear();
  };
  Schedule &schedule = schedules[block];
  publish(block->getArguments());
  for (Step &step : schedule.steps) {
    SmallVector<Value> reads;
    for (const Read &access : step.reads) {
      if (const InPlaceArray *array = nest->findArray(access.value))
        reads.push_back(array->versions.front());
      else if (isShared(access.value) && !access.isOwn)
        reads.push_back(access.value);
    }
    Value updated;
    if (step.kind == Step::Kind::Update)
      if (const InPlaceArray *array = nest->findArray(step.op->getResult(0));
          !needsNoBarrier(*array))
        updated = array->versions.front();

    bool hasRegions = isa<WhileOp, ConditionalOp>(step.op);
    if (llvm::any_of(reads, [&](Value v) { return written.contains(v); }) ||
        (updated && (read.contains(updated) || written.contains(updated))) ||
        (hasRegions && !(read.empty() && written.empty())))
      wait(step);
    read.insert_range(reads);
    if (updated)
      written.insert(updated);
    // Warps exchange partial results across a barrier, and then read them.
    if (step.kind == Step::Kind::Reduce && width > kWarpSize) {
      written.clear();
      read = {step.op->getResult(0)};
    }
    publish(step.op->getResults());
  }
  schedule.endsInBarrier = !isa<FusionOp>(block->getParentOp()) &&
                           !(read.empty() && written.empty());
}

FailureOr<RecurrencePlan> RecurrencePlan::get(const LoopNest &nest,
                                              const Columns &columns,
                                              int64_t width,
                                              StringRef &reason) {
  RecurrencePlan plan(nest, columns, width);
  for (Block *block : nest.getBlocks()) {
    if (failed(plan.keepValues(block))) {
      reason = "an independent slice of the loop's state is too large for its "
               "threads";
      return failure();
    }
  }
  for (Block *block : nest.getBlocks()) {
    for (Operation *op : nest.getOps(block)) {
      if (failed(plan.addStep(op))) {
        reason = "the kernel would have too much code";
        return failure();
      }
    }
  }
  if (width > 1)
    for (Block *block : nest.getBlocks())
      plan.placeBarriers(block);
  return plan;
}

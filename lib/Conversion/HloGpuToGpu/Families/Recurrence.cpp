//===- Recurrence.cpp - Kernels that run a whole loop ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Thread/EarlyLoads.h"
#include "Families.h"
#include "GroupReduction.h"

#include "HloGpu/Kernels/InPlace.h"
#include "HloGpu/Kernels/Recurrence/RecurrencePlan.h"

using namespace mlir;
using namespace mlir::hlogpu;
using arith::CmpIPredicate;

using Step = RecurrencePlan::Step;

namespace {

class RecurrenceEmitter {
public:
  RecurrenceEmitter(const Member &member, const RecurrencePlan &plan)
      : plan(plan), columns(plan.getColumns()), width(plan.getWidth()),
        emitter(member,
                llvm::divideCeil(columns.size(),
                                 member.tiling.getThreads() / width),
                /*generic=*/false),
        builder(emitter.builder), space(emitter.space),
        indices(emitter.indices), elements(emitter.elements) {}

  Part emit() &&;

private:
  // The values of a column.
  AffineExpr getLocalIndex(int64_t slot) const;
  Positions getOwnPositions(const ColumnLayout &layout);
  Value emitIsFilled(const ColumnLayout &layout, int64_t slot);
  Value emitRead(Value value, AffineExpr position);
  void keep(Value value, ValueRange slots);
  void keepAll(ValueRange values, ValueRange slots);
  void setSources(Block *block);
  void emitStores(unsigned result, const ColumnLayout &layout,
                  ArrayRef<AffineExpr> positions, ValueRange slots);

  // Steps.
  void emitBarrier();
  void emitCompute(const Step &step);
  void emitSharedReduction(Operation *op);
  void emitUpdate(DynamicUpdateSliceOp op);
  Values emitTransfers(Operation *op);
  Values emitBlock(Block &block, ValueRange state);
  Values emitTrips(WhileOp loop, int64_t count, int64_t unroll,
                   ValueRange state);
  Values emitLoop(WhileOp loop);
  Values emitBranches(Value selector, MutableArrayRef<Region> branches);
  void emitColumn();

  const RecurrencePlan &plan;
  const Columns &columns;
  int64_t width;
  PartEmitter emitter;
  CodeBuilder &builder;
  IndexSpace &space;
  IndexEmitter &indices;
  ElementEmitter &elements;
  /// The column's index along each axis.
  Positions column;
  DenseMap<Value, Values> registers;
  DenseMap<Value, std::unique_ptr<SharedArray>> shared;
  /// The code of loops whose trips load their inputs together.
  SmallVector<Block *> countedBodies;
};

} // namespace

//===----------------------------------------------------------------------===//
// The values of a column
//===----------------------------------------------------------------------===//

/// The index may be past the last element.
AffineExpr RecurrenceEmitter::getLocalIndex(int64_t slot) const {
  return (width == 1 ? space.getConstant(0) : emitter.thread) + slot * width;
}

/// A slot past the last element repeats an earlier one.
Positions RecurrenceEmitter::getOwnPositions(const ColumnLayout &layout) {
  Positions positions;
  for (int64_t slot : llvm::seq(plan.getNumSlots(layout)))
    positions.push_back(layout.getPosition(
        space, column,
        space.simplify(getLocalIndex(slot) % layout.getLocalSize())));
  return positions;
}

Value RecurrenceEmitter::emitIsFilled(const ColumnLayout &layout,
                                      int64_t slot) {
  return indices.emitBelow(space.simplify(getLocalIndex(slot)),
                           layout.getLocalSize());
}

Value RecurrenceEmitter::emitRead(Value value, AffineExpr position) {
  ColumnLayout layout = columns.getLayout(value);
  Values slots = registers.at(value);
  if (layout.getLocalSize() == 1)
    return slots.front();
  if (width > 1)
    for (auto [own, element] : llvm::zip_equal(getOwnPositions(layout), slots))
      if (own == position)
        return element;

  AffineExpr local = layout.getLocalIndex(space, position);
  if (width > 1)
    return shared.at(value)->emitLoad(indices.emit(local)).front();
  // Registers have no addresses. Only the branch that leads here may keep the
  // index in bounds.
  Interval range = space.getRange(local);
  int64_t last = slots.size() - 1,
          first = std::clamp<int64_t>(range.lower, 0, last);
  Value element = slots[first];
  for (int64_t slot = first + 1; slot <= std::min(range.upper, last); ++slot)
    element = arith::SelectOp::create(
        builder,
        builder.emitCompare(CmpIPredicate::eq, indices.emit(local), slot),
        slots[slot], element);
  return element;
}

void RecurrenceEmitter::keep(Value value, ValueRange slots) {
  registers[value] = slots;
  elements.setSource(value, [this, value](AffineExpr position) {
    return emitRead(value, position);
  });
  if (!plan.isShared(value))
    return;
  ColumnLayout layout = columns.getLayout(value);
  for (auto [slot, element] : llvm::enumerate(slots))
    builder.emitIf(emitIsFilled(layout, slot), [&] {
      shared.at(value)->emitStore(indices.emit(getLocalIndex(slot)), element);
    });
}

/// `slots` are those of the kept ones among `values`, one after another.
void RecurrenceEmitter::keepAll(ValueRange values, ValueRange slots) {
  for (Value value : values) {
    if (!plan.isKept(value))
      continue;
    keep(value, slots.take_front(plan.getNumSlots(value)));
    slots = slots.drop_front(plan.getNumSlots(value));
  }
}

/// Tells the element emitter of the values in `block` that it cannot compute,
/// and that are in no register.
void RecurrenceEmitter::setSources(Block *block) {
  SmallVector<Value> values(block->getArguments());
  for (Operation &op : *block)
    llvm::append_range(values, op.getResults());
  for (Value value : values) {
    Type type = getElementType(value);
    if (const InPlaceArray *array = plan.getNest().findArray(value))
      elements.setSource(value, [this, array, type](AffineExpr position) {
        return emitter.memory.emitLoad(
            emitter.member.resultBuffers[array->result], type, position);
      });
    else if (Value outer = getOuterValue(value))
      elements.setSource(value, [this, outer](AffineExpr position) {
        return elements.emit(outer, position).front();
      });
    else if (value.getDefiningOp<UninitializedOp>())
      elements.setSource(value, [this, type](AffineExpr) {
        return emitter.scalars.emitZero(type);
      });
  }
}

/// Of the columns that have the same elements, the first stores them.
void RecurrenceEmitter::emitStores(unsigned result, const ColumnLayout &layout,
                                   ArrayRef<AffineExpr> positions,
                                   ValueRange slots) {
  Value isFirst;
  for (auto [axis, index] : llvm::enumerate(column))
    if (!layout.hasAxis(axis))
      isFirst = builder.emitAnd(isFirst, indices.emitBelow(index, 1));
  for (AffineExpr position : positions)
    indices.emitRuntimeVariables(position);
  Value isFilled = emitIsFilled(layout, slots.size() - 1);
  size_t full = slots.size() - (isFilled ? 1 : 0);
  builder.emitIf(isFirst, [&] {
    emitter.emitStores(result, positions.take_front(full),
                       slots.take_front(full));
    if (isFilled)
      builder.emitIf(isFilled, [&] {
        emitter.emitStores(result, positions.back(), slots.back());
      });
  });
  emitter.memory.separateLoads();
}

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

void RecurrenceEmitter::emitBarrier() {
  builder.emitBarrier();
  emitter.memory.separateLoads();
}

void RecurrenceEmitter::emitSharedReduction(Operation *op) {
  ColumnLayout terms = columns.getLayout(op->getOpOperand(0));
  GroupReduction reduction(emitter, op, /*copies=*/1);
  Values state = reduction.emitStart();
  for (auto [slot, position] : llvm::enumerate(getOwnPositions(terms)))
    state = reduction.emitStep(state, position, emitIsFilled(terms, slot));
  reduction.emitExchange(state, {/*stride=*/1, width});
  reduction.bindResults(getOwnPositions(columns.getLayout(op->getResult(0))));
}

void RecurrenceEmitter::emitCompute(const Step &step) {
  // An earlier copy of the trip has left its own.
  for (Value result : step.op->getResults())
    elements.setSource(result, nullptr);
  if (step.kind == Step::Kind::Reduce)
    emitSharedReduction(step.op);
  Values slots;
  for (Value result : step.op->getResults())
    slots.append(
        elements.emit(result, getOwnPositions(columns.getLayout(result))));
  keepAll(step.op->getResults(), slots);
}

void RecurrenceEmitter::emitUpdate(DynamicUpdateSliceOp op) {
  ColumnLayout layout = columns.getLayout(op.getUpdateMutable());
  Positions positions = getOwnPositions(layout);
  Values slots = elements.emit(op.getUpdate(), positions);
  for (AffineExpr &position : positions)
    position = getUpdatedPosition(space, op, position);
  emitStores(plan.getNest().findArray(op)->result, layout, positions, slots);
}

Values RecurrenceEmitter::emitTransfers(Operation *op) {
  Values slots;
  for (auto [from, to] : plan.getTransfers(op))
    slots.append(elements.emit(from, getOwnPositions(columns.getLayout(to))));
  return slots;
}

/// Takes the slots of the block's kept arguments, and returns those that its
/// terminator transfers.
Values RecurrenceEmitter::emitBlock(Block &block, ValueRange state) {
  const RecurrencePlan::Schedule &schedule = plan.getSchedule(&block);
  keepAll(block.getArguments(), state);
  Values returned;
  for (const Step &step : schedule.steps) {
    builder.setLoc(step.op->getLoc());
    if (step.waits)
      emitBarrier();
    if (step.kind == Step::Kind::Update)
      emitUpdate(cast<DynamicUpdateSliceOp>(step.op));
    else if (step.kind != Step::Kind::Control)
      emitCompute(step);
    else if (auto loop = dyn_cast<WhileOp>(step.op))
      keepAll(loop.getResults(), emitLoop(loop));
    else if (auto choice = dyn_cast<ConditionalOp>(step.op))
      keepAll(choice.getResults(), emitBranches(emitTransfers(choice).front(),
                                                choice.getBranches()));
    else
      returned = emitTransfers(step.op);
    if (step.op->getNumRegions() != 0 && step.kind == Step::Kind::Control)
      emitter.memory.separateLoads();
  }
  if (schedule.endsInBarrier)
    emitBarrier();
  return returned;
}

/// Emits `count` iterations of `unroll` trips each.
Values RecurrenceEmitter::emitTrips(WhileOp loop, int64_t count, int64_t unroll,
                                    ValueRange state) {
  if (count == 0)
    return state;
  Type type = indices.getType({0, count});
  Value first = builder.emitInteger(type, 0);
  return builder.emitFor(first, builder.emitInteger(type, count), /*step=*/1,
                         state, [&](Value, ValueRange before) {
                           countedBodies.push_back(builder.getInsertionBlock());
                           Values current = before;
                           for (int64_t trip = 0; trip < unroll; ++trip) {
                             if (trip > 0)
                               elements.forget();
                             current =
                                 emitBlock(loop.getBody().front(), current);
                           }
                           return current;
                         });
}

Values RecurrenceEmitter::emitLoop(WhileOp loop) {
  Values state = emitTransfers(loop);
  if (std::optional<int64_t> trips = loop.getTripCount()) {
    int64_t unroll =
        RecurrencePlan::getUnroll(loop, emitter.member.tiling.getUnroll());
    state = emitTrips(loop, *trips / unroll, unroll, state);
    return emitTrips(loop, *trips % unroll, /*unroll=*/1, state);
  }
  return builder.emitWhile(
      state,
      [&](ValueRange current) {
        return emitBlock(loop.getCondition().front(), current).front();
      },
      [&](ValueRange current) {
        return emitBlock(loop.getBody().front(), current);
      });
}

Values RecurrenceEmitter::emitBranches(Value selector,
                                       MutableArrayRef<Region> branches) {
  auto emitFirst = [&] { return emitBlock(branches.front().front(), {}); };
  if (branches.size() == 1)
    return emitFirst();
  Value isFirst = selector.getType().isInteger(1)
                      ? selector
                      : builder.emitCompare(CmpIPredicate::eq, selector,
                                            branches.front().getRegionNumber());
  return builder.emitIf(isFirst, emitFirst, [&] {
    return emitBranches(selector, branches.drop_front());
  });
}

void RecurrenceEmitter::emitColumn() {
  Block &body = *plan.getNest().getBlocks().front();
  emitBlock(body, {});
  // A result may take the place of an input that other threads have read.
  if (width > 1 && emitter.member.worksInPlace())
    emitBarrier();
  for (auto [number, result] :
       llvm::enumerate(body.getTerminator()->getOperands())) {
    if (!plan.isKept(result))
      continue;
    ColumnLayout layout = columns.getLayout(result);
    emitStores(number, layout, getOwnPositions(layout), registers.at(result));
  }
}

Part RecurrenceEmitter::emit() && {
  for (Block *block : plan.getNest().getBlocks())
    setSources(block);
  for (Value value : plan.getSharedValues())
    shared[value] = std::make_unique<SharedArray>(
        builder, emitter.scalars, emitter.part, getElementType(value),
        columns.getLayout(value).getLocalSize());

  AffineExpr number =
      width > 1
          ? emitter.block
          : space.simplify(emitter.block * emitter.member.tiling.getThreads() +
                           emitter.thread);
  builder.emitIf(indices.emitBelow(number, columns.size()), [&] {
    for (auto [index, size] : llvm::zip_equal(
             space.delinearize(number, columns.getShape()), columns.getShape()))
      column.push_back(indices.define(indices.emit(index), size));
    emitColumn();
  });
  Part part = std::move(emitter).finish();
  llvm::for_each(countedBodies, issueInvariantLoadsFirst);
  return part;
}

LogicalResult hlogpu::emitRecurrenceParts(const Member &member,
                                          SmallVectorImpl<Part> &parts) {
  LoopNest nest = LoopNest::get(member.fusion);
  for (const InPlaceArray &array : nest.getArrays())
    if (member.inputBuffers[array.input] != member.resultBuffers[array.result])
      return member.fusion->emitError("the loop updates an array in place; run "
                                      "hlogpu-assign-buffers first");
  Columns columns(nest);
  StringRef reason;
  FailureOr<RecurrencePlan> plan =
      RecurrencePlan::get(nest, columns, member.tiling.getWidth(), reason);
  if (failed(plan))
    return member.fusion->emitError(reason);
  parts.push_back(RecurrenceEmitter(member, *plan).emit());
  return success();
}

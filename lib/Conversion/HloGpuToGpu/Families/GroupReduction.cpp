//===- GroupReduction.cpp - Reductions that threads share -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GroupReduction.h"

using namespace mlir;
using namespace mlir::hlogpu;
using arith::CmpIPredicate;

GroupReduction::GroupReduction(PartEmitter &emitter, ArrayRef<Operation *> ops,
                               int64_t copies)
    : emitter(emitter), copies(copies) {
  for (Operation *op : ops) {
    ReducerEmitter &reducer =
        reducers.emplace_back(emitter.builder, emitter.scalars, op);
    for (int64_t copy = 0; copy < copies; ++copy)
      llvm::append_range(elementTypes, reducer.getElementTypes());
  }
}

Values GroupReduction::transform(
    ValueRange state,
    function_ref<Values(ReducerEmitter &, int64_t, size_t, ValueRange)> fn) {
  Values next;
  for (ReducerEmitter &reducer : reducers)
    for (int64_t copy : llvm::seq(copies))
      next.append(fn(reducer, copy, next.size(),
                     state.slice(next.size(), reducer.size())));
  return next;
}

Values GroupReduction::emitInits(ReducerEmitter &reducer) {
  return emitter.elements.emitEach(reducer.getInits(),
                                   emitter.space.getConstant(0));
}

Values GroupReduction::emitStart() {
  Values state;
  for (ReducerEmitter &reducer : reducers)
    for (int64_t copy = 0; copy < copies; ++copy)
      state.append(reducer.emitStart(emitInits(reducer)));
  return state;
}

Values GroupReduction::emitStep(ValueRange state,
                                ArrayRef<AffineExpr> positions, Value valid) {
  for (ReducerEmitter &reducer : reducers)
    for (Value input : reducer.getInputs())
      emitter.elements.emit(input, positions);
  Values next = transform(state, [&](ReducerEmitter &reducer, int64_t copy,
                                     size_t, ValueRange before) {
    Values accumulators = before;
    for (size_t lane = copy; lane < positions.size(); lane += copies)
      accumulators = reducer.emitCombine(
          accumulators, reducer.emitWiden(emitter.elements.emitEach(
                            reducer.getInputs(), positions[lane])));
    return accumulators;
  });
  return emitter.builder.emitSelect(valid, next, state);
}

/// With `swapped`, a reducer that may care takes `rhs` first.
Values GroupReduction::emitCombine(ValueRange lhs, ValueRange rhs,
                                   Value swapped) {
  CodeBuilder &builder = emitter.builder;
  return transform(lhs, [&](ReducerEmitter &reducer, int64_t, size_t offset,
                            ValueRange own) {
    ValueRange other = rhs.slice(offset, own.size());
    if (!swapped || reducer.isCommutative())
      return reducer.emitCombine(own, other);
    Values first = builder.emitSelect(swapped, other, own);
    return reducer.emitCombine(first, builder.emitSelect(swapped, own, other));
  });
}

void GroupReduction::emitExchange(ValueRange state, ThreadGroup group) {
  CodeBuilder &builder = emitter.builder;
  IndexEmitter &indices = emitter.indices;
  AffineExpr thread = emitter.thread;
  stride = group.stride;
  int64_t span = stride * group.size;

  partials = state;
  for (int64_t distance = stride; distance < std::min(span, kWarpSize);
       distance *= 2) {
    Values other = emitShuffle(builder, emitter.scalars, elementTypes, partials,
                               gpu::ShuffleMode::XOR, distance);
    Value isUpper = builder.emitCompare(
        CmpIPredicate::ne,
        builder.emitWith<arith::AndIOp>(indices.emit(thread), distance), 0);
    partials = emitCombine(partials, other, isUpper);
  }

  // Each run of `done` threads now has `stride` partial results.
  int64_t done = std::max(stride, kWarpSize);
  if (span <= done)
    return;
  int64_t threads = emitter.member.tiling.getThreads();
  for (ReducerEmitter &reducer : reducers)
    shared.emplace_back(builder, emitter.scalars, emitter.part,
                        reducer.getElementTypes(),
                        threads / done * stride * copies);
  builder.emitIf(indices.emitBelow(thread % done, stride), [&] {
    transform(partials, [&](ReducerEmitter &reducer, int64_t copy, size_t,
                            ValueRange accumulators) {
      shared[&reducer - reducers.data()].emitStore(
          emitSlot(thread.floorDiv(done), thread % stride * copies + copy),
          accumulators);
      return accumulators;
    });
  });
  builder.emitBarrier();
  for (int64_t run : llvm::seq(span / done))
    runs.push_back(thread.floorDiv(span) * (span / done) + run);
}

/// Each thread's sets are rotated, so that no two lanes meet in a bank whether
/// they take neighbouring sets, or the same one of neighbouring threads.
Value GroupReduction::emitSlot(AffineExpr run, AffineExpr set) {
  AffineExpr own = set.floorDiv(copies) * copies;
  return emitter.indices.emit(run * stride * copies + own +
                              (set + own.floorDiv(kWarpSize)) % copies);
}

void GroupReduction::bind(ReducerEmitter &reducer, AffineExpr position,
                          ValueRange accumulators) {
  emitter.elements.bindResults(
      reducer.getOp(), position,
      reducer.emitFinish(accumulators, emitInits(reducer)));
}

void GroupReduction::bindResults(ArrayRef<AffineExpr> positions) {
  if (usesSharedMemory())
    return bindSharedResults(emitter.thread % stride * copies, positions);
  transform(partials, [&](ReducerEmitter &reducer, int64_t copy, size_t,
                          ValueRange accumulators) {
    bind(reducer, positions[copy], accumulators);
    return accumulators;
  });
}

void GroupReduction::bindSharedResults(AffineExpr first,
                                       ArrayRef<AffineExpr> positions) {
  for (auto [reducer, array] : llvm::zip_equal(reducers, shared)) {
    for (auto [number, position] : llvm::enumerate(positions)) {
      Values total = array.emitLoad(emitSlot(runs.front(), first + number));
      for (AffineExpr run : llvm::drop_begin(runs))
        total = reducer.emitCombine(
            total, array.emitLoad(emitSlot(run, first + number)));
      bind(reducer, position, total);
    }
  }
}

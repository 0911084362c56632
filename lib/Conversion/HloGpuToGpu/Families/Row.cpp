//===- Row.cpp - A group of threads for each row --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The group makes one pass over its row for each level of reductions that
// depend on each other, and one for the results. If the tiling holds the whole
// row, the passes are straight-line code that shares its loads. Otherwise each
// is a loop, and finds the row in the cache.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Row/Row.h"
#include "Families.h"
#include "GroupReduction.h"
#include "ThreadMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

/// Neighbouring elements of a row that a thread takes at once.
struct Span {
  /// In bounds, even if not `valid`.
  Positions lanes;
  Value valid;
};

class RowEmitter {
public:
  RowEmitter(const Member &member, const KernelShape &shape);

  Part emit() &&;

private:
  /// Emits the work on the spans of one trip, and returns the next state.
  using TripFn = function_ref<Values(ArrayRef<Span>, ValueRange state)>;

  static int64_t getNumGroups(const KernelShape &shape);
  SmallVector<Slot> emitResidentSlots(Value length, int64_t certain);
  void emitRaggedEnds();
  Span emitSpan(const Slot &slot);
  SmallVector<Span> emitSpans(ArrayRef<Slot> slots);
  void enterRow(AffineExpr row);
  Values emitPass(ValueRange state, TripFn trip);
  void awaitReads();
  void emitElementResults(ArrayRef<Span> spans);
  void emitRow(AffineExpr id, function_ref<void(ArrayRef<Span>)> alongside);
  void emitChunkOfRows(AffineExpr chunk);

  const KernelShape &shape;
  RowPlan plan;
  int64_t vector, width, unroll, rowVectors;
  bool resident;
  /// Whether rows start or end within a vector.
  bool ragged;
  PartEmitter emitter;
  /// The thread's number within its group.
  AffineExpr rank;

  // The row at hand.
  Value rowIsValid;
  Run run;
  SmallVector<Span> residentSpans;
  /// Of a ragged row: the elements before the first vector, and the thread's
  /// one element of the head and the tail.
  Value head;
  Span end;
  bool usedSharedMemory = false;
};

} // namespace

int64_t RowEmitter::getNumGroups(const KernelShape &shape) {
  return llvm::divideCeil(shape.view.getNumResults(),
                          std::max<int64_t>(shape.rowsPerChunk, 1));
}

RowEmitter::RowEmitter(const Member &member, const KernelShape &shape)
    : shape(shape), plan(planRows(member.fusion, shape)),
      vector(member.tiling.getVector()), width(member.tiling.getWidth()),
      unroll(member.tiling.getUnroll()), rowVectors(shape.view.chunk / vector),
      resident(plan.rereadsRow() && width * unroll >= rowVectors),
      ragged(shape.view.getAlignment() % vector != 0),
      emitter(member,
              llvm::divideCeil(getNumGroups(shape),
                               member.tiling.getThreads() / width),
              member.packed),
      rank(emitter.space.simplify(emitter.thread % width)) {}

/// Returns the thread's vectors of a row of `length` vectors, of which it has
/// at least `certain`. One past the end stands for the row's first.
SmallVector<Slot> RowEmitter::emitResidentSlots(Value length, int64_t certain) {
  CodeBuilder &builder = emitter.builder;
  SmallVector<Slot> slots;
  for (int64_t first = 0; first < rowVectors; first += width) {
    if (first + width <= certain) {
      slots.push_back({rank + first, nullptr});
      continue;
    }
    Value number = builder.emitResize(emitter.indices.emit(rank + first),
                                      length.getType());
    Value valid = arith::CmpIOp::create(builder, arith::CmpIPredicate::slt,
                                        number, length);
    number = arith::SelectOp::create(builder, valid, number,
                                     builder.emitInteger(number.getType(), 0));
    slots.push_back({emitter.indices.define(number, rowVectors), valid});
  }
  return slots;
}

/// Cuts a row of `run.length` elements that may start anywhere into a head,
/// aligned vectors and a tail. Leaves the number of vectors in `run.length`.
void RowEmitter::emitRaggedEnds() {
  CodeBuilder &builder = emitter.builder;
  Type type = run.length.getType();
  head = builder.emitResize(emitter.indices.emit(-run.start % vector), type);
  Value whole = builder.emitWith<arith::AndIOp>(
      builder.emitWith<arith::MaxSIOp>(
          arith::SubIOp::create(builder, run.length, head), 0),
      -vector);

  Value number = builder.emitResize(emitter.indices.emit(rank), type);
  Value inHead =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::slt, number, head);
  Value place = arith::SelectOp::create(
      builder, inHead, number, arith::AddIOp::create(builder, number, whole));
  Value valid = arith::CmpIOp::create(builder, arith::CmpIPredicate::slt, place,
                                      run.length);
  place = arith::SelectOp::create(builder, valid, place,
                                  builder.emitInteger(type, 0));
  end = {emitter.getLanes(
             run.start + emitter.indices.define(place, shape.view.chunk), 1),
         valid};
  run.length = builder.emitWith<arith::ShRUIOp>(whole, llvm::Log2_64(vector));
  run.divisor = 1;
}

Span RowEmitter::emitSpan(const Slot &slot) {
  AffineExpr place = slot.vector * vector;
  if (ragged) {
    CodeBuilder &builder = emitter.builder;
    Value offset =
        builder.emitResize(emitter.indices.emit(place), head.getType());
    place = emitter.indices.define(arith::AddIOp::create(builder, offset, head),
                                   shape.view.chunk - vector + 1);
    emitter.memory.assumeAligned(emitter.space.simplify(run.start + place),
                                 vector);
  }
  return {emitter.getLanes(run.start + place, vector), slot.valid};
}

SmallVector<Span> RowEmitter::emitSpans(ArrayRef<Slot> slots) {
  return llvm::map_to_vector(slots,
                             [&](const Slot &slot) { return emitSpan(slot); });
}

Values RowEmitter::emitPass(ValueRange state, TripFn trip) {
  if (resident)
    return trip(residentSpans, state);
  Values after = emitStridedLoop(
      emitter, rank, width, unroll, run.length, rowVectors, state,
      [&](ArrayRef<Slot> slots, ValueRange before) {
        return trip(emitSpans(slots), before);
      },
      run.divisor);
  if (!ragged)
    return after;
  return emitter.builder.emitIf(
      end.valid, [&] { return trip(Span{end.lanes, nullptr}, after); },
      [&] { return after; });
}

/// Lets all threads finish reading an input before any overwrites it.
void RowEmitter::awaitReads() {
  if (emitter.member.worksInPlace())
    emitter.builder.emitBarrier();
}

void RowEmitter::emitElementResults(ArrayRef<Span> spans) {
  for (const Span &span : spans)
    for (unsigned number : plan.elementResults)
      emitter.elements.emit(emitter.getResult(number), span.lanes);
  // Threads past the end of a row, or of the rows, read others' elements too.
  if (resident)
    awaitReads();
  // In a loop, a spare span repeats the thread's own first vector. Storing that
  // twice is harmless, while a branch would draw the span's loads in after it.
  for (const Span &span : spans)
    emitter.builder.emitIf(
        resident ? emitter.builder.emitAnd(span.valid, rowIsValid) : nullptr,
        [&] { emitter.emitResults(plan.elementResults, span.lanes); });
}

/// Finds the thread's share of `row`.
void RowEmitter::enterRow(AffineExpr row) {
  run = emitRun(emitter, shape.view, row, /*granule=*/ragged ? 1 : vector,
                rowIsValid);
  if (ragged)
    emitRaggedEnds();
  if (!resident)
    return;
  bool mayBeShort = shape.view.reduced % shape.view.chunk != 0;
  residentSpans = emitSpans(
      emitResidentSlots(run.length, mayBeShort ? 0 : rowVectors - ragged));
  if (ragged)
    residentSpans.push_back(end);
}

/// Emits row `id`, which may be past the last. `alongside` gets the thread's
/// spans of a resident row, before any result is stored.
void RowEmitter::emitRow(AffineExpr id,
                         function_ref<void(ArrayRef<Span>)> alongside) {
  AffineExpr row =
      emitClamped(emitter, id, shape.view.getNumResults(), rowIsValid);
  enterRow(row);

  bool storesEarly = !resident && !plan.elementsNeedLastLevel;
  for (const SmallVector<Operation *> &level : plan.levels) {
    GroupReduction reduction(emitter, level, /*copies=*/1);
    Values state = emitPass(
        reduction.emitStart(), [&](ArrayRef<Span> spans, ValueRange before) {
          Values state = before;
          for (const Span &span : spans)
            state = reduction.emitStep(state, span.lanes, span.valid);
          if (storesEarly && &level == &plan.levels.back())
            emitElementResults(spans);
          return state;
        });
    reduction.emitExchange(state, {/*stride=*/1, width});
    reduction.bindResults(AffineExpr());
    usedSharedMemory |= reduction.usesSharedMemory();
  }

  // A row's results come first, as they may pick elements that are overwritten.
  emitter.builder.emitIf(
      emitter.builder.emitAnd(rowIsValid, emitter.indices.emitBelow(rank, 1)),
      [&] { emitter.emitResults(plan.rowResults, row); });
  if (!resident && !storesEarly)
    awaitReads();
  if (!storesEarly)
    emitPass({}, [&](ArrayRef<Span> spans, ValueRange) {
      alongside(spans);
      emitElementResults(spans);
      return Values();
    });
}

/// The group takes a chunk's rows one after another. Each thread sums the
/// columns that it holds.
void RowEmitter::emitChunkOfRows(AffineExpr chunk) {
  CodeBuilder &builder = emitter.builder;
  int64_t slots = llvm::divideCeil(rowVectors, width);
  GroupReduction columns(emitter, plan.columnSums, slots * vector);
  Value first = builder.emitI32(0), limit = builder.emitI32(shape.rowsPerChunk);
  columns.keep(builder.emitFor(
      first, limit, /*step=*/1, columns.emitStart(),
      [&](Value counter, ValueRange before) {
        Values state;
        AffineExpr step = emitter.indices.define(counter, shape.rowsPerChunk);
        emitRow(chunk * shape.rowsPerChunk + step, [&](ArrayRef<Span> spans) {
          Positions lanes;
          for (const Span &span : spans)
            lanes.append(span.lanes);
          state = columns.emitStep(before, lanes, rowIsValid);
        });
        // The next row's reductions use the same shared memory, and a group
        // past the last row reads that one again.
        if (usedSharedMemory || emitter.member.worksInPlace())
          builder.emitBarrier();
        return state;
      }));

  Value chunkIsValid;
  chunk = emitClamped(emitter, chunk, getNumGroups(shape), chunkIsValid);
  SmallVector<Slot> owned =
      emitResidentSlots(builder.emitI32(rowVectors), rowVectors);
  Positions sums;
  for (const Slot &slot : owned)
    sums.append(emitter.getLanes(
        chunk * shape.view.chunk + slot.vector * vector, vector));
  columns.bindResults(sums);
  for (size_t i : llvm::seq(owned.size()))
    builder.emitIf(builder.emitAnd(chunkIsValid, owned[i].valid), [&] {
      emitter.emitResults(plan.columnResults,
                          ArrayRef(sums).slice(i * vector, vector));
    });
}

Part RowEmitter::emit() && {
  int64_t groupsPerBlock = emitter.member.tiling.getThreads() / width;
  AffineExpr group =
      emitter.block * groupsPerBlock + emitter.thread.floorDiv(width);
  if (shape.rowsPerChunk)
    emitChunkOfRows(group);
  else
    emitRow(group, [](ArrayRef<Span>) {});
  return std::move(emitter).finish();
}

Part hlogpu::emitRowPart(const Member &member, const KernelShape &shape) {
  return RowEmitter(member, shape).emit();
}

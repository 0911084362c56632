//===- Column.cpp - A group of threads for each column --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Threads side by side take neighbouring vectors of columns, so their accesses
// coalesce. Threads above each other take different rows, and are one group.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Column/Column.h"
#include "Families.h"
#include "GroupReduction.h"
#include "ThreadMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;

Part hlogpu::emitColumnPart(const Member &member, const KernelShape &shape) {
  const ReductionView &view = shape.view;
  TilingAttr tiling = member.tiling;
  int64_t vector = tiling.getVector(), width = tiling.getWidth();
  int64_t height = getColumnHeight(tiling, view);
  int64_t columnsPerBlock = tiling.getThreads() / height;
  int64_t numColumns = view.getNumResults() / vector;
  int64_t innerVectors = view.inner / vector;

  FusionOp fusion = member.fusion;
  SmallVector<unsigned> elementResults, columnResults;
  for (OpResult result : fusion.getResults())
    (getNumElements(result) == view.getNumInputs() ? elementResults
                                                   : columnResults)
        .push_back(result.getResultNumber());

  PartEmitter emitter(member, llvm::divideCeil(numColumns, columnsPerBlock),
                      member.packed);
  CodeBuilder &builder = emitter.builder;
  AffineExpr thread = emitter.thread;
  AffineExpr rank = thread.floorDiv(width) % height;
  Value isValid;
  // The threads of `width` neighbouring columns form a team.
  AffineExpr firstOfTeam =
      emitter.block * columnsPerBlock + thread.floorDiv(width * height) * width;
  AffineExpr column =
      emitClamped(emitter, firstOfTeam + thread % width, numColumns, isValid);
  Run run = emitRun(emitter, view, column.floorDiv(innerVectors), /*granule=*/1,
                    isValid);
  AffineExpr inner = column % innerVectors * vector;

  GroupReduction reduction(
      emitter,
      llvm::filter_to_vector(getFusedOps(fusion), isCooperativeReduction),
      /*copies=*/vector);
  Values state = emitStridedLoop(
      emitter, rank, height, tiling.getUnroll(), run.length, view.chunk,
      reduction.emitStart(),
      [&](ArrayRef<Slot> slots, ValueRange before) {
        Values state = before;
        SmallVector<Positions> rows;
        for (const Slot &slot : slots) {
          rows.push_back(emitter.getLanes(
              (run.start + slot.vector) * view.inner + inner, vector));
          state = reduction.emitStep(state, rows.back(), slot.valid);
          for (unsigned number : elementResults)
            emitter.elements.emit(emitter.getResult(number), rows.back());
        }
        for (size_t i : llvm::seq(slots.size()))
          builder.emitIf(slots[i].valid,
                         [&] { emitter.emitResults(elementResults, rows[i]); });
        return state;
      },
      run.divisor);

  reduction.emitExchange(state, {width, height});
  // Through shared memory, as many of the team as can finish a few lanes each.
  int64_t shares = reduction.usesSharedMemory() ? std::gcd(vector, height) : 1,
          lanes = vector / shares;
  Value hasShare, hasResults;
  AffineExpr share =
      emitClamped(emitter, thread % (width * height), width * shares, hasShare);
  AffineExpr first = emitClamped(emitter, firstOfTeam * shares + share,
                                 numColumns * shares, hasResults);
  builder.emitIf(builder.emitAnd(hasShare, hasResults), [&] {
    Positions results = emitter.getLanes(first * lanes, lanes);
    if (reduction.usesSharedMemory())
      reduction.bindSharedResults(share * lanes, results);
    else
      reduction.bindResults(results);
    emitter.emitResults(columnResults, results);
  });
  return std::move(emitter).finish();
}

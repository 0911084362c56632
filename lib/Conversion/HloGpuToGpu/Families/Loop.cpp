//===- Loop.cpp - A vector of elements for each thread --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Loop/Loop.h"
#include "../Thread/PartEmitter.h"
#include "Families.h"
#include "HloGpu/Analysis/Indexing/Concatenates.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/InPlace.h"

#include <numeric>

using namespace mlir;
using namespace mlir::hlogpu;

/// More pieces of a concatenation would take too many of a thread's registers.
static constexpr size_t kMaxPiecesInThread = 4;

namespace {

/// A range of positions, cut into `head` single elements, whole vectors, and a
/// tail of single elements. With `unroll`, only whole blocks take vectors.
struct Sweep {
  int64_t count;
  int64_t vector;
  int64_t head = 0;
  int64_t unroll = 1;

  int64_t getNumVectors(int64_t threads) const {
    int64_t vectors = std::max<int64_t>(count - head, 0) / vector;
    return unroll == 1 ? vectors : vectors - vectors % (threads * unroll);
  }
};

/// Emits the work at some positions of a sweep.
using BodyFn = function_ref<void(PartEmitter &, ArrayRef<AffineExpr>)>;

} // namespace

/// Returns the positions of thread `id`, whose vectors lie a block apart.
static Positions getVectors(PartEmitter &emitter, const Sweep &sweep,
                            AffineExpr id) {
  int64_t threads = emitter.member.tiling.getThreads();
  if (sweep.unroll > 1)
    id = id.floorDiv(threads) * threads * sweep.unroll + id % threads;
  Positions positions;
  for (int64_t i : llvm::seq(sweep.unroll))
    positions.append(emitter.getLanes(
        (id + i * threads) * sweep.vector + sweep.head, sweep.vector));
  return positions;
}

/// The first threads take vectors, and the next ones a single element each.
static Part emitSweep(const Member &member, bool generic, Sweep sweep,
                      BodyFn body) {
  int64_t threads = member.tiling.getThreads();
  int64_t vectors = sweep.getNumVectors(threads);
  int64_t wide = vectors / sweep.unroll;
  int64_t singles = sweep.count - vectors * sweep.vector;
  PartEmitter emitter(member, llvm::divideCeil(wide + singles, threads),
                      generic);
  CodeBuilder &builder = emitter.builder;
  IndexEmitter &indices = emitter.indices;
  AffineExpr id = emitter.block * threads + emitter.thread;

  if (vectors > 0 || generic) {
    builder.emitIf(indices.emitBelow(id, wide), [&] {
      body(emitter,
           getVectors(emitter, sweep, indices.define(indices.emit(id), wide)));
    });
  }
  if (singles > 0 || (generic && sweep.vector > 1)) {
    Value wideId = builder.emitResize(
        indices.emit(id), indices.getType({0, sweep.count + threads}));
    Value single = builder.emitWith<arith::SubIOp>(wideId, wide);
    builder.emitIf(
        builder.emitCompare(arith::CmpIPredicate::ult, single, singles), [&] {
          Value position =
              builder.emitWith<arith::AddIOp>(single, vectors * sweep.vector);
          if (sweep.head > 0)
            position = arith::SelectOp::create(
                builder,
                builder.emitCompare(arith::CmpIPredicate::ult, single,
                                    sweep.head),
                single, position);
          body(emitter, indices.define(position, sweep.count));
        });
  }
  return std::move(emitter).finish();
}

/// Writes only the updated box of a result that has its target's buffer.
static void emitUpdate(const Member &member, DynamicUpdateSliceOp update,
                       SmallVectorImpl<Part> &parts) {
  Sweep sweep{getNumElements(update.getUpdate()), member.tiling.getVector()};
  if (sweep.count == 0)
    return;
  parts.push_back(emitSweep(
      member, member.packed, sweep,
      [&](PartEmitter &emitter, ArrayRef<AffineExpr> positions) {
        Values values = emitter.elements.emit(update.getUpdate(), positions);
        Positions targets;
        for (AffineExpr position : positions)
          targets.push_back(
              getUpdatedPosition(emitter.space, update, position));
        emitter.emitStores(0, targets, values);
      }));
}

/// Computes the results where `input`, which begins at `start` in each of the
/// `rows` rows of `joined`, has its `positions`.
static void emitPlaced(PartEmitter &emitter, ConcatenateOp joined, int64_t rows,
                       Value input, int64_t start,
                       ArrayRef<AffineExpr> positions) {
  int64_t length = getNumElements(input) / rows;
  int64_t gap = getNumElements(joined) / rows - length;
  Positions targets;
  for (auto [position, element] :
       llvm::zip_equal(positions, emitter.elements.emit(input, positions))) {
    AffineExpr skipped = rows == 1 ? emitter.space.getConstant(0)
                                   : position.floorDiv(length) * gap;
    targets.push_back(emitter.space.simplify(position + skipped + start));
    emitter.elements.bind(joined, targets.back(), element);
  }
  emitter.emitAllResults(targets);
}

/// Gives each leaf of `joined` its own blocks, which need no branch to find
/// their source. They compute the results wherever that input lands. A few
/// equal pieces of each row go to the same threads instead: they mostly read
/// the same elements, as the halves of a rotary embedding do. So do the steps
/// of a recurrence.
static void emitConcatenation(const Member &member, ConcatenateOp joined,
                              SmallVectorImpl<Part> &parts) {
  int64_t rows =
      llvm::product_of(getShape(joined).take_front(joined.getDimension()));
  int64_t rowLength = getNumElements(joined) / rows, start = 0;
  bool isStack = stacksSteps(joined);
  SmallVector<Value> inputs =
      isStack ? SmallVector<Value>(joined.getInputs()) : getLeaves(joined);
  bool together = isStack || (rows > 1 && inputs.size() <= kMaxPiecesInThread &&
                              llvm::all_equal(ValueRange(inputs).getTypes()));
  size_t perThread = together ? inputs.size() : 1;
  for (size_t first = 0; first < inputs.size(); first += perThread) {
    Sweep sweep{getNumElements(inputs[first]), member.tiling.getVector()};
    int64_t length = sweep.count / rows;
    if (length == 0)
      continue;
    // Keep the stores aligned. Misaligned loads cost less.
    if (rows == 1 && !together)
      sweep.head = llvm::mod(-start, sweep.vector);
    else
      sweep.vector =
          std::gcd(std::gcd(sweep.vector, start), std::gcd(length, rowLength));
    parts.push_back(emitSweep(
        member, /*generic=*/!together || member.packed, sweep,
        [&](PartEmitter &emitter, ArrayRef<AffineExpr> positions) {
          int64_t place = start;
          for (Value input : ArrayRef(inputs).slice(first, perThread)) {
            emitPlaced(emitter, joined, rows, input, place, positions);
            place += length;
          }
        }));
    start += length;
  }
}

/// Writes each result from the piece that it equals. Results that are cut at
/// the same place come from one fusion, and are computed together.
static void emitPieces(const Member &member, ValueRange results,
                       ArrayRef<Value> pieces, SmallVectorImpl<Part> &parts) {
  llvm::MapVector<std::pair<int64_t, int64_t>, SmallVector<unsigned>> groups;
  for (auto [number, result] : llvm::enumerate(results))
    if (int64_t count = getNumElements(result))
      groups[{result.getDefiningOp<SliceOp>().getStarts().front(), count}]
          .push_back(number);

  for (const auto &group : groups)
    parts.push_back(
        emitSweep(member, /*generic=*/true,
                  {group.first.second, member.tiling.getVector()},
                  [&](PartEmitter &emitter, ArrayRef<AffineExpr> positions) {
                    for (unsigned number : group.second)
                      emitter.emitStores(
                          number, positions,
                          emitter.elements.emit(pieces[number], positions));
                  }));
}

void hlogpu::emitLoopParts(const Member &member, SmallVectorImpl<Part> &parts) {
  FusionOp fusion = member.fusion;
  OperandRange results = getReturnedValues(fusion.getBody());
  if (std::optional<SmallVector<Value>> pieces = getSlicedPieces(results))
    return emitPieces(member, results, *pieces, parts);

  int64_t count = getNumElements(results.front());
  unsigned target = 0;
  if (auto update = getRootUpdate(fusion, target);
      update && member.inputBuffers[target] == member.resultBuffers.front())
    return emitUpdate(member, update, parts);

  if (ConcatenateOp joined = getRootConcatenation(fusion))
    return emitConcatenation(member, joined, parts);
  Sweep sweep{count, member.tiling.getVector(), /*head=*/0,
              member.tiling.getUnroll()};
  parts.push_back(
      emitSweep(member, member.packed, sweep,
                [&](PartEmitter &emitter, ArrayRef<AffineExpr> positions) {
                  emitter.emitAllResults(positions);
                }));
}

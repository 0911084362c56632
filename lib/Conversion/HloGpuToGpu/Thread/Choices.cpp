//===- Choices.cpp - Ops that choose among their operands -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ElementEmitter.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns `then` for the lanes whose access takes place, and `otherwise` for
/// the rest. Lanes with the same condition share a branch.
ElementEmitter::Tuples ElementEmitter::emitWhere(ArrayRef<Access> accesses,
                                                 LanesFn then,
                                                 LanesFn otherwise) {
  Tuples tuples(accesses.size());
  SmallVector<bool> done(accesses.size());
  for (unsigned first : llvm::seq<unsigned>(accesses.size())) {
    if (done[first])
      continue;
    const Access &access = accesses[first];
    SmallVector<unsigned> lanes;
    for (unsigned lane : llvm::seq<unsigned>(first, accesses.size()))
      if (!accesses[lane].position == !access.position &&
          accesses[lane].constraints == access.constraints)
        lanes.push_back(lane);

    Values values = !access.position
                        ? join(otherwise(lanes))
                        : builder.emitIf(
                              indices.emitAll(access.constraints),
                              [&] { return join(then(lanes)); },
                              [&] { return join(otherwise(lanes)); });
    for (auto [lane, tuple] :
         llvm::zip_equal(lanes, split(values, lanes.size()))) {
      tuples[lane] = tuple;
      done[lane] = true;
    }
  }
  return tuples;
}

/// Returns the elements of `top` where the op reads it, and else of `bottom`.
ElementEmitter::Tuples
ElementEmitter::emitOverlay(OpOperand &top, OpOperand &bottom,
                            ArrayRef<AffineExpr> positions) {
  // `bottom` is in bounds everywhere, and other ops may want it too.
  Tuples below = emitTuples(bottom.get(), getPositions(bottom, positions));
  return emitWhere(
      getAccesses(top, positions),
      [&](ArrayRef<unsigned> lanes) {
        return emitTuples(top.get(), getPositions(top, pick(positions, lanes)));
      },
      [&](ArrayRef<unsigned> lanes) { return Tuples(pick(below, lanes)); });
}

/// Finds the input by binary search. `starts` bound those that are left.
ElementEmitter::Tuples
ElementEmitter::emitConcatenate(ConcatenateOp op, ArrayRef<int64_t> starts,
                                unsigned firstInput,
                                ArrayRef<AffineExpr> positions) {
  if (starts.size() == 2) {
    OpOperand &use = op->getOpOperand(firstInput);
    // The ranges may rule this input out, though not the branches that led
    // here. Those branches make any other constraint hold.
    SmallVector<Access> accesses = getAccesses(use, positions);
    for (Access &access : accesses)
      access.constraints.clear();
    return emitWhere(
        accesses,
        [&](ArrayRef<unsigned> lanes) {
          return emitTuples(use.get(),
                            getPositions(use, pick(positions, lanes)));
        },
        [&](ArrayRef<unsigned> lanes) {
          return Tuples(lanes.size(), {scalars.emitZero(getElementType(op))});
        });
  }

  size_t middle = starts.size() / 2;
  SmallVector<Access> inFront;
  for (AffineExpr position : positions) {
    AffineExpr place =
        space.delinearize(position, getShape(op))[op.getDimension()];
    space.constrain(inFront.emplace_back(Access{position}),
                    {place, {-kMaxElements, starts[middle] - 1}});
  }
  return emitWhere(
      inFront,
      [&](ArrayRef<unsigned> lanes) {
        return emitConcatenate(op, starts.take_front(middle + 1), firstInput,
                               pick(positions, lanes));
      },
      [&](ArrayRef<unsigned> lanes) {
        return emitConcatenate(op, starts.drop_front(middle),
                               firstInput + middle, pick(positions, lanes));
      });
}

//===- SortEmitter.cpp - What sorting and merging share -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SortEmitter.h"

using namespace mlir;
using namespace mlir::hlogpu;

Values SortEmitter::emitKeys(AffineExpr run, Value place) {
  AffineExpr position = getPosition(run, indices.define(place, view.length));
  Region &comparator = op.getComparator();
  Values keys(op.getNumResults());
  for (auto [i, input] : llvm::enumerate(op.getInputs()))
    if (!comparator.getArgument(2 * i).use_empty() ||
        !comparator.getArgument(2 * i + 1).use_empty())
      keys[i] = emitter.elements.emit(input, position).front();
  return keys;
}

Value SortEmitter::emitComparator(ValueRange lhs, ValueRange rhs) {
  Values arguments;
  for (auto [left, right] : llvm::zip_equal(lhs, rhs))
    arguments.append({left, right});
  return emitter.scalars.emitRegion(op.getComparator(), arguments).front();
}

/// Asking both ways round also finds the ties of a comparator such as `>=`.
Value SortEmitter::emitOvertakes(ValueRange later, ValueRange earlier) {
  Value stays = emitComparator(earlier, later);
  Value moves = emitComparator(later, earlier);
  return builder.emitAnd(moves, builder.emitWith<arith::XOrIOp>(stays, 1));
}

void SortEmitter::emitMove(AffineExpr run, Value source, AffineExpr place) {
  AffineExpr from = getPosition(run, indices.define(source, view.length));
  AffineExpr to = getPosition(run, place);
  for (unsigned number :
       llvm::seq<unsigned>(emitter.member.resultBuffers.size())) {
    Value input = op.getInputs()[cast<OpResult>(emitter.getResult(number))
                                     .getResultNumber()];
    emitter.emitStores(number, to, emitter.elements.emit(input, from));
  }
}

//===- SortEmitter.h - What sorting and merging share -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Both kernels work out which element goes to each place, and then compute the
// inputs there. Only the keys take part in the sorting, however many inputs
// there are. Ties are broken by position, so every sort is stable. Whatever the
// comparator says, the result is a permutation.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_SORTEMITTER_H
#define HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_SORTEMITTER_H

#include "../Thread/PartEmitter.h"
#include "HloGpu/Kernels/Runs.h"

namespace mlir::hlogpu {

class SortEmitter {
protected:
  SortEmitter(const Member &member, SortOp op, int64_t blocks)
      : op(op), view(RunView::around(op.getResult(0), op.getDimension())),
        threads(member.tiling.getThreads()),
        emitter(member, blocks, member.packed), builder(emitter.builder),
        indices(emitter.indices) {}

  /// Returns the position of element `place` of row `run`.
  AffineExpr getPosition(AffineExpr run, AffineExpr place) {
    return emitter.space.simplify(
        (run.floorDiv(view.inner) * view.length + place) * view.inner +
        run % view.inner);
  }

  /// Returns an element of each input that the comparator reads, and null for
  /// the others.
  Values emitKeys(AffineExpr run, Value place);

  /// Returns whether `later`, which stands behind `earlier`, must come first.
  Value emitOvertakes(ValueRange later, ValueRange earlier);

  /// Stores element `source` of row `run` at `place`.
  void emitMove(AffineExpr run, Value source, AffineExpr place);

  SortOp op;
  RunView view;
  int64_t threads;
  PartEmitter emitter;
  CodeBuilder &builder;
  IndexEmitter &indices;

private:
  Value emitComparator(ValueRange lhs, ValueRange rhs);
};

/// Emits a sort of rows whose halves are in order.
Part emitMergePart(const Member &member, SortOp op);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_SORTEMITTER_H

//===- Frame.h - Where a thread of a product kernel works -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_PRODUCT_FRAME_H
#define HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_PRODUCT_FRAME_H

#include "../../Thread/PartEmitter.h"
#include "HloGpu/Kernels/Product/Product.h"

namespace mlir::hlogpu {

/// A thread's elements of a warp's matrix, as the tensor cores hold them. It
/// has every eighth row, and two neighbours of every eight columns.
struct Fragments {
  /// Takes the size of the warp's matrix.
  Fragments(int64_t warpRows, int64_t warpColumns, Value fill = nullptr)
      : rows(warpRows / 8), columns(warpColumns / 4),
        values(rows * columns, fill) {}

  Value &at(int64_t row, int64_t column) {
    return values[row * columns + column];
  }
  Value at(int64_t row, int64_t column) const {
    return values[row * columns + column];
  }

  int64_t rows, columns;
  Values values;
};

/// The indices of a block's tile and of a thread's elements in it.
class Frame {
public:
  /// A tile's part of a dimension of `size` elements.
  struct Span {
    AffineExpr start;
    int64_t size;
    /// If set, the tile ends here, short of the dimension's end.
    Value limit = nullptr;
  };

  /// An index that is in bounds. Unless `valid` holds, it stands in for one
  /// that is not.
  struct Index {
    AffineExpr at;
    Value valid = nullptr;
  };

  Frame(PartEmitter &emitter, const ProductTiles &tiles,
        const std::optional<MaskAnalysis> &masks);

  /// Returns the index `offset` into `span`. With a `run`, that many from there
  /// on are in bounds together, if the size allows it.
  SmallVector<Index, 8> locate(const Span &span, AffineExpr offset,
                               int64_t run = 1);

  /// Returns the terms of `trip`, which is not a short last one if `isWhole`.
  Span getTerms(Value trip, bool isWhole);
  Span getColumns(int64_t size) const { return {firstColumn, size}; }

  /// Returns the columns of a thread's `Fragments` that start at `offset`.
  SmallVector<Index> locateColumns(const Span &span, AffineExpr offset,
                                   int64_t count);

  /// Returns where the rows of the warp's fragment `number` start in the tile.
  AffineExpr getFragmentRow(int64_t number) const {
    return (warpRow + number * tiles.rowWarps) * kFragment;
  }

  /// Returns the position of an element of a batch of matrices with the rows of
  /// the intermediate.
  AffineExpr getPosition(AffineExpr row, AffineExpr column, int64_t columns);

  PartEmitter &emitter;
  CodeBuilder &builder;
  const ProductTiles &tiles;
  const ProductPlan &plan;

  AffineExpr batch, firstColumn;
  /// Which matrix the block takes of an operand that has several.
  AffineExpr matrix;
  Span rows;
  /// The trips of this block, hidden ones included.
  Value numTrips;
  /// A warp has 8 quads of 4 lanes. A quad shares rows.
  AffineExpr warpRow, warpColumn, lane, quad, laneInQuad;
  /// The rows of the thread's `Fragments`.
  SmallVector<Index> threadRows;

private:
  AffineExpr rename(AffineExpr expr);
  Value emitGroupSize(Value group, Value start, int64_t total);
  void findRowGroup(AffineExpr tile);
  void findTermGroup();

  /// Set if the terms are ragged.
  Value firstTerm, termLimit;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_PRODUCT_FRAME_H

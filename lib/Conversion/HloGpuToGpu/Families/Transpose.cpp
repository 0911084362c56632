//===- Transpose.cpp - Square tiles through shared memory -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A block computes a tile of the transposes' operands along their rows, puts it
// in shared memory, and then computes the results along theirs.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Transpose/Transpose.h"
#include "../Thread/PartEmitter.h"
#include "../Thread/SharedMemory.h"
#include "Families.h"

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

class TransposeEmitter {
public:
  TransposeEmitter(const Member &member, const TiledTransposes &transposes);

  Part emit() &&;

private:
  /// Emits the work on one vector, which starts at (`row`, `column`) of the
  /// tile and at `position` of the array.
  using VectorFn = function_ref<void(AffineExpr row, AffineExpr column,
                                     AffineExpr position)>;

  static int64_t getTileSize(TilingAttr tiling) {
    return tiling.getWidth() * tiling.getVector();
  }
  static SmallVector<int64_t> getGrid(const TiledTransposes &transposes,
                                      int64_t tileSize);
  void forEachVector(ArrayRef<int64_t> order, int64_t rowDim, VectorFn fn);
  Value emitSlot(AffineExpr row, AffineExpr column);

  const TiledTransposes &transposes;
  int64_t tileSize, vector, width, threads;
  SmallVector<int64_t> grid;
  PartEmitter emitter;
};

} // namespace

/// Returns the number of tiles along each dimension of the operands.
SmallVector<int64_t>
TransposeEmitter::getGrid(const TiledTransposes &transposes, int64_t tileSize) {
  SmallVector<int64_t> grid = transposes.shape;
  for (int64_t dim : {int64_t(grid.size()) - 1, transposes.permutation.back()})
    grid[dim] = llvm::divideCeil(grid[dim], tileSize);
  return grid;
}

TransposeEmitter::TransposeEmitter(const Member &member,
                                   const TiledTransposes &transposes)
    : transposes(transposes), tileSize(getTileSize(member.tiling)),
      vector(member.tiling.getVector()), width(member.tiling.getWidth()),
      threads(member.tiling.getThreads()), grid(getGrid(transposes, tileSize)),
      emitter(member, llvm::product_of(grid), member.packed) {}

/// Covers the tile of an array whose dimensions are the operands' in `order`.
/// The tile's rows run along `rowDim`, and its columns along the last of
/// `order`.
void TransposeEmitter::forEachVector(ArrayRef<int64_t> order, int64_t rowDim,
                                     VectorFn fn) {
  IndexEmitter &indices = emitter.indices;
  ArrayRef<int64_t> shape = transposes.shape;
  int64_t columnDim = order.back(), rowsPerPass = threads / width;
  SmallVector<AffineExpr> tile = emitter.space.delinearize(emitter.block, grid);
  AffineExpr columnVector = tile[columnDim] * width + emitter.thread % width;
  int64_t columnVectors = shape[columnDim] / vector;

  for (int64_t firstRow = 0; firstRow < tileSize; firstRow += rowsPerPass) {
    AffineExpr row = emitter.thread.floorDiv(width) + firstRow;
    AffineExpr arrayRow = tile[rowDim] * tileSize + row;
    Value inside = indices.emitBelow(row, tileSize);
    inside = emitter.builder.emitAnd(
        inside, indices.emitBelow(arrayRow, shape[rowDim]));
    inside = emitter.builder.emitAnd(
        inside, indices.emitBelow(columnVector, columnVectors));
    emitter.builder.emitIf(inside, [&] {
      SmallVector<AffineExpr> index = tile;
      index[rowDim] = indices.define(indices.emit(arrayRow), shape[rowDim]);
      index[columnDim] =
          indices.define(indices.emit(columnVector), columnVectors) * vector;
      AffineExpr position = emitter.space.getConstant(0);
      for (int64_t dim : order)
        position = position * shape[dim] + index[dim];
      fn(row, emitter.thread % width * vector, position);
    });
  }
}

/// Returns the slot of an element of the operands' tile. Within a row, elements
/// are ordered by lane and rotated by an amount that depends on the row. So a
/// warp hits 32 banks both when it writes rows and when it reads columns.
Value TransposeEmitter::emitSlot(AffineExpr row, AffineExpr column) {
  AffineExpr byLane = column % vector * width + column.floorDiv(vector);
  AffineExpr rotation = row % vector * width + row.floorDiv(vector);
  return emitter.indices.emit(row * tileSize + (byLane + rotation) % tileSize);
}

Part TransposeEmitter::emit() && {
  SmallVector<SharedArray> tiles;
  for (TransposeOp op : transposes.ops)
    tiles.emplace_back(emitter.builder, emitter.scalars, emitter.part,
                       getElementType(op), tileSize * tileSize);

  auto identity = llvm::to_vector(llvm::seq<int64_t>(grid.size()));
  forEachVector(identity, transposes.permutation.back(),
                [&](AffineExpr row, AffineExpr column, AffineExpr position) {
                  Positions lanes = emitter.getLanes(position, vector);
                  for (auto [op, tile] : llvm::zip_equal(transposes.ops, tiles))
                    for (auto [lane, element] : llvm::enumerate(
                             emitter.elements.emit(op->getOperand(0), lanes)))
                      tile.emitStore(emitSlot(row, column + lane), element);
                });
  emitter.builder.emitBarrier();

  forEachVector(transposes.permutation, identity.back(),
                [&](AffineExpr row, AffineExpr column, AffineExpr position) {
                  Positions lanes = emitter.getLanes(position, vector);
                  for (auto [op, tile] : llvm::zip_equal(transposes.ops, tiles))
                    for (auto [lane, at] : llvm::enumerate(lanes))
                      emitter.elements.bind(
                          op->getResult(0), at,
                          tile.emitLoad(emitSlot(column + lane, row)).front());
                  emitter.emitAllResults(lanes);
                });
  return std::move(emitter).finish();
}

Part hlogpu::emitTransposePart(const Member &member) {
  TiledTransposes transposes = findTiledTransposes(member.fusion);
  return TransposeEmitter(member, transposes).emit();
}

//===- Tiling.h - How threads share a fusion's work -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_TILING_H
#define HLOGPU_ANALYSIS_TILING_H

#include "HloGpu/Analysis/Chip.h"
#include "HloGpu/Analysis/KernelShape.h"

#include <numeric>

namespace mlir::hlogpu {

/// The threads in a block, unless a kernel that is alone needs more. All
/// members of a pack have this many.
inline constexpr int64_t kBlockThreads = 256;

/// Returns whether `fusion` has nothing to write, and so needs no code.
inline bool hasNoElements(FusionOp fusion) {
  return llvm::all_of(fusion.getResults(),
                      [](Value result) { return getNumElements(result) == 0; });
}

/// Returns the concatenation that a loop kernel should write piece by piece, if
/// the results of `fusion` need one at their own positions.
ConcatenateOp getRootConcatenation(FusionOp fusion);

/// Transposes that a kernel can pass through the same tiles.
struct TiledTransposes {
  SmallVector<TransposeOp> ops;
  /// Their operands' shape and their permutation, with unit dimensions dropped
  /// and dimensions that stay together merged. The last dimension moves.
  SmallVector<int64_t> shape, permutation;

  /// Returns the number that the vector of a tiling for them must divide.
  int64_t getAlignment() const {
    return std::gcd(shape.back(), shape[permutation.back()]);
  }
};

/// Returns the transposes that the results of `fusion` need at their own
/// positions, and that would be read without coalescing.
TiledTransposes findTiledTransposes(FusionOp fusion);

/// Returns whether `fusion` can be a transpose kernel with these tiles.
bool canTile(FusionOp fusion, const TiledTransposes &transposes);

/// The passes that a row kernel makes over each row.
struct RowPlan {
  /// The row reductions. Those of one level need only earlier levels.
  SmallVector<SmallVector<Operation *>> levels;
  /// The column reductions that ride along.
  SmallVector<Operation *> columnSums;
  /// The numbers of the results that have a value for each element of a row,
  /// for each row, and for each column of a chunk.
  SmallVector<unsigned> elementResults, rowResults, columnResults;
  bool elementsNeedLastLevel = false;

  /// Returns whether one pass is not enough.
  bool rereadsRow() const {
    return levels.size() > 1 || elementsNeedLastLevel || !columnSums.empty();
  }
};

RowPlan planRows(FusionOp fusion, const KernelShape &shape);

/// Returns how many threads of a column kernel share each column.
int64_t getColumnHeight(TilingAttr tiling, const ReductionView &view);

/// Returns a fast tiling for `fusion`, whose shape is `shape`.
TilingAttr chooseTiling(FusionOp fusion, const KernelShape &shape,
                        const Chip &chip);

/// Checks that the emitters can obey `tiling`, and reports an error if not.
LogicalResult verifyTiling(FusionOp fusion, const KernelShape &shape,
                           TilingAttr tiling);

/// Returns the shape of `fusion`, or reports why no kernel can compute it.
FailureOr<KernelShape> getKernelShape(FusionOp fusion);

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_TILING_H

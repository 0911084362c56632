//===- Transpose.h - Kernels that transpose in shared memory ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_TRANSPOSE_TRANSPOSE_H
#define HLOGPU_KERNELS_TRANSPOSE_TRANSPOSE_H

#include "HloGpu/Kernels/Family.h"

namespace mlir::hlogpu {

/// Takes the loop kernels that have tiled transposes, and write whole arrays.
const Family &getTransposeFamily();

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

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_TRANSPOSE_TRANSPOSE_H

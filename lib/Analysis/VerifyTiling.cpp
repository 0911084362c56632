//===- VerifyTiling.cpp - Which tilings the emitters can obey -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Hardware.h"
#include "HloGpu/Analysis/Runs.h"
#include "HloGpu/Analysis/Tiling.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Each element has its own code, so more than this would never compile.
static constexpr int64_t kMaxElementsPerThread = 1 << 16;

/// Returns the number that a tiling's vector must divide, or 0 for any.
static int64_t getAlignment(FusionOp fusion, const KernelShape &shape,
                            TilingAttr tiling) {
  KernelFamily family = tiling.getFamily();
  if (family == KernelFamily::Transpose)
    return findTiledTransposes(fusion).getAlignment();
  if (family == KernelFamily::Row) {
    // A ragged row's head and tail take a thread for each element.
    bool canBeRagged = !shape.rowsPerChunk &&
                       llvm::isPowerOf2_64(tiling.getVector()) &&
                       2 * tiling.getVector() <=
                           std::min(tiling.getWidth(), shape.view.chunk) &&
                       (shape.view.getNumChunks() == 1 ||
                        !planRows(fusion, shape).rereadsRow());
    return canBeRagged ? 0 : shape.view.getAlignment();
  }
  if (family == KernelFamily::Column)
    return shape.view.inner;
  return family == KernelFamily::Loop ? 0 : getRunAlignment(fusion, family);
}

LogicalResult hlogpu::verifyTiling(FusionOp fusion, const KernelShape &shape,
                                   TilingAttr tiling) {
  KernelFamily family = tiling.getFamily();
  bool tiles = family == KernelFamily::Transpose &&
               shape.family == KernelFamily::Loop &&
               canTile(fusion, findTiledTransposes(fusion));
  if (family != shape.family && !tiles)
    return fusion.emitError("the tiling is for a ")
           << stringifyKernelFamily(family)
           << " kernel, but the fusion needs a "
           << stringifyKernelFamily(shape.family) << " kernel";
  if (!llvm::isPowerOf2_64(tiling.getThreads()) ||
      tiling.getThreads() < kWarpSize ||
      !llvm::isPowerOf2_64(tiling.getWidth()) ||
      tiling.getWidth() > tiling.getThreads())
    return fusion.emitError(
        "the tiling's threads and width must be powers of "
        "two, with whole warps and whole groups in a block");
  if (tiling.getVector() * tiling.getUnroll() > kMaxElementsPerThread)
    return fusion.emitError("the tiling's vector times its unroll must be at "
                            "most ")
           << kMaxElementsPerThread;
  int64_t alignment = getAlignment(fusion, shape, tiling);
  if (alignment % tiling.getVector() != 0)
    return fusion.emitError("the tiling's vector, ")
           << tiling.getVector() << ", must divide " << alignment;
  if (shape.rowsPerChunk &&
      tiling.getWidth() * tiling.getUnroll() * tiling.getVector() <
          shape.view.chunk)
    return fusion.emitError(
        "column sums ride along only with a tiling that holds the whole row");
  return success();
}

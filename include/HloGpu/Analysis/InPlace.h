//===- InPlace.h - Which results may overwrite inputs -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_INPLACE_H
#define HLOGPU_ANALYSIS_INPLACE_H

#include "HloGpu/Analysis/IndexSpace.h"

namespace mlir::hlogpu {

/// Says that a result of a fusion can have the buffer of one of its inputs.
struct InPlacePair {
  enum class Need {
    /// Sharing only saves memory.
    Optional,
    /// With a shared buffer, the kernel writes only the part that it updates.
    Preferred,
    /// The kernel works only in place.
    Required,
  };

  unsigned input;
  unsigned result;
  Need need;
};

/// Returns the pairs of `fusion`, proved with the indexing maps. Any set of
/// them that names no input or result twice can be used together, as long as no
/// other input, and no other member of a pack, reads a shared buffer.
SmallVector<InPlacePair> getInPlacePairs(FusionOp fusion);

/// Returns the update if the only result of `fusion` is a dynamic update of one
/// of its inputs, reshapes aside. Sets `input` to that input's number.
DynamicUpdateSliceOp getRootUpdate(FusionOp fusion, unsigned &input);

/// Returns whether `fusion`, a step or a member of a pack, has a root update
/// whose result was assigned another buffer than its input. The kernel then
/// writes the whole array.
bool updatesCopy(FusionOp fusion);

/// Returns the position in the result of `update` that element `position` of
/// its update goes to.
AffineExpr getUpdatedPosition(IndexSpace &space, DynamicUpdateSliceOp update,
                              AffineExpr position);

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_INPLACE_H

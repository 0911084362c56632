//===- InPlace.h - Which results may overwrite inputs -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_INPLACE_H
#define HLOGPU_KERNELS_INPLACE_H

#include "HloGpu/Analysis/Indexing/IndexSpace.h"

namespace mlir::hlogpu {

/// Returns the inputs of `fusion` that its results can overwrite, proved with
/// the indexing maps. Any set of them that names no input or result twice can
/// be used together, as long as no other input, and no other member of a pack,
/// reads a shared buffer.
SmallVector<Overwrite> getKernelOverwrites(FusionOp fusion);

/// Pairs the results of `fusion` that have `elements` elements with the inputs
/// of their size that are safe.
SmallVector<Overwrite> offerInputs(FusionOp fusion, int64_t elements,
                                   function_ref<bool(Value)> isSafe);

/// Returns the op if all that a kernel does is update, in place, an array that
/// it reads from memory.
DynamicUpdateSliceOp getInPlaceUpdate(ArrayRef<Operation *> ops,
                                      ValueRange results);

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

#endif // HLOGPU_KERNELS_INPLACE_H

//===- Assignment.h - The parts of buffer assignment ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_BUFFERS_ASSIGNMENT_H
#define HLOGPU_LIB_TRANSFORMS_BUFFERS_ASSIGNMENT_H

#include "HloGpu/Analysis/Memory/StepGraph.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::hlogpu {

/// Pairs the parameters of `entry` that are donated to no particular result
/// with results that can be computed in them.
void pairDonations(func::FuncOp entry);

/// Adds to `block`, but not to the regions in it, the copies without which a
/// value would be lost, and appends them or their packs to `copies`. Returns
/// the graph of the block as it is then.
StepGraph insertCopies(Block &block, const Boundary &boundary,
                       SmallVectorImpl<Operation *> &copies);

/// What buffer assignment did.
struct Assignment {
  int64_t arenaBytes = 0;
  /// The most that temporaries take at once, whether in the arena or not.
  int64_t peakTemporaryBytes = 0;
  SmallVector<Operation *> copies;
};

/// Does all of the above to `entry`, and writes the buffers' attributes.
Assignment assignBuffers(func::FuncOp entry);

/// Returns the tensor functions under `root`, or reports one that cannot have
/// buffers.
FailureOr<SmallVector<func::FuncOp>> getBufferedFunctions(Operation *root);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_BUFFERS_ASSIGNMENT_H

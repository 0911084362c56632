//===- Outlining.h - Moves ops into and out of fusions ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_UTILS_OUTLINING_H
#define HLOGPU_TRANSFORMS_UTILS_OUTLINING_H

#include "HloGpu/Dialect/HloGpuOps.h"
#include "HloGpu/Kernels/KernelShape.h"

namespace mlir::hlogpu {

/// Returns whether `op`, outside a fusion, has to become one in order to run.
bool needsKernel(Operation *op);

/// Returns whether `op` is a constant that costs a kernel no memory.
bool isSplatConstant(Operation *op);

/// Returns whether `value` is such a constant, or a broadcast of one element.
bool isFill(Value value);

/// Returns whether the kernel of the owner of `use` works in that operand's
/// buffer, and so cannot compute it.
bool isUpdatedInMemory(OpOperand &use);

/// Returns what `mapping` has for `value` in the body of `kernel`, a fusion or
/// a pack. If there is nothing yet, makes `value` an input.
Value capture(Operation *kernel, Value value, IRMapping &mapping);

/// Creates a fusion that computes `results` with copies of `ops`, which are in
/// topological order. Its inputs are the other values that they read, in the
/// order of first use.
FusionOp createFusion(OpBuilder &builder, ArrayRef<Operation *> ops,
                      ValueRange results);

/// Replaces `op` with a fusion that holds it, unless it is one.
FusionOp wrapInFusion(Operation *op);

/// Replaces a fusion or a pack with the ops of its body, and returns them.
SmallVector<Operation *> inlineBody(Operation *kernel);

} // namespace mlir::hlogpu

#endif // HLOGPU_TRANSFORMS_UTILS_OUTLINING_H

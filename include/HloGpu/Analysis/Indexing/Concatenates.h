//===- Concatenates.h - The pieces of a concatenate -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_INDEXING_CONCATENATES_H
#define HLOGPU_ANALYSIS_INDEXING_CONCATENATES_H

#include "HloGpu/Dialect/HloGpuOps.h"

namespace mlir::hlogpu {

/// Returns whether `op`, which may be null, only feeds a concatenate along the
/// same dimension.
bool isInnerConcatenate(ConcatenateOp op);

/// Returns the inputs of `root` in order, with each inner concatenate replaced
/// by its own leaves.
SmallVector<Value> getLeaves(ConcatenateOp root);

/// Returns whether the pieces of `op` have one shape, and build on each other's
/// work as the steps of an unrolled scan do. One thread must then compute an
/// element of every piece: apart, each would repeat all the steps before it.
bool stacksSteps(ConcatenateOp op);

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_INDEXING_CONCATENATES_H

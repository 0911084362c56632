//===- Scatter.h - Kernels that scatter in place ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_SCATTER_SCATTER_H
#define HLOGPU_KERNELS_SCATTER_SCATTER_H

#include "HloGpu/Kernels/Family.h"
#include "HloGpu/Kernels/Runs.h"

namespace mlir::hlogpu {

/// Takes a scatter, and the indexed ops that compute its indices and updates.
const Family &getScatterFamily();

/// Returns the dimensions of the one form of scatter that has a kernel: inputs
/// of shape [a, m, w], n indices along m, and updates of shape [a, n, w].
SliceDimsAttr getPlainScatterDims(MLIRContext *context);

bool isPlainScatter(ScatterOp op);

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_SCATTER_SCATTER_H

//===- Column.h - Kernels whose threads share columns -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_COLUMN_COLUMN_H
#define HLOGPU_KERNELS_COLUMN_COLUMN_H

#include "HloGpu/Kernels/Family.h"

namespace mlir::hlogpu {

/// Takes cooperative reductions with one view, whose `inner` is above 1. A
/// result has an element for each of theirs and needs them only there, or has
/// one for each input element and needs none of them.
const Family &getColumnFamily();

/// Returns how many threads of a column kernel share each column.
int64_t getColumnHeight(TilingAttr tiling, const ReductionView &view);

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_COLUMN_COLUMN_H

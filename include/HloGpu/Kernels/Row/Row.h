//===- Row.h - Kernels whose threads share rows -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_ROW_ROW_H
#define HLOGPU_KERNELS_ROW_ROW_H

#include "HloGpu/Kernels/Family.h"

namespace mlir::hlogpu {

/// Takes cooperative reductions with one view, whose `inner` is 1. Each is
/// needed only for the row at hand, by any number of further maps and
/// reductions. A result has an element for each input element or for each row.
/// Results may also be chunked reductions over the same array's columns.
const Family &getRowFamily();

/// A row kernel also sums columns only while a row and its sums fit in
/// registers, and one group of threads takes a chunk's rows one after another.
inline constexpr int64_t kMaxMultiOutputColumns = 4096;
inline constexpr int64_t kMaxMultiOutputRows = 128;

/// The passes that a row kernel makes over each row.
struct RowPlan {
  /// The row reductions. Those of one level need only earlier levels.
  SmallVector<SmallVector<Operation *>> levels;
  /// The column reductions that are further outputs of the kernel.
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

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_ROW_ROW_H

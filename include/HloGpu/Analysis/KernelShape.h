//===- KernelShape.h - Which ops one kernel can compute ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The contract between fusion and the emitters: fusion forms only groups that
// `classifyKernel` accepts, and the emitters compile every such group.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_KERNELSHAPE_H
#define HLOGPU_ANALYSIS_KERNELSHAPE_H

#include "HloGpu/Analysis/IndexSpace.h"
#include "HloGpu/Analysis/Reductions.h"

namespace mlir::hlogpu {

/// Column sums ride along only while a row and its sums fit in registers, and
/// one group of threads takes a chunk's rows one after another.
inline constexpr int64_t kMaxRidingColumns = 4096;
inline constexpr int64_t kMaxRidingRows = 128;

/// The family and the iteration space of a kernel.
struct KernelShape {
  /// `Loop` also stands for `Transpose`, which is a matter of tiling.
  KernelFamily family = KernelFamily::Loop;
  /// For a row or a column kernel, the view that its reductions share.
  ReductionView view = {};
  /// For a row kernel that also sums columns, the rows in each of their chunks.
  int64_t rowsPerChunk = 0;
};

/// Returns the kernel that computes `results` with `ops`, which are in
/// topological order. Values defined elsewhere are read from memory. If there
/// is no such kernel, fails and sets `reason`. Takes time in proportion to the
/// number of (op, position) pairs.
///
/// - Loop: indexed ops and no cooperative reduction. All results have the same
///   number of elements, or all are slices of concatenations that cut them at
///   their seams.
/// - Row: cooperative reductions with one view, whose `inner` is 1. Each is
///   needed only for the row at hand, by any number of further maps and
///   reductions. A result has an element for each input element or for each
///   row. Results may also be chunked reductions over the same array's columns.
/// - Column: cooperative reductions with one view. A result has an element for
///   each of theirs and needs them only there, or has one for each input
///   element and needs none of them.
/// - Scatter, sort, scan: that op gives all the results. Indexed ops without a
///   cooperative reduction may compute its operands, except a scatter's inputs.
FailureOr<KernelShape> classifyKernel(ArrayRef<Operation *> ops,
                                      ValueRange results, StringRef &reason);
FailureOr<KernelShape> classifyKernel(FusionOp fusion, StringRef &reason);

/// Returns the ops of the body of `fusion`, without the terminator.
SmallVector<Operation *> getFusedOps(FusionOp fusion);

/// If each of `results` is a slice that cuts exactly one input out of a
/// one-dimensional concatenation, returns those inputs.
std::optional<SmallVector<Value>> getSlicedPieces(ValueRange results);

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_KERNELSHAPE_H

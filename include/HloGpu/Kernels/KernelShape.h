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

#ifndef HLOGPU_KERNELS_KERNELSHAPE_H
#define HLOGPU_KERNELS_KERNELSHAPE_H

#include "HloGpu/Analysis/Indexing/IndexSpace.h"
#include "HloGpu/Analysis/Indexing/ReductionView.h"

namespace mlir::hlogpu {

/// The family and the iteration space of a kernel.
struct KernelShape {
  /// The family that claims the kernel. A tiling may choose one that can
  /// replace it.
  KernelFamily family = KernelFamily::Loop;
  /// For a row or a column kernel, the view that its reductions share.
  ReductionView view = {};
  /// For a row kernel that also sums columns, the rows in each of their chunks.
  int64_t rowsPerChunk = 0;

  /// Returns whether any element of the results can be computed alone.
  bool isMap() const { return family == KernelFamily::Loop; }
  /// These return whether threads share reductions, and along what.
  bool reduces() const { return view.chunk > 1; }
  bool reducesRows() const { return reduces() && view.inner == 1; }
  bool reducesColumns() const { return reduces() && view.inner > 1; }
  /// Returns whether one op gives all the results, and needs the whole launch.
  bool hasHero() const { return !isMap() && !reduces(); }
};

/// Returns whether some kernel can hold `op`.
bool isFusible(Operation *op);

/// Returns the kernel that computes `results` with `ops`, which are in
/// topological order. Values defined elsewhere are read from memory. If there
/// is no such kernel, fails and sets `reason`. Takes time in proportion to the
/// number of (op, position) pairs. The header of each family says what it
/// takes.
FailureOr<KernelShape> classifyKernel(ArrayRef<Operation *> ops,
                                      ValueRange results, StringRef &reason);
FailureOr<KernelShape> classifyKernel(FusionOp fusion, StringRef &reason);

/// Returns the ops of the body of `fusion`, without the terminator.
SmallVector<Operation *> getFusedOps(FusionOp fusion);

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_KERNELSHAPE_H

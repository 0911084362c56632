//===- Runs.h - Scatters, sorts and scans as kernels ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_KERNELS_RUNS_H
#define HLOGPU_KERNELS_RUNS_H

#include "HloGpu/Dialect/HloGpuOps.h"
#include "HloGpu/Kernels/Chip.h"

namespace mlir::hlogpu {

/// An array seen as [outer, length, inner], around one of its dimensions.
struct RunView {
  int64_t outer, length, inner;

  static RunView around(Value array, int64_t dim) {
    ArrayRef<int64_t> shape = getShape(array);
    return {llvm::product_of(shape.take_front(dim)), shape[dim],
            llvm::product_of(shape.drop_front(dim + 1))};
  }
  int64_t getNumRuns() const { return outer * inner; }
};

/// Returns the scatter, sort or scan in `fusion`, which has one.
template <typename Op>
Op getHero(FusionOp fusion) {
  return *fusion.getBody().getOps<Op>().begin();
}

} // namespace mlir::hlogpu

#endif // HLOGPU_KERNELS_RUNS_H

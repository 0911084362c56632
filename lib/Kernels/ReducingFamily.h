//===- ReducingFamily.h - What row and column kernels share -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_KERNELS_REDUCINGFAMILY_H
#define HLOGPU_LIB_KERNELS_REDUCINGFAMILY_H

#include "HloGpu/Kernels/Family.h"
#include "HloGpu/Kernels/KernelAccesses.h"

namespace mlir::hlogpu {

/// A family whose threads work in groups on cooperative reductions.
class ReducingFamily : public Family {
public:
  FailureOr<KernelShape> classify(const KernelOps &kernel,
                                  StringRef &reason) const final;
  SmallVector<Overwrite> getOverwrites(FusionOp fusion,
                                       const KernelShape &shape) const final;

protected:
  static bool hasRowReduction(const KernelOps &kernel);

  /// Returns a test of the inputs that results of the reductions' input size
  /// may overwrite, although a thread reads more than its own element.
  virtual std::function<bool(Value)>
  findLateOverwrites(PositionSpace &space, FusionOp fusion,
                     const KernelShape &shape,
                     const KernelAccesses &accesses) const {
    return [](Value) { return false; };
  }
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_KERNELS_REDUCINGFAMILY_H

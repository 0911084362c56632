//===- Kernel.h - Joins a launch's parts into a kernel ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_ASSEMBLY_KERNEL_H
#define HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_ASSEMBLY_KERNEL_H

#include "Bodies.h"
#include "HloGpu/Kernels/Chip.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::hlogpu {

/// A kernel, and what launching it takes. The fields are those of `LaunchOp`.
struct Kernel {
  /// A module with one kernel function. Neither has its final name.
  OwningOpRef<gpu::GPUModuleOp> module;
  int64_t blocks = 0;
  int64_t threads = 0;
  int64_t dynamicSharedBytes = 0;
  SmallVector<int8_t, 0> arguments;
  SmallVector<int64_t> pointers;
  bool indirect = false;
};

/// Returns the kernel that runs all instances of `bodies`, whose code it takes.
/// Reports at `loc` if the chip cannot launch it.
FailureOr<Kernel> assembleKernel(Location loc, MutableArrayRef<Body> bodies,
                                 int64_t threads, const Chip &chip);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_ASSEMBLY_KERNEL_H

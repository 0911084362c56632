//===- BufferVerifier.h - Proves that buffers lose no value -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_MEMORY_BUFFERVERIFIER_H
#define HLOGPU_ANALYSIS_MEMORY_BUFFERVERIFIER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::hlogpu {

/// Checks the buffers of `entry`, before or after its kernels are emitted, and
/// reports the first fault.
LogicalResult verifyBuffers(func::FuncOp entry);

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_MEMORY_BUFFERVERIFIER_H

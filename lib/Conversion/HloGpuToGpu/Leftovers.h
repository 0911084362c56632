//===- Leftovers.h - Ops that no kernel or library runs ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_LEFTOVERS_H
#define HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_LEFTOVERS_H

#include "mlir/IR/Operation.h"

namespace mlir::hlogpu {

/// Reports the first op under `root` that works on tensors and would not be a
/// step of an executable.
LogicalResult checkLeftovers(Operation *root);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_LEFTOVERS_H

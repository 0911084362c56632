//===- Decomposition.h - Ops that HLO lacks ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_DECOMPOSITION_H
#define HLOGPU_DIALECT_DECOMPOSITION_H

#include "mlir/IR/Operation.h"

namespace mlir::hlogpu {

/// If HLO has no form for `op`, replaces it with ops of equal meaning that HLO
/// has. Only `after` and `launch` have none. Replacing a started collective
/// also replaces its `done`. The new ops may include splat constants, which HLO
/// lacks in turn.
void decompose(Operation *op);

} // namespace mlir::hlogpu

#endif // HLOGPU_DIALECT_DECOMPOSITION_H

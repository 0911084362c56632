//===- Idioms.h - Ops that front ends spell out -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_IDIOMS_H
#define HLOGPU_DIALECT_IDIOMS_H

#include "mlir/IR/Operation.h"

namespace mlir::hlogpu {

/// JAX writes the sine and the cosine of a complex number as formulas that
/// overflow before their results do. Puts the ops back in their place.
void restoreComplexFunctions(Operation *root);

} // namespace mlir::hlogpu

#endif // HLOGPU_DIALECT_IDIOMS_H

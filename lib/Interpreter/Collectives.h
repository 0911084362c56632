//===- Collectives.h - Exchanges between devices ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_COLLECTIVES_H
#define HLOGPU_COLLECTIVES_H

#include "Evaluator.h"

namespace mlir::hlogpu::interpreter {

/// Runs `evaluators`, one for each device in order, until all have returned.
/// They take turns on one thread, so a collective that can never complete is
/// found and reported.
LogicalResult runTogether(MutableArrayRef<Evaluator> evaluators);

} // namespace mlir::hlogpu::interpreter

#endif // HLOGPU_COLLECTIVES_H

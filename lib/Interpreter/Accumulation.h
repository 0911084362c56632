//===- Accumulation.h - Runs a reducer over arrays --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_INTERPRETER_ACCUMULATION_H
#define HLOGPU_LIB_INTERPRETER_ACCUMULATION_H

#include "ScalarFunction.h"

namespace mlir::hlogpu::interpreter {

/// A function that combines elements of `inputs` into those of `totals`.
struct Accumulation {
  ScalarFunction &body;
  ArrayRef<Tensor> inputs;
  ArrayRef<Tensor> totals;
};

/// In what a plain sum or product of floats accumulates. Double makes a fair
/// reference for any order and any length.
enum class SumPrecision { AtLeastSingle, Double };

/// Has `walk` combine `inputs` into `totals` by `reducer`. A total that is a
/// plain sum or product of floats gets a walk of its own in `precision`, and is
/// rounded once.
LogicalResult accumulate(Region &reducer, Evaluator &evaluator,
                         ArrayRef<Tensor> inputs, ArrayRef<Tensor> totals,
                         SumPrecision precision,
                         function_ref<void(const Accumulation &)> walk);

} // namespace mlir::hlogpu::interpreter

#endif // HLOGPU_LIB_INTERPRETER_ACCUMULATION_H

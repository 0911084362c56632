//===- ScalarFunction.h - Runs a region on single elements ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_SCALARFUNCTION_H
#define HLOGPU_SCALARFUNCTION_H

#include "Evaluator.h"

#include <deque>

namespace mlir::hlogpu::interpreter {

/// A region that takes and returns single elements, ready to run many times.
/// One of pointwise ops, constants and calls runs without allocating; any other
/// runs on an evaluator of its own.
class ScalarFunction {
public:
  ScalarFunction(Region &region, Evaluator &evaluator);

  /// Makes the function of the binary op `name`, on elements of `format`.
  ScalarFunction(StringRef name, const Format &format);

  ScalarFunction(const ScalarFunction &) = delete;

  /// Sets every `step`th argument from `first` on to the element at `position`
  /// in each of `tensors`.
  void setArguments(size_t first, ArrayRef<Tensor> tensors, int64_t position,
                    size_t step = 1);

  /// After a failure this does nothing, so a caller need only check at its end.
  void run();
  LogicalResult getStatus() const { return status; }

  /// Stores the results at `position` in each of `tensors`.
  void getResults(ArrayRef<Tensor> tensors, int64_t position) const;

  /// Combines the elements of `inputs` at `from` into those of `accumulators`
  /// at `into`.
  void combine(ArrayRef<Tensor> accumulators, int64_t into,
               ArrayRef<Tensor> inputs, int64_t from);

  /// Returns whether the region holds for the elements of `inputs` at `left`
  /// and `right`, which it takes in turns.
  bool compare(ArrayRef<Tensor> inputs, int64_t left, int64_t right);

private:
  using Registers = SmallVector<std::byte *>;

  struct Instruction {
    ElementFunction function;
    std::byte *result;
    Registers operands;
  };

  std::byte *addRegister() { return registers.emplace_back().data(); }

  /// Appends the instructions of `block`, and returns where its results are.
  FailureOr<Registers> compile(Block &block, Registers values, unsigned depth);
  FailureOr<Registers> compile(Operation *op, Registers operands,
                               unsigned depth);

  LogicalResult runOnMachine();

  std::deque<ElementBytes> registers;
  Registers arguments;
  Registers results;
  std::vector<Instruction> instructions;
  Evaluator *evaluator = nullptr;
  /// The region, if it did not compile.
  Region *uncompiled = nullptr;
  LogicalResult status = success();
};

} // namespace mlir::hlogpu::interpreter

#endif // HLOGPU_SCALARFUNCTION_H

//===- ScalarFunction.cpp - Runs a region on single elements --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ScalarFunction.h"

#include "Arithmetic.h"

#include <cstring>

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::interpreter;

/// How many levels of calls are compiled in line.
constexpr unsigned kMaxInlineDepth = 4;

ScalarFunction::ScalarFunction(Region &region, Evaluator &evaluator)
    : evaluator(&evaluator) {
  Block &block = region.front();
  for (unsigned i = 0; i < block.getNumArguments(); ++i)
    arguments.push_back(addRegister());
  FailureOr<Registers> returned = compile(block, arguments, /*depth=*/0);
  if (succeeded(returned)) {
    results = std::move(*returned);
    return;
  }
  uncompiled = &region;
  instructions.clear();
  for (unsigned i = 0; i < block.back().getNumOperands(); ++i)
    results.push_back(addRegister());
}

ScalarFunction::ScalarFunction(StringRef name, const Format &format)
    : arguments{addRegister(), addRegister()}, results{addRegister()} {
  instructions.push_back({getArithmetic(name, format), results[0], arguments});
}

FailureOr<ScalarFunction::Registers>
ScalarFunction::compile(Block &block, Registers values, unsigned depth) {
  for (const BlockPlan::Step &step :
       evaluator->getWorld().getPlan(block).steps) {
    Registers operands;
    for (unsigned number : step.operands)
      operands.push_back(values[number]);
    if (step.op == &block.back())
      return operands;
    FailureOr<Registers> defined = compile(step.op, std::move(operands), depth);
    if (failed(defined))
      return failure();
    values.append(*defined);
  }
  llvm_unreachable("a block ends with its terminator");
}

FailureOr<ScalarFunction::Registers>
ScalarFunction::compile(Operation *op, Registers operands, unsigned depth) {
  if (Region *callee = evaluator->getWorld().getCallee(op)) {
    if (depth == kMaxInlineDepth)
      return failure();
    return compile(callee->front(), std::move(operands), depth + 1);
  }
  if (!isa_and_present<HloGpuDialect>(op->getDialect()) ||
      op->getNumResults() != 1 || getNumElements(op->getResult(0)) != 1)
    return failure();
  // Every register holds one element, so these ops have nothing to move.
  if (isa<BitcastConvertOp, BroadcastOp, ReshapeOp>(op))
    return operands;

  std::byte *result = addRegister();
  if (auto constant = dyn_cast<ConstantOp>(op)) {
    copyConstant(constant.getElements(), Format::get(getElementType(constant)),
                 result);
    return Registers{result};
  }
  ElementFunction function = getElementFunction(op);
  if (!function)
    return failure();
  instructions.push_back({std::move(function), result, std::move(operands)});
  return Registers{result};
}

void ScalarFunction::setArguments(size_t first, ArrayRef<Tensor> tensors,
                                  int64_t position, size_t step) {
  std::byte *const *to = arguments.data();
  for (const Tensor &tensor : tensors) {
    std::memcpy(to[first], tensor.at(position), tensor.getFormat().bytes);
    first += step;
  }
}

void ScalarFunction::run() {
  if (uncompiled && succeeded(status))
    status = runOnMachine();
  for (const Instruction &instruction : ArrayRef(instructions))
    instruction.function(instruction.result, instruction.operands.data());
}

LogicalResult ScalarFunction::runOnMachine() {
  std::vector<Tensor> tensors;
  for (BlockArgument argument : uncompiled->getArguments()) {
    FailureOr<Tensor> tensor = Tensor::allocate(argument);
    if (failed(tensor))
      return failure();
    tensor->set(0, arguments[argument.getArgNumber()]);
    tensors.push_back(std::move(*tensor));
  }
  FailureOr<std::vector<Tensor>> returned =
      evaluator->evaluate(*uncompiled, std::move(tensors));
  if (failed(returned))
    return failure();
  for (auto [result, tensor] : llvm::zip_equal(results, *returned))
    std::memcpy(result, tensor.at(0), tensor.getByteSize());
  return success();
}

void ScalarFunction::getResults(ArrayRef<Tensor> tensors,
                                int64_t position) const {
  std::byte *const *from = results.data();
  for (const Tensor &tensor : tensors)
    tensor.set(position, *from++);
}

void ScalarFunction::combine(ArrayRef<Tensor> accumulators, int64_t into,
                             ArrayRef<Tensor> inputs, int64_t from) {
  setArguments(0, accumulators, into);
  setArguments(accumulators.size(), inputs, from);
  run();
  getResults(accumulators, into);
}

bool ScalarFunction::compare(ArrayRef<Tensor> inputs, int64_t left,
                             int64_t right) {
  setArguments(0, inputs, left, /*step=*/2);
  setArguments(1, inputs, right, /*step=*/2);
  run();
  return succeeded(status) && *results.front() != std::byte(0);
}

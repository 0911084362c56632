//===- Interpreter.cpp - The meaning of the dialect -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Interpreter/Interpreter.h"

#include "Collectives.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Runtime/CustomCall.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::interpreter;

/// Returns how many replicas run `module` on `numDevices` devices.
static FailureOr<int64_t> getNumReplicas(ModuleOp module, int64_t numDevices) {
  int64_t partitions = getPartitionCount(module),
          replicas = getReplicaCount(module);
  if (!module->hasAttr(HloGpuDialect::ReplicaCountAttrHelper::getNameStr()))
    replicas = std::max<int64_t>(numDevices / partitions, 1);
  if (replicas * partitions != numDevices)
    return emitError(module.getLoc())
           << "the program runs on " << replicas * partitions
           << " devices, but there are inputs for " << numDevices;
  return replicas;
}

static FailureOr<Tensor> readArgument(BlockArgument argument,
                                      const runtime::Array &array) {
  Location loc = argument.getLoc();
  if (!isArray(argument.getType()))
    return emitError(loc) << "an argument of type " << argument.getType()
                          << " cannot be interpreted";
  runtime::ArrayType expected{Format::get(getElementType(argument)).type,
                              getShape(argument)};
  if (array.getType() != expected)
    return emitError(loc) << "input " << argument.getArgNumber() << " is "
                          << array.getType().str() << ", but must be "
                          << expected.str();
  FailureOr<Tensor> tensor = Tensor::allocate(argument);
  if (succeeded(tensor))
    std::copy_n(array.data(), array.getByteSize(), tensor->at(0));
  return tensor;
}

static FailureOr<std::vector<Tensor>>
readArguments(func::FuncOp entry, ArrayRef<runtime::Array> arrays) {
  if (arrays.size() != entry.getNumArguments())
    return emitError(entry.getLoc())
           << "the program takes " << entry.getNumArguments()
           << " inputs, but got " << arrays.size();
  std::vector<Tensor> tensors;
  for (auto [argument, array] : llvm::zip_equal(entry.getArguments(), arrays)) {
    FailureOr<Tensor> tensor = readArgument(argument, array);
    if (failed(tensor))
      return failure();
    tensors.push_back(std::move(*tensor));
  }
  return tensors;
}

static std::vector<runtime::Array> writeResults(ArrayRef<Tensor> tensors) {
  std::vector<runtime::Array> arrays;
  for (const Tensor &tensor : tensors) {
    arrays.emplace_back(
        runtime::ArrayType{tensor.getFormat().type, tensor.getShape()});
    std::copy_n(tensor.at(0), tensor.getByteSize(), arrays.back().data());
  }
  return arrays;
}

FailureOr<std::vector<std::vector<runtime::Array>>>
hlogpu::interpret(ModuleOp module, ArrayRef<std::vector<runtime::Array>> inputs,
                  const runtime::CustomCallRegistry *customCalls) {
  FailureOr<func::FuncOp> entry = getEntry(module);
  if (failed(entry))
    return failure();
  FailureOr<int64_t> replicas = getNumReplicas(module, inputs.size());
  if (failed(replicas))
    return failure();

  const runtime::CustomCallRegistry none;
  World world(*replicas, getPartitionCount(module),
              customCalls ? *customCalls : none);
  std::vector<Evaluator> evaluators;
  for (const std::vector<runtime::Array> &arrays : inputs) {
    FailureOr<std::vector<Tensor>> arguments = readArguments(*entry, arrays);
    if (failed(arguments))
      return failure();
    evaluators.emplace_back(world, world.getDevice(evaluators.size()),
                            entry->getBody(), std::move(*arguments));
  }
  if (failed(runTogether(evaluators)))
    return failure();

  std::vector<std::vector<runtime::Array>> results;
  for (const Evaluator &evaluator : evaluators)
    results.push_back(writeResults(evaluator.getValues()));
  return results;
}

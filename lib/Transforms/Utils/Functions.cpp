//===- Functions.cpp - How a pass enters a function -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Patterns.h"
#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

bool hlogpu::isTensorFunction(Operation *function) {
  auto hasTensor = [](TypeRange types) {
    return llvm::any_of(types, llvm::IsaPred<TensorType>);
  };
  auto signature = cast<FunctionOpInterface>(function);
  if (hasTensor(signature.getArgumentTypes()))
    return true;
  bool isForeign = signature.getNumArguments() != 0;
  WalkResult search = function->walk([&](Operation *op) {
    isForeign |= op != function && !isa<func::CallOp, func::ReturnOp>(op);
    return isHloGpuOp(op) || hasTensor(op->getResultTypes())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return search.wasInterrupted() || !isForeign;
}

using Removed = SmallVector<std::pair<Operation *, NamedAttribute>, 0>;

static Removed takeBuffers(Operation *function) {
  // Only the buffers tell what a launch of version 1 overwrites.
  function->walk([](LaunchOp launch) {
    launch.setOverwrites(launch.getOverwritePairs());
  });

  MLIRContext *context = function->getContext();
  StringAttr buffers = HloGpuDialect::BuffersAttrHelper(context).getName();
  StringAttr arena = HloGpuDialect::ArenaBytesAttrHelper(context).getName();
  Removed removed;
  function->walk([&](Operation *op) {
    StringAttr name = op == function ? arena : buffers;
    if (Attribute value = op->removeDiscardableAttr(name))
      removed.push_back({op, {name, value}});
  });
  return removed;
}

void hlogpu::dropBuffers(Operation *function) {
  if (hasBuffers(function))
    takeBuffers(function);
}

LogicalResult
hlogpu::rewriteFunctions(Operation *root,
                         function_ref<LogicalResult(Operation *)> rewrite) {
  for (Operation *function : getFunctions(root)) {
    Removed removed;
    std::optional<OperationFingerPrint> before;
    if (hasBuffers(function)) {
      removed = takeBuffers(function);
      before.emplace(function);
    }
    carryInvariants(function);
    if (failed(rewrite(function)))
      return failure();
    if (before && *before == OperationFingerPrint(function))
      for (auto [op, attribute] : removed)
        op->setDiscardableAttr(attribute.getName(), attribute.getValue());
  }
  return success();
}

void hlogpu::rewriteStepBlocks(Operation *root,
                               function_ref<void(Block &)> rewrite) {
  (void)rewriteFunctions(root, [&](Operation *function) {
    for (Block *block : getStepBlocks(function))
      rewrite(*block);
    return success();
  });
}

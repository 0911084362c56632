//===- ControlOps.cpp - Control flow and calls ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/HloGpuOps.h"

#include "Verification.h"

#include <set>

using namespace mlir;
using namespace mlir::hlogpu;

LogicalResult WhileOp::verifyRegions() {
  TypeRange state(getInputs());
  Type pred = RankedTensorType::get({}, IntegerType::get(getContext(), 1));
  if (failed(verifySignature(getCondition(), "condition", state, pred)))
    return failure();
  return verifySignature(getBody(), "body", state, getResultTypes());
}

LogicalResult ConditionalOp::verifyRegions() {
  Reporter error(*this);
  RankedTensorType selector = getTensorType(getSelector());
  bool isPred = selector.getElementType().isInteger(1);
  if (selector.getRank() != 0 ||
      !(isPred || selector.getElementType().isSignlessInteger(32)))
    return error("selector is ", selector,
                 ", but must be 'tensor<i1>' or 'tensor<i32>'");
  if (failed(verifyRange(error, "number of branches", getNumRegions(),
                         isPred ? 2 : 1, isPred ? 2 : INT32_MAX)))
    return failure();
  for (Region &branch : getBranches())
    if (failed(verifySignature(branch, "branch", getInputs().getTypes(),
                               getResultTypes())))
      return failure();
  return success();
}

SmallVector<Value> CustomCallOp::getArrays() {
  return llvm::to_vector(
      llvm::concat<Value>(ValueRange(getInputs()), ValueRange(getResults())));
}

SmallVector<ArrayRef<int64_t>> CustomCallOp::getArrayLayouts() {
  ArrayRef<int64_t> rest = getLayouts();
  if (rest.empty())
    return {};
  return llvm::map_to_vector(getArrays(), [&](Value array) {
    size_t rank = getShape(array).size();
    return std::exchange(rest, rest.drop_front(rank)).take_front(rank);
  });
}

static LogicalResult verifyLayouts(CustomCallOp op) {
  if (op.getLayouts().empty())
    return success();
  Reporter error(op);
  int64_t ranks = 0;
  for (Value array : op.getArrays())
    ranks += getTensorType(array).getRank();
  if (failed(verifyCount(error, "dimensions in 'layouts'",
                         op.getLayouts().size(), ranks)))
    return failure();
  for (auto [number, layout] : llvm::enumerate(op.getArrayLayouts()))
    if (!llvm::equal(llvm::seq<int64_t>(layout.size()),
                     std::set(layout.begin(), layout.end())))
      return error("layout ", number, " must list each dimension once");
  return success();
}

LogicalResult CustomCallOp::verify() {
  Reporter error(*this);
  if (getTarget().empty())
    return error("has an empty target");
  if (failed(verifyLayouts(*this)))
    return failure();
  ArrayRef<int64_t> aliases = getAliases();
  if (failed(verifyPairs(error, "'aliases'", aliases)))
    return failure();
  int64_t numResults = getNumResults(), numInputs = getInputs().size();
  SmallVector<bool> resultTaken(numResults), inputTaken(numInputs);
  for (size_t i = 0; i < aliases.size(); i += 2) {
    int64_t result = aliases[i], input = aliases[i + 1];
    if (failed(
            verifyRange(error, "aliased result", result, 0, numResults - 1)) ||
        failed(verifyRange(error, "aliased input", input, 0, numInputs - 1)) ||
        failed(verifyType(error, "an aliased result",
                          getResult(result).getType(),
                          getInputs()[input].getType())))
      return failure();
    if (std::exchange(resultTaken[result], true) ||
        std::exchange(inputTaken[input], true))
      return error("aliases result ", result, " or input ", input, " twice");
  }
  return success();
}

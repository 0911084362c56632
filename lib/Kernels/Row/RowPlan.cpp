//===- RowPlan.cpp - The passes over each row -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Row/Row.h"

using namespace mlir;
using namespace mlir::hlogpu;

RowPlan hlogpu::planRows(FusionOp fusion, const KernelShape &shape) {
  RowPlan plan;
  // For each op, how many levels must be complete before it has a value.
  DenseMap<Operation *, size_t> depths;
  for (Operation *op : getFusedOps(fusion)) {
    size_t depth = 0;
    for (Value operand : op->getOperands())
      depth = std::max(depth, depths.lookup(operand.getDefiningOp()));
    if (isCooperativeReduction(op) && getReductionView(op) != shape.view) {
      plan.columnSums.push_back(op);
    } else if (isCooperativeReduction(op)) {
      plan.levels.resize(std::max(plan.levels.size(), depth + 1));
      plan.levels[depth++].push_back(op);
    }
    depths[op] = depth;
  }

  for (auto [number, result] :
       llvm::enumerate(getReturnedValues(fusion.getBody()))) {
    Operation *op = result.getDefiningOp();
    if (llvm::is_contained(plan.columnSums, op)) {
      plan.columnResults.push_back(number);
    } else if (getNumElements(result) == shape.view.getNumResults()) {
      plan.rowResults.push_back(number);
    } else {
      plan.elementResults.push_back(number);
      plan.elementsNeedLastLevel |= depths.lookup(op) == plan.levels.size();
    }
  }
  return plan;
}

//===- KernelAccesses.cpp - What a kernel's threads need ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/KernelAccesses.h"

using namespace mlir;
using namespace mlir::hlogpu;

Demand hlogpu::startDemand(PositionSpace &space, ValueRange results,
                           const KernelShape &shape,
                           const Demand::Options &options) {
  Demand demand(space, options);
  DynamicUpdateSliceOp update = options.update;
  const ReductionView &view = shape.view;
  bool hasWholeRows = shape.reducesRows() &&
                      view.getNumResults() * view.chunk == view.getNumInputs();
  for (Value result : results) {
    int64_t size = getNumElements(update ? update.getUpdate() : result);
    AffineExpr position = space.getSweep(size);
    // A value of the row is where the row's elements find it.
    if (hasWholeRows && size == view.getNumResults())
      position = space.getIndexSpace().simplify(
          space.getSweep(view.getNumInputs()).floorDiv(view.chunk));
    demand.require(result, {position, double(size)});
  }
  return demand;
}

LogicalResult KernelAccesses::follow(ArrayRef<Operation *> ops) {
  add(ops);
  return success(llvm::all_of(ops, [&](Operation *op) {
    return op->getNumOperands() == 0 ||
           getNeeds(op->getResult(0)).size() < kMaxPositions;
  }));
}

/// Gives the thread its own element, and its own result of the reductions.
static void placeThread(IndexSpace &space, ValueRange results,
                        const KernelShape &shape, KernelAccesses &accesses) {
  auto addVariable = [&](int64_t size) {
    return space.addVariable(Interval::below(size));
  };
  if (!shape.reduces()) {
    int64_t size = 1;
    for (Value result : results)
      size = std::max(size, getNumElements(result));
    accesses.element = addVariable(size);
    return;
  }

  const ReductionView &view = shape.view;
  AffineExpr outer = addVariable(view.outer);
  AffineExpr chunk = addVariable(view.getNumChunks());
  AffineExpr step = addVariable(view.chunk);
  AffineExpr inner = addVariable(view.inner);
  AffineExpr run = outer * view.reduced + chunk * view.chunk + step;
  AffineExpr result = outer * view.getNumChunks() + chunk;
  accesses.element = space.simplify(run * view.inner + inner);
  accesses.reduced = space.simplify(result * view.inner + inner);
}

FailureOr<KernelAccesses> hlogpu::traceKernel(PositionSpace &space,
                                              ArrayRef<Operation *> ops,
                                              ValueRange results,
                                              const KernelShape &shape) {
  KernelAccesses accesses(space);
  placeThread(space.getIndexSpace(), results, shape, accesses);
  for (Value result : results) {
    bool isReduced =
        shape.reduces() && getNumElements(result) != shape.view.getNumInputs();
    accesses.require(result, {isReduced ? accesses.reduced : accesses.element});
  }
  AffineExpr origin = space.getIndexSpace().getConstant(0);
  for (Operation *op : llvm::make_filter_range(ops, isCooperativeReduction))
    for (auto [i, operand] : llvm::enumerate(op->getOperands()))
      accesses.require(operand,
                       {i < op->getNumResults() ? accesses.element : origin});
  if (failed(accesses.follow(ops)))
    return failure();
  return accesses;
}

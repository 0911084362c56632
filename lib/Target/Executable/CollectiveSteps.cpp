//===- CollectiveSteps.cpp - Collectives, as steps ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Values/Uniformity.h"
#include "HloGpu/Dialect/Collectives.h"
#include "HloGpu/Target/RuntimeTypes.h"
#include "Steps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;
using runtime::CollectiveStep;

/// The library reduces preds as bytes.
static CollectiveStep::Reduction getLibraryReduction(Reduction reduction) {
  switch (reduction) {
  case Reduction::Sum:
    return CollectiveStep::Reduction::Sum;
  case Reduction::Product:
    return CollectiveStep::Reduction::Product;
  case Reduction::Min:
  case Reduction::And:
    return CollectiveStep::Reduction::Min;
  case Reduction::Max:
  case Reduction::Or:
    return CollectiveStep::Reduction::Max;
  }
  llvm_unreachable("unknown reduction");
}

static CollectiveStep::Kind getKind(Operation *op) {
  using Kind = CollectiveStep::Kind;
  return TypeSwitch<Operation *, Kind>(op)
      .Case([](AllGatherOp) { return Kind::AllGather; })
      .Case([](ReduceScatterOp) { return Kind::ReduceScatter; })
      .Case([](AllToAllOp) { return Kind::AllToAll; })
      .Case([](AllReduceOp) { return Kind::AllReduce; })
      .Default(Kind::Permute);
}

FailureOr<CollectiveStep> hlogpu::getStep(CollectiveOpInterface op) {
  CollectiveStep step;
  step.kind = getKind(op);
  step.groups = getDeviceGroups(op);
  if (op->getNumRegions() != 0) {
    std::optional<Reduction> reduction = getReduction(op->getRegion(0));
    if (!reduction)
      return op.emitError(
          "the collective library can only reduce with a sum, a "
          "product, a minimum or a maximum");
    step.reduction = getLibraryReduction(*reduction);
  }
  int64_t dimension = getExchangeDimension(op);
  for (auto [input, result] :
       llvm::zip_equal(op->getOperands(), op->getResults())) {
    if (getNumElements(input) == 0)
      continue;
    if (ShapedType::getNumElements(getShape(input).take_front(dimension)) != 1)
      return op.emitError("the collective library only joins and cuts arrays "
                          "along their major dimension, not along ")
             << dimension;
    step.transfers.push_back({getRuntimeType(getElementType(input)),
                              getBuffer(input), getBuffer(result)});
  }
  return step;
}

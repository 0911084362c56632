//===- CollectiveSteps.cpp - Collectives, as steps ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Collectives.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Target/RuntimeTypes.h"
#include "Steps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;
using runtime::CollectiveStep;
using Groups = std::vector<std::vector<uint32_t>>;

static Groups getIdGroups(CollectiveOpInterface op) {
  Groups groups;
  for (auto group : op.getGroups().getAsRange<DenseI64ArrayAttr>())
    groups.emplace_back(group.asArrayRef().begin(), group.asArrayRef().end());
  if (groups.empty() && !isa<CollectivePermuteOp>(op))
    llvm::append_range(groups.emplace_back(), llvm::seq(getNumIds(op)));
  return groups;
}

/// Makes `copies` copies of each group. Id `i` of copy `c` is the device
/// `i * idStride + c * copyStride`.
static Groups replicate(const Groups &groups, uint32_t idStride,
                        uint32_t copies, uint32_t copyStride) {
  Groups devices;
  for (uint32_t copy = 0; copy < copies; ++copy)
    for (const std::vector<uint32_t> &group : groups)
      for (uint32_t &id : devices.emplace_back(group))
        id = id * idStride + copy * copyStride;
  return devices;
}

static Groups getDeviceGroups(CollectiveOpInterface op) {
  uint32_t replicas = getReplicaCount(op), partitions = getPartitionCount(op);
  Groups groups = getIdGroups(op);
  switch (getIdKind(op)) {
  case IdKind::Replica:
    return replicate(groups, partitions, partitions, 1);
  case IdKind::Partition:
    return replicate(groups, 1, replicas, partitions);
  case IdKind::Device:
    return groups;
  case IdKind::WholeReplica:
    break;
  }
  Groups devices;
  for (const std::vector<uint32_t> &group : groups) {
    devices.emplace_back();
    for (uint32_t replica : group)
      llvm::append_range(devices.back(), llvm::seq(replica * partitions,
                                                   (replica + 1) * partitions));
  }
  return devices;
}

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

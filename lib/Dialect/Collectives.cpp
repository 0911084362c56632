//===- Collectives.cpp - Who exchanges what -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Collectives.h"

#include "HloGpu/Dialect/Program.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;

IdKind hlogpu::getIdKind(CollectiveOpInterface op) {
  if (!op.getChannelId())
    return IdKind::Replica;
  if (isa<AllToAllOp, CollectivePermuteOp>(op))
    return IdKind::Partition;
  return op.getUseGlobalDeviceIds() ? IdKind::Device : IdKind::WholeReplica;
}

int64_t hlogpu::getNumIds(CollectiveOpInterface op) {
  IdKind kind = getIdKind(op);
  if (kind == IdKind::Device)
    return getReplicaCount(op) * getPartitionCount(op);
  return kind == IdKind::Partition ? getPartitionCount(op)
                                   : getReplicaCount(op);
}

std::optional<int64_t> hlogpu::getGroupSize(CollectiveOpInterface op) {
  int64_t devicesPerId =
      getIdKind(op) == IdKind::WholeReplica ? getPartitionCount(op) : 1;
  if (op.getGroups().empty() || isa<CollectivePermuteOp>(op))
    return getNumIds(op) * devicesPerId;
  auto sizes = llvm::map_to_vector(op.getGroups(), [](Attribute group) {
    return cast<DenseI64ArrayAttr>(group).size();
  });
  if (!llvm::all_equal(sizes))
    return std::nullopt;
  return sizes.front() * devicesPerId;
}

int64_t hlogpu::getExchangeDimension(CollectiveOpInterface op) {
  return TypeSwitch<Operation *, int64_t>(op)
      .Case<AllGatherOp, ReduceScatterOp, AllToAllOp>(
          [](auto typed) { return typed.getDimension(); })
      .Default(int64_t(0));
}

std::optional<Reduction> hlogpu::getReduction(Operation *op) {
  if (!isa<AddOp, MultiplyOp, MinimumOp, MaximumOp, AndOp, OrOp>(op))
    return std::nullopt;
  if (getElementType(op->getResult(0)).isInteger(1))
    return isa<AddOp, MaximumOp, OrOp>(op) ? Reduction::Or : Reduction::And;
  return TypeSwitch<Operation *, std::optional<Reduction>>(op)
      .Case([](AddOp) { return Reduction::Sum; })
      .Case([](MultiplyOp) { return Reduction::Product; })
      .Case([](MinimumOp) { return Reduction::Min; })
      .Case([](MaximumOp) { return Reduction::Max; })
      .Default(std::nullopt);
}

std::optional<Reduction> hlogpu::getReduction(Region &reducer) {
  Operation *combiner = getSoleCombiner(reducer);
  return combiner ? getReduction(combiner) : std::nullopt;
}

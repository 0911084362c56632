//===- DeviceCounts.cpp - How many devices run a program ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/DeviceCounts.h"

#include "HloGpu/Dialect/Collectives.h"
#include "HloGpu/Dialect/Program.h"
#include "mlir/IR/Verifier.h"

#include <set>

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

/// The counts that a module's collectives imply. More than one of a kind is a
/// contradiction.
struct Evidence {
  void add(CollectiveOpInterface op);
  std::set<int64_t> &getCounts(IdKind kind) {
    if (kind == IdKind::Device)
      return devices;
    return kind == IdKind::Partition ? partitions : replicas;
  }

  std::set<int64_t> replicas, partitions, devices;
  /// The permutes whose pairs need more than one id, but leave some out.
  SmallVector<CollectiveOpInterface> partialPermutes;
};

} // namespace

/// Returns the size of a group, if the shapes of `op` show it.
static std::optional<int64_t> getSizeFromShapes(CollectiveOpInterface op) {
  if (!isa<AllGatherOp, ReduceScatterOp>(op))
    return std::nullopt;
  int64_t before = getNumElements(op->getOperand(0)),
          after = getNumElements(op->getResult(0));
  if (before == 0 || after == 0)
    return std::nullopt;
  return std::max(before, after) / std::min(before, after);
}

void Evidence::add(CollectiveOpInterface op) {
  IdKind kind = getIdKind(op);
  auto groups = op.getGroups().getAsRange<DenseI64ArrayAttr>();
  int64_t numIds = 0;
  for (DenseI64ArrayAttr group : groups)
    numIds = std::max(numIds, *llvm::max_element(group.asArrayRef()) + 1);

  if (isa<CollectivePermuteOp>(op) && std::ssize(op.getGroups()) < numIds)
    return partialPermutes.push_back(op);
  if (numIds > 0)
    getCounts(kind).insert(numIds);
  std::optional<int64_t> size = getSizeFromShapes(op);
  if (size && numIds == 0)
    (kind == IdKind::Replica ? replicas : devices).insert(*size);
  else if (size && kind == IdKind::WholeReplica)
    partitions.insert(*size / (*groups.begin()).size());
}

/// Returns whether `module` tells its devices apart only as replicas.
static bool usesOnlyReplicaIds(ModuleOp module) {
  auto has = [&]<typename Op>(Op) {
    return module.walk([](Op) { return WalkResult::interrupt(); })
        .wasInterrupted();
  };
  return has(ReplicaIdOp()) && !has(PartitionIdOp());
}

static void setCount(ModuleOp module, StringRef name, int64_t count) {
  module->setAttr(name, Builder(module).getI64IntegerAttr(count));
}

static constexpr StringLiteral
    kReplicas = HloGpuDialect::ReplicaCountAttrHelper::getNameStr(),
    kPartitions = HloGpuDialect::NumPartitionsAttrHelper::getNameStr();

LogicalResult hlogpu::inferDeviceCounts(ModuleOp module, DeviceCounts hints) {
  Evidence evidence;
  module.walk([&](CollectiveOpInterface op) { evidence.add(op); });
  auto getOnly = [](const std::set<int64_t> &counts) {
    return counts.empty() ? std::nullopt : std::optional(*counts.begin());
  };
  std::optional<int64_t> replicas = getOnly(evidence.replicas),
                         partitions = getOnly(evidence.partitions),
                         devices = getOnly(evidence.devices);
  // Passes can still work on such a module, though it cannot run.
  if (std::max({evidence.replicas.size(), evidence.partitions.size(),
                evidence.devices.size()}) > 1)
    return success();

  if (!partitions && !(devices && replicas))
    partitions = hints.partitions;
  if (!replicas && !partitions)
    replicas = hints.replicas;
  if (devices) {
    if (!replicas && (partitions || usesOnlyReplicaIds(module)))
      replicas = std::max<int64_t>(*devices / partitions.value_or(1), 1);
    partitions = std::max<int64_t>(*devices / replicas.value_or(1), 1);
  }

  for (CollectiveOpInterface permute : evidence.partialPermutes) {
    bool ofReplicas = getIdKind(permute) == IdKind::Replica;
    if (ofReplicas && !replicas)
      replicas = hints.replicas;
    if (!(ofReplicas ? replicas : partitions))
      return emitError(permute.getLoc())
             << "the module states no number of "
             << (ofReplicas ? "replicas" : "partitions")
             << ", and its collectives do not settle it; give "
             << (ofReplicas ? "--replicas, or replica_count"
                            : "--partitions, or num_partitions")
             << " in its header";
  }
  if (replicas > 1)
    setCount(module, kReplicas, *replicas);
  if (partitions > 1)
    setCount(module, kPartitions, *partitions);
  return success();
}

LogicalResult hlogpu::setDeviceCounts(ModuleOp module, DeviceCounts counts,
                                      StringRef origin) {
  auto request = [&](StringRef name, int64_t count, int64_t stated,
                     StringRef flag, StringRef what) -> LogicalResult {
    if (count == stated)
      return success();
    if (module->hasAttr(name)) {
      FailureOr<func::FuncOp> entry = getEntry(module);
      return failed(entry) ? failure()
                           : emitError(entry->getLoc(), flag)
                                 << " asks for " << count << " " << what
                                 << ", but the program has " << stated;
    }
    setCount(module, name, count);
    return verify(module);
  };
  if (counts.partitions &&
      failed(request(kPartitions, *counts.partitions, getPartitionCount(module),
                     "--partitions", "partitions")))
    return failure();
  int64_t replicas = getReplicaCount(module);
  if (!counts.replicas ||
      counts.replicas == replicas * getPartitionCount(module))
    return success();
  return request(kReplicas, *counts.replicas, replicas, origin, "replicas");
}

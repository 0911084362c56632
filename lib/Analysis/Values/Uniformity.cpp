//===- Uniformity.cpp - Values across devices -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Values/Uniformity.h"

#include "HloGpu/Analysis/Values/IntegerBounds.h"
#include "HloGpu/Dialect/Collectives.h"
#include "HloGpu/Dialect/Folding.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// The most values that are looked at for one that may be uniform.
static constexpr size_t kMaxSources = 256;
/// How many ops back the evaluation of a value looks.
static constexpr int kMaxDepth = 32;

//===----------------------------------------------------------------------===//
// Groups
//===----------------------------------------------------------------------===//

static DeviceGroups getIdGroups(CollectiveOpInterface op) {
  DeviceGroups groups;
  for (auto group : op.getGroups().getAsRange<DenseI64ArrayAttr>())
    groups.emplace_back(group.asArrayRef().begin(), group.asArrayRef().end());
  if (groups.empty() && !isa<CollectivePermuteOp>(op))
    llvm::append_range(groups.emplace_back(), llvm::seq(getNumIds(op)));
  return groups;
}

/// Makes `copies` copies of each group. Id `i` of copy `c` is the device
/// `i * idStride + c * copyStride`.
static DeviceGroups replicate(const DeviceGroups &groups, uint32_t idStride,
                              uint32_t copies, uint32_t copyStride) {
  DeviceGroups devices;
  for (uint32_t copy = 0; copy < copies; ++copy)
    for (const std::vector<uint32_t> &group : groups)
      for (uint32_t &id : devices.emplace_back(group))
        id = id * idStride + copy * copyStride;
  return devices;
}

DeviceGroups hlogpu::getDeviceGroups(CollectiveOpInterface op) {
  uint32_t replicas = getReplicaCount(op), partitions = getPartitionCount(op);
  DeviceGroups groups = getIdGroups(op);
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
  DeviceGroups devices;
  for (const std::vector<uint32_t> &group : groups) {
    devices.emplace_back();
    for (uint32_t replica : group)
      llvm::append_range(devices.back(), llvm::seq(replica * partitions,
                                                   (replica + 1) * partitions));
  }
  return devices;
}

//===----------------------------------------------------------------------===//
// Values that follow from a device's ids
//===----------------------------------------------------------------------===//

/// Returns what a loop passes unchanged to `value`, or else `value`.
static Value skipCarries(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  auto loop = argument ? dyn_cast<WhileOp>(argument.getOwner()->getParentOp())
                       : nullptr;
  if (!loop)
    return value;
  unsigned number = argument.getArgNumber();
  bool changes = number < loop.getNumResults() &&
                 getReturnedValues(loop.getBody())[number] !=
                     loop.getBody().getArgument(number);
  return changes ? value : skipCarries(loop.getInputs()[number]);
}

/// Returns the element that `op` takes from a constant vector at `start`.
static std::optional<APInt> lookUp(DynamicSliceOp op, const APInt &start) {
  DenseElementsAttr table = getConstant(skipCarries(op.getOperand()));
  if (!table || table.getType().getRank() != 1 || getNumElements(op) != 1)
    return std::nullopt;
  int64_t index =
      clampStart(start, getElementType(op.getStarts()[0]), table.size() - 1);
  return table.getValues<APInt>()[index];
}

namespace {

/// Evaluates integers on all devices, each value once.
class DeviceEvaluator {
public:
  /// Returns what `evaluateOnDevices` does.
  SmallVector<APInt> evaluate(Value value, int depth = 0);

private:
  SmallVector<APInt> compute(OpResult value, int depth);

  DenseMap<Value, SmallVector<APInt>> known;
};

} // namespace

SmallVector<APInt> DeviceEvaluator::evaluate(Value value, int depth) {
  auto result = dyn_cast<OpResult>(skipCarries(value));
  if (!result || depth == kMaxDepth || !isArray(result.getType()) ||
      !getElementType(result).isInteger())
    return {};
  if (auto found = known.find(result); found != known.end())
    return found->second;
  SmallVector<APInt> values = compute(result, depth);
  return known[result] = std::move(values);
}

SmallVector<APInt> DeviceEvaluator::compute(OpResult value, int depth) {
  Operation *op = value.getOwner();
  int64_t partitions = getPartitionCount(op),
          devices = getReplicaCount(op) * partitions;
  if (SplatElementsAttr splat = getSplat(value))
    return SmallVector<APInt>(devices, splat.getSplatValue<APInt>());
  if (isa<BroadcastOp, ReshapeOp>(op))
    return evaluate(op->getOperand(0), depth + 1);
  if (isa<ReplicaIdOp, PartitionIdOp>(op))
    return llvm::map_to_vector(llvm::seq(devices), [&](int64_t device) {
      return APInt(32, isa<ReplicaIdOp>(op) ? device / partitions
                                            : device % partitions);
    });

  auto slice = dyn_cast<DynamicSliceOp>(op);
  if (slice ? slice.getStarts().empty() : !isElementwise(op))
    return {};
  SmallVector<SmallVector<APInt>> operands;
  for (Value operand : slice ? slice.getStarts() : op->getOperands())
    if (operands.emplace_back(evaluate(operand, depth + 1)).empty())
      return {};
  SmallVector<APInt> results;
  for (int64_t device : llvm::seq(devices)) {
    auto own = llvm::map_to_vector(
        operands, [&](ArrayRef<APInt> all) { return all[device]; });
    std::optional<APInt> result =
        slice ? lookUp(slice, own[0]) : foldScalar(op, own);
    if (!result)
      return {};
    results.push_back(*result);
  }
  return results;
}

SmallVector<APInt> hlogpu::evaluateOnDevices(Value value) {
  return DeviceEvaluator().evaluate(value);
}

/// Returns whether the devices' `values` are known, and alike in each group.
static bool followsGroups(ArrayRef<APInt> values, const DeviceGroups &groups) {
  return !values.empty() && llvm::all_of(groups, [&](ArrayRef<uint32_t> group) {
    return llvm::all_of(group, [&](uint32_t device) {
      return values[device] == values[group.front()];
    });
  });
}

bool hlogpu::isUniform(Value value, CollectiveOpInterface model) {
  DeviceGroups groups = getDeviceGroups(model);
  DeviceEvaluator evaluator;
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t i = 0; i < sources.size(); ++i) {
    Operation *op = sources[i].getDefiningOp();
    auto argument = dyn_cast<BlockArgument>(sources[i]);
    auto loop = argument ? dyn_cast<WhileOp>(argument.getOwner()->getParentOp())
                         : nullptr;
    if (i == kMaxSources)
      return false;
    if (followsGroups(evaluator.evaluate(sources[i]), groups))
      continue;
    if (loop) {
      sources.insert(loop.getInputs()[argument.getArgNumber()]);
      if (argument.getArgNumber() < loop.getNumResults())
        sources.insert(
            getReturnedValues(loop.getBody())[argument.getArgNumber()]);
    } else if (isa_and_present<IndexedOpInterface, ConstantOp>(op) &&
               !isa<UninitializedOp>(op)) {
      sources.insert_range(op->getOperands());
    } else {
      auto shared = dyn_cast_if_present<CollectiveOpInterface>(op);
      if (!isa_and_present<AllReduceOp, AllGatherOp>(op) ||
          shared.getGroups() != model.getGroups() ||
          getIdKind(shared) != getIdKind(model))
        return false;
    }
  }
  return true;
}

//===- CollectiveOps.cpp - Ops that span devices --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/HloGpuOps.h"

#include "HloGpu/Dialect/Collectives.h"
#include "HloGpu/Dialect/Program.h"
#include "Verification.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns whether the module around `op` states its devices. If it does not,
/// they may be chosen when the program is run.
static bool hasDeviceCounts(Operation *op) {
  auto module = op->getParentOfType<ModuleOp>();
  auto *dialect = cast<HloGpuDialect>(op->getDialect());
  return module &&
         (dialect->getReplicaCountAttrHelper().isAttrPresent(module) ||
          dialect->getNumPartitionsAttrHelper().isAttrPresent(module));
}

/// Checks that one `done` in the start's block is all that reads its results.
/// There may be none, since any pass may erase a `done` that is dead.
static LogicalResult verifyStart(Operation *op) {
  for (OpResult result : op->getResults()) {
    SmallVector<Operation *, 1> readers;
    for (OpOperand &use : result.getUses())
      if (!isControlUse(use))
        readers.push_back(use.getOwner());
    if (readers.empty())
      continue;
    if (readers.size() != 1 || !isa<DoneOp>(readers.front()) ||
        readers.front()->getBlock() != op->getBlock())
      return op->emitOpError()
             << "result " << result.getResultNumber()
             << " of a start must be read only by one 'hlogpu.done' in its "
                "block";
  }
  return success();
}

/// Checks what all collectives have in common.
static LogicalResult verifyCollective(CollectiveOpInterface op) {
  Reporter error(op);
  if (failed(verifyInputs(error, op->getOperands())) ||
      failed(verifyCount(error, "results", op->getNumResults(),
                         op->getNumOperands())) ||
      failed(verifyRange(error, "'channel'", op.getChannelId().value_or(0), 0,
                         INT64_MAX)))
    return failure();
  if (op.getUseGlobalDeviceIds() && isa<AllToAllOp, CollectivePermuteOp>(op))
    return error("cannot have 'global_ids'");
  if (op.getUseGlobalDeviceIds() && !op.getChannelId())
    return error("needs a channel to have 'global_ids'");
  return op.getStart() ? verifyStart(op) : success();
}

/// Checks that the groups hold each id once.
static LogicalResult verifyGroups(CollectiveOpInterface op) {
  Reporter error(op);
  SmallVector<int64_t> ids;
  for (auto group : op.getGroups().getAsRange<DenseI64ArrayAttr>()) {
    if (group.empty())
      return error("has an empty group");
    llvm::append_range(ids, group.asArrayRef());
  }
  int64_t count = ids.size();
  if (count > 0 && hasDeviceCounts(op) &&
      failed(verifyCount(error, "ids in the groups", count, getNumIds(op))))
    return failure();
  SmallVector<bool> seen(count);
  for (int64_t id : ids) {
    if (failed(verifyRange(error, "id", id, 0, count - 1)))
      return failure();
    if (std::exchange(seen[id], true))
      return error("lists id ", id, " twice");
  }
  return success();
}

/// Returns how many devices a group has, if that is known.
static std::optional<int64_t> getKnownGroupSize(CollectiveOpInterface op) {
  bool isListed =
      !op.getGroups().empty() && getIdKind(op) != IdKind::WholeReplica;
  return isListed || hasDeviceCounts(op) ? getGroupSize(op) : std::nullopt;
}

/// Checks a collective that cuts each of `wholes` along `dimension` into a part
/// for each device of a group.
static LogicalResult verifySplit(CollectiveOpInterface op, ValueRange wholes,
                                 int64_t dimension) {
  Reporter error(op);
  if (failed(verifyCollective(op)) || failed(verifyGroups(op)))
    return failure();
  ArrayAttr groups = op.getGroups();
  for (auto group : groups.getAsRange<DenseI64ArrayAttr>())
    if (failed(verifyCount(error, "ids in a group", group.size(),
                           cast<DenseI64ArrayAttr>(groups[0]).size())))
      return failure();
  int64_t parts = getKnownGroupSize(op).value_or(1);
  for (Value whole : wholes) {
    ArrayRef<int64_t> shape = getShape(whole);
    if (failed(verifyDimension(error, "'along'", dimension, shape.size())) ||
        failed(verifyDivisible(error, "a dimension", shape[dimension], parts)))
      return failure();
  }
  return success();
}

/// Like `verifySplit`, and checks that `parts` have the parts' types.
static LogicalResult verifyParts(CollectiveOpInterface op, ValueRange wholes,
                                 ValueRange parts, int64_t dimension) {
  if (failed(verifySplit(op, wholes, dimension)))
    return failure();
  Reporter error(op);
  std::optional<int64_t> count = getKnownGroupSize(op);
  for (auto [whole, part] : llvm::zip_equal(wholes, parts)) {
    SmallVector<int64_t> shape(getShape(whole));
    int64_t &size = shape[dimension];
    // Where the module does not say, the first part shows the group's size.
    if (!count && size > 0 && getShape(part).size() == shape.size()) {
      int64_t partSize = std::max<int64_t>(getShape(part)[dimension], 1);
      count = size % partSize == 0 ? size / partSize : 1;
    }
    if (failed(verifyDivisible(error, "a dimension", size, count.value_or(1))))
      return failure();
    size /= count.value_or(1);
    if (failed(verifyType(error, "a device's part", part.getType(),
                          getTensorType(whole).clone(shape))))
      return failure();
  }
  return success();
}

static LogicalResult verifySameTypes(Operation *op) {
  for (auto [input, result] :
       llvm::zip_equal(op->getOperands(), op->getResults()))
    if (failed(verifyType(op, "a result", result.getType(), input.getType())))
      return failure();
  return success();
}

/// Checks that `body` combines the elements of each input of its op.
static LogicalResult verifyReducer(Region &body) {
  Operation *op = body.getParentOp();
  Value first = op->getOperand(0);
  for (Value input : op->getOperands())
    if (failed(verifyType(op, "element type of an input", getElementType(input),
                          getElementType(first))))
      return failure();
  return verifyCombiner(body, "body", first);
}

LogicalResult AllReduceOp::verify() {
  return failure(failed(verifyCollective(*this)) ||
                 failed(verifyGroups(*this)) || failed(verifySameTypes(*this)));
}

LogicalResult AllReduceOp::verifyRegions() { return verifyReducer(getBody()); }

LogicalResult ReduceScatterOp::verify() {
  return verifyParts(*this, getInputs(), getResults(), getDimension());
}

LogicalResult ReduceScatterOp::verifyRegions() {
  return verifyReducer(getBody());
}

LogicalResult AllGatherOp::verify() {
  return verifyParts(*this, getResults(), getInputs(), getDimension());
}

LogicalResult AllToAllOp::verify() {
  return failure(failed(verifySplit(*this, getInputs(), getDimension())) ||
                 failed(verifySameTypes(*this)));
}

LogicalResult CollectivePermuteOp::verify() {
  if (failed(verifyCollective(*this)) || failed(verifySameTypes(*this)))
    return failure();
  Reporter error(*this);
  int64_t numIds = hasDeviceCounts(*this) ? getNumIds(*this) : INT32_MAX;
  llvm::DenseSet<int64_t> sources, targets;
  for (auto pair : getGroups().getAsRange<DenseI64ArrayAttr>()) {
    if (failed(verifyCount(error, "ids in a pair", pair.size(), 2)) ||
        failed(verifyRange(error, "source", pair[0], 0, numIds - 1)) ||
        failed(verifyRange(error, "target", pair[1], 0, numIds - 1)))
      return failure();
    if (!sources.insert(pair[0]).second)
      return error("sends from id ", pair[0], " twice");
    if (!targets.insert(pair[1]).second)
      return error("sends to id ", pair[1], " twice");
  }
  return success();
}

LogicalResult DoneOp::verify() {
  auto start = getInputs().empty()
                   ? CollectiveOpInterface()
                   : getOperand(0).getDefiningOp<CollectiveOpInterface>();
  if (!start || !start.getStart() ||
      !llvm::equal(getInputs(), start->getResults()))
    return emitOpError("must take all the results of one start, in order");
  return success();
}

static Type getDeviceIdType(MLIRContext *context) {
  return RankedTensorType::get(
      {}, IntegerType::get(context, 32, IntegerType::Unsigned));
}

LogicalResult ReplicaIdOp::inferReturnTypes(MLIRContext *context,
                                            std::optional<Location>, Adaptor,
                                            SmallVectorImpl<Type> &types) {
  types.push_back(getDeviceIdType(context));
  return success();
}

LogicalResult PartitionIdOp::inferReturnTypes(MLIRContext *context,
                                              std::optional<Location>, Adaptor,
                                              SmallVectorImpl<Type> &types) {
  types.push_back(getDeviceIdType(context));
  return success();
}

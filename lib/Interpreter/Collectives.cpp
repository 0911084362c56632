//===- Collectives.cpp - Exchanges between devices ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Collectives.h"

#include "ScalarFunction.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::interpreter;

/// Devices that exchange arrays, in the order of their ranks.
using Group = SmallVector<Evaluator *>;

//===----------------------------------------------------------------------===//
// Groups
//===----------------------------------------------------------------------===//

namespace {
/// What the ids of a collective stand for.
enum class Ids { Replicas, Partitions, WholeReplicas, Devices };
} // namespace

static Ids getIds(CollectiveOpInterface op) {
  if (!op.getChannelId())
    return Ids::Replicas;
  if (isa<AllToAllOp, CollectivePermuteOp>(op))
    return Ids::Partitions;
  return op.getUseGlobalDeviceIds() ? Ids::Devices : Ids::WholeReplicas;
}

/// Returns the id of `evaluator`, and how many ids there are.
static std::pair<int64_t, int64_t> getId(const Evaluator &evaluator, Ids ids) {
  const World &world = evaluator.getWorld();
  DeviceId device = evaluator.getDevice();
  if (ids == Ids::Partitions)
    return {device.partition, world.numPartitions};
  if (ids == Ids::Devices)
    return {world.getNumber(device), world.numReplicas * world.numPartitions};
  return {device.replica, world.numReplicas};
}

/// Returns the devices that `id` stands for, as seen from `evaluator`.
static SmallVector<DeviceId> getDevices(const Evaluator &evaluator, Ids ids,
                                        int64_t id) {
  DeviceId self = evaluator.getDevice();
  if (ids == Ids::Replicas)
    return {{id, self.partition}};
  if (ids == Ids::Partitions)
    return {{self.replica, id}};
  if (ids == Ids::Devices)
    return {evaluator.getWorld().getDevice(id)};
  SmallVector<DeviceId> devices;
  for (int64_t partition = 0; partition < evaluator.getWorld().numPartitions;
       ++partition)
    devices.push_back({id, partition});
  return devices;
}

/// Returns the group of the collective at which `evaluator` has paused. All ids
/// take part in a permute.
static FailureOr<Group> getGroup(const Evaluator &evaluator,
                                 MutableArrayRef<Evaluator> evaluators) {
  CollectiveOpInterface op = evaluator.getCollective();
  auto [self, count] = getId(evaluator, getIds(op));
  bool hasAll = op.getGroups().empty() || isa<CollectivePermuteOp>(op);
  SmallVector<int64_t> members;
  if (hasAll)
    members = llvm::to_vector(llvm::seq(count));
  for (auto attribute : op.getGroups().getAsRange<DenseI64ArrayAttr>()) {
    ArrayRef<int64_t> ids = attribute;
    if (int64_t highest = *llvm::max_element(ids); highest >= count)
      return op->emitOpError()
             << "names id " << highest << ", but the run has only " << count;
    if (!hasAll && llvm::is_contained(ids, self))
      members.assign(ids);
  }
  if (members.empty())
    return op->emitOpError() << "has no group for id " << self;

  Group group;
  for (int64_t id : members)
    for (DeviceId device : getDevices(evaluator, getIds(op), id))
      group.push_back(&evaluators[evaluator.getWorld().getNumber(device)]);
  return group;
}

//===----------------------------------------------------------------------===//
// Exchanges
//===----------------------------------------------------------------------===//

namespace {
/// The exchange of one operand within a group. Arrays are listed by rank.
struct Exchange {
  ArrayRef<Tensor> sent;
  /// These start as zeros.
  ArrayRef<Tensor> received;
  Evaluator &leader;

  int64_t size() const { return sent.size(); }
};
} // namespace

/// Returns a view of part `number` of `tensor`, if parts have the shape `part`
/// and follow each other along `dimension`.
static View getPartView(const Tensor &tensor, ArrayRef<int64_t> part,
                        int64_t dimension, int64_t number) {
  View view = View::of(tensor.getShape());
  view.offset = number * part[dimension] * view.strides[dimension];
  return view;
}

/// Checks that a part for each device makes up `whole`. The verifier cannot,
/// where the module leaves the number of devices open.
static LogicalResult checkParts(Operation *op, const Exchange &x,
                                ArrayRef<int64_t> whole, ArrayRef<int64_t> part,
                                int64_t dimension) {
  if (part[dimension] * x.size() != whole[dimension])
    return op->emitOpError()
           << "cannot make a dimension of size " << whole[dimension] << " from "
           << x.size() << " parts of size " << part[dimension];
  return success();
}

/// Combines the arrays into `total`, in the order of the ranks.
static LogicalResult combine(Region &region, const Exchange &x,
                             const Tensor &total) {
  ScalarFunction body(region, x.leader);
  total.assign(x.sent.front());
  for (const Tensor &array : x.sent.drop_front())
    for (int64_t i = 0; i < total.size(); ++i)
      body.combine(total, i, array, i);
  return body.getStatus();
}

static LogicalResult exchange(AllReduceOp op, const Exchange &x) {
  if (failed(combine(op.getBody(), x, x.received.front())))
    return failure();
  for (const Tensor &result : x.received.drop_front())
    result.assign(x.received.front());
  return success();
}

static LogicalResult exchange(ReduceScatterOp op, const Exchange &x) {
  ArrayRef<int64_t> whole = x.sent[0].getShape(),
                    part = x.received[0].getShape();
  FailureOr<Tensor> total =
      Tensor::allocate(op.getLoc(), x.sent[0].getFormat(), whole);
  if (failed(total) ||
      failed(checkParts(op, x, whole, part, op.getDimension())) ||
      failed(combine(op.getBody(), x, *total)))
    return failure();
  for (int64_t rank = 0; rank < x.size(); ++rank)
    copyBox(part, *total, getPartView(*total, part, op.getDimension(), rank),
            x.received[rank], View::of(part));
  return success();
}

static LogicalResult exchange(AllGatherOp op, const Exchange &x) {
  ArrayRef<int64_t> whole = x.received[0].getShape(),
                    part = x.sent[0].getShape();
  if (failed(checkParts(op, x, whole, part, op.getDimension())))
    return failure();
  for (const Tensor &result : x.received)
    for (int64_t rank = 0; rank < x.size(); ++rank)
      copyBox(part, x.sent[rank], View::of(part), result,
              getPartView(result, part, op.getDimension(), rank));
  return success();
}

static LogicalResult exchange(AllToAllOp op, const Exchange &x) {
  int64_t along = op.getDimension();
  Indices part(x.sent[0].getShape());
  part[along] /= x.size();
  if (failed(checkParts(op, x, x.sent[0].getShape(), part, along)))
    return failure();
  for (int64_t from = 0; from < x.size(); ++from)
    for (int64_t to = 0; to < x.size(); ++to)
      copyBox(part, x.sent[from], getPartView(x.sent[from], part, along, to),
              x.received[to], getPartView(x.received[to], part, along, from));
  return success();
}

static LogicalResult exchange(CollectivePermuteOp op, const Exchange &x) {
  for (auto pair : op.getGroups().getAsRange<DenseI64ArrayAttr>())
    x.received[pair[1]].assign(x.sent[pair[0]]);
  return success();
}

/// Carries out `op`, at which all of `group` have paused.
static LogicalResult complete(Operation *op, const Group &group) {
  std::vector<std::vector<Tensor>> results(group.size());
  for (OpResult value : op->getResults()) {
    SmallVector<Tensor> sent, received;
    for (size_t rank = 0; rank < group.size(); ++rank) {
      FailureOr<Tensor> result = Tensor::allocate(value);
      if (failed(result))
        return failure();
      sent.push_back(group[rank]->getValues()[value.getResultNumber()]);
      received.push_back(*result);
      results[rank].push_back(*result);
    }
    Exchange x{sent, received, *group.front()};
    if (failed(llvm::TypeSwitch<Operation *, LogicalResult>(op)
                   .Case<AllGatherOp, AllReduceOp, AllToAllOp,
                         CollectivePermuteOp, ReduceScatterOp>(
                       [&](auto typed) { return exchange(typed, x); })
                   .Default([](Operation *other) {
                     return other->emitOpError("cannot be interpreted");
                   })))
      return failure();
  }
  for (auto [evaluator, received] : llvm::zip_equal(group, results))
    evaluator->receive(std::move(received));
  return success();
}

//===----------------------------------------------------------------------===//
// Taking turns
//===----------------------------------------------------------------------===//

static LogicalResult reportDeadlock(const Evaluator &waiting,
                                    const Evaluator &absent) {
  const World &world = waiting.getWorld();
  InFlightDiagnostic error = waiting.getCollective()->emitOpError();
  error << "never completes: device " << world.getNumber(waiting.getDevice())
        << " waits for device " << world.getNumber(absent.getDevice());
  if (!absent.getCollective())
    return error << ", which has finished";
  error << ", which is at another collective";
  error.attachNote(absent.getCollective()->getLoc()) << "the other collective";
  return error;
}

LogicalResult interpreter::runTogether(MutableArrayRef<Evaluator> evaluators) {
  for (;;) {
    for (Evaluator &evaluator : evaluators)
      if (failed(evaluator.run()))
        return failure();

    bool progressed = false;
    const Evaluator *waiting = nullptr, *absent = nullptr;
    for (Evaluator &evaluator : evaluators) {
      CollectiveOpInterface op = evaluator.getCollective();
      if (!op)
        continue;
      FailureOr<Group> group = getGroup(evaluator, evaluators);
      if (failed(group))
        return failure();
      auto *late = llvm::find_if(
          *group, [&](Evaluator *peer) { return peer->getCollective() != op; });
      if (late != group->end()) {
        waiting = &evaluator;
        absent = *late;
        continue;
      }
      if (failed(complete(op, *group)))
        return failure();
      progressed = true;
    }
    if (!progressed)
      return waiting ? reportDeadlock(*waiting, *absent) : success();
  }
}

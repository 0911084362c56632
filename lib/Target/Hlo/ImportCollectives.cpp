//===- ImportCollectives.cpp - Import of collectives ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Opcodes.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::hlo;

/// Builds a collective with `attributes` and the fields that all have.
template <typename Op, typename... Attributes>
static Op startCollective(Site &site, TypeRange types, ValueRange inputs,
                          Attributes... attributes) {
  FieldReader &fields = site.fields;
  const Field *groups = std::is_same_v<Op, CollectivePermuteOp>
                            ? fields.require("source_target_pairs")
                            : fields.take("replica_groups");
  std::optional<int64_t> channel = fields.getOptionalInteger("channel_id");
  // Layouts are ignored; only a reducing collective records the constraint.
  fields.take("constrain_layout");
  return site.start<Op>(types, inputs, attributes...,
                        groups ? groups->groups : site.builder.getArrayAttr({}),
                        channel ? site.builder.getI64IntegerAttr(*channel)
                                : IntegerAttr(),
                        fields.getBool("use_global_device_ids"));
}

static Node *finishCollective(Site &site, Operation *op) {
  return failed(site.finish(op)) ? nullptr : site.wrap(op->getResults());
}

static Node *importAllReduce(Site &site) {
  ReducerImporter reducer(site, "to_apply", 1);
  SmallVector<Value> inputs = reducer.convert(site.arrays);
  auto op = startCollective<AllReduceOp>(
      site, TypeRange(inputs), inputs, site.fields.getBool("constrain_layout"));
  return op ? reducer.finish(op.getBody()) : nullptr;
}

static Node *importReduceScatter(Site &site) {
  ReducerImporter reducer(site, "to_apply", 1);
  SmallVector<Value> inputs = reducer.convert(site.arrays);
  SmallVector<Type> types = site.requireTypes();
  if (site.hasFailed())
    return nullptr;
  for (auto [type, input] : llvm::zip(types, inputs))
    type = cast<RankedTensorType>(type).clone(getElementType(input));
  int64_t dimension = site.fields.getDimension();
  auto op = startCollective<ReduceScatterOp>(
      site, types, inputs, dimension, site.fields.getBool("constrain_layout"));
  return op ? reducer.finish(op.getBody()) : nullptr;
}

static Node *importAllGather(Site &site) {
  SmallVector<Type> types = site.requireTypes();
  return finishCollective(
      site, startCollective<AllGatherOp>(site, types, site.arrays,
                                         site.fields.getDimension()));
}

/// Returns how many devices take part in each exchange of an all-to-all with
/// the site's fields, unless the module leaves that open.
static std::optional<int64_t> getExchangeSize(Site &site) {
  const Field *field = site.instruction.find("replica_groups");
  if (field && !field->groups.empty())
    return cast<DenseI64ArrayAttr>(field->groups[0]).size();
  auto count = site.importer.getModule()->getAttrOfType<IntegerAttr>(
      site.instruction.find("channel_id")
          ? HloGpuDialect::NumPartitionsAttrHelper::getNameStr()
          : HloGpuDialect::ReplicaCountAttrHelper::getNameStr());
  return count ? std::optional(count.getInt()) : std::nullopt;
}

/// Returns what `stack` has at `index` along its first dimension.
static Value unstack(Site &site, Value stack, int64_t index) {
  SmallVector<int64_t> limits(getShape(stack));
  SmallVector<int64_t> starts(limits.size(), 0), strides(limits.size(), 1);
  starts.front() = index;
  limits.front() = index + 1;
  return site.reshape(
      site.build<SliceOp>(stack.getType(), stack, starts, limits, strides),
      getShape(stack).drop_front());
}

/// Without `dimensions`, operand i goes to device i. That is an exchange of the
/// operands' stack along a new first dimension.
static Node *importTupleAllToAll(Site &site) {
  RankedTensorType type = getTensorType(site.arrays[0]);
  if (!llvm::all_equal(TypeRange(site.arrays)))
    return site.error("the operands must have one shape");
  SmallVector<int64_t> shape = {1};
  llvm::append_range(shape, type.getShape());
  SmallVector<Value> parts = llvm::map_to_vector(
      site.arrays, [&](Value array) { return site.reshape(array, shape); });
  Value stack = site.build<ConcatenateOp>(type, parts, int64_t(0));
  if (!stack)
    return nullptr;
  auto exchange =
      startCollective<AllToAllOp>(site, stack.getType(), stack, int64_t(0));
  if (failed(site.finish(exchange)))
    return nullptr;
  if (getExchangeSize(site).value_or(parts.size()) != std::ssize(parts))
    return site.error("expected an operand for each device of a group");
  for (auto [index, part] : llvm::enumerate(parts))
    part = unstack(site, exchange.getResult(0), index);
  return site.wrap(parts);
}

static Node *importAllToAll(Site &site) {
  if (!site.instruction.find("dimensions"))
    return importTupleAllToAll(site);
  return finishCollective(site, startCollective<AllToAllOp>(
                                    site, TypeRange(site.arrays), site.arrays,
                                    site.fields.getDimension()));
}

/// As above, for an `index` that is a scalar of the program.
static Value unstack(Site &site, Value stack, Value index) {
  if (!index)
    return {};
  SmallVector<int64_t> sizes(getShape(stack));
  SmallVector<Value> starts(sizes.size(), site.zeros(index.getType()));
  starts.front() = index;
  sizes.front() = 1;
  return site.reshape(
      site.build<DynamicSliceOp>(stack.getType(), stack, starts, sizes),
      getShape(stack).drop_front());
}

/// Each device sends its array to all of its group, and keeps what the root
/// sent. Unlike an all-gather's, an all-to-all's ids mean what these do.
static Node *importCollectiveBroadcast(Site &site) {
  // The root is the group's first device, unless the last operand names it.
  Value roots;
  if (site.fields.getBool("has_dynamic_root")) {
    roots = site.arrays.pop_back_val();
    int64_t count = site.arrays.size();
    if (count == 0 ||
        roots.getType() !=
            RankedTensorType::get({count}, site.builder.getI32Type()))
      return site.error(
          "expected arrays, and then a vector of s32 with a root for each");
  }
  std::optional<int64_t> size = getExchangeSize(site);
  if (!size)
    return site.error("expected replica_groups, or a number of devices in the "
                      "module's header");
  SmallVector<Value> stacks;
  for (Value array : site.arrays) {
    SmallVector<int64_t> shape = {*size};
    llvm::append_range(shape, getShape(array));
    stacks.push_back(site.build<BroadcastOp>(
        getTensorType(array).clone(shape), array,
        llvm::to_vector(llvm::seq<int64_t>(1, shape.size()))));
  }
  auto exchange =
      startCollective<AllToAllOp>(site, TypeRange(stacks), stacks, int64_t(0));
  if (failed(site.finish(exchange)))
    return nullptr;
  return site.wrap(
      llvm::map_to_vector(exchange.getResults(), [&](OpResult stack) {
        return roots ? unstack(site, stack,
                               unstack(site, roots, stack.getResultNumber()))
                     : unstack(site, stack, 0);
      }));
}

static Node *importCollectivePermute(Site &site) {
  if (site.instruction.find("slice_sizes"))
    return site.error("the form that updates in place is not supported");
  return finishCollective(site, startCollective<CollectivePermuteOp>(
                                    site, TypeRange(site.arrays), site.arrays));
}

template <typename Op>
static Node *importDeviceId(Site &site) {
  Type id = site.builder.getIntegerType(32, /*isSigned=*/false);
  return site.emit<Op>(RankedTensorType::get({}, id));
}

void hlo::addCollectiveOpcodes(OpcodeTable &table) {
  table["all-reduce"] = {importAllReduce, 1, Opcode::kMany};
  table["reduce-scatter"] = {importReduceScatter, 1, Opcode::kMany};
  table["all-gather"] = {importAllGather, 1, Opcode::kMany};
  table["all-to-all"] = {importAllToAll, 1, Opcode::kMany};
  table["collective-broadcast"] = {importCollectiveBroadcast, 1, Opcode::kMany};
  table["collective-permute"] = {importCollectivePermute, 1, Opcode::kMany};
  table["replica-id"] = {importDeviceId<ReplicaIdOp>, 0, 0};
  table["partition-id"] = {importDeviceId<PartitionIdOp>, 0, 0};
}

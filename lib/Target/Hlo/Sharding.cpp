//===- Sharding.cpp - Programs that span devices --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sharding.h"

#include "Limits.h"
#include "Site.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::hlo;

bool hlo::isShardEntry(StringRef target) {
  return target == "xla.sdy.GlobalToLocalShape" ||
         target == "SPMDFullToShardShape";
}

bool hlo::isShardExit(StringRef target) {
  return target == "xla.sdy.LocalToGlobalShape" ||
         target == "SPMDShardToFullShape";
}

static StringRef getText(const Instruction &instruction, StringRef field) {
  const Field *found = instruction.find(field);
  return found ? found->text : StringRef();
}

//===----------------------------------------------------------------------===//
// Counting devices
//===----------------------------------------------------------------------===//

/// Returns the product of the numbers that end the items of `[x=2, y=4]` or
/// `[2,4]`, where that list comes after `prefix` in `text`. 1 if it does not.
static int64_t multiplyListAfter(StringRef text, StringRef prefix) {
  int64_t product = 1;
  for (StringRef item :
       llvm::split(text.split(prefix).second.split(']').first, ',')) {
    int64_t size = 1;
    if (!item.substr(item.rfind('=') + 1).trim().getAsInteger(10, size))
      product *= std::clamp<int64_t>(size, 1, kMaxDevices + 1);
    product = std::min(product, kMaxDevices + 1);
  }
  return product;
}

static int64_t countTiles(const Instruction &instruction) {
  return multiplyListAfter(getText(instruction, "sharding"), "devices=[");
}

static int64_t countMeshDevices(const Module &module) {
  int64_t count = 1;
  for (const Field &field : module.fields)
    for (StringRef mesh : llvm::split(field.text, "#sdy.mesh"))
      count = std::max(count, multiplyListAfter(mesh, "<["));
  return count;
}

/// Returns the fewest devices that the instruction's ids allow.
static int64_t countGroupedDevices(const Instruction &instruction) {
  int64_t highest = 0;
  for (const Field &field : instruction.fields)
    if (field.groups)
      for (auto group : field.groups.getAsRange<DenseI64ArrayAttr>())
        for (int64_t id : group.asArrayRef())
          highest = std::max(highest, std::min(id, kMaxDevices));
  return highest + 1;
}

/// Returns whether an annotation of Shardy names an axis of the mesh.
static bool namesMeshAxis(const Instruction &instruction) {
  StringRef text = getText(instruction, "frontend_attributes");
  return text.split("#sdy.sharding").second.contains("{\\\"");
}

static void refuseAutomaticPartitioning(Source &source, const Module &module) {
  // XLA's partitioner adds this to the name, and leaves the annotations behind.
  if (module.entry->name.contains("_spmd"))
    return;
  bool hasMesh = countMeshDevices(module) > 1;
  for (const Instruction &instruction : module.instructions)
    if (countTiles(instruction) > 1 || (hasMesh && namesMeshAxis(instruction)))
      return source.error(instruction.position,
                          instruction.opcode +
                              ": this sharding needs automatic partitioning, "
                              "which is not supported; use shard_map");
}

Partitioning::Partitioning(Source &source, const Module &module) {
  auto wraps = [&](const Instruction *instruction) {
    if (instruction->opcode == "call") {
      const Field *callee = instruction->find("to_apply");
      return callee && isWrapper(*callee->computations.front());
    }
    StringRef target = getText(*instruction, "custom_call_target").trim("\"'");
    return isShardEntry(target) || isShardExit(target);
  };
  for (const Computation &computation : module.computations)
    if (llvm::any_of(computation.instructions, wraps))
      wrappers.insert(&computation);
  if (wrappers.empty()) {
    refuseAutomaticPartitioning(source, module);
    return;
  }
  // JAX leaves `num_partitions` out of the header.
  int64_t count = countMeshDevices(module);
  for (const Instruction &instruction : module.instructions)
    count = std::max(
        {count, countTiles(instruction), countGroupedDevices(instruction)});
  deviceCount = count;
}

//===----------------------------------------------------------------------===//
// Cutting and joining
//===----------------------------------------------------------------------===//

/// Returns a text for each operand that says how it is spread over devices.
/// Shardy lists them on the call itself; GSPMD has one, on `annotated`.
static SmallVector<StringRef> getShardings(Site &site,
                                           const Instruction &annotated) {
  SmallVector<StringRef> shardings;
  StringRef list = getText(site.instruction, "frontend_attributes")
                       .split("#sdy.sharding_per_value<[")
                       .second;
  for (StringRef item : llvm::drop_begin(llvm::split(list, '<')))
    if (shardings.size() < site.operands.size())
      shardings.push_back(item.split('>').first);
  StringRef own = getText(annotated, "sharding");
  // Without an annotation, no two calls are known to agree.
  shardings.resize(site.operands.size(),
                   own.empty() ? StringRef(site.instruction.position, 1) : own);
  return shardings;
}

/// Returns the axes of the mesh along which a value in `sharding` is the sum of
/// what the devices hold.
static StringRef getUnreducedAxes(StringRef sharding) {
  return sharding.split("unreduced={").second.split('}').first;
}

/// Returns whether each device's `local` is all of a value of type `global`.
static bool isReplicated(Type local, Type global, StringRef sharding) {
  return local == global && getUnreducedAxes(sharding).empty();
}

/// Returns the declared type for each operand, or nothing after an error.
static SmallVector<Type> getTypePerOperand(Site &site) {
  SmallVector<Type> types = site.requireTypes();
  if (types.size() != site.operands.size() ||
      !llvm::all_of(site.operands, [](Node *node) { return node->array; })) {
    site.error("expected an array among the results for each operand");
    return {};
  }
  return types;
}

/// Returns whether the caller of the program can pass a shard of `type` in the
/// place of `whole`.
static bool canPassShard(Value whole, Type type) {
  auto argument = dyn_cast<BlockArgument>(whole);
  if (!argument || !argument.use_empty())
    return false;
  auto function = dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp());
  return function && function.isPublic() &&
         getElementType(whole) == cast<ShapedType>(type).getElementType();
}

Node *hlo::importShardEntry(Site &site) {
  SmallVector<Type> types = getTypePerOperand(site);
  if (types.empty())
    return site.wrap({});
  SmallVector<StringRef> shardings =
      getShardings(site, *site.instruction.operands.front().definition);
  SmallVector<Value> shards;
  for (auto [whole, type, sharding] :
       llvm::zip_equal(site.operands, types, shardings)) {
    Value array = whole->array;
    bool replicated = isReplicated(type, array.getType(), sharding);
    if (whole->sharding.empty() && !replicated && !whole->usedWhole &&
        canPassShard(array, type)) {
      array.setType(type);
      whole->sharding = sharding;
    }
    whole->usedWhole = whole->sharding.empty();
    bool fits = whole->usedWhole
                    ? replicated
                    : array.getType() == type && whole->sharding == sharding;
    if (!fits)
      return site.error("operand " + Twine(shards.size()) +
                        " of this shard_map would have to be resharded, which "
                        "needs automatic partitioning");
    shards.push_back(array);
  }
  return site.wrap(shards);
}

Node *hlo::importShardExit(Site &site) {
  SmallVector<Type> types = getTypePerOperand(site);
  if (types.empty())
    return site.wrap({});
  SmallVector<Node *> wholes;
  for (auto [shard, type, sharding] : llvm::zip_equal(
           site.operands, types, getShardings(site, site.instruction))) {
    bool replicated = isReplicated(shard->array.getType(), type, sharding);
    wholes.push_back(site.importer.makeNode(
        {.array = shard->array, .sharding = replicated ? "" : sharding}));
  }
  return site.shape->isTuple() ? site.importer.makeTuple(wholes)
                               : wholes.front();
}

Node *hlo::importAnnotation(Site &site) {
  Node *operand = site.operands[0];
  StringRef wanted = getText(site.instruction, "frontend_attributes");
  StringRef unreduced = getUnreducedAxes(operand->sharding);
  if (!unreduced.empty() && wanted.contains("#sdy.sharding") &&
      getUnreducedAxes(wanted) != unreduced)
    return site.error("summing an unreduced array outside a shard_map needs "
                      "automatic partitioning; use psum within one");
  return operand;
}

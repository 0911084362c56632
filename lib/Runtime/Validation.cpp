//===- Validation.cpp - Checks an executable's consistency ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "HloGpu/Runtime/Executable.h"

#include <algorithm>
#include <map>
#include <set>

namespace mlir::hlogpu::runtime {
namespace {

/// CUDA's limits on a launch, which are the same on all supported chips.
constexpr uint32_t maxBlocks = INT32_MAX, maxThreads = 1024;
constexpr size_t maxArgumentBytes = 32764;
constexpr uint64_t maxDevices = 1 << 20;

enum class Access { Read, Write };

class Validator {
public:
  explicit Validator(const Executable &executable) : executable(executable) {}

  Status checkSignature() const {
    uint64_t numDevices = uint64_t{executable.replicas} * executable.partitions;
    HLOGPU_TRY(require(numDevices >= 1 && numDevices <= maxDevices,
                       "impossible number of devices"));
    for (const ArrayType &type : executable.parameters)
      HLOGPU_TRY(
          require(type.isValid(), "a parameter has an impossible shape"));
    const std::vector<uint32_t> &donated = executable.donated;
    HLOGPU_TRY(require(
        std::ranges::adjacent_find(donated, std::greater_equal()) ==
                donated.end() &&
            (donated.empty() || donated.back() < executable.parameters.size()),
        "the donated parameters are out of order or out of range"));
    for (const auto &[type, parameter] : executable.results) {
      HLOGPU_TRY(require(type.isValid(), "a result has an impossible shape"));
      HLOGPU_TRY(require(
          !parameter || (isDonated(*parameter) &&
                         executable.parameters[*parameter].getByteSize() >=
                             type.getByteSize()),
          "a result is in a parameter that is too small or not donated"));
    }
    return {};
  }

  Status checkBlock(std::span<const Step> steps) {
    if (depth > maxStepDepth && !steps.empty())
      return Status::error("loops and branches nest too deeply");
    ++depth;
    size_t pendingOutside = pending.size();
    for (const Step &step : steps) {
      Status status = std::visit(
          [&](const auto &action) { return check(action); }, step.action);
      // Naming only the innermost step keeps the message short.
      if (!status.ok())
        return std::exchange(hasNamedStep, true)
                   ? status
                   : status.within("step '", step.name, "'");
    }
    --depth;
    return require(pending.size() == pendingOutside,
                   "a started collective is never waited for");
  }

private:
  bool isDonated(uint32_t parameter) const {
    return std::ranges::binary_search(executable.donated, parameter);
  }

  /// Returns nothing if there is no such allocation.
  std::optional<uint64_t> getAllocationSize(const Buffer &buffer) const {
    size_t index = buffer.index;
    switch (buffer.space) {
    case Buffer::Space::Parameter:
      if (index < executable.parameters.size())
        return executable.parameters[index].getByteSize();
      break;
    case Buffer::Space::Result:
      if (index < executable.results.size() &&
          !executable.results[index].parameter)
        return executable.results[index].type.getByteSize();
      break;
    case Buffer::Space::Constant:
      if (index < executable.constants.size())
        return executable.constants[index].size();
      break;
    case Buffer::Space::Arena:
      if (index == 0)
        return executable.arenaBytes;
      break;
    }
    return std::nullopt;
  }

  Status checkBuffer(const Buffer &buffer, Access access) const {
    std::optional<uint64_t> size = getAllocationSize(buffer);
    HLOGPU_TRY(require(size.has_value(), "a buffer names no allocation"));
    if (buffer.offset > *size || buffer.size > *size - buffer.offset)
      return Status::error("a buffer of ", buffer.size, " bytes at offset ",
                           buffer.offset, " leaves its allocation of ", *size);
    bool isReadOnly =
        buffer.space == Buffer::Space::Constant ||
        (buffer.space == Buffer::Space::Parameter && !isDonated(buffer.index));
    return require(access == Access::Read || !isReadOnly || buffer.size == 0,
                   "it writes a constant, or a parameter that is not donated");
  }

  /// Checks that `buffer` is exactly an array of the given type.
  Status checkArray(const Buffer &buffer, const ArrayType &type,
                    Access access) const {
    HLOGPU_TRY(checkBuffer(buffer, access));
    return checkHolds(buffer, type);
  }

  Status check(const LaunchStep &step) const {
    HLOGPU_TRY(require(step.kernel < executable.kernels.size(),
                       "there is no such kernel"));
    HLOGPU_TRY(require(step.blocks <= maxBlocks && step.threads >= 1 &&
                           step.threads <= maxThreads,
                       "the grid or the block is beyond CUDA's limits"));
    size_t size = step.arguments.size();
    HLOGPU_TRY(require(step.indirect ? size > 0 : size <= maxArgumentBytes,
                       "the argument block has an impossible size"));
    for (const auto &[position, buffer, written] : step.pointers) {
      HLOGPU_TRY(require(position % 8 == 0 && size_t{position} + 8 <= size,
                         "a pointer is misplaced in the argument block"));
      HLOGPU_TRY(checkBuffer(buffer, written ? Access::Write : Access::Read));
    }
    return {};
  }

  Status check(const CopyStep &step) const {
    HLOGPU_TRY(checkBuffer(step.source, Access::Read));
    HLOGPU_TRY(checkBuffer(step.target, Access::Write));
    return require(step.source.size == step.target.size &&
                       !overlap(step.source, step.target),
                   "a copy's buffers overlap, or differ in size");
  }

  Status check(const DeviceIdStep &step) const {
    return checkArray(step.target, {ElementType::U32, {}}, Access::Write);
  }

  Status check(const LibraryStep &step) const {
    // The effects are computed from sizes that must be known to be sound.
    HLOGPU_TRY(
        std::visit([](const auto &call) { return call.validate(); }, step));
    CallEffects effects = getEffects(step);
    for (const Buffer &buffer : effects.reads)
      HLOGPU_TRY(checkBuffer(buffer, Access::Read));
    for (const Buffer &buffer : effects.writes)
      HLOGPU_TRY(checkBuffer(buffer, Access::Write));
    return checkBuffer(effects.destroyed, Access::Write);
  }

  Status check(const CustomCallStep &step) const {
    for (const auto &[type, buffer] : step.operands)
      HLOGPU_TRY(checkArray(buffer, type, Access::Read));
    for (const auto &[type, buffer] : step.results)
      HLOGPU_TRY(checkArray(buffer, type, Access::Write));
    return {};
  }

  Status checkGroups(const CollectiveStep &step) const {
    bool isPermute = step.kind == CollectiveStep::Kind::Permute;
    std::set<uint32_t> members, targets;
    for (const std::vector<uint32_t> &group : step.groups) {
      HLOGPU_TRY(require(isPermute ? group.size() == 2 : !group.empty(),
                         "a group has an impossible size"));
      for (size_t i = 0; i < group.size(); ++i) {
        std::set<uint32_t> &seen = isPermute && i == 1 ? targets : members;
        HLOGPU_TRY(require(group[i] < executable.getNumDevices() &&
                               seen.insert(group[i]).second,
                           "a device is out of range, or listed twice"));
      }
    }
    return require(isPermute || members.size() == executable.getNumDevices(),
                   "a device is in no group");
  }

  /// Checks that the buffers are cut into whole elements among a group.
  static Status checkSizes(CollectiveStep::Kind kind,
                           const CollectiveStep::Transfer &transfer,
                           uint64_t groupSize) {
    using Kind = CollectiveStep::Kind;
    uint64_t sourceParts =
        kind == Kind::ReduceScatter || kind == Kind::AllToAll ? groupSize : 1;
    uint64_t targetParts =
        kind == Kind::AllGather || kind == Kind::AllToAll ? groupSize : 1;
    uint64_t part = transfer.source.size / sourceParts;
    return require(transfer.source.size % sourceParts == 0 &&
                       transfer.target.size % targetParts == 0 &&
                       transfer.target.size / targetParts == part &&
                       part % getByteWidth(transfer.type) == 0,
                   "a transfer's sizes do not fit its groups");
  }

  Status check(const CollectiveStep &step) {
    HLOGPU_TRY(checkGroups(step));
    std::set<uint64_t> groupSizes;
    for (const std::vector<uint32_t> &group : step.groups)
      groupSizes.insert(group.size());
    if (groupSizes.empty())
      groupSizes.insert(1);
    for (const CollectiveStep::Transfer &transfer : step.transfers) {
      HLOGPU_TRY(checkBuffer(transfer.source, Access::Read));
      HLOGPU_TRY(checkBuffer(transfer.target, Access::Write));
      if (step.kind == CollectiveStep::Kind::AllReduce ||
          step.kind == CollectiveStep::Kind::ReduceScatter)
        HLOGPU_TRY(checkLibraryType(transfer.type));
      for (uint64_t groupSize : groupSizes)
        HLOGPU_TRY(checkSizes(step.kind, transfer, groupSize));
    }
    return require(!step.ticket || pending.emplace(*step.ticket, depth).second,
                   "its ticket is already in use");
  }

  Status check(const WaitStep &step) {
    auto started = pending.find(step.ticket);
    HLOGPU_TRY(require(started != pending.end() && started->second == depth,
                       "no collective in its block has started that ticket"));
    pending.erase(started);
    return {};
  }

  Status check(const LoopStep &step) {
    if (!step.tripCount)
      HLOGPU_TRY(
          checkArray(step.predicate, {ElementType::Pred, {}}, Access::Read));
    HLOGPU_TRY(checkBlock(step.condition));
    return checkBlock(step.body);
  }

  Status check(const BranchStep &step) {
    bool isPred = step.selector.size == 1;
    HLOGPU_TRY(checkArray(step.selector,
                          {isPred ? ElementType::Pred : ElementType::S32, {}},
                          Access::Read));
    HLOGPU_TRY(
        require(isPred ? step.branches.size() == 2 : !step.branches.empty(),
                "the number of branches does not fit the selector"));
    for (const std::vector<Step> &branch : step.branches)
      HLOGPU_TRY(checkBlock(branch));
    return {};
  }

  const Executable &executable;
  /// The tickets in use, each with the depth of the block that started it.
  std::map<uint32_t, unsigned> pending;
  unsigned depth = 0;
  bool hasNamedStep = false;
};

} // namespace

Status validate(const Executable &executable) {
  Validator validator(executable);
  HLOGPU_TRY(validator.checkSignature().within("invalid executable"));
  return validator.checkBlock(executable.steps).within("invalid executable");
}

} // namespace mlir::hlogpu::runtime

//===- Steps.h - What an executable asks of a device ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Steps run in order. Only a started collective overlaps the steps after it.
// Executables store the numbers of the enumerators here.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_RUNTIME_STEPS_H
#define HLOGPU_RUNTIME_STEPS_H

#include "HloGpu/Runtime/Array.h"
#include "HloGpu/Runtime/LibraryCalls.h"
#include "HloGpu/Runtime/Status.h"

#include <functional>
#include <optional>
#include <span>
#include <variant>

namespace mlir::hlogpu::runtime {

/// Runs a kernel on a one-dimensional grid.
struct LaunchStep {
  /// An 8-byte slot of the argument block that holds a buffer's address.
  struct Pointer {
    uint32_t position = 0;
    Buffer buffer;
    /// Whether the kernel may store to the buffer.
    bool written = false;
  };

  /// An index into `Executable::kernels`.
  uint32_t kernel = 0;
  uint32_t blocks = 1;
  uint32_t threads = 1;
  uint32_t dynamicSharedBytes = 0;
  /// The kernel's parameters, each at its natural alignment.
  std::vector<std::byte> arguments;
  std::vector<Pointer> pointers;
  /// Whether the argument block is too large to pass. It then lives in device
  /// memory, and the kernel's one parameter is its address.
  bool indirect = false;
};

/// Copies between two buffers of one size that do not overlap.
struct CopyStep {
  Buffer source;
  Buffer target;
};

/// Writes the running replica's or partition's number, as a u32.
struct DeviceIdStep {
  bool partition = false;
  Buffer target;
};

/// Calls a function that the user registered.
struct CustomCallStep {
  struct Argument {
    ArrayType type;
    Buffer buffer;
  };

  std::string target;
  std::string config;
  std::vector<Argument> operands, results;
};

/// Exchanges arrays among devices. Device `r * partitions + p` runs partition
/// `p` of replica `r`. Arrays are joined and cut along their major dimension.
struct CollectiveStep {
  enum class Kind : uint8_t {
    AllReduce,
    AllGather,
    ReduceScatter,
    AllToAll,
    Permute
  };
  /// On pred, `Min` is "and" and `Max` is "or". Both propagate NaN.
  enum class Reduction : uint8_t { Sum, Product, Min, Max };

  /// An all-reduce may have one buffer as source and target.
  struct Transfer {
    ElementType type = ElementType::F32;
    Buffer source, target;
  };

  Kind kind = Kind::AllReduce;
  Reduction reduction = Reduction::Sum;
  /// Lists of devices, in rank order, that hold each device once. `Permute`
  /// has (source, target) pairs here, and gives zeros where nothing arrives.
  std::vector<std::vector<uint32_t>> groups;
  std::vector<Transfer> transfers;
  /// If set, the step only starts the exchange, and the buffers are in use
  /// until the `WaitStep` with this number.
  std::optional<uint32_t> ticket;
};

/// Waits for a started collective.
struct WaitStep {
  uint32_t ticket = 0;
};

struct Step;

/// Runs `condition`, and then `body` if `predicate` is true, until it is not.
struct LoopStep {
  /// If set, `body` runs this often, and `condition` and `predicate` are
  /// unused.
  std::optional<uint64_t> tripCount;
  std::vector<Step> condition;
  Buffer predicate;
  std::vector<Step> body;
};

/// Runs one branch. A one-byte selector is a pred: true picks the first branch
/// and false the second. Otherwise it is an s32, and picks the last branch when
/// it is out of range.
struct BranchStep {
  Buffer selector;
  std::vector<std::vector<Step>> branches;
};

struct Step {
  /// The name of the instruction that the step came from, for messages.
  std::string name;
  std::variant<LaunchStep, CopyStep, DeviceIdStep, LibraryStep, CustomCallStep,
               CollectiveStep, WaitStep, LoopStep, BranchStep>
      action;
  /// For reports: the bytes that the action reads, plus those that it writes.
  /// Without it, the action may touch all of its buffers.
  std::optional<uint64_t> trafficBytes;
};

/// Calls `visit` on each step, and then on those nested in it, until it fails.
Status walkSteps(std::span<const Step> steps,
                 const std::function<Status(const Step &)> &visit);

/// As `walkSteps`, but only for the steps whose action is an `Action`. A
/// failure names its step.
template <typename Action, typename Visitor>
Status walkActions(std::span<const Step> steps, Visitor visit) {
  return walkSteps(steps, [&](const Step &step) {
    const auto *action = std::get_if<Action>(&step.action);
    return action ? visit(*action).within("step '", step.name, "'") : Status();
  });
}

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_RUNTIME_STEPS_H

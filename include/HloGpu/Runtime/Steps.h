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
#include "HloGpu/Runtime/Status.h"

#include <functional>
#include <optional>
#include <span>
#include <variant>

namespace mlir::hlogpu::runtime {

/// A range of bytes in one of a run's allocations.
struct Buffer {
  enum class Space : uint8_t { Parameter, Result, Constant, Arena };

  Space space = Space::Arena;
  /// Which parameter, result or constant; 0 in the arena.
  uint32_t index = 0;
  uint64_t offset = 0;
  uint64_t size = 0;

  bool operator==(const Buffer &) const = default;
};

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

/// A batch of matrices. Strides count elements.
struct Matrix {
  Buffer buffer;
  int64_t batchStride = 0;
  /// The distance between rows, or between columns if `columnMajor`. The other
  /// dimension is contiguous.
  int64_t leadingStride = 0;
  bool columnMajor = false;
};

/// `result = lhs * rhs + bias + addend`, where `lhs` is m by k and `rhs` is k
/// by n, rounded once. Narrow floats accumulate in f32.
struct MatmulStep {
  int64_t batch = 1, m = 0, n = 0, k = 0;
  ElementType operandType = ElementType::F32;
  ElementType resultType = ElementType::F32;
  Matrix lhs, rhs;
  /// Always row-major.
  Matrix result;
  /// n elements of the result's type, added to every row.
  std::optional<Buffer> bias;
  /// Laid out like the result, and possibly the same buffer.
  std::optional<Buffer> addend;
  bool allowTf32 = false;
};

/// An unnormalised Fourier transform over the minor dimensions.
struct FftStep {
  enum class Kind : uint8_t { Forward, Inverse, RealForward, RealInverse };

  Kind kind = Kind::Forward;
  bool doublePrecision = false;
  int64_t batch = 1;
  /// One to three lengths, as the real side of a real transform has them.
  std::vector<int64_t> lengths;
  /// `RealInverse` may overwrite its source, which must be the spectrum of a
  /// real array: each term that has its mirror image there is its conjugate.
  Buffer source;
  Buffer target;
};

/// Overwrites each row-major m by n matrix `b` with the `x` that solves
/// `op(a) * x = b`, or `x * op(a) = b` unless `leftSide`.
struct TriangularSolveStep {
  enum class Transpose : uint8_t { None, Transpose, Adjoint };

  ElementType type = ElementType::F32;
  int64_t batch = 1, m = 0, n = 0;
  bool leftSide = true, lower = true, unitDiagonal = false;
  Transpose transpose = Transpose::None;
  Buffer a, b;
};

/// Overwrites one triangle of each row-major n by n matrix with its Cholesky
/// factor, and leaves the other unspecified.
struct CholeskyStep {
  ElementType type = ElementType::F32;
  int64_t batch = 1, n = 0;
  bool lower = true;
  Buffer matrices;
  /// One s32 a matrix, which is 0 if the matrix is positive definite.
  Buffer info;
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
  std::variant<LaunchStep, CopyStep, DeviceIdStep, MatmulStep, FftStep,
               TriangularSolveStep, CholeskyStep, CustomCallStep,
               CollectiveStep, WaitStep, LoopStep, BranchStep>
      action;
  /// For reports: the bytes that the action reads, plus those that it writes.
  /// Without it, the action may touch all of its buffers.
  std::optional<uint64_t> trafficBytes;
};

/// These return the scratch space that a step is expected to take. Only a GPU's
/// libraries can tell for a transform, or for the factoring of a single matrix.
uint64_t estimateWorkspaceBytes(const FftStep &step);
uint64_t estimateWorkspaceBytes(const TriangularSolveStep &step);
uint64_t estimateWorkspaceBytes(const CholeskyStep &step);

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

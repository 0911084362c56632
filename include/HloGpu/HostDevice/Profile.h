//===- Profile.h - What kernels would cost on a GPU -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_HOSTDEVICE_PROFILE_H
#define HLOGPU_HOSTDEVICE_PROFILE_H

#include <array>
#include <cstdint>
#include <vector>

namespace mlir::hlogpu::runtime {

/// The unit in which global memory moves.
inline constexpr uint64_t kSectorBytes = 32;

/// The units of a multiprocessor that execute instructions, by the names that
/// Nsight Compute gives them.
enum class Pipe : uint8_t {
  /// Integer sums, logic, shifts, comparisons, minima and selections.
  Alu,
  /// f32 arithmetic, and integer products.
  Fma,
  Fp16,
  Fp64,
  /// Approximate functions, what is built on them, and conversions.
  Xu,
  /// Memory accesses and shuffles.
  Lsu,
  Tensor,
  /// Branches, calls, barriers and votes.
  Control,
  /// Moves and reads of parameters, which `ptxas` folds into their users.
  None,
};

inline constexpr std::array kPipeNames = {
    "alu", "fma", "fp16", "fp64", "xu", "lsu", "tensor", "control", "none"};

struct InstructionCounts {
  /// PTX instructions, indexed by `Pipe`.
  std::array<uint64_t, kPipeNames.size()> instructions = {};
  /// The issue slots that they take. Most take one, but `ptxas` expands some,
  /// such as a division.
  uint64_t operations = 0;
};

/// Sums over all launches of one kernel. A request is one execution of a memory
/// instruction by the lanes of one warp.
struct KernelProfile {
  struct Traffic {
    /// The distinct sectors and the distinct bytes of each request.
    uint64_t sectors = 0, bytes = 0;
  };

  uint64_t launches = 0;
  /// The most that any launch had.
  uint64_t blocks = 0, threads = 0, dynamicSharedBytes = 0;
  /// Global memory. Atomic updates count as stores.
  Traffic loads, stores;
  uint64_t sharedRequests = 0;
  /// The passes over shared memory that requests took beyond the least.
  uint64_t bankConflicts = 0;
  /// Over all threads.
  InstructionCounts executed;
  /// The operations again, counted once for the lanes of a warp that run them.
  uint64_t warpOperations = 0;
};

/// Indexed like `Executable::kernels`.
using Profile = std::vector<KernelProfile>;

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_HOSTDEVICE_PROFILE_H

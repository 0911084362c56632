//===- StandIn.h - Controls the stand-in for CUDA ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One shared library stands in for the driver, cuBLASLt, cuBLAS, cuSOLVER,
// cuFFT, cuDNN and NCCL. It records each call, enforces the documented
// contracts, and runs queued work in an awkward order, so that a missing wait
// gives a wrong result. It runs no cubin, and skips large arrays and 16-bit
// floats.
//
// A program that finds it on the loader's path sets it up with the variables
// named below, and exits with status 70 after a violation or a leak.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TEST_STANDIN_STANDIN_H
#define HLOGPU_TEST_STANDIN_STANDIN_H

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace mlir::hlogpu::stand_in {

struct Settings {
  /// STAND_IN_GPUS
  int numGpus = 1;
  /// STAND_IN_CAPABILITY
  int capability = 90;
  /// STAND_IN_DRIVER: the version of CUDA, such as 12040 for 12.4.
  int driverVersion = 13000;
  /// STAND_IN_MEMORY, in bytes for each GPU
  uint64_t memoryBytes = uint64_t{80} << 30;
  /// STAND_IN_FAIL: the number of the call that fails, from 1; 0 for none.
  size_t failingCall = 0;
  /// STAND_IN_TRACE: whether to print each call on standard error.
  bool trace = false;
  /// Whether no graph can be updated, as if a library had changed its kernels.
  bool refusesUpdates = false;
  /// STAND_IN_REFUSES_CAPTURES: whether each capture ends as invalidated.
  bool refusesCaptures = false;
  /// STAND_IN_LARGE_ARGUMENTS: whether a graph takes a kernel with more than
  /// 4 KiB of parameters.
  bool takesLargeArguments = false;
  /// Whether a product allocates on its stream, so that a capture of it has a
  /// node for that.
  bool allocatesInProducts = false;
  /// STAND_IN_FAST: work takes half the time if its call's trace holds this.
  std::string fastCall;
  /// STAND_IN_WRONG: a launch or a product spoils its result if its call's
  /// trace holds this.
  std::string wrongCall;
  /// STAND_IN_NO_PLANS: whether cuDNN and cuBLASLt propose no algorithm.
  bool hasNoPlans = false;
  /// Whether it is no violation to ask for a product that cuBLASLt lacks. A
  /// slow kernel would run it, so the compiler must make none.
  bool takesUnsupportedProducts = false;
  /// STAND_IN_FAULT: a kernel whose name holds this makes an illegal access, so
  /// that all later calls of the process fail.
  std::string faultingKernel;
  /// STAND_IN_CRASH: launching a kernel whose name holds this kills the
  /// process.
  std::string crashingKernel;
};

/// What has happened since the last `reset`.
struct History {
  /// Each call's name, with details after a space for some.
  std::vector<std::string> calls;
  /// The broken contracts, and the objects that are still alive.
  std::vector<std::string> complaints;
  /// The call that was made to fail, if it was reached.
  std::string failedCall;
  /// Whether that call only released something.
  bool failedInCleanup = false;
};

void reset(const Settings &settings = {});
History getHistory();

/// Makes any cubin that is the text `name` hold a kernel with that name, whose
/// parameters take `argumentBytes`, and which runs `body`.
void defineKernel(const std::string &name, size_t argumentBytes,
                  std::function<void(std::span<const std::byte>)> body);

/// Queues a user's work on a stream, as a custom call would.
void enqueueOnStream(void *stream, std::function<void()> work);

} // namespace mlir::hlogpu::stand_in

#endif // HLOGPU_TEST_STANDIN_STANDIN_H

//===- Harness.h - Runs steps on one host device ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TEST_UNIT_HOSTDEVICE_HARNESS_H
#define HLOGPU_TEST_UNIT_HOSTDEVICE_HARNESS_H

#include "HloGpu/HostDevice/HostDevice.h"

#include <gtest/gtest.h>

namespace mlir::hlogpu::runtime {

testing::AssertionResult succeeds(const Status &status);

/// Succeeds if `status` is a failure whose message holds `text`.
testing::AssertionResult failsWith(const Status &status, std::string_view text);

/// A kernel in PTX, and how to launch it.
struct TestKernel {
  /// The body of `k`. It starts with the thread's number in its block in `t`
  /// and in the grid in `id`, the block's in `bid`, and the global addresses
  /// `a`, `b`, ... It also has the registers `p0`, `h0`, `r0` and `d0` to `d9`.
  std::string body;
  uint32_t blocks = 1, threads = 1;
  /// Variables and other functions.
  std::string preamble = "";
  uint32_t dynamicSharedBytes = 0;
};

/// A device with buffers that the test makes.
class Harness {
public:
  explicit Harness(const HostOptions &options = {.check = true});
  explicit Harness(std::unique_ptr<Device> device)
      : device(std::move(device)) {}

  /// Returns a buffer that is not written yet.
  Buffer allocate(uint64_t size);

  template <typename T>
  Buffer upload(const std::vector<T> &values) {
    Buffer buffer = allocate(values.size() * sizeof(T));
    EXPECT_TRUE(succeeds(
        device->upload(bindings.resolve(buffer), values.data(), buffer.size)));
    return buffer;
  }

  template <typename T>
  std::vector<T> download(const Buffer &buffer) {
    std::vector<T> values(buffer.size / sizeof(T));
    EXPECT_TRUE(succeeds(device->download(
        values.data(), bindings.resolve(buffer), buffer.size)));
    return values;
  }

  /// Passes `read` and then `written` as the kernel's pointers.
  Status launch(const TestKernel &kernel, const std::vector<Buffer> &read,
                const std::vector<Buffer> &written);

  /// Launches `kernel` with the step's pointers filled in.
  Status launchWhole(Kernel kernel, LaunchStep step);

  template <typename Step>
  Status run(const Step &step) {
    return device->run(step, bindings);
  }

  std::unique_ptr<Device> device;
  Bindings bindings;
};

/// Returns `size` bytes of `buffer`, from `offset` on.
inline Buffer slice(Buffer buffer, uint64_t offset, uint64_t size) {
  buffer.offset += offset;
  buffer.size = size;
  return buffer;
}

/// Returns `function(0)`, `function(1)` and so on.
template <typename T, typename Function>
std::vector<T> tabulate(int count, Function function) {
  std::vector<T> values;
  for (int i = 0; i < count; ++i)
    values.push_back(function(i));
  return values;
}

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_TEST_UNIT_HOSTDEVICE_HARNESS_H

//===- Harness.cpp - Runs steps on one host device ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Harness.h"

#include <cstring>

namespace mlir::hlogpu::runtime {

testing::AssertionResult succeeds(const Status &status) {
  return status.ok() ? testing::AssertionSuccess()
                     : testing::AssertionFailure() << status.message();
}

testing::AssertionResult failsWith(const Status &status,
                                   std::string_view text) {
  if (status.ok())
    return testing::AssertionFailure() << "it succeeded";
  if (status.message().find(text) == std::string::npos)
    return testing::AssertionFailure() << "it said: " << status.message();
  return testing::AssertionSuccess();
}

Harness::Harness(const HostOptions &options)
    : device(std::move(createHostDevices(1, options)->front())) {}

Buffer Harness::allocate(uint64_t size) {
  bindings.parameters.push_back(*device->allocate(size));
  return {Buffer::Space::Parameter, uint32_t(bindings.parameters.size() - 1),
          /*offset=*/0, size};
}

Status Harness::launch(const TestKernel &kernel,
                       const std::vector<Buffer> &read,
                       const std::vector<Buffer> &written) {
  LaunchStep step = {.blocks = kernel.blocks,
                     .threads = kernel.threads,
                     .dynamicSharedBytes = kernel.dynamicSharedBytes};
  std::string parameters, loads;
  for (const std::vector<Buffer> *buffers : {&read, &written}) {
    for (const Buffer &buffer : *buffers) {
      uint32_t index = step.pointers.size();
      std::string name(1, 'a' + index);
      parameters +=
          (index == 0 ? ".param .u64 to_" : ", .param .u64 to_") + name;
      loads += ".reg .b64 " + name + "; ld.param.u64 " + name + ", [to_" +
               name + "];";
      step.pointers.push_back({8 * index, buffer, buffers == &written});
    }
  }
  step.arguments.resize(8 * step.pointers.size());
  std::string ptx = kernel.preamble + ".entry k(" + parameters + ") {" + loads +
                    R"(
    .reg .pred p<10>; .reg .b16 h<10>; .reg .b32 r<10>, t, id, bid; .reg .b64 d<10>;
    mov.u32 t, %tid.x; mov.u32 bid, %ctaid.x; mad.lo.u32 id, bid, %ntid.x, t;
    )" + kernel.body +
                    "}";
  return launchWhole({.name = "k", .ptx = ptx}, std::move(step));
}

Status Harness::launchWhole(Kernel kernel, LaunchStep step) {
  Executable executable = {.chip = "sm_90", .kernels = {std::move(kernel)}};
  std::vector<std::byte> arguments = step.arguments;
  for (const LaunchStep::Pointer &pointer : step.pointers) {
    DeviceAddress address = bindings.resolve(pointer.buffer);
    std::memcpy(&arguments[pointer.position], &address, sizeof(address));
  }
  if (step.indirect) {
    DeviceAddress table = bindings.resolve(upload(arguments));
    arguments.resize(sizeof(table));
    std::memcpy(arguments.data(), &table, sizeof(table));
  }
  HLOGPU_TRY_VALUE(kernels, device->load(executable));
  return kernels->launch(step, arguments, bindings);
}

} // namespace mlir::hlogpu::runtime

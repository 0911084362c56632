//===- Context.cpp - One GPU and its main stream --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"

#include "HloGpu/Runtime/Executor.h"

#include <charconv>

namespace mlir::hlogpu::runtime::cuda {

Result<GpuProperties> GpuProperties::query(const Driver &driver, int ordinal) {
  GpuProperties gpu;
  HLOGPU_TRY(driver.deviceGet(&gpu.device, ordinal));
  HLOGPU_TRY(driver.driverGetVersion(&gpu.driverVersion));
  char name[256] = {};
  HLOGPU_TRY(driver.deviceGetName(name, sizeof(name) - 1, gpu.device));
  gpu.name = name;
  for (auto [value, attribute] :
       {std::pair(&gpu.major, Driver::capabilityMajor),
        std::pair(&gpu.minor, Driver::capabilityMinor),
        std::pair(&gpu.l2CacheBytes, Driver::l2CacheSize),
        std::pair(&gpu.maxSharedBytes, Driver::maxSharedBytesOptIn)})
    HLOGPU_TRY(driver.deviceGetAttribute(value, attribute, gpu.device));
  return gpu;
}

std::string GpuProperties::getChip() const {
  return "sm_" + std::to_string(10 * major + minor);
}

bool GpuProperties::canRun(std::string_view chip) const {
  if (!chip.starts_with("sm_"))
    return false;
  int capability = 0;
  std::from_chars(chip.data() + 3, chip.data() + chip.size(), capability);
  // A cubin runs on the later chips of its generation, unless it uses the
  // features of one architecture.
  return capability / 10 == major &&
         (chip.ends_with('a') ? capability % 10 == minor
                              : capability % 10 <= minor);
}

Status Context::initialize() {
  Handle retained = nullptr;
  HLOGPU_TRY(driver.primaryCtxRetain(&retained, gpu.device));
  handle = retained;
  HLOGPU_TRY(activate());
  return stream.create(driver.streamCreate, driver.streamDestroy,
                       Driver::streamNonBlocking);
}

Status Context::redirect(Handle other, const std::function<Status()> &issue) {
  std::optional<Handle> before = std::exchange(borrowed, other);
  Status status = catchExceptions(issue);
  borrowed = before;
  return status;
}

Status Context::createEvent(Owned &event, unsigned flags) const {
  if (event.get())
    return {};
  return event.create(driver.eventCreate, driver.eventDestroy, flags);
}

Context::~Context() {
  if (!handle)
    return;
  stream = Owned();
  (void)driver.primaryCtxRelease(gpu.device);
}

Status Scratch::reserve(uint64_t size) {
  if (size <= capacity)
    return {};
  release();
  HLOGPU_TRY(context.driver.memAlloc(&address, size));
  capacity = size;
  return {};
}

void Scratch::release() {
  if (std::exchange(capacity, 0))
    (void)context.driver.memFree(address);
}

} // namespace mlir::hlogpu::runtime::cuda

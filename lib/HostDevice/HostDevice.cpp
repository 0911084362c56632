//===- HostDevice.cpp - A GPU played by the CPU ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/HostDevice/HostDevice.h"

#include "Collectives/Collectives.h"
#include "Launcher.h"
#include "Libraries/Libraries.h"

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;

namespace {

/// All work but a started collective has finished when a call returns.
class HostDevice : public Device {
public:
  HostDevice(std::unique_ptr<Transport> transport,
             std::shared_ptr<ProgramCache> programs, const HostOptions &options)
      : options(options), programs(std::move(programs)),
        memory(options.check, options.foreignMemory),
        mailbox(std::move(transport)), collectives(mailbox, memory) {
    if (mailbox.getRank() != 0)
      this->options.profile = nullptr;
    if (!options.customCalls)
      this->options.customCalls = &noCustomCalls;
  }

  std::string getDescription() const override { return "the host device"; }

  Result<DeviceAddress> allocate(uint64_t size) override {
    return memory.allocate(size);
  }
  Status deallocate(DeviceAddress address) override {
    return memory.deallocate(address);
  }

  Status upload(DeviceAddress target, const void *source,
                uint64_t size) override {
    HLOGPU_TRY_VALUE(to, memory.write(target, size, "the target"));
    std::copy_n(static_cast<const std::byte *>(source), size, to.data);
    return {};
  }
  Status download(void *target, DeviceAddress source, uint64_t size) override {
    HLOGPU_TRY_VALUE(from, memory.read(source, size, "a result"));
    std::copy_n(from.data, size, static_cast<std::byte *>(target));
    return {};
  }
  Status copy(DeviceAddress target, DeviceAddress source,
              uint64_t size) override;
  Status store(DeviceAddress target, uint32_t value) override {
    return upload(target, &value, sizeof(value));
  }
  Status synchronize() override { return {}; }

  Result<std::unique_ptr<LoadedKernels>>
  load(const Executable &executable) override {
    HLOGPU_TRY(options.customCalls->checkTargets(Platform::Host, executable));
    return std::make_unique<Launcher>(executable, *programs, memory, options);
  }

  Status run(const LibraryStep &step, const Bindings &bindings) override {
    return std::visit(
        [&](const auto &call) { return runCall(call, bindings, memory); },
        step);
  }
  Status run(const CustomCallStep &step, const Bindings &bindings) override;
  Status run(const CollectiveStep &step, const Bindings &bindings) override {
    return collectives.run(step, bindings);
  }
  Status run(const WaitStep &step, const Bindings &) override {
    return collectives.wait(step.ticket);
  }

  uint32_t getRank() const override { return mailbox.getRank(); }
  void finishRun() override { collectives.finishRun(); }
  void abandonCollectives() override { mailbox.abandon(); }

private:
  HostOptions options;
  CustomCallRegistry noCustomCalls;
  std::shared_ptr<ProgramCache> programs;
  Memory memory;
  Mailbox mailbox;
  Collectives collectives;
};

} // namespace

Status HostDevice::copy(DeviceAddress target, DeviceAddress source,
                        uint64_t size) {
  HLOGPU_TRY_VALUE(from, memory.read(source, size, "the source"));
  HLOGPU_TRY_VALUE(to, memory.write(target, size, "the target"));
  if (to.overlaps(from))
    return Status::error("the target of a copy overlaps its source");
  std::copy_n(from.data, size, to.data);
  return {};
}

Status HostDevice::run(const CustomCallStep &step, const Bindings &bindings) {
  for (const auto &[type, buffer] : step.operands)
    HLOGPU_TRY(memory.read(bindings.resolve(buffer), buffer.size, "an operand")
                   .status());
  for (const auto &[type, buffer] : step.results)
    HLOGPU_TRY(memory.write(bindings.resolve(buffer), buffer.size, "a result")
                   .status());
  return options.customCalls->call(Platform::Host, step, bindings);
}

static Status checkOptions(const HostOptions &options) {
  if (options.check && options.foreignMemory)
    return Status::error("the host device cannot check foreign memory");
  return {};
}

Result<std::vector<std::unique_ptr<Device>>>
mlir::hlogpu::runtime::createHostDevices(uint32_t count,
                                         const HostOptions &options) {
  // Each device writes to each other one, so memory grows with the square.
  constexpr uint32_t kMaxDevices = 4096;
  if (count > kMaxDevices)
    return Status::error("the program needs ", count,
                         " devices, but one process can have at most ",
                         kMaxDevices, " host devices");
  HLOGPU_TRY(checkOptions(options));
  auto programs = std::make_shared<ProgramCache>();
  std::vector<std::unique_ptr<Device>> devices;
  for (std::unique_ptr<Transport> &transport : createThreadTransports(count))
    devices.push_back(
        std::make_unique<HostDevice>(std::move(transport), programs, options));
  return devices;
}

Result<std::unique_ptr<Device>>
mlir::hlogpu::runtime::createHostDevice(std::unique_ptr<Transport> transport,
                                        const HostOptions &options) {
  HLOGPU_TRY(checkOptions(options));
  return std::make_unique<HostDevice>(
      std::move(transport), std::make_shared<ProgramCache>(), options);
}

//===- Report.cpp - What the compiler made of a program -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Target/Report.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>
#include <limits>

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::runtime;

namespace {

/// Adds steps to a report.
class Counter {
public:
  explicit Counter(Report &report) : report(report) {}

  void add(ArrayRef<Step> steps) {
    for (const Step &step : steps) {
      touchedBytes = step.trafficBytes;
      std::visit([&](const auto &action) { add(action); }, step.action);
    }
  }

private:
  void add(const LaunchStep &step) {
    SmallVector<Buffer> read, written;
    for (const LaunchStep::Pointer &pointer : step.pointers)
      (pointer.written ? written : read).push_back(pointer.buffer);
    addLaunch(read, written);
    ++report.kernels[step.kernel].launches;
    if (step.indirect)
      report.tempBytes += step.arguments.size();
  }

  void add(const LibraryStep &step) {
    CallEffects effects = getEffects(step);
    addLaunch(effects.reads, effects.writes);
  }

  void add(const CustomCallStep &step) {
    auto getBuffer = [](const CustomCallStep::Argument &argument) {
      return argument.buffer;
    };
    addLaunch(llvm::map_to_vector(step.operands, getBuffer),
              llvm::map_to_vector(step.results, getBuffer));
  }

  void add(const CollectiveStep &step) {
    SmallVector<Buffer> read, written;
    for (const CollectiveStep::Transfer &transfer : step.transfers) {
      read.push_back(transfer.source);
      written.push_back(transfer.target);
    }
    addLaunch(read, written);
    report.allReduces += step.kind == CollectiveStep::Kind::AllReduce;
  }

  void add(const LoopStep &step) {
    llvm::SaveAndRestore inside(isInLoop, true);
    llvm::SaveAndRestore repeated(
        runs, llvm::SaturatingMultiply(runs, step.tripCount.value_or(1)));
    add(step.condition);
    add(step.body);
  }

  void add(const BranchStep &step) {
    for (const std::vector<Step> &branch : step.branches)
      add(branch);
  }

  void add(const CopyStep &step) { addLaunch(step.source, step.target); }
  void add(const DeviceIdStep &step) { addLaunch({}, step.target); }
  void add(const WaitStep &) {}

  void addLaunch(ArrayRef<Buffer> read, ArrayRef<Buffer> written) {
    uint64_t bytes = sumDistinct(read) + sumDistinct(written);
    ++report.launches;
    if (!isInLoop)
      report.trafficBytes += bytes;
    report.executedLaunches =
        llvm::SaturatingAdd(report.executedLaunches, runs);
    report.executedTrafficBytes = llvm::SaturatingMultiplyAdd(
        runs, touchedBytes.value_or(bytes), report.executedTrafficBytes);
  }

  static uint64_t sumDistinct(ArrayRef<Buffer> buffers) {
    DenseSet<std::tuple<Buffer::Space, uint32_t, uint64_t, uint64_t>> seen;
    uint64_t bytes = 0;
    for (const Buffer &buffer : buffers)
      if (seen.insert({buffer.space, buffer.index, buffer.offset, buffer.size})
              .second)
        bytes += buffer.size;
    return bytes;
  }

  Report &report;
  // Of the step at hand.
  std::optional<uint64_t> touchedBytes;
  bool isInLoop = false;
  /// The product of the known trip counts around it.
  uint64_t runs = 1;
};

} // namespace

Report Report::count(const Executable &executable) {
  Report report;
  report.chip = executable.chip;
  report.tempBytes = executable.arenaBytes;
  report.workspaceBytes = executable.workspaceBytes;
  for (const runtime::Kernel &kernel : executable.kernels) {
    report.kernels.push_back({.name = kernel.name,
                              .registers = kernel.registers,
                              .sharedBytes = kernel.sharedBytes,
                              .spillBytes = kernel.spillBytes});
    report.spillBytes += kernel.spillBytes;
  }
  Counter(report).add(executable.steps);
  return report;
}

double hlogpu::clampForJson(double figure) {
  return std::fmin(figure, std::numeric_limits<double>::max());
}

void Report::writeJson(raw_ostream &os) const {
  llvm::json::OStream json(os, /*IndentSize=*/2);
  auto writeKernel = [&](const Kernel &kernel) {
    json.attribute("name", kernel.name);
    json.attribute("launches", kernel.launches);
    json.attribute("registers", kernel.registers);
    json.attribute("shared_bytes", kernel.sharedBytes);
    json.attribute("spill_bytes", kernel.spillBytes);
  };
  json.object([&] {
    json.attribute("chip", chip);
    json.attribute("launches", launches);
    json.attribute("executed_launches", executedLaunches);
    json.attribute("kernels", kernels.size());
    json.attribute("all_reduces", allReduces);
    json.attribute("temp_bytes", tempBytes);
    json.attribute("workspace_bytes", workspaceBytes);
    json.attribute("traffic_bytes", trafficBytes);
    json.attribute("executed_traffic_bytes", executedTrafficBytes);
    json.attribute("modelled_seconds", clampForJson(modelledSeconds));
    json.attribute("exposed_seconds", clampForJson(exposedSeconds));
    json.attribute("spill_bytes", spillBytes);
    json.attributeArray("kernel_details", [&] {
      for (const Kernel &kernel : kernels)
        json.object([&] { writeKernel(kernel); });
    });
  });
  os << '\n';
}

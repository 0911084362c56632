//===- Printing.cpp - What the tool tells its user ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Printing.h"

#include "HloGpu/Arrays/Compare.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::hlogpu;
using llvm::formatv;
using runtime::KernelProfile;

static std::string count(uint64_t number, StringRef one, StringRef many) {
  return formatv("{0} {1}", number, number == 1 ? one : many);
}

void hlogpu::printCompilation(raw_ostream &os, const Compilation &compilation) {
  const Report &report = compilation.report;
  os << "compiled '" << compilation.executable.name << "' for " << report.chip
     << ": " << count(report.executedLaunches, "launch", "launches") << ", "
     << count(report.kernels.size(), "kernel", "kernels");
  if (report.allReduces != 0)
    os << ", " << count(report.allReduces, "all-reduce", "all-reduces");
  os << formatv("\n  {0:N} bytes of traffic, {1:N} bytes of temporaries",
                report.executedTrafficBytes, report.tempBytes);
  if (report.modelledSeconds != 0)
    os << formatv(", {0:F1} us by the cost model",
                  report.modelledSeconds * 1e6);
  os << "\n";
}

void hlogpu::printResults(raw_ostream &os, const DeviceArrays &results) {
  for (auto [device, arrays] : llvm::enumerate(results)) {
    for (auto [index, array] : llvm::enumerate(arrays)) {
      os << "  ";
      if (results.size() > 1)
        os << "device " << device << ", ";
      os << "result " << index << ": " << runtime::summarize(array) << "\n";
    }
  }
}

/// Returns the share of the moved bytes that were used.
static double getSectorUse(const KernelProfile &kernel) {
  uint64_t sectors = kernel.loads.sectors + kernel.stores.sectors;
  return sectors == 0 ? 1
                      : double(kernel.loads.bytes + kernel.stores.bytes) /
                            double(sectors * runtime::kSectorBytes);
}

/// Returns the share of a multiprocessor's threads that blocks of the kernel
/// can fill, or nothing if `ptxas` has not counted its registers.
static std::optional<double> getOccupancy(const KernelProfile &profile,
                                          const runtime::Kernel &kernel,
                                          const Chip &chip) {
  if (kernel.registers == 0)
    return std::nullopt;
  // Each of four schedulers gives registers to its warps, 256 at a time.
  uint64_t warpRegisters = llvm::alignTo(kernel.registers * 32, 256);
  uint64_t warps = std::min<uint64_t>(chip.registersPerMultiprocessor / 4 /
                                          warpRegisters * 4,
                                      chip.threadsPerMultiprocessor / 32);
  uint64_t blockWarps = llvm::divideCeil(profile.threads, 32);
  uint64_t blocks = warps / blockWarps;

  // From sm_80 on, the driver keeps 1 KiB of each block's shared memory.
  uint64_t shared =
      llvm::alignTo(kernel.sharedBytes + profile.dynamicSharedBytes +
                        (chip.capability >= 80 ? 1024 : 0),
                    128);
  if (shared != 0)
    blocks = std::min(blocks, chip.sharedBytesPerMultiprocessor / shared);
  return double(blocks * blockWarps * 32) / chip.threadsPerMultiprocessor;
}

void hlogpu::printProfileTable(raw_ostream &os, const runtime::Profile &profile,
                               const runtime::Executable &executable,
                               const Chip &chip) {
  static constexpr char kRow[] =
      "{0,8} {1,14} {2,11} {3,12} {4,7} {5,9} {6,13} {7,9} {8,9}  {9}\n";
  os << formatv(kRow, "launches", "grid", "sectors", "bytes used", "use",
                "conflicts", "operations", "registers", "occupancy", "kernel");
  auto percent = [](double share) { return formatv("{0:P1}", share).str(); };
  for (auto [counts, kernel] : llvm::zip_equal(profile, executable.kernels)) {
    if (counts.launches == 0)
      continue;
    std::optional<double> occupancy = getOccupancy(counts, kernel, chip);
    os << formatv(kRow, counts.launches,
                  formatv("{0}x{1}", counts.blocks, counts.threads).str(),
                  counts.loads.sectors + counts.stores.sectors,
                  counts.loads.bytes + counts.stores.bytes,
                  percent(getSectorUse(counts)), counts.bankConflicts,
                  counts.executed.operations, kernel.registers,
                  occupancy ? percent(*occupancy) : "-", kernel.name);
  }

  os << "\nPTX instructions by pipe, over all threads:\n";
  auto printRow = [&](const auto &cells, StringRef name) {
    for (auto cell : cells)
      os << formatv("{0,11} ", cell);
    os << " " << name << "\n";
  };
  printRow(runtime::kPipeNames, "kernel");
  for (auto [counts, kernel] : llvm::zip_equal(profile, executable.kernels))
    if (counts.launches != 0)
      printRow(counts.executed.instructions, kernel.name);
}

static llvm::json::Object
describePipes(const runtime::InstructionCounts &counts) {
  llvm::json::Object pipes;
  for (auto [name, count] :
       llvm::zip_equal(runtime::kPipeNames, counts.instructions))
    pipes[name] = count;
  return pipes;
}

void hlogpu::printProfileJson(raw_ostream &os, const runtime::Profile &profile,
                              const runtime::Executable &executable,
                              const Chip &chip) {
  using llvm::json::Object;
  llvm::json::Array kernels;
  for (auto [counts, kernel] : llvm::zip_equal(profile, executable.kernels))
    if (counts.launches != 0)
      kernels.push_back(
          Object{{"name", kernel.name},
                 {"launches", counts.launches},
                 {"blocks", counts.blocks},
                 {"threads", counts.threads},
                 {"load_sectors", counts.loads.sectors},
                 {"load_bytes", counts.loads.bytes},
                 {"store_sectors", counts.stores.sectors},
                 {"store_bytes", counts.stores.bytes},
                 {"sector_use", getSectorUse(counts)},
                 {"shared_requests", counts.sharedRequests},
                 {"bank_conflicts", counts.bankConflicts},
                 {"operations", counts.executed.operations},
                 {"warp_operations", counts.warpOperations},
                 {"instructions", describePipes(counts.executed)},
                 {"registers", kernel.registers},
                 {"occupancy", getOccupancy(counts, kernel, chip)}});
  llvm::json::Value all =
      Object{{"chip", chip.name}, {"kernels", std::move(kernels)}};
  os << formatv("{0:2}\n", all);
}

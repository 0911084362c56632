//===- Profiler.cpp - Counts instructions, sectors and conflicts ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Profiler.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;

static constexpr uint64_t kBanks = 32, kBankBytes = 4;

Profiler::Profiler(const LaunchStep &step, KernelProfile &profile)
    : profile(profile) {
  ++profile.launches;
  profile.blocks = std::max<uint64_t>(profile.blocks, step.blocks);
  profile.threads = std::max<uint64_t>(profile.threads, step.threads);
  profile.dynamicSharedBytes =
      std::max<uint64_t>(profile.dynamicSharedBytes, step.dynamicSharedBytes);
}

void Profiler::enter(const BasicBlock &block, LaneMask lanes) {
  uint64_t threads = std::popcount(lanes);
  for (auto [sum, count] : llvm::zip_equal(profile.executed.instructions,
                                           block.counts.instructions))
    sum += threads * count;
  profile.executed.operations += threads * block.counts.operations;
  profile.warpOperations += block.counts.operations;
}

Status Profiler::observe(const Request &request) {
  if (request.site.kind == AccessSite::Kind::CopyEnd)
    return {};
  if (request.space == ptx::Space::Shared)
    countShared(request);
  else
    countGlobal(request,
                request.site.writes() ? profile.stores : profile.loads);
  return {};
}

/// Calls `visit(first, count)` for runs of the units of `unitBytes` that
/// `lanes` touch, so that no unit is seen twice.
template <typename Visitor>
static void visitUnits(const Request &request, LaneMask lanes,
                       uint64_t unitBytes, Visitor visit) {
  llvm::SmallVector<uint64_t, kWarpSize> addresses;
  forEachLane(lanes & request.lanes, [&](unsigned lane) {
    addresses.push_back(request.pointers[lane].address);
  });
  if (!llvm::is_sorted(addresses))
    std::ranges::sort(addresses);
  uint64_t seen = 0;
  for (uint64_t address : addresses) {
    uint64_t first = std::max(seen, address / unitBytes);
    seen = (address + request.size - 1) / unitBytes + 1;
    visit(first, seen - first);
  }
}

void Profiler::countGlobal(const Request &request,
                           KernelProfile::Traffic &traffic) {
  visitUnits(request, kAllLanes, /*unitBytes=*/1,
             [&](uint64_t, uint64_t count) { traffic.bytes += count; });
  visitUnits(request, kAllLanes, kSectorBytes,
             [&](uint64_t, uint64_t count) { traffic.sectors += count; });
}

/// A pass serves one word of each bank. Accesses of 8 bytes are served by half
/// warps, and those of 16 by quarters.
void Profiler::countShared(const Request &request) {
  ++profile.sharedRequests;
  unsigned lanesPerPass =
      kBanks * kBankBytes / std::max<uint64_t>(request.size, kBankBytes);
  for (unsigned lane = 0; lane < kWarpSize; lane += lanesPerPass) {
    std::array<uint64_t, kBanks> words = {};
    visitUnits(request, llvm::maskTrailingOnes<LaneMask>(lanesPerPass) << lane,
               kBankBytes, [&](uint64_t first, uint64_t count) {
                 for (uint64_t word = first; word < first + count; ++word)
                   ++words[word % kBanks];
               });
    profile.bankConflicts += std::max<uint64_t>(std::ranges::max(words), 1) - 1;
  }
}

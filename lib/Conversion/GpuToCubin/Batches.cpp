//===- Batches.cpp - Kernels that share a run of ptxas --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Batches.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>

using namespace mlir;

/// About how many lines a batch has. `ptxas` then spends a tenth of its time
/// on starting, and longer ones would leave cores idle.
static constexpr size_t kBatchLines = 6000;
/// What `ptxas` spends on each kernel, in lines.
static constexpr size_t kLinesPerKernel = 100;

static constexpr StringLiteral kEndOfHeader = "\n.address_size 64\n",
                               kEntry = ".visible .entry ";

/// Returns what `module` says outside its one kernel: its target, and dynamic
/// shared memory, which may be declared again. Returns nothing if it defines a
/// name that another module may use too. LLVM indents all within a kernel.
static std::optional<std::string> getSetting(StringRef module) {
  auto [header, body] = module.split(kEndOfHeader);
  std::string setting = header.str();
  size_t kernels = 0;
  for (StringRef line : llvm::split(body, '\n')) {
    if (line.starts_with(kEntry))
      ++kernels;
    else if (line.starts_with(".extern .shared "))
      setting += line;
    else if (line.starts_with("\t.file") ||
             (line.starts_with(".") && !line.starts_with(".maxntid")))
      return std::nullopt;
  }
  return kernels == 1 ? std::optional(setting) : std::nullopt;
}

SmallVector<SmallVector<size_t>>
hlogpu::formBatches(ArrayRef<StringRef> modules) {
  struct Batch {
    SmallVector<size_t> members;
    size_t lines = 0;
  };
  auto isLonger = [](const Batch &lhs, const Batch &rhs) {
    return std::tie(rhs.lines, lhs.members) < std::tie(lhs.lines, rhs.members);
  };

  SmallVector<Batch> batches;
  std::map<std::string, SmallVector<Batch>> bySetting;
  size_t allLines = 0;
  for (auto [number, module] : llvm::enumerate(modules)) {
    size_t lines = module.count('\n') + kLinesPerKernel;
    std::optional<std::string> setting = getSetting(module);
    (setting ? bySetting[*setting] : batches).push_back({{number}, lines});
    allLines += lines;
  }

  // An even number of equal batches keeps even two cores busy to the end.
  size_t numBatches = 2 * llvm::divideCeil(allLines, 2 * kBatchLines);
  for (SmallVector<Batch> &kernels : llvm::make_second_range(bySetting)) {
    size_t lines = llvm::sum_of(
        llvm::map_range(kernels, [](Batch &kernel) { return kernel.lines; }));
    SmallVector<Batch> shared(std::min<size_t>(
        llvm::divideCeil(numBatches * lines, allLines), kernels.size()));
    llvm::sort(kernels, isLonger);
    for (const Batch &kernel : kernels) {
      Batch &shortest = *llvm::max_element(shared, isLonger);
      shortest.members.append(kernel.members);
      shortest.lines += kernel.lines;
    }
    batches.append(shared);
  }
  llvm::sort(batches, isLonger);
  return llvm::map_to_vector(batches,
                             [](const Batch &batch) { return batch.members; });
}

std::string hlogpu::joinModules(ArrayRef<StringRef> batch) {
  std::string joined = batch.front().str();
  for (StringRef module : batch.drop_front())
    joined += module.split(kEndOfHeader).second;
  return joined;
}

StringRef hlogpu::getEntryName(StringRef module) {
  return module.split(kEntry).second.split('(').first;
}

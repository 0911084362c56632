//===- Donations.cpp - Pairs donated parameters with results --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Assignment.h"
#include "HloGpu/Analysis/Memory/Lifetimes.h"
#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

/// Chooses only pairs that cost no copy.
class DonationPairer {
public:
  explicit DonationPairer(func::FuncOp entry)
      : entry(entry), graph(entry.front()),
        lifetimes(graph, graph.getBlockOrder()) {}

  void run();

private:
  const Lifetimes::Chain &getChain(StorageId storage) const {
    return lifetimes.getChains()[lifetimes.getChainOf(storage)];
  }
  bool tryToPair(const Lifetimes::Chain &donor, OutputId result);
  bool pairWithAncestor(OutputId result);
  void pairWithDeadParameters(MutableArrayRef<OutputId> results);

  func::FuncOp entry;
  StepGraph graph;
  Lifetimes lifetimes;
  /// The result of each argument that has found one.
  DenseMap<unsigned, OutputId> pairs;
};

} // namespace

static bool isUnpaired(func::FuncOp entry, unsigned argument) {
  return isDonated(entry, argument) && !getAliasedResult(entry, argument);
}

bool DonationPairer::tryToPair(const Lifetimes::Chain &donor, OutputId result) {
  auto parameter =
      dyn_cast_if_present<BlockArgument>(graph.getStorages()[donor.head].value);
  if (!parameter || donor.output < entry.getNumResults())
    return false;
  return pairs.try_emplace(parameter.getArgNumber(), result).second;
}

/// Pairs `result` with the parameter that it is an update of.
bool DonationPairer::pairWithAncestor(OutputId result) {
  const Lifetimes::Chain &chain = getChain(graph.getOutputs()[result].final);
  return tryToPair(chain, result) ||
         llvm::any_of(graph.getStorages()[chain.head].sources,
                      [&](const StepGraph::Source &source) {
                        return lifetimes.canOverwrite(source.storage,
                                                      chain.head) &&
                               tryToPair(getChain(source.storage), result);
                      });
}

/// Gives each result, from the earliest, the first parameter of its size to
/// have died.
void DonationPairer::pairWithDeadParameters(MutableArrayRef<OutputId> results) {
  SmallVector<const Lifetimes::Chain *> donors;
  for (const auto &spare : graph.getOutputs().drop_front(entry.getNumResults()))
    if (spare.initial != kNoId)
      donors.push_back(&getChain(spare.initial));
  llvm::stable_sort(donors, [](const auto *a, const auto *b) {
    return a->liveRange.last > b->liveRange.last;
  });
  DenseMap<int64_t, SmallVector<const Lifetimes::Chain *>> donorsOfSize;
  for (const Lifetimes::Chain *donor : donors)
    donorsOfSize[donor->liveRange.bytes].push_back(donor);

  auto getLiveRange = [&](OutputId result) {
    return getChain(graph.getOutputs()[result].final).liveRange;
  };
  llvm::stable_sort(results, [&](OutputId a, OutputId b) {
    return getLiveRange(a).first < getLiveRange(b).first;
  });
  for (OutputId result : results) {
    LiveRange liveRange = getLiveRange(result);
    auto &stack = donorsOfSize[liveRange.bytes];
    while (!stack.empty() && stack.back()->liveRange.last < liveRange.first)
      if (tryToPair(*stack.pop_back_val(), result))
        break;
  }
}

void DonationPairer::run() {
  SmallVector<OutputId> remaining;
  for (OutputId result : llvm::seq(entry.getNumResults())) {
    const StepGraph::OutputBuffer &output = graph.getOutputs()[result];
    if (output.initial == kNoId && output.final != kNoId &&
        graph.getStorages()[output.final].owned && !pairWithAncestor(result))
      remaining.push_back(result);
  }
  pairWithDeadParameters(remaining);

  // One update of the function's attributes, as each copies them all.
  Builder builder(entry.getContext());
  SmallVector<DictionaryAttr> attributes;
  entry.getAllArgAttrs(attributes);
  for (auto [argument, result] : pairs) {
    NamedAttrList list(attributes[argument]);
    list.erase(HloGpuDialect::DonatedAttrHelper::getNameStr());
    list.set(HloGpuDialect::AliasAttrHelper::getNameStr(),
             builder.getI64IntegerAttr(result));
    attributes[argument] = list.getDictionary(entry.getContext());
  }
  entry.setAllArgAttrs(attributes);
}

void hlogpu::pairDonations(func::FuncOp entry) {
  if (llvm::any_of(llvm::seq(entry.getNumArguments()), [&](unsigned argument) {
        return isUnpaired(entry, argument);
      }))
    DonationPairer(entry).run();
}

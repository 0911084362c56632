//===- StepConstraints.cpp - What a moving step may not pass --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StepConstraints.h"
#include "StepSequence.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns for each storage the step that should overwrite it, or `kNoId`. Of
/// several, only the last can.
static SmallVector<StepId, 0> findOverwriters(const StepGraph &graph) {
  ArrayRef<StepGraph::Storage> storages = graph.getStorages();
  SmallVector<StepId, 0> overwriters(storages.size(), kNoId);
  for (const StepGraph::Storage &storage : storages)
    for (const StepGraph::Source &source : storage.sources)
      if (source.need != Overwrite::Need::Optional)
        overwriters[source.storage] = storage.writer;
  for (const StepGraph::OutputBuffer &output : graph.getOutputs())
    if (output.initial != kNoId && output.final != kNoId &&
        overwriters[output.initial] == kNoId)
      overwriters[output.initial] = storages[output.final].writer;
  return overwriters;
}

std::vector<StepConstraints>
hlogpu::getStepConstraints(const StepGraph &graph) {
  std::vector<StepConstraints> constraints(graph.getSteps().size());
  auto addEdge = [&](StepId from, StepId to) {
    constraints[from].successors.push_back(to);
    constraints[to].predecessors.push_back(from);
  };

  // What a step's users really wait for.
  SmallVector<StepId, 0> givers;
  for (auto [id, step] : llvm::enumerate(graph.getSteps())) {
    if (isFreeOp(step.op)) {
      givers.push_back(
          step.predecessors.empty() ? kNoId : givers[step.predecessors[0]]);
      continue;
    }
    givers.push_back(id);
    for (StepId predecessor : step.predecessors)
      if (givers[predecessor] != kNoId)
        addEdge(givers[predecessor], id);
  }

  for (auto [storage, overwriter] :
       llvm::zip_equal(graph.getStorages(), findOverwriters(graph))) {
    if (overwriter == kNoId)
      continue;
    constraints[overwriter].overwrites = true;
    for (StepId reader : storage.readers)
      if (reader != overwriter)
        addEdge(std::min(reader, overwriter), std::max(reader, overwriter));
  }
  return constraints;
}

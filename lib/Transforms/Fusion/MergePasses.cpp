//===- MergePasses.cpp - Multi-output fusion and stitching ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "KernelMerger.h"

#include "HloGpu/Transforms/Fusion/Passes.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_MULTIOUTPUTFUSIONPASS
#define GEN_PASS_DEF_STITCHPASS
#include "HloGpu/Transforms/Fusion/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

template <typename Merger>
static LogicalResult runMerger(const Pass &pass, Operation *root,
                               StringRef chip, Pass::Statistic &count,
                               int64_t maxDuplication, int64_t maxOps) {
  FusionRemarks remarks(pass);
  return fuseStepBlocks(root, chip, remarks, count, [&](FusionGraph &graph) {
    Merger(graph, maxDuplication, maxOps).run(remarks);
  });
}

namespace {

struct MultiOutputMerger : KernelMerger {
  using KernelMerger::KernelMerger;

  bool isCandidate(NodeId earlier, NodeId later) const override {
    return !isStitch(earlier, later);
  }
};

/// Grows row kernels, by any neighbour: one stitch often brings a map in reach
/// that the next one needs.
class Stitcher : public KernelMerger {
public:
  Stitcher(FusionGraph &graph, int64_t maxDuplication, int64_t maxOps);

  bool isCandidate(NodeId earlier, NodeId later) const override {
    return graph.getNode(earlier).shape.reducesRows() ||
           graph.getNode(later).shape.reducesRows();
  }

  /// Stitching a single row saves a launch, but makes code for that one length.
  /// Where there are many side by side, a pack saves the launches too, and they
  /// share their code.
  StringRef findObjection(NodeId earlier, NodeId later) const override {
    if (isStitch(earlier, later) && reducesSingleRow(earlier) &&
        singleRowsAtDepth.lookup(depths[earlier]) >= kCrowdedSingleRows)
      return "the reduction is one of many that can share a pack's code";
    return {};
  }

private:
  static constexpr unsigned kCrowdedSingleRows = 16;

  bool reducesSingleRow(NodeId id) const {
    const FusionGraph::Node &node = graph.getNode(id);
    return node.isKernel() && node.shape.reducesRows() &&
           node.shape.view.getNumResults() == 1;
  }

  /// The length of the longest path to each node. Nodes of one depth are
  /// independent.
  SmallVector<unsigned> depths;
  DenseMap<unsigned, unsigned> singleRowsAtDepth;
};

Stitcher::Stitcher(FusionGraph &graph, int64_t maxDuplication, int64_t maxOps)
    : KernelMerger(graph, maxDuplication, maxOps), depths(graph.getNumNodes()) {
  for (NodeId node : graph.getSortedNodes()) {
    graph.visitPredecessors(node, [&](NodeId predecessor) {
      depths[node] = std::max(depths[node], depths[predecessor] + 1);
      return true;
    });
    singleRowsAtDepth[depths[node]] += reducesSingleRow(node);
  }
}

struct MultiOutputFusionPass
    : hlogpu::impl::MultiOutputFusionPassBase<MultiOutputFusionPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(runMerger<MultiOutputMerger>(
            *this, getOperation(), chip, numKernels, maxDuplication, maxOps)))
      signalPassFailure();
  }
};

struct StitchPass : hlogpu::impl::StitchPassBase<StitchPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(runMerger<Stitcher>(*this, getOperation(), chip, numKernels,
                                   maxDuplication, maxOps)))
      signalPassFailure();
  }
};

} // namespace

//===- KernelMerger.h - Merges kernels that share an array ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_FUSION_KERNELMERGER_H
#define HLOGPU_LIB_TRANSFORMS_FUSION_KERNELMERGER_H

#include "FusionGraph.h"

#include "HloGpu/Kernels/Duplication.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::hlogpu {

/// Merges pairs of kernels into one that gives the results of both, wherever
/// that is faster. A pair is a producer and its consumer, or two siblings that
/// read one array. Subclasses say which merges are theirs to make.
class KernelMerger {
public:
  using NodeId = FusionGraph::NodeId;

  KernelMerger(FusionGraph &graph, int64_t maxDuplication, int64_t maxOps)
      : graph(graph), duplication{maxDuplication, /*rootUsageCount=*/1,
                                  /*exact=*/true, /*guardedLoads=*/true},
        maxOps(maxOps) {}
  virtual ~KernelMerger() = default;

  void run(FusionRemarks remarks);

protected:
  /// Returns whether to try merging `earlier` with `later`.
  virtual bool isCandidate(NodeId earlier, NodeId later) const = 0;

  /// Returns why a candidate is declined whatever it costs, if it is.
  virtual StringRef findObjection(NodeId earlier, NodeId later) const {
    return {};
  }

  /// Returns whether one kernel for `earlier` and `later` would carry a row's
  /// reduction back to the row's elements, or sum columns alongside the rows.
  bool isStitch(NodeId earlier, NodeId later) const;

  FusionGraph &graph;

private:
  using ArrayId = FusionGraph::ArrayId;

  SmallVector<NodeId> findPartners(NodeId node) const;
  SmallVector<ArrayId> getMergedResults(NodeId a, NodeId b) const;
  StringRef findObstacle(NodeId a, NodeId b) const;
  FailureOr<NodeId> tryMerging(NodeId a, NodeId b, StringRef &reason);
  FailureOr<NodeId> mergeWithPartner(NodeId node, int64_t minWorkSize);
  void mergeAll(int64_t minWorkSize);

  /// A pair that was declined, as it was at `time`.
  struct Refusal {
    unsigned time;
    StringRef reason;
  };

  DuplicationOptions duplication;
  int64_t maxOps;
  llvm::MapVector<std::pair<NodeId, NodeId>, Refusal> refusals;
  /// How often each kernel was modelled with another in this sweep.
  SmallVector<unsigned> trials;
  /// Whether another sweep might merge more.
  bool isUnfinished = true;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_FUSION_KERNELMERGER_H

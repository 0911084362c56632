//===- MemoryProfile.h - Live bytes while steps move ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_FUSION_MEMORYPROFILE_H
#define HLOGPU_LIB_TRANSFORMS_FUSION_MEMORYPROFILE_H

#include "HloGpu/Analysis/Memory/StepGraph.h"

#include <set>

namespace mlir::hlogpu {

/// The bytes of temporaries that are live at each place in a block. At first,
/// step `i` is at place `i`.
class MemoryProfile {
public:
  explicit MemoryProfile(const StepGraph &graph);

  int64_t getPeak() const { return tree[1].peak; }

  /// Moves `step`, in logarithmic time for each of its temporaries.
  void move(StepId step, unsigned from, unsigned to);

private:
  /// A node of a segment tree over the places.
  struct Segment {
    /// What is live throughout it, and not throughout its parent.
    int64_t own = 0;
    /// That, plus the larger peak of its halves.
    int64_t peak = 0;
  };

  void account(StorageId temporary, int sign);

  const StepGraph &graph;
  /// For each storage that is a temporary, the places of the steps that write
  /// or read it. Arguments and results have their memory in any order of steps.
  std::vector<std::multiset<unsigned>> uses;
  size_t numLeaves;
  std::vector<Segment> tree;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_FUSION_MEMORYPROFILE_H

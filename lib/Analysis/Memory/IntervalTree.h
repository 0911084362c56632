//===- IntervalTree.h - Which bytes are taken when --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_ANALYSIS_MEMORY_INTERVALTREE_H
#define HLOGPU_LIB_ANALYSIS_MEMORY_INTERVALTREE_H

#include "HloGpu/Analysis/Memory/ArenaPacking.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::hlogpu {

/// The taken ranges of one allocation over time, as a segment tree over time.
/// Each node merges the ranges that touch, so a query stays cheap however many
/// buffers are live at once.
class IntervalTree {
public:
  /// Tracks the times from `first` to `last`.
  IntervalTree(unsigned first, unsigned last) : first(first), last(last) {}

  /// Returns a low aligned offset at which `request` meets nothing. It is the
  /// lowest unless very many holes below are too small.
  int64_t findRoom(const LiveRange &request) const;

  void take(const LiveRange &request, int64_t offset);

private:
  struct Range {
    int64_t begin, end;
  };
  /// Sorted ranges that do not touch.
  using Ranges = SmallVector<Range, 1>;

  struct Node {
    /// What is taken throughout the node's span by buffers recorded here.
    Ranges throughout;
    /// What is taken at some time by buffers recorded here or below.
    Ranges sometime;
  };

  static void add(Ranges &ranges, Range range);

  /// Calls `visit` on each node whose span meets that of `request`, down to
  /// those that it covers, and says which these are.
  void forEachNode(const LiveRange &request,
                   function_ref<void(uint64_t node, bool covered)> visit) const;

  unsigned first, last;
  /// The root is 1, and the children of `n` are `2n` and `2n + 1`.
  DenseMap<uint64_t, Node> nodes;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_ANALYSIS_MEMORY_INTERVALTREE_H

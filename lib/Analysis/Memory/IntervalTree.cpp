//===- IntervalTree.cpp - Which bytes are taken when ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "IntervalTree.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// How many taken ranges a search steps over before it goes above them all.
static constexpr unsigned kMaxHops = 128;

void IntervalTree::add(Ranges &ranges, Range range) {
  auto *from = llvm::partition_point(
      ranges, [&](const Range &other) { return other.end < range.begin; });
  auto *to = from;
  for (; to != ranges.end() && to->begin <= range.end; ++to)
    range = {std::min(range.begin, to->begin), std::max(range.end, to->end)};
  if (from == to) {
    ranges.insert(from, range);
    return;
  }
  *from = range;
  ranges.erase(from + 1, to);
}

void IntervalTree::forEachNode(const LiveRange &request,
                               function_ref<void(uint64_t, bool)> visit) const {
  auto descend = [&](auto &self, uint64_t node, unsigned from,
                     unsigned to) -> void {
    bool covered = request.first <= from && to <= request.last;
    visit(node, covered);
    if (covered)
      return;
    unsigned middle = from + (to - from) / 2;
    if (request.first <= middle)
      self(self, 2 * node, from, middle);
    if (request.last > middle)
      self(self, 2 * node + 1, middle + 1, to);
  };
  descend(descend, 1, first, last);
}

int64_t IntervalTree::findRoom(const LiveRange &request) const {
  SmallVector<ArrayRef<Range>, 32> obstacles;
  int64_t top = 0;
  forEachNode(request, [&](uint64_t id, bool covered) {
    auto node = nodes.find(id);
    if (node == nodes.end())
      return;
    const Ranges &ranges =
        covered ? node->second.sometime : node->second.throughout;
    if (ranges.empty())
      return;
    obstacles.push_back(ranges);
    top = std::max(top, ranges.back().end);
  });

  int64_t alignment = getBufferAlignment(request.bytes);
  int64_t offset = 0;
  for (unsigned hops = 0; hops < kMaxHops;) {
    unsigned hopsBefore = hops;
    for (ArrayRef<Range> ranges : obstacles) {
      const Range *next = llvm::partition_point(
          ranges, [&](const Range &range) { return range.end <= offset; });
      if (next == ranges.end() || next->begin >= offset + request.bytes)
        continue;
      offset = llvm::alignTo(next->end, alignment);
      ++hops;
    }
    if (hops == hopsBefore)
      return offset;
  }
  return llvm::alignTo(top, alignment);
}

void IntervalTree::take(const LiveRange &request, int64_t offset) {
  // With its padding, a range merges with its neighbour.
  int64_t padded =
      llvm::alignTo(request.bytes, getBufferAlignment(request.bytes));
  Range range{offset, offset + padded};
  forEachNode(request, [&](uint64_t id, bool covered) {
    Node &node = nodes[id];
    add(node.sometime, range);
    if (covered)
      add(node.throughout, range);
  });
}

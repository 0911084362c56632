//===- ArenaPacking.h - Offsets for timed buffers ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_MEMORY_ARENAPACKING_H
#define HLOGPU_ANALYSIS_MEMORY_ARENAPACKING_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::hlogpu {

/// A number of bytes for a span of time, with both ends included.
struct LiveRange {
  int64_t bytes = 0;
  unsigned first = 0, last = 0;
};

/// Where a buffer lies.
struct Spot {
  /// The free interval that holds it, or none for the arena.
  std::optional<unsigned> freeInterval;
  int64_t offset = 0;
};

struct ArenaPacking {
  /// One for each request.
  SmallVector<Spot, 0> spots;
  int64_t arenaBytes = 0;
};

/// Returns the alignment of a buffer of that size.
int64_t getBufferAlignment(int64_t bytes);

/// Returns the sum of the bytes of `liveRanges` at each time below `duration`.
SmallVector<int64_t, 0> getLoad(ArrayRef<LiveRange> liveRanges,
                                unsigned duration);

/// Places `requests` so that no two overlap in both time and space, in as small
/// an arena as it finds in `attempts` tries. `freeIntervals` are other
/// allocations that are idle for a while and cost nothing to use. More attempts
/// never give a larger arena.
ArenaPacking packArena(ArrayRef<LiveRange> requests,
                       ArrayRef<LiveRange> freeIntervals, unsigned attempts);

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_MEMORY_ARENAPACKING_H

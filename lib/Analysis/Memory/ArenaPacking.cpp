//===- ArenaPacking.cpp - Offsets for timed buffers -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each attempt places the requests one by one: in the smallest free interval
// with room, or else at the lowest free offset of the arena. The first attempts
// go by fixed rules. Each later one starts with the requests that the attempt
// before it left too high.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Memory/ArenaPacking.h"

#include "IntervalTree.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::hlogpu;

int64_t hlogpu::getBufferAlignment(int64_t bytes) {
  // The libraries want 256 bytes, and vector accesses 16.
  return bytes >= 256 ? 256 : 16;
}

SmallVector<int64_t, 0> hlogpu::getLoad(ArrayRef<LiveRange> liveRanges,
                                        unsigned duration) {
  SmallVector<int64_t, 0> load(duration + 1);
  for (const LiveRange &liveRange : liveRanges) {
    load[liveRange.first] += liveRange.bytes;
    load[liveRange.last + 1] -= liveRange.bytes;
  }
  load.pop_back();
  for (unsigned time = 1; time < duration; ++time)
    load[time] += load[time - 1];
  return load;
}

using Sequence = SmallVector<unsigned, 0>;

/// Returns the indices of `liveRanges` by descending key, and then ascending.
template <typename Key>
static Sequence sortByDescending(ArrayRef<LiveRange> liveRanges, Key key) {
  auto sequence = llvm::to_vector<0>(llvm::seq<unsigned>(liveRanges.size()));
  llvm::sort(sequence, [&](unsigned a, unsigned b) {
    return std::pair(key(liveRanges[a]), b) > std::pair(key(liveRanges[b]), a);
  });
  return sequence;
}

namespace {

/// Hands out room in the free intervals, for one attempt.
class Lender {
public:
  /// `bySize` lists `freeIntervals` from the smallest.
  Lender(ArrayRef<LiveRange> freeIntervals, ArrayRef<unsigned> bySize)
      : freeIntervals(freeIntervals), bySize(bySize) {
    for (const LiveRange &freeInterval : freeIntervals)
      taken.emplace_back(freeInterval.first, freeInterval.last);
  }

  std::optional<Spot> lend(const LiveRange &request);

private:
  /// How many free intervals one request looks at.
  static constexpr size_t kMaxVisits = 64;

  std::optional<Spot> lend(const LiveRange &request, unsigned freeInterval);

  ArrayRef<LiveRange> freeIntervals;
  ArrayRef<unsigned> bySize;
  SmallVector<IntervalTree, 0> taken;
  /// Where the last search among too many free intervals stopped.
  size_t cursor = 0;
};

class Packer {
public:
  Packer(ArrayRef<LiveRange> requests, ArrayRef<LiveRange> freeIntervals);

  ArenaPacking run(unsigned attempts) const;

private:
  SmallVector<Sequence> getFixedSequences(unsigned count) const;
  ArenaPacking place(ArrayRef<unsigned> sequence) const;

  ArrayRef<LiveRange> requests, freeIntervals;
  Sequence freeIntervalsBySize;
  unsigned duration = 0;
  /// No arena is smaller than this, and this much is needed at `busiestTime`.
  int64_t lowerBound = 0;
  unsigned busiestTime = 0;
};

} // namespace

std::optional<Spot> Lender::lend(const LiveRange &request,
                                 unsigned freeInterval) {
  const LiveRange &room = freeIntervals[freeInterval];
  if (request.first < room.first || request.last > room.last)
    return std::nullopt;
  int64_t offset = taken[freeInterval].findRoom(request);
  if (offset + request.bytes > room.bytes)
    return std::nullopt;
  taken[freeInterval].take(request, offset);
  return Spot{freeInterval, offset};
}

std::optional<Spot> Lender::lend(const LiveRange &request) {
  ArrayRef<unsigned> candidates(
      llvm::partition_point(
          bySize,
          [&](unsigned i) { return freeIntervals[i].bytes < request.bytes; }),
      bySize.end());
  if (candidates.size() <= kMaxVisits)
    cursor = 0;
  for (size_t left = std::min(candidates.size(), kMaxVisits); left; --left) {
    cursor %= candidates.size();
    if (std::optional<Spot> spot = lend(request, candidates[cursor]))
      return spot;
    ++cursor;
  }
  return std::nullopt;
}

Packer::Packer(ArrayRef<LiveRange> requests, ArrayRef<LiveRange> freeIntervals)
    : requests(requests), freeIntervals(freeIntervals) {
  freeIntervalsBySize = sortByDescending(freeIntervals, [](const LiveRange &t) {
    return std::pair(-t.bytes, ~t.last);
  });
  for (const LiveRange &liveRange :
       llvm::concat<const LiveRange>(requests, freeIntervals))
    duration = std::max(duration, liveRange.last + 1);

  SmallVector<int64_t, 0> excess = getLoad(requests, duration);
  for (auto [time, idle] : llvm::enumerate(getLoad(freeIntervals, duration)))
    excess[time] -= idle;
  busiestTime = llvm::max_element(excess) - excess.begin();
  lowerBound = std::max<int64_t>(excess[busiestTime], 0);
}

SmallVector<Sequence> Packer::getFixedSequences(unsigned count) const {
  auto length = [](const LiveRange &t) { return t.last - t.first + 1; };
  SmallVector<Sequence> sequences;
  sequences.push_back(sortByDescending(requests, [&](const LiveRange &t) {
    return std::pair(t.bytes, length(t));
  }));
  if (count == 1)
    return sequences;
  // What is live at the busiest time stacks up without holes. Long lives go to
  // the bottom, so that the room which opens before and after is in one piece.
  sequences.push_back(sortByDescending(requests, [&](const LiveRange &t) {
    bool busy = t.first <= busiestTime && busiestTime <= t.last;
    return std::pair(busy ? length(t) : 0, t.bytes);
  }));
  sequences.push_back(sortByDescending(requests, [&](const LiveRange &t) {
    return double(t.bytes) * length(t);
  }));
  sequences.truncate(std::min<size_t>(count, sequences.size()));
  return sequences;
}

ArenaPacking Packer::place(ArrayRef<unsigned> sequence) const {
  ArenaPacking packing;
  packing.spots.resize(requests.size());
  Lender lender(freeIntervals, freeIntervalsBySize);
  IntervalTree arena(0, duration - 1);
  for (unsigned index : sequence) {
    const LiveRange &request = requests[index];
    if (request.bytes == 0)
      continue;
    if (std::optional<Spot> spot = lender.lend(request)) {
      packing.spots[index] = *spot;
      continue;
    }
    int64_t offset = arena.findRoom(request);
    arena.take(request, offset);
    packing.spots[index].offset = offset;
    packing.arenaBytes = std::max(packing.arenaBytes, offset + request.bytes);
  }
  return packing;
}

ArenaPacking Packer::run(unsigned attempts) const {
  int64_t goodEnough = lowerBound + lowerBound / 256;
  std::optional<ArenaPacking> best;
  Sequence sequence;
  for (Sequence &fixed : getFixedSequences(attempts)) {
    ArenaPacking packing = place(fixed);
    --attempts;
    if (packing.arenaBytes <= goodEnough)
      return packing;
    if (best && packing.arenaBytes >= best->arenaBytes)
      continue;
    best = std::move(packing);
    sequence = std::move(fixed);
  }

  ArenaPacking latest = *best;
  for (; attempts && best->arenaBytes > goodEnough; --attempts) {
    Sequence high, low;
    for (unsigned i : sequence) {
      const Spot &spot = latest.spots[i];
      bool isHigh = !spot.freeInterval &&
                    spot.offset + requests[i].bytes >= best->arenaBytes;
      (isHigh ? high : low).push_back(i);
    }
    sequence = std::move(high);
    sequence.append(low);
    latest = place(sequence);
    if (latest.arenaBytes < best->arenaBytes)
      best = latest;
  }
  return std::move(*best);
}

ArenaPacking hlogpu::packArena(ArrayRef<LiveRange> requests,
                               ArrayRef<LiveRange> freeIntervals,
                               unsigned attempts) {
  assert(attempts > 0 && "packing takes at least one attempt");
  if (requests.empty())
    return {};
  return Packer(requests, freeIntervals).run(attempts);
}

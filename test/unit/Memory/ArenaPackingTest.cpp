//===- ArenaPackingTest.cpp - Packs random buffers ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Memory/ArenaPacking.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>
#include <random>

using namespace mlir;
using namespace mlir::hlogpu;

static SmallVector<LiveRange> drawLiveRanges(std::mt19937 &random,
                                             unsigned count, unsigned longest) {
  SmallVector<LiveRange> liveRanges(count);
  for (LiveRange &liveRange : liveRanges) {
    liveRange.bytes = 1 + random() % (16 << random() % 10);
    liveRange.first = random() % 64;
    liveRange.last = liveRange.first + random() % longest;
  }
  return liveRanges;
}

TEST(ArenaPacking, KeepsBuffersApartAndInBounds) {
  std::mt19937 random(1);
  for (unsigned count : {1, 5, 40, 400}) {
    SmallVector<LiveRange> requests = drawLiveRanges(random, count, 32);
    SmallVector<LiveRange> freeIntervals =
        drawLiveRanges(random, count / 4, 128);
    ArenaPacking packing = packArena(requests, freeIntervals, /*attempts=*/5);
    EXPECT_LE(packing.arenaBytes,
              packArena(requests, freeIntervals, 1).arenaBytes);

    for (auto [i, a, spot] : llvm::enumerate(requests, packing.spots)) {
      LiveRange room = spot.freeInterval
                           ? freeIntervals[*spot.freeInterval]
                           : LiveRange{packing.arenaBytes, 0, ~0u};
      ASSERT_EQ(spot.offset % getBufferAlignment(a.bytes), 0);
      ASSERT_LE(spot.offset + a.bytes, room.bytes);
      ASSERT_TRUE(room.first <= a.first && a.last <= room.last);
      for (size_t j = 0; j < i; ++j) {
        const LiveRange &b = requests[j];
        const Spot &other = packing.spots[j];
        ASSERT_TRUE(spot.freeInterval != other.freeInterval ||
                    a.last < b.first || b.last < a.first ||
                    spot.offset + a.bytes <= other.offset ||
                    other.offset + b.bytes <= spot.offset);
      }
    }
  }
}

TEST(ArenaPacking, BeatsLargestFirst) {
  // Largest first puts both of the large ones at the bottom.
  SmallVector<LiveRange> requests = {
      {768, 0, 0}, {512, 0, 1}, {512, 1, 2}, {768, 2, 2}};
  EXPECT_EQ(packArena(requests, {}, /*attempts=*/1).arenaBytes, 1792);
  EXPECT_EQ(packArena(requests, {}, /*attempts=*/8).arenaBytes, 1280);
}

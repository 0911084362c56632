//===- CheckTest.cpp - What checks trap, and what they allow --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Harness.h"

using namespace mlir::hlogpu::runtime;

namespace {

/// Returns PTX that sets `d0` to the address of word `index` of `array`.
std::string locate(std::string array, std::string index) {
  return "mad.wide.s32 d0, " + index + ", 4, " + array + ";";
}
std::string getSpace(std::string array) {
  return array.starts_with("s") ? ".shared" : ".global";
}
std::string load(std::string array, std::string index,
                 std::string modifiers = "") {
  return locate(array, index) + "ld" + getSpace(array) + modifiers +
         ".b32 r0, [d0];";
}
std::string store(std::string array, std::string index) {
  return locate(array, index) + "st" + getSpace(array) + ".b32 [d0], 7;";
}

const std::string blockBarrier = "bar.sync 0;";
const std::string warpBarrier = "bar.warp.sync -1;";
const std::string invariant = ".nc";

class CheckTest : public testing::Test, public Harness {
protected:
  /// `a` may be read and `b` written. They lie side by side, and hold 128 words
  /// each. `s` and `s2` are shared arrays of 64.
  Status run(std::string body, uint32_t blocks = 1, uint32_t threads = 64) {
    Buffer both = upload(std::vector<int>(256));
    return launch({.body = R"(.reg .b32 next, neighbour, far;
                              add.s32 next, id, 1;
                              xor.b32 neighbour, t, 1;
                              xor.b32 far, t, 32;)" +
                           body,
                   .blocks = blocks,
                   .threads = threads,
                   .preamble = ".shared .b32 s[64], s2[64];"},
                  {slice(both, 0, 512)}, {slice(both, 512, 512)});
  }
};

TEST_F(CheckTest, AllowsAThreadToOverwriteWhatItRead) {
  EXPECT_TRUE(succeeds(run(load("a", "0") + load("b", "id") + store("b", "id"),
                           /*blocks=*/2)));
  // Also through another pointer.
  Buffer x = upload(std::vector<int>(64));
  EXPECT_TRUE(succeeds(launch(
      {.body = load("a", "id") + store("b", "id"), .threads = 64}, {x}, {x})));
}

TEST_F(CheckTest, TrapsAnAccessThatLandsInTheNextBuffer) {
  EXPECT_TRUE(
      failsWith(run(load("a", "next"), /*blocks=*/2),
                "kernel 'k': block 1, thread 63: load of 4 bytes at "
                "offset 512 of parameter 0 (512 bytes) is out of bounds"));
  EXPECT_TRUE(
      failsWith(run(store("b", "-1")), "at offset -4 of parameter 1+512"));
  EXPECT_TRUE(failsWith(run(store("s", "next")),
                        "shared array 's' (256 bytes) is out of bounds"));
}

TEST_F(CheckTest, FollowsAPointerThroughASelectionAndAGenericAddress) {
  std::string choose = R"(add.s64 d1, b, 400;
                          cvta.shared.u64 d2, s;
                          setp.lt.u32 p0, t, 5;
                          selp.b64 d1, d2, d1, p0;)";
  auto storeAt = [&](std::string offset) {
    return run(choose + "mad.wide.u32 d1, t, 4, d1; st.b32 [d1+" + offset +
                   "], 7;",
               /*blocks=*/1, /*threads=*/8);
  };
  EXPECT_TRUE(succeeds(storeAt("80")));
  EXPECT_TRUE(
      failsWith(storeAt("84"),
                "thread 7: store of 4 bytes at offset 512 of parameter 1+512"));
  EXPECT_TRUE(failsWith(storeAt("-4"), "offset -4 of shared array 's'"));
}

TEST_F(CheckTest, TrapsAnAccessThroughAPointerOfUnknownOrigin) {
  std::string forget = "and.b64 d1, a, 0xffffffffffff;";
  EXPECT_TRUE(succeeds(run(forget + load("d1", "255"))));
  EXPECT_TRUE(
      failsWith(run(forget + load("d1", "256")), "out of bounds of all"));
}

TEST_F(CheckTest, TrapsAnAccessBeyondALocalArrayOrAParameter) {
  EXPECT_TRUE(failsWith(
      run(".local .b32 own[8];" + locate("own", "t") + "st.local.b32 [d0], 7;"),
      "thread 8: store of 4 bytes at offset 32 of local array 'own' (32 bytes) "
      "is out of bounds"));
  EXPECT_TRUE(
      failsWith(run("ld.param.b32 r0, [to_a+8];"),
                "of kernel parameter 'to_a' (8 bytes) is out of bounds"));
}

TEST_F(CheckTest, TrapsAStoreToAnOperand) {
  EXPECT_TRUE(failsWith(run(store("a", "id")), "may only read"));
  EXPECT_TRUE(failsWith(run("st.param.b32 [to_a], 0;"), "may only read"));
}

TEST_F(CheckTest, TrapsMisalignment) {
  std::string loadFour = "ld.global.v4.b32 {r0, r1, r2, r3}, ";
  EXPECT_TRUE(succeeds(run(loadFour + "[a+16];")));
  EXPECT_TRUE(failsWith(run(loadFour + "[a+8];"),
                        "is misaligned: it needs a multiple of 16"));
  // Only luck would align the array.
  EXPECT_TRUE(failsWith(run("st.shared.b64 [s], 0;"), "is misaligned"));
}

TEST_F(CheckTest, TrapsReadsOfUnwrittenGlobalMemory) {
  Buffer x = allocate(16);
  EXPECT_TRUE(
      succeeds(launch({.body = store("a", "id"), .threads = 3}, {}, {x})));
  EXPECT_TRUE(
      failsWith(launch({.body = load("a", "id"), .threads = 4}, {x}, {}),
                "thread 3: load of 4 bytes at offset 12 of parameter 0 "
                "(16 bytes) reads unwritten memory"));
  int values[4];
  EXPECT_TRUE(failsWith(device->download(values, bindings.resolve(x), 16),
                        "unwritten memory at offset 12"));
  EXPECT_TRUE(failsWith(
      device->copy(bindings.resolve(allocate(16)), bindings.resolve(x), 16),
      "unwritten memory at offset 12"));
}

TEST_F(CheckTest, TrapsReadsOfSharedMemoryThatOnlyAnotherBlockWrote) {
  EXPECT_TRUE(
      failsWith(run("setp.ne.u32 p0, bid, 0; @p0 bra read;" + store("s", "t") +
                        "read:" + load("s", "t"),
                    /*blocks=*/2),
                "block 1, thread 0: load of 4 bytes at offset 0 of shared "
                "array 's' (256 bytes) reads unwritten memory"));
}

TEST_F(CheckTest, TrapsRacesBetweenBlocks) {
  EXPECT_TRUE(failsWith(run(store("b", "t"), /*blocks=*/2),
                        "races with a store by block 0, thread 0"));
  // A shift in place, which a barrier makes safe only within a block.
  std::string shift = load("b", "next") + blockBarrier + store("b", "id");
  EXPECT_TRUE(succeeds(run(shift, /*blocks=*/1, /*threads=*/32)));
  EXPECT_TRUE(failsWith(run(shift, /*blocks=*/2, /*threads=*/32),
                        "races with a load by block 0, thread 31"));
}

TEST_F(CheckTest, TrapsRacesWithinABlock) {
  EXPECT_TRUE(failsWith(run(load("b", "next") + store("b", "id")),
                        "races with a load by thread 0, with no barrier"));
  EXPECT_TRUE(failsWith(run(store("b", "next") + load("b", "id")),
                        "races with a store by thread 0, with no barrier"));
}

TEST_F(CheckTest, RemembersAReaderThatLaterOnesHide) {
  // All read one element, and only the last reader overwrites it.
  std::string last = "setp.eq.u32 p0, id, 63; @p0 st.global.b32 [b], 7;";
  EXPECT_TRUE(failsWith(run(load("b", "0") + warpBarrier + last),
                        "races with a load by thread"));
  EXPECT_TRUE(failsWith(run(load("b", "0") + blockBarrier + last, 2, 32),
                        "races with a load by block 0"));
  EXPECT_TRUE(succeeds(run(load("b", "0") + blockBarrier + last)));
}

TEST_F(CheckTest, TrapsARaceThroughOverlappingBuffers) {
  Buffer x = upload(std::vector<int>(65));
  EXPECT_TRUE(failsWith(
      launch({.body = load("a", "id") + store("b", "id"), .threads = 64},
             {slice(x, 4, 256)}, {slice(x, 0, 256)}),
      "races with a load by thread 0"));
}

TEST_F(CheckTest, TellsTheBytesOfAWordApart) {
  EXPECT_TRUE(
      succeeds(run("mad.wide.u32 d0, id, 1, b; st.global.b8 [d0], 1;")));
}

TEST_F(CheckTest, OrdersSharedMemoryByTheRightBarrier) {
  std::string write = store("s", "t");
  EXPECT_TRUE(succeeds(run(write + warpBarrier + load("s", "neighbour"), 2)));
  EXPECT_TRUE(succeeds(run(write + blockBarrier + load("s", "far"), 2)));

  // The array is written, so that only the race is wrong.
  EXPECT_TRUE(failsWith(
      run(write + blockBarrier + write + load("s", "neighbour")),
      "thread 0: load of 4 bytes at offset 4 of shared array 's' (256 bytes) "
      "races with a store by thread 1"));
  EXPECT_TRUE(failsWith(
      run(write + blockBarrier + write + warpBarrier + load("s", "far")),
      "races with a load by thread 0"));
}

TEST_F(CheckTest, TrapsInvariantLoadsOfWhatTheLaunchWrites) {
  EXPECT_TRUE(succeeds(run(load("b", "64", invariant) + store("b", "id"))));
  EXPECT_TRUE(failsWith(run(load("b", "id", invariant) + store("b", "id")),
                        "overwrites memory that an invariant load has read"));
  EXPECT_TRUE(failsWith(run(store("b", "id") + load("b", "id", invariant)),
                        "reads memory that the launch writes"));
}

TEST_F(CheckTest, TrapsALoadAmongAtomicUpdates) {
  std::string add = "red.global.add.u32 [b], 1;";
  EXPECT_TRUE(succeeds(run(add)));
  EXPECT_TRUE(failsWith(run(add + load("b", "0")), "races with a store"));
  EXPECT_TRUE(failsWith(run(load("b", "0") + add), "atomic update of 4 bytes"));
}

TEST_F(CheckTest, TrapsAnAccessToTheTargetOfACopyInFlight) {
  std::string copy =
      locate("s", "t") + "cp.async.ca.shared.global [d0], [a], 4;";
  std::string wait = "cp.async.wait_all;";
  EXPECT_TRUE(succeeds(run(copy + wait + blockBarrier + load("s", "far"))));
  EXPECT_TRUE(failsWith(
      run(copy + load("s", "t")),
      "races with an asynchronous copy that thread 0 has not waited for"));
  // A wait covers only the thread's own copies.
  EXPECT_TRUE(
      failsWith(run(copy + blockBarrier + wait + load("s", "neighbour")),
                "races with a store by thread 1"));
  EXPECT_TRUE(failsWith(
      run(store("s", "t") + blockBarrier + load("s", "neighbour") + copy),
      "asynchronous copy of 4 bytes at offset 0 of shared array 's' (256 "
      "bytes) races with a load"));
}

} // namespace

//===- ProfileTest.cpp - Sectors, bank conflicts and operations -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Harness.h"

using namespace mlir::hlogpu::runtime;

namespace {

/// Profiles two blocks of two warps.
KernelProfile measure(const std::string &body) {
  Profile profile;
  Harness harness({.check = true, .profile = &profile});
  Buffer in = harness.upload(std::vector<int>(4096)),
         out = harness.allocate(4096);
  EXPECT_TRUE(
      succeeds(harness.launch({.body = body,
                               .blocks = 2,
                               .threads = 64,
                               .preamble = ".shared .align 16 .b32 s[4096];"},
                              {in}, {out})));
  return profile.at(0);
}

TEST(ProfileTest, CountsSectorsAgainstBytes) {
  KernelProfile profile = measure(R"(
    mad.wide.u32 d0, id, 64, a;
    ld.global.b32 r0, [d0];
    mad.wide.u32 d0, id, 16, b;
    st.global.v4.b32 [d0], {0, 0, 0, 0};)");
  EXPECT_EQ(profile.loads.sectors, 128u);
  EXPECT_EQ(profile.loads.bytes, 128u * 4);
  EXPECT_EQ(profile.stores.sectors, 64u);
  EXPECT_EQ(profile.stores.bytes, 128u * 16);
}

TEST(ProfileTest, CountsInstructionsByPipe) {
  KernelProfile profile = measure(R"(
    add.rn.f16x2 r0, id, id;
    cvt.rn.f64.u32 d0, id;
    mul.rn.f64 d0, d0, d0;
    shfl.sync.bfly.b32 r0, r0, 1, 31, -1;
    and.b32 r1, t, 3;
    setp.ne.u32 p0, r1, 0;
    @p0 bra done;
    div.rn.f32 r0, r0, r0;
    done: ret;)");
  // The harness adds a multiplication, and four moves.
  const std::pair<Pipe, uint64_t> counts[] = {
      {Pipe::Alu, 2 * 128}, {Pipe::Fma, 128},         {Pipe::Fp16, 128},
      {Pipe::Fp64, 128},    {Pipe::Xu, 128 + 32},     {Pipe::Lsu, 128},
      {Pipe::Tensor, 0},    {Pipe::Control, 2 * 128}, {Pipe::None, 4 * 128}};
  for (auto [pipe, count] : counts)
    EXPECT_EQ(profile.executed.instructions[size_t(pipe)], count)
        << kPipeNames[size_t(pipe)];
  // A division takes 8 slots, and the two instructions on f64 two each.
  EXPECT_EQ(profile.executed.operations, 128u * 11 + 32 * 8);
  EXPECT_EQ(profile.warpOperations, 4u * (11 + 8));
}

TEST(ProfileTest, CountsOneRequestWhereLanesMeetAgain) {
  // The lanes leave a loop in turns, and half take a detour behind the end.
  KernelProfile profile = measure(R"(
    mov.u32 r0, t;
    loop: shr.u32 r0, r0, 1;
    setp.ne.u32 p0, r0, 0;
    @p0 bra loop;
    setp.lt.u32 p1, %laneid, 16;
    @p1 bra detour;
    join: ld.global.b32 r1, [a];
    ret;
    detour: bra join;)");
  EXPECT_EQ(profile.loads.sectors, 4u);
}

TEST(ProfileTest, CountsABroadcastOnceAndAShiftedRunOneSectorMore) {
  KernelProfile profile = measure(R"(
    ld.global.b32 r0, [a];
    mad.wide.u32 d0, id, 4, b;
    st.global.b32 [d0+4], r0;)");
  EXPECT_EQ(profile.loads.sectors, 4u);
  EXPECT_EQ(profile.loads.bytes, 4u * 4);
  EXPECT_EQ(profile.stores.sectors, 4u * 5);
}

TEST(ProfileTest, CountsBankConflicts) {
  auto conflictsOfAWarp = [](std::string type, int strideBytes) {
    KernelProfile profile = measure(
        "mad.lo.u32 r0, t, " + std::to_string(strideBytes) + ", s; st.shared." +
        type + " [r0], " + (type[0] == 'v' ? "{0, 0, 0, 0};" : "0;"));
    EXPECT_EQ(profile.sharedRequests, 4u);
    return profile.bankConflicts / 4;
  };
  EXPECT_EQ(conflictsOfAWarp("b8", 1), 0u);
  EXPECT_EQ(conflictsOfAWarp("b32", 4), 0u);
  EXPECT_EQ(conflictsOfAWarp("b32", 8), 1u);
  EXPECT_EQ(conflictsOfAWarp("b32", 128), 31u);
  EXPECT_EQ(conflictsOfAWarp("b32", 132), 0u);
  EXPECT_EQ(conflictsOfAWarp("b64", 8), 0u);
  EXPECT_EQ(conflictsOfAWarp("v4.b32", 16), 0u);
  EXPECT_EQ(conflictsOfAWarp("v4.b32", 32), 4u);
}

} // namespace

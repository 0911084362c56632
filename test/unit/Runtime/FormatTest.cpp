//===- FormatTest.cpp - Tests the executable format -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/File.h"
#include "Programs.h"

#include <cstring>

using namespace mlir::hlogpu::runtime;

namespace {

constexpr size_t versionOffset = 8, checksumOffset = 12, sizeOffset = 16,
                 headerBytes = 24;

/// Makes the checksum fit, so that a change reaches the checks behind it.
std::string reseal(std::string bytes) {
  uint32_t remainder = ~0u;
  for (unsigned char byte : std::string_view(bytes).substr(headerBytes)) {
    remainder ^= byte;
    for (int bit = 0; bit < 8; ++bit)
      remainder = (remainder >> 1) ^ (remainder % 2 * 0xedb88320);
  }
  remainder = ~remainder;
  std::memcpy(&bytes[checksumOffset], &remainder, sizeof(remainder));
  return bytes;
}

template <typename Action>
Action &getFirst(Program &program) {
  for (Step &step : program.steps)
    if constexpr (LibraryCall<Action>) {
      if (auto *call =
              std::get_if<Action>(std::get_if<LibraryStep>(&step.action)))
        return *call;
    } else if (auto *action = std::get_if<Action>(&step.action)) {
      return *action;
    }
  std::abort();
}

/// Has every kind of step, and no large argument block.
Program makeSample() {
  Program program = makeProgramWithEveryStep(2);
  std::get<LaunchStep>(getFirst<BranchStep>(program).branches[1][0].action)
      .arguments.resize(16);
  program.kernels[0] = {"accumulate",
                        program.kernels[0].cubin,
                        /*ptx=*/"",
                        "bitcode",
                        32,
                        128,
                        8};
  program.steps.push_back(getFirst<LoopStep>(program).body[0]);
  return program;
}

/// Never write this file again: every later version must open it as it is.
TEST(Format, OpensVersion1) {
  Result<std::string> stored = readFile(HLOGPU_INPUTS "/version1.hlogpu");
  ASSERT_EQ(describe(stored), "ok");
  Result<Executable> executable = deserialize(*stored);
  ASSERT_EQ(describe(executable), "ok");
  EXPECT_TRUE(serialize(*executable) == serialize(makeSample()));
}

/// Each version since the second has added fields to the end of a product.
TEST(Format, OpensTheProductsOfVersions2And3) {
  constexpr std::string_view marker = "rank";
  for (auto [version, addedBytes] : {std::pair(2, 7), std::pair(3, 4)}) {
    Program program = makeSample();
    MatmulCall &product = getFirst<MatmulCall>(program);
    if (version == 3)
      product.activation = MatmulCall::Activation::Gelu;
    std::string wanted = serialize(program);

    std::memcpy(&product.algorithm, marker.data(), marker.size());
    std::string old = serialize(program);
    old.erase(old.find(marker) + marker.size() - addedBytes, addedBytes);
    old[versionOffset] = version;
    uint64_t payloadBytes = old.size() - headerBytes;
    std::memcpy(&old[sizeOffset], &payloadBytes, sizeof(payloadBytes));

    Result<Executable> read = deserialize(reseal(old));
    ASSERT_EQ(describe(read), "ok");
    EXPECT_TRUE(serialize(*read) == wanted);
  }
}

TEST(Format, KeepsAProductsAlgorithm) {
  Program program = makeSample();
  getFirst<MatmulCall>(program).algorithm = 5;
  Result<Executable> read = deserialize(serialize(program));
  ASSERT_EQ(describe(read), "ok");
  program.steps = read->steps;
  EXPECT_EQ(getFirst<MatmulCall>(program).algorithm, 5u);
}

TEST(Format, RefusesARoutineThatItLacks) {
  std::string bytes = serialize(makeSample());
  bytes[bytes.rfind(CholeskyCall::name)] = 'k';
  EXPECT_TRUE(failsWith(deserialize(reseal(bytes)), "use a newer HloGpu"));
}

TEST(Format, KeepsTheKernelsPtx) {
  Program program = makeSample();
  program.kernels[0].ptx = ".entry accumulate() {}";
  Result<Executable> read = deserialize(serialize(program));
  ASSERT_EQ(describe(read), "ok");
  EXPECT_EQ(read->kernels[0].ptx, program.kernels[0].ptx);
}

TEST(Format, StoresASharedCubinOnce) {
  Program program = makeSample();
  std::string cubin = "the code of two kernels";
  program.kernels[1].cubin = program.kernels[2].cubin =
      std::make_shared<std::string>(cubin);
  std::string bytes = serialize(program);
  EXPECT_EQ(bytes.find(cubin), bytes.rfind(cubin));
  Result<Executable> read = deserialize(bytes);
  ASSERT_EQ(describe(read), "ok");
  EXPECT_EQ(*read->kernels[2].cubin, cubin);
  EXPECT_EQ(read->kernels[2].cubin, read->kernels[1].cubin);

  // Only an earlier kernel can have it.
  bytes[bytes.find(std::string_view("\1\0\0\0\0\0\0\x80", 8))] = 2;
  EXPECT_TRUE(failsWith(deserialize(reseal(bytes)), "runs past the end"));
}

TEST(Format, RefusesEveryTruncationAndAlteration) {
  std::string bytes = serialize(makeSample());
  EXPECT_EQ(reseal(bytes), bytes);
  for (size_t i = 0; i < bytes.size(); ++i) {
    ASSERT_TRUE(
        failsWith(deserialize(bytes.substr(0, i)),
                  i < versionOffset ? "not a .hlogpu" : "is truncated"));
    std::string altered = bytes;
    altered[i] ^= 1;
    ASSERT_TRUE(
        failsWith(deserialize(altered), i < headerBytes ? "" : "corrupt"));
  }
  EXPECT_TRUE(failsWith(deserialize(bytes + '\0'), "corrupt"));
  bytes[versionOffset] = executableVersion + 1;
  EXPECT_TRUE(failsWith(deserialize(bytes), "use a newer HloGpu"));
}

/// Whatever is accepted was read in full, and so is written the same.
TEST(Format, SurvivesChangesUnderAGoodChecksum) {
  std::string bytes = serialize(makeSample());
  for (size_t i = headerBytes; i < bytes.size(); ++i) {
    std::string altered = bytes;
    altered[i] ^= i % 2 ? 0xff : 0x02;
    altered = reseal(altered);
    if (Result<Executable> read = deserialize(altered); read.ok()) {
      ASSERT_TRUE(serialize(*read) == altered) << i;
    }
  }
}

TEST(Format, LimitsNesting) {
  Program program;
  auto nest = [&] {
    LoopStep loop{.tripCount = 1, .body = std::move(program.steps)};
    program.steps.clear();
    program.add(std::move(loop));
  };
  for (unsigned depth = 0; depth <= maxStepDepth; ++depth)
    nest();
  EXPECT_EQ(describe(deserialize(serialize(program))), "ok");
  nest();
  EXPECT_TRUE(failsWith(validate(program), "nest too deeply"));
  EXPECT_TRUE(failsWith(deserialize(serialize(program)), "nest too deeply"));
}

/// Expects `message` from the sample `p` after `change`.
#define EXPECT_INVALID(change, message)                                        \
  do {                                                                         \
    Program p = makeSample();                                                  \
    change;                                                                    \
    EXPECT_TRUE(failsWith(validate(p), message));                              \
  } while (false)

TEST(Validation, ChecksTheSignature) {
  EXPECT_INVALID(p.partitions = 1u << 31, "number of devices");
  EXPECT_INVALID(p.parameters[0].shape[0] = -1, "parameter has an impossible");
  EXPECT_INVALID(p.results[1].type.shape[0] = INT64_MAX, "result has an impos");
  EXPECT_INVALID(p.donated.push_back(0), "out of order");
  EXPECT_INVALID(p.donated.push_back(1), "out of range");
  EXPECT_INVALID(p.donated.clear(), "not donated");
}

TEST(Validation, ChecksBuffersAndLaunches) {
  EXPECT_INVALID(getFirst<CopyStep>(p).source.index = 99,
                 "names no allocation");
  EXPECT_INVALID(getFirst<CopyStep>(p).target.index = 0, "names no allocation");
  EXPECT_INVALID(getFirst<CopyStep>(p).source.offset = -8, "leaves its alloc");
  EXPECT_INVALID(getFirst<CopyStep>(p).source.size = 8, "differ in size");
  EXPECT_INVALID(getFirst<CopyStep>(p).source = getFirst<CopyStep>(p).target,
                 "overlap");
  EXPECT_INVALID(getFirst<CopyStep>(p).target = getFirst<CopyStep>(p).source,
                 "writes a constant");
  EXPECT_INVALID(getFirst<DeviceIdStep>(p).target.offset += 1, "not aligned");
  EXPECT_INVALID(getFirst<LaunchStep>(p).kernel = 3,
                 "invalid executable: step 'launch': there is no such kernel");
  EXPECT_INVALID(getFirst<LaunchStep>(p).threads = 1025, "CUDA's limits");
  EXPECT_INVALID(getFirst<LaunchStep>(p).blocks = 1u << 31, "CUDA's limits");
  EXPECT_INVALID(getFirst<LaunchStep>(p).arguments.resize(32765), "block has");
  EXPECT_INVALID(getFirst<LaunchStep>(p).arguments.resize(15), "misplaced");
}

TEST(Validation, ChecksLibraryCalls) {
  EXPECT_INVALID(getFirst<MatmulCall>(p).k = -1, "impossible shape");
  EXPECT_INVALID(getFirst<MatmulCall>(p).lhs.leadingStride = 3,
                 "leaves its buf");
  EXPECT_INVALID(getFirst<MatmulCall>(p).rhs.leadingStride = 1, "overlap");
  EXPECT_INVALID(getFirst<MatmulCall>(p).result.columnMajor = true,
                 "column-maj");
  EXPECT_INVALID(getFirst<MatmulCall>(p).batch = 0, "empty product");
  EXPECT_INVALID(getFirst<MatmulCall>(p).lhs = getFirst<MatmulCall>(p).result,
                 "overwrites one of its factors");
  EXPECT_INVALID(getFirst<MatmulCall>(p).bias->size = 4, "cannot be f32[2]");
  EXPECT_INVALID(getFirst<MatmulCall>(p).addend = Buffer(),
                 "leaves its buffer");
  EXPECT_INVALID(getFirst<MatmulCall>(p).scale = getFirst<MatmulCall>(p).bias,
                 "has a scale or two types");
  EXPECT_INVALID(getFirst<MatmulCall>(p).rhsType = ElementType::F8E5M2,
                 "has a scale or two types");
  EXPECT_INVALID(getFirst<FftCall>(p).lengths.clear(), "one to three");
  EXPECT_INVALID(getFirst<FftCall>(p).target.size = 16, "cannot be c64[1,3]");
  EXPECT_INVALID(getFirst<TriangularSolveCall>(p).n = 2,
                 "cannot be f32[4,1,2]");
  EXPECT_INVALID(getFirst<CholeskyCall>(p).type = ElementType::S32,
                 "unsupported");
  EXPECT_INVALID(getFirst<CustomCallStep>(p).operands[0].type.shape = {2},
                 "cannot be s32[2]");
}

TEST(Validation, ChecksTheArraysOfAFactorisation) {
  Program program;
  const LapackCall valid{.m = 3,
                         .n = 2,
                         .k = 2,
                         .matrices = program.addResult(ElementType::F32, 6),
                         .scalars = program.addResult(ElementType::S32, 2)};
  EXPECT_TRUE(valid.validate().ok());
  auto complain = [&](auto spoil) {
    LapackCall call = valid;
    spoil(call);
    return call.validate();
  };
  using Routine = LapackCall::Routine;
  EXPECT_TRUE(failsWith(complain([](auto &c) { c.k = 3; }), "of this shape"));
  EXPECT_TRUE(failsWith(complain([](auto &c) { c.routine = Routine::Syevd; }),
                        "of this shape"));
  EXPECT_TRUE(failsWith(complain([](auto &c) { c.routine = Routine::Gesvd; }),
                        "cannot be s32[1]"));
  EXPECT_TRUE(failsWith(complain([](auto &c) { c.routine = Routine::Gesvdj; }),
                        "needs room for vectors"));
  EXPECT_TRUE(
      failsWith(complain([](auto &c) { c.scalars.index = c.matrices.index; }),
                "overlap"));
}

TEST(Validation, ChecksCollectivesAndControlFlow) {
  EXPECT_INVALID(getFirst<CollectiveStep>(p).groups[0][1] = 2, "out of range");
  EXPECT_INVALID(getFirst<CollectiveStep>(p).groups[0][1] = 0, "listed twice");
  EXPECT_INVALID(getFirst<CollectiveStep>(p).groups[0].pop_back(),
                 "in no group");
  EXPECT_INVALID(getFirst<CollectiveStep>(p).groups.emplace_back(),
                 "group has");
  EXPECT_INVALID(getFirst<CollectiveStep>(p).kind =
                     CollectiveStep::Kind::AllGather,
                 "sizes do not fit");
  EXPECT_INVALID(getFirst<WaitStep>(p).ticket = 8, "has started that ticket");
  EXPECT_INVALID(p.add(getFirst<CollectiveStep>(p)), "never waited for");
  EXPECT_INVALID(
      {
        p.add(getFirst<CollectiveStep>(p));
        p.add(getFirst<CollectiveStep>(p));
      },
      "already in use");
  EXPECT_INVALID(getFirst<LoopStep>(p).predicate.size = 4, "cannot be pred[]");
  EXPECT_INVALID(getFirst<BranchStep>(p).branches.pop_back(),
                 "number of branc");
}

} // namespace

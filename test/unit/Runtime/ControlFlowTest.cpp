//===- ControlFlowTest.cpp - Loops and branches on a GPU ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/ControlFlowRecorder.h"
#include "StandInTest.h"

#include <thread>

using namespace mlir::hlogpu;
using namespace mlir::hlogpu::runtime;

namespace {

/// Runs `body` while `x` is below 10.
Step whileBelowTen(Program &program, Buffer x, std::vector<Step> body) {
  Buffer flag = program.addTemporary(1);
  return {"while", LoopStep{std::nullopt,
                            {Program::isBelowTen(flag, x)},
                            flag,
                            std::move(body)}};
}

Step repeat(uint64_t tripCount, std::vector<Step> body) {
  return {"repeat", LoopStep{.tripCount = tripCount, .body = std::move(body)}};
}

/// Returns a program that counts to 10, and runs `more` in each trip.
Program
makeCounter(const std::function<std::vector<Step>(Program &)> &more = {}) {
  Program program;
  Buffer x = program.addInitializedResult(s32({0}));
  std::vector<Step> body = more ? more(program) : std::vector<Step>();
  body.push_back(Program::accumulate(x, program.addParameter(s32({1}))));
  program.steps.push_back(whileBelowTen(program, x, std::move(body)));
  return program;
}

/// The parameter is the driver's version.
class ControlFlow : public StandInTest,
                    public testing::WithParamInterface<int> {
protected:
  void SetUp() override {
    StandInTest::SetUp();
    stand_in::reset({.driverVersion = GetParam()});
    testing::internal::CaptureStderr();
  }

  void TearDown() override {
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    StandInTest::TearDown();
  }

  static bool hasNodes() { return GetParam() >= 12040; }

  /// Returns how many predicates and selectors the host has read, given that it
  /// has also read one result.
  static size_t countWaits() { return countCalls("cuMemcpyDtoH") - 1; }
};

INSTANTIATE_TEST_SUITE_P(Drivers, ControlFlow,
                         testing::Values(12020, 12030, 12040, 12080));

TEST_P(ControlFlow, ChecksALoopsConditionFirst) {
  for (auto [start, end] : {std::pair(1, 16), std::pair(10, 10)}) {
    Program program;
    Buffer x = program.addInitializedResult(s32({start}));
    Buffer flag = program.addTemporary(1);
    program.add(LoopStep{std::nullopt,
                         {Program::isBelowTen(flag, x)},
                         flag,
                         {Program::accumulate(x, x)}});
    EXPECT_EQ(run<int32_t>(program), Ints{end});
  }
}

TEST_P(ControlFlow, PicksBranches) {
  auto pick = [&](const Array &selector, int numBranches) {
    Program program;
    Buffer result = program.addResult(ElementType::S32, 1);
    BranchStep branch{program.addParameter(selector)};
    for (int i = 0; i < numBranches; ++i)
      branch.branches.push_back(
          {{"copy", CopyStep{program.addConstant(s32({i})), result}}});
    program.add(branch);
    return run<int32_t>(program);
  };
  EXPECT_EQ(pick(makeArray<uint8_t>(ElementType::Pred, {1}), 2), Ints{0});
  EXPECT_EQ(pick(makeArray<uint8_t>(ElementType::Pred, {0}), 2), Ints{1});
  EXPECT_EQ(pick(s32({1}), 3), Ints{1});
  EXPECT_EQ(pick(s32({256}), 3), Ints{2});
  EXPECT_EQ(pick(s32({-1}), 3), Ints{2});
}

TEST_P(ControlFlow, WaitsForNoPredicateWhereTheDriverHasNodes) {
  EXPECT_EQ(run<int32_t>(makeCounter()), Ints{10});
  EXPECT_EQ(countWaits(), hasNodes() ? 0u : 11u);
  EXPECT_EQ(countCalls("cuGraphAddNode_v2 while"), hasNodes());
}

TEST_P(ControlFlow, TakesOneBranchThoughThatOverwritesTheSelector) {
  Program program;
  Buffer x = program.addInitializedResult(s32({0}));
  Step add = Program::accumulate(x, program.addParameter(s32({1})));
  program.add(BranchStep{x, {{add}, {add}, {}, {add}}});
  EXPECT_EQ(run<int32_t>(program), Ints{1});
  EXPECT_EQ(countWaits(), !hasNodes());
  EXPECT_EQ(countCalls("cuGraphAddNode_v2 switch"), GetParam() >= 12080);
  EXPECT_EQ(countCalls("cuGraphAddNode_v2 if"), GetParam() == 12040 ? 4u : 0u);
}

TEST_P(ControlFlow, TakesBodiesThatDoNothing) {
  Program program;
  Buffer x = program.addInitializedResult(s32({10}));
  Step skipped{"empty", LaunchStep{.blocks = 0}};
  program.add(BranchStep{x, {{}, {skipped}}});
  program.steps.push_back(whileBelowTen(program, x, {}));
  program.steps.push_back(repeat(0, {whileBelowTen(program, x, {skipped})}));
  EXPECT_EQ(run<int32_t>(program), Ints{10});
}

TEST_P(ControlFlow, NestsLoopsOfBothKindsAndBranches) {
  Program program;
  Buffer sum = program.addInitializedResult(s32({0}));
  Buffer i = program.addTemporary(4), one = program.addParameter(s32({1}));
  Step add = Program::accumulate(sum, one);
  Step reset{"reset", CopyStep{program.addConstant(s32({7})), i}};
  // The long loop is not unrolled, so it needs a counter beside the outer
  // one's.
  Step branch{"branch",
              BranchStep{one, {{}, {repeat(5000, {add}), repeat(2, {add})}}}};
  program.steps.push_back(
      repeat(2, {reset, whileBelowTen(program, i,
                                      {branch, Program::accumulate(i, one)})}));
  EXPECT_EQ(run<int32_t>(program), Ints{2 * 3 * 5002});
  EXPECT_EQ(countWaits(), hasNodes() ? 0u : 14u);
  if (hasNodes()) {
    EXPECT_EQ(countCalls("cuGraphLaunch"), 1u);
  }
}

TEST_P(ControlFlow, LeavesTheOutermostOfDeepBranchesToTheHost) {
  Program program;
  Buffer x = program.addInitializedResult(s32({1}));
  Step step = Program::accumulate(x, x);
  unsigned depth = ControlFlowRecorder::maxDepth + 2;
  for (unsigned i = 0; i < depth; ++i)
    step = {"branch", BranchStep{x, {{step}}}};
  program.steps.push_back(step);
  EXPECT_EQ(run<int32_t>(program), Ints{2});
  EXPECT_EQ(countWaits(), hasNodes() ? 2u : depth);
}

TEST_P(ControlFlow, LeavesABodyThatCannotBeRecordedToTheHost) {
  Program program = makeCounter([](Program &program) {
    return std::vector<Step>{
        {"call", CustomCallStep{"ignore"}},
        {"branch", BranchStep{program.addConstant(s32({0})), {{}}}}};
  });
  EXPECT_EQ(run<int32_t>(program), Ints{10});
  // The branch within it is still the device's.
  EXPECT_EQ(countWaits(), hasNodes() ? 11u : 21u);
}

TEST_P(ControlFlow, FollowsNewAddresses) {
  Program program = makeCounter();
  size_t runs = LoadedProgram::maxAddressSets + 2;
  EXPECT_EQ(describe(runRepeatedly(
                program, *createCudaDevices(), Arrays{program.inputs}, runs,
                [](Arrays results) {
                  EXPECT_EQ(getValues<int32_t>(results[0][0]), Ints{10});
                  return Status();
                })),
            "ok");
  EXPECT_EQ(countCalls("cuGraphInstantiate"), hasNodes() ? runs : 0u);
}

TEST_P(ControlFlow, StopsAnEndlessLoopAndRunsAgain) {
  Program program = makeCounter();
  auto devices = createCudaDevices();
  Instance instance;
  ASSERT_EQ(describe(instance.load(program, *devices->front(), {{s32({0})}})),
            "ok");
  auto runWith = [&](const std::stop_token &stop) {
    return instance.program->run(instance.arguments->getParameters(),
                                 instance.arguments->getResults(), 0, stop);
  };
  std::stop_source stop;
  std::jthread user([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    stop.request_stop();
  });
  EXPECT_TRUE(failsWith(runWith(stop.get_token()), "the run was stopped"));

  int32_t one = 1;
  ASSERT_EQ(describe(devices->front()->upload(
                instance.arguments->getParameters()[0], &one, sizeof(one))),
            "ok");
  std::stop_source unused;
  for (const std::stop_token &token : {std::stop_token(), unused.get_token()}) {
    EXPECT_EQ(describe(runWith(token)), "ok");
    EXPECT_EQ(
        getValues<int32_t>(instance.arguments->downloadResults()->front()),
        Ints{10});
  }
}

using ConditionalNodes = StandInTest;

TEST_F(ConditionalNodes, CanBeTurnedOff) {
  for (const char *mode : {"no-conditionals", "off"}) {
    GraphSwitch graphs(mode);
    EXPECT_EQ(run<int32_t>(makeCounter()), Ints{10});
    EXPECT_EQ(countCalls("cuGraphAddNode"), 0u);
  }
}

TEST_F(ConditionalNodes, HoldProductsUnlessTheLibraryAllocates) {
  Program program = makeCounter([](Program &program) {
    Buffer x = program.addConstant(f32({2}));
    Buffer sum = program.addInitializedResult(f32({0}));
    MatmulCall call{.m = 1,
                    .n = 1,
                    .k = 1,
                    .lhs = {x},
                    .rhs = {x},
                    .result = {sum},
                    .addend = sum};
    return std::vector<Step>{{"product", call}};
  });
  for (bool allocates : {false, true}) {
    stand_in::reset({.allocatesInProducts = allocates});
    testing::internal::CaptureStderr();
    EXPECT_EQ(run<float>(program, /*index=*/1), Floats{40});
    std::string warning = testing::internal::GetCapturedStderr();
    EXPECT_EQ(warning.find("step 'while': cuGraphAddNode_v2 failed") !=
                  std::string::npos,
              allocates);
    EXPECT_EQ(countCalls("cuMemcpyDtoH"), allocates ? 2u + 11u : 2u);
    EXPECT_EQ(stand_in::getHistory().complaints, std::vector<std::string>());
  }
}

} // namespace

//===- ConvolutionTest.cpp - Tests the calls to cuDNN ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StandInTest.h"

using namespace mlir::hlogpu::runtime;

namespace {

using Convolution = StandInTest;
using Kind = ConvolutionCall::Kind;

/// A row of three places with two features, a window of two taps with a stride
/// of 2, and one place of padding in front.
Program makeProgram(Kind kind) {
  Program program;
  auto add = [&](Kind owner, const Floats &values) {
    return kind == owner
               ? program.addResult(ElementType::F32, std::ssize(values))
               : program.addParameter(f32(values));
  };
  program.add(ConvolutionCall{
      .kind = kind,
      .inputFeatures = 2,
      .axes = {{.input = 3, .filter = 2, .stride = 2, .low = 1}},
      .input = add(Kind::InputGradient, {1, 2, 3, 4, 5, 6}),
      .filter = add(Kind::FilterGradient, {1, 10, 100, -1000}),
      .output = add(Kind::Forward, {2, 3}),
      .allowTf32 = true});
  return program;
}

ConvolutionCall &getCall(Program &program) {
  return std::get<ConvolutionCall>(
      std::get<LibraryStep>(program.steps.back().action));
}

TEST_F(Convolution, RunsEachPass) {
  EXPECT_EQ(run<float>(makeProgram(Kind::Forward)), (Floats{-1900, -5457}));
  EXPECT_EQ(run<float>(makeProgram(Kind::InputGradient)),
            (Floats{200, -2000, 3, 30, 300, -3000}));
  EXPECT_EQ(run<float>(makeProgram(Kind::FilterGradient)),
            (Floats{9, 12, 17, 22}));
}

TEST_F(Convolution, AppliesItsEpilogue) {
  Program program = makeProgram(Kind::Forward);
  ConvolutionCall &call = getCall(program);
  call.bias = program.addParameter(f32({1000}));
  call.addend = program.addParameter(f32({1000, 7}));
  EXPECT_EQ(run<float>(program), (Floats{100, -4450}));
  call.relu = true;
  EXPECT_EQ(run<float>(program), (Floats{100, 0}));
}

TEST_F(Convolution, TakesThePlanOfItsRankAndPrecision) {
  auto usesTensorCores = [&](uint32_t algorithm, bool allowTf32) {
    Program program = makeProgram(Kind::Forward);
    getCall(program).algorithm = algorithm;
    getCall(program).allowTf32 = allowTf32;
    std::string call =
        "cudnnBackendExecute forward type 0, summands 0, tensor cores";
    size_t before = countCalls(call);
    EXPECT_EQ(run<float>(program), (Floats{-1900, -5457}));
    return countCalls(call) > before;
  };
  EXPECT_TRUE(usesTensorCores(0, true));
  EXPECT_FALSE(usesTensorCores(1, true));
  EXPECT_FALSE(usesTensorCores(99, true));
  EXPECT_FALSE(usesTensorCores(0, false));
}

TEST_F(Convolution, LeaksNothingWhicheverCallFails) {
  Program program = makeProgram(Kind::Forward);
  for (size_t number = 1;; ++number) {
    mlir::hlogpu::stand_in::reset({.failingCall = number});
    testing::internal::CaptureStderr();
    std::string outcome = describe(tryRun(program));
    outcome += testing::internal::GetCapturedStderr();
    mlir::hlogpu::stand_in::History history =
        mlir::hlogpu::stand_in::getHistory();
    ASSERT_EQ(history.complaints, std::vector<std::string>()) << outcome;
    if (history.failedCall.empty())
      break;
    // Unless another engine has taken over, the failure is named.
    if (outcome != "ok") {
      EXPECT_NE(outcome.find(history.failedCall), std::string::npos) << outcome;
    }
  }
}

TEST_F(Convolution, IsValidated) {
  auto check = [](auto change, std::string_view complaint) {
    Program program = makeProgram(Kind::Forward);
    change(getCall(program));
    EXPECT_TRUE(failsWith(getCall(program).validate(), complaint));
    EXPECT_FALSE(validate(program).ok());
  };
  check([](auto &call) { call.inputFeatures = INT64_MAX; }, "impossible size");
  check([](auto &call) { call.axes.clear(); }, "one to three");
  check([](auto &call) { call.axes[0].stride = 0; }, "impossible size");
  check([](auto &call) { call.axes[0].dilation = 4; }, "impossible size");
  check([](auto &call) { call.groups = INT64_MAX; }, "impossible size");
  check([](auto &call) { call.type = ElementType::S32; }, "needs f16");
  check([](auto &call) { call.axes[0].high = 2; }, "cannot be f32[1,3,1]");
  check([](auto &call) { call.input.offset = 4; }, "not aligned");
  check([](auto &call) { call.output.offset = 4; }, "not aligned");
  check([](auto &call) { call.output.space = call.input.space; }, "overwrites");
  check([](auto &call) { call.addend = call.output; }, "overwrites");
  check([](auto &call) { call.kind = Kind::InputGradient, call.relu = true; },
        "a gradient has");
}

} // namespace

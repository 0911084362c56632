//===- DirectKernelTest.cpp - Tests what runs in a library's place --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Cuda/DirectConvolution.h"
#include "Cuda/DirectMatmul.h"
#include "Harness.h"
#include "llvm/ADT/APFloat.h"

#include <random>

using namespace mlir::hlogpu::runtime;
using cuda::DirectConvolution;
using cuda::DirectMatmul;
using Kind = ConvolutionCall::Kind;
using llvm::APFloat;

namespace {

class DirectKernelTest : public testing::Test, public Harness {
protected:
  /// Returns integers whose sums are exact in f32, and need rounding to 16
  /// bits.
  Buffer draw(const ArrayType &type) {
    using enum ElementType;
    ElementType part = getPartType(type.elementType);
    const llvm::fltSemantics &format = part == F8E4M3FN
                                           ? APFloat::Float8E4M3FN()
                                       : part == F8E5M2 ? APFloat::Float8E5M2()
                                       : part == F16    ? APFloat::IEEEhalf()
                                       : part == BF16   ? APFloat::BFloat()
                                       : part == F32    ? APFloat::IEEEsingle()
                                                        : APFloat::IEEEdouble();
    size_t width = getByteWidth(part);
    std::vector<std::byte> bytes(type.getByteSize());
    for (size_t at = 0; at < bytes.size(); at += width) {
      int number = int(random() % 61) - 30;
      llvm::APInt bits =
          part == S8 || part == S32
              ? llvm::APInt(32, number, /*isSigned=*/true)
              : APFloat(format, std::to_string(number)).bitcastToAPInt();
      std::memcpy(&bytes[at], bits.getRawData(), width);
    }
    return upload(bytes);
  }

  /// Runs the kernel on `arrays`, of which it writes `result`.
  template <typename Direct>
  void launchDirect(const auto &call, std::span<const Buffer> arrays,
                    Buffer result) {
    LaunchStep step{.blocks = uint32_t(Direct::getBlocks(call)),
                    .threads = cuda::DirectWriter::threads};
    for (const Buffer &buffer : arrays)
      step.pointers.push_back({uint32_t(8 * step.pointers.size()), buffer,
                               overlap(buffer, result)});
    step.arguments.resize(8 * step.pointers.size());
    EXPECT_TRUE(succeeds(launchWhole(
        {.name = Direct::name, .ptx = Direct::getPtx(call)}, step)));
  }

  /// Returns the results of the kernel and of the host device.
  template <typename T = uint8_t>
  std::pair<std::vector<T>, std::vector<T>> multiply(const MatmulCall &call) {
    Buffer result = call.result.buffer, unused = call.lhs.buffer;
    launchDirect<DirectMatmul>(call,
                               std::array{call.lhs.buffer, call.rhs.buffer,
                                          result, call.bias.value_or(unused),
                                          call.addend.value_or(unused),
                                          call.scale.value_or(unused)},
                               result);
    std::vector<T> direct = download<T>(result);
    EXPECT_TRUE(succeeds(run(call)));
    return {direct, download<T>(result)};
  }

  void expectAgreement(ConvolutionCall call) {
    call.input = draw(call.getInputType());
    call.filter = draw(call.getFilterType());
    call.output = draw(call.getOutputType());
    launchDirect<DirectConvolution>(
        call, DirectConvolution::getParameters(call), call.getResult());
    std::vector<uint8_t> direct = download<uint8_t>(call.getResult());
    ASSERT_TRUE(succeeds(run(call)));
    EXPECT_EQ(direct, download<uint8_t>(call.getResult()));
  }

  std::minstd_rand random;
};

TEST_F(DirectKernelTest, ConvolvesAsTheHostDeviceDoes) {
  using enum ElementType;
  ConvolutionCall call{
      .batch = 2, .groups = 2, .inputFeatures = 3, .outputFeatures = 5};
  for (ConvolutionCall::Axis axis :
       {ConvolutionCall::Axis{7, 3, 2, 1, 1, 0},
        ConvolutionCall::Axis{6, 2, 3, 2, 3, 1}, ConvolutionCall::Axis{3, 2}}) {
    call.axes.push_back(axis);
    for (ElementType type : {F16, BF16, F32, F64}) {
      call.type = type;
      for (Kind kind :
           {Kind::InputGradient, Kind::FilterGradient, Kind::Forward}) {
        call.kind = kind;
        expectAgreement(call);
      }
      ConvolutionCall fused = call;
      fused.bias = draw({type, {10}});
      fused.addend = draw(call.getOutputType());
      fused.relu = true;
      expectAgreement(fused);
    }
  }
}

TEST_F(DirectKernelTest, MultipliesAsTheHostDeviceDoes) {
  using enum ElementType;
  for (auto [from, to] : {std::pair(S8, S32),
                          {F8E4M3FN, BF16},
                          {F8E5M2, F32},
                          {F16, F16},
                          {BF16, F32},
                          {F32, F32},
                          {F64, F64},
                          {C64, C64},
                          {C128, C128}}) {
    for (int64_t k : {0, 5}) {
      SCOPED_TRACE(getName(from));
      MatmulCall call{2,
                      13,
                      11,
                      k,
                      from,
                      to,
                      {draw({from, {2, 13, 6}}), 13 * 6, 6},
                      {draw({from, {11, 5}}), 0, 5, /*columnMajor=*/true},
                      {draw({to, {2, 13, 12}}), 13 * 12, 12},
                      draw({to, {11}}),
                      draw({to, {2, 13, 12}})};
      if (from == F8E4M3FN)
        call.scale = draw({F32, {}});
      if (from == F16)
        call.activation = MatmulCall::Activation::Relu;
      auto [direct, want] = multiply(call);
      EXPECT_EQ(direct, want);
    }
  }
}

TEST_F(DirectKernelTest, WidensEveryFloat8AndAppliesGelu) {
  using enum ElementType;
  Buffer all = upload(tabulate<uint8_t>(256, std::identity()));
  for (ElementType type : {F8E4M3FN, F8E5M2}) {
    MatmulCall call{1,
                    256,
                    1,
                    1,
                    type,
                    F32,
                    {all, 0, 1},
                    {slice(all, 0x38, 1), 0, 1},
                    {draw({F32, {256}}), 0, 1}};
    for (auto activation :
         {MatmulCall::Activation::None, MatmulCall::Activation::Gelu}) {
      call.activation = activation;
      auto [direct, want] = multiply<float>(call);
      for (size_t i = 0; i < want.size(); ++i)
        if (std::isnan(want[i])) {
          EXPECT_TRUE(std::isnan(direct[i])) << i;
        } else if (direct[i] != want[i]) {
          EXPECT_NEAR(direct[i], want[i],
                      activation == MatmulCall::Activation::Gelu ? 1e-6 : 0)
              << i;
        }
    }
  }
}

} // namespace

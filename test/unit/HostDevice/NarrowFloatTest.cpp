//===- NarrowFloatTest.cpp - f16 and bf16 against APFloat -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Harness.h"
#include "llvm/ADT/APFloat.h"

#include <cmath>
#include <random>

using namespace mlir::hlogpu::runtime;
using llvm::APFloat;

namespace {

constexpr auto kNearest = APFloat::rmNearestTiesToEven;

class NarrowFloatTest : public testing::TestWithParam<const char *>,
                        public Harness {
protected:
  NarrowFloatTest() : Harness(HostOptions()) {}

  const llvm::fltSemantics &getSemantics() const {
    return GetParam()[0] == 'f' ? APFloat::IEEEhalf() : APFloat::BFloat();
  }
  APFloat fromBits(uint16_t bits) const {
    return {getSemantics(), llvm::APInt(16, bits)};
  }

  /// Puts the type for each `$` in `code`.
  std::string instantiate(std::string code) const {
    for (size_t at; (at = code.find('$')) != std::string::npos;)
      code.replace(at, 1, GetParam());
    return code;
  }

  /// Expects `code` to compute `h0` as `reference` does for each element of
  /// `inputs`, which it finds in `d1`.
  template <typename T, typename Reference>
  void expect(const std::vector<T> &inputs, std::string code,
              Reference reference) {
    Buffer in = upload(inputs), out = allocate(2 * inputs.size());
    uint32_t threads = inputs.size() % 32 == 0 ? 32 : 1;
    TestKernel kernel = {
        .body = "mad.wide.u32 d0, id, " + std::to_string(sizeof(T)) +
                ", a; ld.global.b" + std::to_string(8 * sizeof(T)) +
                " d1, [d0];" + instantiate(code) +
                "mad.wide.u32 d0, id, 2, b; st.global.b16 [d0], h0;",
        .blocks = uint32_t(inputs.size() / threads),
        .threads = threads};
    ASSERT_TRUE(succeeds(launch(kernel, {in}, {out})));
    std::vector<uint16_t> results = download<uint16_t>(out);
    for (size_t i = 0; i < inputs.size(); ++i) {
      APFloat want = reference(inputs[i]);
      if (!want.isNaN() || !fromBits(results[i]).isNaN()) {
        ASSERT_EQ(results[i], want.bitcastToAPInt().getZExtValue())
            << code << " of element " << i;
      }
    }
  }

  std::vector<uint16_t> all = tabulate<uint16_t>(65536, std::identity());
  std::mt19937_64 random;
};

INSTANTIATE_TEST_SUITE_P(, NarrowFloatTest, testing::Values("f16", "bf16"));

TEST_P(NarrowFloatTest, RoundsEachOperationAndKeepsDenormals) {
  auto reference = [&](uint16_t bits) {
    APFloat x = fromBits(bits);
    return -(x * x + x);
  };
  expect(all, R"(
    cvt.u16.u64 h1, d1;
    mul.rn.$ h2, h1, h1;
    add.rn.$ h2, h2, h1;
    neg.$ h0, h2;)",
         reference);
  for (std::string half : {"{h0, _}", "{_, h0}"})
    expect(all,
           R"(
      cvt.u16.u64 h1, d1;
      mov.b32 r1, {h1, h1};
      mul.rn.$x2 r2, r1, r1;
      add.rn.$x2 r2, r2, r1;
      neg.$x2 r2, r2;
      mov.b32 )" +
               half + ", r2;",
           reference);
}

TEST_P(NarrowFloatTest, RoundsTheSumAndTheProductOfAnyTwoOnce) {
  auto pairs = tabulate<uint32_t>(1 << 18, [&](int) { return random(); });
  std::string unpack = "mov.b64 {h1, h2, _, _}, d1;";
  expect(pairs, unpack + "sub.rn.$ h0, h1, h2;",
         [&](uint32_t bits) { return fromBits(bits) - fromBits(bits >> 16); });
  expect(pairs, unpack + "mul.rn.$ h0, h1, h2;",
         [&](uint32_t bits) { return fromBits(bits) * fromBits(bits >> 16); });
  expect(pairs, unpack + "max.NaN.$ h0, h1, h2;", [&](uint32_t bits) {
    return maximum(fromBits(bits), fromBits(bits >> 16));
  });
}

TEST_P(NarrowFloatTest, RoundsADoubleOnce) {
  // Each tie between two neighbours, and the doubles next to it.
  std::vector<double> inputs = {1e300, -1e-300, HUGE_VAL, std::nan("")};
  for (uint16_t bits = 0; fromBits(bits).isFinite(); ++bits) {
    double low = fromBits(bits).convertToDouble();
    double high = fromBits(bits + 1).convertToDouble();
    if (std::isinf(high))
      high = 2 * low - fromBits(bits - 1).convertToDouble();
    double tie = (low + high) / 2;
    inputs.insert(inputs.end(),
                  {tie, std::nextafter(tie, 0), -std::nextafter(tie, high)});
  }
  expect(inputs, "cvt.rn.$.f64 h0, d1;", [&](double x) {
    APFloat result(x);
    bool inexact;
    result.convert(getSemantics(), kNearest, &inexact);
    return result;
  });
}

TEST_P(NarrowFloatTest, RoundsAnIntegerOnce) {
  std::vector<uint64_t> inputs;
  for (int shift = 0; shift < 56; ++shift)
    for (uint64_t tie : {257, 259, 2049})
      for (uint64_t x : {(tie << shift) - 1, tie << shift, (tie << shift) + 1})
        inputs.insert(inputs.end(), {x, -x});
  for (bool isSigned : {false, true})
    expect(inputs, isSigned ? "cvt.rn.$.s64 h0, d1;" : "cvt.rn.$.u64 h0, d1;",
           [&](uint64_t x) {
             APFloat result(getSemantics());
             result.convertFromAPInt(llvm::APInt(64, x), isSigned, kNearest);
             return result;
           });
}

TEST_P(NarrowFloatTest, RoundsAFusedMultiplyAddOnce) {
  expect(tabulate<uint64_t>(1 << 18, [&](int) { return random(); }),
         "mov.b64 {h1, h2, h3, _}, d1; fma.rn.$ h0, h1, h2, h3;",
         [&](uint64_t bits) {
           APFloat result = fromBits(bits);
           result.fusedMultiplyAdd(fromBits(bits >> 16), fromBits(bits >> 32),
                                   kNearest);
           return result;
         });
}

} // namespace

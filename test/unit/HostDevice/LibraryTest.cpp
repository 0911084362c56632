//===- LibraryTest.cpp - The stand-ins for CUDA's libraries ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Harness.h"

#include <complex>
#include <numbers>

using namespace mlir::hlogpu::runtime;
using Complex = std::complex<double>;

namespace {

class LibraryTest : public testing::Test, public Harness {
protected:
  /// [1 2 3; 4 5 6] times [1 0; 0 1; 1 1].
  MatmulCall makeProduct() {
    return {.m = 2,
            .n = 2,
            .k = 3,
            .lhs = {upload<float>({1, 2, 3, 4, 5, 6}), 0, 3},
            .rhs = {upload<float>({1, 0, 0, 1, 1, 1}), 0, 2},
            .result = {allocate(16), 0, 2}};
  }

  static std::vector<Complex> makeValues(int count) {
    return tabulate<Complex>(count, [](int i) {
      return Complex(std::sin(i * i + 1), std::cos(3 * i));
    });
  }

  template <typename T>
  void expectNear(const Buffer &buffer, const std::vector<T> &want) {
    std::vector<T> got = download<T>(buffer);
    ASSERT_EQ(got.size(), want.size());
    for (size_t i = 0; i < got.size(); ++i)
      ASSERT_LT(std::abs(got[i] - want[i]), 1e-10) << "element " << i;
  }
};

TEST_F(LibraryTest, MatmulAddsABiasAndAnAccumulatorInPlace) {
  MatmulCall step = makeProduct();
  step.bias = upload<float>({10, 20});
  step.addend = step.result.buffer = upload<float>({100, 200, 300, 400});
  EXPECT_TRUE(succeeds(run(step)));
  EXPECT_EQ(download<float>(step.result.buffer),
            (std::vector<float>{114, 225, 320, 431}));
}

TEST_F(LibraryTest, MatmulFollowsStrides) {
  // The left matrices are padded and column-major, one right matrix serves
  // both, and the results' rows alternate. The sizes cross the tiles.
  const int m = 19, n = 260, k = 110;
  auto lhs = tabulate<double>(2 * k * 20, [](int i) { return i % 7; });
  auto rhs = tabulate<double>(k * n, [](int i) { return i % 11 - 5; });
  MatmulCall step = {.batch = 2,
                     .m = m,
                     .n = n,
                     .k = k,
                     .operandType = ElementType::F64,
                     .resultType = ElementType::F64,
                     .lhs = {upload(lhs), k * 20, 20, /*columnMajor=*/true},
                     .rhs = {upload(rhs), 0, n},
                     .result = {allocate(2 * m * n * 8), n, 2 * n}};
  EXPECT_TRUE(succeeds(run(step)));
  expectNear(step.result.buffer, tabulate<double>(2 * m * n, [&](int i) {
               double sum = 0;
               for (int term = 0; term < k; ++term)
                 sum += lhs[(i / n % 2 * k + term) * 20 + i / n / 2] *
                        rhs[term * n + i % n];
               return sum;
             }));
}

TEST_F(LibraryTest, MatmulIgnoresTheStrideOfASingleRow) {
  MatmulCall step = makeProduct();
  step.m = 1;
  step.lhs.leadingStride = step.result.leadingStride = 0;
  EXPECT_TRUE(succeeds(run(step)));
  EXPECT_EQ(download<float>(slice(step.result.buffer, 0, 8)),
            (std::vector<float>{4, 5}));
}

TEST_F(LibraryTest, MatmulRoundsNarrowFloatsOnce) {
  // 256 + 1 + 1 is a bfloat, but 256 + 1 is not.
  MatmulCall step = {.m = 1,
                     .n = 1,
                     .k = 3,
                     .operandType = ElementType::BF16,
                     .resultType = ElementType::BF16,
                     .lhs = {upload<uint16_t>({0x4380, 0x3f80, 0x3f80}), 0, 3},
                     .rhs = {upload<uint16_t>({0x3f80, 0x3f80, 0x3f80}), 0, 1},
                     .result = {allocate(2), 0, 1}};
  EXPECT_TRUE(succeeds(run(step)));
  EXPECT_EQ(download<uint16_t>(step.result.buffer),
            std::vector<uint16_t>{0x4381});
}

TEST_F(LibraryTest, MatmulRefusesWrongDescriptors) {
  auto changed = [&](auto change) {
    MatmulCall step = makeProduct();
    change(step);
    return run(step);
  };
  EXPECT_TRUE(failsWith(changed([](auto &step) { step.lhs.leadingStride = 2; }),
                        "the left operand has the leading stride 2"));
  EXPECT_TRUE(failsWith(changed([](auto &step) { step.rhs.leadingStride = 3; }),
                        "the right operand is out of bounds"));
  EXPECT_TRUE(failsWith(changed([](auto &step) { step.batch = 2; }),
                        "the matrices of the result overlap"));
  EXPECT_TRUE(failsWith(
      changed([](auto &step) { step.result.buffer = step.lhs.buffer; }),
      "the result overlaps the left operand"));
  EXPECT_TRUE(failsWith(changed([&](auto &step) { step.bias = allocate(8); }),
                        "unwritten memory in the bias"));
}

TEST_F(LibraryTest, FftEqualsTheDefinitionAtAnyLength) {
  for (auto lengths : {std::vector<int64_t>{1, 1}, {4, 16}, {3, 7}, {2, 30}}) {
    int rows = lengths[0], columns = lengths[1], size = rows * columns;
    std::vector<Complex> x = makeValues(2 * size);
    for (int sign : {-1, 1}) {
      FftCall step = {sign < 0 ? FftCall::Kind::Forward
                               : FftCall::Kind::Inverse,
                      /*doublePrecision=*/true,
                      /*batch=*/2,
                      lengths,
                      upload(x),
                      allocate(2 * size * 16)};
      EXPECT_TRUE(succeeds(run(step)));
      expectNear(step.target, tabulate<Complex>(2 * size, [&](int i) {
                   Complex sum;
                   for (int j = 0; j < size; ++j) {
                     int down = i % size / columns * (j / columns);
                     double turns =
                         double(down) / rows +
                         double(i % columns * (j % columns)) / columns;
                     sum +=
                         x[i / size * size + j] *
                         std::polar(1.0, sign * 2 * std::numbers::pi * turns);
                   }
                   return sum;
                 }));
    }
  }
}

TEST_F(LibraryTest, RealFftHasHalfTheSpectrumAndAnInverse) {
  for (int length : {5, 8}) {
    int stored = length / 2 + 1;
    auto x =
        tabulate<double>(3 * length, [](int i) { return std::sin(i * i); });
    Buffer full = allocate(x.size() * 16), half = allocate(3 * stored * 16);
    FftCall step = {FftCall::Kind::Forward,
                    /*doublePrecision=*/true,
                    /*batch=*/1,
                    {3, length},
                    upload(std::vector<Complex>(x.begin(), x.end())),
                    full};
    EXPECT_TRUE(succeeds(run(step)));
    std::vector<Complex> spectrum = download<Complex>(full);

    step.kind = FftCall::Kind::RealForward;
    step.source = upload(x);
    step.target = half;
    EXPECT_TRUE(succeeds(run(step)));
    expectNear(half, tabulate<Complex>(3 * stored, [&](int i) {
                 return spectrum[i / stored * length + i % stored];
               }));

    step.kind = FftCall::Kind::RealInverse;
    std::swap(step.source, step.target);
    EXPECT_TRUE(succeeds(run(step)));
    expectNear(step.target, tabulate<double>(x.size(), [&](int i) {
                 return x[i] * x.size();
               }));
    // cuFFT may have destroyed the source.
    EXPECT_TRUE(
        failsWith(run(step), "unwritten memory at offset 0 of the source"));
  }
}

TEST_F(LibraryTest, TriangularSolveInvertsEachKindOfProduct) {
  using Transpose = TriangularSolveCall::Transpose;
  const int m = 3, n = 4;
  std::vector<Complex> x = makeValues(m * n);
  for (int kind = 0; kind < 24; ++kind) {
    TriangularSolveCall step = {ElementType::C128,
                                /*batch=*/1,
                                m,
                                n,
                                bool(kind & 1),
                                bool(kind & 2),
                                bool(kind & 4),
                                Transpose(kind / 8)};
    int order = step.leftSide ? m : n;
    std::vector<Complex> a = makeValues(order * order);
    auto element = [&](int row, int column) -> Complex {
      if (step.transpose != Transpose::None)
        std::swap(row, column);
      if (row == column ? step.unitDiagonal : (row > column) != step.lower)
        return row == column;
      Complex value = a[row * order + column];
      return step.transpose == Transpose::Adjoint ? std::conj(value) : value;
    };
    step.a = upload(a);
    step.b = upload(tabulate<Complex>(m * n, [&](int i) {
      Complex sum;
      for (int j = 0; j < order; ++j)
        sum += step.leftSide ? element(i / n, j) * x[j * n + i % n]
                             : x[i / n * n + j] * element(j, i % n);
      return sum;
    }));
    EXPECT_TRUE(succeeds(run(step)));
    expectNear(step.b, x);
  }
}

TEST_F(LibraryTest, CholeskyFactorsEitherTriangleAndReportsFailure) {
  for (bool lower : {true, false}) {
    // The second matrix is not positive definite.
    CholeskyCall step = {ElementType::C128,
                         /*batch=*/2,
                         /*n=*/2,
                         lower,
                         upload<Complex>({4, {2, -4}, {2, 4}, 14, 1, 2, 2, 1}),
                         allocate(8)};
    EXPECT_TRUE(succeeds(run(step)));
    std::vector<Complex> factor = download<Complex>(step.matrices);
    EXPECT_EQ(factor[0], Complex(2));
    EXPECT_EQ(factor[lower ? 2 : 1], Complex(1, lower ? 2 : -2));
    EXPECT_EQ(factor[3], Complex(3));
    EXPECT_TRUE(std::isnan(factor[lower ? 1 : 2].real()));
    EXPECT_EQ(download<int>(step.info), (std::vector<int>{0, 2}));
  }
}

TEST(CustomCallTest, ReadsWrittenOperandsAndWritesResults) {
  CustomCallRegistry registry;
  registry.add(Platform::Host, "negate", [](const HloGpuCall &call) {
    *static_cast<int *>(call.results[0].data) =
        -*static_cast<int *>(call.operands[0].data);
    return Status();
  });
  Harness harness({.check = true, .customCalls = &registry});
  ArrayType type = {ElementType::S32, {}};
  CustomCallStep step = {.target = "negate",
                         .operands = {{type, harness.upload<int>({5})}},
                         .results = {{type, harness.allocate(4)}}};
  EXPECT_TRUE(succeeds(harness.run(step)));
  EXPECT_EQ(harness.download<int>(step.results[0].buffer),
            std::vector<int>{-5});
  step.operands[0].buffer = harness.allocate(4);
  EXPECT_TRUE(failsWith(harness.run(step), "unwritten memory"));
}

} // namespace

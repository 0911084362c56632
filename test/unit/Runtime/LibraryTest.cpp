//===- LibraryTest.cpp - Tests the calls to NVIDIA's libraries ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The stand-in computes in column-major order from the descriptors that it is
// given, and these tests state the results in row-major order.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Arrays/Compare.h"
#include "StandInTest.h"

#include <complex>

using namespace mlir::hlogpu::runtime;

namespace {

using Library = StandInTest;
using Complex = std::complex<double>;
using Complexes = std::vector<Complex>;

Array c128(const Complexes &values) {
  return makeArray(ElementType::C128, values);
}

std::string compare(const Complexes &got, const Complexes &want) {
  return describe(compareArrays(c128(got), c128(want), Tolerance::Close));
}

/// [[1 2 3] [4 5 6]] times [[1 0 2 0] [0 1 0 2] [1 1 1 1]], each stored either
/// way.
Program makeProduct(bool lhsColumnMajor, bool rhsColumnMajor) {
  Program program;
  program.workspaceBytes = 4096;
  MatmulCall step{.m = 2, .n = 4, .k = 3};
  step.lhs =
      lhsColumnMajor
          ? Matrix{program.addParameter(f32({1, 4, 2, 5, 3, 6})), 0, 2, true}
          : Matrix{program.addParameter(f32({1, 2, 3, -9, 4, 5, 6})), 0, 4};
  step.rhs = {program.addParameter(
                  rhsColumnMajor ? f32({1, 0, 1, 0, 1, 1, 2, 0, 1, 0, 2, 1})
                                 : f32({1, 0, 2, 0, 0, 1, 0, 2, 1, 1, 1, 1})),
              0, rhsColumnMajor ? 3 : 4, rhsColumnMajor};
  step.result = {program.addInitializedResult(f32(Floats(8, 100))), 0, 4};
  program.add(step);
  return program;
}

MatmulCall &getProduct(Program &program) {
  return std::get<MatmulCall>(
      std::get<LibraryStep>(program.steps.back().action));
}

TEST_F(Library, MultipliesInEveryLayout) {
  for (bool lhs : {false, true})
    for (bool rhs : {false, true})
      EXPECT_EQ(run<float>(makeProduct(lhs, rhs)),
                (Floats{4, 5, 5, 7, 10, 11, 14, 16}));
  EXPECT_EQ(countCalls("cublasLtMatmulDescCreate tf32"), 0u);
}

TEST_F(Library, AddsABiasToEachRowAndAnAddend) {
  Program program = makeProduct(false, false);
  MatmulCall &step = getProduct(program);
  step.bias = program.addConstant(f32({10, 20, 30, 40}));
  step.allowTf32 = true;
  EXPECT_EQ(run<float>(program), (Floats{14, 25, 35, 47, 20, 31, 44, 56}));
  EXPECT_EQ(countCalls("cublasLtMatmulDescCreate tf32"), 1u);
  step.addend = step.result.buffer;
  EXPECT_EQ(run<float>(program),
            (Floats{114, 125, 135, 147, 120, 131, 144, 156}));
  step.bias.reset();
  step.addend = program.addConstant(f32({0, 0, 0, 1, 2, 0, 0, 0}));
  EXPECT_EQ(run<float>(program), (Floats{4, 5, 5, 8, 12, 11, 14, 16}));
}

TEST_F(Library, AppliesAnActivationAfterTheBias) {
  Program program = makeProduct(false, false);
  MatmulCall &step = getProduct(program);
  step.bias = program.addConstant(f32({-20, -5, 0, -30}));
  step.activation = MatmulCall::Activation::Relu;
  EXPECT_EQ(run<float>(program), (Floats{0, 0, 5, 0, 0, 6, 14, 0}));
  step.activation = MatmulCall::Activation::Gelu;
  step.bias = program.addConstant(f32({-5, 0, 0, 0}));
  EXPECT_NEAR(run<float>(program).front(), -0.158808, 1e-6);
}

TEST_F(Library, MultipliesBytesOnlyInAlignedRowsAlongTheSum) {
  mlir::hlogpu::stand_in::reset({.takesUnsupportedProducts = true});
  Program program;
  Buffer bytes = program.addConstant(f32(Floats(64)));
  program.add(
      MatmulCall{.m = 2,
                 .n = 4,
                 .k = 16,
                 .operandType = ElementType::F8E4M3FN,
                 .lhs = {bytes, 0, 16},
                 .rhs = {bytes, 0, 16, true},
                 .result = {program.addResult(ElementType::F32, 8), 0, 4},
                 .rhsType = ElementType::F8E5M2,
                 .scale = program.addConstant(f32({2}))});
  auto countSlowKernels = [&] {
    EXPECT_EQ(describe(tryRun(program)), "ok");
    return countCalls("cuLaunchKernel direct_matmul");
  };
  EXPECT_EQ(countSlowKernels(), 0u);
  getProduct(program).lhs.leadingStride = 20;
  EXPECT_EQ(countSlowKernels(), 1u);
  getProduct(program).lhs.leadingStride = 16;
  getProduct(program).rhs.columnMajor = false;
  EXPECT_EQ(countSlowKernels(), 2u);
}

TEST_F(Library, PlansOnceForEachAlignmentAndRebindsTheBias) {
  Program program;
  Buffer values = program.addConstant(f32({2, 3}));
  Buffer first = {values.space, values.index, 0, 4}, second = first;
  second.offset = 4;
  for (auto [factor, bias] : {std::pair(first, 10.f), std::pair(second, 20.f),
                              std::pair(first, 30.f)})
    program.add(MatmulCall{.m = 1,
                           .n = 1,
                           .k = 1,
                           .lhs = {factor},
                           .rhs = {factor},
                           .result = {program.addResult(ElementType::F32, 1)},
                           .bias = program.addConstant(f32({bias}))});
  EXPECT_EQ(run<float>(program, 2), Floats{34});
  EXPECT_EQ(countCalls("cublasLtMatmulAlgoGetHeuristic"), 2u);
  EXPECT_EQ(run<float>(program, 1), Floats{29});
}

TEST_F(Library, CutsALongBatchAndBroadcastsAnOperand) {
  constexpr int batch = 65537;
  Complexes lhs, want;
  for (int i = 0; i < batch; ++i) {
    lhs.emplace_back(i, 1);
    want.emplace_back(-2, 2 * i);
  }
  Program program;
  program.add(MatmulCall{batch,
                         1,
                         1,
                         1,
                         ElementType::C128,
                         ElementType::C128,
                         {program.addParameter(c128(lhs)), 1},
                         {program.addParameter(c128({{0, 2}})), 0},
                         {program.addResult(ElementType::C128, batch), 1}});
  EXPECT_EQ(compare(run<Complex>(program), want), "ok");
}

TEST_F(Library, NamesAProductThatItLacks) {
  mlir::hlogpu::stand_in::reset({.takesUnsupportedProducts = true});
  Program program = makeProduct(false, false);
  getProduct(program).operandType = ElementType::BF16;
  EXPECT_EQ(describe(tryRun(program)), "ok");
  getProduct(program).resultType = ElementType::S32;
  EXPECT_TRUE(failsWith(tryRun(program),
                        "cuBLASLt has no algorithm for the product of bf16["));
  getProduct(program).operandType = ElementType::U32;
  EXPECT_TRUE(failsWith(tryRun(program), "has no product from u32 to s32"));
}

/// Returns `op(a) * x` or `x * op(a)`, as the step defines them.
Complexes apply(const TriangularSolveCall &step, const Complexes &a,
                const Complexes &x) {
  using Transpose = TriangularSolveCall::Transpose;
  int64_t order = step.leftSide ? step.m : step.n;
  auto coefficient = [&](int64_t batch, int64_t i, int64_t j) -> Complex {
    if (step.transpose != Transpose::None)
      std::swap(i, j);
    if (step.lower ? j > i : j < i)
      return 0;
    Complex value =
        i == j && step.unitDiagonal ? 1 : a[(batch * order + i) * order + j];
    return step.transpose == Transpose::Adjoint ? std::conj(value) : value;
  };
  Complexes b(x.size());
  for (int64_t at = 0; at < std::ssize(b); ++at) {
    int64_t batch = at / (step.m * step.n), i = at / step.n % step.m,
            j = at % step.n;
    for (int64_t l = 0; l < order; ++l)
      b[at] += step.leftSide
                   ? coefficient(batch, i, l) * x[at + (l - i) * step.n]
                   : x[at + l - j] * coefficient(batch, l, j);
  }
  return b;
}

TEST_F(Library, SolvesEveryKindOfTriangularSystem) {
  for (int variant = 0; variant < 48; ++variant) {
    TriangularSolveCall step{ElementType::C128, 1 + variant % 2, 2, 3};
    step.leftSide = variant & 2;
    step.lower = variant & 4;
    step.unitDiagonal = variant & 8;
    step.transpose = static_cast<TriangularSolveCall::Transpose>(variant / 16);
    Complexes a(step.batch * (step.leftSide ? 4 : 9)), x(step.batch * 6);
    for (Complexes *values : {&a, &x})
      for (size_t i = 0; i < values->size(); ++i)
        (*values)[i] = Complex(1 + i % 5, 1 + i % 3);
    Program program;
    step.a = program.addParameter(c128(a));
    step.b = program.addInitializedResult(c128(apply(step, a, x)));
    program.add(step);
    EXPECT_EQ(compare(run<Complex>(program), x), "ok") << variant;
  }
}

TEST_F(Library, FactorsEitherTriangle) {
  for (int64_t batch : {1, 2}) {
    for (bool lower : {false, true}) {
      // The other triangle is not read. The second matrix is indefinite.
      Complexes matrices = {4, {2, -2}, {2, 2}, 11, 1, 5, 5, 1};
      matrices[lower ? 1 : 2] = 99;
      matrices.resize(4 * batch);
      Program program;
      program.add(CholeskyCall{ElementType::C128, batch, 2, lower,
                               program.addInitializedResult(c128(matrices)),
                               program.addResult(ElementType::S32, batch)});
      Complexes got = run<Complex>(program);
      EXPECT_EQ(compare({got[0], got[lower ? 2 : 1], got[3]},
                        {2, {1, lower ? 1.0 : -1.0}, 3}),
                "ok");
      EXPECT_EQ(run<int32_t>(program, 1), (batch == 1 ? Ints{0} : Ints{0, 2}));
    }
  }
}

TEST_F(Library, SharesOneWorkspace) {
  Program program;
  Buffer target = program.addResult(ElementType::C64, 8);
  Buffer source = program.addParameter(f32(Floats(16, 1)));
  for (int64_t length : {8, 4, 2})
    program.add(FftCall{.batch = 8 / length,
                        .lengths = {length},
                        .source = source,
                        .target = target});
  EXPECT_EQ(run<float>(program).front(), 2);
  EXPECT_EQ(countCalls("cufftCreate"), 3u);
  EXPECT_EQ(countCalls("cuMemAlloc"), 3u);
}

TEST_F(Library, TransformsInEachDirection) {
  auto transform = [&](FftCall::Kind kind, int64_t batch,
                       std::vector<int64_t> lengths, const Array &input,
                       int64_t resultParts) {
    Program program;
    program.add(FftCall{kind, true, batch, std::move(lengths),
                        program.addParameter(input, /*isDonated=*/true),
                        program.addResult(ElementType::F64, resultParts)});
    return run<Complex>(program);
  };
  using Kind = FftCall::Kind;
  EXPECT_EQ(compare(transform(Kind::Forward, 1, {4}, c128({0, 1, 0, 0}), 8),
                    {1, {0, -1}, -1, {0, 1}}),
            "ok");
  EXPECT_EQ(compare(transform(Kind::Inverse, 1, {4}, c128({0, 1, 0, 0}), 8),
                    {1, {0, 1}, -1, {0, -1}}),
            "ok");
  Array real = makeArray<double>(ElementType::F64, {1, 2, 3, 4, 0, 0, 0, 1});
  EXPECT_EQ(compare(transform(Kind::RealForward, 1, {2, 4}, real, 12),
                    {11, {-2, 3}, -3, 9, {-2, 1}, -1}),
            "ok");
  // Each pair of reals is read here as one complex number.
  EXPECT_EQ(compare(transform(Kind::RealInverse, 2, {4},
                              c128({10, {-2, 2}, -2, 1, 0, 0}), 8),
                    {{4, 8}, {12, 16}, {1, 1}, {1, 1}}),
            "ok");
}

} // namespace

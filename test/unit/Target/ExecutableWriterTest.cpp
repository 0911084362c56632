//===- ExecutableWriterTest.cpp - Tests of the steps that ops become ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Target/ExecutableWriter.h"

#include "HloGpu/Dialect/HloGpuOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::runtime;

namespace {

using Groups = std::vector<std::vector<uint32_t>>;
using Space = Buffer::Space;

class ExecutableWriterTest : public testing::Test {
protected:
  /// Translates a program for 2 replicas of 2 partitions, whose entry takes
  /// `%x` and `%y` of type `in`, and returns `%z` of type `out` from `body`.
  /// The body may call these types `!in` and `!out`, and the result's buffer
  /// `#out`.
  bool translate(StringRef in, StringRef out, StringRef body) {
    context.loadDialect<HloGpuDialect, func::FuncDialect>();
    ScopedDiagnosticHandler handler(
        &context, [&](Diagnostic &diagnostic) { error = diagnostic.str(); });
    std::string text = llvm::formatv(R"(
      !in = tensor<{0}>
      !out = tensor<{1}>
      #out = [#hlogpu.buffer<result 0>]
      module attributes {{hlogpu.replica_count = 2, hlogpu.num_partitions = 2} {{
        func.func @main(%x: !in, %y: !in) -> !out attributes {{hlogpu.arena_bytes = 256} {{
          {2}
          return %z : !out
        }
      })",
                                     in, out, body);
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context);
    if (!module)
      return false;
    FailureOr<Executable> translated =
        translateToExecutable(*module, "sm_90", 1024);
    executable = translated.value_or(Executable());
    return succeeded(translated);
  }

  template <typename Action>
  const Action &getStep(size_t index) {
    if constexpr (LibraryCall<Action>)
      return std::get<Action>(getStep<LibraryStep>(index));
    else
      return std::get<Action>(executable.steps.at(index).action);
  }

  /// Returns the devices that exchange arrays in `op`.
  Groups getGroups(const Twine &op, StringRef out = "4xf32") {
    bool translated = translate(
        "4xf32", out,
        ("%z = hlogpu." + op + " {hlogpu.buffers = #out} : (!in) -> !out")
            .str());
    EXPECT_TRUE(translated) << error;
    return translated ? getStep<CollectiveStep>(0).groups : Groups();
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  Executable executable;
  std::string error;
};

TEST_F(ExecutableWriterTest, GroupsBecomeDevices) {
  EXPECT_EQ(getGroups("all_gather (%x) along 0 groups []", "8xf32"),
            (Groups{{0, 2}, {1, 3}}));
  EXPECT_EQ(
      getGroups("all_gather (%x) along 0 groups [[1, 0]] channel 1", "16xf32"),
      (Groups{{2, 3, 0, 1}}));
  EXPECT_EQ(getGroups("all_gather (%x) along 0 groups [[0, 3], [2, 1]] channel "
                      "1 global_ids",
                      "8xf32"),
            (Groups{{0, 3}, {2, 1}}));
  EXPECT_EQ(getGroups("all_to_all (%x) along 0 groups [[1, 0]] channel 1"),
            (Groups{{1, 0}, {3, 2}}));
  EXPECT_EQ(getGroups("collective_permute (%x) pairs [[1, 0]]"),
            (Groups{{2, 0}, {3, 1}}));
}

TEST_F(ExecutableWriterTest, DoneWaitsForItsStart) {
  ASSERT_TRUE(translate("4xi1", "4xi1", R"(
    %s = hlogpu.all_reduce start (%x) groups [] {hlogpu.buffers = #out} : (!in) -> !out {
    ^bb0(%a: tensor<i1>, %b: tensor<i1>):
      %c = hlogpu.add %a, %b : tensor<i1>
      hlogpu.return %c : tensor<i1>
    }
    %z = hlogpu.done %s {hlogpu.buffers = #out} : !out)"))
      << error;
  EXPECT_EQ(getStep<CollectiveStep>(0).reduction,
            CollectiveStep::Reduction::Max);
  EXPECT_EQ(getStep<CollectiveStep>(0).ticket, getStep<WaitStep>(1).ticket);
}

TEST_F(ExecutableWriterTest, MatricesAreReadInPlace) {
  ASSERT_TRUE(translate("6x4xbf16", "2x6xf32", R"(
    %z = hlogpu.matmul [1, 2, 6, 4] %x <offset = 8, row = 4, column = 1>,
        %y <row = 1, column = 4> into <row = 6, column = 1>
        {hlogpu.buffers = #out} : (!in, !in) -> !out)"))
      << error;
  const auto &step = getStep<MatmulCall>(0);
  EXPECT_EQ(step.lhs.buffer, (Buffer{Space::Parameter, 0, 16, 32}));
  EXPECT_FALSE(step.lhs.columnMajor);
  EXPECT_TRUE(step.rhs.columnMajor);
  EXPECT_EQ(step.rhs.leadingStride, 4);
  EXPECT_EQ(step.operandType, ElementType::BF16);
  EXPECT_EQ(step.resultType, ElementType::F32);
  EXPECT_EQ(executable.workspaceBytes, 1024u);
}

TEST_F(ExecutableWriterTest, SolveWorksInPlace) {
  ASSERT_TRUE(translate("2x2xf32", "2x2xf32", R"(
    %b = hlogpu.copy %y {hlogpu.buffers = #out} : !in
    %z = hlogpu.triangular_solve adjoint %x, %b left {hlogpu.buffers = #out} : !in, !in)"))
      << error;
  EXPECT_EQ(getStep<CopyStep>(0).source, (Buffer{Space::Parameter, 1, 0, 16}));
  EXPECT_EQ(getStep<TriangularSolveCall>(1).b, getStep<CopyStep>(0).target);
  EXPECT_EQ(executable.workspaceBytes, 0u);
}

TEST_F(ExecutableWriterTest, ConstantsAreSpelledOut) {
  ASSERT_TRUE(translate("f32", "3xi1", R"(
    %p = hlogpu.constant {hlogpu.buffers = [#hlogpu.buffer<constant 1>]} dense<[true, false, true]> : !out
    %q = hlogpu.constant {hlogpu.buffers = [#hlogpu.buffer<constant 0>]} dense<258> : tensor<2xi16>
    %z = hlogpu.copy %p {hlogpu.buffers = #out} : !out)"))
      << error;
  std::byte zero{0}, one{1}, two{2};
  EXPECT_EQ(executable.constants.at(0), (std::vector{two, one, two, one}));
  EXPECT_EQ(executable.constants.at(1), (std::vector{one, zero, one}));
}

TEST_F(ExecutableWriterTest, EmptyArraysTakeNoSteps) {
  ASSERT_TRUE(translate("0xf32", "0xf32",
                        "%z = hlogpu.negate %x {hlogpu.buffers = #out} : !in"))
      << error;
  EXPECT_TRUE(executable.steps.empty());
}

TEST_F(ExecutableWriterTest, RefusesWhatCannotRun) {
  auto refuses = [&](StringRef out, StringRef body, StringRef reason) {
    EXPECT_FALSE(translate("2x2xf32", out, body));
    EXPECT_TRUE(StringRef(error).contains(reason)) << error;
  };
  refuses("2x2xf32", "%z = hlogpu.copy %x : !in", "has no buffer");
  refuses("2x2xf32",
          "%z = hlogpu.triangular_solve plain %x, %y left {hlogpu.buffers = "
          "#out} : !in, !in",
          "needs operand 1 in");
  refuses("2x2xf32", "%z = hlogpu.negate %x {hlogpu.buffers = #out} : !in",
          "cannot run");
  refuses(
      "2x2xf32",
      "%z = hlogpu.copy %x {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : !in",
      "needs operand 0 in");
  refuses("2x4xf32",
          "%z = hlogpu.all_gather (%x) along 1 groups [] {hlogpu.buffers = "
          "#out} : (!in) -> !out",
          "major dimension");

  auto multiply = [](StringRef sizes, StringRef lhs, StringRef element) {
    return llvm::formatv(R"(
      %w = hlogpu.uninitialized {{hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<4x{2}>
      %z = hlogpu.matmul [{0}] %x <{1}>, %w <row = 2, column = 1> into <row = 2, column = 1>
          {{hlogpu.buffers = #out} : (!in, tensor<4x{2}>) -> !out)",
                         sizes, lhs, element)
        .str();
  };
  refuses("2x2xf32", multiply("1, 2, 2, 2", "row = 2, column = 1", "f64"),
          "factors of one element type, not 'f32' and 'f64'");
  refuses("2x2xf32", multiply("1, 2, 2, 1", "row = 0, column = 1", "f32"),
          "rows or columns overlap");
  refuses("2x2xf32", multiply("1, 2, 2, 2", "row = 1, column = 0", "f32"),
          "rows or columns overlap");
}

} // namespace

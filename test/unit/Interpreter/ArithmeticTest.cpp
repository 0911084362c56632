//===- ArithmeticTest.cpp - Edge cases of pointwise ops -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "InterpreterTest.h"

using namespace mlir::hlogpu;

namespace {
class Arithmetic : public InterpreterTest {
protected:
  std::string convert(const Literal &from, const Literal &to,
                      const std::string &op = "convert") {
    return run("%y0 = hlogpu." + op + " %x0 : tensor<" + from.type +
                   "> to tensor<" + to.type + ">",
               {from}, {to});
  }

  std::string compare(const std::string &how, const std::string &element,
                      const std::string &lhs, const std::string &rhs,
                      const std::string &result) {
    std::string type = "4x" + element;
    return run("%y0 = hlogpu.compare " + how + " %x0, %x1 : tensor<" + type +
                   ">",
               {{type, lhs}, {type, rhs}}, {{"4xi1", result}});
  }
};
} // namespace

TEST_F(Arithmetic, TheFixtureSeesDifferences) {
  EXPECT_NE(apply("negate", "f32", {"0.0", "0.0"}), "");
  EXPECT_NE(apply("negate", "2xi32", {"[1, 2]", "[-1, 2]"}), "");
}

TEST_F(Arithmetic, IntegerDivisionIsTotal) {
  EXPECT_HOLDS(
      apply("divide", "4xi8",
            {"[-7, 7, 5, -128]", "[2, -2, 0, -1]", "[-3, -3, -1, -128]"}));
  EXPECT_HOLDS(apply("remainder", "4xi8",
                     {"[-7, 7, 5, -128]", "[2, -2, 0, -1]", "[-1, 1, 5, 0]"}));
  EXPECT_HOLDS(apply("divide", "2xui8", {"[200, 5]", "[255, 0]", "[0, 255]"}));
  EXPECT_HOLDS(apply("divide", "i64",
                     {"-9223372036854775808", "-1", "-9223372036854775808"}));
}

TEST_F(Arithmetic, IntegersWrap) {
  EXPECT_HOLDS(apply("add", "i8", {"127", "1", "-128"}));
  EXPECT_HOLDS(apply("abs", "2xi8", {"[-128, -3]", "[-128, 3]"}));
  EXPECT_HOLDS(apply("mulhi", "2xi8", {"[-128, -1]", "[127, 1]", "[-64, -1]"}));
  EXPECT_HOLDS(apply("mulhi", "ui64", {"0xFFFFFFFFFFFFFFFF", "16", "15"}));
}

TEST_F(Arithmetic, ShiftCountsAreUnsigned) {
  std::string counts = "[1, 7, 8, -1]";
  EXPECT_HOLDS(apply("shift_left", "4xi8", {"-3", counts, "[-6, -128, 0, 0]"}));
  EXPECT_HOLDS(
      apply("shift_right_logical", "4xi8", {"-3", counts, "[126, 1, 0, 0]"}));
  EXPECT_HOLDS(apply("shift_right_arithmetic", "4xi8",
                     {"-3", counts, "[-2, -1, -1, -1]"}));
  EXPECT_HOLDS(apply("shift_right_arithmetic", "2xui8",
                     {"[128, 64]", "[1, 200]", "[192, 0]"}));
}

TEST_F(Arithmetic, BitsAreThoseOfTheType) {
  EXPECT_HOLDS(apply("popcnt", "2xi16", {"[-1, 5]", "[16, 2]"}));
  EXPECT_HOLDS(
      apply("count_leading_zeros", "3xi16", {"[-1, 5, 0]", "[0, 13, 16]"}));
  EXPECT_HOLDS(apply("not", "2xi1", {"[true, false]", "[false, true]"}));
  EXPECT_HOLDS(apply("add", "2xi1",
                     {"[true, false]", "[true, false]", "[true, false]"}));
}

TEST_F(Arithmetic, IntegerPower) {
  EXPECT_HOLDS(apply("power", "7xi32",
                     {"[3, 0, 2, 1, -1, -1, 3]", "[4, 0, -1, -5, -3, -4, 66]",
                      "[81, 1, 0, 1, -1, 1, 1165272329]"}));
}

TEST_F(Arithmetic, NansAndZerosSurvive) {
  std::string lhs = "[nan, 1.0, 0.0, -0.0]", rhs = "[1.0, nan, -0.0, 0.0]";
  EXPECT_HOLDS(apply("maximum", "4xf32", {lhs, rhs, "[nan, nan, 0.0, 0.0]"}));
  EXPECT_HOLDS(apply("minimum", "4xf32", {lhs, rhs, "[nan, nan, -0.0, -0.0]"}));
  EXPECT_HOLDS(apply("sign", "4xf32",
                     {"[nan, -0.0, 0.0, -inf]", "[nan, -0.0, 0.0, -1.0]"}));
  EXPECT_HOLDS(apply("remainder", "4xf32",
                     {"[-5.0, 5.0, -3.0, 1.0]", "[3.0, -3.0, 3.0, 0.0]",
                      "[-2.0, 2.0, -0.0, nan]"}));
  EXPECT_HOLDS(
      apply("logistic", "3xf32", {"[-inf, 0.0, inf]", "[0.0, 0.5, 1.0]"}));
}

TEST_F(Arithmetic, ClampPrefersTheUpperBound) {
  EXPECT_HOLDS(
      apply("clamp", "3xf32",
            {"[5.0, 0.0, 0.0]", "[3.0, nan, -2.0]", "1.0", "[1.0, nan, 0.0]"}));
}

TEST_F(Arithmetic, Rounding) {
  std::string ties = "[0.5, 1.5, 2.5, -0.5]";
  EXPECT_HOLDS(
      apply("round_nearest_afz", "4xf32", {ties, "[1.0, 2.0, 3.0, -1.0]"}));
  EXPECT_HOLDS(
      apply("round_nearest_even", "4xf32", {ties, "[0.0, 2.0, 2.0, -0.0]"}));
  // bf16 has eight digits, so from 256 on only the even integers exist.
  EXPECT_HOLDS(
      apply("add", "2xbf16", {"[256.0, 258.0]", "1.0", "[256.0, 260.0]"}));
  // Half of three times the smallest denormal.
  EXPECT_HOLDS(apply("multiply", "f32", {"0x00000003", "0.5", "0x00000002"}));
  EXPECT_HOLDS(apply("multiply", "f16", {"0x0003", "0.5", "0x0002"}));
}

TEST_F(Arithmetic, Comparisons) {
  std::string lhs = "[-nan, -0.0, inf, nan]", rhs = "[-inf, 0.0, nan, nan]";
  EXPECT_HOLDS(compare("lt", "f32", lhs, rhs, "false"));
  EXPECT_HOLDS(compare("ne", "f32", lhs, rhs, "[true, false, true, true]"));
  EXPECT_HOLDS(
      compare("lt total", "f32", lhs, rhs, "[true, true, true, false]"));
  EXPECT_HOLDS(compare("ge", "ui8", "[255, 0, 1, 128]", "1",
                       "[true, false, true, true]"));
  EXPECT_HOLDS(compare("lt", "complex<f32>",
                       "[(0.0, 9.0), (1.0, 0.0), (1.0, 1.0), (1.0, nan)]",
                       "(1.0, 1.0)", "[true, true, false, false]"));
}

TEST_F(Arithmetic, FloatsSaturateToIntegers) {
  Literal floats{"6xf32", "[nan, inf, -inf, -1.9, 127.9, 300.0]"};
  EXPECT_HOLDS(convert(floats, {"6xi8", "[0, 127, -128, -1, 127, 127]"}));
  EXPECT_HOLDS(convert(floats, {"6xui8", "[0, 255, 0, 0, 127, 255]"}));
  EXPECT_HOLDS(convert({"f64", "9223372036854775808.0"},
                       {"i64", "9223372036854775807"}));
  EXPECT_HOLDS(
      convert({"3xf32", "[nan, -0.0, 0.25]"}, {"3xi1", "[true, false, true]"}));
  EXPECT_HOLDS(convert({"i32", "256"}, {"i1", "true"}));
}

TEST_F(Arithmetic, ConversionsRoundOnce) {
  // 2^60 + 2^36 + 1 is just above a tie of f32, and f64 would round onto it.
  EXPECT_HOLDS(convert({"i64", "0x1000001000000001"}, {"f32", "0x5D800001"}));
  EXPECT_HOLDS(convert({"i32", "0x40400001"}, {"bf16", "0x4E81"}));
  // 1 + 2^-8 + 2^-52 is just above a tie of bf16, and f32 would round onto it.
  EXPECT_HOLDS(convert({"f64", "0x3FF0100000000001"}, {"bf16", "0x3F81"}));
}

TEST_F(Arithmetic, NarrowFloatsOverflow) {
  EXPECT_HOLDS(
      convert({"2xf32", "[65519.0, 65520.0]"}, {"2xf16", "[65504.0, 0x7C00]"}));
  EXPECT_HOLDS(convert({"4xf32", "[464.0, 465.0, inf, 0.001953125]"},
                       {"4xf8E4M3FN", "[0x7E, 0x7F, 0x7F, 0x01]"}));
  EXPECT_HOLDS(
      convert({"2xf32", "[61439.0, -61440.0]"}, {"2xf8E5M2", "[0x7B, 0xFC]"}));
}

TEST_F(Arithmetic, ReducePrecision) {
  EXPECT_HOLDS(run(
      "%y0 = hlogpu.reduce_precision %x0 exponent 3 mantissa 1 : tensor<6xf32>",
      {{"6xf32", "[1.25, 1.75, 13.0, 14.0, -0.125, nan]"}},
      {{"6xf32", "[1.0, 2.0, 12.0, inf, -0.0, nan]"}}));
}

TEST_F(Arithmetic, BitcastsPutLowBitsFirst) {
  EXPECT_HOLDS(
      convert({"f32", "1.0"}, {"4xui8", "[0, 0, 128, 63]"}, "bitcast_convert"));
  EXPECT_HOLDS(convert({"2xui8", "[1, 2]"}, {"i16", "513"}, "bitcast_convert"));
}

TEST_F(Arithmetic, ComplexExtremaCommute) {
  std::string type = "4xcomplex<f32>";
  std::string x = "[(1.0, 9.0), (0.0, -0.0), (0x7FC00000, 1.0), "
                  "(0x7FC00000, 1.0)]";
  std::string y = "[(2.0, 0.0), (-0.0, 0.0), (5.0, 5.0), (0x7FC00000, 2.0)]";
  std::string greater = "[(2.0, 0.0), (0.0, 0.0), (0x7FC00000, 1.0), "
                        "(0x7FC00000, 2.0)]";
  std::string less = "[(1.0, 9.0), (-0.0, -0.0), (0x7FC00000, 1.0), "
                     "(0x7FC00000, 1.0)]";
  EXPECT_HOLDS(apply("maximum", type, {x, y, greater}));
  EXPECT_HOLDS(apply("maximum", type, {y, x, greater}));
  EXPECT_HOLDS(apply("minimum", type, {x, y, less}));
  EXPECT_HOLDS(apply("minimum", type, {y, x, less}));
}

TEST_F(Arithmetic, ComplexNumbers) {
  std::string type = "complex<f32>";
  EXPECT_HOLDS(
      apply("multiply", type, {"(1.0, 2.0)", "(3.0, 4.0)", "(-5.0, 10.0)"}));
  EXPECT_HOLDS(apply("divide", type,
                     {"(3.0e38, 3.0e38)", "(3.0e38, -3.0e38)", "(0.0, 1.0)"}));
  EXPECT_HOLDS(apply("sqrt", type, {"(-4.0, -0.0)", "(0.0, -2.0)"}));
  EXPECT_HOLDS(apply("sign", type, {"(3.0, -4.0)", "(0.6, -0.8)"}));
  EXPECT_HOLDS(
      apply("power", type, {"(0.0, 0.0)", "(0.0, 0.0)", "(1.0, 0.0)"}));
  EXPECT_HOLDS(apply("log_plus_one", type,
                     {"(1.0e-30, 2.0e-30)", "(1.0e-30, 2.0e-30)"}));
  EXPECT_HOLDS(apply("exponential_minus_one", type,
                     {"(1.0e-30, 2.0e-30)", "(1.0e-30, 2.0e-30)"}));
  EXPECT_HOLDS(convert({type, "(2.5, 7.0)"}, {"i32", "2"}));
}

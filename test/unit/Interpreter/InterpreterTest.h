//===- InterpreterTest.h - Runs ops on literal arrays -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_INTERPRETERTEST_H
#define HLOGPU_INTERPRETERTEST_H

#include "HloGpu/Arrays/Compare.h"
#include "HloGpu/Runtime/CustomCall.h"
#include "mlir/IR/MLIRContext.h"

#include <gtest/gtest.h>

namespace mlir::hlogpu {

/// An array, such as `{"2xf32", "[1.0, -inf]"}`. The values are in MLIR's
/// syntax, and those of f32 may also be `inf`, `-inf`, `nan` or `-nan`.
struct Literal {
  std::string type;
  std::string values;
};

using Literals = std::vector<Literal>;

/// The body of a function whose arguments are `%x0`, `%x1` and so on, and whose
/// results are `%y0`, `%y1` and so on. In it, `$` stands for the function's
/// type.
using Body = std::string;

class InterpreterTest : public ::testing::Test {
protected:
  InterpreterTest();

  /// Returns "" if `body` gives `outputs[d]` on each device `d`. Otherwise
  /// returns the error or the difference.
  std::string runOnDevices(const Body &body,
                           const std::vector<Literals> &inputs,
                           const std::vector<Literals> &outputs);

  std::string run(const Body &body, const Literals &inputs,
                  const Literals &outputs) {
    return runOnDevices(body, {inputs}, {outputs});
  }

  /// Like `run`, for a pointwise op on arrays of `type`: the operands' values,
  /// and then the result's.
  std::string apply(const std::string &op, const std::string &type,
                    const std::vector<std::string> &values);

  /// Returns a region that applies the binary `op` to elements of `type`.
  static std::string reducer(const std::string &op, const std::string &type);

  runtime::Tolerance tolerance = runtime::Tolerance::Exact;
  runtime::CustomCallRegistry customCalls;
  /// The module's attributes, and its other functions.
  std::string attributes;
  std::string functions;

private:
  std::vector<runtime::Array> makeArrays(const Literals &literals);

  MLIRContext context{MLIRContext::Threading::DISABLED};
};

} // namespace mlir::hlogpu

/// Expects a result of `run` that reports no fault, or one that holds `text`.
#define EXPECT_HOLDS(...) EXPECT_EQ((__VA_ARGS__), "")
#define EXPECT_FAULT(text, ...)                                                \
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, text, (__VA_ARGS__))

#endif // HLOGPU_INTERPRETERTEST_H

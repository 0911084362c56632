//===- DirectMatmul.cpp - A kernel for any matrix product -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DirectMatmul.h"

#include <numbers>

namespace mlir::hlogpu::runtime::cuda {
namespace {

/// Every term is `lhs[b, m, k] * rhs[b, k, n]`.
class MatmulWriter : DirectWriter {
public:
  explicit MatmulWriter(const MatmulCall &call)
      : DirectWriter(DirectMatmul::name,
                     {"lhs", "rhs", "result", "bias", "addend", "scale"},
                     call.resultType),
        call(call) {}

  std::string write() &&;

private:
  void select(const Matrix &matrix, const char *row, const char *column);
  void writeEpilogue();
  void writeGelu();

  const MatmulCall &call;
};

} // namespace

/// Puts the number of an element of `matrix` in `%at`.
void MatmulWriter::select(const Matrix &matrix, const char *row,
                          const char *column) {
  if (matrix.columnMajor)
    std::swap(row, column);
  line("mad.lo.s64 %at, ", row, ", ", matrix.leadingStride, ", ", column);
  line("mad.lo.s64 %at, %b, ", matrix.batchStride, ", %at");
}

/// `x / 2 * (1 + tanh(u))` is `x / (1 + exp(-2 * u))`.
void MatmulWriter::writeGelu() {
  using namespace std::numbers;
  constexpr double slope = -2 * log2e * sqrt2 * inv_sqrtpi;
  line("mul.rn.f32 %lhs, %sum, %sum");
  line("fma.rn.f32 %lhs, %lhs, ", spell(0.044715 * slope), ", ", spell(slope));
  line("mul.rn.f32 %lhs, %lhs, %sum");
  line("ex2.approx.f32 %lhs, %lhs");
  line("add.rn.f32 %lhs, %lhs, ", spell(1));
  line("div.rn.f32 %sum, %sum, %lhs");
}

void MatmulWriter::writeEpilogue() {
  if (call.scale) {
    line("mov.b64 %at, 0");
    load("%rhs", "scale", ElementType::F32);
    line("mul.rn.f32 %sum, %sum, %rhs");
  }
  if (call.bias) {
    line("mov.b64 %at, %n");
    addElement("bias");
  }
  if (call.addend) {
    select(call.result, "%m", "%n");
    addElement("addend");
  }
  if (call.activation == MatmulCall::Activation::Relu)
    line("max.f32 %sum, %sum, %zero");
  if (call.activation == MatmulCall::Activation::Gelu)
    writeGelu();
}

std::string MatmulWriter::write() && {
  line(".reg .b64 %b, %m, %n, %k");
  splitThreadNumber({{"%b", call.batch}, {"%m", call.m}, {"%n", call.n}});
  if (Index k{"%k", call.k}; k.size > 0) {
    openLoop(k);
    select(call.lhs, "%m", "%k");
    load("%lhs", "lhs", call.operandType);
    select(call.rhs, "%k", "%n");
    load("%rhs", "rhs", call.getRhsType());
    addProduct();
    closeLoop(k);
  }
  writeEpilogue();
  select(call.result, "%m", "%n");
  return finish("result");
}

bool DirectMatmul::supports(const MatmulCall &call) {
  return getByteWidth(call.resultType) > 1 &&
         DirectWriter::getSumType(call.operandType) ==
             DirectWriter::getSumType(call.resultType);
}

std::string DirectMatmul::getPtx(const MatmulCall &call) {
  return MatmulWriter(call).write();
}

} // namespace mlir::hlogpu::runtime::cuda

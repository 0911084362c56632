//===- Idioms.cpp - Ops that front ends spell out -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Idioms.h"

#include "HloGpu/Dialect/HloGpuOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

/// Matches an array of floats that is one number throughout.
struct Filled {
  bool match(Value value) const {
    while (auto broadcast = value.getDefiningOp<BroadcastOp>())
      value = broadcast.getOperand();
    APFloat element(0.0);
    return matchPattern(value, m_ConstantFloat(&element)) &&
           element.convertToDouble() == number;
  }
  double number;
};

} // namespace

static void restoreTrigonometry(SelectOp select) {
  Value z;
  auto zero = Filled{0}, two = Filled{2};
  auto isImaginary = select.getPred().getDefiningOp<CompareOp>();
  if (!isImaginary || isImaginary.getDirection() != Direction::EQ ||
      !matchPattern(select.getPred(),
                    m_Op<CompareOp>(m_Op<RealOp>(matchers::m_Any(&z)), zero)) ||
      z.getType() != select.getType())
    return;

  auto x = m_Op<RealOp>(matchers::m_Val(z));
  auto y = m_Op<ImagOp>(matchers::m_Val(z));
  auto up = m_Op<ExponentialMinusOneOp>(y);
  auto down = m_Op<ExponentialMinusOneOp>(m_Op<NegateOp>(y));
  auto sinh = m_Op<DivideOp>(m_Op<SubtractOp>(up, down), two);
  auto cosh = m_Op<DivideOp>(m_Op<AddOp>(m_Op<AddOp>(up, down), two), two);
  auto sin = m_Op<SineOp>(x);
  auto cos = m_Op<CosineOp>(x);
  auto has = [&](auto special, auto real, auto imaginary) {
    return matchPattern(select.getOnTrue(), special) &&
           matchPattern(select.getOnFalse(), m_Op<ComplexOp>(real, imaginary));
  };

  IRRewriter rewriter(select);
  if (auto imaginary = m_Op<MultiplyOp>(cos, sinh);
      has(m_Op<ComplexOp>(zero, imaginary), m_Op<MultiplyOp>(sin, cosh),
          imaginary))
    rewriter.replaceOpWithNewOp<SineOp>(select, z);
  else if (auto real = m_Op<MultiplyOp>(cos, cosh);
           has(m_Op<ComplexOp>(real, zero), real,
               m_Op<MultiplyOp>(m_Op<NegateOp>(sin), sinh)))
    rewriter.replaceOpWithNewOp<CosineOp>(select, z);
}

void hlogpu::restoreComplexFunctions(Operation *root) {
  root->walk(restoreTrigonometry);
}

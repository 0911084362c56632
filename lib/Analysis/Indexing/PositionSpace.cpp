//===- PositionSpace.cpp - How positions move -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Indexing/PositionSpace.h"

using namespace mlir;
using namespace mlir::hlogpu;

AffineExpr PositionSpace::getSweep(int64_t size) {
  AffineExpr &sweep = sweeps[size];
  if (!sweep)
    sweep = space.addVariable(Interval::below(std::max<int64_t>(size, 1)));
  return sweep;
}

PositionSpace::Samples
PositionSpace::sample(const IndexSpace::Variable &variable) {
  using Kind = IndexSpace::Variable::Kind;
  if (variable.kind == Kind::Free)
    return {0, 1, 0};
  if (variable.kind == Kind::Loop)
    return {0, 0, 1};
  Samples values = sample(variable.definition);
  if (variable.kind == Kind::Defined)
    return values;
  // Nothing is known of the data, so different elements count as far apart.
  int64_t far = variable.range.upper;
  return {0, values[1] == values[0] ? 0 : far,
          values[2] == values[0] ? 0 : far};
}

static int64_t apply(AffineExprKind kind, int64_t lhs, int64_t rhs) {
  // Samples outside an op's constraints may wrap, which only blurs an estimate.
  if (kind == AffineExprKind::Add)
    return static_cast<int64_t>(uint64_t(lhs) + uint64_t(rhs));
  if (kind == AffineExprKind::Mul)
    return static_cast<int64_t>(uint64_t(lhs) * uint64_t(rhs));
  if (kind == AffineExprKind::Mod)
    return llvm::mod(lhs, rhs);
  return llvm::divideFloorSigned(lhs, rhs);
}

PositionSpace::Samples PositionSpace::sample(AffineExpr expr) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return {constant.getValue(), constant.getValue(), constant.getValue()};
  if (auto known = samples.find(expr); known != samples.end())
    return known->second;

  Samples values;
  if (auto binary = dyn_cast<AffineBinaryOpExpr>(expr)) {
    Samples lhs = sample(binary.getLHS()), rhs = sample(binary.getRHS());
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = apply(expr.getKind(), lhs[i], rhs[i]);
  } else {
    values = sample(space.getVariable(cast<AffineDimExpr>(expr)));
  }
  return samples[expr] = values;
}

PositionSpace::Motion PositionSpace::getMotion(AffineExpr position) {
  Samples values = sample(position);
  Motion motion{position, 0, std::abs(values[1] - values[0]),
                std::abs(values[2] - values[0])};
  if (position.getKind() != AffineExprKind::Add)
    return motion;
  auto sum = cast<AffineBinaryOpExpr>(position);
  if (auto offset = dyn_cast<AffineConstantExpr>(sum.getRHS())) {
    motion.base = sum.getLHS();
    motion.offset = offset.getValue();
  }
  return motion;
}

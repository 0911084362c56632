//===- IndexSpaceTest.cpp - The index simplifier --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Indexing/IndexSpace.h"

#include "gtest/gtest.h"

#include <random>

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

int64_t evaluate(IndexSpace &space, AffineExpr expr,
                 ArrayRef<int64_t> variables) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto variable = dyn_cast<AffineDimExpr>(expr)) {
    AffineExpr definition = space.getVariable(variable).definition;
    return definition ? evaluate(space, definition, variables)
                      : variables[variable.getPosition()];
  }
  auto binary = cast<AffineBinaryOpExpr>(expr);
  int64_t lhs = evaluate(space, binary.getLHS(), variables);
  int64_t rhs = evaluate(space, binary.getRHS(), variables);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return lhs + rhs;
  case AffineExprKind::Mul:
    return lhs * rhs;
  case AffineExprKind::Mod:
    return llvm::mod(lhs, rhs);
  default:
    return llvm::divideFloorSigned(lhs, rhs);
  }
}

class IndexSpaceTest : public testing::Test {
protected:
  int64_t draw(int64_t lower, int64_t upper) {
    return lower + int64_t(random() % (upper - lower + 1));
  }

  /// Favours the pairs of digits that reshapes make.
  AffineExpr drawExpr(ArrayRef<AffineExpr> variables, int depth) {
    if (depth == 0)
      return variables[draw(0, variables.size() - 1)];
    AffineExpr inner = drawExpr(variables, depth - 1);
    int64_t size = std::array{2, 3, 4, 6, 8, 12}[draw(0, 5)];
    switch (draw(0, 5)) {
    case 0:
      return inner.floorDiv(size);
    case 1:
      return inner % size;
    case 2:
      return inner * size + drawExpr(variables, draw(0, depth - 1));
    case 3:
      return inner * draw(-2, 3) + draw(-9, 9);
    case 4:
      return inner.floorDiv(size) % draw(2, 4) * size + inner % size;
    default:
      return inner.floorDiv(size) * (size + draw(0, 1)) + inner % size;
    }
  }

  MLIRContext context;
  std::mt19937_64 random{1};
};

TEST_F(IndexSpaceTest, KeepsValuesWithinRanges) {
  for (int round = 0; round < 1500; ++round) {
    IndexSpace space(&context);
    Interval first = Interval::below(draw(2, 30)),
             second = {draw(-3, 1), draw(2, 4)};
    AffineExpr expr = drawExpr(
        {space.addVariable(first), space.addVariable(second)}, draw(1, 5));
    AffineExpr simple = space.simplify(expr);
    Interval range = space.getRange(simple);
    for (int sample = 0; sample < 12; ++sample) {
      int64_t at[] = {draw(first.lower, first.upper),
                      draw(second.lower, second.upper)};
      int64_t value = evaluate(space, expr, at);
      ASSERT_EQ(evaluate(space, simple, at), value) << "round " << round;
      ASSERT_TRUE(range.contains({value, value})) << "round " << round;
      // The emitters divide without sign.
      simple.walk([&](AffineExpr part) {
        if (part.getKind() == AffineExprKind::FloorDiv ||
            part.getKind() == AffineExprKind::Mod) {
          EXPECT_GE(
              evaluate(space, cast<AffineBinaryOpExpr>(part).getLHS(), at), 0);
        }
      });
    }
  }
}

TEST_F(IndexSpaceTest, ReshapesCancel) {
  IndexSpace space(&context);
  AffineExpr vector = space.addVariable(Interval::below(3 * 5 * 7 * 2));
  for (int64_t lane : {0, 3}) {
    AffineExpr position = space.simplify(vector * 4 + lane);
    for (const SmallVector<int64_t> &shape :
         {SmallVector<int64_t>{3, 5, 7, 8}, {8, 1, 105}, {2, 6, 35, 2}})
      EXPECT_EQ(space.linearize(space.delinearize(position, shape), shape),
                position);
  }
}

TEST_F(IndexSpaceTest, LanesShareTheirRow) {
  IndexSpace space(&context);
  AffineExpr vector = space.addVariable(Interval::below(4096));
  EXPECT_EQ(space.simplify((vector * 4 + 3).floorDiv(1024)),
            space.simplify(vector.floorDiv(256)));
  EXPECT_EQ(space.simplify((vector * 4 + 3) % 1024),
            space.simplify(vector % 256 * 4 + 3));
}

} // namespace

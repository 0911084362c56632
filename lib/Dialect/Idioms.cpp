//===- Idioms.cpp - Ops that front ends spell out -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Idioms.h"

#include "HloGpu/Dialect/Matchers.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns the number that an array of floats is throughout, if there is one.
static std::optional<double> getFill(Value value) {
  while (auto broadcast = value.getDefiningOp<BroadcastOp>())
    value = broadcast.getOperand();
  if (std::optional<APFloat> element = getSplatFloat(value))
    return element->convertToDouble();
  return std::nullopt;
}

namespace {

struct Filled {
  bool match(Value value) const { return getFill(value) == number; }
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

Value hlogpu::buildErfcFormula(ArrayBuilder &builder, Value x) {
  // The coefficients of the Cephes library, for |x| below 1, below 2, and
  // above.
  constexpr float nearTerms[] = {
      7.85386146e-05F, -0.000801019371F, 0.00518832775F, -0.0268538129F,
      0.112835854F,    -0.37612626F,     1.12837911F};
  constexpr float middleTerms[] = {0.0232682F,    -0.138703942F, 0.368742466F,
                                   -0.582473278F, 0.621000469F,  -0.494451523F,
                                   0.340488F,     -0.274112701F, 0.563825965F};
  constexpr float farTerms[] = {-10.477664F,   12.9772F,     -7.49551868F,
                                2.92101908F,   -1.01526523F, 0.42184633F,
                                -0.282076746F, 0.564189494F};
  constexpr float leastExponent = -88.7228394F;

  auto fill = [&](float number) { return builder.splatLike(x, number); };
  auto multiply = [&](Value lhs, Value rhs) -> Value {
    return builder.create<MultiplyOp>(lhs, rhs);
  };
  auto isBelow = [&](Value value, float bound) {
    return builder.compare(Direction::LT, value, fill(bound));
  };
  auto evaluate = [&](ArrayRef<float> terms, Value at) {
    Value sum = fill(terms.front());
    for (float term : terms.drop_front())
      sum = builder.create<AddOp>(multiply(sum, at), fill(term));
    return sum;
  };

  Value size = builder.create<AbsOp>(x), square = multiply(x, x);
  Value near = builder.create<SubtractOp>(
      fill(1), multiply(x, evaluate(nearTerms, square)));
  Value exponent = builder.create<NegateOp>(square);
  Value decay = builder.create<ExponentialOp>(exponent);
  decay = multiply(decay, builder.create<DivideOp>(fill(1), size));
  Value inverse = builder.create<DivideOp>(fill(1), square);
  Value middle = evaluate(middleTerms, inverse);
  Value far = evaluate(farTerms, inverse);
  Value tail = multiply(decay, builder.select(isBelow(size, 2), middle, far));
  Value underflows = isBelow(exponent, leastExponent);
  tail = builder.select(underflows, fill(0), tail);
  Value mirrored = builder.create<SubtractOp>(fill(2), tail);
  tail = builder.select(isBelow(x, 0), mirrored, tail);
  return builder.select(isBelow(size, 1), near, tail);
}

/// Returns whether `value` is computed from `x` as `formula` is. `known` holds
/// the pairs for which that has been found.
static bool follows(Value value, Value formula, Value x,
                    DenseSet<std::pair<Value, Value>> &known) {
  if (formula == x)
    return value == x;
  if (std::optional<double> number = getFill(formula))
    return getFill(value) == number;
  if (known.contains({value, formula}))
    return true;
  Operation *op = value.getDefiningOp(), *model = formula.getDefiningOp();
  if (!op || op->getName() != model->getName() ||
      !op->getName().compareOpProperties(op->getPropertiesStorage(),
                                         model->getPropertiesStorage()))
    return false;
  auto allFollow = [&](ValueRange operands) {
    return llvm::all_of_zip(operands, model->getOperands(),
                            [&](Value operand, Value part) {
                              return follows(operand, part, x, known);
                            });
  };
  if (!allFollow(op->getOperands()) &&
      !(op->hasTrait<OpTrait::IsCommutative>() &&
        allFollow({op->getOperand(1), op->getOperand(0)})))
    return false;
  known.insert({value, formula});
  return true;
}

static void restoreErfc(SelectOp select) {
  Value x;
  auto one = Filled{1};
  if (!getElementType(select).isF32() ||
      !matchPattern(select.getPred(),
                    m_Op<CompareOp>(m_Op<AbsOp>(matchers::m_Any(&x)), one)) ||
      x.getType() != select.getType())
    return;
  Block scratch;
  IRRewriter rewriter(select.getContext());
  rewriter.setInsertionPointToEnd(&scratch);
  ArrayBuilder builder(rewriter, select.getLoc());
  DenseSet<std::pair<Value, Value>> known;
  if (!follows(select, buildErfcFormula(builder, x), x, known))
    return;

  // JAX widens a narrow operand, and rounds the result back.
  rewriter.setInsertionPoint(select);
  auto widened = x.getDefiningOp<ConvertOp>();
  if (widened && getByteSize(widened.getOperand()) < getByteSize(x) &&
      isa<FloatType>(getElementType(widened.getOperand())) &&
      llvm::all_of(select->getUsers(), [&](Operation *user) {
        return isa<ConvertOp>(user) &&
               user->getResult(0).getType() == widened.getOperand().getType();
      }))
    x = widened.getOperand();
  rewriter.replaceOp(select, builder.convert(builder.create<ErfcOp>(x),
                                             getElementType(select)));
}

void hlogpu::restoreFunctions(Operation *root) {
  root->walk(restoreTrigonometry);
  root->walk(restoreErfc);
}

//===- Activations.cpp - Functions that a library call can apply ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// GELU has no op, and front ends group its terms in many ways. So the ops after
// a product are expanded into a polynomial in the product x and in
// t = tanh(sqrt(2 / pi) * (x + 0.044715 x^3)), which must be x / 2 + x t / 2.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Matchers.h"
#include "Libraries.h"

#include <cmath>
#include <map>

using namespace mlir;
using namespace mlir::hlogpu;

/// No spelling of GELU has more ops, or a higher power of x.
static constexpr size_t kMaxOps = 16;
static constexpr int kMaxDegree = 3;

/// The coefficient for each pair of powers of x and t.
using Polynomial = std::map<std::pair<int, int>, double>;

static Polynomial add(Polynomial lhs, const Polynomial &rhs) {
  for (auto [powers, coefficient] : rhs)
    lhs[powers] += coefficient;
  return lhs;
}

static Polynomial multiply(const Polynomial &lhs, const Polynomial &rhs) {
  Polynomial product;
  for (auto [left, a] : lhs)
    for (auto [right, b] : rhs)
      product[{left.first + right.first, left.second + right.second}] += a * b;
  return product;
}

namespace {

/// Expands the values that are computed from one array `x` and constants.
class Expansion {
public:
  explicit Expansion(Value x)
      : x(x),
        epsilon(std::ldexp(
            2.0,
            -int(cast<FloatType>(getElementType(x)).getFPMantissaWidth()))) {}

  /// Returns whether `root` is the GELU of `x`, and is all that is read of `x`
  /// and of the values between them.
  bool isWholeGelu(Value root);

private:
  std::optional<Polynomial> expand(Value value);
  std::optional<Polynomial> apply(Operation *op,
                                  ArrayRef<Polynomial> operands) const;
  /// Allows for the rounding of the program's constants.
  bool isClose(const Polynomial &actual, const Polynomial &wanted) const;

  Value x;
  double epsilon;
  DenseMap<Operation *, std::optional<Polynomial>> expanded;
};

} // namespace

bool Expansion::isClose(const Polynomial &actual,
                        const Polynomial &wanted) const {
  return llvm::equal(actual, wanted, [&](const auto &a, const auto &b) {
    return a.first == b.first &&
           std::abs(a.second - b.second) <= 2 * epsilon * b.second;
  });
}

std::optional<Polynomial>
Expansion::apply(Operation *op, ArrayRef<Polynomial> operands) const {
  if (isa<AddOp>(op))
    return add(operands[0], operands[1]);
  if (isa<MultiplyOp>(op))
    return multiply(operands[0], operands[1]);
  if (isa<PowerOp>(op) && isSplatOf(op->getOperand(1), 3))
    return multiply(operands[0], multiply(operands[0], operands[0]));
  if (isa<DivideOp>(op) && getSplat(op->getOperand(1)))
    return multiply(operands[0], {{{0, 0}, 1 / operands[1].at({0, 0})}});
  double slope = std::sqrt(2 * llvm::numbers::inv_pi);
  if (isa<TanhOp>(op) &&
      isClose(operands[0], {{{1, 0}, slope}, {{3, 0}, slope * 0.044715}}))
    return Polynomial{{{0, 1}, 1}};
  return std::nullopt;
}

static bool isArithmetic(Operation *op) {
  return isa_and_present<AddOp, MultiplyOp, PowerOp, DivideOp, TanhOp>(op);
}

std::optional<Polynomial> Expansion::expand(Value value) {
  if (value == x)
    return Polynomial{{{1, 0}, 1}};
  if (std::optional<APFloat> number = getSplatFloat(value))
    return Polynomial{{{0, 0}, number->convertToDouble()}};
  Operation *op = value.getDefiningOp();
  if (auto known = expanded.find(op); known != expanded.end())
    return known->second;
  if (!isArithmetic(op) || expanded.size() == kMaxOps)
    return std::nullopt;
  expanded[op] = std::nullopt;
  SmallVector<Polynomial, 2> operands;
  for (Value operand : op->getOperands()) {
    std::optional<Polynomial> polynomial = expand(operand);
    if (!polynomial)
      return std::nullopt;
    operands.push_back(std::move(*polynomial));
  }
  std::optional<Polynomial> result = apply(op, operands);
  if (!result || llvm::any_of(llvm::make_first_range(*result), [](auto powers) {
        return powers.first + powers.second > kMaxDegree;
      }))
    return std::nullopt;
  return expanded[op] = result;
}

bool Expansion::isWholeGelu(Value root) {
  std::optional<Polynomial> polynomial = expand(root);
  if (polynomial != Polynomial{{{1, 0}, 0.5}, {{1, 1}, 0.5}})
    return false;
  auto staysWithin = [&](Value value) {
    return value == root ||
           llvm::all_of(value.getUsers(), [&](Operation *user) {
             return expanded.contains(user);
           });
  };
  return staysWithin(x) &&
         llvm::all_of(llvm::make_first_range(expanded), [&](Operation *op) {
           return staysWithin(op->getResult(0));
         });
}

/// Returns the GELU that alone reads `x`, or null. Every path from `x` leads to
/// it, so any one finds it.
static Value findGelu(Value x) {
  Value value = x;
  for (size_t length = 0; length < kMaxOps && !value.use_empty(); ++length) {
    Operation *user = *value.user_begin();
    if (!isArithmetic(user))
      break;
    value = user->getResult(0);
    if (Expansion(x).isWholeGelu(value))
      return value;
  }
  return nullptr;
}

/// Returns the ReLU that alone reads `x`, or null.
static Value findRelu(Value x) {
  auto op = x.hasOneUse() ? dyn_cast<MaximumOp>(*x.user_begin()) : nullptr;
  if (op &&
      (isSplatOf(op->getOperand(0), 0) || isSplatOf(op->getOperand(1), 0)))
    return op;
  return nullptr;
}

/// Returns why the library's `activation` would change a result of `type` by
/// more than `options` allow, if so.
static StringRef findObstacle(Activation activation, Type type,
                              const UseLibrariesPassOptions &options) {
  if (options.strictProducts)
    return "strict-products keeps the activation out of the call";
  if (options.fastMath)
    return "";
  if (activation == Activation::Relu)
    return "the library's ReLU may turn NaN into 0";
  return type.isF32() ? "the library's GELU is not accurate enough for f32"
                      : "";
}

/// Replaces `result`, which is `activation` of `x`, with `x`, if `options` let
/// the library apply that function.
static LogicalResult takeOver(RewriterBase &rewriter, Value x, Value result,
                              Activation activation,
                              const UseLibrariesPassOptions &options) {
  if (StringRef obstacle = findObstacle(activation, getElementType(x), options);
      !obstacle.empty()) {
    remark::missed(result.getLoc(), getLibraryRemarkOptions("Epilogue"))
        << remark::reason("{0}", obstacle);
    return failure();
  }
  remark::passed(result.getLoc(), getLibraryRemarkOptions("Epilogue"))
      << "fused into the matmul's epilogue";
  rewriter.replaceAllUsesWith(result, x);
  return success();
}

void hlogpu::foldActivation(RewriterBase &rewriter, MatmulOp matmul,
                            const UseLibrariesPassOptions &options) {
  Type type = getElementType(matmul);
  if (matmul.getActivation() != Activation::None || !isLibraryResult(type))
    return;
  Value x = matmul;
  if (x.hasOneUse() && isa<ReshapeOp>(*x.user_begin()))
    x = x.user_begin()->getResult(0);
  Value gelu = findGelu(x), result = gelu ? gelu : findRelu(x);
  if (!result)
    return;
  Activation activation = gelu ? Activation::Gelu : Activation::Relu;
  if (succeeded(takeOver(rewriter, x, result, activation, options)))
    matmul.setActivation(activation);
}

void hlogpu::foldActivation(RewriterBase &rewriter, ConvOp conv,
                            const UseLibrariesPassOptions &options) {
  if (conv.getKind() != ConvKind::Forward ||
      !isLibraryResult(getElementType(conv)))
    return;
  if (Value result = findRelu(conv);
      result &&
      succeeded(takeOver(rewriter, conv, result, Activation::Relu, options)))
    conv.setRelu(true);
}

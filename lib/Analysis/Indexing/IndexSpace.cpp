//===- IndexSpace.cpp - Composes indexing maps ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Indexing/IndexSpace.h"

#include "HloGpu/Dialect/Matchers.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Alternating reshapes and transposes would double an expression at each step,
/// so one with more nodes than this gets a name.
static constexpr int kMaxExpressionNodes = 96;

AffineExpr IndexSpace::makeVariable(Variable variable) {
  if (variable.range.size() <= 1)
    return getConstant(variable.range.lower);
  AffineExpr expr = getAffineDimExpr(variables.size(), context);
  variables.push_back(variable);
  ranges.try_emplace(expr, variable.range);
  getOrder(expr);
  return expr;
}

AffineExpr IndexSpace::addVariable(Interval range) {
  return makeVariable({Variable::Kind::Free, range});
}

AffineExpr IndexSpace::getRuntimeVariable(Value source, AffineExpr position,
                                          Interval range) {
  if (std::optional<int64_t> start = getSplatInteger(source))
    return getConstant(std::max(std::min(*start, range.upper), range.lower));
  AffineExpr &variable =
      runtimeVariables[{source, position, range.lower, range.upper}];
  if (!variable)
    variable = makeVariable({Variable::Kind::Runtime, range, position, source});
  return variable;
}

AffineExpr IndexSpace::limitSize(AffineExpr position) {
  int nodes = 0;
  position.walk([&](AffineExpr) { ++nodes; });
  if (nodes <= kMaxExpressionNodes)
    return position;
  // Stride and offset stay outside, so that neighbours still look alike.
  LinearForm form = flatten(position);
  int64_t stride = form.getStride();
  int64_t offset = std::exchange(form.constant, 0);
  for (int64_t &factor : llvm::make_second_range(form.terms))
    factor /= stride;
  AffineExpr definition = build(std::move(form));
  AffineExpr &variable = definedVariables[definition];
  if (!variable)
    variable = makeVariable(
        {Variable::Kind::Defined, getRange(definition), definition});
  return simplify(variable * stride + offset);
}

SmallVector<AffineExpr> IndexSpace::delinearize(AffineExpr position,
                                                ArrayRef<int64_t> shape) {
  SmallVector<AffineExpr> index(shape.size(), getConstant(0));
  const int64_t *major =
      llvm::find_if(shape, [](int64_t size) { return size > 1; });
  LinearForm form = flatten(position);
  int64_t stride = 1;
  for (size_t dim : llvm::reverse(llvm::seq(shape.size()))) {
    if (shape[dim] <= 1)
      continue;
    LinearForm digits = divide(form, stride);
    index[dim] =
        build(&shape[dim] == major ? digits : modulo(digits, shape[dim]));
    stride *= shape[dim];
  }
  return index;
}

AffineExpr IndexSpace::linearize(ArrayRef<AffineExpr> index,
                                 ArrayRef<int64_t> shape) {
  LinearForm position;
  int64_t stride = 1;
  for (auto [expr, size] : llvm::reverse(llvm::zip_equal(index, shape))) {
    // Wherever the element is read, its index along a unit dimension is 0.
    if (size > 1)
      accumulate(expr, stride, position);
    stride *= size;
  }
  canonicalize(position);
  return limitSize(build(std::move(position)));
}

const IndexSpace::OpIndexing &IndexSpace::getIndexing(Operation *op) {
  std::unique_ptr<OpIndexing> &indexing = indexings[op];
  if (indexing)
    return *indexing;
  indexing = std::make_unique<OpIndexing>();
  indexing->maps = cast<IndexedOpInterface>(op).getIndexingMaps();
  auto *withSymbols = llvm::find_if(
      indexing->maps, [](IndexingMap &map) { return !map.symbols.empty(); });
  if (withSymbols == indexing->maps.end())
    return *indexing;
  for (const IndexSymbol &symbol : withSymbols->symbols) {
    AffineExpr &variable = indexing->symbols.emplace_back();
    if (symbol.operand)
      continue;
    variable = makeVariable({Variable::Kind::Loop, symbol.range});
    indexing->tripCount =
        std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(
                               indexing->tripCount, symbol.range.size()),
                           kMaxElements);
    if (isa<AffineDimExpr>(variable))
      indexing->loopVariables.push_back(variable);
  }
  return *indexing;
}

ArrayRef<AffineExpr> IndexSpace::getLoopVariables(Operation *op) {
  return getIndexing(op).loopVariables;
}

int64_t IndexSpace::getTripCount(Operation *op) {
  return op->hasTrait<Pointwise>() ? 1 : getIndexing(op).tripCount;
}

void IndexSpace::constrain(Access &access, IndexConstraint constraint) {
  if (!access.position)
    return;
  LinearForm form = flatten(constraint.expr);
  Interval range = getRange(form);
  if (constraint.range.contains(range))
    return;
  // Divide by the stride, so that neighbours that agree get one constraint.
  int64_t stride = std::max<int64_t>(form.getStride(), 1);
  Interval allowed{
      llvm::divideCeilSigned(std::max(constraint.range.lower, range.lower) -
                                 form.constant,
                             stride),
      llvm::divideFloorSigned(std::min(constraint.range.upper, range.upper) -
                                  form.constant,
                              stride)};
  if (allowed.empty()) {
    access = {};
    return;
  }
  form.constant = 0;
  for (int64_t &factor : llvm::make_second_range(form.terms))
    factor /= stride;
  access.constraints.push_back({build(std::move(form)), allowed});
}

Access IndexSpace::substitute(const Access &access, AffineExpr variable,
                              int64_t value) {
  if (!access.position)
    return {};
  DenseMap<AffineExpr, AffineExpr> values = {{variable, getConstant(value)}};
  // A name for a large expression may hide the variable.
  auto replace = [&](AffineExpr expr) {
    expr.walk([&](AffineExpr part) {
      auto name = dyn_cast<AffineDimExpr>(part);
      if (name && getVariable(name).kind == Variable::Kind::Defined &&
          !values.contains(name))
        values[name] =
            substitute({getVariable(name).definition}, variable, value)
                .position;
    });
    return expr.replace(values);
  };
  Access result{limitSize(simplify(replace(access.position)))};
  for (const IndexConstraint &constraint : access.constraints)
    constrain(result, {replace(constraint.expr), constraint.range});
  return result;
}

Access IndexSpace::getAccess(OpOperand &use, AffineExpr position) {
  Operation *op = use.getOwner();
  if (op->hasTrait<Pointwise>())
    return {position};
  const OpIndexing &indexing = getIndexing(op);
  const IndexingMap &map = indexing.maps[use.getOperandNumber()];
  if (map.keepsPosition)
    return {position};
  if (getNumElements(use.get()) == 0 || getNumElements(op->getResult(0)) == 0)
    return {};
  if (map.index.empty())
    return {getConstant(0)};

  SmallVector<AffineExpr> dims =
      delinearize(position, getShape(op->getResult(0)));
  SmallVector<AffineExpr> symbols;
  auto getPosition = [&](ArrayRef<AffineExpr> index, Value array) {
    auto composed = llvm::map_to_vector(index, [&](AffineExpr expr) {
      return expr.replaceDimsAndSymbols(dims, symbols);
    });
    return linearize(composed, getShape(array));
  };
  for (auto [symbol, loopVariable] : llvm::zip(map.symbols, indexing.symbols)) {
    if (loopVariable) {
      symbols.push_back(loopVariable);
      continue;
    }
    Value source = op->getOperand(*symbol.operand);
    symbols.push_back(getRuntimeVariable(
        source, getPosition(symbol.index, source), symbol.range));
  }

  Access access{getPosition(map.index, use.get())};
  for (const IndexConstraint &constraint : map.constraints)
    constrain(access, {constraint.expr.replaceDimsAndSymbols(dims, symbols),
                       constraint.range});
  return access;
}

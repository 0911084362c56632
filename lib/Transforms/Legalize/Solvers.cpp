//===- Solvers.cpp - Factorisations as calls of libraries -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Legalize/Patterns.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Up to this size, cuSOLVER's Jacobi method finds singular vectors sooner than
/// its QR iteration. JAX draws the same line.
static constexpr int64_t kMaxJacobiSize = 1024;

namespace {

using Results = SmallVector<Value>;

/// Matrices whose greatest element is near 1, which an iteration can square.
struct Scaled {
  /// Zeros stand for a matrix that is not finite.
  Value matrices;
  /// For each, the power of two that it was divided by, and whether it is
  /// finite.
  Value scales, areFinite;
};

/// Builds the results of one solver, in the types that the library has.
class Expansion : ArrayBuilder {
public:
  Expansion(OpBuilder &builder, Location loc)
      : ArrayBuilder(builder, loc), i32(builder.getI32Type()) {}

  Results expand(TriangularSolveOp op);
  Results expand(CholeskyOp op);
  Results expand(LuOp op);
  Results expand(QrOp op);
  Results expand(HouseholderProductOp op);
  Results expand(EighOp op);
  Results expand(SvdOp op);

  /// Returns the results of a solver that has an empty operand, and so nothing
  /// to do: they are identity matrices, and permutations that move nothing.
  Results expandEmpty(Operation *op);

  using ArrayBuilder::convert;

private:
  Value widen(Value value) {
    return convert(value, getSumType(getElementType(value)));
  }
  ValueRange call(LapackRoutine routine, ValueRange inputs,
                  VectorSet vectors = VectorSet::None) {
    return create<LapackOp>(routine, inputs, vectors).getResults();
  }

  Value flip(Value matrices);
  /// Returns where the row stands in `direction` to the column.
  Value compareIndices(Direction direction, ArrayRef<int64_t> shape);
  /// Repeats `values` along the last dimensions of `model`.
  Value spread(Value values, Value model) {
    return broadcast(values, getShape(model),
                     getAllDims(getShape(values).size()));
  }

  Value mapParts(Value x, function_ref<Value(Value)> function);
  Value conjugate(Value x);
  Value getCounterphase(Value x);
  Value hasSucceeded(Value info) {
    return compare(Direction::EQ, info, splatLike(info, 0));
  }
  Value nanUnless(Value isGood, Value x);
  Scaled scale(Value matrices);

  Type i32;
};

} // namespace

static bool isComplex(Value x) { return isa<ComplexType>(getElementType(x)); }

/// Returns the transposes of `matrices`.
Value Expansion::flip(Value matrices) {
  Dims order = getAllDims(getShape(matrices).size());
  std::swap(order.end()[-1], order.end()[-2]);
  return transpose(matrices, order);
}

Value Expansion::compareIndices(Direction direction, ArrayRef<int64_t> shape) {
  Value row = iota(shape, i32, shape.size() - 2);
  return compare(direction, row, iota(shape, i32, shape.size() - 1));
}

Value Expansion::mapParts(Value x, function_ref<Value(Value)> function) {
  if (!isComplex(x))
    return function(x);
  Value real = function(create<RealOp>(x));
  return create<ComplexOp>(real, function(create<ImagOp>(x)));
}

Value Expansion::conjugate(Value x) {
  if (!isComplex(x))
    return x;
  Value real = create<RealOp>(x);
  return create<ComplexOp>(real, create<NegateOp>(create<ImagOp>(x)));
}

/// Returns the numbers of magnitude 1 that make `x` real and not negative.
Value Expansion::getCounterphase(Value x) {
  Value size = create<AbsOp>(x);
  Value phase = mapParts(
      conjugate(x), [&](Value part) { return create<DivideOp>(part, size); });
  // A subnormal magnitude has too few bits to divide by.
  double least = APFloat::getSmallestNormalized(
                     cast<FloatType>(getElementType(size)).getFloatSemantics())
                     .convertToDouble();
  Value isTiny = compare(Direction::LT, size, splatLike(size, least));
  return select(isTiny, splatLike(x, 1), phase);
}

/// `isGood` has an element for each problem.
Value Expansion::nanUnless(Value isGood, Value x) {
  Value condition = spread(isGood, x);
  return mapParts(x, [&](Value part) {
    return select(condition, part,
                  splatLike(part, std::numeric_limits<double>::quiet_NaN()));
  });
}

Scaled Expansion::scale(Value matrices) {
  auto greater = [&](Value x, Value y) -> Value {
    return create<MaximumOp>(x, y);
  };
  Value sizes =
      mapParts(matrices, [&](Value part) { return create<AbsOp>(part); });
  if (auto parts = sizes.getDefiningOp<ComplexOp>())
    sizes = greater(parts->getOperand(0), parts->getOperand(1));
  auto real = cast<FloatType>(getElementType(sizes));
  int64_t rank = getShape(sizes).size();
  Value largest =
      reduce(sizes, splat(RankedTensorType::get({}, real), 0),
             {rank - 2, rank - 1}, [&](ValueRange x, ValueRange y) -> Results {
               return {greater(x[0], y[0])};
             })[0];

  // The bits of infinity are those of the exponent.
  const llvm::fltSemantics &semantics = real.getFloatSemantics();
  Value bits =
      create<BitcastConvertOp>(getTensorType(largest).clone(IntegerType::get(
                                   getContext(), real.getWidth())),
                               largest);
  bits = create<AndOp>(
      bits,
      bitsLike(bits,
               APFloat::getInf(semantics).bitcastToAPInt().getZExtValue()));
  double least = APFloat::getSmallestNormalized(semantics).convertToDouble();
  Value scales = create<BitcastConvertOp>(largest.getType(), bits);
  scales = create<MinimumOp>(greater(scales, splatLike(scales, least)),
                             splatLike(scales, 1 / least));

  Value areFinite = create<IsFiniteOp>(largest);
  Value factors =
      spread(create<DivideOp>(splatLike(scales, 1), scales), matrices);
  Value scaled = mapParts(
      matrices, [&](Value part) { return create<MultiplyOp>(part, factors); });
  return {select(spread(areFinite, scaled), scaled, splatLike(scaled, 0)),
          scales, areFinite};
}

Results Expansion::expandEmpty(Operation *op) {
  return llvm::map_to_vector<6>(op->getResults(), [&](Value result) {
    ArrayRef<int64_t> shape = getShape(result);
    if (getNumElements(result) == 0)
      return splatLike(result, 0);
    if (getElementType(result) == i32)
      return iota(shape, i32, shape.size() - 1);
    return convert(compareIndices(Direction::EQ, shape),
                   getElementType(result));
  });
}

Results Expansion::expand(TriangularSolveOp op) {
  Value a = widen(op.getA()), b = widen(op.getB());
  return {create<TriangularSolveOp>(op.getForm(), a, b, op.getLeft(),
                                    op.getLower(), op.getUnitDiagonal())};
}

Results Expansion::expand(CholeskyOp op) {
  auto potrf = create<PotrfOp>(widen(op.getOperand()), op.getLower());
  Value factors = potrf.getFactors();
  // cuSOLVER can end with an `info` of 0 on a NaN or an indefinite matrix. Any
  // bad pivot spoils all later ones, so the last one tells.
  int64_t rank = getShape(op).size(), last = getShape(op).back() - 1;
  Value pivot = extract(extract(factors, rank - 1, last), rank - 2, last);
  if (isComplex(pivot))
    pivot = create<RealOp>(pivot);
  Value isPositive = compare(Direction::GT, pivot, splatLike(pivot, 0));
  Value isGood = create<AndOp>(hasSucceeded(potrf.getInfo()), isPositive);
  Value isInTriangle = compareIndices(
      op.getLower() ? Direction::GE : Direction::LE, getShape(op));
  factors = select(isInTriangle, factors, splatLike(factors, 0));
  return {nanUnless(isGood, factors)};
}

Results Expansion::expand(LuOp op) {
  ValueRange found = call(LapackRoutine::Getrf, flip(widen(op.getOperand())));
  Value pivots = create<SubtractOp>(found[1], splatLike(found[1], 1));
  return {flip(found[0]), pivots,
          create<PivotsToPermutationOp>(pivots,
                                        getShape(op.getPermutation()).back())};
}

Results Expansion::expand(QrOp op) {
  ValueRange found = call(LapackRoutine::Geqrf, flip(widen(op.getOperand())));
  return {flip(found[0]), found[1]};
}

Results Expansion::expand(HouseholderProductOp op) {
  Value factors = flip(widen(op.getFactors()));
  return {flip(call(LapackRoutine::Orgqr, {factors, widen(op.getTaus())})[0])};
}

Results Expansion::expand(EighOp op) {
  // The library's lower triangle is the upper one of what it is given.
  Value a = widen(op.getOperand());
  ArrayRef<int64_t> shape = getShape(a);
  a = op.getLower() ? flip(a) : conjugate(a);
  Value isAbove = compareIndices(Direction::LT, shape);
  Value isDiagonal = compareIndices(Direction::EQ, shape);
  Value real = isComplex(a) ? convert(create<RealOp>(a), getElementType(a)) : a;
  Scaled scaled =
      scale(select(isAbove, a, select(isDiagonal, real, splatLike(a, 0))));

  bool hasVectors = !op.getVectors().use_empty();
  ValueRange found = call(LapackRoutine::Syevd, scaled.matrices,
                          hasVectors ? VectorSet::Full : VectorSet::None);
  Value isGood = create<AndOp>(scaled.areFinite, hasSucceeded(found[2]));
  Value values = nanUnless(
      isGood, create<MultiplyOp>(found[1], spread(scaled.scales, found[1])));
  if (!hasVectors)
    return {nullptr, values};
  Value rows = found[0];
  Value phases = getCounterphase(extract(rows, shape.size() - 1, 0));
  rows = create<MultiplyOp>(rows, spread(phases, rows));
  return {nanUnless(isGood, flip(rows)), values};
}

Results Expansion::expand(SvdOp op) {
  // The library takes tall matrices. A wide one is the transpose of one.
  Value a = widen(op.getOperand());
  int64_t rank = getShape(a).size();
  int64_t m = getShape(a)[rank - 2], n = getShape(a).back();
  Scaled scaled = scale(m > n ? flip(a) : a);
  bool hasVectors = !op.getBases().use_empty();
  bool usesJacobi = hasVectors && std::max(m, n) <= kMaxJacobiSize;
  ValueRange found =
      call(usesJacobi ? LapackRoutine::Gesvdj : LapackRoutine::Gesvd,
           scaled.matrices, hasVectors ? op.getVectors() : VectorSet::None);
  Value isGood = create<AndOp>(scaled.areFinite, hasSucceeded(found.back()));
  Results results(op.getNumResults());
  results[0] = nanUnless(
      isGood, create<MultiplyOp>(found[0], spread(scaled.scales, found[0])));
  if (!hasVectors)
    return results;

  Value first = found[1];
  Value second = usesJacobi ? conjugate(flip(found[2])) : found[2];
  Value ut = m > n ? first : flip(second), vh = m > n ? flip(second) : first;
  Value phases = getCounterphase(
      sliceAlong(extract(vh, rank - 1, 0), rank - 2, 0, std::min(m, n)));
  auto turn = [&](Value rows, Value factors) -> Value {
    // Vectors that belong to no value stay as they are.
    Dims extra(getShape(factors));
    extra.back() = getShape(rows)[rank - 2] - extra.back();
    if (extra.back() > 0)
      factors = concatenate(
          {factors, splat(getTensorType(factors).clone(extra), 1)}, rank - 2);
    return nanUnless(isGood, create<MultiplyOp>(rows, spread(factors, rows)));
  };
  results[1] = flip(turn(ut, conjugate(phases)));
  results[2] = turn(vh, phases);
  return results;
}

static bool isInSolverKernel(Operation *op) {
  auto fusion = dyn_cast<FusionOp>(op->getParentOp());
  return fusion && fusion.getTiling() &&
         fusion.getTilingAttr().getFamily() == KernelFamily::Solver;
}

/// Returns whether there is a library call that `op` is not yet.
static bool needsExpansion(Operation *op) {
  if (auto solve = dyn_cast<TriangularSolveOp>(op))
    return getSumType(getElementType(solve)) != getElementType(solve);
  auto qr = dyn_cast<QrOp>(op);
  return !qr || !qr.getPivoting();
}

template <typename Op>
static LogicalResult expandSolver(Op op, PatternRewriter &rewriter) {
  if (isInSolverKernel(op))
    return rewriter.notifyMatchFailure(op, "a kernel computes it");
  Expansion expansion(rewriter, op.getLoc());
  Results results;
  if (llvm::any_of(op->getOperands(),
                   [](Value operand) { return getNumElements(operand) == 0; }))
    results = expansion.expandEmpty(op);
  else if constexpr (requires { expansion.expand(op); })
    results = needsExpansion(op) ? expansion.expand(op) : Results();
  if (results.empty())
    return rewriter.notifyMatchFailure(op, "the op needs no expansion");
  for (auto [result, old] : llvm::zip_equal(results, op->getResults()))
    if (result)
      result = expansion.convert(result, getElementType(old));
  rewriter.replaceOp(op, results);
  return success();
}

template <typename... Ops>
static void addExpansions(RewritePatternSet &patterns) {
  (patterns.add(expandSolver<Ops>), ...);
}

void hlogpu::populateSolverExpansionPatterns(RewritePatternSet &patterns) {
  addExpansions<CholeskyOp, EighOp, HouseholderProductOp, LuOp,
                PivotsToPermutationOp, QrOp, SvdOp, TriangularSolveOp,
                TridiagonalSolveOp>(patterns);
}

//===- IntegerBounds.cpp - Which values integers can have -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Values/IntegerBounds.h"

#include "HloGpu/Dialect/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/InstrTypes.h"

using namespace mlir;
using namespace mlir::hlogpu;
using llvm::ConstantRange;

static constexpr int kMaxDepth = 32;
/// `getWhere` remembers nothing, so it takes apart only so many conjunctions.
static constexpr int kConjunctionDepth = 8;

static unsigned getWidth(Value value) {
  return getTensorType(value).getElementTypeBitWidth();
}

/// Returns the range of the numbers below `count`, which may wrap around.
static ConstantRange getBelow(int64_t count, unsigned width) {
  if (count == 0 || !llvm::isUIntN(width, count))
    return ConstantRange::getFull(width);
  return {APInt::getZero(width), APInt(width, count)};
}

static llvm::CmpInst::Predicate getPredicate(CompareOp op) {
  using Compare = llvm::CmpInst;
  bool hasSign = isSigned(getElementType(op.getLhs()));
  switch (op.getDirection()) {
  case Direction::EQ:
    return Compare::ICMP_EQ;
  case Direction::NE:
    return Compare::ICMP_NE;
  case Direction::LT:
    return hasSign ? Compare::ICMP_SLT : Compare::ICMP_ULT;
  case Direction::LE:
    return hasSign ? Compare::ICMP_SLE : Compare::ICMP_ULE;
  case Direction::GT:
    return hasSign ? Compare::ICMP_SGT : Compare::ICMP_UGT;
  case Direction::GE:
    return hasSign ? Compare::ICMP_SGE : Compare::ICMP_UGE;
  }
  llvm_unreachable("unknown direction");
}

/// Returns the integer that `value` has the bits of, whatever their sign.
static Value skipSignChange(Value value) {
  auto convert = value.getDefiningOp<ConvertOp>();
  return convert &&
                 getElementType(convert.getOperand()).isInteger(getWidth(value))
             ? convert.getOperand()
             : value;
}

ConstantRange IntegerBounds::get(Value value, int depth) {
  value = arrays.lookup_or(value, value);
  if (auto known = ranges.find(value); known != ranges.end())
    return known->second;
  auto result = dyn_cast<OpResult>(value);
  if (!result || depth > kMaxDepth)
    return ConstantRange::getFull(getWidth(value));
  ConstantRange range = compute(result, depth + 1);
  ranges.try_emplace(value, range);
  return range;
}

/// Returns the range of those elements of `value` at which `condition` is
/// `holds`.
ConstantRange IntegerBounds::getWhere(Value value, Value condition, bool holds,
                                      int depth) {
  ConstantRange range = get(value, depth);
  if (auto both = condition.getDefiningOp<AndOp>();
      both && holds && depth <= kMaxDepth)
    return getWhere(value, both.getLhs(), holds, depth + kConjunctionDepth)
        .intersectWith(
            getWhere(value, both.getRhs(), holds, depth + kConjunctionDepth));
  auto compare = condition.getDefiningOp<CompareOp>();
  if (!compare || !getElementType(compare.getLhs()).isInteger() ||
      skipSignChange(compare.getLhs()) != skipSignChange(value))
    return range;
  llvm::CmpInst::Predicate predicate = getPredicate(compare);
  return range.intersectWith(ConstantRange::makeAllowedICmpRegion(
      holds ? predicate : llvm::CmpInst::getInversePredicate(predicate),
      get(compare.getRhs(), depth)));
}

ConstantRange IntegerBounds::compute(OpResult result, int depth) {
  Operation *op = result.getOwner();
  unsigned width = getWidth(result), number = result.getResultNumber();
  ConstantRange any = ConstantRange::getFull(width);
  if (width == 1)
    return any;
  bool hasSign = isSigned(getElementType(result));
  auto of = [&](unsigned operand) {
    return get(op->getOperand(operand), depth);
  };
  auto join = [&](const ConstantRange &a, const ConstantRange &b) {
    return a.unionWith(b, hasSign ? ConstantRange::Signed
                                  : ConstantRange::Unsigned);
  };
  auto least = [&](const ConstantRange &a, const ConstantRange &b) {
    return hasSign ? a.smin(b) : a.umin(b);
  };
  auto greatest = [&](const ConstantRange &a, const ConstantRange &b) {
    return hasSign ? a.smax(b) : a.umax(b);
  };
  // LLVM leaves out the cases that it does not define, but we do.
  auto isDivisor = [&] { return of(1).getSignedMin().isStrictlyPositive(); };
  auto isShift = [&] { return of(1).getUnsignedMax().ult(width); };

  return llvm::TypeSwitch<Operation *, ConstantRange>(op)
      .Case([&](ConstantOp) {
        SplatElementsAttr splat = getSplat(result);
        return splat ? ConstantRange(splat.getSplatValue<APInt>()) : any;
      })
      .Case([&](IotaOp iota) {
        return getBelow(getShape(result)[iota.getDimension()], width);
      })
      .Case([&](TopKOp top) {
        return number == 0 ? of(0)
                           : getBelow(getShape(top.getOperand()).back(), width);
      })
      .Case<BroadcastOp, CopyOp, DynamicSliceOp, ReshapeOp, ReverseOp, SliceOp,
            TransposeOp, SortOp, CountingSortOp, OptimizationBarrierOp>(
          [&](auto) { return of(number); })
      .Case([&](GatherOp gather) {
        return getNumElements(gather.getOperand()) == 0 ? any : of(0);
      })
      .Case<ConcatenateOp, PadOp>([&](auto) {
        ConstantRange range = of(0);
        for (unsigned operand : llvm::seq(1u, op->getNumOperands()))
          range = join(range, of(operand));
        return range;
      })
      .Case([&](SelectOp select) {
        return join(
            getWhere(select.getOnTrue(), select.getPred(), true, depth),
            getWhere(select.getOnFalse(), select.getPred(), false, depth));
      })
      .Case([&](ConvertOp convert) {
        Type from = getElementType(convert.getOperand());
        if (!from.isInteger())
          return any;
        return isSigned(from) ? of(0).sextOrTrunc(width)
                              : of(0).zextOrTrunc(width);
      })
      .Case([&](MinimumOp) { return least(of(0), of(1)); })
      .Case([&](MaximumOp) { return greatest(of(0), of(1)); })
      .Case([&](ClampOp) { return least(greatest(of(0), of(1)), of(2)); })
      .Case([&](NegateOp) { return ConstantRange(APInt(width, 0)).sub(of(0)); })
      .Case([&](AddOp) { return of(0).add(of(1)); })
      .Case([&](SubtractOp) { return of(0).sub(of(1)); })
      .Case([&](MultiplyOp) { return of(0).multiply(of(1)); })
      .Case([&](AndOp) { return of(0).binaryAnd(of(1)); })
      .Case([&](OrOp) { return of(0).binaryOr(of(1)); })
      .Case([&](DivideOp) {
        if (!isDivisor())
          return any;
        return hasSign ? of(0).sdiv(of(1)) : of(0).udiv(of(1));
      })
      .Case([&](RemainderOp) {
        if (!isDivisor())
          return any;
        return hasSign ? of(0).srem(of(1)) : of(0).urem(of(1));
      })
      .Case([&](ShiftLeftOp) { return isShift() ? of(0).shl(of(1)) : any; })
      .Case([&](ShiftRightLogicalOp) {
        return isShift() ? of(0).lshr(of(1)) : any;
      })
      .Case([&](ShiftRightArithmeticOp) {
        return isShift() ? of(0).ashr(of(1)) : any;
      })
      .Default([&](Operation *) { return any; });
}

int64_t hlogpu::clampStart(const APInt &bits, Type type, int64_t last) {
  return isSigned(type) && bits.isNegative() ? 0 : bits.getLimitedValue(last);
}

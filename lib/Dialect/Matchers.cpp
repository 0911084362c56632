//===- Matchers.cpp - Recognises kinds of values and ops ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Matchers.h"

using namespace mlir;
using namespace mlir::hlogpu;

DenseElementsAttr hlogpu::getConstant(Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  bool isAtHand = constant && (constant.isSplat() ||
                               isa<DenseElementsAttr>(constant.getValue()));
  return isAtHand ? constant.getElements() : nullptr;
}

SplatElementsAttr hlogpu::getSplat(Value value) {
  return dyn_cast_if_present<SplatElementsAttr>(getConstant(value));
}

std::optional<int64_t> hlogpu::getSplatInteger(Value value) {
  SplatElementsAttr splat = getSplat(value);
  if (!splat || !splat.getElementType().isInteger())
    return std::nullopt;
  auto bits = splat.getSplatValue<APInt>();
  if (isSigned(splat.getElementType()))
    return bits.getSExtValue();
  return bits.getLimitedValue(std::numeric_limits<int64_t>::max());
}

std::optional<APFloat> hlogpu::getSplatFloat(Value value) {
  SplatElementsAttr splat = getSplat(value);
  if (!splat || !isa<FloatType>(splat.getElementType()))
    return std::nullopt;
  return splat.getSplatValue<APFloat>();
}

bool hlogpu::isSplatOf(Value value, double number) {
  if (std::optional<APFloat> element = getSplatFloat(value))
    return APFloat(element->convertToDouble()).bitwiseIsEqual(APFloat(number));
  std::optional<int64_t> element = getSplatInteger(value);
  return element && double(*element) == number;
}

bool hlogpu::isSigned(Type type) {
  return type.isSignlessInteger() && !type.isInteger(1);
}

/// Returns the bits of an integer type that hold its magnitude.
static unsigned getMagnitudeBits(Type type) {
  return type.getIntOrFloatBitWidth() - isSigned(type);
}

bool hlogpu::isExactConversion(Type from, Type to) {
  if (from == to || !hasZero(to))
    return from == to;
  if (from.isInteger(1))
    return true;
  if (from.isInteger() && to.isInteger())
    return (isSigned(to) || !isSigned(from)) &&
           getMagnitudeBits(from) <= getMagnitudeBits(to);
  auto target = dyn_cast<FloatType>(to);
  if (target && from.isInteger())
    return getMagnitudeBits(from) <= target.getFPMantissaWidth();
  auto source = dyn_cast<FloatType>(from);
  // Floats of one byte differ in their infinities and zeros too.
  return source && target && target.getWidth() > 8 &&
         APFloat::isRepresentableBy(source.getFloatSemantics(),
                                    target.getFloatSemantics());
}

bool hlogpu::isElementwise(Operation *op) {
  if (auto bitcast = dyn_cast<BitcastConvertOp>(op))
    return getShape(bitcast.getOperand()) == getShape(bitcast);
  return op->hasTrait<Pointwise>() && op->getNumRegions() == 0;
}

bool hlogpu::hasOnlyFusingUsers(Value value) {
  return llvm::all_of(value.getUsers(), [](Operation *user) {
    return isa<ReshapeOp>(user) ? hasOnlyFusingUsers(user->getResult(0))
                                : isElementwise(user) || isa<ReduceOp>(user);
  });
}

bool hlogpu::isScalarOp(Operation *op) {
  return (isa<ConstantOp>(op) || isElementwise(op)) &&
         getShape(op->getResult(0)).empty();
}

bool hlogpu::hasOnlyScalarOps(Region &region) {
  return llvm::all_of(region.front().without_terminator(),
                      [](Operation &op) { return isScalarOp(&op); });
}

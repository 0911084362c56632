//===- Float8Products.cpp - Products of 8-bit floats ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Programs widen 8-bit floats and scale them before a product. The library
// reads them as they are stored, and scales the sums.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Transforms/Utils/Outlining.h"
#include "Libraries.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Simplified programs have fewer ops between an array and its product.
static constexpr int kMaxChainLength = 16;

Value hlogpu::getScaledOperand(Operation *op) {
  if (isa<MultiplyOp, DivideOp>(op) && isFill(op->getOperand(1)))
    return op->getOperand(0);
  if (isa<MultiplyOp>(op) && isFill(op->getOperand(0)))
    return op->getOperand(1);
  return nullptr;
}

Value hlogpu::applyScaling(ArrayBuilder &builder, Value scale, Operation *op) {
  Value factor = op->getOperand(isFill(op->getOperand(1)) ? 1 : 0);
  if (SplatElementsAttr splat = getSplat(factor))
    factor = builder.constant(
        splat.resizeSplat(getTensorType(factor).clone(Dims())));
  else
    factor = builder.reshape(factor.getDefiningOp()->getOperand(0), {});
  factor = builder.convert(factor, Float32Type::get(op->getContext()));
  if (isa<DivideOp>(op))
    return builder.create<DivideOp>(
        scale ? scale : builder.splatLike(factor, 1), factor);
  return scale ? builder.create<MultiplyOp>(scale, factor) : factor;
}

namespace {

/// How an operand of a dot is made from an array of 8-bit floats.
struct Float8Operand {
  static std::optional<Float8Operand> find(Value value);

  /// Returns the operand in 8 bits, and applies its scalings to `scale`.
  Value build(RewriterBase &rewriter, Value &scale) const;

  Value stored;
  /// The ops that move its elements, and those that scale them, last first.
  SmallVector<Operation *> moves, scalings;
};

} // namespace

std::optional<Float8Operand> Float8Operand::find(Value value) {
  Float8Operand operand;
  for (int length = 0; length < kMaxChainLength; ++length) {
    Type type = getElementType(value);
    if (isa<Float8E4M3FNType, Float8E5M2Type>(type)) {
      operand.stored = value;
      return operand;
    }
    // These types hold both kinds exactly, so only a scaled value rounds.
    Operation *op = value.getDefiningOp();
    if (!op || !isLibraryResult(type))
      break;
    if (Value scaled = getScaledOperand(op)) {
      operand.scalings.push_back(op);
      value = scaled;
      continue;
    }
    if (isa<ReshapeOp, TransposeOp, BroadcastOp, SliceOp>(op))
      operand.moves.push_back(op);
    else if (!isa<ConvertOp>(op))
      break;
    value = op->getOperand(0);
  }
  return std::nullopt;
}

Value Float8Operand::build(RewriterBase &rewriter, Value &scale) const {
  for (Operation *op : scalings) {
    ArrayBuilder builder(rewriter, op->getLoc());
    scale = applyScaling(builder, scale, op);
  }
  Value value = stored;
  for (Operation *op : llvm::reverse(moves)) {
    Operation *move = rewriter.clone(*op);
    move->setOperand(0, value);
    value = move->getResult(0);
    value.setType(getTensorType(value).clone(getElementType(stored)));
  }
  return value;
}

/// Returns why the product `op` of `lhs` and `rhs` must be widened, if so.
static StringRef findObstacle(DotOp op, const Float8Operand &lhs,
                              const Float8Operand &rhs, bool strictProducts) {
  Type result = getElementType(op);
  if (!getSumType(result).isF32())
    return "the library has no 8-bit kernel for the result's type";
  if (isa<Float8E5M2Type>(getElementType(lhs.stored)) &&
      isa<Float8E5M2Type>(getElementType(rhs.stored)))
    return "the library has no kernel for two f8E5M2 operands";
  // Their sums are about as precise as TF32, which 16 bits do not show.
  if (op.getPrecision() == Precision::Highest ||
      (strictProducts && result.isF32()))
    return "8-bit tensor cores sum in less than f32";
  if (strictProducts && !(lhs.scalings.empty() && rhs.scalings.empty()))
    return "strict-products keeps scales before the sum";
  return "";
}

LogicalResult hlogpu::convertToFloat8Matmul(RewriterBase &rewriter, DotOp op,
                                            bool strictProducts) {
  std::optional<Float8Operand> lhs = Float8Operand::find(op.getLhs()),
                               rhs = Float8Operand::find(op.getRhs());
  if (!lhs || !rhs)
    return failure();
  if (StringRef obstacle = findObstacle(op, *lhs, *rhs, strictProducts);
      !obstacle.empty()) {
    remark::missed(op.getLoc(), getLibraryRemarkOptions("Float8"))
        << remark::reason("{0}", obstacle);
    return failure();
  }
  rewriter.setInsertionPoint(op);
  Value scale;
  Value left = lhs->build(rewriter, scale), right = rhs->build(rewriter, scale);
  // The library's own 8-bit results saturate.
  Type type = getElementType(op);
  ArrayBuilder builder(rewriter, op.getLoc());
  auto dot = builder.create<DotOp>(
      op.getType().clone(isLibraryResult(type) ? type : getSumType(type)), left,
      right, op.getDims(), op.getPrecision());
  rewriter.replaceOp(op, builder.convert(dot, type));
  replaceWithMatmul(rewriter, dot, scale, /*minPaddedReuse=*/0);
  return success();
}

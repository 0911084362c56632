//===- ConstantFolding.cpp - Evaluates ops on constants -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Elements are handled as their bits. Broadcasts and iotas are never folded:
// computing them is cheaper than loading them.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Dimensions.h"
#include "HloGpu/Dialect/Folding.h"
#include "HloGpu/Dialect/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;

using Bits = SmallVector<APInt>;

static APInt getBits(Attribute constant, int64_t position) {
  auto elements = cast<DenseElementsAttr>(constant);
  if (elements.getElementType().isInteger())
    return elements.getValues<APInt>()[position];
  return elements.getValues<APFloat>()[position].bitcastToAPInt();
}

/// Returns the first `count` elements of the result, or none if `op` is not
/// exact.
static Bits foldElementwise(Operation *op, ArrayRef<Attribute> operands,
                            int64_t count) {
  Bits results, scalars;
  for (int64_t position : llvm::seq(count)) {
    scalars.clear();
    for (Attribute operand : operands)
      scalars.push_back(getBits(operand, position));
    std::optional<APInt> result = foldScalar(op, scalars);
    if (!result)
      return {};
    results.push_back(std::move(*result));
  }
  return results;
}

/// Returns the elements of `operand` at `offset + index * strides`, for each
/// index of `shape`.
static Bits takeStrided(Attribute operand, ArrayRef<int64_t> shape,
                        int64_t offset, ArrayRef<int64_t> strides) {
  Bits bits;
  for (int64_t position : llvm::seq(llvm::product_of(shape))) {
    int64_t source = offset;
    for (size_t dim : llvm::reverse(llvm::seq(shape.size()))) {
      source += position % shape[dim] * strides[dim];
      position /= shape[dim];
    }
    bits.push_back(getBits(operand, source));
  }
  return bits;
}

static Bits move(ReshapeOp op, ArrayRef<Attribute> operands) {
  return takeStrided(operands[0], getNumElements(op), 0, 1);
}

static Bits move(TransposeOp op, ArrayRef<Attribute> operands) {
  Dims strides = getStrides(getShape(op.getOperand()));
  return takeStrided(operands[0], getShape(op), 0,
                     pick(strides, op.getPermutation()));
}

static Bits move(SliceOp op, ArrayRef<Attribute> operands) {
  Dims strides = getStrides(getShape(op.getOperand()));
  int64_t offset = 0;
  for (auto [dim, size] : llvm::enumerate(getShape(op))) {
    offset += op.getStarts()[dim] * strides[dim];
    strides[dim] *= size > 1 ? op.getStrides()[dim] : 1;
  }
  return takeStrided(operands[0], getShape(op), offset, strides);
}

static Bits move(ReverseOp op, ArrayRef<Attribute> operands) {
  Dims strides = getStrides(getShape(op));
  int64_t offset = 0;
  for (int64_t dim : op.getDimensions()) {
    offset += (getShape(op)[dim] - 1) * strides[dim];
    strides[dim] = -strides[dim];
  }
  return takeStrided(operands[0], getShape(op), offset, strides);
}

static Bits move(ConcatenateOp op, ArrayRef<Attribute> operands) {
  int64_t rows = llvm::product_of(getShape(op).take_front(op.getDimension()));
  Bits bits;
  for (int64_t row : llvm::seq(rows)) {
    for (Attribute input : operands) {
      int64_t length = cast<DenseElementsAttr>(input).size() / rows;
      bits.append(takeStrided(input, length, row * length, 1));
    }
  }
  return bits;
}

DenseElementsAttr hlogpu::foldConstants(Operation *op,
                                        ArrayRef<Attribute> operands,
                                        int64_t maxElements) {
  auto isRealConstant = [](Attribute operand) {
    auto elements = dyn_cast_if_present<DenseElementsAttr>(operand);
    return elements && elements.getElementType().isIntOrFloat();
  };
  if (op->getNumResults() != 1 || !llvm::all_of(operands, isRealConstant))
    return {};
  RankedTensorType type = getTensorType(op->getResult(0));
  bool isSplat = isElementwise(op) &&
                 llvm::all_of(operands, llvm::IsaPred<SplatElementsAttr>);
  if (!type.getElementType().isIntOrFloat() || type.getNumElements() == 0 ||
      (!isSplat && type.getNumElements() > maxElements))
    return {};

  Bits bits =
      isElementwise(op)
          ? foldElementwise(op, operands, isSplat ? 1 : type.getNumElements())
          : TypeSwitch<Operation *, Bits>(op)
                .Case<ReshapeOp, TransposeOp, SliceOp, ReverseOp,
                      ConcatenateOp>(
                    [&](auto typed) { return move(typed, operands); })
                .Default(Bits());
  if (bits.empty())
    return {};
  Type integer =
      IntegerType::get(op->getContext(), type.getElementTypeBitWidth());
  return DenseElementsAttr::get(type.clone(integer), bits)
      .bitcast(type.getElementType());
}

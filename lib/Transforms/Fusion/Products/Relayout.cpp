//===- Relayout.cpp - Rebuilds a chain's ops in one shape -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Relayout.h"

#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Kernels/CostModel.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// A mask or a bias that takes more instructions for each element, as random
/// bits do, is computed once and stored, unless it has `kMaxStoredBytes`.
static constexpr double kMaxOperations = 32, kMaxOperationsIfLarge = 512;
static constexpr int64_t kMaxStoredBytes = int64_t(2) << 30;

static constexpr int kMaxIndexDepth = 8;

Type hlogpu::getKeptType(Type type) {
  return type.isF16() || type.isBF16() ? Float32Type::get(type.getContext())
                                       : type;
}

/// Returns whether `value` is a little arithmetic on indices and on arrays of
/// at most `uniform` elements, whose bounds over a tile are cheap to find.
static bool followsFromIndices(Value value, int64_t uniform, int depth = 0) {
  Operation *op = value.getDefiningOp();
  if (getNumElements(value) <= uniform || getSplat(value) ||
      isa_and_present<IotaOp>(op))
    return true;
  return depth < kMaxIndexDepth &&
         isa_and_present<AddOp, AndOp, BroadcastOp, CompareOp, ConvertOp,
                         MultiplyOp, NotOp, OrOp, ReshapeOp, SubtractOp>(op) &&
         llvm::all_of(
             op->getOperands(),
             [&](Value operand) {
               return followsFromIndices(operand, uniform, depth + 1);
             });
}

static bool isCheap(Value value) {
  double left = getByteSize(value) > kMaxStoredBytes ? kMaxOperationsIfLarge
                                                     : kMaxOperations;
  SetVector<Operation *> ops;
  ops.insert(value.getDefiningOp());
  for (size_t i = 0; i < ops.size() && left >= 0; ++i) {
    left -= std::max(getInstructionCount(ops[i]), 0.5);
    for (Value operand : ops[i]->getOperands())
      if (Operation *op = operand.getDefiningOp();
          op && (isElementwise(op) || isa<ReshapeOp, TransposeOp>(op)))
        ops.insert(op);
  }
  return left >= 0;
}

bool Relayout::has(const Dims &layout, int dim) const {
  return llvm::any_of(intermediate[dim], [&](int64_t axis) {
    return llvm::is_contained(layout, axis);
  });
}

bool Relayout::isInChain(Operation *op) const {
  return chain.intermediate.contains(op) || chain.statistics.contains(op) ||
         epilogues.contains(op);
}

/// Decides for a pointwise op that depends on no scores.
bool Relayout::isWorthRebuilding(const Laid &old) const {
  if (has(old.layout, 1) && has(old.layout, 2))
    return isCheap(old.value);
  return (has(old.layout, 1) || has(old.layout, 2)) &&
         followsFromIndices(old.value, axes.getSize(intermediate[0]));
}

Value Relayout::rebuild(Operation *op, const Dims &layout, const Form &form) {
  // A comparison sees what the program's does, since the other side may be
  // rounded.
  bool widens = isInChain(op) && !isa<CompareOp>(op);
  SmallVector<Value> operands;
  for (Value operand : op->getOperands()) {
    Value value = get({operand, layout}, form);
    Type type = getElementType(operand);
    operands.push_back(ArrayBuilder(builder, op->getLoc())
                           .convert(value, widens ? getKeptType(type) : type));
  }
  ArrayBuilder arrays(builder, op->getLoc());
  Type type = getElementType(op->getResult(0));
  type = widens ? getKeptType(type) : type;
  if (isa<ConvertOp>(op))
    return arrays.convert(operands[0], type);
  Value result = arrays.repeat(op, operands);
  result.setType(getTensorType(result).clone(type));
  return result;
}

Value Relayout::build(const Laid &old, const Form &form) {
  ArrayBuilder arrays(builder, old.value.getLoc());
  Operation *op = old.value.getDefiningOp();
  auto view = [&](Value value) {
    return axes.view(arrays, value, old.layout, form);
  };
  if (form == intermediate && pending.contains(op) && !has(old.layout, 2) &&
      !chain.intermediate.contains(op)) {
    // No other value has this op.
    Value placeholder = arrays.create<ConvertOp>(
        RankedTensorType::get(axes.getSizes(form),
                              getKeptType(getElementType(old.value))),
        view(old.value));
    placeholders[placeholder] = old;
    return placeholder;
  }
  auto isInForm = [all = getAxes(form)](int64_t axis) {
    return llvm::is_contained(all, axis);
  };
  for (auto &[layout, replacement] : llvm::reverse(replaced[old.value]))
    if (layout == old.layout && llvm::all_of(replacement.layout, isInForm))
      return axes.view(arrays, replacement.value, replacement.layout, form);
  if (Value wide = widened.lookup(old.value))
    return view(wide);
  if (SplatElementsAttr splat = getSplat(old.value))
    return arrays.constant(
        splat.resizeSplat(splat.getType().clone(axes.getSizes(form))));

  if (isa_and_present<BroadcastOp, ReshapeOp, TransposeOp>(op))
    if (std::optional<Dims> layout = axes.getOperandLayout(op, old.layout))
      return get({op->getOperand(0), *layout}, form);
  if (op && (op->hasTrait<Pointwise>() || isElementwise(op)) &&
      (isInChain(op) || isWorthRebuilding(old)))
    return rebuild(op, old.layout, form);
  return view(old.value);
}

Value Relayout::get(const Laid &old, const Form &form) {
  Value &value = built[{old.value.getAsOpaquePointer(), old.layout, form}];
  if (!value)
    value = build(old, form);
  return value;
}

//===- Sizes.cpp - Reductions that make arrays smaller --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Shrinking.h"

#include <set>

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::reducer;

/// Gives the new size of a dimension.
using SizeMap = function_ref<int64_t(int64_t)>;

static void forEachArray(ModuleOp module, function_ref<void(Value)> visit) {
  auto visitArrays = [&](ValueRange values) {
    for (Value value : values)
      if (isArray(value.getType()))
        visit(value);
  };
  module.walk([&](Block *block) {
    visitArrays(block->getArguments());
    for (Operation &op : *block)
      visitArrays(op.getResults());
  });
}

/// Keeps the first elements.
static void fitConstant(ConstantOp constant) {
  auto value = constant.getElements();
  RankedTensorType type = getTensorType(constant);
  if (value.getType() == type)
    return;
  auto first = value.value_begin<Attribute>();
  int64_t count = value.isSplat() ? 1 : type.getNumElements();
  constant.setValueAttr(DenseElementsAttr::get(
      type, SmallVector<Attribute>(first, first + count)));
}

/// Keeps the strides, and moves the slice to where it fits.
static void fitSlice(SliceOp slice) {
  SmallVector<int64_t> starts, limits;
  for (auto [start, stride, size, whole] :
       llvm::zip_equal(slice.getStarts(), slice.getStrides(), getShape(slice),
                       getShape(slice.getOperand()))) {
    int64_t span = std::min(whole, size == 0 ? 0 : (size - 1) * stride + 1);
    starts.push_back(std::min(start, whole - span));
    limits.push_back(starts.back() + span);
  }
  slice.setStarts(starts);
  slice.setLimits(limits);
}

/// Makes the attributes and results of `op` follow the new sizes.
static void fit(Operation *op, SizeMap map) {
  if (auto constant = dyn_cast<ConstantOp>(op))
    return fitConstant(constant);
  if (auto slice = dyn_cast<SliceOp>(op))
    fitSlice(slice);
  for (StringRef name : {"sizes", "lengths"})
    if (auto sizes = op->getAttrOfType<DenseI64ArrayAttr>(name))
      op->setAttr(name, DenseI64ArrayAttr::get(
                            op->getContext(),
                            llvm::map_to_vector(sizes.asArrayRef(), map)));

  SmallVector<Type> types;
  if (auto inferring = dyn_cast<InferTypeOpInterface>(op);
      inferring && succeeded(inferring.inferReturnTypes(
                       op->getContext(), std::nullopt, op->getOperands(),
                       op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
                       op->getRegions(), types)))
    for (auto [result, type] : llvm::zip(op->getResults(), types))
      result.setType(type);
}

static void resize(ModuleOp module, SizeMap map) {
  forEachArray(module, [&](Value value) {
    value.setType(
        getTensorType(value).clone(llvm::map_to_vector(getShape(value), map)));
  });
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!function.getBody().hasOneBlock())
      continue;
    function.getBody().walk([&](Operation *op) { fit(op, map); });
    function.setType(FunctionType::get(
        module.getContext(), function.front().getArgumentTypes(),
        getReturnedValues(function.getBody()).getTypes()));
  }
}

static void shrinkSizes(ModuleOp module, Selection &selection, bool multiples) {
  std::set<int64_t> sizes;
  forEachArray(module, [&](Value value) {
    sizes.insert(getShape(value).begin(), getShape(value).end());
  });

  // The reducer starts from the back: with the largest size and boldest step.
  SmallVector<std::pair<int64_t, int64_t>> steps;
  for (int64_t size : sizes)
    for (int64_t smaller : std::set<int64_t, std::greater<>>{
             size - std::max<int64_t>(size / 8, 1), size / 2, 1})
      if (0 < smaller && smaller < size && selection.pick())
        steps.push_back({size, smaller});
  if (steps.empty())
    return;
  resize(module, [&](int64_t size) {
    for (auto [from, to] : llvm::reverse(steps))
      if (multiples ? size % from == 0 : size == from)
        return size / from * to;
    return size;
  });
}

void reducer::shrinkEqualSizes(Candidate program, Selection &selection) {
  shrinkSizes(program.module, selection, /*multiples=*/false);
}

void reducer::shrinkMultipleSizes(Candidate program, Selection &selection) {
  shrinkSizes(program.module, selection, /*multiples=*/true);
}

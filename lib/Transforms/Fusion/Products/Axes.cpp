//===- Axes.cpp - Dimensions that outlast reshapes and transposes ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Axes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::hlogpu;

Dims hlogpu::getAxes(const Form &form, ArrayRef<int64_t> dims) {
  Dims axes;
  for (int64_t dim : dims)
    axes.append(form[dim]);
  return axes;
}

Dims hlogpu::getAxes(const Form &form) {
  return getAxes(form, getAllDims(form.size()));
}

Form Axes::add(ArrayRef<int64_t> shape) {
  Form form(shape.size());
  for (auto [axes, size] : llvm::zip_equal(form, shape)) {
    if (size == 1)
      continue;
    axes.push_back(sizes.size());
    sizes.push_back(size);
  }
  return form;
}

int64_t Axes::split(int64_t axis, int64_t size) {
  int64_t minor = sizes.size();
  sizes[axis] /= size;
  sizes.push_back(size);
  for (Dims &layout : llvm::make_second_range(layouts))
    if (int64_t *major = llvm::find(layout, axis); major != layout.end())
      layout.insert(major + 1, minor);
  return minor;
}

LogicalResult Axes::refine(Value value) {
  size_t next = 0;
  for (int64_t left : getShape(value)) {
    while (left > 1) {
      int64_t axis = layouts.at(value)[next++];
      if (sizes[axis] > left && sizes[axis] % left == 0)
        split(axis, sizes[axis] / left);
      if (left % sizes[axis] != 0)
        return failure();
      left /= sizes[axis];
    }
  }
  return success();
}

std::optional<Form> Axes::getForm(ArrayRef<int64_t> layout,
                                  ArrayRef<int64_t> shape) const {
  Form form(shape.size());
  for (auto [axes, size] : llvm::zip_equal(form, shape)) {
    while (getSize(axes) < size)
      axes.push_back(layout.consume_front());
    if (getSize(axes) != size)
      return std::nullopt;
  }
  return form;
}

std::optional<Dims> Axes::getResultLayout(Operation *op,
                                          const Dims &operand) const {
  auto transpose = dyn_cast<TransposeOp>(op);
  if (!transpose)
    return operand;
  std::optional<Form> form = getForm(operand, getShape(transpose.getOperand()));
  if (!form)
    return std::nullopt;
  return getAxes(*form, transpose.getPermutation());
}

std::optional<Dims> Axes::getOperandLayout(Operation *op,
                                           const Dims &result) const {
  if (!isa<TransposeOp, BroadcastOp>(op))
    return result;
  std::optional<Form> form = getForm(result, getShape(op->getResult(0)));
  if (!form)
    return std::nullopt;
  if (auto broadcast = dyn_cast<BroadcastOp>(op))
    return getAxes(*form, broadcast.getDimensions());
  return getAxes(
      *form, invertPermutationVector(cast<TransposeOp>(op).getPermutation()));
}

Dims Axes::getSizes(const Form &form) const {
  return llvm::map_to_vector(form,
                             [&](const Dims &axes) { return getSize(axes); });
}

Value Axes::view(ArrayBuilder &builder, Value value, const Dims &layout,
                 const Form &form) const {
  Dims all = getAxes(form);
  Dims kept = llvm::filter_to_vector(
      all, [&](int64_t axis) { return llvm::is_contained(layout, axis); });
  if (kept != layout)
    value = builder.transpose(builder.reshape(value, pick(sizes, layout)),
                              getPositions(kept, layout));
  if (kept != all)
    value = builder.broadcast(value, pick(sizes, all), getPositions(kept, all));
  return builder.reshape(value, getSizes(form));
}

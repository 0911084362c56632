//===- Verification.cpp - Checks that op families share -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Verification.h"

#include "llvm/Support/InterleavedRange.h"

#include <bitset>

using namespace mlir;
using namespace mlir::hlogpu;

InFlightDiagnostic Reporter::start() const {
  return emitError(*loc) << "'" << opName << "' op ";
}

std::string hlogpu::formatList(ArrayRef<int64_t> list) {
  return llvm::interleaved_array(list).str();
}

SmallVector<int64_t> hlogpu::dropDimensions(ArrayRef<int64_t> shape,
                                            ArrayRef<int64_t> dimensions) {
  SmallVector<int64_t> kept;
  for (int64_t i = 0, e = shape.size(); i < e; ++i)
    if (!llvm::is_contained(dimensions, i))
      kept.push_back(shape[i]);
  return kept;
}

RankedTensorType hlogpu::getScalarType(Value value) {
  return RankedTensorType::get({}, getElementType(value));
}

SmallVector<Type> hlogpu::getScalarTypes(ValueRange values) {
  SmallVector<Type> types;
  for (Value value : values)
    types.push_back(getScalarType(value));
  return types;
}

LogicalResult hlogpu::verifyTensors(Reporter error, ValueRange operands) {
  for (Value operand : operands)
    if (!isArray(operand.getType()))
      return error("cannot take an operand of type ", operand.getType());
  return success();
}

LogicalResult hlogpu::appendTensorType(Reporter error, ArrayRef<int64_t> shape,
                                       Type elementType,
                                       SmallVectorImpl<Type> &types) {
  auto type = RankedTensorType::get(shape, elementType);
  if (!isArray(type))
    return error("result shape ", formatList(shape), " exceeds the limit of ",
                 kMaxRank, " dimensions or ", kMaxElements, " elements");
  types.push_back(type);
  return success();
}

FailureOr<Type> hlogpu::getComplexType(Reporter error, Type part) {
  if (!part.isF32() && !part.isF64())
    return error("needs f32 or f64 for the parts of a complex number, not ",
                 part);
  return Type(ComplexType::get(part));
}

LogicalResult hlogpu::verifyRange(Reporter error, StringRef name, int64_t value,
                                  int64_t low, int64_t high) {
  if (value < low || value > high)
    return error(name, " is ", value, ", but must be in [", low, ", ", high,
                 "]");
  return success();
}

LogicalResult hlogpu::verifyPairs(Reporter error, StringRef name,
                                  ArrayRef<int64_t> list) {
  if (list.size() % 2 != 0)
    return error(name, " has ", list.size(), " entries, but must hold pairs");
  return success();
}

LogicalResult hlogpu::verifyDivisible(Reporter error, StringRef name,
                                      int64_t size, int64_t parts) {
  if (size % parts != 0)
    return error("cannot split ", name, " of size ", size, " into ", parts,
                 " parts");
  return success();
}

LogicalResult hlogpu::verifyDimension(Reporter error, StringRef name,
                                      int64_t dimension, int64_t rank) {
  if (dimension < 0 || dimension >= rank)
    return error(name, " names dimension ", dimension, ", but the rank is ",
                 rank);
  return success();
}

LogicalResult hlogpu::verifyDimensions(Reporter error, StringRef name,
                                       ArrayRef<int64_t> dimensions,
                                       int64_t rank) {
  assert(rank <= kMaxRank && "the rank is that of a valid tensor");
  std::bitset<kMaxRank> seen;
  for (int64_t dimension : dimensions) {
    if (failed(verifyDimension(error, name, dimension, rank)))
      return failure();
    if (seen[dimension])
      return error(name, " repeats dimension ", dimension);
    seen.set(dimension);
  }
  return success();
}

LogicalResult hlogpu::verifyCount(Reporter error, StringRef name, size_t count,
                                  size_t expected) {
  if (count != expected)
    return error("number of ", name, " is ", count, ", but must be ", expected);
  return success();
}

LogicalResult hlogpu::verifyType(Reporter error, StringRef name, Type type,
                                 Type expected) {
  if (type != expected)
    return error(name, " is ", type, ", but must be ", expected);
  return success();
}

LogicalResult hlogpu::verifyShape(Reporter error, StringRef name,
                                  ArrayRef<int64_t> shape,
                                  ArrayRef<int64_t> expected) {
  if (shape != expected)
    return error("shape of ", name, " is ", formatList(shape), ", but must be ",
                 formatList(expected));
  return success();
}

LogicalResult hlogpu::verifyPairedSizes(Reporter error, StringRef name,
                                        ArrayRef<int64_t> lhs,
                                        ArrayRef<int64_t> lhsDimensions,
                                        ArrayRef<int64_t> rhs,
                                        ArrayRef<int64_t> rhsDimensions) {
  for (auto [left, right] : llvm::zip_equal(lhsDimensions, rhsDimensions))
    if (lhs[left] != rhs[right])
      return error("pairs ", name, " dimension ", left, " of size ", lhs[left],
                   " with dimension ", right, " of size ", rhs[right]);
  return success();
}

LogicalResult hlogpu::verifySliceSizes(Reporter error, ArrayRef<int64_t> sizes,
                                       ArrayRef<int64_t> shape) {
  if (failed(verifyCount(error, "slice sizes", sizes.size(), shape.size())))
    return failure();
  for (auto [size, limit] : llvm::zip_equal(sizes, shape))
    if (failed(verifyRange(error, "slice size", size, 0, limit)))
      return failure();
  return success();
}

LogicalResult hlogpu::verifyInputs(Reporter error, ValueRange inputs) {
  if (inputs.empty())
    return error("needs at least one input");
  return verifyTensors(error, inputs);
}

LogicalResult hlogpu::verifySameShape(Reporter error, StringRef name,
                                      ValueRange inputs) {
  if (failed(verifyInputs(error, inputs)))
    return failure();
  ArrayRef<int64_t> shape = getShape(inputs.front());
  for (Value input : inputs.drop_front())
    if (failed(verifyShape(error, name, getShape(input), shape)))
      return failure();
  return success();
}

FailureOr<int64_t> hlogpu::getDilatedSize(Reporter error, int64_t size,
                                          int64_t step) {
  if (size == 0)
    return 0;
  if (size - 1 > (kMaxElements - 1) / step)
    return error("spreads ", size, " elements ", step,
                 " apart, which spans more than ", kMaxElements);
  return (size - 1) * step + 1;
}

FailureOr<SmallVector<int64_t>>
hlogpu::inferWindowedShape(Reporter error, ArrayRef<int64_t> shape,
                           WindowAttr window) {
  SmallVector<WindowDimension> dimensions = window.getDimensions();
  if (failed(verifyCount(error, "window dimensions", dimensions.size(),
                         shape.size())))
    return failure();
  SmallVector<int64_t> result;
  for (auto [size, dimension] : llvm::zip_equal(shape, dimensions)) {
    FailureOr<int64_t> base =
        getDilatedSize(error, size, dimension.baseDilation);
    if (failed(base))
      return failure();
    FailureOr<int64_t> span =
        getDilatedSize(error, dimension.size, dimension.windowDilation);
    if (failed(span))
      return failure();
    int64_t slack = dimension.low + *base + dimension.high - *span;
    result.push_back(slack < 0 ? 0 : slack / dimension.stride + 1);
  }
  return result;
}

/// Checks the types of what a region takes or returns.
static LogicalResult verifyTypes(Reporter error, StringRef region,
                                 StringRef role, TypeRange types,
                                 TypeRange expected) {
  if (types.size() != expected.size())
    return error(region, " has ", types.size(), " ", role, "s, but must have ",
                 expected.size());
  for (size_t i = 0, e = types.size(); i < e; ++i)
    if (types[i] != expected[i])
      return error(region, " ", role, " ", i, " is ", types[i],
                   ", but must be ", expected[i]);
  return success();
}

LogicalResult hlogpu::verifySignature(Region &region, StringRef name,
                                      TypeRange arguments, TypeRange results) {
  Reporter error(region.getParentOp());
  Block &block = region.front();
  if (block.empty() || !isa<ReturnOp>(block.back()))
    return error(name, " must end with 'hlogpu.return'");
  if (failed(verifyTypes(error, name, "argument", block.getArgumentTypes(),
                         arguments)))
    return failure();
  return verifyTypes(error, name, "result", block.back().getOperandTypes(),
                     results);
}

LogicalResult hlogpu::verifyCombiner(Region &region, StringRef name,
                                     ValueRange inputs) {
  SmallVector<Type> results = getScalarTypes(inputs);
  SmallVector<Type> arguments = results;
  arguments.append(results);
  return verifySignature(region, name, arguments, results);
}

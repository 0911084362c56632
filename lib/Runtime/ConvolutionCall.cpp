//===- ConvolutionCall.cpp - The arrays of a convolution ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "HloGpu/Runtime/LibraryCalls.h"

#include <algorithm>
#include <functional>

namespace mlir::hlogpu::runtime {

/// The libraries read their arrays in vectors of this many bytes.
static constexpr int64_t kAlignment = 16;

static ArrayType getType(const ConvolutionCall &call, int64_t first,
                         auto spatial, int64_t last) {
  ArrayType type{call.type, {first}};
  for (const ConvolutionCall::Axis &axis : call.axes)
    type.shape.push_back(std::invoke(spatial, axis));
  type.shape.push_back(last);
  return type;
}

ArrayType ConvolutionCall::getInputType() const {
  return getType(*this, batch, &Axis::input, groups * inputFeatures);
}

ArrayType ConvolutionCall::getFilterType() const {
  return getType(*this, groups * outputFeatures, &Axis::filter, inputFeatures);
}

ArrayType ConvolutionCall::getOutputType() const {
  return getType(*this, batch, &Axis::getOutput, groups * outputFeatures);
}

const Buffer &ConvolutionCall::getResult() const {
  if (kind == Kind::Forward)
    return output;
  return kind == Kind::InputGradient ? input : filter;
}

/// Returns the bytes of the copy that cuDNN makes of `array` if the `features`
/// of a group are no whole vectors.
static uint64_t getPaddedBytes(const Buffer &array, int64_t features,
                               ElementType type) {
  int64_t bytes = features * int64_t(getByteWidth(type));
  if (bytes % kAlignment == 0)
    return 0;
  return array.size / bytes * (bytes - bytes % kAlignment + kAlignment);
}

CallEffects ConvolutionCall::getEffects() const {
  return {.reads = {kind == Kind::InputGradient ? output : input,
                    kind == Kind::FilterGradient ? output : filter,
                    bias.value_or(Buffer()), addend.value_or(Buffer())},
          .writes = {getResult()},
          .workspaceBytes = getPaddedBytes(input, inputFeatures, type) +
                            getPaddedBytes(filter, inputFeatures, type) +
                            getPaddedBytes(output, outputFeatures, type),
          .takesChipWorkspace = true};
}

/// Checks that no size is so large that arithmetic on them could overflow.
static Status checkSizes(const ConvolutionCall &call) {
  auto areWithin = [](int64_t least, std::initializer_list<int64_t> sizes) {
    return std::ranges::all_of(sizes, [&](int64_t size) {
      return least <= size && size <= INT32_MAX;
    });
  };
  HLOGPU_TRY(require(!call.axes.empty() && call.axes.size() <= 3,
                     "a convolution needs one to three spatial dimensions"));
  auto isValid = [&](const ConvolutionCall::Axis &axis) {
    return areWithin(1,
                     {axis.input, axis.filter, axis.stride, axis.dilation}) &&
           areWithin(0, {axis.low, axis.high}) && axis.getRoom() >= 0;
  };
  return require(areWithin(1, {call.batch, call.groups, call.inputFeatures,
                               call.outputFeatures}) &&
                     std::ranges::all_of(call.axes, isValid),
                 "a convolution has an impossible size");
}

Status ConvolutionCall::validate() const {
  using enum ElementType;
  HLOGPU_TRY(require(type == F16 || type == BF16 || type == F32 || type == F64,
                     "a convolution needs f16, bf16, f32 or f64"));
  HLOGPU_TRY(checkSizes(*this));
  HLOGPU_TRY(require(kind == Kind::Forward || !(bias || addend || relu),
                     "a gradient has a bias, an addend or a ReLU"));
  HLOGPU_TRY(checkHolds(input, getInputType()));
  HLOGPU_TRY(checkHolds(filter, getFilterType()));
  HLOGPU_TRY(checkHolds(output, getOutputType()));
  if (bias)
    HLOGPU_TRY(checkHolds(*bias, {type, {groups * outputFeatures}}));
  if (addend)
    HLOGPU_TRY(checkHolds(*addend, getOutputType()));

  const Buffer &result = getResult();
  HLOGPU_TRY(require(result.offset % kAlignment == 0,
                     "a convolution's result is not aligned to 16 bytes"));
  CallEffects effects = getEffects();
  for (const Buffer &read : effects.reads) {
    HLOGPU_TRY(require(read.offset % kAlignment == 0,
                       "a convolution's operand is not aligned to 16 bytes"));
    HLOGPU_TRY(require(!overlap(read, result),
                       "a convolution overwrites one of its operands"));
  }
  return {};
}

} // namespace mlir::hlogpu::runtime

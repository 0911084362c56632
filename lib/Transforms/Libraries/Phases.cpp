//===- Phases.cpp - A transposed convolution without its holes ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Convolution.h"
#include "Layer.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::hlogpu;

bool hlogpu::hasPhases(ConvolutionOp op) {
  // A float that is not finite would make NaN of a tap that only pads a phase.
  bool mayPad = getElementType(op).isInteger();
  return hasHoles(op) && op.getBatchGroups() == 1 &&
         op.getDims().getInput().size() < kMaxRank / 2 &&
         llvm::all_of(
             op.getWindow().getDimensions(),
             [&](WindowDimension w) {
               return w.baseDilation == 1 ||
                      (w.windowDilation == 1 && w.stride < w.baseDilation &&
                       (mayPad || w.size % w.baseDilation == 0));
             });
}

/// Returns the kernel of `op` as [groups * phases... * output features,
/// taps..., input features].
static Value splitKernel(ArrayBuilder &builder, ConvolutionOp op) {
  Value kernel = builder.transpose(getKernel(builder, op, /*backwards=*/false),
                                   getSpatialInside(op.getDims().getKernel()));
  int64_t groups = op.getFeatureGroups(), outputs = getShape(kernel).front(),
          inputs = getShape(kernel).back();
  Dims none(getShape(kernel).size(), 0), high = none;
  Dims split = {groups, outputs / groups}, tapDims, phaseDims;
  for (auto [i, w] : llvm::enumerate(op.getWindow().getDimensions())) {
    int64_t taps = llvm::divideCeilSigned(w.size, w.baseDilation);
    high[i + 1] = taps * w.baseDilation - w.size;
    tapDims.push_back(split.size());
    phaseDims.push_back(split.size() + 1);
    split.append({taps, w.baseDilation});
    outputs *= w.baseDilation;
  }
  kernel = builder.reshape(builder.padWithZeros(kernel, none, high, none),
                           join({split, inputs}));
  kernel = builder.transpose(
      builder.create<ReverseOp>(kernel, phaseDims),
      join({0, phaseDims, 1, tapDims, int64_t(split.size())}));
  return builder.reshape(kernel, join({outputs, pick(split, tapDims), inputs}));
}

/// With a base dilation `s`, result `q * s + r + low - (s - 1)` is the sum over
/// `j` of `input[q + j] * kernel[j * s + s - 1 - r]`. So each phase `r` is an
/// output feature of a plain convolution.
ConvolutionOp hlogpu::splitIntoPhases(RewriterBase &rewriter,
                                      ConvolutionOp op) {
  rewriter.setInsertionPoint(op);
  ArrayBuilder builder(rewriter, op.getLoc());
  Value input =
      builder.transpose(op.getLhs(), getSpatialInside(op.getDims().getInput()));
  Value kernel = splitKernel(builder, op);
  Dims order = getSpatialInside(op.getDims().getOutput());
  Dims shape = pick(getShape(op), order);

  SmallVector<WindowDimension> window = op.getWindow().getDimensions();
  int64_t rank = std::ssize(window);
  Dims places, phases, interleaved = shape, interleaving = {0};
  Dims starts(shape.size(), 0), strides(shape.size(), 1);
  for (int64_t dim = 1; dim <= rank; ++dim) {
    WindowDimension &w = window[dim - 1];
    int64_t period = phases.emplace_back(w.baseDilation);
    int64_t &count = places.emplace_back(shape[dim]);
    interleaving.append({dim, rank + 1 + dim});
    if (period == 1)
      continue;
    int64_t first = llvm::divideFloorSigned(period - 1 - w.low, period);
    starts[dim] = period - 1 - w.low - first * period;
    strides[dim] = w.stride;
    count = (starts[dim] + (count - 1) * w.stride) / period + 1;
    interleaved[dim] = count * period;
    int64_t taps = getShape(kernel)[dim];
    w = {.size = taps,
         .low = -first,
         .high = first + count + taps - 1 - getShape(input)[dim]};
  }
  interleaving.append({rank + 1, 2 * rank + 2});

  int64_t groups = op.getFeatureGroups();
  Dims roles = join({0, rank + 1, getOtherDims(rank + 1, 0)});
  auto plain = builder.create<ConvolutionOp>(
      op.getType().clone(join({shape[0], places, getShape(kernel)[0]})), input,
      kernel, ConvDimsAttr::get(op.getContext(), roles, roles, roles),
      WindowAttr::get(op.getContext(), window), /*reversed=*/Dims(), groups,
      /*batch_groups=*/1, op.getPrecision());
  Value result = builder.reshape(
      plain, join({shape[0], places, groups, phases, shape.back() / groups}));
  result =
      builder.reshape(builder.transpose(result, interleaving), interleaved);
  rewriter.replaceOp(
      op, builder.transpose(builder.slice(result, starts, shape, strides),
                            invertPermutationVector(order)));
  return plain;
}

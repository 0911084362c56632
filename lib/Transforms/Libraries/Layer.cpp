//===- Layer.cpp - A convolution as a pass of a layer ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Layer.h"

#include "Libraries.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr size_t kMaxSpatialDims = 3;

/// If the window or the result has this many times the other's positions, it is
/// the image, and the other is the filter.
static constexpr int64_t kImageRatio = 16;

static Dims getSpatialSizes(Value array, ArrayRef<int64_t> roles) {
  return pick(getShape(array), roles.drop_front(2));
}

bool hlogpu::hasHoles(ConvolutionOp op) {
  return llvm::any_of(op.getWindow().getBaseDilations(),
                      [](int64_t dilation) { return dilation > 1; });
}

/// Without groups, either reading is right, and one is much faster.
static bool isFilterGradient(ConvolutionOp op) {
  if (op.getBatchGroups() > 1 || op.getFeatureGroups() > 1)
    return op.getBatchGroups() > 1;
  int64_t taps = llvm::product_of(op.getWindow().getSizes());
  int64_t places =
      llvm::product_of(getSpatialSizes(op, op.getDims().getOutput()));
  if (std::max(taps, places) > kImageRatio * std::min(taps, places))
    return taps > places;
  // Programs store the batch before the features.
  return op.getDims().getInput()[0] > op.getDims().getInput()[1];
}

/// Returns the kernel of `op` from before any `reverse` of its spatial
/// dimensions, and sets `reversed` to those along which that is read backwards.
static Value skipReverse(ConvolutionOp op, Dims &reversed) {
  ArrayRef<int64_t> spatial = op.getDims().getKernel().drop_front(2);
  reversed = pick(spatial, op.getReversed());
  auto reverse = op.getRhs().getDefiningOp<ReverseOp>();
  if (!reverse || !llvm::all_of(reverse.getDimensions(), [&](int64_t dim) {
        return llvm::is_contained(spatial, dim);
      }))
    return op.getRhs();
  for (int64_t dim : reverse.getDimensions()) {
    if (llvm::is_contained(reversed, dim))
      llvm::erase(reversed, dim);
    else
      reversed.push_back(dim);
  }
  return reverse.getOperand();
}

Value hlogpu::getKernel(ArrayBuilder &builder, ConvolutionOp op,
                        bool backwards) {
  Dims reversed;
  Value kernel = skipReverse(op, reversed);
  ArrayRef<int64_t> roles = op.getDims().getKernel();
  if (backwards)
    reversed = getOtherDims(roles.size(), roles.take_front(2), reversed);
  reversed = dropUnitDims(reversed, getShape(kernel));
  llvm::sort(reversed);
  return reversed.empty() ? kernel
                          : builder.create<ReverseOp>(kernel, reversed);
}

static ConvKind getKind(ConvolutionOp op) {
  if (isFilterGradient(op))
    return ConvKind::FilterGradient;
  if (hasHoles(op))
    return ConvKind::InputGradient;
  // As a gradient, it shares the forward pass's copy of the filter.
  Dims reversed;
  ArrayRef<int64_t> shape = getShape(skipReverse(op, reversed));
  int64_t taps = llvm::product_of(op.getWindow().getSizes());
  return taps > 1 && llvm::product_of(pick(shape, reversed)) == taps &&
                 llvm::all_of(op.getWindow().getStrides(),
                              [](int64_t stride) { return stride == 1; })
             ? ConvKind::InputGradient
             : ConvKind::Forward;
}

static int64_t getSpan(const WindowDimension &window) {
  return (window.size - 1) * window.windowDilation;
}

/// Adds a dimension in which `window`, whose high padding is left open, takes
/// `places` on an input of `extent`.
static void addDimension(Layer &layer, WindowDimension window, int64_t extent,
                         int64_t places) {
  int64_t start = std::max<int64_t>(-window.low, 0), size = extent - start;
  window.low += start;
  int64_t least =
      (places - 1) * window.stride + getSpan(window) + 1 - window.low - size;
  int64_t most = least + window.stride - 1;
  // More engines take padding that is the same at both ends.
  window.high = std::max<int64_t>(std::clamp(window.low, least, most), 0);
  layer.window.push_back(window);
  layer.extents.push_back(extent);
  layer.starts.push_back(start);
  layer.sizes.push_back(size + std::min<int64_t>(most, 0));
}

std::optional<Layer> Layer::get(ConvolutionOp op) {
  ConvDimsAttr dims = op.getDims();
  SmallVector<WindowDimension> windows = op.getWindow().getDimensions();
  if (windows.empty() || windows.size() > kMaxSpatialDims ||
      getNumElements(op.getLhs()) == 0 || getNumElements(op.getRhs()) == 0 ||
      getNumElements(op) == 0)
    return std::nullopt;

  Layer layer;
  layer.kind = getKind(op);
  layer.groups = op.getFeatureGroups() * op.getBatchGroups();
  bool isFilter = layer.kind == ConvKind::FilterGradient;
  layer.isSwapped = isFilter && hasHoles(op);
  ArrayRef<int64_t> kernel = getShape(op.getRhs());
  layer.inputFeatures = isFilter ? getShape(op)[dims.getOutput()[0]]
                                 : kernel[dims.getKernel()[1]];
  layer.outputFeatures = kernel[dims.getKernel()[0]] / layer.groups;
  if (layer.isSwapped || layer.kind == ConvKind::InputGradient)
    std::swap(layer.inputFeatures, layer.outputFeatures);

  for (auto [w, lhs, result] :
       llvm::zip_equal(windows, getSpatialSizes(op.getLhs(), dims.getInput()),
                       getSpatialSizes(op, dims.getOutput()))) {
    if (layer.kind == ConvKind::Forward) {
      addDimension(layer, w, lhs, result);
    } else if (!isFilter) {
      // A stride of the op's own is a slice of this result.
      int64_t extent = (lhs - 1) * w.baseDilation + 1 + w.low + w.high;
      addDimension(layer,
                   {.size = w.size,
                    .stride = w.baseDilation,
                    .low = getSpan(w) - w.low,
                    .windowDilation = w.windowDilation},
                   extent - getSpan(w), lhs);
    } else if (!layer.isSwapped) {
      addDimension(layer,
                   {.size = result,
                    .stride = w.windowDilation,
                    .low = w.low,
                    .windowDilation = w.stride},
                   lhs, w.size);
    } else if (w.windowDilation == 1) {
      addDimension(layer,
                   {.size = result,
                    .stride = w.baseDilation,
                    .low = (result - 1) * w.stride - w.low,
                    .windowDilation = w.stride},
                   w.size, lhs);
    } else {
      return std::nullopt;
    }
  }
  if (*llvm::min_element(layer.sizes) <= 0)
    return std::nullopt;
  return layer;
}

bool Layer::isPointwise() const {
  return groups == 1 && sizes == extents && !isSwapped &&
         llvm::all_of(window, [](const WindowDimension &dimension) {
           return dimension == WindowDimension();
         });
}

Dims hlogpu::getSpatialInside(ArrayRef<int64_t> roles, bool swapsRoles) {
  return join({roles[swapsRoles], roles.drop_front(2), roles[!swapsRoles]});
}

ConvolutionOp hlogpu::moveFeaturesLast(RewriterBase &rewriter, ConvolutionOp op,
                                       const Layer &layer) {
  rewriter.setInsertionPoint(op);
  ArrayBuilder builder(rewriter, op.getLoc());
  ConvDimsAttr dims = op.getDims();
  bool isFilter = layer.kind == ConvKind::FilterGradient;
  Dims same = getAllDims(dims.getInput().size());
  Dims lhs = getSpatialInside(dims.getInput(), isFilter);
  Dims rhs = isFilter ? getSpatialInside(dims.getKernel(), true) : same;
  Dims result = isFilter ? same : getSpatialInside(dims.getOutput());
  if (lhs == same && rhs == same && result == same)
    return op;

  Value operands[] = {builder.transpose(op.getLhs(), lhs),
                      builder.transpose(op.getRhs(), rhs)};
  auto moved = cast<ConvolutionOp>(rewriter.clone(*op));
  moved->setOperands(operands);
  moved.setDimsAttr(ConvDimsAttr::get(op.getContext(),
                                      getPositions(dims.getInput(), lhs),
                                      getPositions(dims.getKernel(), rhs),
                                      getPositions(dims.getOutput(), result)));
  moved.getResult().setType(op.getType().clone(pick(getShape(op), result)));
  rewriter.replaceOp(op,
                     builder.transpose(moved, invertPermutationVector(result)));
  return moved;
}

/// Returns the part of `input` that the layer's windows meet.
static Value crop(ArrayBuilder &builder, Value input, const Layer &layer) {
  ArrayRef<int64_t> shape = getShape(input);
  return builder.slice(input, join({0, layer.starts, 0}),
                       join({shape.front(), layer.sizes, shape.back()}));
}

/// Swaps the input features and the output features of each group of `filter`.
static Value swapFeatures(ArrayBuilder &builder, Value filter, int64_t groups) {
  Dims shape(getShape(filter)), order = getAllDims(shape.size());
  if (groups > 1) {
    shape.front() /= groups;
    filter = builder.reshape(filter, join({groups, shape}));
    order.push_back(order.size());
  }
  std::swap(order[groups > 1], order.back());
  std::swap(shape.front(), shape.back());
  shape.front() *= groups;
  return builder.reshape(builder.transpose(filter, order), shape);
}

/// Replaces `op` with `value`, whose dimensions are the op's in `order`.
static void replaceInOrder(RewriterBase &rewriter, ConvolutionOp op,
                           Value value, ArrayRef<int64_t> order) {
  ArrayBuilder builder(rewriter, op.getLoc());
  value = builder.convert(value, getElementType(op));
  rewriter.replaceOp(op,
                     builder.transpose(value, invertPermutationVector(order)));
}

void hlogpu::replaceFilterGradient(RewriterBase &rewriter, ConvolutionOp op,
                                   const Layer &layer,
                                   function_ref<Value(Value, Value)> build) {
  rewriter.setInsertionPoint(op);
  ArrayBuilder builder(rewriter, op.getLoc());
  ConvDimsAttr dims = op.getDims();
  Value input =
      builder.transpose(op.getLhs(), getSpatialInside(dims.getInput(), true));
  Value output = builder.transpose(getKernel(builder, op, /*backwards=*/false),
                                   getSpatialInside(dims.getKernel(), true));
  if (layer.isSwapped)
    std::swap(input, output);
  Value filter = build(crop(builder, input, layer), output);
  if (layer.isSwapped)
    filter =
        builder.create<ReverseOp>(swapFeatures(builder, filter, layer.groups),
                                  getOtherDims(layer.window.size() + 1, 0));
  replaceInOrder(rewriter, op, filter,
                 getSpatialInside(dims.getOutput(), true));
}

void hlogpu::convertToConv(RewriterBase &rewriter, ConvolutionOp op,
                           const Layer &layer) {
  rewriter.setInsertionPoint(op);
  ArrayBuilder builder(rewriter, op.getLoc());
  MatmulTypes types = *getMatmulTypes(op);
  // TF32 holds all values of the 16-bit types.
  Precision precision =
      types.operands == types.result ? op.getPrecision() : Precision::Default;
  auto call = [&](Value lhs, Value rhs, ArrayRef<int64_t> shape) -> Value {
    lhs = builder.convert(lhs, types.result);
    rhs = builder.convert(rhs, types.result);
    return builder.create<ConvOp>(
        RankedTensorType::get(shape, types.result), layer.kind, lhs, rhs,
        /*bias=*/Value(), /*addend=*/Value(),
        WindowAttr::get(op.getContext(), layer.window), layer.groups,
        /*relu=*/false, precision);
  };
  ConvDimsAttr dims = op.getDims();
  if (layer.kind == ConvKind::FilterGradient)
    return replaceFilterGradient(rewriter, op, layer, [&](Value x, Value dy) {
      return call(
          x, dy,
          join({layer.groups * layer.outputFeatures,
                getSpatialSizes(op, dims.getOutput()), layer.inputFeatures}));
    });

  bool isForward = layer.kind == ConvKind::Forward;
  Value lhs = builder.transpose(op.getLhs(), getSpatialInside(dims.getInput()));
  Value filter = builder.transpose(getKernel(builder, op, !isForward),
                                   getSpatialInside(dims.getKernel()));
  Dims order = getSpatialInside(dims.getOutput());
  Dims shape = pick(getShape(op), order);
  if (isForward)
    return replaceInOrder(
        rewriter, op, call(crop(builder, lhs, layer), filter, shape), order);

  Value gradient = call(lhs, swapFeatures(builder, filter, layer.groups),
                        join({shape.front(), layer.sizes, shape.back()}));
  Dims none(shape.size(), 0), high = none, strides(shape.size(), 1);
  for (auto [i, window] : llvm::enumerate(op.getWindow().getDimensions())) {
    high[i + 1] = layer.extents[i] - layer.starts[i] - layer.sizes[i];
    strides[i + 1] = window.stride;
  }
  gradient =
      builder.padWithZeros(gradient, join({0, layer.starts, 0}), high, none);
  replaceInOrder(rewriter, op, builder.slice(gradient, none, shape, strides),
                 order);
}

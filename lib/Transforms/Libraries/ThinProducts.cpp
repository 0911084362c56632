//===- ThinProducts.cpp - Products that are reductions --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Convolution.h"
#include "HloGpu/Dialect/ArrayBuilder.h"
#include "Libraries.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// A product with a vector is a reduction from this length on. Below it, one
/// thread's loop does as well.
static constexpr int64_t kMinVectorLength = 32;

/// A product of matrices is a reduction if it has at most this many results,
static constexpr int64_t kMaxFewResults = 16;
/// and each sums this many terms.
static constexpr int64_t kMinLongContraction = 1024;

/// One reduction keeps at most this many sums of an element's products.
static constexpr int64_t kMaxSharedSums = 8;

static bool isThin(const ProductSizes &shape) {
  double terms = shape.getMultiplyAdds();
  if (terms == 0 || terms > kMaxElements)
    return false;
  if (shape.m == 1 || shape.n == 1)
    return shape.k >= kMinVectorLength;
  return shape.m * shape.n <= kMaxFewResults && shape.k >= kMinLongContraction;
}

/// Returns whether `value` is widened from bytes, perhaps with a scale and an
/// offset.
static bool isDequantized(Value value, int depth = 3) {
  Operation *op = value.getDefiningOp();
  if (depth == 0 || !op || !op->hasTrait<Pointwise>())
    return false;
  return llvm::any_of(op->getOperands(), [&](Value operand) {
    return (isa<ConvertOp>(op) && getByteWidth(getElementType(operand)) == 1) ||
           isDequantized(operand, depth - 1);
  });
}

/// Returns whether other dimensions lie between the batch dimensions.
static bool hasScatteredBatch(const DotOperand &operand) {
  ArrayRef<int64_t> shape = getShape(operand.value);
  Dims batch = dropUnitDims(operand.batch, shape);
  if (batch.empty())
    return false;
  int64_t first = *llvm::min_element(batch), last = *llvm::max_element(batch);
  return llvm::product_of(shape.slice(first, last - first + 1)) !=
         llvm::product_of(operand.getSizes(batch));
}

/// Returns whether a few rows meet a matrix that the library could read only
/// from a copy, which would cost more than the whole product.
static bool isCheaperThanCopy(const DotShape &dot, const DotOperand &large) {
  double terms = dot.getMultiplyAdds();
  return terms > 0 && terms <= kMaxElements &&
         std::min(dot.m, dot.n) <= kMaxSharedSums &&
         std::min(std::max(dot.m, dot.n), dot.k) >= kMinVectorLength &&
         (hasScatteredBatch(large) || isDequantized(large.value));
}

ValueRange hlogpu::buildSums(ArrayBuilder &builder, ValueRange terms,
                             ArrayRef<int64_t> dims) {
  Value zero = builder.splat(getTensorType(terms.front()).clone(Dims()), 0);
  return builder.reduce(terms, SmallVector<Value>(terms.size(), zero), dims,
                        [&](ValueRange a, ValueRange b) {
                          SmallVector<Value> sums;
                          for (auto [x, y] : llvm::zip_equal(a, b))
                            sums.push_back(builder.create<AddOp>(x, y));
                          return sums;
                        });
}

/// Sums `terms` over `dims`, with a result for each index of the first `rank`
/// dimensions. One thread then has all the terms that share a factor.
static Value buildSharedSums(ArrayBuilder &builder, Value terms, int64_t rank,
                             ArrayRef<int64_t> dims) {
  ArrayRef<int64_t> shape = getShape(terms);
  Dims unit(rank, 1), sizes = join({unit, shape.drop_front(rank)});
  Dims strides = getStrides(shape.take_front(rank));
  SmallVector<Value> rows;
  for (int64_t row : llvm::seq(llvm::product_of(shape.take_front(rank)))) {
    Dims starts(shape.size(), 0);
    for (int64_t dim : llvm::seq(rank))
      starts[dim] = row / strides[dim] % shape[dim];
    rows.push_back(builder.slice(terms, starts, sizes));
  }
  return builder.reshape(builder.concatenate(buildSums(builder, rows, dims), 0),
                         pick(shape, getOtherDims(shape.size(), dims)));
}

bool hlogpu::isThinProduct(Operation *product) {
  if (auto convolution = dyn_cast<ConvolutionOp>(product)) {
    // A thread can sum a short window alone.
    ProductSizes sizes = getProductSizes(convolution);
    return isThin(sizes) && sizes.k >= kMinLongContraction;
  }
  DotShape dot(cast<DotOp>(product));
  return isThin(dot) ||
         isCheaperThanCopy(dot, dot.m >= dot.n ? dot.lhs : dot.rhs);
}

static void convertDot(RewriterBase &rewriter, DotOp op) {
  DotShape dot(op);
  bool isLhsLarger = dot.m >= dot.n;
  const DotOperand &large = isLhsLarger ? dot.lhs : dot.rhs;
  const DotOperand &small = isLhsLarger ? dot.rhs : dot.lhs;

  // The terms are laid out like the larger operand, so that it is read in
  // order, after the dimensions that only the smaller has.
  Dims shape = join({small.getSizes(small.free), getShape(large.value)});
  Dims ownDims = getAllDims(small.free.size());
  Dims largeDims = getOtherDims(shape.size(), ownDims);
  Dims batchDims = pick(largeDims, large.batch);
  Dims summedDims = pick(largeDims, large.contracting);
  Dims smallDims = pick(join({batchDims, summedDims, ownDims}),
                        invertPermutationVector(join(
                            {small.batch, small.contracting, small.free})));

  ArrayBuilder builder(rewriter, op.getLoc());
  Type type = getSumType(getElementType(op));
  Value x =
      builder.broadcast(builder.convert(large.value, type), shape, largeDims);
  Value y =
      builder.broadcast(builder.convert(small.value, type), shape, smallDims);
  Value terms = builder.create<MultiplyOp>(x, y);
  llvm::sort(summedDims);
  Value sums =
      isThin(dot) || ownDims.empty()
          ? buildSums(builder, terms, summedDims).front()
          : buildSharedSums(builder, terms, ownDims.size(), summedDims);

  Dims freeDims = pick(largeDims, large.free);
  Dims order = isLhsLarger ? join({batchDims, freeDims, ownDims})
                           : join({batchDims, ownDims, freeDims});
  sums = builder.transpose(
      sums, getPositions(order, getOtherDims(shape.size(), summedDims)));
  remark::passed(op.getLoc(), getLibraryRemarkOptions("ThinDot"))
      << remark::add("a {0} x {1} product over {2} terms became a reduction",
                     dot.m, dot.n, dot.k);
  rewriter.replaceOp(op, builder.convert(sums, getElementType(op)));
}

void hlogpu::convertToReduction(RewriterBase &rewriter, Operation *product) {
  // The patches never reach memory, as they fuse into the reduction.
  if (auto convolution = dyn_cast<ConvolutionOp>(product))
    product = convertToDots(rewriter, convolution, /*numParts=*/1).front();
  rewriter.setInsertionPoint(product);
  convertDot(rewriter, cast<DotOp>(product));
}

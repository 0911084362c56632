//===- MatmulPlan.cpp - Lays a dot's arrays out as matrices ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The dimensions of an axis may be merged in any order, as long as all arrays
// agree. An array is used in place if that order is its own. Each axis has at
// most three candidate orders, so all combinations are tried.
//
//===----------------------------------------------------------------------===//

#include "MatmulPlan.h"

#include "HloGpu/Dialect/Matchers.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// What padding costs within a kernel that runs anyway, beside a copy.
static constexpr double kFusedCopyShare = 0.25;

/// The library's kernels count in 32 bits.
static constexpr int64_t kMaxStride = std::numeric_limits<int32_t>::max();

static int64_t getSize(const MatrixPlan &matrix, Axis axis) {
  return llvm::product_of(pick(matrix.view.shape, matrix.dims[axis]));
}

static bool hasBytes(const MatrixPlan &matrix) {
  return getByteWidth(getElementType(matrix.value)) == 1;
}

/// Returns the smallest step that an index along `axis` takes in memory.
static int64_t getFinestStride(const MatrixPlan &matrix, Axis axis) {
  int64_t finest = std::numeric_limits<int64_t>::max();
  for (int64_t dim : dropUnitDims(matrix.dims[axis], matrix.view.shape))
    if (matrix.view.strides[dim] != 0)
      finest = std::min(finest, matrix.view.strides[dim]);
  return finest;
}

/// A copy keeps the minor axis of its source. So it needs no tiles, and is the
/// same for all the products that use the source, whichever axis they sum.
static void orient(MatrixPlan &matrix) {
  if (getFinestStride(matrix, matrix.major) <
      getFinestStride(matrix, matrix.minor))
    std::swap(matrix.major, matrix.minor);
}

static bool fitsInPlace(const MatrixPlan &matrix) {
  const StridedView &view = matrix.view;
  std::optional<int64_t> major =
      view.getMergedStride(matrix.dims[matrix.major]);
  return view.getMergedStride(matrix.dims[kBatch]) &&
         view.getMergedStride(matrix.dims[matrix.minor]) == 1 && major &&
         *major >= getSize(matrix, matrix.minor) && *major <= kMaxStride;
}

/// Returns the positions of the dimensions of `axis`, by falling stride.
static Dims getMemoryOrder(const MatrixPlan &matrix, Axis axis) {
  Dims strides = pick(matrix.view.strides, matrix.dims[axis]);
  Dims order = getAllDims(strides.size());
  llvm::stable_sort(
      order, [&](int64_t a, int64_t b) { return strides[a] > strides[b]; });
  return order;
}

static int64_t countCopiedBytes(MatmulPlan &plan) {
  int64_t bytes = 0;
  for (MatrixPlan *matrix : plan.getMatrices())
    if (!matrix->isInPlace)
      bytes += getByteSize(matrix->value);
  return bytes;
}

/// Returns the best plan that orders the axes from `axis` on.
static MatmulPlan chooseOrders(MatmulPlan plan, int axis) {
  if (axis == kNumAxes) {
    for (MatrixPlan *matrix : plan.getMatrices())
      matrix->isInPlace = fitsInPlace(*matrix);
    return plan;
  }
  SmallVector<Dims, 3> tried;
  std::optional<MatmulPlan> best;
  for (MatrixPlan *model : plan.getMatrices()) {
    Dims order = getMemoryOrder(*model, Axis(axis));
    bool hasAxis =
        axis == kBatch || axis == model->major || axis == model->minor;
    if (!hasAxis || llvm::is_contained(tried, order))
      continue;
    tried.push_back(order);
    MatmulPlan candidate = plan;
    for (MatrixPlan *matrix : candidate.getMatrices())
      if (!matrix->dims[axis].empty())
        matrix->dims[axis] = pick(matrix->dims[axis], order);
    candidate = chooseOrders(std::move(candidate), axis + 1);
    if (!best || countCopiedBytes(candidate) < countCopiedBytes(*best))
      best = std::move(candidate);
  }
  return std::move(*best);
}

static MatrixPlan describe(const DotOperand &operand, Axis free) {
  MatrixPlan matrix{
      operand.value, StridedView::ofOperand(operand.value), {}, free, kK};
  matrix.dims[kBatch] = operand.batch;
  matrix.dims[free] = operand.free;
  matrix.dims[kK] = operand.contracting;
  if (!hasBytes(matrix))
    orient(matrix);
  return matrix;
}

static MatrixPlan describeResult(DotOp op, const DotShape &dot) {
  MatrixPlan matrix{op, StridedView::ofResult(op), {}, kM, kN};
  Dims all = getAllDims(getShape(op).size());
  ArrayRef<int64_t> dims = all;
  matrix.dims[kBatch].assign(dims.take_front(dot.lhs.batch.size()));
  matrix.dims[kM].assign(dims.slice(dot.lhs.batch.size(), dot.lhs.free.size()));
  matrix.dims[kN].assign(dims.take_back(dot.rhs.free.size()));
  orient(matrix);
  return matrix;
}

MatmulPlan hlogpu::planMatmul(DotOp op) {
  DotShape dot(op);
  std::array<int64_t, kNumAxes> sizes = {dot.batch, dot.m, dot.n, dot.k};
  return chooseOrders({describe(dot.lhs, kM), describe(dot.rhs, kN),
                       describeResult(op, dot), sizes, sizes},
                      kBatch);
}

std::array<int64_t, kNumAxes>
MatmulPlan::getStrides(const MatrixPlan &matrix) const {
  std::array<int64_t, kNumAxes> strides = {};
  if (matrix.isInPlace) {
    for (Axis axis : {kBatch, matrix.major, matrix.minor})
      strides[axis] = *matrix.view.getMergedStride(matrix.dims[axis]);
    return strides;
  }
  strides[matrix.minor] = 1;
  strides[matrix.major] = paddedSizes[matrix.minor];
  if (sizes[kBatch] > 1)
    strides[kBatch] = paddedSizes[matrix.major] * paddedSizes[matrix.minor];
  return strides;
}

static int64_t getAlignedElements(const MatrixPlan &matrix) {
  return kRowAlignment / getByteWidth(getElementType(matrix.value));
}

/// Returns what it costs to pad `matrix`, in elements that are copied.
static double getPaddingCost(const MatrixPlan &matrix, bool isResult) {
  Value source = matrix.view.source;
  Operation *producer = source.getDefiningOp();
  bool fuses =
      !matrix.isInPlace || (isResult ? hasOnlyFusingUsers(source)
                                     : producer && isElementwise(producer));
  return double(getNumElements(matrix.value)) * (fuses ? kFusedCopyShare : 1);
}

bool hlogpu::alignRows(MatmulPlan &plan, int64_t minReuse) {
  MatmulPlan aligned = plan;
  for (MatrixPlan *matrix : aligned.getMatrices()) {
    int64_t &size = aligned.paddedSizes[matrix->minor];
    size = llvm::alignTo(size, getAlignedElements(*matrix));
  }
  double copiedElements = 0;
  for (MatrixPlan *matrix : aligned.getMatrices()) {
    auto isPadded = [&](Axis axis) {
      return aligned.paddedSizes[axis] != aligned.sizes[axis];
    };
    auto isAligned = [&](int64_t elements) {
      return elements % getAlignedElements(*matrix) == 0;
    };
    std::array<int64_t, kNumAxes> strides = aligned.getStrides(*matrix);
    if (isPadded(matrix->major) || isPadded(matrix->minor) ||
        !isAligned(strides[kBatch]) || !isAligned(strides[matrix->major]) ||
        (matrix->isInPlace && !isAligned(matrix->view.offset))) {
      copiedElements += getPaddingCost(*matrix, matrix == &aligned.result);
      matrix->isInPlace = false;
    }
  }
  if (!hasBytes(plan.lhs) &&
      llvm::product_of(plan.sizes, 1.0) < double(minReuse) * copiedElements)
    return false;
  plan = std::move(aligned);
  return true;
}

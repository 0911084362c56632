//===- Fourier.cpp - Transforms as cuFFT computes them --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Transforms/Legalize/Patterns.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns `terms` with the sign of each frequency turned, along the last
/// `rank` dimensions.
static Value mirror(ArrayBuilder &builder, Value terms, int64_t rank) {
  ArrayRef<int64_t> shape = getShape(terms);
  for (int64_t dim : llvm::seq<int64_t>(shape.size() - rank, shape.size())) {
    if (shape[dim] <= 2)
      continue;
    Value rest = builder.create<ReverseOp>(
        builder.sliceAlong(terms, dim, 1, shape[dim] - 1), Dims{dim});
    terms =
        builder.concatenate({builder.sliceAlong(terms, dim, 0, 1), rest}, dim);
  }
  return terms;
}

/// Returns the spectrum of the real part of the array whose spectrum is
/// `terms`, along the last `rank` dimensions.
static Value getHermitianPart(ArrayBuilder &builder, Value terms,
                              int64_t rank) {
  Value real = builder.create<RealOp>(terms);
  if (rank == 0)
    return builder.create<ComplexOp>(real, builder.splatLike(real, 0));
  Value half = builder.splatLike(real, 0.5);
  Value imaginary = builder.create<ImagOp>(terms);
  real = builder.create<MultiplyOp>(real, half);
  imaginary = builder.create<MultiplyOp>(imaginary, half);
  real = builder.create<AddOp>(real, mirror(builder, real, rank));
  imaginary =
      builder.create<SubtractOp>(imaginary, mirror(builder, imaginary, rank));
  return builder.create<ComplexOp>(real, imaginary);
}

/// Half a spectrum leaves out the conjugate of each term, but not in its first
/// column and, for an even length, its last. An `irfft` ignores where those
/// terms disagree, while cuFFT's result is then undefined.
static Value makeHermitian(ArrayBuilder &builder, Value spectrum,
                           ArrayRef<int64_t> lengths) {
  if (getNumElements(spectrum) == 0 || lengths.back() == 0)
    return spectrum;
  ArrayRef<int64_t> shape = getShape(spectrum);
  int64_t minor = shape.size() - 1;
  Value columns =
      builder.iota(shape, builder.getIndexType(shape.back()), minor);
  Dims edges = {0};
  if (lengths.back() % 2 == 0)
    edges.push_back(shape.back() - 1);
  Value result = spectrum;
  for (int64_t edge : edges) {
    Value terms = getHermitianPart(
        builder, builder.extract(spectrum, minor, edge), lengths.size() - 1);
    result = builder.select(builder.compare(Direction::EQ, columns,
                                            builder.bitsLike(columns, edge)),
                            builder.broadcast(terms, shape, getAllDims(minor)),
                            result);
  }
  return result;
}

static LogicalResult expandInverseFft(FftOp op, PatternRewriter &rewriter) {
  if (op.getUnscaled() ||
      !llvm::is_contained({FftKind::IFFT, FftKind::IRFFT}, op.getKind()))
    return failure();
  ArrayBuilder builder(rewriter, op.getLoc());
  Value spectrum = op.getOperand();
  if (op.getKind() == FftKind::IRFFT)
    spectrum = makeHermitian(builder, spectrum, op.getLengths());
  Value sums = builder.create<FftOp>(op.getKind(), spectrum, op.getLengths(),
                                     /*unscaled=*/true);
  double factor = 1.0 / double(llvm::product_of(op.getLengths()));
  auto scale = [&](Value part) -> Value {
    return builder.create<MultiplyOp>(part, builder.splatLike(part, factor));
  };
  if (op.getKind() == FftKind::IRFFT) {
    rewriter.replaceOp(op, scale(sums));
    return success();
  }
  // A complex multiplication would mix an infinite part into the other.
  Value real = scale(builder.create<RealOp>(sums));
  Value imaginary = scale(builder.create<ImagOp>(sums));
  rewriter.replaceOpWithNewOp<ComplexOp>(op, real, imaginary);
  return success();
}

void hlogpu::populateFourierExpansionPatterns(RewritePatternSet &patterns) {
  patterns.add(expandInverseFft);
}

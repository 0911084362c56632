//===- UseLibraries.cpp - The driver of hlogpu-use-libraries --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Transforms/Libraries/Passes.h"
#include "HloGpu/Transforms/Utils/Convolution.h"
#include "Libraries.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_USELIBRARIESPASS
#include "HloGpu/Transforms/Libraries/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Shorter sums are bound by writing their results, and had better fuse.
static constexpr int64_t kMinContraction = 5;

/// With fewer output features in a group, patches cost more than they save.
static constexpr int64_t kMinGroupFeatures = 4;

/// Each part of a convolution adds ops and launches.
static constexpr int64_t kMaxConvolutionParts = 64;

namespace {

struct UseLibrariesPass : hlogpu::impl::UseLibrariesPassBase<UseLibrariesPass> {
  using Base::Base;

  void runOnOperation() override;

private:
  /// Returns why the product `op` stays out of the library, if it does.
  StringRef findObstacle(Operation *op, const ProductSizes &sizes) const;
  void convertConvolution(RewriterBase &rewriter, ConvolutionOp op) const;
  void convertDots(RewriterBase &rewriter, Block &block) const;
};

} // namespace

static void reportObstacle(Operation *op, StringRef obstacle) {
  remark::missed(op->getLoc(), getLibraryRemarkOptions("Matmul"))
      << remark::reason("{0}", obstacle);
}

StringRef UseLibrariesPass::findObstacle(Operation *op,
                                         const ProductSizes &sizes) const {
  if (sizes.getMultiplyAdds() < std::max<double>(minMultiplyAdds, 1))
    return "the product is small";
  if (sizes.m == 1 || sizes.n == 1 || sizes.k < kMinContraction)
    return "the product is bound by memory";
  // The margin leaves room for padding.
  if (!llvm::isInt<31>(std::max({sizes.batch, sizes.m, sizes.n, sizes.k})))
    return "a dimension is too long for the library";
  if (!getMatmulTypes(op))
    return "the library lacks the element type";
  return "";
}

void UseLibrariesPass::convertConvolution(RewriterBase &rewriter,
                                          ConvolutionOp op) const {
  ProductSizes sizes = getProductSizes(op);
  if (StringRef obstacle = findObstacle(op, sizes); !obstacle.empty())
    return reportObstacle(op, obstacle);
  if (sizes.n < kMinGroupFeatures)
    return reportObstacle(op, "a group has few output features");

  int64_t batch = getShape(op)[op.getDims().getOutput().front()];
  double exampleBytes = sizes.getMultiplyAdds() / double(sizes.n * batch) *
                        double(getByteWidth(getElementType(op.getLhs())));
  auto examples = int64_t(double(maxPatchBytes) / exampleBytes);
  if (examples < 1 ||
      llvm::divideCeilSigned(batch, examples) > kMaxConvolutionParts)
    return reportObstacle(op, "the patches would take too much memory");
  convertToDots(rewriter, op, llvm::divideCeilSigned(batch, examples));
}

void UseLibrariesPass::convertDots(RewriterBase &rewriter, Block &block) const {
  SmallVector<DotOp> dots;
  for (DotOp dot : llvm::to_vector(block.getOps<DotOp>())) {
    if (DotShape(dot).getMultiplyAdds() >= std::max<double>(minMultiplyAdds, 1))
      dot = convertToFloatProduct(rewriter, dot);
    StringRef obstacle = findObstacle(dot, DotShape(dot));
    if (obstacle.empty())
      dots.push_back(dot);
    else
      reportObstacle(dot, obstacle);
  }
  for (DotOp dot : mergeProducts(rewriter, dots))
    convertToMatmul(rewriter, dot, minPaddedReuse);
}

/// Ops with regions stay, since their blocks may be yet to visit.
static void eraseDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (op.getNumRegions() == 0 && isOpTriviallyDead(&op))
      op.erase();
}

void UseLibrariesPass::runOnOperation() {
  IRRewriter rewriter(&getContext());
  for (Block *block : getStepBlocks(getOperation())) {
    for (auto op : llvm::to_vector(block->getOps<ConvolutionOp>()))
      convertConvolution(rewriter, op);
    convertDots(rewriter, *block);
    // Views that are now read in place must not count as users.
    eraseDeadOps(*block);
    for (AddOp op : llvm::to_vector(block->getOps<AddOp>()))
      foldIntoMatmul(rewriter, op);
    eraseDeadOps(*block);
  }
}

//===- Scans.cpp - Cumulative windows -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// HLO writes a cumulative sum as a window as long as the array, padded on one
// side. Taken literally, that is quadratic work.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Transforms/Legalize/Patterns.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Up to this length, the literal form is cheap, and fuses with its users.
static constexpr int64_t kMaxDirectLength = 16;

static LogicalResult convertToScan(ReduceWindowOp op,
                                   PatternRewriter &rewriter) {
  if (isa<FusionOp>(op->getParentOp()))
    return rewriter.notifyMatchFailure(op, "the op is already in a fusion");
  SmallVector<WindowDimension> window = op.getWindow().getDimensions();
  auto slides = [](WindowDimension dim) { return dim != WindowDimension(); };
  if (llvm::count_if(window, slides) != 1)
    return failure();
  int64_t dim = llvm::find_if(window, slides) - window.begin();
  int64_t size = window[dim].size, length = getShape(op.getOperand(0))[dim];
  bool isForward =
      window[dim] == WindowDimension{.size = size, .low = size - 1};
  bool isReverse =
      window[dim] == WindowDimension{.size = size, .high = size - 1};
  if (size < length || !(isForward || isReverse))
    return rewriter.notifyMatchFailure(op, "the window is not cumulative");
  if (size <= kMaxDirectLength)
    return rewriter.notifyMatchFailure(op, "the window is short");

  auto scan = ScanOp::create(rewriter, op.getLoc(), op.getInputs(),
                             op.getInits(), dim, isReverse);
  scan.getBody().takeBody(op.getBody());
  rewriter.replaceOp(op, scan);
  return success();
}

void hlogpu::populateScanExpansionPatterns(RewritePatternSet &patterns) {
  patterns.add(convertToScan);
}

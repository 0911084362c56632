//===- Layouts.cpp - Gives custom calls their layouts ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Transforms/Legalize/Patterns.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// The function still sees each array's logical shape, so the transposed array
/// is reshaped to that.
static LogicalResult applyLayouts(CustomCallOp op, PatternRewriter &rewriter) {
  if (op.getLayouts().empty())
    return failure();
  SmallVector<Dims> orders;
  for (ArrayRef<int64_t> layout : op.getArrayLayouts())
    orders.emplace_back(llvm::reverse(layout));

  ArrayBuilder builder(rewriter, op.getLoc());
  SmallVector<Value> arrays;
  for (auto [input, order] : llvm::zip(op.getInputs(), orders))
    arrays.push_back(
        builder.reshape(builder.transpose(input, order), getShape(input)));
  auto plain = cast<CustomCallOp>(rewriter.clone(*op));
  plain.getInputsMutable().assign(arrays);
  plain.setLayouts({});

  SmallVector<Value> results;
  for (auto [result, order] : llvm::zip_equal(
           plain.getResults(), ArrayRef(orders).drop_front(arrays.size())))
    results.push_back(builder.transpose(
        builder.reshape(result, pick(getShape(result), order)),
        invertPermutationVector(order)));
  rewriter.replaceOp(op, results);
  return success();
}

void hlogpu::populateLayoutExpansionPatterns(RewritePatternSet &patterns) {
  patterns.add(applyLayouts);
}

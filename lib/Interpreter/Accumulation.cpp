//===- Accumulation.cpp - Runs a reducer over arrays ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Accumulation.h"

#include "HloGpu/Dialect/Program.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::interpreter;

LogicalResult
interpreter::accumulate(Region &reducer, Evaluator &evaluator,
                        ArrayRef<Tensor> inputs, ArrayRef<Tensor> totals,
                        SumPrecision precision,
                        function_ref<void(const Accumulation &)> walk) {
  SmallVector<std::pair<unsigned, Tensor>> sums;
  for (auto [number, total] : llvm::enumerate(totals)) {
    Operation *combiner = getCombiner(reducer, number);
    if (!isa_and_present<AddOp, MultiplyOp>(combiner) ||
        total.getFormat().isIntegral())
      continue;
    const Format &wide =
        precision == SumPrecision::Double
            ? getWidestFormat(total.getFormat())
            : Format::get(getSumType(getElementType(combiner->getResult(0))));
    FailureOr<Tensor> input = inputs[number].convert(reducer.getLoc(), wide);
    FailureOr<Tensor> sum =
        Tensor::allocate(reducer.getLoc(), wide, total.getShape());
    if (failed(input) || failed(sum))
      return failure();
    sum->assign(total);
    ScalarFunction body(combiner->getName().getStringRef(), wide);
    walk({body, *input, *sum});
    sums.emplace_back(number, std::move(*sum));
  }

  if (sums.size() < totals.size()) {
    ScalarFunction body(reducer, evaluator);
    walk({body, inputs, totals});
    if (failed(body.getStatus()))
      return failure();
  }
  for (const auto &[number, sum] : sums)
    totals[number].assign(sum);
  return success();
}

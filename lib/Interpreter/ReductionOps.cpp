//===- ReductionOps.cpp - Ops that combine elements -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Accumulation.h"
#include "Window.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::interpreter;

/// Runs `walk` on the operands and results of a reduce, reduce_window or scan.
static LogicalResult
runReduction(Region &region, const Evaluation &e,
             function_ref<void(const Accumulation &)> walk) {
  size_t count = e.results.size();
  for (size_t i = 0; i < count; ++i)
    e.result(i).fill(e.operand(count + i).at(0));
  return accumulate(region, e.evaluator, e.operands.take_front(count),
                    e.results, SumPrecision::Double, walk);
}

static LogicalResult evaluateReduce(ReduceOp op, const Evaluation &e) {
  ArrayRef<int64_t> shape = e.operand().getShape();
  Indices kept = getOtherDimensions(shape.size(), op.getDimensions());
  Indices reduced = getOtherDimensions(shape.size(), kept);
  View view = View::of(shape);
  std::vector<int64_t> starts = view.select(kept).enumerate(pick(shape, kept));
  std::vector<int64_t> offsets =
      view.select(reduced).enumerate(pick(shape, reduced));
  return runReduction(op.getBody(), e, [&](const Accumulation &r) {
    int64_t position = 0;
    for (int64_t start : ArrayRef(starts)) {
      for (int64_t offset : ArrayRef(offsets))
        r.body.combine(r.totals, position, r.inputs, start + offset);
      ++position;
    }
  });
}

/// Calls `visit` with the position of each place of `window` in an array of
/// `places`, and the positions of the elements of `array` under it.
static void forEachPlace(WindowAttr window, const Tensor &array,
                         const Tensor &places,
                         function_ref<void(int64_t, ArrayRef<int64_t>)> visit) {
  int64_t place = 0;
  forEachWindow(window, array.getShape(), View::of(array.getShape()),
                places.getShape(), /*keepPadding=*/false,
                [&](ArrayRef<int64_t>, ArrayRef<int64_t> positions) {
                  visit(place++, positions);
                });
}

static LogicalResult evaluateReduceWindow(ReduceWindowOp op,
                                          const Evaluation &e) {
  return runReduction(op.getBody(), e, [&](const Accumulation &r) {
    forEachPlace(op.getWindow(), e.operand(), e.result(),
                 [&](int64_t place, ArrayRef<int64_t> positions) {
                   for (int64_t position : positions)
                     r.body.combine(r.totals, place, r.inputs, position);
                 });
  });
}

static LogicalResult evaluateScan(ScanOp op, const Evaluation &e) {
  ArrayRef<int64_t> shape = e.operand().getShape();
  int64_t length = shape[op.getDimension()];
  int64_t step = View::of(shape).strides[op.getDimension()], first = 0;
  if (op.getReverse()) {
    first = (length - 1) * step;
    step = -step;
  }
  return runReduction(op.getBody(), e, [&](const Accumulation &r) {
    for (int64_t start : getLineStarts(shape, op.getDimension())) {
      for (int64_t i = 0; i < length; ++i) {
        int64_t position = start + first + i * step;
        r.body.setArguments(0, r.totals, i == 0 ? position : position - step);
        r.body.setArguments(r.totals.size(), r.inputs, position);
        r.body.run();
        r.body.getResults(r.totals, position);
      }
    }
  });
}

static LogicalResult evaluateSelectAndScatter(SelectAndScatterOp op,
                                              const Evaluation &e) {
  const Tensor &operand = e.operand(0), &source = e.operand(1);
  e.result().fill(e.operand(2).at(0));
  ScalarFunction select(op.getSelect(), e.evaluator);
  auto walk = [&](const Accumulation &r) {
    forEachPlace(op.getWindow(), operand, source,
                 [&](int64_t place, ArrayRef<int64_t> positions) {
                   if (positions.empty())
                     return;
                   int64_t picked = positions.front();
                   for (int64_t next : positions.drop_front())
                     if (!select.compare(operand, picked, next))
                       picked = next;
                   r.body.combine(r.totals, picked, r.inputs, place);
                 });
  };
  return failure(
      failed(accumulate(op.getScatter(), e.evaluator, source, e.results,
                        SumPrecision::AtLeastSingle, walk)) ||
      failed(select.getStatus()));
}

void Semantics::addReductionOps() {
  add(evaluateReduce);
  add(evaluateReduceWindow);
  add(evaluateScan);
  add(evaluateSelectAndScatter);
}

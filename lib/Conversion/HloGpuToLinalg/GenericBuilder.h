//===- GenericBuilder.h - One linalg.generic --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_HLOGPUTOLINALG_GENERICBUILDER_H
#define HLOGPU_LIB_CONVERSION_HLOGPUTOLINALG_GENERICBUILDER_H

#include "ArrayLowering.h"
#include "HloGpu/Analysis/Indexing/IndexSpace.h"

namespace mlir::hlogpu {

/// Builds a `linalg.generic` body first, by composing the ops' indexing maps. A
/// tensor that is read along the loops becomes an input, and any other read is
/// a `tensor.extract`. The body has no branches: a read that may be out of
/// bounds is clamped, and its user selects something else.
class GenericBuilder {
public:
  /// Starts with a parallel loop for each dimension of `shape`.
  GenericBuilder(ArrayLowering &arrays, ArrayRef<int64_t> shape);

  /// Returns the result element that an iteration is for.
  AffineExpr getPosition() const { return position; }

  /// Adds a reduction loop for each variable that `op` loops over.
  void addLoops(Operation *op);

  /// Adds a result that starts as `tensor`, and returns its current element.
  Value addOutput(Value tensor);

  /// Returns the element of the source's `value` at `position`.
  Value emitElement(Value value, AffineExpr position);

  /// Returns the element of `tensor`, which is no value of the source.
  Value emitLoad(Value tensor, AffineExpr position);

  /// Returns `step` of what `op` reads of its first `count` operands in this
  /// iteration, or `otherwise` where it reads none.
  Values emitStep(Operation *op, unsigned count, ValueRange otherwise,
                  function_ref<Values(ValueRange)> step);

  /// Creates the op, and returns its results.
  Values finish(ValueRange yielded);

  ImplicitLocOpBuilder body;
  ScalarEmitter scalars;

private:
  using Element = std::pair<Value, AffineExpr>;

  struct Loop {
    /// A constant if the loop has one trip.
    AffineExpr variable;
    int64_t size;
  };

  SmallVector<Element> getReads(Element element);
  Value compute(Element element, ValueRange reads);
  Value emitPad(PadOp pad, AffineExpr position, ValueRange reads);
  Values emitWhere(const Access &access, ValueRange then, ValueRange otherwise);
  Value emitIndex(AffineExpr expr);
  Value computeIndex(AffineExpr expr);
  AffineMap matchLoops(ArrayRef<AffineExpr> index, ArrayRef<int64_t> shape);
  Value addInput(Value tensor, AffineMap map);

  ArrayLowering &arrays;
  IndexSpace space;
  std::unique_ptr<Block> block = std::make_unique<Block>();
  SmallVector<Loop> loops;
  size_t numParallelLoops;
  AffineExpr position;
  Values inputs, outputs;
  SmallVector<AffineMap> inputMaps;
  DenseMap<Element, Value> elements;
  DenseMap<AffineExpr, Value> indices;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_HLOGPUTOLINALG_GENERICBUILDER_H

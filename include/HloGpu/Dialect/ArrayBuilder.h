//===- ArrayBuilder.h - Builds array expressions ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_ARRAYBUILDER_H
#define HLOGPU_DIALECT_ARRAYBUILDER_H

#include "HloGpu/Dialect/Dimensions.h"
#include "HloGpu/Dialect/HloGpuOps.h"

namespace mlir::hlogpu {

/// Builds ops at one location, works out their types, and leaves out those that
/// would do nothing.
class ArrayBuilder {
public:
  /// Fills a reducer: takes the accumulators and the elements, and returns the
  /// new accumulators.
  using Combiner = function_ref<SmallVector<Value>(ValueRange, ValueRange)>;

  /// Stands in the dimensions of a broadcast for one of size 1 that is dropped.
  static constexpr int64_t kDropped = -1;

  ArrayBuilder(OpBuilder &builder, Location loc) : builder(builder), loc(loc) {}

  template <typename OpTy, typename... Args>
  OpTy create(Args &&...args) {
    return OpTy::create(builder, loc, std::forward<Args>(args)...);
  }

  MLIRContext *getContext() { return builder.getContext(); }

  /// Returns i32 if it can count to `size`, and otherwise i64.
  Type getIndexType(int64_t size);

  Value constant(DenseElementsAttr elements);
  /// Returns a splat of `number`, which is the real part of a complex element.
  Value splat(ShapedType type, double number);
  Value splatLike(Value model, double number);
  /// Returns a splat of the integer `bits`, with the type of `model`.
  Value bitsLike(Value model, uint64_t bits);
  Value iota(ArrayRef<int64_t> shape, Type elementType, int64_t dim);

  Value reshape(Value value, ArrayRef<int64_t> shape);
  Value transpose(Value value, ArrayRef<int64_t> permutation);
  Value broadcast(Value value, ArrayRef<int64_t> shape,
                  ArrayRef<int64_t> dims = {});
  Value slice(Value value, ArrayRef<int64_t> starts, ArrayRef<int64_t> sizes);
  Value slice(Value value, ArrayRef<int64_t> starts, ArrayRef<int64_t> sizes,
              ArrayRef<int64_t> strides);
  Value sliceAlong(Value value, int64_t dim, int64_t start, int64_t size);
  /// Returns `value` without `dim`, along which it takes element `position`.
  Value extract(Value value, int64_t dim, int64_t position);
  Value concatenate(ValueRange values, int64_t dim);
  Value padWithZeros(Value value, ArrayRef<int64_t> low, ArrayRef<int64_t> high,
                     ArrayRef<int64_t> interior);
  /// Reads `value` at `positions` along `dim`, whose place their dimensions
  /// take. Positions are clamped.
  Value take(Value value, int64_t dim, Value positions);

  Value convert(Value value, Type elementType);
  Value compare(Direction direction, Value lhs, Value rhs, bool total = false);
  Value select(Value pred, Value onTrue, Value onFalse);
  /// Returns whether `0 <= index <= last`, where the type of `index` need not
  /// hold `last`.
  Value isWithin(Value index, int64_t last);

  /// Repeats the elementwise op `model` on `operands`, of any one shape.
  Value repeat(Operation *model, ValueRange operands);
  /// Applies `region`, which has only scalar ops, to whole arrays of `shape`.
  SmallVector<Value> apply(Region &region, ValueRange arguments,
                           ArrayRef<int64_t> shape);

  ValueRange reduce(ValueRange inputs, ValueRange inits, ArrayRef<int64_t> dims,
                    Combiner combiner);
  /// Makes `reducer` work in the types of its accumulators, and returns
  /// `values` converted to those. They are one or more for each accumulator, in
  /// turns.
  SmallVector<Value> widen(Region &reducer, ValueRange values);

  /// Gives the empty `region` a reducer for scalars like `inits`.
  void buildReducer(Region &region, ValueRange inits, Combiner combiner);
  /// Gives the empty `region` a block that returns what `body` makes of its
  /// arguments.
  void buildRegion(Region &region, TypeRange argumentTypes,
                   function_ref<SmallVector<Value>(ValueRange)> body);

private:
  OpBuilder &builder;
  Location loc;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_DIALECT_ARRAYBUILDER_H

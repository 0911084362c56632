//===- Site.h - The import of one instruction -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TARGET_HLO_SITE_H
#define HLOGPU_LIB_TARGET_HLO_SITE_H

#include "Importer.h"

namespace mlir::hlogpu::hlo {

/// An instruction that is being imported, with all that its opcode's handler
/// needs. After an error, methods return null and build no more ops.
class Site {
public:
  Site(Importer &importer, const Instruction &instruction, OpBuilder &builder);

  bool hasFailed() const { return importer.getSource().hasFailed(); }
  std::nullptr_t error(const Twine &message) {
    return importer.error(instruction, message);
  }

  /// Returns the declared type of an instruction that must have one.
  RankedTensorType requireType();
  /// Returns the flattened types of an instruction that must have a shape.
  SmallVector<Type> requireTypes();

  /// Returns the arrays of `tree`, depth first.
  SmallVector<Value> flatten(Node *tree);
  /// Returns `values` as a tuple, or as an array if there is only one and the
  /// instruction's shape is no tuple.
  Node *wrap(ValueRange values);
  /// Returns `tree` with `values` in place of its arrays.
  Node *refill(Node *tree, ValueRange values);

  /// Builds an op with provisional result types, to be passed to `finish`.
  template <typename Op, typename... Args>
  Op start(Args &&...args) {
    return hasFailed() ? Op()
                       : Op::create(builder, loc, std::forward<Args>(args)...);
  }
  /// Infers the result types of `op` if it can, and verifies it.
  LogicalResult finish(Operation *op);

  /// Builds and finishes an op of one result. Its type is `type`, unless the op
  /// infers another.
  template <typename Op, typename... Args>
  Value build(Type type, Args &&...args) {
    Operation *op = start<Op>(type, std::forward<Args>(args)...);
    return failed(finish(op)) ? Value() : op->getResult(0);
  }
  /// Like `build`, for the op that gives the instruction's value.
  template <typename Op, typename... Args>
  Node *emit(Type type, Args &&...args) {
    return importer.makeArray(build<Op>(type, std::forward<Args>(args)...));
  }

  Value zeros(Type type);
  /// Returns an array that is `number` throughout.
  Value splat(double number, RankedTensorType type);

  /// Builds a reduce or a scan, with `attribute`, that adds up `input`.
  template <typename Op, typename Attribute>
  Value sum(Value input, const Attribute &attribute) {
    if (hasFailed())
      return {};
    Value zero = zeros(RankedTensorType::get({}, getElementType(input)));
    return finishSum(start<Op>(TypeRange(input), ValueRange(input),
                               ValueRange(zero), attribute));
  }

  /// These build nothing where `value` is already as wanted.
  Value convert(Value value, Type elementType);
  Value reshape(Value value, ArrayRef<int64_t> shape);
  /// Converts `value` if its elements differ from those of `type` only in
  /// precision. Any other difference is left for a later check.
  Value matchPrecision(Value value, Type type);

  /// Returns `value`, held back until the control predecessors have run.
  Value gate(Value value);

  Importer &importer;
  const Instruction &instruction;
  OpBuilder &builder;
  Location loc;
  FieldReader fields;
  /// What the handler is to import. An asynchronous start sets these to those
  /// of the op that it wraps.
  StringRef opcode;
  const Shape *shape;

  SmallVector<Node *> operands;
  /// The operands' values, for an opcode that takes only arrays.
  SmallVector<Value> arrays;
  /// A value of each control predecessor that nothing waits for yet.
  SmallVector<Value> predecessors;

private:
  Value finishSum(Operation *op);
};

/// Imports the computation that combines elements for a reduction or a scatter.
/// It may work in another floating-point precision than the op's arrays have.
class ReducerImporter {
public:
  /// The computation is in field `field`, and takes two scalars for each input.
  ReducerImporter(Site &site, StringRef field, size_t numInputs);

  /// Converts each of `values` to the type of its accumulator. There is a value
  /// for each input, or any number for a reducer of one input.
  SmallVector<Value> convert(ValueRange values);
  /// Fills `region`, finishes its op, and returns the op's results in the
  /// precision that the instruction declares.
  Node *finish(Region &region);

private:
  void importBody(Region &region);

  Site &site;
  const Computation *computation;
  SmallVector<Type> accumulators;
};

} // namespace mlir::hlogpu::hlo

#endif // HLOGPU_LIB_TARGET_HLO_SITE_H

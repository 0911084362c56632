//===- Program.h - What a module says about its program ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_PROGRAM_H
#define HLOGPU_DIALECT_PROGRAM_H

#include "HloGpu/Dialect/HloGpuOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::hlogpu {

/// Returns the program's entry: `@main`, or else the only public function.
/// Reports an error if there is none.
FailureOr<func::FuncOp> getEntry(ModuleOp module);

/// These return the counts of the module around `op`, or of `op` itself.
int64_t getReplicaCount(Operation *op);
int64_t getPartitionCount(Operation *op);

/// Returns the result that entry argument `argument` is donated to, if any.
std::optional<unsigned> getAliasedResult(func::FuncOp entry, unsigned argument);

/// Returns whether the program may overwrite entry argument `argument`.
bool isDonated(func::FuncOp entry, unsigned argument);

/// Returns whether `op` is of the `hlogpu` dialect.
inline bool isHloGpuOp(Operation *op) {
  return isa_and_present<HloGpuDialect>(op->getDialect());
}

/// Returns `root` if it is a function with a body, or else those in it and in
/// its nested modules.
SmallVector<FunctionOpInterface> getFunctions(Operation *root);

/// Returns the blocks under `root` whose ops are steps of the program: the
/// bodies of functions, and of the loops and branches of any dialect, outer
/// ones first. The bodies of fusions, packs and reducers are not among them,
/// nor are regions whose order has no meaning.
SmallVector<Block *> getStepBlocks(Operation *root);

/// Returns whether `use` only orders its owner after the value's definition,
/// and reads no element.
bool isControlUse(OpOperand &use);

/// Returns whether `op` has a control predecessor or a control successor.
bool hasControlDependencies(Operation *op);

/// Returns the `done` that waits for `op`, or null if `op` is no start or
/// nothing reads it.
DoneOp getDone(Operation *op);

/// Returns the operand whose buffer `result` shares because its op runs no
/// code, as for a reshape, `after`, a barrier or `done`. Otherwise null.
OpOperand *getForwardedOperand(OpResult result);

/// Returns the array that `value` is a reshape of, or else `value`.
Value skipReshapes(Value value);

/// Returns whether any member of `pack` has a tiling.
bool hasTiledMember(PackOp pack);

/// Returns the values that the single block of `region` returns.
inline OperandRange getReturnedValues(Region &region) {
  return region.front().getTerminator()->getOperands();
}

/// Returns the binary op that gives result `number` of `reducer` from that
/// accumulator and that element, if nothing else in `reducer` touches the
/// three. A commutative op may take them in either order. Otherwise null.
Operation *getCombiner(Region &reducer, unsigned number);

/// Returns the op if all that `reducer` does is apply one binary op to its two
/// arguments, in either order for a commutative op. Otherwise null.
Operation *getSoleCombiner(Region &reducer);

/// Returns the scalar `i` with `combiner(i, x) == x` for all `x`, if `combiner`
/// is add, multiply, minimum, maximum, and, or or xor. Otherwise null. That of
/// a floating-point sum is -0.
DenseElementsAttr getIdentity(Operation *combiner);

/// Returns the type in which elements of `type` are summed or multiplied. That
/// is f32 for narrower floats, in which a long sum would stall.
Type getSumType(Type type);

/// Returns the element type in which each accumulator of `reducer` is kept: the
/// sum type for a plain sum or product, and otherwise its own.
SmallVector<Type> getAccumulatorTypes(Region &reducer);

/// Returns the buffer assigned to `value`, or null before buffer assignment.
/// `value` is defined in a step block.
BufferAttr getAssignedBuffer(Value value);

} // namespace mlir::hlogpu

#endif // HLOGPU_DIALECT_PROGRAM_H

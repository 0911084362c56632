//===- HloGpuOps.h - The hlogpu dialect and its ops -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_HLOGPUOPS_H
#define HLOGPU_DIALECT_HLOGPUOPS_H

#include "HloGpu/Dialect/HloGpuAttrs.h"
#include "HloGpu/Dialect/HloGpuTypes.h"
#include "HloGpu/Dialect/IndexingMap.h"
#include "HloGpu/Dialect/StepProperties.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::hlogpu {

namespace detail {
OpFoldResult foldElements(Operation *op, ArrayRef<Attribute> operands);
void getEffects(Operation *op,
                SmallVectorImpl<MemoryEffects::EffectInstance> &effects);
Speculation::Speculatability getSpeculatability(Operation *op);
} // namespace detail

/// Marks an op whose result elements each depend only on the operands' elements
/// at the same index.
template <typename ConcreteOp>
struct Pointwise : OpTrait::TraitBase<ConcreteOp, Pointwise> {
  static OpFoldResult foldTrait(Operation *op, ArrayRef<Attribute> operands) {
    return detail::foldElements(op, operands);
  }
};

/// Makes an op read and write device memory once it has buffers. Values then
/// share bytes, so the order of such ops is part of the program's meaning.
template <typename ConcreteOp>
struct BufferEffects : OpTrait::TraitBase<ConcreteOp, BufferEffects> {
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
    detail::getEffects(this->getOperation(), effects);
  }
  Speculation::Speculatability getSpeculatability() {
    return detail::getSpeculatability(this->getOperation());
  }
};

/// Marks an op whose regions compute on single elements, within its kernel.
template <typename ConcreteOp>
struct ScalarRegions : OpTrait::TraitBase<ConcreteOp, ScalarRegions> {};

} // namespace mlir::hlogpu

#include "HloGpu/Dialect/HloGpuDialect.h.inc"
#include "HloGpu/Dialect/HloGpuInterfaces.h.inc"

#define GET_OP_CLASSES
#include "HloGpu/Dialect/HloGpuOps.h.inc"

#endif // HLOGPU_DIALECT_HLOGPUOPS_H

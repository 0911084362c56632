//===- Effects.cpp - What keeps an op in its place ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Effects.h"
#include "HloGpu/Dialect/Program.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

/// The allocations that `hlogpu.buffers` names.
struct Buffers : SideEffects::Resource::Base<Buffers> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Buffers)
  StringRef getName() final { return "hlogpu.buffers"; }
};

} // namespace

static bool writesBuffers(Operation *op) {
  return op->getDiscardableAttr(
             HloGpuDialect::BuffersAttrHelper::getNameStr()) != nullptr;
}

void hlogpu::detail::getEffects(
    Operation *op, SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  auto readAndWrite = [&](SideEffects::Resource *resource) {
    effects.emplace_back(MemoryEffects::Read::get(), resource);
    effects.emplace_back(MemoryEffects::Write::get(), resource);
  };
  if (writesBuffers(op))
    readAndWrite(Buffers::get());
  if (auto call = dyn_cast<CustomCallOp>(op); call && call.getSideEffect())
    readAndWrite(SideEffects::DefaultResource::get());

  // Each result of a pack is an array of its own, even if two members are
  // equal.
  if (isa_and_present<PackOp>(op->getParentOp()))
    for (OpResult result : op->getResults())
      effects.emplace_back(MemoryEffects::Allocate::get(), result,
                           Buffers::get());
}

Speculation::Speculatability hlogpu::detail::getSpeculatability(Operation *op) {
  // An array without a value is free where it stands. Out of a loop, it would
  // have to be copied in each trip.
  return writesBuffers(op) || isa<UninitializedOp>(op)
             ? Speculation::NotSpeculatable
             : Speculation::Speculatable;
}

bool hlogpu::hasSideEffects(Operation *op) {
  if (isMemoryEffectFree(op))
    return false;
  auto effects = getEffectsRecursively(op);
  return !effects || llvm::any_of(*effects, [](const auto &effect) {
    return effect.getResource() != Buffers::get();
  });
}

bool hlogpu::hasBuffers(Operation *function) {
  return function->getDiscardableAttr(
             HloGpuDialect::ArenaBytesAttrHelper::getNameStr()) != nullptr;
}

bool hlogpu::isSettled(Block *block) {
  for (Operation *op = block ? block->getParentOp() : nullptr; op;
       op = op->getParentOp()) {
    if (isa<func::FuncOp>(op))
      return hasBuffers(op);
    // Neither a tiling nor a buffer rests on how a scalar region is spelled.
    if (op->hasTrait<ScalarRegions>())
      return false;
    auto fusion = dyn_cast<FusionOp>(op);
    if (isa<PackOp>(op) || (fusion && fusion.getTiling()))
      return true;
  }
  return false;
}

bool hlogpu::isRewritable(Operation *op) {
  return !isSettled(op->getBlock()) && !hasControlDependencies(op);
}

SmallVector<OpOperand *> hlogpu::getInputUses(Operation *op) {
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(op->getOpOperands()));
  if (!op->hasTrait<OpTrait::IsIsolatedFromAbove>())
    visitUsedValuesDefinedAbove(op->getRegions(),
                                [&](OpOperand *use) { uses.push_back(use); });

  Block *block = op->getBlock();
  if (!block || op != &block->back() || block->getParent()->hasOneBlock())
    return uses;
  for (Operation &definition : *block)
    for (OpOperand &use : definition.getUses())
      if (!block->findAncestorOpInBlock(*use.getOwner()))
        uses.push_back(&use);
  return uses;
}

//===- Overwrites.cpp - How steps reuse their operands --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Memory/Overwrites.h"

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/InPlace.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;

using Need = Overwrite::Need;
using Overwrites = SmallVector<Overwrite>;

/// Returns the block argument that `value` is a view of, if there is one.
static BlockArgument getViewedArgument(Value value) {
  while (auto result = dyn_cast<OpResult>(value)) {
    OpOperand *viewed = getViewedOperand(result);
    if (!viewed)
      return nullptr;
    value = viewed->get();
  }
  return cast<BlockArgument>(value);
}

OpOperand *hlogpu::getViewedOperand(OpResult result) {
  auto loop = dyn_cast<WhileOp>(result.getOwner());
  if (!loop)
    return getForwardedOperand(result);
  unsigned carry = result.getResultNumber();
  Region &body = loop.getBody();
  if (getViewedArgument(getReturnedValues(body)[carry]) !=
      body.getArgument(carry))
    return nullptr;
  return &loop->getOpOperand(carry);
}

bool hlogpu::isFreeStep(Operation *step) {
  return isa<ConstantOp, ReshapeOp, AfterOp, OptimizationBarrierOp>(step) ||
         (step->getNumResults() == 1 && !isa<DoneOp>(step) &&
          getForwardedOperand(step->getResult(0)));
}

static Overwrites listOverwrites(PackOp pack) {
  Overwrites all;
  for (FusionOp member : pack.getBody().getOps<FusionOp>()) {
    for (const Overwrite &inner : getKernelOverwrites(member)) {
      auto input = cast<BlockArgument>(member.getOperand(inner.operand));
      bool contested = inner.contested || !input.hasOneUse();
      if (contested && inner.need != Need::Required)
        continue;
      OpOperand &returned = *member.getResult(*inner.result).use_begin();
      all.push_back({input.getArgNumber(), returned.getOperandNumber(),
                     inner.need, contested});
    }
  }
  return all;
}

static Overwrites listOverwrites(WhileOp loop) {
  Overwrites all;
  for (OpResult result : loop.getResults()) {
    unsigned carry = result.getResultNumber();
    if (!getViewedOperand(result))
      all.push_back({carry, carry, Need::Required});
  }
  return all;
}

/// A branch that returns an input as it is has no copy to make if the result
/// takes that input's buffer. The other branches then update it in place.
static Overwrites listOverwrites(ConditionalOp conditional) {
  Overwrites all;
  llvm::BitVector takenInputs(conditional.getInputs().size());
  for (unsigned result : llvm::seq(conditional.getNumResults())) {
    for (Region &branch : conditional.getBranches()) {
      BlockArgument input =
          getViewedArgument(getReturnedValues(branch)[result]);
      if (!input || takenInputs[input.getArgNumber()])
        continue;
      takenInputs.set(input.getArgNumber());
      all.push_back({input.getArgNumber() + 1, result, Need::Preferred});
      break;
    }
  }
  return all;
}

static Overwrites listOverwrites(CustomCallOp call) {
  Overwrites all;
  ArrayRef<int64_t> aliases = call.getAliases();
  for (size_t i = 0; i < aliases.size(); i += 2)
    all.push_back(
        {unsigned(aliases[i + 1]), unsigned(aliases[i]), Need::Required});
  return all;
}

static Overwrites listOverwrites(AllReduceOp allReduce) {
  Overwrites all;
  for (unsigned i : llvm::seq(allReduce.getNumResults()))
    all.push_back({i, i, Need::Optional});
  return all;
}

static Overwrites listOverwrites(LaunchOp launch) {
  Overwrites all;
  SmallVector<int64_t> pairs = launch.getOverwritePairs();
  for (size_t i = 0; i < pairs.size(); i += 2)
    all.push_back({unsigned(pairs[i]), unsigned(pairs[i + 1]), Need::Required});
  return all;
}

static Overwrites listOverwrites(DynamicUpdateSliceOp) {
  return {{0, 0, Need::Preferred}};
}

/// An op outside a fusion is treated as the kernel that it would become.
static Overwrites listPointwiseOverwrites(Operation *op) {
  Overwrites all;
  if (op->hasTrait<Pointwise>() && !isa<CopyOp>(op))
    for (unsigned operand : llvm::seq(op->getNumOperands()))
      all.push_back({operand, 0, Need::Optional});
  return all;
}

Overwrites hlogpu::getOverwrites(Operation *step) {
  Overwrites all =
      TypeSwitch<Operation *, Overwrites>(step)
          .Case<AllReduceOp, ConditionalOp, CustomCallOp, DynamicUpdateSliceOp,
                LaunchOp, PackOp, WhileOp>(
              [](auto op) { return listOverwrites(op); })
          .Case([](FusionOp fusion) { return getKernelOverwrites(fusion); })
          .Case(
              [](LibraryCallOpInterface call) { return call.getOverwrites(); })
          .Default(listPointwiseOverwrites);
  llvm::erase_if(all, [&](const Overwrite &overwrite) {
    int64_t bytes = getByteSize(step->getOperand(overwrite.operand));
    return bytes == 0 ||
           (overwrite.result &&
            bytes != getByteSize(step->getResult(*overwrite.result)));
  });
  return all;
}

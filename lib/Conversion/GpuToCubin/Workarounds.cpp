//===- Workarounds.cpp - Keeps IR away from faults below it ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Workarounds.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

static SmallVector<Instruction *>
findInstructions(Module &module, function_ref<bool(Instruction &)> matches) {
  SmallVector<Instruction *> found;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (matches(instruction))
        found.push_back(&instruction);
  return found;
}

void mlir::hlogpu::keepingBitOps(Module &module,
                                 function_ref<void()> optimize) {
  for (Function &function : module)
    if (!function.isDeclaration())
      function.addFnAttr(Attribute::NoImplicitFloat);
  optimize();
  for (Function &function : module)
    function.removeFnAttr(Attribute::NoImplicitFloat);
}

static bool hasWideCount(Instruction &shift) {
  if (!shift.isLogicalShift())
    return false;
  Value *count = shift.getOperand(1);
  if (auto *narrowed = dyn_cast<TruncInst>(count))
    count = narrowed->getOperand(0);
  return computeKnownBits(count, shift.getDataLayout()).countMaxActiveBits() >
         32;
}

void mlir::hlogpu::maskWideShiftCounts(Module &module) {
  for (Instruction *shift : findInstructions(module, hasWideCount)) {
    // This changes only counts for which the result was poison.
    uint64_t mask = PowerOf2Ceil(shift->getType()->getScalarSizeInBits()) - 1;
    shift->setOperand(1,
                      IRBuilder<>(shift).CreateAnd(shift->getOperand(1), mask));
  }
}

static bool mayBeContracted(Instruction &product) {
  Type *type = product.getType();
  if (product.getOpcode() != Instruction::FMul || !type->isVectorTy() ||
      !type->getScalarType()->isFloatTy())
    return false;
  // Through any other user, the product might still reach a sum unchanged.
  return !all_of(product.users(), [](User *user) {
    return isa<FPTruncInst, StoreInst>(user) ||
           cast<Instruction>(user)->getOpcode() == Instruction::FMul;
  });
}

void mlir::hlogpu::splitPackedProducts(Module &module) {
  for (Instruction *product : findInstructions(module, mayBeContracted)) {
    IRBuilder<> builder(product);
    auto *type = cast<FixedVectorType>(product->getType());
    Value *lanes = PoisonValue::get(type);
    for (uint64_t lane : seq(type->getNumElements())) {
      Value *lhs = builder.CreateExtractElement(product->getOperand(0), lane);
      Value *rhs = builder.CreateExtractElement(product->getOperand(1), lane);
      lanes = builder.CreateInsertElement(
          lanes, builder.CreateFMulFMF(lhs, rhs, product), lane);
    }
    product->replaceAllUsesWith(lanes);
    product->eraseFromParent();
  }
}

//===- Workarounds.cpp - Keeps IR away from faults below it ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Workarounds.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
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

/// Replaces a binary op on vectors with one for each lane.
static void splitLanes(Instruction *packed) {
  IRBuilder<> builder(packed);
  auto *type = cast<FixedVectorType>(packed->getType());
  Value *lanes = PoisonValue::get(type);
  for (uint64_t lane : seq(type->getNumElements())) {
    Value *lhs = builder.CreateExtractElement(packed->getOperand(0), lane);
    Value *rhs = builder.CreateExtractElement(packed->getOperand(1), lane);
    Value *scalar = builder.Insert(BinaryOperator::CreateWithCopiedFlags(
        cast<BinaryOperator>(packed)->getOpcode(), lhs, rhs, packed));
    lanes = builder.CreateInsertElement(lanes, scalar, lane);
  }
  packed->replaceAllUsesWith(lanes);
  packed->eraseFromParent();
}

void mlir::hlogpu::splitPackedProducts(Module &module) {
  for_each(findInstructions(module, mayBeContracted), splitLanes);
}

void mlir::hlogpu::splitPackedIntegerSums(Module &module) {
  auto isPackedSum = [](Instruction &sum) {
    return is_contained({Instruction::Add, Instruction::Sub},
                        sum.getOpcode()) &&
           sum.getType()->isVectorTy();
  };
  for_each(findInstructions(module, isPackedSum), splitLanes);
}

std::string mlir::hlogpu::respellNegations(StringRef ptx) {
  std::string text;
  raw_string_ostream os(text);
  for (StringRef line : split(ptx, '\n')) {
    auto [opcode, operands] = getToken(line);
    auto [result, source] = operands.trim(" \t;").split(", ");
    if (opcode.consume_front("neg.s"))
      os << formatv("\tnot.b{0} \t{1}, {2};\n"
                    "\tadd.s{0} \t{1}, {1}, 1;\n",
                    opcode, result, source);
    else if (int bits = 0;
             opcode.consume_front("abs.s") && to_integer(opcode, bits))
      os << formatv("\t{{\n\t.reg .b{0} \t%sign;\n"
                    "\tshr.s{0} \t%sign, {2}, {3};\n"
                    "\txor.b{0} \t{1}, {2}, %sign;\n"
                    "\tsub.s{0} \t{1}, {1}, %sign;\n\t}\n",
                    bits, result, source, bits - 1);
    else
      os << line << '\n';
  }
  text.pop_back();
  return text;
}

//===- Libdevice.cpp - Links NVIDIA's math library ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Libdevice.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

static constexpr StringLiteral kPrefix = "__nv_";

const Function *mlir::hlogpu::findMissingFunction(const Module &module) {
  for (const Function &function : module)
    if (function.isDeclaration() && function.getName().starts_with(kPrefix))
      return &function;
  return nullptr;
}

Error mlir::hlogpu::linkLibdevice(Module &module, const Toolkit &toolkit) {
  Expected<std::unique_ptr<MemoryBuffer>> file = toolkit.openLibdevice();
  if (!file)
    return file.takeError();
  std::string name = (*file)->getBufferIdentifier().str();
  Expected<std::unique_ptr<Module>> library =
      getOwningLazyBitcodeModule(std::move(*file), module.getContext());
  if (!library)
    return createFileError(name, library.takeError());
  (*library)->setTargetTriple(module.getTargetTriple());
  (*library)->setDataLayout(module.getDataLayout());

  auto internalize = [](Module &linked, const StringSet<> &names) {
    for (GlobalValue &global : linked.global_values())
      if (!global.isDeclaration() && names.contains(global.getName()))
        global.setLinkage(GlobalValue::InternalLinkage);
  };
  if (Linker::linkModules(module, std::move(*library), Linker::LinkOnlyNeeded,
                          internalize))
    return createStringError("cannot link " + name);
  if (const Function *missing = findMissingFunction(module))
    return createStringError(name + " lacks " + missing->getName());
  return Error::success();
}

static void forbidInlining(Function &function) {
  function.removeFnAttr(Attribute::AlwaysInline);
  function.addFnAttr(Attribute::NoInline);
}

/// Returns the block through which `function` reaches all uses of its local
/// arrays, or null if there are none.
static BasicBlock *findSlowPath(Function &function) {
  DominatorTree dominators(function);
  BasicBlock *first = nullptr;
  for (Instruction &access : instructions(function)) {
    Value *address = getLoadStorePointerOperand(&access);
    auto *local =
        address ? dyn_cast<AllocaInst>(getUnderlyingObject(address)) : nullptr;
    if (local && local->getAllocatedType()->isArrayTy())
      first = dominators.findNearestCommonDominator(
          first ? first : access.getParent(), access.getParent());
  }
  return first;
}

/// The sine of a huge angle, and its kin, take a long way through a local
/// array. Makes `function` call a copy of itself there, so that the rest is
/// short.
static void outlineSlowPath(Function &function) {
  BasicBlock *slowPath = findSlowPath(function);
  // The copy starts over, which needs the function to have no other outputs.
  if (!slowPath || slowPath->isEntryBlock() ||
      any_of(function.args(), [](Argument &argument) {
        return argument.getType()->isPointerTy();
      }))
    return;
  ValueToValueMapTy mapping;
  Function *copy = CloneFunction(&function, mapping);
  copy->setName(function.getName() + "_slow");
  forbidInlining(*copy);

  slowPath->splitBasicBlock(slowPath->getFirstNonPHIIt());
  slowPath->getTerminator()->eraseFromParent();
  IRBuilder<> builder(slowPath);
  builder.CreateRet(builder.CreateCall(
      copy, to_vector_of<Value *>(make_pointer_range(function.args()))));
  removeUnreachableBlocks(function);
}

void mlir::hlogpu::limitInlining(Module &module) {
  constexpr unsigned shortFunction = 64, budget = 2048;
  for (Function *function : to_vector(make_pointer_range(module))) {
    if (!function->hasLocalLinkage())
      continue;
    if (function->getName().starts_with(kPrefix))
      outlineSlowPath(*function);
    unsigned size = function->getInstructionCount();
    if (size > shortFunction && size * function->getNumUses() > budget)
      forbidInlining(*function);
  }
}

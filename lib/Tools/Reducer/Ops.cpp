//===- Ops.cpp - Reductions that remove ops and values --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Shrinking.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::reducer;

/// Returns the ops that work on arrays, each after those that it holds.
static SmallVector<Operation *> getArrayOps(ModuleOp module) {
  auto holdsArray = [](Type type) { return isArray(type); };
  SmallVector<Operation *> ops;
  for (auto function : module.getOps<func::FuncOp>())
    function.getBody().walk([&](Operation *op) {
      if (!op->hasTrait<OpTrait::IsTerminator>() &&
          llvm::all_of(op->getOperandTypes(), holdsArray) &&
          llvm::all_of(op->getResultTypes(), holdsArray))
        ops.push_back(op);
    });
  return ops;
}

static void replaceByZeros(Value value) {
  if (value.use_empty())
    return;
  std::vector<char> zero(getByteWidth(getElementType(value)));
  auto builder = OpBuilder::atBlockBegin(value.getParentBlock());
  value.replaceAllUsesWith(ConstantOp::create(
      builder, value.getLoc(), value.getType(),
      DenseElementsAttr::getFromRawBuffer(getTensorType(value), zero)));
}

static BitVector pickEach(size_t count, Selection &selection) {
  BitVector picked(count);
  for (size_t i = 0; i < count; ++i)
    picked[i] = selection.pick();
  return picked;
}

/// Renumbers the donations of `entry` for the loss of the results `dropped`.
static void renumberAliases(func::FuncOp entry, const BitVector &dropped) {
  Builder builder(entry.getContext());
  StringRef name = HloGpuDialect::AliasAttrHelper::getNameStr();
  for (unsigned i = 0, e = entry.getNumArguments(); i < e; ++i) {
    std::optional<unsigned> result = getAliasedResult(entry, i);
    if (!result)
      continue;
    int64_t shift = llvm::count_if(
        dropped.set_bits(), [&](unsigned other) { return other < *result; });
    if (dropped[*result])
      entry.removeArgAttr(i, name);
    else
      entry.setArgAttr(i, name, builder.getI64IntegerAttr(*result - shift));
  }
}

void reducer::dropResults(Candidate program, Selection &selection) {
  func::FuncOp entry = program.entry;
  if (!entry)
    return;
  BitVector dropped = pickEach(entry.getNumResults(), selection);
  renumberAliases(entry, dropped);
  Operation *terminator = entry.front().getTerminator();
  DenseSet<Operation *> lostUse;
  for (unsigned i : dropped.set_bits())
    lostUse.insert(terminator->getOperand(i).getDefiningOp());
  terminator->eraseOperands(dropped);
  (void)entry.eraseResults(dropped);

  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(entry.front()))) {
    if (!lostUse.contains(&op) || !op.use_empty())
      continue;
    for (Value operand : op.getOperands())
      lostUse.insert(operand.getDefiningOp());
    op.erase();
  }
}

void reducer::cutOps(Candidate program, Selection &selection) {
  func::FuncOp entry = program.entry;
  llvm::SetVector<Operation *> cut;
  for (Operation *op : getArrayOps(program.module))
    if (selection.pick())
      cut.insert(op);

  llvm::SetVector<Value> lostUse;
  for (Operation *op : cut) {
    bool inEntry = entry && op->getParentOp() == entry;
    for (Value operand : op->getOperands())
      if (Operation *source = operand.getDefiningOp(); inEntry && source &&
                                                       !cut.contains(source) &&
                                                       !isa<ConstantOp>(source))
        lostUse.insert(operand);
    if (op->getNumOperands() != 0)
      op->eraseOperands(0, op->getNumOperands());
  }
  for (Operation *op : cut) {
    for (Value result : op->getResults()) {
      if (result.use_empty() || op->getParentOp() != entry) {
        replaceByZeros(result);
        continue;
      }
      unsigned last = entry.getNumArguments();
      (void)entry.insertArgument(last, result.getType(), {}, result.getLoc());
      result.replaceAllUsesWith(entry.getArgument(last));
    }
    op->erase();
  }

  for (Value value : lostUse) {
    if (!value.use_empty())
      continue;
    unsigned last = entry.getNumResults();
    (void)entry.insertResult(last, value.getType(), {});
    entry.front().getTerminator()->insertOperands(last, value);
  }
}

void reducer::bypassOps(Candidate program, Selection &selection) {
  for (Operation *op : getArrayOps(program.module)) {
    SmallVector<Value> replacements;
    for (Type type : op->getResultTypes())
      if (auto match = llvm::find(op->getOperandTypes(), type);
          match != op->getOperandTypes().end())
        replacements.push_back(*match.getCurrent());
    if (replacements.empty() || replacements.size() != op->getNumResults() ||
        !selection.pick())
      continue;
    op->replaceAllUsesWith(replacements);
    op->erase();
  }
}

/// Returns whether `op` passes its last operands to its regions as they are,
/// and gives what one of them returns.
static bool passesValuesThrough(Operation *op) {
  return isa<ConditionalOp, FusionOp, PackOp, WhileOp>(op);
}

/// Returns the regions whose ops could stand in the place of `op`.
static SmallVector<Region *> getBodies(Operation *op) {
  if (auto loop = dyn_cast<WhileOp>(op))
    return {&loop.getBody()};
  if (passesValuesThrough(op))
    return llvm::to_vector(llvm::make_pointer_range(op->getRegions()));
  if (auto call = dyn_cast<func::CallOp>(op))
    if (auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
            call, call.getCalleeAttr());
        callee && callee.getBody().hasOneBlock() && !callee->isAncestor(call))
      return {&callee.getBody()};
  return {};
}

static void eraseUnusedFunctions(Candidate program,
                                 function_ref<bool()> shouldErase) {
  SymbolTableCollection tables;
  SymbolUserMap users(tables, program.module);
  for (Operation &op : llvm::make_early_inc_range(*program.module.getBody()))
    if (isa<SymbolOpInterface>(op) && &op != program.entry &&
        users.useEmpty(&op) && shouldErase())
      op.erase();
}

void reducer::inlineRegions(Candidate program, Selection &selection) {
  bool inlinedCall = false;
  for (Operation *op : getArrayOps(program.module)) {
    Region *body = nullptr;
    for (Region *region : getBodies(op))
      if (selection.pick())
        body = region;
    if (!body)
      continue;
    IRMapping mapping;
    mapping.map(body->getArguments(),
                op->getOperands().take_back(body->getNumArguments()));
    OpBuilder builder(op);
    for (Operation &inner : body->front().without_terminator())
      builder.clone(inner, mapping);
    for (auto [result, value] :
         llvm::zip_equal(op->getResults(), getReturnedValues(*body)))
      result.replaceAllUsesWith(mapping.lookup(value));
    inlinedCall |= isa<func::CallOp>(op);
    op->erase();
  }
  // The program is smaller only without the callees.
  if (inlinedCall)
    eraseUnusedFunctions(program, [] { return true; });
}

void reducer::narrowRegions(Candidate program, Selection &selection) {
  IRRewriter rewriter(program.module.getContext());
  for (Operation *op : getArrayOps(program.module)) {
    if (!passesValuesThrough(op))
      continue;
    unsigned count = op->getRegion(0).getNumArguments(),
             first = op->getNumOperands() - count;
    BitVector inputs = pickEach(count, selection), results = inputs;
    auto loop = dyn_cast<WhileOp>(op);
    if (loop) {
      for (unsigned i : results.set_bits())
        loop.getResult(i).replaceAllUsesWith(loop.getOperand(i));
    } else {
      results = BitVector(op->getNumResults());
      for (OpResult result : op->getResults())
        results[result.getResultNumber()] =
            result.use_empty() && selection.pick();
    }

    for (Region &region : op->getRegions()) {
      if (!loop || &region == &loop.getBody())
        region.front().getTerminator()->eraseOperands(results);
      for (unsigned i : inputs.set_bits())
        replaceByZeros(region.getArgument(i));
      region.front().eraseArguments(inputs);
    }
    for (unsigned i = count; i-- > 0;)
      if (inputs[i])
        op->eraseOperand(first + i);
    if (results.any())
      rewriter.eraseOpResults(op, results);
  }
}

void reducer::dropUnused(Candidate program, Selection &selection) {
  if (func::FuncOp entry = program.entry) {
    BitVector dropped(entry.getNumArguments());
    for (BlockArgument argument : entry.getArguments())
      dropped[argument.getArgNumber()] =
          argument.use_empty() && selection.pick();
    (void)entry.eraseArguments(dropped);
  }
  eraseUnusedFunctions(program, [&] { return selection.pick(); });
}

void reducer::dropDetails(Candidate program, Selection &selection) {
  if (func::FuncOp entry = program.entry)
    for (unsigned i = 0, e = entry.getNumArguments(); i < e; ++i)
      if (!function_interface_impl::getArgAttrs(entry, i).empty() &&
          selection.pick())
        entry.setArgAttrs(i, DictionaryAttr());
  program.module.walk([&](ConstantOp constant) {
    auto value = constant.getElements();
    if (!value.isSplat() && !value.empty() && selection.pick())
      constant.setValueAttr(DenseElementsAttr::get(
          value.getType(), *value.value_begin<Attribute>()));
  });
}

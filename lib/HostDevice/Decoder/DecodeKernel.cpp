//===- DecodeKernel.cpp - Functions, branches and calls -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// No function may call itself, so each has one place for its registers, its
// parameters and its way back.
//
//===----------------------------------------------------------------------===//

#include "DecodeKernel.h"

#include "../Instructions/Instructions.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;
using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;
using ptx::Operand;

namespace {

/// A function that has been decoded.
struct Callee {
  uint32_t entry = 0;
  /// The block that returns. It has a successor for each call.
  uint32_t exit = 0;
  /// The index of the call that a thread is in.
  Register link;
};

/// What the functions of one kernel share.
struct Linkage {
  const ptx::Module &module;
  Builder &builder;
  Symbols symbols;
  /// Has no value while a function waits for its own callees.
  std::map<const ptx::Function *, std::optional<Callee>> functions;
  uint32_t nextRank = 0;
};

class FunctionDecoder {
public:
  FunctionDecoder(Linkage &linkage, const ptx::Function &function)
      : linkage(linkage), builder(linkage.builder), function(function) {}

  Result<Callee> decode();

private:
  Status decodeCallees();
  Status decode(const ptx::Instruction &instruction);
  void decodeAction(Decoder &decoder, unsigned scope);
  void decodeIndexedBranch(Decoder &decoder, unsigned scope);
  void decodeCall(Decoder &decoder);
  uint32_t findLabel(Decoder &decoder, unsigned scope, StringRef label);
  void endBlock(ArrayRef<uint32_t> successors,
                std::optional<Register> selector = std::nullopt);
  void rankBlocks();

  Linkage &linkage;
  Builder &builder;
  const ptx::Function &function;
  Callee self;
  /// The blocks that start at the indices of instructions.
  llvm::DenseMap<unsigned, uint32_t> labels;
  /// For a block that calls, the one that the call returns to.
  llvm::DenseMap<uint32_t, uint32_t> continuations;
};

} // namespace

/// Returns the index of the operand of a `call` that names the function.
static unsigned getCalleeIndex(const Operand &first) {
  return first.kind == Operand::Kind::List;
}

/// Callees come first, so that they rank before their callers, and lanes that
/// skip a call wait for the others behind it.
Status FunctionDecoder::decodeCallees() {
  for (const ptx::Instruction &call : function.instructions) {
    if (call.opcode.split('.').first != "call")
      continue;
    for (const Operand &operand : call.operands) {
      auto found = linkage.module.functions.find(operand.name);
      if (found == linkage.module.functions.end() ||
          found->second.scopes.empty())
        continue;
      auto [entry, isNew] = linkage.functions.try_emplace(&found->second);
      if (isNew) {
        HLOGPU_TRY_VALUE(callee,
                         FunctionDecoder(linkage, found->second).decode());
        entry->second = callee;
      } else if (!entry->second) {
        return ptx::atLine(call.line,
                           Status::error("the host device cannot run the "
                                         "recursive function '",
                                         operand.name.str(), "'"));
      }
    }
  }
  return {};
}

Result<Callee> FunctionDecoder::decode() {
  HLOGPU_TRY(decodeCallees());
  self = {builder.createBlock(), builder.createBlock(),
          builder.createVariable(/*isWide=*/false)};
  for (const ptx::Scope &scope : function.scopes)
    for (const auto &label : scope.labels)
      if (!labels.contains(label.second))
        labels[label.second] = builder.createBlock();

  auto fallInto = [&](uint32_t block) {
    builder.getBlock().successors = {block};
    builder.startBlock(block);
  };
  builder.startBlock(self.entry);
  for (unsigned index = 0; index <= function.instructions.size(); ++index) {
    if (auto label = labels.find(index); label != labels.end())
      fallInto(label->second);
    if (index < function.instructions.size())
      HLOGPU_TRY(decode(function.instructions[index]));
  }
  fallInto(self.exit);
  if (function.isKernel)
    builder.getBlock().successors = {BasicBlock::kExit};
  else
    builder.getBlock().selector = self.link;
  rankBlocks();
  return self;
}

/// A guard becomes a branch around the instruction.
Status FunctionDecoder::decode(const ptx::Instruction &instruction) {
  Decoder decoder(builder, linkage.symbols, function, instruction);
  countInstruction(instruction, builder.getBlock().counts);
  if (!instruction.guard) {
    decodeAction(decoder, instruction.scope);
    return decoder.finish();
  }

  Operand guard = *instruction.guard;
  bool isNegated = std::exchange(guard.isNegated, false);
  uint32_t after = builder.createBlock();
  bool isJump = decoder.getName() == "bra";
  uint32_t taken =
      isJump ? findLabel(decoder, instruction.scope, decoder.getOperand(0).name)
             : builder.createBlock();
  Register condition = decoder.read(guard, kPredicate);
  builder.getBlock().selector = condition;
  builder.getBlock().successors = {isNegated ? taken : after,
                                   isNegated ? after : taken};
  if (isJump) {
    decoder.take("uni");
  } else {
    builder.startBlock(taken);
    decodeAction(decoder, instruction.scope);
    builder.getBlock().successors = {after};
  }
  builder.startBlock(after);
  return decoder.finish();
}

void FunctionDecoder::decodeAction(Decoder &decoder, unsigned scope) {
  StringRef name = decoder.getName();
  if (!llvm::is_contained({"bra", "brx", "call", "ret", "exit"}, name))
    return decodeInstruction(decoder);
  decoder.take("uni");
  if (name == "bra")
    endBlock(findLabel(decoder, scope, decoder.getOperand(0).name));
  else if (name == "brx")
    decodeIndexedBranch(decoder, scope);
  else if (name == "call")
    decodeCall(decoder);
  else
    endBlock(name == "ret" ? self.exit : BasicBlock::kExit);
}

void FunctionDecoder::endBlock(ArrayRef<uint32_t> successors,
                               std::optional<Register> selector) {
  builder.getBlock().successors.assign(successors.begin(), successors.end());
  builder.getBlock().selector = selector;
  builder.startBlock(builder.createBlock());
}

/// Returns what `name` stands for in the `table` of a scope, or null.
template <typename T>
static const T *findInScopes(const ptx::Function &function, unsigned innermost,
                             llvm::StringMap<T> ptx::Scope::*table,
                             StringRef name) {
  for (std::optional<unsigned> scope = innermost; scope;
       scope = function.scopes[*scope].parent) {
    const llvm::StringMap<T> &names = function.scopes[*scope].*table;
    if (auto found = names.find(name); found != names.end())
      return &found->second;
  }
  return nullptr;
}

uint32_t FunctionDecoder::findLabel(Decoder &decoder, unsigned scope,
                                    StringRef label) {
  if (auto *index = findInScopes(function, scope, &ptx::Scope::labels, label))
    return labels.at(*index);
  decoder.fail(Status::error("there is no label '", label.str(), "'"));
  return self.exit;
}

void FunctionDecoder::decodeIndexedBranch(Decoder &decoder, unsigned scope) {
  decoder.expect("idx");
  auto *targets = findInScopes(function, scope, &ptx::Scope::branchTargets,
                               decoder.getOperand(1).name);
  if (!targets)
    return decoder.refuse();
  SmallVector<uint32_t> successors;
  for (const Operand &target : *targets)
    successors.push_back(findLabel(decoder, scope, target.name));
  endBlock(successors, decoder.read(0, kU32));
}

/// Returns the variables that the operand `index` of a call lists, which must
/// have the sizes of the callee's `parameters`.
static SmallVector<Symbol> findArguments(Decoder &decoder, unsigned index,
                                         ArrayRef<ptx::Variable> parameters) {
  SmallVector<Symbol> arguments;
  if (parameters.empty() && index >= decoder.getNumOperands())
    return arguments;
  ArrayRef<Operand> operands = decoder.getOperand(index).elements;
  for (auto [operand, parameter] : llvm::zip(operands, parameters))
    if (std::optional<Symbol> symbol = decoder.findSymbol(operand.name);
        symbol && symbol->space == ptx::Space::Local &&
        symbol->variable->size == parameter.size)
      arguments.push_back(*symbol);
  if (arguments.size() != operands.size() ||
      arguments.size() != parameters.size())
    decoder.fail(Status::error("the call does not fit the function"));
  return arguments;
}

static void copyVariable(Builder &builder, Symbol from, Symbol to) {
  uint64_t size = from.variable->size;
  uint64_t step = llvm::MinAlign(
      from.variable->alignment | to.variable->alignment, size | sizeof(size));
  ptx::Type type = {ptx::Type::Bits, uint8_t(8 * step)};
  for (uint64_t offset = 0; offset < size; offset += step)
    emitStore(builder, {to.value, offset, to.space}, type,
              emitLoad(builder, {from.value, offset, from.space}, type));
}

void FunctionDecoder::decodeCall(Decoder &decoder) {
  unsigned nameIndex = getCalleeIndex(decoder.getOperand(0));
  auto found =
      linkage.module.functions.find(decoder.getOperand(nameIndex).name);
  if (found == linkage.module.functions.end() || found->second.isKernel)
    return decoder.refuse();
  const ptx::Function &target = found->second;
  SmallVector<Symbol> results;
  if (nameIndex != 0)
    results = findArguments(decoder, 0, target.results);
  SmallVector<Symbol> arguments =
      findArguments(decoder, nameIndex + 1, target.parameters);
  if (target.scopes.empty())
    return decodeLibmCall(decoder, target.name, results, arguments);

  const Callee &callee = *linkage.functions.at(&target);
  for (auto [argument, parameter] : llvm::zip(arguments, target.parameters))
    copyVariable(builder, argument,
                 linkage.symbols.getParameter(target, parameter));
  auto getReturns = [&]() -> auto & {
    return builder.getProgram().blocks[callee.exit].successors;
  };
  builder.assign(callee.link, builder.getConstant(getReturns().size()));
  uint32_t caller = builder.getPosition();
  endBlock(callee.entry);
  getReturns().push_back(continuations[caller] = builder.getPosition());
  for (auto [result, returned] : llvm::zip(results, target.results))
    copyVariable(builder, linkage.symbols.getParameter(target, returned),
                 result);
}

/// Ranks the blocks in reverse post-order, and otherwise as they were written.
void FunctionDecoder::rankBlocks() {
  std::vector<BasicBlock> &blocks = builder.getProgram().blocks;
  llvm::BitVector seen(blocks.size());
  // Each block on the path, with the successors that it has yet to visit.
  SmallVector<std::pair<uint32_t, SmallVector<uint32_t, 2>>> path;
  auto visit = [&](uint32_t block) {
    SmallVector<uint32_t, 2> next = blocks[block].successors;
    if (continuations.contains(block))
      next = {continuations.at(block)};
    llvm::erase(next, BasicBlock::kExit);
    llvm::sort(next, [&](uint32_t left, uint32_t right) {
      return blocks[left].rank < blocks[right].rank;
    });
    seen.set(block);
    path.push_back({block, next});
  };

  SmallVector<uint32_t> postOrder;
  for (visit(self.entry); !path.empty();) {
    if (path.back().second.empty())
      postOrder.push_back(path.pop_back_val().first);
    else if (uint32_t next = path.back().second.pop_back_val(); !seen[next])
      visit(next);
  }
  for (uint32_t block : llvm::reverse(postOrder))
    blocks[block].rank = linkage.nextRank++;
}

static Result<const ptx::Function *> findKernel(const ptx::Module &module,
                                                StringRef name) {
  SmallVector<const ptx::Function *> kernels;
  for (const auto &[key, function] : module.functions) {
    if (!function.isKernel || function.scopes.empty())
      continue;
    if (function.name == name)
      return &function;
    kernels.push_back(&function);
  }
  if (kernels.size() != 1)
    return Status::error("the PTX holds ", kernels.size(),
                         " kernels, and none of that name");
  return kernels.front();
}

Result<Program> host::decodeKernel(StringRef text, StringRef name) {
  HLOGPU_TRY_VALUE(module, ptx::parseModule(text));
  HLOGPU_TRY_VALUE(kernel, findKernel(module, name));
  Program program;
  program.maxThreads = kernel->maxThreads.value_or(kMaxBlockThreads);
  Builder builder(program);
  Linkage linkage = {module, builder, Symbols(builder, module, *kernel)};
  linkage.functions[kernel] = std::nullopt;
  HLOGPU_TRY_VALUE(decoded, FunctionDecoder(linkage, *kernel).decode());
  program.entry = decoded.entry;
  if (std::max(program.local.size, program.parameters.size) >= kMaxWindowBytes)
    return Status::error("no GPU gives a thread ", kMaxWindowBytes,
                         " bytes of local memory or of parameters");
  allocateRegisters(program, builder.getNumRegisters());
  return program;
}

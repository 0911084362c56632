//===- Symbols.cpp - What the names in a kernel stand for -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Symbols.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir::hlogpu::runtime::host;
using llvm::StringRef;
using ptx::Space;
using ptx::Variable;

/// Dynamic shared memory starts at a multiple of this.
static constexpr uint64_t kSharedAlignment = 1024;

Symbols::Symbols(Builder &builder, const ptx::Module &module,
                 const ptx::Function &kernel)
    : builder(builder), moduleScope(module.scope) {
  for (const Variable &parameter : kernel.parameters)
    symbols[{&parameter, 0}] = place(parameter, Space::Param);
  placeSharedArrays(module);
}

/// The dynamic arrays all start behind the static ones.
void Symbols::placeSharedArrays(const ptx::Module &module) {
  llvm::SmallVector<const Variable *> dynamic;
  auto placeAll = [&](const ptx::Scope &scope) {
    for (const Variable &variable : scope.variables) {
      if (variable.space == Space::Shared && variable.size == 0)
        dynamic.push_back(&variable);
      else if (variable.space == Space::Shared)
        symbols[{&variable, 0}] = place(variable, Space::Shared);
    }
  };
  placeAll(module.scope);
  for (const auto &function : module.functions)
    llvm::for_each(function.second.scopes, placeAll);

  Window &shared = builder.getProgram().shared;
  if (!dynamic.empty())
    shared.size = llvm::alignTo(shared.size, kSharedAlignment);
  for (const Variable *variable : dynamic) {
    symbols[{variable, 0}] = place(*variable, Space::Shared);
    shared.variables.back().isDynamic = true;
  }
}

Symbol Symbols::place(const Variable &variable, Space space) {
  Program &program = builder.getProgram();
  auto describe = [&](StringRef what) {
    return (what + " '" + variable.name + "'").str();
  };
  auto addTo = [&](Window &window, StringRef what) {
    uint64_t offset = llvm::alignTo(window.size, variable.alignment);
    window.variables.push_back(
        {describe(what), offset, variable.size, variable.alignment});
    window.size = offset + variable.size;
    return makeWindowAddress({offset, uint32_t(window.variables.size())});
  };

  uint64_t address = 0;
  if (space == Space::Shared) {
    address = addTo(program.shared, "shared array");
  } else if (space == Space::Local) {
    address = addTo(program.local, "local array");
  } else if (space == Space::Param) {
    address = addTo(program.parameters, "kernel parameter");
  } else {
    GlobalVariable &global = program.globals.emplace_back();
    global = {.name = describe("global array"), .size = variable.size};
    std::byte *bytes = reserveBytes(global.storage, global.size);
    llvm::copy(variable.initializer, bytes);
    address = reinterpret_cast<uint64_t>(bytes);
  }
  return {&variable, space, builder.getConstant(address, /*isWide=*/true)};
}

Symbol Symbols::get(const ptx::Function &function, const Variable &variable,
                    uint64_t index) {
  auto [entry, isNew] = symbols.try_emplace({&variable, index});
  Symbol &symbol = entry->second;
  if (!isNew)
    return symbol;
  if (variable.space == Space::Register)
    return symbol = {
               &variable, Space::Register,
               builder.createVariable(variable.type.getTotalBits() == 64)};
  if (variable.space != Space::Param)
    return symbol = place(variable, variable.space);

  Symbol &alike = callParameters[{&function, variable.name, variable.size}];
  if (!alike.variable || alike.variable->alignment < variable.alignment)
    alike = place(variable, Space::Local);
  return symbol = alike;
}

std::optional<Symbol> Symbols::find(const ptx::Function &function,
                                    unsigned innermost, StringRef name) {
  auto search = [&](llvm::ArrayRef<Variable> variables) {
    for (const Variable &variable : variables) {
      StringRef rest = name;
      uint64_t index = 0;
      if (rest.consume_front(variable.name) &&
          (variable.rangeEnd ? llvm::to_integer(rest, index, /*Base=*/10) &&
                                   index < *variable.rangeEnd
                             : rest.empty()))
        return std::optional(get(function, variable, index));
    }
    return std::optional<Symbol>();
  };
  for (std::optional<unsigned> scope = innermost; scope;
       scope = function.scopes[*scope].parent)
    if (std::optional<Symbol> found = search(function.scopes[*scope].variables))
      return found;
  for (const std::vector<Variable> *variables :
       {&function.parameters, &function.results, &moduleScope.variables})
    if (std::optional<Symbol> found = search(*variables))
      return found;
  return std::nullopt;
}

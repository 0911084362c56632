//===- Symbols.h - What the names in a kernel stand for ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_DECODER_SYMBOLS_H
#define HLOGPU_LIB_HOSTDEVICE_DECODER_SYMBOLS_H

#include "Builder.h"

namespace mlir::hlogpu::runtime::host {

/// A register, or a variable in memory.
struct Symbol {
  const ptx::Variable *variable;
  /// Where it really is. The parameters of calls are in local memory.
  ptx::Space space;
  /// The register, or a constant with the address in `space`.
  Register value;
};

/// Lays out the variables of one kernel and of the functions that it calls.
class Symbols {
public:
  Symbols(Builder &builder, const ptx::Module &module,
          const ptx::Function &kernel);

  /// Looks for `name` in a scope of `function`, and in those around it.
  std::optional<Symbol> find(const ptx::Function &function, unsigned scope,
                             llvm::StringRef name);

  /// Returns a parameter or a result of `function`.
  Symbol getParameter(const ptx::Function &function,
                      const ptx::Variable &parameter) {
    return get(function, parameter, /*index=*/0);
  }

private:
  Symbol get(const ptx::Function &function, const ptx::Variable &variable,
             uint64_t index);
  Symbol place(const ptx::Variable &variable, ptx::Space space);
  void placeSharedArrays(const ptx::Module &module);

  Builder &builder;
  const ptx::Scope &moduleScope;
  std::map<std::pair<const ptx::Variable *, uint64_t>, Symbol> symbols;
  /// Each call declares its own parameters, and those of one name and size can
  /// share their memory.
  std::map<std::tuple<const ptx::Function *, llvm::StringRef, uint64_t>, Symbol>
      callParameters;
};

} // namespace mlir::hlogpu::runtime::host

#endif // HLOGPU_LIB_HOSTDEVICE_DECODER_SYMBOLS_H

//===- Lexer.h - The tokens of PTX ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_PTX_LEXER_H
#define HLOGPU_LIB_HOSTDEVICE_PTX_LEXER_H

#include "llvm/ADT/StringRef.h"

namespace mlir::hlogpu::runtime::host::ptx {

/// Cuts PTX into names, directives, numbers, strings and single marks. An
/// opcode is one token with all its modifiers, and so is `%tid.x`.
class Lexer {
public:
  explicit Lexer(llvm::StringRef text) : rest(text) { take(); }

  /// Returns the current token, which is empty at the end.
  llvm::StringRef peek() const { return token; }
  unsigned getLine() const { return line; }

  /// Returns the current token, and moves on.
  llvm::StringRef take();

  /// Moves on if the current token is `expected`.
  bool accept(llvm::StringRef expected);

  /// Moves to the first token of the next line.
  void skipLine();

private:
  void skipSpace();
  size_t measureToken() const;

  llvm::StringRef token, rest;
  unsigned line = 1;
};

} // namespace mlir::hlogpu::runtime::host::ptx

#endif // HLOGPU_LIB_HOSTDEVICE_PTX_LEXER_H

//===- Lexer.cpp - The tokens of PTX --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lexer.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;
using mlir::hlogpu::runtime::host::ptx::Lexer;

static bool isLetter(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '$' || c == '%';
}

void Lexer::skipSpace() {
  while (true) {
    size_t length = 1;
    if (rest.starts_with("//"))
      length = rest.find('\n');
    else if (rest.starts_with("/*"))
      length = std::min(rest.find("*/", 2), rest.size()) + 2;
    else if (rest.empty() || !llvm::isSpace(rest.front()))
      return;
    line += rest.substr(0, length).count('\n');
    rest = rest.substr(length);
  }
}

size_t Lexer::measureToken() const {
  if (rest.starts_with('"'))
    return std::min(rest.find('"', 1), rest.size()) + 1;
  // Directives need no space between them.
  bool isDirective = rest.starts_with('.');
  size_t length = isDirective;
  while (length < rest.size()) {
    if (length != 0 && rest.substr(length).starts_with("::"))
      length += 2;
    else if (isLetter(rest[length]) || (rest[length] == '.' && !isDirective))
      ++length;
    else
      break;
  }
  return std::max<size_t>(length, 1);
}

StringRef Lexer::take() {
  skipSpace();
  StringRef next = rest.take_front(measureToken());
  rest = rest.drop_front(next.size());
  return std::exchange(token, next);
}

bool Lexer::accept(StringRef expected) {
  if (token != expected)
    return false;
  take();
  return true;
}

void Lexer::skipLine() {
  rest = rest.substr(rest.find('\n'));
  take();
}

//===- Parser.cpp - Reads PTX text ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lexer.h"
#include "Syntax.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host::ptx;
using llvm::StringRef;

/// No variable of a real kernel is larger, or more strictly aligned.
static constexpr uint64_t kMaxVariableBytes = 1 << 28;

namespace {

/// After its first failure, a parser is at the end of the text.
class Parser {
public:
  explicit Parser(StringRef text) : lexer(text) {}

  Result<Module> parseModule();

private:
  void fail(StringRef expected);
  void expect(StringRef token);
  /// Takes `end`, or says that there is more before it.
  bool hasMoreBefore(StringRef end);
  bool skipAnnotation();
  StringRef parseName();
  uint64_t parseInteger();
  uint64_t parseSize();

  Operand parseNumber();
  Operand parseScalar();
  std::vector<Operand> parseScalars(StringRef end);
  Operand parseOperand();

  Variable parseVariableType();
  Variable parseVariable(Variable variable);
  void parseInitializer(Variable &variable);
  void parseDeclaration(Scope &scope);

  std::vector<Variable> parseParameters();
  void parseStatement(Function &function, unsigned scope);
  void parseBody(Function &function);
  Function parseFunction();

  Lexer lexer;
  Status failure;
};

} // namespace

//===----------------------------------------------------------------------===//
// Tokens
//===----------------------------------------------------------------------===//

void Parser::fail(StringRef expected) {
  if (failure.ok())
    failure = atLine(lexer.getLine(),
                     Status::error("expected ", expected.str(), ", found '",
                                   lexer.peek().take_front(40).str(), "'"));
  lexer = Lexer("");
}

void Parser::expect(StringRef token) {
  if (!lexer.accept(token))
    fail(("'" + token + "'").str());
}

bool Parser::hasMoreBefore(StringRef end) {
  if (!lexer.peek().empty() && lexer.peek() != end)
    return true;
  expect(end);
  return false;
}

/// Skips a directive that does not change what the code does.
bool Parser::skipAnnotation() {
  if (llvm::is_contained(
          {".version", ".target", ".address_size", ".file", ".loc"},
          lexer.peek())) {
    lexer.skipLine();
    return true;
  }
  if (lexer.peek() != ".pragma" && lexer.peek() != ".section")
    return false;
  for (StringRef end = lexer.take() == ".pragma" ? ";" : "}";
       hasMoreBefore(end);)
    lexer.take();
  return true;
}

static bool isName(StringRef token) {
  return !token.empty() &&
         (llvm::isAlpha(token.front()) || StringRef("_$%").contains(token[0]));
}

StringRef Parser::parseName() {
  if (!isName(lexer.peek()))
    fail("a name");
  return lexer.take();
}

uint64_t Parser::parseInteger() {
  bool isNegative = lexer.accept("-");
  uint64_t value = 0;
  if (lexer.peek().rtrim('U').getAsInteger(/*Radix=*/0, value))
    fail("a number");
  lexer.take();
  return isNegative ? -value : value;
}

uint64_t Parser::parseSize() {
  uint64_t size = parseInteger();
  if (size <= kMaxVariableBytes)
    return size;
  fail("a smaller size before this");
  return 0;
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

Operand Parser::parseNumber() {
  StringRef digits = lexer.peek();
  Operand number = {.kind = Operand::Kind::Single};
  if (digits.consume_front_insensitive("0d"))
    number.kind = Operand::Kind::Double;
  else if (!digits.consume_front_insensitive("0f"))
    return {.kind = Operand::Kind::Integer, .value = parseInteger()};
  if (digits.getAsInteger(/*Radix=*/16, number.value))
    fail("the bits of a float");
  lexer.take();
  return number;
}

Operand Parser::parseScalar() {
  bool isNegated = lexer.accept("!");
  if (!isName(lexer.peek()))
    return parseNumber();
  Operand name = {.isNegated = isNegated, .name = lexer.take()};
  if (lexer.accept("+") || lexer.peek() == "-")
    name.value = parseInteger();
  return name;
}

std::vector<Operand> Parser::parseScalars(StringRef end) {
  std::vector<Operand> scalars;
  while (hasMoreBefore(end)) {
    if (!scalars.empty())
      expect(",");
    scalars.push_back(parseScalar());
  }
  return scalars;
}

Operand Parser::parseOperand() {
  if (lexer.peek() == "{" || lexer.peek() == "(")
    return {.kind = Operand::Kind::List,
            .elements = parseScalars(lexer.take() == "{" ? "}" : ")")};
  bool isAddress = lexer.accept("[");
  Operand operand = parseScalar();
  if (isAddress) {
    operand.kind = Operand::Kind::Address;
    // What else the brackets hold is for instructions that are unknown.
    while (hasMoreBefore("]"))
      lexer.take();
  } else if (lexer.accept("|")) {
    return {.kind = Operand::Kind::List, .elements = {operand, parseScalar()}};
  }
  return operand;
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

/// Parses all that comes before a variable's name.
Variable Parser::parseVariableType() {
  Variable variable;
  if (std::optional<Space> space = parseSpace(lexer.peek().substr(1)))
    variable.space = *space;
  else
    fail("a directive that the host device knows");
  lexer.take();

  if (lexer.accept(".align"))
    variable.alignment = llvm::PowerOf2Ceil(parseSize());
  if (std::optional<Type> type = parseType(lexer.peek().substr(1)))
    variable.type = *type;
  else
    fail("a type");
  lexer.take();
  variable.size = variable.type.getBytes();
  variable.alignment =
      std::max<uint64_t>({variable.alignment, variable.size, 1});

  // This describes what a parameter points to.
  if (lexer.accept(".ptr"))
    while (lexer.peek().starts_with('.'))
      if (lexer.take() == ".align")
        parseInteger();
  return variable;
}

Variable Parser::parseVariable(Variable variable) {
  variable.name = parseName();
  if (lexer.accept("<")) {
    variable.rangeEnd = parseSize();
    expect(">");
  } else if (lexer.accept("[")) {
    variable.size *= lexer.peek() == "]" ? 0 : parseSize();
    expect("]");
  }
  if (lexer.accept("="))
    parseInitializer(variable);
  return variable;
}

void Parser::parseInitializer(Variable &variable) {
  Operand values = parseOperand();
  for (const Operand &value : values.kind == Operand::Kind::List
                                  ? llvm::ArrayRef(values.elements)
                                  : llvm::ArrayRef(values)) {
    if (!value.name.empty())
      return fail("only numbers in the initializer before this");
    for (unsigned byte = 0; byte < variable.type.getBytes(); ++byte)
      variable.initializer.push_back(std::byte(value.value >> 8 * byte));
  }
  variable.size = std::max(variable.size, variable.initializer.size());
}

void Parser::parseDeclaration(Scope &scope) {
  Variable type = parseVariableType();
  do
    scope.variables.push_back(parseVariable(type));
  while (lexer.accept(","));
  expect(";");
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

std::vector<Variable> Parser::parseParameters() {
  std::vector<Variable> parameters;
  if (!lexer.accept("("))
    return parameters;
  while (hasMoreBefore(")")) {
    if (!parameters.empty())
      expect(",");
    if (lexer.peek() != ".param")
      fail("'.param'");
    parameters.push_back(parseVariable(parseVariableType()));
  }
  return parameters;
}

void Parser::parseStatement(Function &function, unsigned scope) {
  if (skipAnnotation())
    return;
  if (lexer.peek().starts_with('.'))
    return parseDeclaration(function.scopes[scope]);

  Instruction instruction = {.line = lexer.getLine(), .scope = scope};
  if (lexer.accept("@"))
    instruction.guard = parseScalar();
  instruction.opcode = parseName();
  if (lexer.accept(":")) {
    StringRef label = instruction.opcode;
    if (lexer.accept(".branchtargets"))
      function.scopes[scope].branchTargets[label] = parseScalars(";");
    else
      function.scopes[scope].labels[label] = function.instructions.size();
    return;
  }
  while (hasMoreBefore(";")) {
    if (!instruction.operands.empty())
      expect(",");
    instruction.operands.push_back(parseOperand());
  }
  function.instructions.push_back(std::move(instruction));
}

void Parser::parseBody(Function &function) {
  std::optional<unsigned> scope;
  do {
    if (lexer.accept("{")) {
      function.scopes.push_back({.parent = scope});
      scope = function.scopes.size() - 1;
    } else if (hasMoreBefore("}")) {
      parseStatement(function, *scope);
    } else {
      scope = function.scopes[*scope].parent;
    }
  } while (scope);
}

Function Parser::parseFunction() {
  Function function;
  function.isKernel = lexer.take() == ".entry";
  function.results = parseParameters();
  function.name = parseName();
  function.parameters = parseParameters();
  while (lexer.peek().starts_with('.')) {
    if (lexer.accept(".maxntid") || lexer.accept(".reqntid")) {
      function.maxThreads = parseSize();
      while (lexer.accept(","))
        *function.maxThreads *= parseSize();
    } else if (lexer.accept(".minnctapersm") || lexer.accept(".maxnreg")) {
      parseInteger();
    } else if (!skipAnnotation() && !lexer.accept(".noreturn")) {
      fail("a directive that the host device knows");
    }
  }
  if (lexer.peek() == "{")
    parseBody(function);
  else
    expect(";");
  return function;
}

Result<Module> Parser::parseModule() {
  Module module;
  while (!lexer.peek().empty()) {
    if (skipAnnotation() || lexer.accept(".visible") ||
        lexer.accept(".extern") || lexer.accept(".weak"))
      continue;
    if (lexer.peek() != ".entry" && lexer.peek() != ".func") {
      parseDeclaration(module.scope);
      continue;
    }
    Function function = parseFunction();
    Function &known = module.functions[function.name];
    if (known.scopes.empty())
      known = std::move(function);
  }
  HLOGPU_TRY(failure);
  return module;
}

Result<Module> host::ptx::parseModule(StringRef text) {
  return Parser(text).parseModule();
}

//===- Syntax.h - PTX text as a tree ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parser knows PTX's grammar, and nothing of what instructions mean. Names
// point into the text, which must outlive the tree.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_PTX_SYNTAX_H
#define HLOGPU_LIB_HOSTDEVICE_PTX_SYNTAX_H

#include "HloGpu/Runtime/Status.h"
#include "llvm/ADT/StringMap.h"

#include <vector>

namespace mlir::hlogpu::runtime::host::ptx {

enum class Space : uint8_t { Register, Generic, Global, Shared, Local, Param };

/// Returns the state space `name`, which has no dot. Constants count as global.
std::optional<Space> parseSpace(llvm::StringRef name);

struct Type {
  enum Kind : uint8_t {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float,
    Bfloat,
    TensorFloat,
    E4m3,
    E5m2,
  };

  Kind kind = Bits;
  /// Of one element.
  uint8_t bits = 32;
  /// Whether a register holds two elements, as for `f16x2`.
  bool isPair = false;

  unsigned getTotalBits() const { return isPair ? 2 * bits : bits; }
  unsigned getBytes() const { return getTotalBits() / 8; }
  bool isFloat() const { return kind >= Float; }
  Type getElement() const { return {kind, bits}; }
  bool operator==(const Type &) const = default;
};

/// Returns the type `name`, which has no dot.
std::optional<Type> parseType(llvm::StringRef name);

struct Operand {
  enum class Kind : uint8_t {
    /// `name + value`, or `!name`.
    Name,
    Integer,
    /// `value` has the bits of an f32 or an f64.
    Single,
    Double,
    /// `[name + value]`
    Address,
    /// `{a, b}`, `(a, b)` or `a|b`
    List,
  };

  Kind kind = Kind::Name;
  bool isNegated = false;
  llvm::StringRef name;
  uint64_t value = 0;
  std::vector<Operand> elements;
};

struct Instruction {
  /// With its modifiers, such as "add.rn.f32".
  llvm::StringRef opcode;
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  unsigned line = 0;
  /// An index into `Function::scopes`.
  unsigned scope = 0;
};

struct Variable {
  llvm::StringRef name;
  Space space = Space::Register;
  Type type;
  uint64_t alignment = 1;
  /// 0 for an array whose size the launch gives.
  uint64_t size = 0;
  /// For `%r<N>`, which declares `%r0` up to `%rN-1`.
  std::optional<uint64_t> rangeEnd;
  std::vector<std::byte> initializer;
};

/// What is declared between a pair of braces, or in the module.
struct Scope {
  std::optional<unsigned> parent;
  std::vector<Variable> variables;
  /// The index of the instruction that follows each label.
  llvm::StringMap<unsigned> labels;
  /// The lists of labels that `brx.idx` chooses from.
  llvm::StringMap<std::vector<Operand>> branchTargets;
};

struct Function {
  llvm::StringRef name;
  bool isKernel = false;
  std::vector<Variable> results, parameters;
  /// The body comes first. Empty for a function that is only declared.
  std::vector<Scope> scopes;
  std::vector<Instruction> instructions;
  /// From `.maxntid` or `.reqntid`.
  std::optional<uint64_t> maxThreads;
};

struct Module {
  Scope scope;
  llvm::StringMap<Function> functions;
};

Result<Module> parseModule(llvm::StringRef text);

/// Returns `fault` as one at `line`.
inline Status atLine(unsigned line, const Status &fault) {
  return fault.within("line ", line, " of the PTX");
}

} // namespace mlir::hlogpu::runtime::host::ptx

#endif // HLOGPU_LIB_HOSTDEVICE_PTX_SYNTAX_H

//===- Decoder.h - The modifiers and operands of an instruction -*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_DECODER_DECODER_H
#define HLOGPU_LIB_HOSTDEVICE_DECODER_DECODER_H

#include "Symbols.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::hlogpu::runtime::host {

inline constexpr ptx::Type kPredicate = {ptx::Type::Predicate, 1},
                           kU32 = {ptx::Type::Unsigned, 32},
                           kU64 = {ptx::Type::Unsigned, 64},
                           kF32 = {ptx::Type::Float, 32},
                           kF64 = {ptx::Type::Float, 64};

/// A memory operand.
struct Address {
  /// Wide, whatever the space.
  Register base;
  uint64_t offset = 0;
  ptx::Space space = ptx::Space::Generic;

  AccessSite getSite(AccessSite::Kind kind, uint32_t size) const {
    return {kind, space, size, offset};
  }
};

/// Hands out the parts of one PTX instruction. Whatever nobody takes makes the
/// instruction unknown, so none runs with a modifier ignored. After a failure
/// the methods return placeholders, and the caller need not check.
class Decoder {
public:
  Decoder(Builder &builder, Symbols &symbols, const ptx::Function &function,
          const ptx::Instruction &instruction);

  /// The opcode without its modifiers.
  llvm::StringRef getName() const { return name; }

  /// These look at the modifiers that are left, which have no dots.
  bool has(llvm::StringRef modifier) const {
    return llvm::is_contained(modifiers, modifier);
  }
  std::optional<ptx::Type> peekType() const;

  /// These take a modifier if it is there.
  bool take(llvm::StringRef modifier);
  std::optional<unsigned> takeOneOf(llvm::ArrayRef<llvm::StringRef> choices);
  std::optional<ptx::Space> takeSpace();
  /// Drops the modifiers that are only hints.
  void ignore(llvm::function_ref<bool(llvm::StringRef)> isHint);

  /// These fail if it is not.
  unsigned expectOneOf(llvm::ArrayRef<llvm::StringRef> choices);
  void expect(llvm::StringRef modifier) { expectOneOf(modifier); }
  ptx::Type takeType();

  size_t getNumOperands() const { return instruction.operands.size(); }
  const ptx::Operand &getOperand(unsigned index);
  /// Returns the `count` elements of an operand; one needs no braces.
  llvm::ArrayRef<ptx::Operand> getElements(unsigned index, unsigned count);
  uint64_t getImmediate(unsigned index);
  std::optional<Symbol> findSymbol(llvm::StringRef symbol);

  Register read(const ptx::Operand &operand, ptx::Type type);
  Register read(unsigned index, ptx::Type type) {
    return read(getOperand(index), type);
  }
  llvm::SmallVector<Register> readElements(unsigned index, unsigned count,
                                           ptx::Type type);
  Address readAddress(unsigned index, std::optional<ptx::Space> space);

  /// All results are to be computed before the first is written.
  void write(const ptx::Operand &operand, ptx::Type type, Register value);
  void write(unsigned index, ptx::Type type, Register value) {
    write(getOperand(index), type, value);
  }
  void writeElements(unsigned index, ptx::Type type,
                     llvm::ArrayRef<Register> values);

  /// Decodes `result = function(sources)`.
  void compute(ptx::Type result, llvm::ArrayRef<ptx::Type> sources,
               LaneFunction function);

  /// The same for `count` sources of the result's type, which may be a pair.
  /// `build` is then called for each element.
  using ElementBuilder = llvm::function_ref<Register(llvm::ArrayRef<Register>)>;
  void buildElements(ptx::Type type, unsigned count, ElementBuilder build);
  void computeElements(ptx::Type type, unsigned count, LaneFunction function);

  void fail(const Status &fault);
  /// Fails because the host device lacks this form of the instruction.
  void refuse();

  /// Returns the first failure, or one for what was not taken.
  Status finish();

  Builder &builder;

private:
  Register readName(const ptx::Operand &operand, bool isWide);

  Symbols &symbols;
  const ptx::Function &function;
  const ptx::Instruction &instruction;
  llvm::StringRef name;
  llvm::SmallVector<llvm::StringRef, 8> modifiers;
  size_t operandsTaken = 0;
  Status failure;
};

} // namespace mlir::hlogpu::runtime::host

#endif // HLOGPU_LIB_HOSTDEVICE_DECODER_DECODER_H

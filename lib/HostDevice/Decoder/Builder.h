//===- Builder.h - Appends to a decoded kernel ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_DECODER_BUILDER_H
#define HLOGPU_LIB_HOSTDEVICE_DECODER_BUILDER_H

#include "LaneFunction.h"
#include "llvm/ADT/BitVector.h"

#include <map>

namespace mlir::hlogpu::runtime::host {

/// Builds a `Program` on registers that are numbered as they are made.
/// `allocateRegisters` gives them their columns afterwards.
class Builder {
public:
  explicit Builder(Program &program) : program(program) {}

  Program &getProgram() { return program; }

  /// Returns a register that may be assigned to any number of times.
  Register createVariable(bool isWide) { return create(isWide, false); }
  /// Returns a register for a result within one PTX instruction.
  Register createTemporary(bool isWide) { return create(isWide, true); }
  Register getConstant(uint64_t value, bool isWide = false);
  /// The carry flag of `add.cc` and its kin.
  Register getCarry() const { return carry; }

  void emit(Instruction::Handler handler, llvm::ArrayRef<Register> results,
            llvm::ArrayRef<Register> sources, uint32_t detail = 0);
  Register apply(LaneFunction function, llvm::ArrayRef<Register> sources);

  /// Sets `variable` to `value`. If that is a temporary, it is used up.
  void assign(Register variable, Register value);

  /// Returns `value`, which has `type`, extended or cut to fill a register.
  Register resize(Register value, ptx::Type type, bool isWide);

  /// Returns the `count` equal parts of `value`, which has `bits`, from the low
  /// end; and the reverse.
  llvm::SmallVector<Register, 4> unpack(Register value, unsigned bits,
                                        unsigned count);
  Register pack(llvm::ArrayRef<Register> parts, unsigned bits);

  /// Returns the index of `site`.
  uint32_t addSite(const AccessSite &site);

  uint32_t createBlock();
  /// Appends to `block` from now on.
  void startBlock(uint32_t block);
  /// Ends the current block with a jump to a new one, and returns that.
  BasicBlock &splitBlock();
  uint32_t getPosition() const { return position; }
  BasicBlock &getBlock() { return program.blocks[position]; }

  /// Makes the lanes in `members` wait for each other here.
  void waitFor(Register members) { splitBlock().members = members; }

  uint32_t getNumRegisters() const { return temporaries.size(); }

private:
  Register create(bool isWide, bool isTemporary);

  Program &program;
  uint32_t position = 0;
  /// How many blocks were started. That is a block's rank at first.
  uint32_t started = 0;
  llvm::BitVector temporaries;
  std::map<std::pair<uint64_t, bool>, Register> constants;
  Register carry = createVariable(/*isWide=*/false);
};

/// Gives columns to the `count` registers of `program`. Those that live within
/// one basic block share theirs, which keeps a long kernel's in the cache.
void allocateRegisters(Program &program, uint32_t count);

} // namespace mlir::hlogpu::runtime::host

#endif // HLOGPU_LIB_HOSTDEVICE_DECODER_BUILDER_H

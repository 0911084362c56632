//===- RegisterAllocation.cpp - Gives registers their storage -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Builder.h"

#include "llvm/ADT/STLExtras.h"

using namespace mlir::hlogpu::runtime::host;

static constexpr uint32_t kNone = ~0u;

namespace {

struct LiveRange {
  /// The one block that names the register.
  uint32_t block = kNone;
  /// Whether it carries a value from one run of a block to another.
  bool isGlobal = false;
  /// The operands that name it, and have no column yet.
  uint32_t mentions = 0;
  uint32_t column = kNone;
};

} // namespace

/// Calls `visit(register, isResult)` in the order in which `block` reads and
/// writes, and `finish()` after each instruction.
template <typename Visitor, typename Finisher>
static void walkRegisters(BasicBlock &block, Visitor visit, Finisher finish) {
  auto visitAll = [&](std::span<Register> values, bool areResults) {
    for (Register &value : values)
      if (!value.isConstant)
        visit(value, areResults);
  };
  if (block.members)
    visitAll({&*block.members, 1}, false);
  for (Instruction &instruction : block.instructions) {
    std::span<Register> operands = instruction.operands;
    visitAll(operands.subspan(instruction.numResults), false);
    visitAll(operands.first(instruction.numResults), true);
    finish();
  }
  if (block.selector)
    visitAll({&*block.selector, 1}, false);
  finish();
}

void mlir::hlogpu::runtime::host::allocateRegisters(Program &program,
                                                    uint32_t count) {
  std::vector<LiveRange> ranges(count);
  for (auto [index, block] : llvm::enumerate(program.blocks))
    walkRegisters(
        block,
        [&](Register value, bool isResult) {
          LiveRange &range = ranges[value.index];
          range.isGlobal |=
              range.block == kNone ? !isResult : range.block != index;
          range.block = index;
          ++range.mentions;
        },
        [] {});

  // Indexed by whether they are wide.
  std::vector<uint32_t> unused[2];
  llvm::SmallVector<Register> dead;
  auto place = [&](Register &value, bool) {
    LiveRange &range = ranges[value.index];
    std::vector<uint32_t> &pool = unused[value.isWide];
    if (range.column == kNone && !range.isGlobal && !pool.empty()) {
      range.column = pool.back();
      pool.pop_back();
    } else if (range.column == kNone) {
      range.column = program.registerColumns;
      program.registerColumns += 1 + value.isWide;
    }
    value.index = range.column;
    if (--range.mentions == 0 && !range.isGlobal)
      dead.push_back(value);
  };
  for (BasicBlock &block : program.blocks)
    walkRegisters(block, place, [&] {
      for (Register value : dead)
        unused[value.isWide].push_back(value.index);
      dead.clear();
    });
}

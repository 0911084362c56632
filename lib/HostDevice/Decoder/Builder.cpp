//===- Builder.cpp - Appends to a decoded kernel --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Builder.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

using namespace mlir::hlogpu::runtime::host;
using llvm::ArrayRef;
using ptx::Type;

Register Builder::create(bool isWide, bool isTemporary) {
  temporaries.push_back(isTemporary);
  return {.index = temporaries.size() - 1, .isWide = isWide};
}

template <typename Bits>
static void appendSplat(std::vector<Column> &columns, Bits value) {
  Lanes<Bits> lanes;
  lanes.fill(value);
  size_t first = columns.size();
  columns.resize(first + sizeof(lanes) / sizeof(Column));
  std::memcpy(&columns[first], &lanes, sizeof(lanes));
}

Register Builder::getConstant(uint64_t value, bool isWide) {
  auto [entry, isNew] = constants.try_emplace(
      {value, isWide}, Register{uint32_t(program.constants.size()), isWide,
                                /*isConstant=*/true});
  if (isNew && isWide)
    appendSplat<uint64_t>(program.constants, value);
  else if (isNew)
    appendSplat<uint32_t>(program.constants, value);
  return entry->second;
}

void Builder::emit(Instruction::Handler handler, ArrayRef<Register> results,
                   ArrayRef<Register> sources, uint32_t detail) {
  Instruction &instruction = getBlock().instructions.emplace_back();
  instruction = {handler, llvm::to_vector<4>(results), uint32_t(results.size()),
                 detail};
  llvm::append_range(instruction.operands, sources);
}

Register Builder::apply(LaneFunction function, ArrayRef<Register> sources) {
  Register result = createTemporary(function.isWide);
  emit(function.handler, result, sources);
  return result;
}

void Builder::assign(Register variable, Register value) {
  assert(variable.isWide == value.isWide);
  std::vector<Instruction> &code = getBlock().instructions;
  if (!value.isConstant && temporaries[value.index] && !code.empty()) {
    for (Register &result :
         std::span(code.back().operands).first(code.back().numResults)) {
      if (result == value) {
        result = variable;
        return;
      }
    }
  }
  Type type = {Type::Bits, uint8_t(value.isWide ? 64 : 32)};
  emit(onBits(type, []<typename T>(T x) { return x; }).handler, variable,
       value);
}

Register Builder::resize(Register value, Type type, bool isWide) {
  bool isSigned = type.kind == Type::Signed;
  if (value.isWide && (!isWide || type.getTotalBits() < 64))
    value = apply([](uint64_t x) { return uint32_t(x); }, value);
  if (type.getTotalBits() == 8)
    value = isSigned ? apply([](int8_t x) { return x; }, value)
                     : apply([](uint8_t x) { return x; }, value);
  if (type.getTotalBits() == 16)
    value = isSigned ? apply([](int16_t x) { return x; }, value)
                     : apply([](uint16_t x) { return x; }, value);
  if (isWide && !value.isWide)
    value = isSigned ? apply([](int32_t x) { return int64_t(x); }, value)
                     : apply([](uint32_t x) { return uint64_t(x); }, value);
  return value;
}

llvm::SmallVector<Register, 4> Builder::unpack(Register value, unsigned bits,
                                               unsigned count) {
  if (count == 1)
    return {value};
  llvm::SmallVector<Register, 4> parts;
  if (bits == 64) {
    for (Register half :
         {apply([](uint64_t x) { return uint32_t(x); }, value),
          apply([](uint64_t x) { return uint32_t(x >> 32); }, value)})
      llvm::append_range(parts, unpack(half, 32, count / 2));
    return parts;
  }
  for (unsigned part = 0; part < count; ++part)
    parts.push_back(apply([](uint32_t x, uint32_t shift) { return x >> shift; },
                          {value, getConstant(part * bits / count)}));
  return parts;
}

Register Builder::pack(ArrayRef<Register> parts, unsigned bits) {
  if (parts.size() == 1)
    return parts.front();
  Register halves[] = {pack(parts.take_front(parts.size() / 2), bits / 2),
                       pack(parts.drop_front(parts.size() / 2), bits / 2)};
  if (bits == 64)
    return apply([](uint32_t x, uint32_t y) { return uint64_t(y) << 32 | x; },
                 halves);
  if (bits == 32)
    return apply([](uint16_t x, uint32_t y) { return y << 16 | x; }, halves);
  return apply([](uint8_t x, uint32_t y) { return y << 8 | x; }, halves);
}

uint32_t Builder::addSite(const AccessSite &site) {
  program.sites.push_back(site);
  return program.sites.size() - 1;
}

uint32_t Builder::createBlock() {
  program.blocks.emplace_back();
  return program.blocks.size() - 1;
}

void Builder::startBlock(uint32_t block) {
  position = block;
  getBlock().rank = started++;
}

BasicBlock &Builder::splitBlock() {
  uint32_t next = createBlock();
  getBlock().successors = {next};
  startBlock(next);
  return getBlock();
}

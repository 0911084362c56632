//===- Comparisons.cpp - Comparison and selection -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Instructions.h"

#include "llvm/ADT/STLExtras.h"

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;
using ptx::Type;

namespace {

/// How two numbers relate. A comparison is the set of those that make it true.
enum Relation : uint32_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

} // namespace

static uint32_t takeComparison(Decoder &decoder) {
  static constexpr std::pair<llvm::StringLiteral, uint32_t> kComparisons[] = {
      {"eq", Equal},
      {"ne", Less | Greater},
      {"lt", Less},
      {"le", Less | Equal},
      {"gt", Greater},
      {"ge", Greater | Equal},
      {"lo", Less},
      {"ls", Less | Equal},
      {"hi", Greater},
      {"hs", Greater | Equal},
      {"equ", Unordered | Equal},
      {"neu", Unordered | Less | Greater},
      {"ltu", Unordered | Less},
      {"leu", Unordered | Less | Equal},
      {"gtu", Unordered | Greater},
      {"geu", Unordered | Greater | Equal},
      {"num", Less | Equal | Greater},
      {"nan", Unordered}};
  for (auto [name, relations] : kComparisons)
    if (decoder.take(name))
      return relations;
  decoder.refuse();
  return 0;
}

static constexpr auto kCompare = []<typename T>(T x, T y, uint32_t accepted) {
  uint32_t relation = (x < y) * Less + (x == y) * Equal + (x > y) * Greater;
  return ((relation == 0 ? Unordered : relation) & accepted) != 0;
};

/// A pair has a result for each element.
static void decodeSetPredicate(Decoder &decoder) {
  Builder &builder = decoder.builder;
  Type type = decoder.takeType();
  Register accepted = builder.getConstant(takeComparison(decoder));
  FloatModifiers modifiers(decoder, type);
  unsigned width = type.isPair ? 2 : 1;
  auto read = [&](unsigned index) {
    auto parts =
        builder.unpack(decoder.read(index, type), type.getTotalBits(), width);
    if (type.isFloat())
      for (Register &part : parts)
        part = modifiers.prepare(part, type);
    return parts;
  };
  LaneFunction compare =
      type.isFloat() ? onFloats(type, kCompare) : onIntegers(type, kCompare);
  LaneFunction combiners[] = {[](bool x, bool y) { return x && y; },
                              [](bool x, bool y) { return x || y; },
                              [](bool x, bool y) { return x != y; }};
  std::optional<unsigned> combiner = decoder.takeOneOf({"and", "or", "xor"});

  llvm::SmallVector<Register, 2> results;
  for (auto [x, y] : llvm::zip_equal(read(1), read(2))) {
    Register result = builder.apply(compare, {x, y, accepted});
    if (combiner)
      result = builder.apply(combiners[*combiner],
                             {result, decoder.read(3, kPredicate)});
    results.push_back(result);
  }
  decoder.writeElements(0, kPredicate, results);
}

static void decodeSelect(Decoder &decoder) {
  Type type = decoder.takeType();
  decoder.compute(type, {type, type, kPredicate},
                  onBits(type, []<typename T>(T x, T y, bool first) {
                    return first ? x : y;
                  }));
}

void host::addComparisons(InstructionTable &table) {
  table["setp"] = decodeSetPredicate;
  table["selp"] = decodeSelect;
}

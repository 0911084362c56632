//===- FloatModifiers.cpp - Rounding, flushing and clamping ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Machine/NarrowFloat.h"
#include "Instructions.h"

#include <cfenv>

using namespace mlir::hlogpu::runtime::host;
using ptx::Type;

static constexpr int kRoundings[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD,
                                     FE_UPWARD};

static Register flush(Builder &builder, Register value) {
  return builder.apply(
      [](uint32_t bits) {
        return bits & 0x7f800000 ? bits : bits & 0x80000000;
      },
      value);
}

/// The forms for f16 that flush or round in a direction stay unknown.
FloatModifiers::FloatModifiers(Decoder &decoder, Type type)
    : builder(decoder.builder), type(type.getElement()),
      flushes(this->type != Type{Type::Float, 16} && decoder.take("ftz")),
      saturates(decoder.take("sat")), rectifies(decoder.take("relu")),
      rounding(FE_TONEAREST) {
  if (!decoder.take("rn") && type.bits >= 32)
    rounding =
        kRoundings[decoder.takeOneOf({"rn", "rz", "rm", "rp"}).value_or(0)];
}

Register FloatModifiers::prepare(Register source, Type from) const {
  if (from.bits == 16)
    source =
        from.kind == Type::Bfloat
            ? builder.apply([](uint16_t x) { return Bfloat::widen(x); }, source)
            : builder.apply([](uint16_t x) { return Half::widen(x); }, source);
  return flushes && !source.isWide ? flush(builder, source) : source;
}

Register FloatModifiers::round(LaneFunction function,
                               llvm::ArrayRef<Register> sources) const {
  if (rounding == FE_TONEAREST)
    return builder.apply(function, sources);
  auto setRounding = [](Warp &, const Instruction &instruction, LaneMask) {
    std::fesetround(instruction.detail);
  };
  builder.emit(setRounding, {}, {}, rounding);
  Register result = builder.apply(function, sources);
  builder.emit(setRounding, {}, {}, FE_TONEAREST);
  return result;
}

Register FloatModifiers::finish(Register result) const {
  if (flushes && !result.isWide)
    result = flush(builder, result);
  if (saturates)
    result = builder.apply(
        onFloats(type,
                 []<typename T>(T x) { return x > 0 ? std::min<T>(x, 1) : 0; }),
        result);
  if (rectifies)
    result = builder.apply(
        onFloats(type, []<typename T>(T x) { return x <= 0 ? 0 : x; }), result);
  if (type.bits != 16)
    return result;
  return type.kind == Type::Bfloat
             ? builder.apply([](float x) { return Bfloat::round(x); }, result)
             : builder.apply([](float x) { return Half::round(x); }, result);
}

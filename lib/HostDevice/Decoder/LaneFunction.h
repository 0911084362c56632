//===- LaneFunction.h - Scalar functions as instructions --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_DECODER_LANEFUNCTION_H
#define HLOGPU_LIB_HOSTDEVICE_DECODER_LANEFUNCTION_H

#include "../Machine/Warp.h"

#include <cmath>

namespace mlir::hlogpu::runtime::host {

/// How a register holds a `T`.
template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <typename T>
T fromBits(BitsOf<T> bits) {
  if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<T>(bits);
  else
    return static_cast<T>(bits);
}

/// Extends a narrow integer as its type says. A GPU's f32 arithmetic makes one
/// NaN, whatever its operands were.
template <typename T>
BitsOf<T> toBits(T value) {
  if constexpr (std::is_same_v<T, float>)
    return std::isnan(value) ? 0x7fffffff : std::bit_cast<uint32_t>(value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<uint64_t>(value);
  else
    return static_cast<BitsOf<T>>(value);
}

/// Sets `lanes` of `target` to `compute(lane)`, which may read that lane of it.
template <typename Bits, typename Function>
[[gnu::always_inline]] inline void setLanes(Lanes<Bits> &target, LaneMask lanes,
                                            Function compute) {
  if (lanes != kAllLanes) {
    forEachLane(lanes, [&](unsigned lane) { target[lane] = compute(lane); });
    return;
  }
  // With nothing to alias, this loop is vectorised.
  Lanes<Bits> values;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    values[lane] = compute(lane);
  target = values;
}

template <auto Call>
struct Lanewise;

/// The instruction that applies a lambda without captures to each lane.
template <typename Lambda, typename Result, typename... Sources,
          Result (Lambda::*Call)(Sources...) const>
struct Lanewise<Call> {
  static constexpr bool kIsWide = sizeof(Result) == 8;

  static void run(Warp &warp, const Instruction &instruction, LaneMask lanes) {
    assert(instruction.operands.size() == 1 + sizeof...(Sources));
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      apply(warp.get<BitsOf<Result>>(instruction.operands[0]), lanes,
            warp.get<BitsOf<Sources>>(instruction.operands[1 + Index])...);
    }(std::index_sequence_for<Sources...>());
  }

private:
  static void apply(Lanes<BitsOf<Result>> &target, LaneMask lanes,
                    const Lanes<BitsOf<Sources>> &...sources) {
    setLanes(target, lanes, [&](unsigned lane) {
      return toBits<Result>(
          (Lambda().*Call)(fromBits<Sources>(sources[lane])...));
    });
  }
};

/// A function of some registers that gives one.
struct LaneFunction {
  Instruction::Handler handler;
  bool isWide;

  template <auto Call>
  LaneFunction(Lanewise<Call> function)
      : handler(function.run), isWide(function.kIsWide) {}

  /// From a lambda on scalars.
  template <typename Lambda>
  LaneFunction(Lambda) : LaneFunction(Lanewise<&Lambda::operator()>()) {}

  /// From a lambda that is a template of one type.
  template <typename T, typename Lambda>
  static LaneFunction on(Lambda) {
    return Lanewise<&Lambda::template operator()<T>>();
  }
};

// These choose the `T` of such a lambda for the elements of a PTX type.

/// For an operation whose low bits do not depend on those above them.
template <typename Lambda>
LaneFunction onBits(ptx::Type type, Lambda lambda) {
  return type.bits == 64 ? LaneFunction::on<uint64_t>(lambda)
                         : LaneFunction::on<uint32_t>(lambda);
}

template <typename Lambda>
LaneFunction onIntegers(ptx::Type type, Lambda lambda) {
  bool isSigned = type.kind == ptx::Type::Signed;
  if (type.bits == 64)
    return isSigned ? LaneFunction::on<int64_t>(lambda)
                    : LaneFunction::on<uint64_t>(lambda);
  if (type.bits == 32)
    return isSigned ? LaneFunction::on<int32_t>(lambda)
                    : LaneFunction::on<uint32_t>(lambda);
  return isSigned ? LaneFunction::on<int16_t>(lambda)
                  : LaneFunction::on<uint16_t>(lambda);
}

/// Narrow floats are computed on as f32.
template <typename Lambda>
LaneFunction onFloats(ptx::Type type, Lambda lambda) {
  return type.bits == 64 ? LaneFunction::on<double>(lambda)
                         : LaneFunction::on<float>(lambda);
}

} // namespace mlir::hlogpu::runtime::host

#endif // HLOGPU_LIB_HOSTDEVICE_DECODER_LANEFUNCTION_H

//===- NarrowFloat.h - Conversions of 16-bit floats -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Processors differ in which of these they have, and some flush denormals or
// round twice. These do neither, and have no branches, so loops over them are
// vectorised.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_HOSTDEVICE_MACHINE_NARROWFLOAT_H
#define HLOGPU_LIB_HOSTDEVICE_MACHINE_NARROWFLOAT_H

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace mlir::hlogpu::runtime::host {

/// Returns the float that equals `value`, or else that neighbour whose last bit
/// is set. Rounding this to a narrower type equals rounding `value`.
inline float roundToOdd(double value) {
  float nearest = value;
  uint32_t bits = std::bit_cast<uint32_t>(nearest);
  bits -= std::fabs(nearest) > std::fabs(value);
  return std::bit_cast<float>(bits | (nearest != value));
}

/// An IEEE format of 16 bits, of which the fraction has `Fraction`.
template <int Fraction>
class NarrowFloat {
public:
  static float widen(uint16_t bits) {
    uint32_t magnitude = bits & (kSign - 1), shifted = magnitude << kDropped;
    uint32_t wide =
        magnitude >= kInfinity ? shifted | 0x7f800000 : shifted + kRebias;
    if (kRebias != 0 && magnitude >> Fraction == 0)
      wide = std::bit_cast<uint32_t>(std::bit_cast<float>(kAnchor + magnitude) -
                                     std::bit_cast<float>(kAnchor));
    return std::bit_cast<float>(uint32_t(bits & kSign) << 16 | wide);
  }

  /// Rounds to nearest, ties to even. A NaN becomes that which a GPU makes.
  static uint16_t round(float value) {
    uint32_t bits = std::bit_cast<uint32_t>(value), wide = bits << 1 >> 1;
    uint32_t half = (1 << (kDropped - 1)) - 1 + (wide >> kDropped & 1);
    uint32_t narrow = std::min((wide - kRebias + half) >> kDropped, kInfinity);
    if (kRebias != 0 && wide < kRebias + (1 << 23))
      narrow = std::bit_cast<uint32_t>(std::fabs(value) +
                                       std::bit_cast<float>(kAnchor)) -
               kAnchor;
    return std::isnan(value) ? kSign - 1 : (bits >> 16 & kSign) | narrow;
  }

private:
  static constexpr uint32_t kSign = 0x8000;
  static constexpr uint32_t kInfinity = kSign - (1 << Fraction);
  /// The bits of a float's fraction that this format lacks.
  static constexpr int kDropped = 23 - Fraction;
  /// The difference of the two biases, at the place of a float's exponent.
  static constexpr uint32_t kRebias = (128 - (1 << (14 - Fraction))) << 23;
  /// A float whose last place is that of this format's denormals.
  static constexpr uint32_t kAnchor = kRebias + ((1 + kDropped) << 23);
};

using Half = NarrowFloat<10>;
using Bfloat = NarrowFloat<7>;

} // namespace mlir::hlogpu::runtime::host

#endif // HLOGPU_LIB_HOSTDEVICE_MACHINE_NARROWFLOAT_H

//===- RandomInputs.cpp - Seeded arrays -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Arrays/RandomInputs.h"

#include "HloGpu/Runtime/ElementTraits.h"

#include <bit>
#include <cstring>
#include <random>

namespace mlir::hlogpu::runtime {

/// Makes an element's bits from random ones. The standard fixes the output of
/// its engines but not of its distributions, so those are no use here.
static uint64_t makeElement(const ElementTraits &traits, uint64_t random) {
  if (!traits.isFloat())
    return random % (traits.numpyKind == 'b' ? 2 : 8);
  // Each binade is half as likely as the one above it, down to the least that
  // is normal in every type.
  uint64_t exponent =
      traits.getExponentBias() - 1 - std::countr_zero(random | 32);
  uint64_t sign = (random >> 6) & 1;
  uint64_t mantissa = random >> (64 - traits.mantissaBits);
  return (sign << traits.exponentBits | exponent) << traits.mantissaBits |
         mantissa;
}

Array makeRandomArray(const ArrayType &type, uint64_t seed) {
  const ElementTraits &traits = getTraits(getPartType(type.elementType));
  std::mt19937_64 engine(seed);
  Array array(type);
  for (size_t at = 0; at < array.getByteSize(); at += traits.bytes) {
    uint64_t bits = makeElement(traits, engine());
    std::memcpy(array.data() + at, &bits, traits.bytes);
  }
  return array;
}

std::vector<std::vector<Array>>
makeRandomInputs(std::span<const ArrayType> types, size_t numDevices,
                 uint64_t seed) {
  std::mt19937_64 seeds(seed);
  std::vector<std::vector<Array>> inputs(numDevices);
  for (std::vector<Array> &ofDevice : inputs)
    for (const ArrayType &type : types)
      ofDevice.push_back(makeRandomArray(type, seeds()));
  return inputs;
}

} // namespace mlir::hlogpu::runtime

//===- ElementTraits.h - How elements are stored ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_RUNTIME_ELEMENTTRAITS_H
#define HLOGPU_RUNTIME_ELEMENTTRAITS_H

#include "HloGpu/Runtime/Array.h"

namespace mlir::hlogpu::runtime {

/// The facts about one element type.
struct ElementTraits {
  std::string_view name;
  size_t bytes;
  /// NumPy's letter: `b`, `i`, `u`, `f`, `c`, or `V` for a float that it lacks.
  char numpyKind;
  /// The fields of a real float. Both are 0 for other types.
  int exponentBits = 0, mantissaBits = 0;

  bool isFloat() const { return exponentBits != 0; }
  int getExponentBias() const { return (1 << (exponentBits - 1)) - 1; }
};

const ElementTraits &getTraits(ElementType type);

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_RUNTIME_ELEMENTTRAITS_H

//===- Estimates.h - The times of the ways to scatter -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_LEGALIZE_SCATTERS_ESTIMATES_H
#define HLOGPU_LIB_TRANSFORMS_LEGALIZE_SCATTERS_ESTIMATES_H

#include "PlainScatter.h"

#include "HloGpu/Kernels/Chip.h"

namespace mlir::hlogpu {

/// Estimates the seconds that each method would take for a scatter of one
/// array, before any is built. Keys are taken to be evenly spread.
class ScatterEstimates {
public:
  ScatterEstimates(const PlainScatter &scatter, const Chip &chip);

  /// The atomics work on elements of `type`.
  double getAtomics(Type type) const;
  /// `counting` is the scatter of integers that counts each row's updates.
  double getCounts(const PlainScatter &counting) const;
  double getMasks() const;
  double getPrivatized(int64_t chunk) const;
  /// Returns the size for which `getPrivatized` is least.
  int64_t choosePrivateChunk() const;
  double getSort() const;

private:
  double getMemory(double bytes) const;
  double getCache(double bytes) const;
  double getArithmetic(double operations) const;
  double getSmallKernel() const;
  double getFill(double bytes) const;
  double getSorting(int64_t length) const;
  double getSortedReads() const;

  const PlainScatter &scatter;
  const Chip &chip;
  double rows, count, rowBytes;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_LEGALIZE_SCATTERS_ESTIMATES_H

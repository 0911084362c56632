//===- ReductionView.h - Reductions as three dimensions ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_INDEXING_REDUCTIONVIEW_H
#define HLOGPU_ANALYSIS_INDEXING_REDUCTIONVIEW_H

#include "HloGpu/Dialect/HloGpuOps.h"

#include <numeric>

namespace mlir::hlogpu {

/// A reduction seen on an array of shape [outer, reduced, inner]. It combines
/// runs of `chunk` elements along the middle dimension; the last may be short.
struct ReductionView {
  int64_t outer = 1;
  int64_t reduced = 1;
  int64_t inner = 1;
  int64_t chunk = 1;

  int64_t getNumChunks() const { return llvm::divideCeil(reduced, chunk); }
  int64_t getNumInputs() const { return outer * reduced * inner; }
  int64_t getNumResults() const { return outer * getNumChunks() * inner; }
  /// Returns the largest number that divides each run's start and length.
  int64_t getAlignment() const { return std::gcd(chunk, reduced); }
  bool operator==(const ReductionView &) const = default;
};

/// Returns the view of a `reduce` over neighbouring dimensions, or of a
/// `reduce_window` that cuts one dimension into chunks.
std::optional<ReductionView> getReductionView(Operation *op);

/// Returns whether several threads share each result of `op`. Other reductions
/// are a loop in one thread, and fuse like any indexed op.
bool isCooperativeReduction(Operation *op);

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_INDEXING_REDUCTIONVIEW_H

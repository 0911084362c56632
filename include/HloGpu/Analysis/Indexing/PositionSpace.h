//===- PositionSpace.h - How positions move ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_INDEXING_POSITIONSPACE_H
#define HLOGPU_ANALYSIS_INDEXING_POSITIONSPACE_H

#include "HloGpu/Analysis/Indexing/IndexSpace.h"

#include <array>

namespace mlir::hlogpu {

/// An index space that the kernels of one block share, so that they reuse its
/// simplifications.
class PositionSpace {
public:
  /// How a position changes from one element of work to the next.
  struct Motion {
    /// The position without its constant term, and that term.
    AffineExpr base;
    int64_t offset;
    /// The step between neighbouring result elements.
    int64_t stride;
    /// The step between iterations of the loops within a thread.
    int64_t loopStride;
  };

  explicit PositionSpace(MLIRContext *context) : space(context) {}

  IndexSpace &getIndexSpace() { return space; }

  /// Returns the position that runs over `size` elements.
  AffineExpr getSweep(int64_t size);

  Motion getMotion(AffineExpr position);

private:
  /// An expression's value at the origin, a step along the free variables, and
  /// a step along the loop variables.
  using Samples = std::array<int64_t, 3>;
  Samples sample(AffineExpr expr);
  Samples sample(const IndexSpace::Variable &variable);

  IndexSpace space;
  DenseMap<int64_t, AffineExpr> sweeps;
  DenseMap<AffineExpr, Samples> samples;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_INDEXING_POSITIONSPACE_H

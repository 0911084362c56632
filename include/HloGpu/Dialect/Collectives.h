//===- Collectives.h - Who exchanges what -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_COLLECTIVES_H
#define HLOGPU_DIALECT_COLLECTIVES_H

#include "HloGpu/Dialect/HloGpuOps.h"

namespace mlir::hlogpu {

/// What the ids in a collective's groups stand for.
enum class IdKind {
  /// Each partition has its own copy of a group of replicas.
  Replica,
  /// Each replica has its own copy of a group of partitions.
  Partition,
  /// A replica, with all its partitions.
  WholeReplica,
  Device,
};

IdKind getIdKind(CollectiveOpInterface op);

/// Returns how many ids of that kind the module around `op` has.
int64_t getNumIds(CollectiveOpInterface op);

/// Returns how many devices each group has, unless they differ. All ids of a
/// permute count as one group.
std::optional<int64_t> getGroupSize(CollectiveOpInterface op);

/// Returns the dimension along which `op` joins or cuts; 0 if it does neither.
int64_t getExchangeDimension(CollectiveOpInterface op);

/// An associative and commutative way to combine two arrays.
enum class Reduction { Sum, Product, Min, Max, And, Or };

/// Returns what `op` computes, if it is a reduction. On pred that is always
/// `And` or `Or`, which no other type has.
std::optional<Reduction> getReduction(Operation *op);
/// Returns the reduction that is all that `reducer` does, if there is one.
std::optional<Reduction> getReduction(Region &reducer);

} // namespace mlir::hlogpu

#endif // HLOGPU_DIALECT_COLLECTIVES_H

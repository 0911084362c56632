//===- ThreadMapping.h - Which elements a thread takes ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_THREADMAPPING_H
#define HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_THREADMAPPING_H

#include "../Thread/PartEmitter.h"
#include "HloGpu/Analysis/Indexing/ReductionView.h"

namespace mlir::hlogpu {

/// A thread's vectors in one trip of a strided loop.
struct Slot {
  /// The number of the vector in the run. In bounds, even if not `valid`.
  AffineExpr vector;
  Value valid;
};

/// Emits a loop in which a thread takes the vectors `first`, `first + stride`
/// and so on below `limit`, `unroll` at a time. `limit` is at most `size`. If
/// `first` is below `stride`, a known `divisor` of `limit` may save the guards.
Values emitStridedLoop(PartEmitter &emitter, AffineExpr first, int64_t stride,
                       int64_t unroll, Value limit, int64_t size,
                       ValueRange state,
                       function_ref<Values(ArrayRef<Slot>, ValueRange)> body,
                       int64_t divisor = 1);

/// Which run of a reduction's view a thread works on.
struct Run {
  /// The position of its first element, counted along `outer` and `reduced`.
  AffineExpr start;
  /// Its length, in units of `granule` elements.
  Value length;
  /// A number that divides every run's length.
  int64_t divisor = 1;
};

/// Returns run `number`, counted along `outer` and the chunks. Its length is 0
/// unless `valid` holds.
Run emitRun(PartEmitter &emitter, const ReductionView &view, AffineExpr number,
            int64_t granule, Value valid);

/// Returns a variable for the lesser of `id` and `size - 1`, and sets `valid`
/// to `id < size`.
AffineExpr emitClamped(PartEmitter &emitter, AffineExpr id, int64_t size,
                       Value &valid);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_THREADMAPPING_H

//===- GroupReduction.h - Reductions that threads share ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_GROUPREDUCTION_H
#define HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_GROUPREDUCTION_H

#include "../Thread/PartEmitter.h"
#include "../Thread/SharedMemory.h"
#include "HloGpu/Conversion/Scalar/ReducerEmitter.h"

namespace mlir::hlogpu {

/// Threads of a block that reduce one run together: `size` threads, `stride`
/// apart. Both are powers of two.
struct ThreadGroup {
  int64_t stride;
  int64_t size;
};

/// Some reductions that one pass over their inputs computes, each in `copies`
/// independent sets of accumulators. Lane `i` of the pass goes to set
/// `i mod copies`.
class GroupReduction {
public:
  GroupReduction(PartEmitter &emitter, ArrayRef<Operation *> ops,
                 int64_t copies);

  /// Returns the accumulators before the first element.
  Values emitStart();

  /// Combines the inputs at `positions` into `state`, if `valid` holds.
  Values emitStep(ValueRange state, ArrayRef<AffineExpr> positions,
                  Value valid);

  /// Hands a thread's accumulators to its group, with shuffles and, across
  /// warps, through shared memory and a barrier. All threads must call this.
  void emitExchange(ValueRange state, ThreadGroup group);

  /// Binds the results of set `i` to `positions[i]`, which may be null as for
  /// `ElementEmitter::bind`. After `emitExchange`, they are the group's, and
  /// equal in all its threads.
  void bindResults(ArrayRef<AffineExpr> positions);

  /// Does the same for neighbouring sets from `first` on, which any thread can
  /// if the exchange `usesSharedMemory`. Set `i` of the `j`-th of the groups
  /// that interleave with the thread's has the number `j * copies + i`.
  void bindSharedResults(AffineExpr first, ArrayRef<AffineExpr> positions);

  /// Makes a thread's own accumulators the results.
  void keep(ValueRange state) { partials = state; }

  bool usesSharedMemory() const { return !shared.empty(); }

private:
  /// Calls `fn` with the accumulators of each reduction in each set, and
  /// returns what it makes of them.
  Values transform(ValueRange state,
                   function_ref<Values(ReducerEmitter &, int64_t copy,
                                       size_t offset, ValueRange accumulators)>
                       fn);
  Values emitCombine(ValueRange lhs, ValueRange rhs, Value swapped = nullptr);
  Values emitInits(ReducerEmitter &reducer);
  Value emitSlot(AffineExpr run, AffineExpr set);
  void bind(ReducerEmitter &reducer, AffineExpr position,
            ValueRange accumulators);

  PartEmitter &emitter;
  SmallVector<ReducerEmitter, 2> reducers;
  int64_t copies;
  SmallVector<Type> elementTypes;

  Values partials;
  int64_t stride = 1;
  /// For each reduction, the partial results of each run of threads.
  SmallVector<SharedArray, 2> shared;
  /// The runs that the thread's group consists of.
  Positions runs;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_CONVERSION_HLOGPUTOGPU_FAMILIES_GROUPREDUCTION_H

//===- Chain.h - Ops that can run on some rows at a time --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_SPLITTING_CHAIN_H
#define HLOGPU_LIB_TRANSFORMS_SPLITTING_CHAIN_H

#include "OpCut.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::hlogpu {

struct Chip;

/// An array, and the dimension along which it is cut, or `kWhole`.
using CutValue = std::pair<Value, int64_t>;

/// Ops of one block whose cuts agree. Each cut dimension is divided into the
/// same number of units, and a chunk is some of those.
class Chain {
public:
  /// Finds the chain around `seed`, a result, along its dimension `dim`.
  /// Returns why there is none, if so.
  StringRef build(Value seed, int64_t dim);

  /// Returns whether `value` is about as large as the seed, or larger.
  bool isLarge(Value value) const;

  /// The members in the order of the block, and their cuts.
  llvm::MapVector<Operation *, OpCut> members;
  /// The ops that it computes afresh wherever it needs them, as a fusion would:
  /// indices, splats, broadcasts, and what a few cheap ops make of those.
  DenseSet<Operation *> regenerated;
  /// What the members read from outside.
  llvm::SetVector<CutValue> inputs;
  /// The members' results that are read outside.
  SmallVector<Value> outputs;
  /// The other ops among the members that must come after them, in order.
  SmallVector<Operation *> followers;
  int64_t units = 0;
  /// The size of the longest dimension that is cut.
  int64_t longestCut = 0;

private:
  bool regenerates(Value value, int64_t dim) const;
  void join(Operation *op, OpCut cut);
  void growFrom(Value value, int64_t dim);
  void measure(Value value, int64_t dim);
  void findDependents();
  StringRef require(Value value, int64_t dim);
  bool isReadOutside(Value value) const;

  Block *block = nullptr;
  int64_t seedElements = 0;
  /// The members, and the ops up to the last of them that wait for any.
  llvm::SetVector<Operation *> dependents;
  DenseSet<CutValue> required;
};

/// Returns whether the operands and the results of `op` are in memory, however
/// its neighbours are fused.
bool needsMemory(Operation *op);

/// Returns whether `value` is in memory for the sake of its op or of a user. If
/// `orShared`, so is one that several ops read, as fusion may decide.
bool isStored(Value value, bool orShared);

/// The memory and the time that a chain takes, by the size of its chunks.
class ChainCost {
public:
  ChainCost(const Chain &chain, const Chip &chip, bool countShared);

  /// Returns the bytes of the intermediates, and of what the loop adds to them.
  double getBytes(int64_t chunk) const;
  double getSeconds(int64_t chunk) const;

  /// The most bytes that the uncut chain has in memory, beside its ends.
  double intermediateBytes = 0;
  /// The bytes of its inputs and outputs.
  double endBytes = 0;

private:
  double getProductSeconds(DotOp op, const OpCut &cut, double share) const;

  const Chain &chain;
  const Chip &chip;
  /// What the kernels read or write of the intermediates, and their number.
  double kernelBytes = 0;
  int64_t numKernels = 0;
  /// Inputs and outputs whose chunks are copied, and inputs that kernels read
  /// whole on each trip.
  double copiedBytes = 0, rereadBytes = 0;
  /// What the loop adds at any size of chunk: wider accumulators, large inputs
  /// that could have fused, and large outputs that could have shared a buffer
  /// with the intermediates.
  double fixedBytes = 0;
};

/// Replaces `chain` with a loop that takes `chunk` of its units on each trip.
/// Returns the loop.
WhileOp replaceWithLoop(RewriterBase &rewriter, const Chain &chain,
                        int64_t chunk);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_SPLITTING_CHAIN_H

//===- Lifetimes.h - The buffers that an order needs ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_MEMORY_LIFETIMES_H
#define HLOGPU_ANALYSIS_MEMORY_LIFETIMES_H

#include "HloGpu/Analysis/Memory/ArenaPacking.h"
#include "HloGpu/Analysis/Memory/StepGraph.h"

namespace mlir::hlogpu {

/// Liveness for one order of a block: which storages share a buffer because one
/// is written over the other, how long each buffer lives, and where a value
/// would be lost without a copy.
///
/// The block starts at time 0, the step in position `p` runs at time `p + 1`,
/// and the returned values are read at the time after the last step.
class Lifetimes {
public:
  /// A run of storages that each overwrite the one before, in one buffer.
  struct Chain {
    StorageId head, tail;
    /// `kNoId` for a temporary.
    OutputId output;
    LiveRange liveRange;
  };

  /// The places of the temporaries.
  struct Layout {
    /// For each chain, the output that it is in, or `kNoId` for the arena, and
    /// its offset there.
    SmallVector<std::pair<OutputId, int64_t>, 0> places;
    int64_t arenaBytes = 0;
  };

  Lifetimes(const StepGraph &graph, ArrayRef<StepId> order);

  ArrayRef<Chain> getChains() const { return chains; }

  /// Returns the chain of a storage that is owned.
  unsigned getChainOf(StorageId storage) const { return chainOf[storage]; }

  /// These return when a step runs, and when a storage is last needed.
  unsigned getTime(StepId step) const { return positions[step] + 1; }
  unsigned getEnd(StorageId storage) const { return ends[storage]; }
  unsigned getExitTime() const { return positions.size() + 1; }

  /// Returns whether `target` could be written over `source`.
  bool canOverwrite(StorageId source, StorageId target) const;

  /// Returns the operands that their steps must overwrite, and may not.
  ArrayRef<OpOperand *> getOperandsToCopy() const { return operandsToCopy; }

  /// Returns the outputs whose returned value cannot be computed there.
  ArrayRef<OutputId> getOutputsToCopyInto() const { return outputsToCopyInto; }

  /// Returns the size of all those copies, and of what steps copy because they
  /// cannot update an operand in place.
  int64_t getCopiedBytes() const { return copiedBytes; }

  /// Returns, for each time, the live bytes less the size of the outputs. The
  /// arena is no smaller than the largest of these.
  SmallVector<int64_t, 0> getPressure() const;

  /// Places the temporaries in an arena, and in outputs while those are idle.
  Layout layOut(unsigned attempts) const;

  /// Returns how many attempts `layOut` can afford for a final layout.
  unsigned getFullEffort() const;

private:
  unsigned getStart(StorageId storage) const;
  bool isUsable(const StepGraph::Source &source, StorageId target) const;
  const StepGraph::Source *findSource(StorageId source, StorageId target) const;
  void link(StorageId source, StorageId target);
  void cutBefore(StorageId storage, StorageId tail);

  void computeEnds();
  void linkUpdates();
  void settleOutputs();
  bool settleOutput(OutputId output);
  bool tryToLink(StorageId source, StorageId target);
  void linkTheRest(ArrayRef<StepId> order);
  void collectChains();

  const StepGraph &graph;
  ArrayRef<StepGraph::Storage> storages;
  SmallVector<unsigned, 0> positions, ends;

  /// A storage's place in its chain.
  struct Link {
    StorageId previous = kNoId, next = kNoId;
    /// At either end of the chain, the other end.
    StorageId otherEnd = kNoId;
    /// At the head, the chain's output.
    OutputId output = kNoId;
  };
  SmallVector<Link, 0> links;
  /// Whether each output's returned value is computed there.
  SmallVector<bool, 0> settled;

  SmallVector<Chain, 0> chains;
  SmallVector<unsigned, 0> chainOf;
  SmallVector<OpOperand *> operandsToCopy;
  SmallVector<OutputId> outputsToCopyInto;
  int64_t copiedBytes = 0;
};

/// Returns the arena that `block` needs as it stands, with the regions in it.
/// Copies that buffer assignment will add may make it somewhat larger.
int64_t estimateArenaBytes(Block &block);

/// Returns the graph of `block`, with the scratch of each loop and conditional
/// estimated from the present order of its regions.
StepGraph buildGraphWithScratch(Block &block, int64_t tokenBytes = 0);

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_MEMORY_LIFETIMES_H

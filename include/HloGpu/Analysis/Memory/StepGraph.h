//===- StepGraph.h - A block's steps and their storage ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What scheduling and buffer assignment need to know about a step block, as
// numbers, and apart from any order of its ops. Many orders can then be tried
// without touching the IR.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_MEMORY_STEPGRAPH_H
#define HLOGPU_ANALYSIS_MEMORY_STEPGRAPH_H

#include "HloGpu/Analysis/Dependence/DependenceGraph.h"
#include "HloGpu/Analysis/Memory/Overwrites.h"

namespace mlir::hlogpu {

using StorageId = unsigned;
using OutputId = unsigned;

/// Stands for no step, storage or output.
inline constexpr unsigned kNoId = ~0u;

/// The output buffers, which a block gets from its surroundings: the
/// entry's results and donated parameters, a loop's carries, and the results of
/// a conditional. OutputBuffer `i` is that of returned value `i`, if it has
/// one.
struct Boundary {
  /// Returns the boundary of a step block. That of a branch assumes that the
  /// conditional makes all its overwrites.
  static Boundary of(Block &block);

  /// The output that each argument arrives in, or `kNoId` if it is read-only.
  SmallVector<OutputId> arguments;
  /// The output that each returned value must end in, or `kNoId` if any will
  /// do.
  SmallVector<OutputId> returned;
};

/// The dependences among the ops of a block, and the memory that they touch.
class StepGraph {
public:
  /// A storage whose buffer another one can take over.
  struct Source {
    StorageId storage;
    unsigned operand;
    Overwrite::Need need;
    /// False if the writer also reads the storage through another operand.
    bool usable;
  };

  /// The memory of a value and of all its views.
  struct Storage {
    /// Null for memory that a step needs only while it runs.
    Value value;
    int64_t bytes = 0;
    /// `kNoId` for an argument.
    StepId writer = kNoId;
    /// The output that an argument arrives in.
    OutputId output = kNoId;
    /// False for what needs no memory of the block's: constants, read-only
    /// arguments, values of other blocks, empty arrays and what is no array.
    bool owned = true;
    bool returned = false;
    SmallVector<StepId, 2> readers;
    SmallVector<Source, 1> sources;
  };

  /// An op other than the terminator.
  struct Step : DependenceGraph::Node {
    /// The owned storages that the step reads and defines, each once.
    SmallVector<StorageId, 2> reads, writes;
    /// The `done` of a started collective.
    StepId done = kNoId;
    /// The storage for the temporaries of a loop's or a conditional's regions.
    StorageId scratch = kNoId;
  };

  struct OutputBuffer {
    /// 0 for an output buffer that is not in use.
    int64_t bytes = 0;
    /// What is there when the block starts, and what must be when it ends.
    StorageId initial = kNoId, final = kNoId;
  };

  /// Steps are numbered in the block's present order. A token, which has no
  /// elements, counts as `tokenBytes`.
  StepGraph(Block &block, const Boundary &boundary, int64_t tokenBytes = 0);
  explicit StepGraph(Block &block) : StepGraph(block, Boundary::of(block)) {}

  ArrayRef<Step> getSteps() const { return steps; }
  ArrayRef<Storage> getStorages() const { return storages; }
  ArrayRef<OutputBuffer> getOutputs() const { return outputs; }

  /// Returns the storage of a value of the block.
  StorageId getStorageOf(Value value) const { return storageOf.at(value); }

  /// Returns the order that the block had when the graph was made.
  StepOrder getBlockOrder() const;

  /// Sets how many bytes the regions of `step` need.
  void setScratchBytes(StepId step, int64_t bytes);

  /// Makes `after` wait for `before`. This must not close a cycle.
  void addDependence(StepId before, StepId after);

private:
  int64_t getBytes(Value value) const;
  StorageId addStorage(Value value, int64_t bytes, StepId writer);
  void addArguments(Block &block, const Boundary &boundary);
  void addOuterValues(Operation *op);
  void addReads(StepId step);
  void addRead(StepId step, StorageId storage);
  void addWrites(StepId step);
  void addSources(StepId step);
  void addReturnedValues(Block &block, const Boundary &boundary);

  int64_t tokenBytes;
  SmallVector<Step, 0> steps;
  SmallVector<Storage, 0> storages;
  SmallVector<OutputBuffer, 0> outputs;
  DenseMap<Value, StorageId> storageOf;
};

/// Returns the place of each step in `order`.
SmallVector<unsigned, 0> getPositions(ArrayRef<StepId> order);

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_MEMORY_STEPGRAPH_H

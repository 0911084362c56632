//===- Evaluator.h - Runs a program on one device ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_INTERPRETER_EVALUATOR_H
#define HLOGPU_LIB_INTERPRETER_EVALUATOR_H

#include "Semantics.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::hlogpu::runtime {
class CustomCallRegistry;
} // namespace mlir::hlogpu::runtime

namespace mlir::hlogpu::interpreter {

/// A block, with its values numbered: the arguments, then each op's results.
struct BlockPlan {
  struct Step {
    Operation *op;
    SmallVector<unsigned, 3> operands;
    unsigned firstResult;
    /// The values that no later step reads.
    SmallVector<unsigned, 3> dying;
  };

  explicit BlockPlan(Block &block);

  std::vector<Step> steps;
  unsigned numValues = 0;
};

struct DeviceId {
  int64_t replica;
  int64_t partition;

  bool operator==(const DeviceId &) const = default;
};

/// What all the devices of a run share.
class World {
public:
  World(int64_t numReplicas, int64_t numPartitions,
        const runtime::CustomCallRegistry &customCalls)
      : numReplicas(numReplicas), numPartitions(numPartitions),
        customCalls(customCalls) {}

  /// Devices are numbered by replica first.
  DeviceId getDevice(int64_t number) const {
    return {number / numPartitions, number % numPartitions};
  }
  int64_t getNumber(DeviceId device) const {
    return device.replica * numPartitions + device.partition;
  }

  const BlockPlan &getPlan(Block &block);

  /// Returns the body of the function that `op` calls, or null if `op` is no
  /// call, or the function has no body that ends with `func.return`.
  Region *getCallee(Operation *op);

  const int64_t numReplicas;
  const int64_t numPartitions;
  const runtime::CustomCallRegistry &customCalls;
  const Semantics semantics;

private:
  SymbolTableCollection symbols;
  DenseMap<Block *, std::unique_ptr<BlockPlan>> plans;
};

/// Runs a region on one device. Calls, loops and branches live on a stack of
/// its own, so it can pause at a collective, and no depth overflows the host's.
class Evaluator {
public:
  /// `depth` counts the evaluators that wait for this one.
  Evaluator(World &world, DeviceId device, Region &region,
            std::vector<Tensor> arguments, unsigned depth = 0);

  /// Runs until the region returns or a collective is reached.
  LogicalResult run();

  /// Returns the collective at which the evaluator has paused, or null.
  CollectiveOpInterface getCollective() const { return collective; }

  /// Returns that collective's operands, or else what the region returned.
  ArrayRef<Tensor> getValues() const { return values; }

  /// Completes the collective.
  void receive(std::vector<Tensor> results);

  /// Runs a scalar region to its end, on this device.
  FailureOr<std::vector<Tensor>> evaluate(Region &region,
                                          std::vector<Tensor> arguments);

  World &getWorld() const { return world; }
  DeviceId getDevice() const { return device; }

private:
  struct Frame {
    const BlockPlan::Step &getStep() const { return plan->steps[next]; }

    const BlockPlan *plan;
    std::vector<Tensor> values;
    size_t next = 0;
    /// While the next step is a loop: the trips made, the state that waits for
    /// the condition, and the inputs that have no result.
    int64_t trips = 0;
    std::vector<Tensor> loopState = {}, invariants = {};
  };

  LogicalResult step();
  LogicalResult compute(Operation *op, ArrayRef<Tensor> operands);
  LogicalResult call(Operation *op, std::vector<Tensor> arguments);
  void branch(ConditionalOp op, std::vector<Tensor> operands);
  void iterate(WhileOp op, std::vector<Tensor> state);
  void enter(Region &region, std::vector<Tensor> arguments);
  void leave(Region &region, std::vector<Tensor> results);
  /// Gives the next step its results, and moves past it.
  void complete(std::vector<Tensor> results);

  World &world;
  DeviceId device;
  unsigned depth;
  std::vector<Frame> frames;
  CollectiveOpInterface collective;
  std::vector<Tensor> values;
};

} // namespace mlir::hlogpu::interpreter

#endif // HLOGPU_LIB_INTERPRETER_EVALUATOR_H

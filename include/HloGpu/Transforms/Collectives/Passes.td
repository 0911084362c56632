//===- Passes.td - Passes on collectives -------------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_COLLECTIVES_PASSES_TD
#define HLOGPU_TRANSFORMS_COLLECTIVES_PASSES_TD

include "mlir/Pass/PassBase.td"

class HloGpu_CollectivePass<string name> : Pass<name> {
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
}

def AllReduceReassociatePass
    : HloGpu_CollectivePass<"hlogpu-all-reduce-reassociate"> {
  let summary = "Combines arrays locally before they are reduced across devices";
  let description = [{
    Rewrites `op(all_reduce(x), all_reduce(y))` as `all_reduce(op(x, y))`, and
    likewise for `reduce_scatter`, if:

    - `op` is add, multiply, minimum or maximum (on `i1`: and, or), and is what
      both reducers compute;
    - both collectives have one result, and agree in element type, replica
      groups, `global_ids`, and in whether they have a channel;
    - `op` is the only user of each, and neither has a control successor;
    - no collective in the module has `constrain_layout`.

    Single-use reshapes, transposes, slices, pads with the identity and
    value-preserving converts may lie between a collective and `op`, provided
    that the new collective reduces no more elements. After a `reduce_scatter`,
    or if one of them is a `dynamic_slice`, they must be the same on both sides.
    A new collective gets an unused channel. Whole chains and trees collapse in
    one run.

    ```mlir
    %sum_a = hlogpu.all_reduce (%a) groups [] ...
    %sum_b = hlogpu.all_reduce (%b) groups [] ...
    %both = hlogpu.add %sum_a, %sum_b : tensor<8xf32>
    ```

    becomes

    ```mlir
    %local = hlogpu.add %a, %b : tensor<8xf32>
    %both = hlogpu.all_reduce (%local) groups [] ...
    ```
  }];
  let statistics = [
    Statistic<"numSavedCollectives", "num-saved-collectives",
      "How many fewer collectives there are">
  ];
}

def AllReduceHoistPass : HloGpu_CollectivePass<"hlogpu-all-reduce-hoist"> {
  let summary = "Moves an accumulated all-reduce out of its loop";
  let description = [{
    If a loop only accumulates the results of all-reduces into a carry that it
    does not otherwise read, each device accumulates locally instead, starting
    from the identity. One all-reduce follows the loop, and its result is
    combined with the initial value.

    These ops may lie between the collective and the carry:

    | Ops | Condition |
    |---|---|
    | Reshapes, transposes, slices, pads, a widening `convert` | None |
    | Scaling, `select`, `scatter`, and dynamic slices and updates, such as a `scan`'s stacked outputs | The other operands are the same on all devices of a group, because they depend only on constants, loop counters, all-reduces and the group |
    | Scaling, `select`, any `convert` of floats. This row also covers `reduce_scatter`. | The other operands are loop-invariant. The loop gets a new carry of the operand's size, if `memory-limit` allows. |

    The pass also hoists the all-reduce that XLA's partitioner emits after a
    scatter into a zero-initialised carry, where only one device of each group
    keeps the carry's old value.

    ```mlir
    %r:2 = hlogpu.while (%start, %x) trips 10 ... body {
    ^bb0(%total: tensor<8xf32>, %step: tensor<8xf32>):
      %sum = hlogpu.all_reduce (%step) groups [] ...
      %next = hlogpu.add %total, %sum : tensor<8xf32>
      ...
    }
    ```

    becomes

    ```mlir
    %identity = hlogpu.constant dense<-0.0> : tensor<8xf32>
    %r:2 = hlogpu.while (%identity, %x) trips 10 ... body {
    ^bb0(%total: tensor<8xf32>, %step: tensor<8xf32>):
      %next = hlogpu.add %total, %step : tensor<8xf32>
      ...
    }
    %sum = hlogpu.all_reduce (%r#0) groups [] ...
    %result = hlogpu.add %start, %sum : tensor<8xf32>
    ```
  }];
  let options = [
    Option<"memoryLimit", "memory-limit", "::mlir::hlogpu::MemoryLimit", "-1",
           "The most bytes that temporaries may take; no limit if negative">
  ];
  let statistics = [
    Statistic<"numHoisted", "num-hoisted",
      "Collectives that left a loop">
  ];
}

def AllReduceCombinePass : HloGpu_CollectivePass<"hlogpu-all-reduce-combine"> {
  let summary =
    "Buckets independent all-reduces into one with several operands";
  let description = [{
    All-reduces of one block can share a bucket if they agree in reducer,
    element type, replica groups, `global_ids`, and in whether they have a
    channel. An all-reduce that depends on a bucket, or does not fit in it, does
    not close it: later ones may still join. Among buckets that have rejected
    one for lack of room, the newest is tried first, so that arrays that are
    ready at about the same time are sent together.

    Users move later only as far as necessary, and ops with side effects keep
    their order. The pass does nothing if any collective in the module has
    `constrain_layout`.

    ```mlir
    %sum_a = hlogpu.all_reduce (%a) groups [] ...
    %negated = hlogpu.negate %sum_a : tensor<8xf32>
    %sum_b = hlogpu.all_reduce (%b) groups [] ...
    ```

    becomes

    ```mlir
    %sum_a, %sum_b = hlogpu.all_reduce (%a, %b) groups [] ...
    %negated = hlogpu.negate %sum_a : tensor<8xf32>
    ```
  }];
  let options = [
    Option<"maxBytes", "max-bytes", "int64_t", "30 << 20",
           "The most bytes that a combined all-reduce sends">,
    Option<"maxOperands", "max-operands", "int64_t", "256",
           "The most operands of a combined all-reduce">
  ];
  let statistics = [
    Statistic<"numSavedCollectives", "num-saved-collectives",
      "How many fewer collectives there are">
  ];
}

def LowerCollectivesPass : HloGpu_CollectivePass<"hlogpu-lower-collectives"> {
  let summary = "Rewrites collectives as those that NCCL computes correctly";
  let description = [{
    | Collective | Becomes |
    |---|---|
    | One whose groups have a single device | Its operands |
    | One along a dimension other than 0 | The same along dimension 0, with reshapes and transposes |
    | A floating-point minimum or maximum, where NCCL would drop NaN | The same on order-preserving integer keys |
    | A reduction of 16-bit integers or 8-bit floats | The same on 32 bits |
    | A reducer other than sum, product, minimum or maximum, or on complex numbers other than sum | An `all_gather` and a local reduction in group order. All groups must have the same size. |

    An asynchronous collective that is rewritten becomes synchronous.

    ```mlir
    %y = hlogpu.all_gather (%x) along 1 groups [[0, 1]]
        : (tensor<3x4xf32>) -> tensor<3x8xf32>
    ```

    becomes

    ```mlir
    %0 = hlogpu.reshape %x : tensor<3x4xf32> to tensor<1x3x4xf32>
    %1 = hlogpu.all_gather (%0) along 0 groups [[0, 1]]
        : (tensor<1x3x4xf32>) -> tensor<2x3x4xf32>
    %2 = hlogpu.transpose %1 [1, 0, 2] : tensor<2x3x4xf32> to tensor<3x2x4xf32>
    %y = hlogpu.reshape %2 : tensor<3x2x4xf32> to tensor<3x8xf32>
    ```
  }];
}

def AsyncCollectivesPass : HloGpu_CollectivePass<"hlogpu-async-collectives"> {
  let summary = "Splits each collective into a start and a done";
  let description = [{
    The done directly follows its start. `hlogpu-schedule` then moves
    independent work between the two. Control successors wait for the done.

    ```mlir
    %y = hlogpu.all_gather (%x) along 0 groups [[0, 1]]
        : (tensor<4xf32>) -> tensor<8xf32>
    ```

    becomes

    ```mlir
    %0 = hlogpu.all_gather start (%x) along 0 groups [[0, 1]]
        : (tensor<4xf32>) -> tensor<8xf32>
    %y = hlogpu.done %0 : tensor<8xf32>
    ```
  }];
  let statistics = [
    Statistic<"numStarts", "num-starts",
      "Collectives that were split">
  ];
}

#endif // HLOGPU_TRANSFORMS_COLLECTIVES_PASSES_TD

//===- CollectiveOps.td - Ops that span devices ------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_COLLECTIVEOPS_TD
#define HLOGPU_DIALECT_COLLECTIVEOPS_TD

include "HloGpu/Dialect/HloGpuAttrs.td"
include "HloGpu/Dialect/HloGpuInterfaces.td"

def HloGpu_Groups : TypedArrayAttrBase<DenseI64ArrayAttr, "lists of ids"> {
  let constBuilderCall = "$_builder.getArrayAttr($0)";
}

// Collectives are pure: every device runs one program, so all drop or merge
// the same ones. They are not speculatable, as a peer may not take a branch.
class HloGpu_CollectiveOp<string mnemonic, list<Trait> traits, dag attributes,
                          string format, string regionFormat = "">
    : HloGpu_Op<mnemonic,
                traits # [HloGpu_Effects, HloGpu_CollectiveOpInterface]> {
  let arguments = !con((ins Variadic<HloGpu_Tensor>:$inputs), attributes,
                       (ins HloGpu_Groups:$groups,
                            OptionalAttr<HloGpu_I64>:$channel_id,
                            UnitAttr:$use_global_device_ids, UnitAttr:$start));
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let assemblyFormat = "(`start` $start^)? ` ` `(` $inputs `)` " # format # [{
    custom<Groups>($groups) (`channel` $channel_id^)?
    (`global_ids` $use_global_device_ids^)? attr-dict
    `:` functional-type(operands, results)
  }] # regionFormat;
  let hasVerifier = 1;
}

class HloGpu_ReducingCollectiveOp<string mnemonic, dag attributes, string format>
    : HloGpu_CollectiveOp<mnemonic, [IsolatedFromAbove, HloGpu_ScalarRegions],
                          attributes, format, "$body"> {
  let regions = (region SizedRegion<1>:$body);
  let hasRegionVerifier = 1;
}

def HloGpu_AllReduceOp : HloGpu_ReducingCollectiveOp<"all_reduce",
    (ins UnitAttr:$constrain_layout), "`groups`"> {
  let summary = "Combines arrays across each group of devices";
  let description = [{
    Each input is reduced on its own; all have the body's element type. Empty
    `groups` mean one group of all. The ids are replicas; with a `channel` a
    group spans all their partitions, and with `global_ids` as well they are
    `replica * partitions + partition`.

    With `start`, this and every other collective only starts the exchange, and
    one `done` takes all its results. A start whose results are unused needs no
    `done`, and is then synchronous.

    ```mlir
    %y = hlogpu.all_reduce start (%x) groups [[0, 1], [2, 3]]
        : (tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %c = hlogpu.add %a, %b : tensor<f32>
      hlogpu.return %c : tensor<f32>
    }
    %sum = hlogpu.done %y : tensor<8xf32>
    ```
  }];
}

def HloGpu_ReduceScatterOp : HloGpu_ReducingCollectiveOp<"reduce_scatter",
    (ins HloGpu_I64:$dimension, UnitAttr:$constrain_layout),
    "`along` $dimension `groups`"> {
  let summary = "An all-reduce of which each device keeps its own part";
  let description = [{
    ```mlir
    %y = hlogpu.reduce_scatter (%x) along 0 groups [[0, 1]]
        : (tensor<8xf32>) -> tensor<4xf32> {
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %c = hlogpu.add %a, %b : tensor<f32>
      hlogpu.return %c : tensor<f32>
    }
    ```
  }];
}

def HloGpu_AllGatherOp : HloGpu_CollectiveOp<"all_gather", [],
    (ins HloGpu_I64:$dimension), "`along` $dimension `groups`"> {
  let summary = "Concatenates the arrays of each group of devices";
  let description = [{
    ```mlir
    %y = hlogpu.all_gather (%x) along 0 groups [[0, 1]]
        : (tensor<4xf32>) -> tensor<8xf32>
    ```
  }];
}

def HloGpu_AllToAllOp : HloGpu_CollectiveOp<"all_to_all", [],
    (ins HloGpu_I64:$dimension), "`along` $dimension `groups`"> {
  let summary = "Sends part i of an array to device i of the group";
  let description = [{
    The parts that arrive are concatenated along the same dimension. With a
    `channel` the ids are partitions, and otherwise replicas.

    ```mlir
    %y = hlogpu.all_to_all (%x) along 0 groups [[0, 1]]
        : (tensor<8xf32>) -> tensor<8xf32>
    ```
  }];
}

def HloGpu_CollectivePermuteOp : HloGpu_CollectiveOp<"collective_permute", [],
    (ins), "`pairs`"> {
  let summary = "Sends arrays from each pair's first device to its second";
  let description = [{
    A device that is no target gets zeros. With a `channel` the ids are
    partitions, and otherwise replicas.

    ```mlir
    %y = hlogpu.collective_permute (%x) pairs [[0, 1], [1, 0]]
        : (tensor<8xf32>) -> tensor<8xf32>
    ```
  }];
}

def HloGpu_DoneOp : HloGpu_Op<"done",
    [HloGpu_Effects, RangedTypesMatchWith<"results have the inputs' types",
                                          "inputs", "results", "$_self">]> {
  let summary = "Waits for a started collective";
  let description = [{
    Takes all the results of one start, in order, and returns them in the same
    buffers. The start's operands are in use until here.

    ```mlir
    %y = hlogpu.all_gather start (%x) along 0 groups [[0, 1]]
        : (tensor<4xf32>) -> tensor<8xf32>
    %whole = hlogpu.done %y : tensor<8xf32>
    ```
  }];
  let arguments = (ins Variadic<HloGpu_Tensor>:$inputs);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let assemblyFormat = "$inputs attr-dict `:` type($inputs)";
  let hasVerifier = 1;
}

class HloGpu_DeviceIdOp<string what>
    : HloGpu_Op<what # "_id", [HloGpu_Pure, InferTypeOpAdaptor]> {
  let summary = "The id of the current " # what # ", as a `tensor<ui32>`";
  let description = "```mlir\n%id = hlogpu." # what # "_id\n```\n";
  let results = (outs HloGpu_IntTensor:$result);
  let assemblyFormat = "attr-dict";
}

def HloGpu_ReplicaIdOp : HloGpu_DeviceIdOp<"replica">;
def HloGpu_PartitionIdOp : HloGpu_DeviceIdOp<"partition">;

#endif // HLOGPU_DIALECT_COLLECTIVEOPS_TD

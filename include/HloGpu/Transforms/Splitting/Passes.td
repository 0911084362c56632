//===- Passes.td - Passes that split wide or long ops ------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_SPLITTING_PASSES_TD
#define HLOGPU_TRANSFORMS_SPLITTING_PASSES_TD

include "mlir/Pass/PassBase.td"

def SplitChainsPass : Pass<"hlogpu-split-chains"> {
  let summary = "Computes huge intermediates in a loop over chunks of rows";
  let description = [{
    A *chain* is the ops that produce and consume a huge intermediate array,
    such as the result of a matmul. Their indexing maps show along which
    dimensions the rows are independent. The pass puts the chain in a loop over
    chunks of those rows, so that the intermediate is never materialised whole.
    Leftover rows are computed after the loop.

    A matmul or a reduction that sums over the rows accumulates across
    iterations, in f32 for narrower floats. Nothing in the chain may use its
    result. Fusions, convolutions, loops and calls end a chain.

    | If the intermediates exceed | The chunk size is |
    |---|---|
    | `min-bytes`, and 4 times the chain's inputs and results | Half of `min-bytes`, or more if needed to keep the modelled slowdown within 10% |
    | `chain-limit` | Within that limit, whatever the cost in time |

    ```mlir
    %s = hlogpu.dot %q, %k ... -> tensor<65536x65536xf32>
    %p = hlogpu.tanh %s : tensor<65536x65536xf32>
    %y = hlogpu.dot %p, %v ... -> tensor<65536x64xf32>
    ```

    becomes

    ```mlir
    %r:5 = hlogpu.while (%first, %room, %q, %k, %v) trips 64 ... body {
      %rows = hlogpu.dynamic_slice %qs[%start, %zero] ...
      %s = hlogpu.dot %rows, %ks ... -> tensor<1024x65536xf32>
      %p = hlogpu.tanh %s : tensor<1024x65536xf32>
      %y = hlogpu.dot %p, %vs ... -> tensor<1024x64xf32>
      %next = hlogpu.dynamic_update_slice %all, %y[%start, ...] ...
    }
    ```
  }];
  let options = [
    Option<"minBytes", "min-bytes", "::mlir::hlogpu::MemoryLimit",
           "int64_t(1) << 31",
           "Chunk only intermediates above this size; never if negative">,
    Option<"chainLimit", "chain-limit", "::mlir::hlogpu::MemoryLimit", "-1",
           "Always chunk intermediates above this size; no limit if negative">
  ];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numLoops", "num-loops", "Chains that became loops">
  ];
}

def SplitVariadicPass : Pass<"hlogpu-split-variadic"> {
  let summary = "Splits ops that have too many operands";
  let description = [{
    A kernel takes a pointer to each operand, and the size of its arguments is
    limited. So a concatenate outside a fusion is split into a tree. Each round
    turns every full batch of operands, from the front, into one concatenate,
    and passes the remainder to the next round. The root takes what is left once
    it fits.

    | Operands | Root, with the default limit |
    |---|---|
    | 128 | Unchanged |
    | 129 | 2 operands: a concatenate of 128, and the last |
    | 255 | 128 operands, the first a concatenate of 128 |
    | 256 | 2 concatenates of 128 |

    A reduce, scatter or sort of more than `max-inputs` arrays becomes several
    ops, each with the inputs that its results need. Each part of a sort also
    gets the keys, and is stable. An op is not split if one result needs too
    many inputs, or if the parts of a reduce would share an input.

    A kernel whose arguments still do not fit reads them from a table in device
    memory.

    With `max-operands=2`,

    ```mlir
    %y = hlogpu.concatenate %a, %b, %c along 0
        : (tensor<1xf32>, tensor<2xf32>, tensor<3xf32>) -> tensor<6xf32>
    ```

    becomes

    ```mlir
    %0 = hlogpu.concatenate %a, %b along 0
        : (tensor<1xf32>, tensor<2xf32>) -> tensor<3xf32>
    %y = hlogpu.concatenate %0, %c along 0
        : (tensor<3xf32>, tensor<3xf32>) -> tensor<6xf32>
    ```
  }];
  let options = [
    Option<"maxOperands", "max-operands", "int64_t", "128",
           "The most operands of a concatenate; at least 2">,
    Option<"maxInputs", "max-inputs", "int64_t", "128",
           "The most arrays of a reduce, scatter or sort, besides its keys">,
    Option<"chip", "chip", "std::string", "\"\"",
           "If set, the limit is the number of pointers that fit this chip's "
           "kernel arguments, in place of max-operands">,
    Option<"fitChip", "fit-chip", "bool", "false",
      "The same, for the chip that the program names">,
    Option<"countDistinct", "count-distinct", "bool", "false",
           "Count an operand once, however often it is repeated">
  ];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numAddedOps", "num-added-ops",
      "Ops that were added">
  ];
}

def SplitReductionsPass : Pass<"hlogpu-split-reductions"> {
  let summary = "Splits reductions into stages that fill the GPU";
  let description = [{
    Blocks never wait for each other, and sums use no atomics, so a reduction
    with few results would leave most of the GPU idle. This pass splits it into
    two stages: a `reduce_window` over chunks, and a `reduce` of the partial
    results. Partial sums of narrower floats are kept in f32.

    - If an array is reduced along both its rows and its columns, the column sum
      gets short chunks, so that both can fuse into one multi-output kernel.
    - A reduction over non-adjacent dimensions reduces the minor ones first,
      unless those are short and others are longer.
    - A sum of short vectors that share a computed factor, such as forces and
      their magnitude, becomes a variadic reduction with one result per
      component, so that the factor is computed once.

    ```mlir
    %sum = hlogpu.reduce (%x) init(%zero) over [0]
        : (tensor<1048576xf32>, tensor<f32>) -> tensor<f32> { ... }
    ```

    becomes

    ```mlir
    %0 = hlogpu.reshape %x : tensor<1048576xf32> to tensor<1x1048576x1xf32>
    %1 = hlogpu.reduce_window (%0) init(%identity)
        <sizes = [1, 8192, 1], strides = [1, 8192, 1]>
        : (tensor<1x1048576x1xf32>, tensor<f32>) -> tensor<1x128x1xf32> { ... }
    %2 = hlogpu.reduce (%1) init(%zero) over [1]
        : (tensor<1x128x1xf32>, tensor<f32>) -> tensor<1x1xf32> { ... }
    %sum = hlogpu.reshape %2 : tensor<1x1xf32> to tensor<f32>
    ```
  }];
  let options = [
    Option<"chip", "chip", "std::string", "",
           "The GPU to compile for">
  ];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numAddedStages", "num-added-stages",
      "Stages that were added">
  ];
}

def SplitSortsPass : Pass<"hlogpu-split-sorts"> {
  let summary = "Splits long sorts and top-k into stages of one launch each";
  let description = [{
    If the comparator orders by keys, a long sort becomes an LSD radix sort: a
    `histogram`, a `scan` and a `counting_sort` for each digit in which the keys
    can differ. If only the first or last elements of such a sort are used, it
    becomes a `topk`.

    A `topk` of long rows first selects among the maxima of groups of elements,
    and then within the winning groups. A `topk` that keeps much of its row
    becomes a sort.

    With any other comparator, each block sorts a tile in shared memory. Longer
    rows are padded to a power of two and merge-sorted, with one launch per
    round. A merge is a sort with the attribute `hlogpu.sorted_halves`.

    ```mlir
    %y = hlogpu.sort (%x) along 0 : (tensor<32768xui16>) -> ...
    ```

    becomes two passes of a radix sort, if it compares with `lt`:

    ```mlir
    %0 = hlogpu.histogram %low bits = 8 ...
    %1 = hlogpu.scan (%0) ...
    %2 = hlogpu.counting_sort (%row) by %low, %1 bits = 8 ...
    %3 = hlogpu.histogram %high bits = 8 ...
    %4 = hlogpu.scan (%3) ...
    %5 = hlogpu.counting_sort (%2) by %high, %4 bits = 8 ...
    ```
  }];
  let options = [
    Option<"maxTile", "max-tile", "int64_t", "4096",
           "The longest row that one block sorts, if its keys fit">,
    Option<"preferRadix", "prefer-radix", "bool", "false",
           "Use a radix sort even where a comparison sort is faster">
  ];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numAddedStages", "num-added-stages",
      "Stages that were added">
  ];
}

def SplitInterleavesPass : Pass<"hlogpu-split-interleaves"> {
  let summary = "Computes three levels of an associative scan together";
  let description = [{
    `jax.lax.associative_scan` halves an array level by level, and on the way
    back interleaves each level's even and odd elements. Fusion alone would
    store every level. The pass rewrites the outer three levels as eight strided
    slices, so that one thread computes eight neighbouring results from the
    fourth level. A reduction of the scan's result is applied to the slices
    directly. The arithmetic for each element is unchanged.

    ```mlir
    %0 = hlogpu.pad %even, %zero low [0] high [1] interior [1] : ...
    %1 = hlogpu.pad %odd, %zero low [1] high [0] interior [1] : ...
    %y = hlogpu.add %0, %1 : tensor<2048xf32>
    ```

    becomes, if `%odd` and its odd elements are such sums too,

    ```mlir
    %0 = hlogpu.concatenate %phase0, ..., %phase7 along 1 : ...
    %y = hlogpu.reshape %0 : tensor<256x8xf32> to tensor<2048xf32>
    ```
  }];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numSplits", "num-splits", "Interleaves that were split">
  ];
}

def SplitScansPass : Pass<"hlogpu-split-scans"> {
  let summary = "Splits long scans into chunks that fill the GPU";
  let description = [{
    A scan of a few long rows becomes a scan of each chunk, a scan of the
    chunks' totals, and an elementwise op that combines the two.

    ```mlir
    %y = hlogpu.scan (%x) init(%zero) along 0 : (tensor<65536xf32>, ...
    ```

    becomes, data movement aside,

    ```mlir
    %0 = hlogpu.scan (%x) init(%identity) along 2 : (tensor<1x16x4096x1xf32>, ...
    %1 = hlogpu.scan (%totals) init(%zero) along 1 : (tensor<1x16x1xf32>, ...
    %y = hlogpu.add %before, %0 : tensor<1x16x4096x1xf32>
    ```
  }];
  let options = [
    Option<"chip", "chip", "std::string", "",
           "The GPU to compile for">
  ];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numAddedStages", "num-added-stages",
      "Stages that were added">
  ];
}

#endif // HLOGPU_TRANSFORMS_SPLITTING_PASSES_TD

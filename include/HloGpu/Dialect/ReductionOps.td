//===- ReductionOps.td - Ops that combine or order -------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_REDUCTIONOPS_TD
#define HLOGPU_DIALECT_REDUCTIONOPS_TD

include "HloGpu/Dialect/HloGpuAttrs.td"
include "HloGpu/Dialect/HloGpuInterfaces.td"

// An op whose body takes an accumulator for each input, then an element of
// each input, and returns the new accumulators. Any fixed order of combining
// is right, so the body should be associative and commutative, and `inits`
// should be its identity.
class HloGpu_CombiningOp<string mnemonic, list<Trait> traits, dag attributes,
                         string format>
    : HloGpu_Op<mnemonic, traits # [HloGpu_Pure, IsolatedFromAbove,
                                    HloGpu_ScalarRegions, InferTypeOpAdaptor,
                                    SameVariadicOperandSize]> {
  let arguments = !con((ins Variadic<HloGpu_Tensor>:$inputs,
                            Variadic<HloGpu_Tensor>:$inits), attributes);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "` ` `(` $inputs `)` `init` `(` $inits `)` " # format #
      " attr-dict `:` functional-type(operands, results) $body";
  let hasRegionVerifier = 1;
}

def HloGpu_ReduceOp : HloGpu_CombiningOp<"reduce", [HloGpu_Indexed],
    (ins DenseI64ArrayAttr:$dimensions), "`over` $dimensions"> {
  let summary = "Combines the elements along some dimensions";
  let description = [{
    The body takes an accumulator for each input and then an element of each.
    The order is fixed but unspecified, and `init` should be the identity.

    ```mlir
    %sums = hlogpu.reduce (%x) init(%zero) over [1]
        : (tensor<4x8xf32>, tensor<f32>) -> tensor<4xf32> {
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %c = hlogpu.add %a, %b : tensor<f32>
      hlogpu.return %c : tensor<f32>
    }
    ```
  }];
}

def HloGpu_ReduceWindowOp : HloGpu_CombiningOp<"reduce_window",
    [HloGpu_Indexed], (ins HloGpu_WindowAttr:$window), "$window"> {
  let summary = "Combines the elements under each position of a window";
  let description = [{
    The body is as in `reduce`. Padding and the holes of a dilated array take
    no part.

    ```mlir
    %peaks = hlogpu.reduce_window (%x) init(%lowest) <sizes = [2], strides = [2]>
        : (tensor<8xf32>, tensor<f32>) -> tensor<4xf32> {
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %c = hlogpu.maximum %a, %b : tensor<f32>
      hlogpu.return %c : tensor<f32>
    }
    ```
  }];
}

def HloGpu_ScanOp : HloGpu_CombiningOp<"scan", [],
    (ins HloGpu_I64:$dimension, UnitAttr:$reverse),
    "`along` $dimension (`reverse` $reverse^)?"> {
  let summary = "An inclusive prefix scan along one dimension";
  let description = [{
    The body is as in `reduce`. With `reverse`, each element is combined with
    all after it. HLO writes this op as a `reduce-window`.

    ```mlir
    %totals = hlogpu.scan (%x) init(%zero) along 0
        : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %c = hlogpu.add %a, %b : tensor<f32>
      hlogpu.return %c : tensor<f32>
    }
    ```
  }];
}

def HloGpu_SelectAndScatterOp : HloGpu_Op<"select_and_scatter",
    [HloGpu_Pure, IsolatedFromAbove, HloGpu_ScalarRegions, InferTypeOpAdaptor]> {
  let summary = "Scatters each source element to what its window selects";
  let description = [{
    Each window is scanned in row-major order, and the next element replaces the
    selected one unless `select(selected, next)` holds. The result starts as
    `init`, and `scatter` combines the window's element of `source` into the
    selected place.

    ```mlir
    %dx = hlogpu.select_and_scatter %x, %dy, %zero <sizes = [2], strides = [2]>
        : (tensor<8xf32>, tensor<4xf32>, tensor<f32>) -> tensor<8xf32>
    select {
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %keep = hlogpu.compare ge %a, %b : tensor<f32>
      hlogpu.return %keep : tensor<i1>
    } scatter {
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %c = hlogpu.add %a, %b : tensor<f32>
      hlogpu.return %c : tensor<f32>
    }
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$operand, HloGpu_Tensor:$source,
                       HloGpu_Tensor:$init, HloGpu_WindowAttr:$window);
  let results = (outs HloGpu_Tensor:$result);
  let regions = (region SizedRegion<1>:$select, SizedRegion<1>:$scatter);
  let assemblyFormat = [{
    $operand `,` $source `,` $init $window attr-dict
    `:` functional-type(operands, results) `select` $select `scatter` $scatter
  }];
  let hasRegionVerifier = 1;
}

def HloGpu_SortOp : HloGpu_Op<"sort",
    [HloGpu_Pure, IsolatedFromAbove, HloGpu_ScalarRegions, InferTypeOpAdaptor]> {
  let summary = "Sorts arrays together along one dimension";
  let description = [{
    The comparator takes a left and a right element of the first input, then of
    the second, and so on, and says whether the left ones come first. With
    `stable`, ties keep their order.

    ```mlir
    %y = hlogpu.sort (%x) along 0 stable : (tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %less = hlogpu.compare lt total %a, %b : tensor<f32>
      hlogpu.return %less : tensor<i1>
    }
    ```
  }];
  let arguments = (ins Variadic<HloGpu_Tensor>:$inputs, HloGpu_I64:$dimension,
                       UnitAttr:$stable);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let regions = (region SizedRegion<1>:$comparator);
  let assemblyFormat = [{
    ` ` `(` $inputs `)` `along` $dimension (`stable` $stable^)? attr-dict
    `:` functional-type(operands, results) $comparator
  }];
  let hasRegionVerifier = 1;
}

def HloGpu_HistogramOp : HloGpu_Op<"histogram",
    [HloGpu_Pure, InferTypeOpAdaptor]> {
  let summary = "Counts the digits in each tile of each row";
  let description = [{
    A digit is the lowest `bits` bits of an element of the matrix `keys`. Each
    row is cut into tiles of `tile` elements, of which the last may be shorter.
    Element (r, t, d) of the result says how often tile t of row r has digit d.

    ```mlir
    %counts = hlogpu.histogram %keys bits = 4 tile = 512 : tensor<2x1000xui32>
    ```
  }];
  let arguments = (ins HloGpu_IntTensor:$keys, HloGpu_I64:$bits,
                       HloGpu_I64:$tile);
  let results = (outs HloGpu_IntTensor:$counts);
  let assemblyFormat = [{
    $keys `bits` `=` $bits `tile` `=` $tile attr-dict `:` type($keys)
  }];
}

def HloGpu_CountingSortOp : HloGpu_Op<"counting_sort",
    [HloGpu_Pure, InferTypeOpAdaptor]> {
  let summary = "Sorts rows by one digit, as a pass of a radix sort does";
  let description = [{
    Sorts the rows of `inputs` by the digits of `keys`, and keeps the order of
    ties. `totals` must be the prefix sums, across tiles, of the `histogram` of
    `keys` with the same `bits` and `tile`. They tell each tile where its
    elements go. With any others the results are unspecified.

    ```mlir
    %y = hlogpu.counting_sort (%x) by %keys, %totals bits = 4 tile = 512
        : (tensor<2x1000xf32>, tensor<2x1000xui32>, tensor<2x2x16xi32>)
        -> tensor<2x1000xf32>
    ```
  }];
  let arguments = (ins Variadic<HloGpu_Tensor>:$inputs, HloGpu_IntTensor:$keys,
                       HloGpu_IntTensor:$totals, HloGpu_I64:$bits,
                       HloGpu_I64:$tile);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let assemblyFormat = [{
    ` ` `(` $inputs `)` `by` $keys `,` $totals `bits` `=` $bits `tile` `=` $tile
    attr-dict `:` functional-type(operands, results)
  }];
}

def HloGpu_TopKOp : HloGpu_Op<"topk", [HloGpu_Pure, InferTypeOpAdaptor]> {
  let summary = "The k largest or smallest elements of each row, in order";
  let description = [{
    Floats are in total order, and of equal elements the earlier comes first.

    ```mlir
    %values, %positions = hlogpu.topk %x largest k = 2 : tensor<4x8xf32>
    ```
  }];
  let arguments = (ins HloGpu_OrderedTensor:$operand, HloGpu_I64:$k,
                       UnitAttr:$largest);
  let results = (outs HloGpu_OrderedTensor:$values, HloGpu_IntTensor:$indices);
  let assemblyFormat = [{
    $operand (`largest` $largest^)? `k` `=` $k attr-dict `:` type($operand)
  }];
}

#endif // HLOGPU_DIALECT_REDUCTIONOPS_TD

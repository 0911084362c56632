//===- MovementOps.td - Ops that make or move elements -----*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_MOVEMENTOPS_TD
#define HLOGPU_DIALECT_MOVEMENTOPS_TD

include "HloGpu/Dialect/HloGpuAttrs.td"
include "HloGpu/Dialect/HloGpuInterfaces.td"
include "mlir/IR/OpAsmInterface.td"

def HloGpu_ConstantOp : HloGpu_Op<"constant",
    [Pure, ConstantLike, HloGpu_IndexedOpInterface,
     AllTypesMatch<["value", "result"]>]> {
  let summary = "An array of given elements";
  let description = [{
    A splat, whose elements are all equal, costs no memory inside a fusion. The
    elements may also be a `dense_resource`.

    ```mlir
    %half = hlogpu.constant dense<0.5> : tensor<4x8xf32>
    ```
  }];
  let arguments = (ins ElementsAttrBase<
      CPred<[{::llvm::isa<::mlir::DenseElementsAttr,
                          ::mlir::DenseResourceElementsAttr>($_self)}]>,
      "dense elements">:$value);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// Returns the elements. Those of a resource are copied into the context.
    ::mlir::DenseElementsAttr getElements();
    /// Returns whether one element stands for all.
    bool isSplat() {
      auto dense = ::llvm::dyn_cast<::mlir::DenseElementsAttr>(getValue());
      return dense ? dense.isSplat() : getType().getNumElements() == 1;
    }
  }];
}

def HloGpu_UninitializedOp : HloGpu_Op<"uninitialized", [HloGpu_Pure]> {
  let summary = "An array whose elements are unspecified";
  let description = [{
    It has a buffer, and costs no launch. The interpreter and exported HLO treat
    it as zeros.

    ```mlir
    %room = hlogpu.uninitialized : tensor<4x8xf32>
    ```
  }];
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def HloGpu_IotaOp : HloGpu_Op<"iota", [HloGpu_Pure, HloGpu_IndexedOpInterface]> {
  let summary = "Each element's index along one dimension";
  let description = [{
    ```mlir
    %columns = hlogpu.iota 1 : tensor<4x8xi32>
    ```
  }];
  let arguments = (ins HloGpu_I64:$dimension);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = "$dimension attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def HloGpu_BroadcastOp : HloGpu_Op<"broadcast",
    [HloGpu_Pure, HloGpu_Indexed, SameOperandsAndResultElementType]> {
  let summary = "Repeats an array along new dimensions";
  let description = [{
    Operand dimension `i` becomes result dimension `dimensions[i]`, which has
    the same size.

    ```mlir
    %y = hlogpu.broadcast %x [1] : tensor<8xf32> to tensor<4x8xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$operand, DenseI64ArrayAttr:$dimensions);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = [{
    $operand $dimensions attr-dict `:` type($operand) `to` type($result)
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
}

def HloGpu_ReshapeOp : HloGpu_Op<"reshape",
    [HloGpu_Pure, HloGpu_IndexedOpInterface, SameOperandsAndResultElementType]> {
  let summary = "The same row-major elements in another shape";
  let description = [{
    Outside a fusion, the result shares the operand's buffer.

    ```mlir
    %y = hlogpu.reshape %x : tensor<4x8xf32> to tensor<32xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$operand);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = "$operand attr-dict `:` type($operand) `to` type($result)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def HloGpu_TransposeOp : HloGpu_Op<"transpose",
    [HloGpu_Pure, HloGpu_Indexed, InferTypeOpAdaptor]> {
  let summary = "Permutes dimensions";
  let description = [{
    Result dimension `i` is operand dimension `permutation[i]`.

    ```mlir
    %y = hlogpu.transpose %x [1, 0] : tensor<4x8xf32> to tensor<8x4xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$operand, DenseI64ArrayAttr:$permutation);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = [{
    $operand $permutation attr-dict `:` type($operand) `to` type($result)
  }];
  let hasFolder = 1;
}

def HloGpu_ReverseOp : HloGpu_Op<"reverse",
    [HloGpu_Pure, HloGpu_Indexed, SameOperandsAndResultType]> {
  let summary = "Reverses the order along some dimensions";
  let description = [{
    ```mlir
    %y = hlogpu.reverse %x [0] : tensor<4x8xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$operand, DenseI64ArrayAttr:$dimensions);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = "$operand $dimensions attr-dict `:` type($result)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def HloGpu_SliceOp : HloGpu_Op<"slice",
    [HloGpu_Pure, HloGpu_Indexed, InferTypeOpAdaptor]> {
  let summary = "A strided slice of an array";
  let description = [{
    Each dimension has `start:limit`, and `:stride` unless that is 1.

    ```mlir
    %y = hlogpu.slice %x [1:3, 0:8:2] : tensor<4x8xf32> to tensor<2x4xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$operand, DenseI64ArrayAttr:$starts,
                       DenseI64ArrayAttr:$limits, DenseI64ArrayAttr:$strides);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = [{
    $operand custom<SliceRanges>($starts, $limits, $strides) attr-dict
    `:` type($operand) `to` type($result)
  }];
  let hasFolder = 1;
}

def HloGpu_PadOp : HloGpu_Op<"pad", [HloGpu_Pure, HloGpu_Indexed, InferTypeOpAdaptor]> {
  let summary = "Puts a value between and around an array's elements";
  let description = [{
    Interior padding comes first. Negative `low` or `high` crop that result.

    ```mlir
    %y = hlogpu.pad %x, %zero low [1] high [-1] interior [1]
        : (tensor<4xf32>, tensor<f32>) -> tensor<7xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$operand, HloGpu_Tensor:$padding,
                       DenseI64ArrayAttr:$low, DenseI64ArrayAttr:$high,
                       DenseI64ArrayAttr:$interior);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = [{
    $operand `,` $padding `low` $low `high` $high `interior` $interior attr-dict
    `:` functional-type(operands, results)
  }];
  let hasFolder = 1;
}

def HloGpu_ConcatenateOp : HloGpu_Op<"concatenate",
    [HloGpu_Pure, HloGpu_Indexed, InferTypeOpAdaptor]> {
  let summary = "Joins arrays along one dimension";
  let description = [{
    ```mlir
    %z = hlogpu.concatenate %x, %y along 0
        : (tensor<3xf32>, tensor<5xf32>) -> tensor<8xf32>
    ```
  }];
  let arguments = (ins Variadic<HloGpu_Tensor>:$inputs, HloGpu_I64:$dimension);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = [{
    $inputs `along` $dimension attr-dict `:` functional-type(operands, results)
  }];
  let hasFolder = 1;
}

def HloGpu_DynamicSliceOp : HloGpu_Op<"dynamic_slice",
    [HloGpu_Pure, HloGpu_Indexed, InferTypeOpAdaptor]> {
  let summary = "A slice of an array, at an offset known only at run time";
  let description = [{
    Each dimension has a scalar start, clamped so that the slice fits.

    ```mlir
    %y = hlogpu.dynamic_slice %x[%i] sizes [3]
        : (tensor<8xf32>, tensor<i32>) -> tensor<3xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$operand,
                       Variadic<HloGpu_IntTensor>:$starts,
                       DenseI64ArrayAttr:$sizes);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = [{
    $operand `[` $starts `]` `sizes` $sizes attr-dict
    `:` functional-type(operands, results)
  }];
}

def HloGpu_DynamicUpdateSliceOp : HloGpu_Op<"dynamic_update_slice",
    [HloGpu_Pure, HloGpu_Indexed, InferTypeOpAdaptor]> {
  let summary = "Replaces a slice, at an offset known only at run time";
  let description = [{
    Each dimension has a scalar start, clamped so that the update fits.

    ```mlir
    %y = hlogpu.dynamic_update_slice %x, %part[%i]
        : (tensor<8xf32>, tensor<3xf32>, tensor<i32>) -> tensor<8xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$operand, HloGpu_Tensor:$update,
                       Variadic<HloGpu_IntTensor>:$starts);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = [{
    $operand `,` $update `[` $starts `]` attr-dict
    `:` functional-type(operands, results)
  }];
}

def HloGpu_GatherOp : HloGpu_Op<"gather",
    [HloGpu_Pure, HloGpu_Indexed, InferTypeOpAdaptor]> {
  let summary = "Slices of an array, at indices that another array lists";
  let description = [{
    Each start is clamped so that the slice fits.

    ```mlir
    %rows = hlogpu.gather %table[%at]
        <window = [1], collapsed = [0], indexed = [0], index_vector = 1>
        sizes [1, 4] : (tensor<10x4xf32>, tensor<6x1xi32>) -> tensor<6x4xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$operand, HloGpu_IntTensor:$indices,
                       HloGpu_SliceDimsAttr:$dims, DenseI64ArrayAttr:$sizes);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = [{
    $operand `[` $indices `]` $dims `sizes` $sizes attr-dict
    `:` functional-type(operands, results)
  }];
}

def HloGpu_ScatterOp : HloGpu_Op<"scatter",
    [HloGpu_Pure, IsolatedFromAbove, HloGpu_ScalarRegions, SameVariadicOperandSize,
     InferTypeOpAdaptor]> {
  let summary = "Combines updates into arrays at the listed indices";
  let description = [{
    The body takes the current elements and then the updates' elements. An
    update window that is partly out of bounds is dropped whole. Colliding
    updates apply in a fixed order. `unique` promises that none collide, and
    `sorted` that the index vectors ascend. `unordered` lets updates be combined
    in any order, which may differ from run to run, as atomics do.

    ```mlir
    %y = hlogpu.scatter (%x)[%at] (%rows)
        <window = [1], collapsed = [0], indexed = [0], index_vector = 1>
        : (tensor<10x4xf32>, tensor<6x1xi32>, tensor<6x4xf32>)
        -> tensor<10x4xf32> {
    ^bb0(%old: tensor<f32>, %new: tensor<f32>):
      hlogpu.return %new : tensor<f32>
    }
    ```
  }];
  let arguments = (ins Variadic<HloGpu_Tensor>:$inputs,
                       HloGpu_IntTensor:$indices,
                       Variadic<HloGpu_Tensor>:$updates,
                       HloGpu_SliceDimsAttr:$dims, UnitAttr:$unique,
                       UnitAttr:$sorted,
                       HloGpu_Since<4, UnitProp, "false">:$unordered);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    ` ` `(` $inputs `)` `[` $indices `]` ` ` `(` $updates `)` $dims
    (`unique` $unique^)? (`sorted` $sorted^)? (`unordered` $unordered^)?
    attr-dict `:` functional-type(operands, results) $body
  }];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    /// Returns the dimensions of the plain form: inputs of shape [a, m, w], n
    /// indices along m, and updates of shape [a, n, w].
    static SliceDimsAttr getPlainDims(::mlir::MLIRContext *context);
  }];
}

def HloGpu_SegmentedScatterOp : HloGpu_Op<"segmented_scatter",
    [HloGpu_Pure, IsolatedFromAbove, HloGpu_ScalarRegions,
     AttrSizedOperandSegments, AllTypesMatch<["input", "result"]>]> {
  let summary = "A scatter of sorted updates, as a segmented reduction";
  let description = [{
    Is equivalent to the `scatter` of `updates`, of shape [a, n, w], into the
    rows `indices` of `input`, of shape [a, m, w]. The body is one commutative
    op with an identity, and may combine the updates in any fixed order. The
    updates of each row must be adjacent, and are called its run. The other
    operands are optional, and only speed the op up. The result is unspecified
    if they break these conditions.

    | Operand | Condition | Effect |
    |---|---|---|
    | `offsets` | There are m + 1. The updates from `offsets[r]` to below `offsets[r + 1]` are the run of row r, or else that row has none and they are all dropped | Every row is written, so the op need not work in place |
    | `totals` | Array k, counted from 1, has shape [a, n / chunk^k, w] and the type of the accumulator. If the c-th group of chunk^k updates lies within one run, row c is their partial reduction | Only the ends of a long run are read from `updates` |

    `expected` tells the cost model how many of the n updates the op reads
    itself if the indices are uniform. The default is all.

    ```mlir
    %y = hlogpu.segmented_scatter %x[%at] (%rows) offsets(%starts)
        totals(%sums) chunk 64
        : (tensor<1x10x4xf32>, tensor<640xi32>, tensor<1x640x4xf32>,
           tensor<11xi32>, tensor<1x10x4xf32>) -> tensor<1x10x4xf32> {
    ^bb0(%old: tensor<f32>, %new: tensor<f32>):
      %sum = hlogpu.add %old, %new : tensor<f32>
      hlogpu.return %sum : tensor<f32>
    }
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$input, HloGpu_IntTensor:$indices,
                       HloGpu_Tensor:$updates,
                       Optional<HloGpu_IntTensor>:$offsets,
                       Variadic<HloGpu_Tensor>:$totals,
                       DefaultValuedOptionalAttr<HloGpu_I64, "1">:$chunk,
                       OptionalAttr<HloGpu_I64>:$expected);
  let results = (outs HloGpu_Tensor:$result);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    $input `[` $indices `]` ` ` `(` $updates `)` (`offsets` `(` $offsets^ `)`)?
    (`totals` `(` $totals^ `)`)? (`chunk` $chunk^)? (`expected` $expected^)?
    attr-dict `:` functional-type(operands, results) $body
  }];
  let hasRegionVerifier = 1;
}

def HloGpu_RngBitGeneratorOp : HloGpu_Op<"rng_bit_generator",
    [HloGpu_Pure, AllTypesMatch<["state", "next_state"]>]> {
  let summary = "Random bits from a counter-based generator, as XLA draws them";
  let description = [{
    ```mlir
    %next, %bits = hlogpu.rng_bit_generator three_fry %state
        : tensor<2xui64> to tensor<8xui32>
    ```
  }];
  let arguments = (ins HloGpu_RngAlgorithm:$algorithm, HloGpu_IntTensor:$state);
  let results = (outs HloGpu_IntTensor:$next_state, HloGpu_RealTensor:$bits);
  let assemblyFormat = [{
    $algorithm $state attr-dict `:` type($state) `to` type($bits)
  }];
  let hasVerifier = 1;
}

#endif // HLOGPU_DIALECT_MOVEMENTOPS_TD

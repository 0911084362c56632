//===- ConvolutionOps.td - What convolutions lower to ------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_CONVOLUTIONOPS_TD
#define HLOGPU_DIALECT_CONVOLUTIONOPS_TD

include "HloGpu/Dialect/LinearAlgebraOps.td"

def HloGpu_ConvOp : HloGpu_Op<"conv",
    [HloGpu_Pure, HloGpu_LibraryCall, AttrSizedOperandSegments,
     SameOperandsAndResultElementType]> {
  let summary = "A call of cuDNN";
  let description = [{
    Computes a convolution or one of its gradients, channels-last, and rounds
    once. The input is [batch, spatial..., features], the filter [output
    features, spatial..., input features of a group], and the output [batch,
    spatial..., output features]. None is empty, and there are one to three
    spatial dimensions. `window` is that of the forward pass, with no base
    dilation and no negative padding.

    | Kind | `lhs` | `rhs` | Result |
    |---|---|---|---|
    | `forward` | The input | The filter | The output |
    | `input_gradient` | The output's gradient | The filter | The input's gradient |
    | `filter_gradient` | The input | The output's gradient | The filter's gradient |

    A forward pass may give `relu(output + addend + bias)`, where `bias` has an
    element for each output feature. `relu` makes NaN either 0, as the
    interpreter does, or NaN.

    `algorithm` is an index into the usable results of cuDNN's heuristic. An
    index past the end selects the last.

    ```mlir
    %y = hlogpu.conv forward %x, %w window <sizes = [3], low = [1], high = [1]>
        bias %b : (tensor<1x28x4xf32>, tensor<16x3x4xf32>, tensor<16xf32>)
        -> tensor<1x28x16xf32>
    ```
  }];
  let arguments = (ins HloGpu_ConvKind:$kind, HloGpu_FloatTensor:$lhs,
                       HloGpu_FloatTensor:$rhs,
                       Optional<HloGpu_FloatTensor>:$bias,
                       Optional<HloGpu_FloatTensor>:$addend,
                       HloGpu_WindowAttr:$window,
                       DefaultValuedOptionalAttr<HloGpu_I64, "1">:$groups,
                       UnitAttr:$relu, HloGpu_OptionalPrecision:$precision,
                       DefaultValuedOptionalAttr<HloGpu_I64, "0">:$algorithm);
  let results = (outs HloGpu_FloatTensor:$result);
  let assemblyFormat = [{
    $kind $lhs `,` $rhs `window` $window (`groups` $groups^)? (`bias` $bias^)?
    (`addend` $addend^)? (`relu` $relu^)? (`precision` $precision^)?
    (`algorithm` $algorithm^)? attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// These return the array in each role of the forward pass, or its
    /// gradient. One of them is the result.
    ::mlir::Value getInput();
    ::mlir::Value getFilter();
    ::mlir::Value getOutput();
  }];
}

def HloGpu_DepthwiseGradientOp : HloGpu_Op<"depthwise_gradient",
    [HloGpu_Pure, HloGpu_Indexed]> {
  let summary = "Partial sums of the gradient of a depthwise filter";
  let description = [{
    `input` is that of a convolution with a group for each feature, and
    `gradient` is the gradient of its output. Both are [batch, spatial...,
    features], and not empty. `window` is as in `conv`.

    The batch and the spatial dimensions of `gradient` are split into blocks of
    the sizes `block`, so that the long sums can be spread over many threads.
    The result is [blocks along each of those..., the window's sizes..., output
    features]. Its sum over the blocks is the filter's gradient. Sums are as in
    `dot`.

    ```mlir
    %parts = hlogpu.depthwise_gradient %x, %dy
        window <sizes = [3], low = [1], high = [1]> block [1, 16]
        : (tensor<2x28x4xf16>, tensor<2x28x4xf16>) -> tensor<2x2x3x4xf32>
    ```
  }];
  let arguments = (ins HloGpu_FloatTensor:$input, HloGpu_FloatTensor:$gradient,
                       HloGpu_WindowAttr:$window, DenseI64ArrayAttr:$block);
  let results = (outs HloGpu_FloatTensor:$result);
  let assemblyFormat = [{
    $input `,` $gradient `window` $window `block` $block attr-dict
    `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// Returns the result's shape, for a `gradient` of that shape.
    static ::llvm::SmallVector<int64_t>
    inferShape(::llvm::ArrayRef<int64_t> gradient, WindowAttr window,
               ::llvm::ArrayRef<int64_t> block);
  }];
}

#endif // HLOGPU_DIALECT_CONVOLUTIONOPS_TD

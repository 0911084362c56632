//===- LinearAlgebraOps.td - Products and transforms -------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_LINEARALGEBRAOPS_TD
#define HLOGPU_DIALECT_LINEARALGEBRAOPS_TD

include "HloGpu/Dialect/HloGpuAttrs.td"
include "HloGpu/Dialect/HloGpuInterfaces.td"

def HloGpu_OptionalPrecision
    : DefaultValuedAttr<HloGpu_Precision, "Precision::Default">;

def HloGpu_DotOp : HloGpu_Op<"dot", [HloGpu_Pure, HloGpu_Indexed]> {
  let summary = "A general matrix multiplication, as in `dot_general`";
  let description = [{
    The result has the batch dimensions, then the other dimensions of `lhs`,
    then those of `rhs`. Operands are converted to the result's element type,
    or to f32 if that is a narrower float, and the sum is rounded once.

    ```mlir
    %z = hlogpu.dot %x, %y <lhs_contracting = [1], rhs_contracting = [0]>
        : (tensor<4x8xf32>, tensor<8x2xf32>) -> tensor<4x2xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$lhs, HloGpu_Tensor:$rhs,
                       HloGpu_DotDimsAttr:$dims,
                       HloGpu_OptionalPrecision:$precision);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs $dims (`precision` $precision^)? attr-dict
    `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// Returns the result's shape. Reports why there is none at `loc`, if set.
    static ::mlir::FailureOr<::llvm::SmallVector<int64_t>>
    inferShape(::std::optional<::mlir::Location> loc, Adaptor adaptor);
  }];
}

def HloGpu_RaggedDotOp : HloGpu_Op<"ragged_dot", [HloGpu_Pure]> {
  let summary = "A grouped matmul, with group sizes known only at run time";
  let description = [{
    A `dot` in which the `ragged` dimension of `lhs` is cut into consecutive
    groups, whose lengths are along the last dimension of `sizes`. A negative
    length counts as 0, and the groups stop at the end of the dimension. No
    element of one group affects another, even if it is a NaN.

    | `ragged` is | A group | Beyond the last group |
    |---|---|---|
    | Free | Is multiplied by its own slice of `rhs` along `group`, which the result lacks | The result is 0 |
    | Contracting | Has its own sum, along a new first dimension of the result | Terms are left out |
    | A batch | Changes nothing | As in `dot` |

    `sizes` has rank 1, or else leading dimensions that give other groups for
    each outer index: the batch dimensions of `lhs`, and then those of the
    ragged one's kind that come before it.

    ```mlir
    %z = hlogpu.ragged_dot %x, %w, %sizes
        <lhs_contracting = [1], rhs_contracting = [1]> ragged 0 group 0
        : (tensor<6x8xf32>, tensor<3x8x2xf32>, tensor<3xi32>) -> tensor<6x2xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$lhs, HloGpu_Tensor:$rhs,
                       HloGpu_IntTensor:$sizes, HloGpu_DotDimsAttr:$dims,
                       HloGpu_I64:$ragged, OptionalAttr<HloGpu_I64>:$group,
                       HloGpu_OptionalPrecision:$precision);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs `,` $sizes $dims `ragged` $ragged (`group` $group^)?
    (`precision` $precision^)? attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// What the ragged dimension is to the product.
    enum class Mode { Free, Contracting, Batch };
    Mode getMode();

    int64_t getNumGroups() { return getSizes().getType().getShape().back(); }

    /// Returns the dimensions of `lhs` that the leading ones of `sizes` stand
    /// for, if it has any.
    ::llvm::SmallVector<int64_t> getOuterDimensions();
  }];
}

def HloGpu_ConvolutionOp : HloGpu_Op<"convolution", [HloGpu_Pure, HloGpu_Indexed]> {
  let summary = "Slides a kernel over an array and sums the products";
  let description = [{
    The window has an entry for each spatial dimension, and `reversed` lists
    the entries along which the kernel is read backwards. Sums are as in `dot`.

    ```mlir
    %y = hlogpu.convolution %x, %w
        <input = [0, 2, 1], kernel = [2, 1, 0], output = [0, 2, 1]>
        window <sizes = [3], low = [1], high = [1]>
        : (tensor<1x28x4xf32>, tensor<3x4x16xf32>) -> tensor<1x28x16xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$lhs, HloGpu_Tensor:$rhs,
                       HloGpu_ConvDimsAttr:$dims, HloGpu_WindowAttr:$window,
                       HloGpu_OptionalDims:$reversed,
                       DefaultValuedOptionalAttr<HloGpu_I64, "1">:$feature_groups,
                       DefaultValuedOptionalAttr<HloGpu_I64, "1">:$batch_groups,
                       HloGpu_OptionalPrecision:$precision);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs $dims `window` $window (`reversed` $reversed^)?
    (`feature_groups` $feature_groups^)? (`batch_groups` $batch_groups^)?
    (`precision` $precision^)? attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// Returns the result's shape. Reports why there is none at `loc`, if set.
    static ::mlir::FailureOr<::llvm::SmallVector<int64_t>>
    inferShape(::std::optional<::mlir::Location> loc, Adaptor adaptor);
  }];
}

def HloGpu_MatmulOp : HloGpu_Op<"matmul",
    [HloGpu_Pure, HloGpu_LibraryCall, AttrSizedOperandSegments]> {
  let summary = "A call of cuBLASLt";
  let description = [{
    Computes `activation(scale * lhs * rhs + bias + addend)` and rounds once.
    `sizes` is (batch, m, n, k). Each layout gives the offset and strides of the
    matrices within an array of any shape. The result's layout must cover every
    element once, with `column = 1`. `bias` has n elements, and `addend` is laid
    out like the result. `scale` is one f32, for operands that are 8-bit floats.

    An activation needs a real float result. `gelu` is the tanh form. `relu`
    makes NaN either 0, as the interpreter does, or NaN.

    `algorithm` is an index into the usable results of cuBLASLt's heuristic. An
    index past the end selects the first. Algorithms may sum in different
    orders. `hlogpu-autotune` sets it.

    ```mlir
    %z = hlogpu.matmul [1, 4, 2, 8] %x <row = 8, column = 1>,
        %y <row = 1, column = 8> bias %b into <row = 2, column = 1>
        : (tensor<4x8xf32>, tensor<2x8xf32>, tensor<2xf32>) -> tensor<4x2xf32>
    ```
  }];
  let arguments = (ins HloGpu_NumberTensor:$lhs, HloGpu_NumberTensor:$rhs,
                       Optional<HloGpu_NumberTensor>:$bias,
                       Optional<HloGpu_NumberTensor>:$addend,
                       Optional<HloGpu_FloatTensor>:$scale,
                       DenseI64ArrayAttr:$sizes, HloGpu_MatrixAttr:$lhs_layout,
                       HloGpu_MatrixAttr:$rhs_layout,
                       HloGpu_MatrixAttr:$result_layout,
                       HloGpu_OptionalPrecision:$precision,
                       HloGpu_Since<3, EnumProp<HloGpu_Activation>,
                                    "::mlir::hlogpu::Activation::None">:$activation,
                       HloGpu_Since<4, I64Prop, "0">:$algorithm);
  let results = (outs HloGpu_NumberTensor:$result);
  let assemblyFormat = [{
    $sizes $lhs $lhs_layout `,` $rhs $rhs_layout (`bias` $bias^)?
    (`addend` $addend^)? (`scale` $scale^)? (`activation` $activation^)?
    `into` $result_layout (`precision` $precision^)? (`algorithm` $algorithm^)?
    attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def HloGpu_FftOp : HloGpu_Op<"fft",
    [HloGpu_Pure, HloGpu_LibraryCall, InferTypeOpAdaptor]> {
  let summary = "A Fourier transform over the last one to three dimensions";
  let description = [{
    `rfft` keeps the first `n / 2 + 1` terms along the last dimension. The
    inverse transforms divide by the product of the lengths, unless `unscaled`.

    ```mlir
    %y = hlogpu.fft rfft %x [8] : tensor<4x8xf32> to tensor<4x5xcomplex<f32>>
    ```
  }];
  let arguments = (ins HloGpu_FftKind:$kind, HloGpu_InexactTensor:$operand,
                       DenseI64ArrayAttr:$lengths, UnitAttr:$unscaled);
  let results = (outs HloGpu_InexactTensor:$result);
  let assemblyFormat = [{
    $kind $operand $lengths (`unscaled` $unscaled^)? attr-dict
    `:` type($operand) `to` type($result)
  }];
}

#endif // HLOGPU_DIALECT_LINEARALGEBRAOPS_TD

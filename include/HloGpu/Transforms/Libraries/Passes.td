//===- Passes.td - Passes for library calls ----------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_LIBRARIES_PASSES_TD
#define HLOGPU_TRANSFORMS_LIBRARIES_PASSES_TD

include "mlir/Pass/PassBase.td"

def LayOutConvolutionsPass : Pass<"hlogpu-lay-out-convolutions"> {
  let summary = "Makes convolutions, and the ops between them, channels-last";
  let description = [{
    cuDNN and the depthwise kernels need channels-last (NHWC) arrays, so a large
    convolution in another layout is wrapped in transposes. The transpose of its
    result is then pushed through elementwise ops, pooling, pads, slices and the
    like, if those lead to a reduction, or to another convolution, where it
    cancels. So a network transposes only its input and its output.

    A 1 by 1 convolution, or either of its gradients, becomes a `dot`.

    ```mlir
    %y = hlogpu.convolution %x, %v <input = [0, 1, 2], ..., output = [0, 1, 2]> ...
    %t = hlogpu.tanh %y : tensor<8x32x100xf32>
    %z = hlogpu.convolution %t, %w <input = [0, 1, 2], ...
    ```

    becomes

    ```mlir
    %u = hlogpu.transpose %x [0, 2, 1] ...
    %y = hlogpu.convolution %u, %v <input = [0, 2, 1], ..., output = [0, 2, 1]> ...
    %t = hlogpu.tanh %y : tensor<8x100x32xf32>
    %z = hlogpu.convolution %t, %w <input = [0, 2, 1], ...
    ```
  }];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let options = [
    Option<"minMultiplyAdds", "min-multiply-adds", "int64_t", "16384",
           "Leave convolutions with fewer multiply-adds alone">
  ];
  let statistics = [
    Statistic<"numReordered", "num-reordered",
      "Ops that a transpose was moved past">
  ];
}

def UseLibrariesPass : Pass<"hlogpu-use-libraries"> {
  let summary = "Chooses how each dot and convolution runs";
  let description = [{
    | Dot or convolution | Runs as |
    |---|---|
    | A matrix-vector product, or a long sum into few results | `multiply` and `reduce`, in f32 for narrower floats |
    | A few rows times a matrix that a library would need a copy of | The same, with one result of the `reduce` per row |
    | A depthwise convolution, or one of its gradients | A fusion with a `depthwise` tiling |
    | Any other large convolution of real floats in one to three dimensions | A cuDNN call |
    | Any other large one | A cuBLASLt call |
    | The rest, and those already in a fusion | A loop in each thread |

    A `ragged_dot` first becomes a masked dense dot over all groups. The fusion
    passes leave a large dot or convolution alone until this pass has run.
    Library calls are prepared as follows:

    1. A transposed convolution with few output channels becomes a sub-pixel
       convolution. A convolution for cuBLASLt becomes im2col and a dot, batched
       over the groups.
    2. Dots that share a large operand are merged, if concatenating their other
       operands costs less than reading the shared one again.
    3. A large dot of supported types becomes a `matmul`. Its strides absorb
       transposes, reshapes, slices and broadcasts of the operands, and a
       transpose of the result. Where they cannot, the pass picks the order of
       dimensions that copies the fewest bytes. Rows are padded to 16 bytes if
       the matmul is large enough to repay the copy.
    4. 8-bit integers, and 8-bit floats from sm_89 on, stay 8 bits wide. Their
       kernels need operands that are contiguous and aligned along k, so others
       are copied. Scalar scales of 8-bit floats are applied after the sum.
    5. A bias, an addend and a tanh-form GELU are fused into the call's
       epilogue. A cuDNN forward pass fuses the first two.

    With `strict-products`, no scale moves past a sum, and nothing is fused into
    a call with a 16-bit result.

    The copies are ordinary ops, which fuse with their neighbours. Run
    `hlogpu-simplify` afterwards, to merge the copies that several matmuls make
    of one value.

    ```mlir
    %t = hlogpu.transpose %w [1, 0] : tensor<32x64xf32> to tensor<64x32xf32>
    %p = hlogpu.dot %x, %t <lhs_contracting = [1], rhs_contracting = [0]>
        : (tensor<16x64xf32>, tensor<64x32xf32>) -> tensor<16x32xf32>
    %c = hlogpu.broadcast %b [1] : tensor<32xf32> to tensor<16x32xf32>
    %y = hlogpu.add %p, %c : tensor<16x32xf32>
    ```

    becomes

    ```mlir
    %y = hlogpu.matmul [1, 16, 32, 64] %x <row = 64, column = 1>,
        %w <row = 1, column = 64> bias %b into <row = 32, column = 1>
        : (tensor<16x64xf32>, tensor<32x64xf32>, tensor<32xf32>)
        -> tensor<16x32xf32>
    ```
  }];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let options = [
    Option<"minMultiplyAdds", "min-multiply-adds", "int64_t", "16384",
           "The fewest multiply-adds for which a library is called">,
    Option<"minPaddedReuse", "min-padded-reuse", "int64_t", "64",
           "The fewest multiply-adds per copied element for which rows are "
           "padded">,
    Option<"maxPatchBytes", "max-patch-bytes", "int64_t", "536870912",
           "The most bytes of im2col patches at a time">,
    Option<"strictProducts", "strict-products", "bool", "false",
           "Keep the program's rounding of the ops around a matmul">,
    Option<"fastMath", "fast-math", "bool", "false",
           "Use the library's ReLU, which may turn NaN into 0">
  ];
  let statistics = [
    Statistic<"numMatmuls", "num-matmuls",
      "Calls of cuBLASLt that were made">,
    Statistic<"numConvs", "num-convs", "Calls of cuDNN that were made">,
    Statistic<"numDepthwise", "num-depthwise",
      "Convolutions that became depthwise kernels">,
    Statistic<"numReductions", "num-reductions",
      "Dots and convolutions that became reductions">,
    Statistic<"numLoops", "num-loops",
      "Dots and convolutions that run as a loop in each thread">
  ];
}

def KeepPaddingPass : Pass<"hlogpu-keep-padding"> {
  let summary = "Computes on padded rows, where cropping would misalign them";
  let description = [{
    A matrix product with 50,257 columns is padded for the library's sake.
    Cropping its result would cost the kernels after it their vector accesses.
    The pass follows the cropped rows through elementwise ops and ops that move
    whole rows. If all of that ends in reductions, gathers, slices and the same
    padding again, it is computed on the padded rows instead, and those ends
    mask the padding. Otherwise a remark says what stands in the way.

    ```mlir
    %x = hlogpu.slice %wide [0:6, 0:61] : tensor<6x64xf32> to tensor<6x61xf32>
    %y = hlogpu.negate %x : tensor<6x61xf32>
    %z = hlogpu.pad %y, %fill low [0, 0] high [0, 3] interior [0, 0] ...
    ```

    becomes

    ```mlir
    %y = hlogpu.negate %wide : tensor<6x64xf32>
    %z = hlogpu.select %below_61, %y, %fills : tensor<6x64xf32>
    ```
  }];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numDroppedCrops", "num-dropped-crops",
      "Slices that no longer remove padding">
  ];
}

def UnrollLayersPass : Pass<"hlogpu-unroll-layers"> {
  let summary = "Unrolls loops so that matmuls read stacked weights in place";
  let description = [{
    A `scan` over layers takes a `dynamic_slice` of each stack of weights, which
    must be copied before a library can read it. If the loop has a trip count
    and the index depends only on its counters, this pass unrolls it, and each
    `matmul` reads the stack at a constant offset. Run it after fusion, so that
    the iterations stay identical and share their kernels.

    ```mlir
    %r:3 = hlogpu.while (%first, %x, %stack) trips 2 ... body {
    ^bb0(%i: tensor<i32>, %h: tensor<8x8xf32>, %all: tensor<2x8x8xf32>):
      %w = hlogpu.dynamic_slice %all[%i, %zero, %zero] ...
      %y = hlogpu.matmul [1, 8, 8, 8] %h <row = 8, column = 1>,
          %w <row = 8, column = 1> ...
    ```

    becomes

    ```mlir
    %h = hlogpu.matmul [1, 8, 8, 8] %x <row = 8, column = 1>,
        %stack <row = 8, column = 1> ...
    %y = hlogpu.matmul [1, 8, 8, 8] %h <row = 8, column = 1>,
        %stack <offset = 64, row = 8, column = 1> ...
    ```
  }];
  let options = [
    Option<"minSliceBytes", "min-slice-bytes", "int64_t", "4194304",
           "Unroll only for slices of at least this size">,
    Option<"maxSteps", "max-steps", "int64_t", "4096",
           "The most steps that an unrolled loop may have">
  ];
  let statistics = [
    Statistic<"numUnrolledLoops", "num-unrolled-loops", "Loops that were unrolled">
  ];
}

#endif // HLOGPU_TRANSFORMS_LIBRARIES_PASSES_TD

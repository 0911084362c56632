//===- Passes.td - The expansion pass ----------------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_EXPAND_PASSES_TD
#define HLOGPU_TRANSFORMS_EXPAND_PASSES_TD

include "mlir/Pass/PassBase.td"

def ExpandPass : Pass<"hlogpu-expand", "::mlir::ModuleOp"> {
  let summary = "Rewrites ops as those that a kernel or a library computes well";
  let description = [{
    | Op | Becomes |
    |---|---|
    | A cumulative `reduce_window` of more than 16 elements | `scan` |
    | `select_and_scatter` | A `reduce_window` that finds each window's pick, and a `reduce` over the windows that cover each element |
    | `topk` | `sort` and `slice`, in rounds for a long row; a `reduce` for k = 1 |
    | A `reduce` or `reduce_window` that picks an element and its position, as argmax does | The same, with the earlier element always on the reducer's left, so that the first NaN or tie wins |
    | A `custom_call` with `layouts` | Transposes around a call without |
    | `rng_bit_generator` | Pointwise ops that give XLA's bits. `default` is Philox. |
    | `cholesky` | `potrf` and a mask |
    | `cholesky` and `triangular_solve` on narrow floats | The same op on f32 |
    | An inverse `fft` | An unscaled one, and a multiply. An `irfft` first loses the part of its operand that no real array has, which cuFFT would not ignore. |
    | A `dot` or `convolution` that sums long with a vector, or into few results | `multiply` and `reduce`, in f32 for narrow floats |
    | A `dot` of a few rows with a matrix that a library could read only from a copy | The same, with a result of the `reduce` for each row |

    A `reduce_window`, `dot` or `convolution` in a fusion stays, since the
    fusion might have no kernel afterwards.

    A reducer, a comparator or the body of a map must come down to pointwise
    ops and constants on scalars. Other regions are simplified, and it is an
    error if that is not enough. Calls must have been inlined.

    ```mlir
    %y = hlogpu.fft irfft %x [8] : tensor<5xcomplex<f32>> to tensor<8xf32>
    ```

    becomes

    ```mlir
    // %h is %x with its first and last terms made real.
    %0 = hlogpu.fft irfft %h [8] unscaled : tensor<5xcomplex<f32>> to tensor<8xf32>
    %1 = hlogpu.constant dense<0.125> : tensor<8xf32>
    %y = hlogpu.multiply %0, %1 : tensor<8xf32>
    ```
  }];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
}

#endif // HLOGPU_TRANSFORMS_EXPAND_PASSES_TD

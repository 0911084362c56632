//===- Passes.td - Passes that make ops runnable -----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_LEGALIZE_PASSES_TD
#define HLOGPU_TRANSFORMS_LEGALIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

def ExpandPass : Pass<"hlogpu-expand"> {
  let summary = "Expands ops into forms that a kernel or a library supports";
  let description = [{
    | Op | Becomes |
    |---|---|
    | A cumulative `reduce_window` of more than 16 elements | `scan` |
    | `select_and_scatter` | A `reduce_window` that finds each window's selected element, and a `reduce` over the windows that cover each element |
    | `topk` with k = 1 | A `reduce` |
    | An argmax-like `reduce` or `reduce_window` | The same, with the earlier element always on the reducer's left, so that the first NaN or tie wins |
    | A `custom_call` with `layouts` | A row-major call between transposes |
    | `rng_bit_generator` | Elementwise ops that give XLA's bits. `default` is Philox. |
    | `cholesky` | `potrf` and a mask |
    | `lu`, `qr`, `householder_product`, `eigh`, `svd` | `lapack`, between transposes |
    | A solver with an empty operand | Identity matrices and identity permutations |
    | Any of these solvers, or `triangular_solve`, on floats narrower than f32 | The same op on f32 |
    | An inverse `fft` | An unscaled one, and a multiply. The operand of an `irfft` is first made Hermitian, since cuFFT assumes that it is. |

    A `reduce_window` inside a fusion is not expanded, because no kernel might
    then accept the fusion. Nor are the solvers inside a solver kernel.

    The region of a reduction, a sort or a map must simplify to elementwise ops
    and constants on scalars, or it is an error. Calls must already be inlined.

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
  let statistics = [
    Statistic<"numExpandedOps", "num-expanded-ops",
      "Ops that were replaced">
  ];
}

def LowerScattersPass : Pass<"hlogpu-lower-scatters"> {
  let summary = "Rewrites every scatter into a form that has a kernel";
  let description = [{
    Each scatter is first normalised to n row updates: a destination of shape
    [a, m, w], n indices along m, and updates of shape [a, n, w]. Any two
    windows are then identical or disjoint. Windows that may partly overlap are
    split along a grid of tiles, and each tile becomes a row.

    If updates may collide, the pass picks the applicable method with the lowest
    estimated time.

    | Method | Applies to | Builds |
    |---|---|---|
    | `atomics` | Combiners whose order cannot matter, such as an integer sum or a minimum; with `fast-math`, also float sums | An `unordered` scatter |
    | `counts` | Over 4,096 updates that all add one float constant | Integer atomics that count each row's updates, and a multiplication |
    | `masks` | Over 4,096 updates, combined by one op that has an identity | For each row, a masked `reduce` over all updates |
    | `privatized` | The same | For each chunk of updates, a sort and a private copy of the result; then a `reduce` of the copies |
    | `sort` | The same | A sort of the indices, and a `segmented_scatter` with partial sums for long segments |
    | `sort` | Any others | A sort of the indices if there are many, and a scatter that applies each row's updates in order |

    Scatters with the same indices share one sort, and a sort of loop-invariant
    indices is hoisted.

    ```mlir
    %y = hlogpu.scatter (%x)[%at] (%rows)
        <window = [1], collapsed = [0], indexed = [0], index_vector = 1>
        : (tensor<10x4xf32>, tensor<999x1xi32>, tensor<999x4xf32>) -> ...
    ```

    becomes

    ```mlir
    %keys, %order = hlogpu.sort (%checked, %iota) along 0 stable ...
    %moved = hlogpu.gather %updates[%order] ...
    %y = hlogpu.scatter (%table)[%keys] (%moved)
        <window = [0, 2], collapsed = [1], indexed = [1], index_vector = 1> sorted
        : (tensor<1x10x4xf32>, tensor<999xi32>, tensor<1x999x4xf32>) -> ...
    ```
  }];
  let options = [
    Option<"maxUnsorted", "max-unsorted", "int64_t", "128",
           "The most indices that are searched linearly instead of sorted">,
    Option<"fastMath", "fast-math", "bool", "false",
           "Sum floats with atomics, in an order that differs between runs">,
    Option<"method", "method", "::mlir::hlogpu::ScatterMethod",
           "::mlir::hlogpu::ScatterMethod::Fastest",
           "Force this method wherever it applies",
           [{::llvm::cl::values(
               clEnumValN(::mlir::hlogpu::ScatterMethod::Fastest, "fastest",
                          "Choose by estimated time"),
               clEnumValN(::mlir::hlogpu::ScatterMethod::Atomics, "atomics",
                          "Atomic updates"),
               clEnumValN(::mlir::hlogpu::ScatterMethod::Counts, "counts",
                          "Atomic counts of equal updates"),
               clEnumValN(::mlir::hlogpu::ScatterMethod::Masks, "masks",
                          "A masked reduction for each row"),
               clEnumValN(::mlir::hlogpu::ScatterMethod::Privatized,
                          "privatized",
                          "A private result for each chunk of updates"),
               clEnumValN(::mlir::hlogpu::ScatterMethod::Sort, "sort",
                          "One sort of all indices"))}]>
  ];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numScatters", "num-scatters",
      "Scatters that were lowered">
  ];
}

def LegalizeFusionsPass : Pass<"hlogpu-legalize-fusions"> {
  let summary = "Splits up the fusions that no kernel can compute";
  let description = [{
    A scatter or a sort that still needs `hlogpu-lower-scatters` or
    `hlogpu-split-sorts` is moved out of its fusion, and each of its operands
    gets its own fusion. A fusion that no kernel family accepts is inlined. All
    other fusions stay, including any with a tiling that the chip can run.

    ```mlir
    %y = hlogpu.fusion (%x) : (tensor<8192xf32>) -> tensor<8192xf32> {
    ^bb0(%a: tensor<8192xf32>):
      %b = hlogpu.abs %a : tensor<8192xf32>
      %c = hlogpu.sort (%b) along 0 ...
    ```

    becomes

    ```mlir
    %b = hlogpu.fusion (%x) ... // takes the magnitudes
    %y = hlogpu.sort (%b) along 0 ...
    ```
  }];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numOpenedFusions", "num-opened-fusions",
      "Fusions that were split up">
  ];
}

def SetChipPass : Pass<"hlogpu-set-chip"> {
  let summary = "Records the GPU that a program is compiled for";
  let description = [{
    Sets `hlogpu.chip` on the module or the function that it runs on. Every pass
    reads its target from that attribute, and a pass's own `chip` option sets it
    too. It is an error if the program already names another chip.

    With `chip=sm_80`,

    ```mlir
    module { ... }
    ```

    becomes

    ```mlir
    module attributes {hlogpu.chip = "sm_80"} { ... }
    ```
  }];
  let options = [
    Option<"chip", "chip", "std::string", "", "The GPU, such as sm_80">
  ];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
}

#endif // HLOGPU_TRANSFORMS_LEGALIZE_PASSES_TD

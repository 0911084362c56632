//===- Passes.td - The conversion to linalg ----------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_CONVERSION_HLOGPUTOLINALG_PASSES_TD
#define HLOGPU_CONVERSION_HLOGPUTOLINALG_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertHloGpuToLinalgPass
    : Pass<"convert-hlogpu-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Converts a program to linalg on tensors, for other back ends";
  let description = [{
    Leaves only `linalg`, `tensor`, `scf`, `arith`, `math`, `complex` and `func`
    ops. It can run at any point before kernels are emitted, and preserves
    fusion: a fused producer is computed inside the `linalg.generic` that reads
    it, and a fusion's results of the same shape share one `linalg.generic`.

    Unsigned integers become signless and f8 values become `i8` bit patterns,
    also in signatures. An op without a conversion is an error.

    ```mlir
    %y = hlogpu.fusion (%x) : (tensor<4x8xf32>) -> tensor<8x4xf32> {
    ^bb0(%a: tensor<4x8xf32>):
      %b = hlogpu.negate %a : tensor<4x8xf32>
      %c = hlogpu.transpose %b [1, 0] : tensor<4x8xf32> to tensor<8x4xf32>
      hlogpu.return %c : tensor<8x4xf32>
    }
    ```

    becomes

    ```mlir
    %room = tensor.empty() : tensor<8x4xf32>
    %y = linalg.generic {
        indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>,
                         affine_map<(d0, d1) -> (d0, d1)>],
        iterator_types = ["parallel", "parallel"]}
        ins(%x : tensor<4x8xf32>) outs(%room : tensor<8x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %0 = arith.negf %in : f32
      linalg.yield %0 : f32
    } -> tensor<8x4xf32>
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::complex::ComplexDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
  let options = [
    Option<"fastMath", "fast-math", "bool", "false",
           "Give floating-point ops the flags `contract`, `arcp` and `afn`">
  ];
}

#endif // HLOGPU_CONVERSION_HLOGPUTOLINALG_PASSES_TD

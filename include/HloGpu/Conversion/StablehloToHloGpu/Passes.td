//===- Passes.td - The conversion from StableHLO -----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_CONVERSION_STABLEHLOTOHLOGPU_PASSES_TD
#define HLOGPU_CONVERSION_STABLEHLOTOHLOGPU_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertStablehloToHloGpuPass
    : Pass<"convert-stablehlo-to-hlogpu", "::mlir::ModuleOp"> {
  let summary = "Converts StableHLO, CHLO and elementwise arith and math ops";
  let description = [{
    Converts the `stablehlo`, `chlo` and `sdy` ops of a module, and the `arith`
    and `math` ops on static tensors. It matches ops by name and parses
    attributes from their printed form, so those dialects need not be
    registered. Ops of other dialects are left alone. An unsupported op,
    attribute or type is an error.

    Tuples are flattened, also in signatures, and values that a region captures
    become its arguments. A program with `sdy.manual_computation` becomes the
    per-device program, on shards of the arguments and results.

    ```mlir
    %t = "stablehlo.transpose"(%x) <{permutation = array<i64: 1, 0>}>
        : (tensor<8x4xf32>) -> tensor<4x8xf32>
    %y = math.exp %t : tensor<4x8xf32>
    ```

    becomes

    ```mlir
    %t = hlogpu.transpose %x [1, 0] : tensor<8x4xf32> to tensor<4x8xf32>
    %y = hlogpu.exponential %t : tensor<4x8xf32>
    ```
  }];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let options = [
    Option<"replicas", "replicas", "int64_t", "0",
           "The number of replicas, if neither the module nor its "
           "collectives determine it">,
    Option<"partitions", "partitions", "int64_t", "0",
           "The number of partitions, likewise">
  ];
}

#endif // HLOGPU_CONVERSION_STABLEHLOTOHLOGPU_PASSES_TD

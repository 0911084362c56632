//===- Passes.td - The pass that tiles fusions -------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_TILING_PASSES_TD
#define HLOGPU_TRANSFORMS_TILING_PASSES_TD

include "mlir/Pass/PassBase.td"

def TilePass : Pass<"hlogpu-tile"> {
  let summary = "Chooses each fusion's launch configuration";
  let description = [{
    Gives each fusion that has no `tiling` its kernel family, its block size and
    the elements per thread. A fusion that no kernel can compute is an error.

    ```mlir
    %y = hlogpu.fusion (%x) : (tensor<4096xbf16>) -> tensor<4096xbf16> { ... }
    ```

    becomes

    ```mlir
    %y = hlogpu.fusion (%x) tiling <loop, threads = 256, vector = 8>
        : (tensor<4096xbf16>) -> tensor<4096xbf16> { ... }
    ```
  }];
  let options = [
    Option<"chip", "chip", "std::string", "",
           "The GPU to compile for">
  ];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numTiledFusions", "num-tiled-fusions",
      "Fusions that got a tiling">
  ];
}

#endif // HLOGPU_TRANSFORMS_TILING_PASSES_TD

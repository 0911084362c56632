//===- Passes.td - The kernel emitters' pass ---------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_CONVERSION_HLOGPUTOGPU_PASSES_TD
#define HLOGPU_CONVERSION_HLOGPUTOGPU_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertHloGpuToGpuPass : Pass<"convert-hlogpu-to-gpu", "::mlir::ModuleOp"> {
  let summary = "Emits a kernel for each fusion and pack";
  let description = [{
    Replaces each fusion and each pack with an `hlogpu.launch`, and adds a
    `gpu.module` for each distinct kernel. The emitters follow each fusion's
    `tiling`; `hlogpu-tile` runs first if a fusion has none. Any other op on
    tensors is an error, unless the runtime executes it directly, as it does
    library calls, collectives and control flow.

    If buffers are assigned, a result that shares an input's buffer is written
    in place, and all other inputs are read with invariant loads
    (`ld.global.nc`).

    ```mlir
    %y = hlogpu.fusion (%x) tiling <loop, threads = 256, vector = 4>
        : (tensor<4096xf32>) -> tensor<4096xf32> { ... }
    ```

    becomes

    ```mlir
    %y = hlogpu.launch @fusion_negate_0(%x) blocks 4 threads 256
        arguments dense<0> : tensor<16xi8> pointers [0, 0, 8, 1] ...
        : (tensor<4096xf32>) -> tensor<4096xf32>
    ...
    gpu.module @fusion_negate_0 {
      gpu.func @fusion_negate_0(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) kernel ... {
        ...
        %v = llvm.load %p invariant {alignment = 16} : !llvm.ptr<1> -> vector<4xf32>
    ```
  }];
  let options = [
    Option<"chip", "chip", "std::string", "",
           "The GPU to compile for">,
    Option<"fastMath", "fast-math", "bool", "false",
           "Allow contraction and approximate functions">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::complex::ComplexDialect",
    "::mlir::gpu::GPUDialect",
    "::mlir::hlogpu::HloGpuDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::NVVM::NVVMDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
  let statistics = [
    Statistic<"numLaunches", "num-launches",
      "Fusions and packs that became launches">
  ];
}

#endif // HLOGPU_CONVERSION_HLOGPUTOGPU_PASSES_TD

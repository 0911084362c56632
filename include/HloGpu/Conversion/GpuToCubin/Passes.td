//===- Passes.td - From emitted kernels to machine code ----*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_CONVERSION_GPUTOCUBIN_PASSES_TD
#define HLOGPU_CONVERSION_GPUTOCUBIN_PASSES_TD

include "mlir/Pass/PassBase.td"

def KernelsToNvvmPass : Pass<"hlogpu-kernels-to-nvvm", "::mlir::ModuleOp"> {
  let summary = "Lowers every `gpu.module` to the LLVM and NVVM dialects";
  let description = [{
    Converts the `gpu`, `arith`, `math`, `complex`, `scf` and `vector` ops of
    all kernels, in parallel and in one conversion each. Indices are 32 bits
    wide. Exactly rounded functions become LLVM intrinsics, and so do `exp2`
    and `tanh` on f32 with the `afn` flag, which the GPU approximates in
    one instruction. All other functions become calls to libdevice. A kernel's
    `llvm.byval` arguments, which it must not write, become grid constants.

    ```mlir
    %root = math.sqrt %x : f32
    %y = math.sin %root : f32
    ```

    becomes

    ```mlir
    %root = llvm.intr.sqrt(%x) : (f32) -> f32
    %y = llvm.call @__nv_sinf(%root) : (f32) -> f32
    ```
  }];
  let dependentDialects = ["::mlir::cf::ControlFlowDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::NVVM::NVVMDialect"];
}

def KernelsToBinaryPass : Pass<"hlogpu-kernels-to-binary", "::mlir::ModuleOp"> {
  let summary = "Compiles every `gpu.module` to a `gpu.binary`";
  let description = [{
    Translates each module to LLVM IR, links the libdevice functions that it
    calls, optimises it, emits PTX and runs `ptxas`. Modules are compiled in
    parallel, and the output is reproducible. Small kernels are assembled in
    batches, and each batch shares one cubin.

    | `format` | The binary holds |
    |---|---|
    | `bin` | The cubin with `ptxas`'s resource usage, and then the PTX, which the host device runs |
    | `isa` | Only the PTX |
    | `bitcode` | Only unoptimised bitcode. This needs no CUDA Toolkit, and runs only on the host device, without libdevice. |

    The cubin, or else the PTX, lists its kernels' signatures in `kernels`. With
    `line-info`, both map each instruction to a line of the model's source if
    its location has one, and otherwise to a line of the input file.

    ```mlir
    gpu.module @negate { llvm.func @negate(...) attributes {..., nvvm.kernel} {...} }
    ```

    becomes

    ```mlir
    gpu.binary @negate [
      #gpu.object<#nvvm.target<chip = "sm_90", ...>, properties = {registers = ...,
                  shared_bytes = 0, spill_bytes = 0}, kernels = ..., bin = "...">,
      #gpu.object<#nvvm.target<chip = "sm_90", ...>, assembly = "...">]
    ```
  }];
  let options = [
    Option<"chip", "chip", "std::string", "",
           "The GPU to compile for">,
    Option<"format", "format", "KernelFormat", "KernelFormat::Cubin",
           "How far to compile", "getKernelFormatValues()">,
    Option<"fastMath", "fast-math", "bool", "false",
           "Contract multiplies and adds into FMAs">,
    Option<"lineInfo", "line-info", "bool", "false",
           "Map instructions to source lines, for profilers">,
    Option<"toolkit", "toolkit", "std::string", "",
           "The folder with bin/ptxas and nvvm/libdevice; searched for if empty">,
    Option<"dumpDirectory", "dump-dir", "std::string", "",
           "An existing folder for each kernel's LLVM IR, PTX and cubin">,
  ];
}

#endif // HLOGPU_CONVERSION_GPUTOCUBIN_PASSES_TD

//===- KernelOps.td - Ops that stand for one launch --------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_KERNELOPS_TD
#define HLOGPU_DIALECT_KERNELOPS_TD

include "HloGpu/Dialect/HloGpuAttrs.td"
include "HloGpu/Dialect/HloGpuInterfaces.td"
include "mlir/IR/SymbolInterfaces.td"

def HloGpu_FusionOp : HloGpu_Op<"fusion", [HloGpu_Pure, IsolatedFromAbove]> {
  let summary = "Ops that one kernel computes";
  let description = [{
    The body takes the inputs and returns the results. Values within it never
    reach device memory. `tiling` names the kernel family and the launch
    configuration.

    ```mlir
    %y = hlogpu.fusion (%x) tiling <loop, threads = 256, vector = 4>
        : (tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<8xf32>):
      %b = hlogpu.multiply %a, %a : tensor<8xf32>
      %c = hlogpu.add %a, %b : tensor<8xf32>
      hlogpu.return %c : tensor<8xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<HloGpu_Tensor>:$inputs,
                       OptionalAttr<HloGpu_TilingAttr>:$tiling);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    ` ` `(` $inputs `)` (`tiling` $tiling^)? attr-dict
    `:` functional-type(operands, results) $body
  }];
  let hasRegionVerifier = 1;
}

def HloGpu_PackOp : HloGpu_Op<"pack", [HloGpu_Pure, IsolatedFromAbove]> {
  let summary = "A horizontal fusion: independent fusions in one launch";
  let description = [{
    The body holds only fusions, the members. They read only the body's
    arguments, and each of their results is returned once. Members run in no
    particular order.

    ```mlir
    %p, %q = hlogpu.pack (%x, %y) : (tensor<8xf32>, tensor<3xi32>)
        -> (tensor<8xf32>, tensor<3xi32>) {
    ^bb0(%a: tensor<8xf32>, %b: tensor<3xi32>):
      %0 = hlogpu.fusion (%a) : (tensor<8xf32>) -> tensor<8xf32> {
      ^bb0(%c: tensor<8xf32>):
        %d = hlogpu.negate %c : tensor<8xf32>
        hlogpu.return %d : tensor<8xf32>
      }
      %1 = hlogpu.fusion (%b) : (tensor<3xi32>) -> tensor<3xi32> {
      ^bb0(%c: tensor<3xi32>):
        %d = hlogpu.not %c : tensor<3xi32>
        hlogpu.return %d : tensor<3xi32>
      }
      hlogpu.return %0, %1 : tensor<8xf32>, tensor<3xi32>
    }
    ```
  }];
  let arguments = (ins Variadic<HloGpu_Tensor>:$inputs);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    ` ` `(` $inputs `)` attr-dict `:` functional-type(operands, results) $body
  }];
  let hasRegionVerifier = 1;
}

def HloGpu_LaunchOp : HloGpu_Op<"launch",
    [HloGpu_Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "A fusion or a pack, once its kernel is emitted";
  let description = [{
    `kernel` names a `gpu.module` or `gpu.binary` with one kernel of the same
    name. `arguments` are the bytes of the kernel's parameters. `pointers` holds
    pairs: a position in those bytes, and the value whose address goes there,
    counting the inputs and then the results. With `indirect`, the bytes are
    put in device memory, and the kernel gets their address.

    `shared` is the dynamic shared memory of a block, in bytes. `overwrites` holds pairs of an
    input and the result that the kernel writes in that input's buffer.

    ```mlir
    %y = hlogpu.launch @negate(%x) blocks 1 threads 256
        arguments dense<0> : tensor<16xi8> pointers [0, 0, 8, 1]
        : (tensor<8xf32>) -> tensor<8xf32>
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel,
                       Variadic<HloGpu_Tensor>:$inputs,
                       ConfinedAttr<HloGpu_I64, [IntPositive]>:$blocks,
                       ConfinedAttr<HloGpu_I64, [IntPositive]>:$threads,
                       AnyIntElementsAttr:$argument_bytes,
                       DenseI64ArrayAttr:$pointers, UnitAttr:$indirect,
                       DefaultValuedOptionalAttr<HloGpu_I64, "0">:$shared_bytes,
                       HloGpu_ListSince<2>:$overwrites);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let assemblyFormat = [{
    $kernel `(` $inputs `)` `blocks` $blocks `threads` $threads
    (`shared` $shared_bytes^)? (`indirect` $indirect^)?
    `arguments` $argument_bytes `pointers` $pointers (`overwrites` $overwrites^)? attr-dict `:`
    functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    /// Returns `overwrites`. Version 1 of the dialect had no such list, and gave
    /// an overwritten input its result's buffer and no pointer instead.
    ::llvm::SmallVector<int64_t> getOverwritePairs();
  }];
  let hasVerifier = 1;
}

#endif // HLOGPU_DIALECT_KERNELOPS_TD

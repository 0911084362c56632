//===- ControlOps.td - Control flow, ordering and calls ----*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_CONTROLOPS_TD
#define HLOGPU_DIALECT_CONTROLOPS_TD

include "HloGpu/Dialect/HloGpuAttrs.td"
include "HloGpu/Dialect/HloGpuInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/LoopLikeInterface.td"

def HloGpu_ReturnOp : HloGpu_Op<"return", [Pure, Terminator,
     PredOpTrait<"it ends a region of a hlogpu op",
                 CPred<[{ $_op.getParentOp() &&
                          $_op.getParentOp()->getDialect() ==
                              $_op.getDialect() }]>>]> {
  let summary = "Ends a region and gives its results";
  let description = [{
    ```mlir
    %y = hlogpu.fusion (%x) : (tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<8xf32>):
      %b = hlogpu.negate %a : tensor<8xf32>
      hlogpu.return %b : tensor<8xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<HloGpu_Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

class HloGpu_BranchingOp<string mnemonic, list<Trait> traits = []>
    : HloGpu_Op<mnemonic, traits # [HloGpu_Effects, RecursiveMemoryEffects,
        IsolatedFromAbove, DeclareOpInterfaceMethods<RegionBranchOpInterface>]> {
  let hasCanonicalizeMethod = 1;
  let hasRegionVerifier = 1;
}

def HloGpu_WhileOp : HloGpu_BranchingOp<"while", [
    DeclareOpInterfaceMethods<LoopLikeOpInterface,
                              ["isDefinedOutsideOfLoop", "moveOutOfLoop"]>,
    PredOpTrait<"results have the types of the initial values", CPred<[{
      $_op.getNumResults() <= $_op.getNumOperands() &&
      ::llvm::equal($_op.getResultTypes(),
          $_op.getOperands().take_front($_op.getNumResults()).getTypes())
    }]>>]> {
  let summary = "Applies the body to the state while the condition holds";
  let description = [{
    `trips` is a known trip count: the body runs that many times, and the
    condition is not evaluated. With `invariants N`, the last N inputs have no
    result: both regions take them, and the body does not return them.
    `loop-invariant-code-motion` adds such inputs, and HloGpu's passes turn them
    into ordinary carries.

    ```mlir
    %last = hlogpu.while (%first) : tensor<i32> condition {
    ^bb0(%i: tensor<i32>):
      %limit = hlogpu.constant dense<100> : tensor<i32>
      %more = hlogpu.compare lt %i, %limit : tensor<i32>
      hlogpu.return %more : tensor<i1>
    } body {
    ^bb0(%i: tensor<i32>):
      %next = hlogpu.add %i, %i : tensor<i32>
      hlogpu.return %next : tensor<i32>
    }
    ```
  }];
  let arguments = (ins Variadic<HloGpu_Tensor>:$inputs,
      OptionalAttr<ConfinedAttr<HloGpu_I64, [IntNonNegative]>>:$trip_count);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let regions = (region SizedRegion<1>:$condition, SizedRegion<1>:$body);
  let assemblyFormat = [{
    ` ` `(` $inputs `)` (`trips` $trip_count^)? attr-dict
    (`:` type($inputs)^)? `` custom<Carries>(ref(type($inputs)), type($results))
    `condition` $condition `body` $body
  }];
  let extraClassDeclaration = [{
    /// Returns the initial value of each result.
    ::mlir::OperandRange getInits() {
      return getInputs().take_front(getNumResults());
    }
    ::mlir::OperandRange getInvariants() {
      return getInputs().drop_front(getNumResults());
    }
    /// Makes `value` an invariant, and the last argument of both regions.
    void addInvariant(::mlir::Value value);
  }];
}

def HloGpu_ConditionalOp : HloGpu_BranchingOp<"conditional"> {
  let summary = "Runs one of several branches";
  let description = [{
    A pred selector picks the first of two branches if it is true. An i32
    selector picks by number, and the last branch when it is out of range.
    Every branch takes all the inputs.

    ```mlir
    %y = hlogpu.conditional %p(%x) : (tensor<i1>, tensor<f32>) -> tensor<f32> {
    ^bb0(%a: tensor<f32>):
      hlogpu.return %a : tensor<f32>
    }, {
    ^bb0(%a: tensor<f32>):
      %b = hlogpu.negate %a : tensor<f32>
      hlogpu.return %b : tensor<f32>
    }
    ```
  }];
  let arguments = (ins HloGpu_BitsTensor:$selector,
                       Variadic<HloGpu_Tensor>:$inputs);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let regions = (region VariadicRegion<SizedRegion<1>>:$branches);
  let assemblyFormat = [{
    $selector `(` $inputs `)` attr-dict `:` functional-type(operands, results)
    $branches
  }];
}

def HloGpu_OptimizationBarrierOp : HloGpu_Op<"optimization_barrier",
    [HloGpu_Pure, RangedTypesMatchWith<"results have the inputs' types", "inputs",
                                "results", "$_self">]> {
  let summary = "Passes values on, and hides them from rewrites and fusion";
  let description = [{
    All inputs are computed before any result is used. The results share the
    inputs' buffers.

    ```mlir
    %a, %b = hlogpu.optimization_barrier (%x, %y) : tensor<8xf32>, tensor<i32>
    ```
  }];
  let arguments = (ins Variadic<HloGpu_Tensor>:$inputs);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let assemblyFormat = "` ` `(` $inputs `)` attr-dict (`:` type($inputs)^)?";
}

def HloGpu_AfterOp : HloGpu_Op<"after",
    [HloGpu_Pure, AllTypesMatch<["operand", "result"]>]> {
  let summary = "Control dependencies: passes a value on once other ops have run";
  let description = [{
    The users of the result run after the ops that define `predecessors`. The
    predecessors' elements are not read, so their buffers may be reused. The
    result shares the operand's buffer, and the op costs nothing.

    ```mlir
    %gated = hlogpu.after %x[%y : tensor<4xi32>] : tensor<8xf32>
    %z = hlogpu.negate %gated : tensor<8xf32>
    ```
  }];
  let arguments = (ins HloGpu_Tensor:$operand,
                       Variadic<HloGpu_Tensor>:$predecessors);
  let results = (outs HloGpu_Tensor:$result);
  let assemblyFormat = [{
    $operand `[` ($predecessors^ `:` type($predecessors))? `]` attr-dict
    `:` type($result)
  }];
}

def HloGpu_CustomCallOp : HloGpu_Op<"custom_call",
    [AttrSizedOperandSegments,
     HloGpu_Effects]> {
  let summary = "Calls a function that the user registered with the runtime";
  let description = [{
    Calls with a `side_effect` are never removed, and keep their order among
    themselves. `aliases` holds pairs of a result and the input whose buffer it
    overwrites. Since a call need not have inputs, it lists its control
    predecessors itself, with `after`.

    The function gets row-major arrays, unless `layouts` lists the dimensions of
    each input and then of each result from minor to major.

    ```mlir
    %y = hlogpu.custom_call "scale"(%x) config "2.5" schedule earliest
        : (tensor<8xf32>) -> tensor<8xf32>
    ```
  }];
  let arguments = (ins StrAttr:$target, Variadic<HloGpu_Tensor>:$inputs,
      Variadic<HloGpu_Tensor>:$predecessors, OptionalAttr<StrAttr>:$config,
      DefaultValuedAttr<HloGpu_Placement, "Placement::Any">:$schedule,
      UnitAttr:$side_effect, HloGpu_OptionalDims:$aliases,
      HloGpu_ListSince<2>:$layouts);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let assemblyFormat = [{
    $target `(` $inputs `)`
    (`after` `[` $predecessors^ `:` type($predecessors) `]`)?
    (`config` $config^)? (`schedule` $schedule^)? (`side_effect` $side_effect^)?
    (`aliases` $aliases^)? (`layouts` custom<Layouts>($layouts)^)? attr-dict
    `:` functional-type($inputs, results)
  }];
  let extraClassDeclaration = [{
    /// Returns the inputs, and then the results.
    ::llvm::SmallVector<::mlir::Value> getArrays();

    /// Returns the layout of each of those, or nothing without `layouts`.
    ::llvm::SmallVector<::llvm::ArrayRef<int64_t>> getArrayLayouts();
  }];
  let hasVerifier = 1;
}

#endif // HLOGPU_DIALECT_CONTROLOPS_TD

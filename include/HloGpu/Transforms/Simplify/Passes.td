//===- Passes.td - The simplification passes ---------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_SIMPLIFY_PASSES_TD
#define HLOGPU_TRANSFORMS_SIMPLIFY_PASSES_TD

include "mlir/Pass/PassBase.td"

def SimplifyPass : Pass<"hlogpu-simplify"> {
  let summary = "Inlines calls, folds constants, and removes needless work";
  let description = [{
    On a module, inlines every call of a single-block function on tensors, and
    drops unused private functions. Recursion is an error, and so is a function
    that would exceed `max-inlined-ops`. The pass then removes dead code and
    common subexpressions, and applies these rewrites to a fixed point.

    | Kind | Rewrites |
    |---|---|
    | Constants | Exactly specified ops on real constants are folded. A broadcast scalar becomes a splat. |
    | Algebra | `x * 1`, `x + -0`, `max(x, -inf)`, integer identities, copies, chains of exact conversions, division by a power of two, small powers |
    | Shapes | Chains of reshapes, transposes and broadcasts collapse. Elementwise ops move before broadcasts and reshapes. |
    | Slices | Slices of slices, concatenates, pads and broadcasts; constant start indices; nested concatenates and pads |
    | Flattened arrays | If eight or more arrays are concatenated, processed elementwise or reduced, and sliced apart again, each is processed separately. A sum of five or more disjoint pads becomes a concatenate. |
    | Gathers | A gather moves before elementwise ops and broadcasts. A gather or scatter of one window becomes a dynamic slice or update. |
    | One-hot arrays | A scatter of one element per row into a constant fill becomes a select. A reduction of such a select becomes the selected element. |
    | Regions | A `map`, and a reduction over one element, become elementwise ops. |
    | Empty arrays | They become constants, and other ops stop reading them. |
    | Loops | Trip counts are inferred, and loops of zero or one iteration are inlined. Dead and constant carries, duplicate counters, and comparisons that a counter's range decides are removed. |
    | Loop-invariant ops | They are hoisted unless the result is larger than the inputs. A sort is always hoisted, and so is a table of sines or powers of 64 KiB to 4 MiB if a carry is 16 times as large. |
    | Conditionals | Constant selectors, and dead, duplicate or constant inputs and results |

    Without `fast-math`, no rewrite changes a NaN, an infinity, a signed zero or
    a rounding, so `x + 0`, `x * 0` and `x / 3` stay. The order of terms within
    a reduction may always change. Ops with control dependencies, and the bodies
    of fusions, are not rewritten.

    ```mlir
    %0 = hlogpu.reshape %sums : tensor<4xf32> to tensor<4x1xf32>
    %1 = hlogpu.log %0 : tensor<4x1xf32>
    %2 = hlogpu.reshape %1 : tensor<4x1xf32> to tensor<4xf32>
    %3 = hlogpu.broadcast %2 [0] : tensor<4xf32> to tensor<4x8xf32>
    %4 = hlogpu.negate %3 : tensor<4x8xf32>
    ```

    becomes

    ```mlir
    %0 = hlogpu.log %sums : tensor<4xf32>
    %1 = hlogpu.negate %0 : tensor<4xf32>
    %2 = hlogpu.broadcast %1 [0] : tensor<4xf32> to tensor<4x8xf32>
    ```
  }];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let options = [
    Option<"fastMath", "fast-math", "bool", "false",
           "Allow rewrites that change roundings, NaNs, infinities and zeros">,
    Option<"dissolveFusions", "dissolve-fusions", "bool", "false",
           "Inline each fusion and pack that has no tiling">,
    Option<"onlyNeeded", "only-needed", "bool", "false",
      "Only inline, drop dead code, and rewrite regions and empty arrays">,
    Option<"maxFoldedElements", "max-folded-elements", "int64_t", "1024",
           "The most elements of a folded constant, unless it is a splat">,
    Option<"maxInlinedOps", "max-inlined-ops", "int64_t", "4000000",
           "The most ops that a function may have once its calls are inlined">
  ];
  let statistics = [
    Statistic<"numInlinedCalls", "num-inlined-calls",
      "Calls that were inlined">,
    Statistic<"numDissolvedFusions", "num-dissolved-fusions",
      "Fusions that were inlined">
  ];
}

def DropOverwrittenFillsPass
    : Pass<"hlogpu-drop-overwritten-fills"> {
  let summary = "Leaves arrays uninitialized that a loop overwrites unread";
  let description = [{
    JAX's `scan` stacks its outputs into an array of zeros. If a loop with a
    known trip count only updates a carry and never reads it, the pass evaluates
    the update's indices for every iteration. If the updates cover the whole
    carry, its initial value becomes `uninitialized`, which saves the kernel
    that would fill it.

    ```mlir
    %zeros = hlogpu.constant dense<0.0> : tensor<128x64xf32>
    %n, %ys = hlogpu.while (%first, %zeros) trips 128 ...
    ```

    becomes

    ```mlir
    %room = hlogpu.uninitialized : tensor<128x64xf32>
    %n, %ys = hlogpu.while (%first, %room) trips 128 ...
    ```
  }];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numDroppedFills", "num-dropped-fills",
      "Arrays that lost their initial values">
  ];
}

#endif // HLOGPU_TRANSFORMS_SIMPLIFY_PASSES_TD

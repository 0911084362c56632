//===- Passes.td - Passes that form kernels ----------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_FUSION_PASSES_TD
#define HLOGPU_TRANSFORMS_FUSION_PASSES_TD

include "mlir/Pass/PassBase.td"

class HloGpu_FusionPass<string name> : Pass<name> {
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
}

def HloGpu_FusionOptions {
  Option chip = Option<"chip", "chip", "std::string", "",
      "The chip whose rates the cost model uses">;
  Option maxDuplication = Option<"maxDuplication", "max-duplication", "int64_t",
      "15", "The most indices at which a kernel may compute one op">;
  Option exact = Option<"exact", "exact", "bool", "false",
      "Count the distinct indices by composing indexing maps">;
  Option maxOps = Option<"maxOps", "max-ops", "int64_t", "1024",
      "The most ops in a fusion, plus four per operand of a many-operand op">;
}

def FuseLoopsPass : HloGpu_FusionPass<"hlogpu-fuse-loops"> {
  let summary = "Fuses a whole loop into one persistent kernel";
  let description = [{
    Forms and tiles fusions of the recurrence family, where the cost model finds
    one kernel faster than launching kernels in each iteration. The loop may
    contain indexed ops, and nested loops and branches of those.

    The loop's state is partitioned into slices that never read each other, such
    as the members of a batch. Each slice must fit in the registers of one
    thread or one block. Carries of which an iteration touches only a part, such
    as stacked outputs, stay in global memory and may have any size.

    Outer loops are tried first. A loop that contains an `optimization_barrier`
    is not fused.

    ```mlir
    %r:3 = hlogpu.while (%zero, %state, %xs) trips 1000 ...
    ```

    becomes one `hlogpu.fusion (%state, %xs) tiling <recurrence, ...>` that holds
    the loop.
  }];
  let options = [
    HloGpu_FusionOptions.chip,
    Option<"force", "force", "bool", "false",
           "Fuse every loop that can be fused, ignoring the cost model">
  ];
  let statistics = [
    Statistic<"numKernels", "num-kernels", "Recurrence kernels formed">
  ];
}

def FuseProductsPass : HloGpu_FusionPass<"hlogpu-fuse-products"> {
  let summary = "Fuses matmuls and their neighbours into tensor-core kernels";
  let description = [{
    Forms and tiles fusions of the product family, where the cost model finds
    them faster than library calls. It runs before `hlogpu-use-libraries`, and
    does nothing for chips before sm_80.

    - **Attention-style fusion.** The result of a matmul with k up to 256 is
      called the *scores*. If only elementwise ops, reshapes and transposes lie
      between the scores and the matmuls or reductions that consume them, each
      consumer recomputes the scores tile by tile, as in FlashAttention.
      Consumers along the same dimension share a kernel, and a softmax becomes
      an online softmax.
    - **Prologue fusion.** A matmul converts, scales, slices or gathers its
      operands as it loads them.
    - **Split-k.** If a kernel would have too few blocks, its contracting
      dimension is split across blocks.

    ```mlir
    %w = hlogpu.convert %bytes : tensor<512x8192xi8> to tensor<512x8192xbf16>
    %y = hlogpu.dot %x, %w <lhs_contracting = [1], rhs_contracting = [0]>
        : (tensor<32x512xbf16>, tensor<512x8192xbf16>) -> tensor<32x8192xbf16>
    ```

    becomes one `hlogpu.fusion (%x, %bytes) tiling <product, ...>`.
  }];
  let options = [
    HloGpu_FusionOptions.chip,
    Option<"strictProducts", "strict-products", "bool", "false",
           "Keep the program's rounding, which allows only prologue fusion">,
    Option<"force", "force", "bool", "false",
           "Fuse wherever possible, ignoring size thresholds and the cost "
           "model">
  ];
  let statistics = [
    Statistic<"numKernels", "num-kernels", "Product kernels formed">
  ];
}

def FuseSolversPass : HloGpu_FusionPass<"hlogpu-fuse-solvers"> {
  let summary = "Fuses factorisations and solvers of small matrices";
  let description = [{
    Forms and tiles fusions of the solver family. Such a kernel keeps each batch
    member's matrices in registers or shared memory, through a chain of solvers
    and the indexed ops around them. Larger matrices are left to
    `hlogpu-expand`, which turns them into library calls. If no library routine
    exists, they get a kernel that works in global memory.

    ```mlir
    %l = hlogpu.cholesky %a lower : tensor<999x4x4xf32>
    %x = hlogpu.triangular_solve plain %l, %b left lower
        : tensor<999x4x4xf32>, tensor<999x4x1xf32>
    ```

    becomes one `hlogpu.fusion (%a, %b) tiling <solver, ...>`.
  }];
  let options = [
    HloGpu_FusionOptions.chip,
    Option<"onlyNeeded", "only-needed", "bool", "false",
           "Fuse no chains, and only wrap the solvers that have no library "
           "routine">
  ];
  let statistics = [
    Statistic<"numKernels", "num-kernels", "Solver kernels formed">
  ];
}

def PrintDuplicationPass : HloGpu_FusionPass<"hlogpu-print-duplication"> {
  let summary = "Prints how often each op of each fusion is emitted";
  let description = [{
    A fused op is emitted once for every distinct index at which its kernel
    needs it. For each fusion, the pass prints that count for each op, and the
    count that each input's producer would have if it were fused. It changes
    nothing.

    By default the count is an upper bound, from *index sources*. All results
    share one source. An operand inherits its user's sources if the user is a
    transpose or has the same dimensions. Any other user is a new source, which
    weighs as much as that user's own count. An op's count is the sum over its
    distinct sources. With `exact`, the pass instead composes the indexing maps
    and counts the distinct index expressions.

    ```mlir
    %y = hlogpu.fusion (%x) : (tensor<9xf32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<9xf32>):
      %b = hlogpu.negate %a : tensor<9xf32>
      %c = hlogpu.slice %b [0:8] : tensor<9xf32> to tensor<8xf32>
      %d = hlogpu.slice %b [1:9] : tensor<9xf32> to tensor<8xf32>
      %e = hlogpu.add %c, %d : tensor<8xf32>
      hlogpu.return %e : tensor<8xf32>
    }
    ```

    gives

    ```text
    fusion %0: fine
      input 0: 2
      %1 = hlogpu.negate: 2
      %2 = hlogpu.slice: 1
      %3 = hlogpu.slice: 1
      %4 = hlogpu.add: 1
    ```
  }];
  let options = [
    HloGpu_FusionOptions.maxDuplication,
    HloGpu_FusionOptions.exact,
    Option<"rootUsageCount", "root-usage-count", "int64_t", "1",
           "The weight of the results' index source">
  ];
}

def VerticalFusionPass : HloGpu_FusionPass<"hlogpu-vertical-fusion"> {
  let summary = "Fuses producers into their consumers, by modelled time";
  let description = [{
    A producer, which is an op or a fusion, is fused into all its consumers if
    the cost model finds that faster than keeping its kernel. Otherwise it is
    duplicated into each consumer that it speeds up. Without `may-duplicate`,
    only broadcasts, iotas and widening conversions are duplicated.

    A cross-thread reduction is fused with its producers and an elementwise
    epilogue; `hlogpu-stitch` fuses longer chains. This pass never adds a result
    to a kernel.

    ```mlir
    %p = hlogpu.multiply %x, %y : tensor<8xf32>
    %z = hlogpu.add %p, %x : tensor<8xf32>
    ```

    becomes

    ```mlir
    %z = hlogpu.fusion (%x, %y) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<8xf32>, %b: tensor<8xf32>):
      %c = hlogpu.multiply %a, %b : tensor<8xf32>
      %d = hlogpu.add %c, %a : tensor<8xf32>
      hlogpu.return %d : tensor<8xf32>
    }
    ```
  }];
  let options = [
    HloGpu_FusionOptions.chip,
    HloGpu_FusionOptions.maxDuplication,
    HloGpu_FusionOptions.exact,
    HloGpu_FusionOptions.maxOps,
    Option<"mayDuplicate", "may-duplicate", "bool", "true",
           "Whether several kernels may compute one producer">,
    Option<"guardedLoads", "guarded-loads", "bool", "false",
           "With exact, let a pad or a concatenate of the kernel's inputs, or a "
           "short reduction, be duplicated like any other op">
  ];
  let statistics = [
    Statistic<"numKernels", "num-kernels",
      "Kernels that were formed or grew">
  ];
}

def MultiOutputFusionPass : HloGpu_FusionPass<"hlogpu-multi-output-fusion"> {
  let summary =
    "Fuses kernels that share an array into one multi-output kernel";
  let description = [{
    Fuses siblings that read the same array, and a consumer with a producer that
    also has other users, if the cost model finds one kernel faster and no cycle
    forms. Ops that both kernels computed are computed once. A kernel that
    updates an array in place gets no further results. Duplication is counted as
    with the `exact` option of `hlogpu-print-duplication`.

    ```mlir
    %p = hlogpu.negate %x : tensor<8xf32>
    %q = hlogpu.abs %x : tensor<8xf32>
    ```

    becomes

    ```mlir
    %p, %q = hlogpu.fusion (%x) : (tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
    ^bb0(%a: tensor<8xf32>):
      %b = hlogpu.negate %a : tensor<8xf32>
      %c = hlogpu.abs %a : tensor<8xf32>
      hlogpu.return %b, %c : tensor<8xf32>, tensor<8xf32>
    }
    ```
  }];
  let options = [HloGpu_FusionOptions.chip, HloGpu_FusionOptions.maxDuplication,
                 HloGpu_FusionOptions.maxOps];
  let statistics = [
    Statistic<"numKernels", "num-kernels",
      "Kernels that were formed or grew">
  ];
}

def StitchPass : HloGpu_FusionPass<"hlogpu-stitch"> {
  let summary = "Fuses chains of row reductions and elementwise ops";
  let description = [{
    Fuses each row-reduction kernel with the kernels that share an array with
    it, as long as each reduction's result is needed only within its own row and
    the modelled time falls. A softmax, a normalisation or the gradient of one
    then reads each row once. Partial column sums of the same array can join
    too, which gives a multi-output row and column reduction.

    ```mlir
    %sums = hlogpu.reduce (%x) init(%zero) over [1] ...
    %wide = hlogpu.broadcast %sums [0] : tensor<4xf32> to tensor<4x64xf32>
    %y = hlogpu.divide %x, %wide : tensor<4x64xf32>
    ```

    becomes

    ```mlir
    %y = hlogpu.fusion (%x) : (tensor<4x64xf32>) -> tensor<4x64xf32> {
    ^bb0(%a: tensor<4x64xf32>):
      %zero = hlogpu.constant dense<0.0> : tensor<f32>
      %sums = hlogpu.reduce (%a) init(%zero) over [1] ...
      %wide = hlogpu.broadcast %sums [0] : tensor<4xf32> to tensor<4x64xf32>
      %b = hlogpu.divide %a, %wide : tensor<4x64xf32>
      hlogpu.return %b : tensor<4x64xf32>
    }
    ```
  }];
  let options = [HloGpu_FusionOptions.chip, HloGpu_FusionOptions.maxDuplication,
                 HloGpu_FusionOptions.maxOps];
  let statistics = [
    Statistic<"numKernels", "num-kernels",
      "Kernels that were formed or grew">
  ];
}

def HorizontalFusionPass : HloGpu_FusionPass<"hlogpu-horizontal-fusion"> {
  let summary = "Fuses independent kernels into one launch";
  let description = [{
    `form=packed` makes a `hlogpu.pack` of any number of loop, row and column
    kernels, whatever their types and consumers. `form=concat` makes one fusion
    of up to 32 loop kernels that have the same element types and do not work in
    place. Their results become slices of one concatenated array.

    A kernel moves to join others only if that raises the peak of live
    temporaries by at most `memory-slack`. The baseline is the block's current
    order, so run `hlogpu-schedule` first. A kernel that overwrites a donated,
    loop-carried or updated array never shares a launch with another reader of
    that array, and a long-running kernel never moves across a collective.

    ```mlir
    %p = hlogpu.negate %x : tensor<8xf32>
    %q = hlogpu.not %y : tensor<3xi32>
    ```

    becomes

    ```mlir
    %p, %q = hlogpu.pack (%x, %y) : (tensor<8xf32>, tensor<3xi32>)
        -> (tensor<8xf32>, tensor<3xi32>) {
    ^bb0(%a: tensor<8xf32>, %b: tensor<3xi32>):
      %0 = hlogpu.fusion (%a) ... // negates
      %1 = hlogpu.fusion (%b) ... // complements
      hlogpu.return %0, %1 : tensor<8xf32>, tensor<3xi32>
    }
    ```
  }];
  let options = [
    HloGpu_FusionOptions.chip,
    Option<"form", "form", "::mlir::hlogpu::HorizontalForm",
           "::mlir::hlogpu::HorizontalForm::Packed", "How to join kernels",
           [{::llvm::cl::values(
               clEnumValN(::mlir::hlogpu::HorizontalForm::Packed, "packed",
                          "As the members of a pack"),
               clEnumValN(::mlir::hlogpu::HorizontalForm::Concat, "concat",
                          "As one fusion, by concatenating their results"))}]>,
    Option<"memorySlack", "memory-slack", "int64_t", "262144",
           "By how many bytes the peak of live temporaries may rise">,
    Option<"slackFraction", "slack-fraction", "double", "0",
           "If positive, a rise of over 256 KiB must also be within this "
           "fraction of the peak">
  ];
  let statistics = [
    Statistic<"numKernels", "num-kernels",
      "Kernels that were formed or grew">
  ];
}

def IsolateKernelsPass : HloGpu_FusionPass<"hlogpu-isolate-kernels"> {
  let summary = "Wraps every remaining op that needs a kernel in a fusion";
  let description = [{
    Afterwards each op of a function, a loop or a branch is one step at run
    time. Reshapes, copies, library calls, collectives and control flow stay
    outside fusions.

    - A splat constant moves into the fusions that read it. If another step
      reads it and it exceeds `max-splat-bytes`, a kernel fills it at run time,
      so that the executable need not store it. Other constants move out of
      fusions.
    - An op whose results are all empty becomes constants.
    - A fusion that no single kernel can compute is split up.
    - If a loop would overwrite a constant or a parameter that is not donated,
      its initial value gets a fill or copy kernel, which horizontal fusion can
      then combine with others.

    ```mlir
    %two = hlogpu.constant dense<2.0> : tensor<8xf32>
    %y = hlogpu.multiply %x, %two : tensor<8xf32>
    ```

    becomes

    ```mlir
    %y = hlogpu.fusion (%x) : (tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<8xf32>):
      %two = hlogpu.constant dense<2.0> : tensor<8xf32>
      %b = hlogpu.multiply %a, %two : tensor<8xf32>
      hlogpu.return %b : tensor<8xf32>
    }
    ```
  }];
  let options = [
    Option<"maxSplatBytes", "max-splat-bytes", "int64_t", "1024",
           "The largest splat constant that the executable stores">
  ];
  let statistics = [
    Statistic<"numKernels", "num-kernels",
      "Fusions after the pass">
  ];
}

#endif // HLOGPU_TRANSFORMS_FUSION_PASSES_TD

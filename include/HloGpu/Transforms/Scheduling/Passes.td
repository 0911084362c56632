//===- Passes.td - Passes that order steps -----------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_SCHEDULING_PASSES_TD
#define HLOGPU_TRANSFORMS_SCHEDULING_PASSES_TD

include "mlir/Pass/PassBase.td"

def SchedulePass : Pass<"hlogpu-schedule"> {
  let summary = "Orders the steps of every block to minimise memory";
  let description = [{
    Tries the current order, top-down and bottom-up list scheduling, depth-first
    order and post-order, and improves the best by local search. Orders are
    scored by what `hlogpu-assign-buffers` would make of them: first the bytes
    to be copied, then the size of the packed arena, then the peak of live
    bytes. So a value's readers come before its in-place update.

    In every order, the start of an asynchronous collective, or a custom call
    with `schedule earliest`, moves as early as its dependencies allow. A
    `done`, or a custom call with `schedule latest`, moves as late as they
    allow. To hide latency, independent work then moves between each start and
    its `done`, as far as memory allows.

    Ops with side effects keep their order. A function whose buffers are
    assigned is left alone.

    ```mlir
    %a0 = hlogpu.negate %x
    %a1 = hlogpu.negate %a0
    %a2 = hlogpu.negate %a1
    %a3 = hlogpu.negate %a2
    %start = hlogpu.all_reduce start (%a1)
    %done = hlogpu.done %start
    %a4 = hlogpu.add %a3, %done
    ```

    becomes

    ```mlir
    %a0 = hlogpu.negate %x
    %a1 = hlogpu.negate %a0
    %start = hlogpu.all_reduce start (%a1)
    %a2 = hlogpu.negate %a1
    %a3 = hlogpu.negate %a2
    %done = hlogpu.done %start
    %a4 = hlogpu.add %a3, %done
    ```
  }];
  let options = [
    Option<"pointerSize", "pointer-size", "int64_t", "8",
           "The size in bytes assumed for a token">,
    Option<"searchBudget", "search-budget", "int64_t", "300000",
           "How many steps the local search may visit in the whole module">,
    Option<"memoryLimit", "memory-limit", "::mlir::hlogpu::MemoryLimit", "-1",
           "The arena size that latency hiding may use; if negative, it may "
           "grow the arena by an eighth">,
    Option<"chip", "chip", "std::string", "",
           "The chip whose speeds decide how much work hides a collective">,
  ];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numReorderedBlocks", "num-reordered-blocks",
      "Blocks whose order changed">
  ];
}

#endif // HLOGPU_TRANSFORMS_SCHEDULING_PASSES_TD

//===- Passes.td - Passes that order steps -----------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_SCHEDULING_PASSES_TD
#define HLOGPU_TRANSFORMS_SCHEDULING_PASSES_TD

include "mlir/Pass/PassBase.td"

def SchedulePass : Pass<"hlogpu-schedule"> {
  let summary = "Orders every block of steps for the least memory";
  let description = [{
    Tries the present order, a list order from each end, a depth-first order and
    plain post-order, and improves the best by local search. An order is judged
    as `hlogpu-assign-buffers` will treat it: first by the bytes that it forces
    to be copied, then by the packed arena, then by the peak of live bytes. So a
    value is read before it is updated in place.

    Two sweeps are part of every order. A started collective, or a custom call
    with `schedule earliest`, moves to just after the last op that it waits for.
    A `done`, or a custom call with `schedule latest`, moves to just before the
    first op that waits for it. Independent work then goes between each start
    and its `done`, as far as memory allows.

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
           "The bytes at which a token is counted">,
    Option<"searchBudget", "search-budget", "int64_t", "300000",
           "How many steps the local search may look at, over the module">,
    Option<"memoryLimit", "memory-limit", "::mlir::hlogpu::MemoryLimit", "-1",
           "The arena, in bytes, that overlap may use and beyond which "
           "collectives are not swept; if negative, overlap may add an eighth">,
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

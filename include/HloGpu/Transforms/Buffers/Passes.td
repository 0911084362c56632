//===- Passes.td - Passes that give values memory ----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_BUFFERS_PASSES_TD
#define HLOGPU_TRANSFORMS_BUFFERS_PASSES_TD

include "mlir/Pass/PassBase.td"

def RematerializePass : Pass<"hlogpu-rematerialize"> {
  let summary = "Recomputes values until the arena fits a limit";
  let description = [{
    Wherever live values exceed the limit, the pass drops those that free the
    most bytes per second of recomputation, and recomputes them just before
    their next use. It can repeat a chain of kernels and library calls, or one
    member of a pack. It never repeats a loop, a conditional, a custom call or a
    collective, but does rematerialise values inside their regions.

    The limit applies to the arena exactly as `hlogpu-assign-buffers` will pack
    it. If the program cannot fit, the error gives the smallest size reached and
    the largest values that were live there. Run the pass after
    `hlogpu-schedule`, and after any CSE, which would undo it.

    ```mlir
    %a = hlogpu.exponential %x
    %first = hlogpu.custom_call "first"(%a)
    %b = hlogpu.custom_call "grow"(%first)
    %second = hlogpu.custom_call "shrink"(%b)
    %last = hlogpu.custom_call "last"(%a, %second)
    ```

    becomes, if `%a` and `%b` do not fit together,

    ```mlir
    %a = hlogpu.exponential %x
    %first = hlogpu.custom_call "first"(%a)
    %b = hlogpu.custom_call "grow"(%first)
    %second = hlogpu.custom_call "shrink"(%b)
    %again = hlogpu.exponential %x
    %last = hlogpu.custom_call "last"(%again, %second)
    ```
  }];
  let options = [
    Option<"memoryLimit", "memory-limit", "::mlir::hlogpu::MemoryLimit", "-1",
           "The most bytes that the arena may take; no limit if negative">,
    Option<"chip", "chip", "std::string", "",
           "The chip whose speeds decide what is cheap to recompute">,
  ];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numRounds", "num-rounds",
      "Rounds of evictions">
  ];
}

def AssignBuffersPass : Pass<"hlogpu-assign-buffers"> {
  let summary = "Assigns device memory to every array";
  let description = [{
    Sets `hlogpu.buffers` on each step, and `hlogpu.arena_bytes` on each
    function on tensors. The order of the steps is kept, and upstream passes can
    no longer merge or move them. A HloGpu pass that later changes the function
    drops the assignment.

    - A result reuses the buffer of an operand that is dead afterwards, if the
      step can work in place. Loop carries and donated parameters are updated in
      place.
    - Temporaries reuse result buffers that are not yet live, and donated
      parameters that are dead. The rest are packed into one arena.
    - A parameter that is donated to no particular result is paired with one
      that can use it.
    - A copy is inserted only where a live value would be overwritten.
      Independent copies become one `hlogpu.pack`, which still needs
      `hlogpu-tile`.

    The pass ends with the checks of `hlogpu-verify-buffers`.

    ```mlir
    func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
      %a = hlogpu.negate %x : tensor<64xf32>
      %b = hlogpu.reverse %a [0] : tensor<64xf32>
      %c = hlogpu.add %a, %b : tensor<64xf32>
      return %c : tensor<64xf32>
    }
    ```

    becomes

    ```mlir
    func.func @main(%x: tensor<64xf32>) -> tensor<64xf32>
        attributes {hlogpu.arena_bytes = 256 : i64} {
      %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
      %b = hlogpu.reverse %a [0] {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
      %c = hlogpu.add %a, %b {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
      return %c : tensor<64xf32>
    }
    ```
  }];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let options = [
    Option<"keepAssigned", "keep-assigned", "bool", "false",
      "If a function's buffers are all assigned, only verify them">
  ];
  let statistics = [
    Statistic<"numCopies", "num-copies",
      "Launches that only copy">,
    Statistic<"arenaBytes", "arena-bytes",
      "The size of all arenas">
  ];
}

def VerifyBuffersPass : Pass<"hlogpu-verify-buffers"> {
  let summary = "Verifies that the buffer assignment overwrites no live value";
  let description = [{
    Simulates the program, and tracks which value each range of bytes holds. It
    shares no liveness or packing code with `hlogpu-assign-buffers`. It accepts
    both fusions and launches, and runs before any executable is written. It
    fails if:

    - a value is overwritten before its last read, or while an asynchronous
      collective uses it;
    - a step works in place where it cannot, or does not where it must;
    - a constant, or a parameter that is not donated, is written;
    - a buffer is misaligned or extends past its allocation;
    - a reshape, a loop carry or a returned value is in the wrong buffer.

    ```mlir
    %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
    %b = hlogpu.abs %x {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
    %c = hlogpu.add %a, %b {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
    ```

    gives

    ```text
    error: 'hlogpu.add' op needs operand 0, which has been overwritten
    ```
  }];
}

def UnrollRotationsPass : Pass<"hlogpu-unroll-rotations"> {
  let summary = "Unrolls loops whose carries rotate, to avoid copies";
  let description = [{
    Each loop carry has one buffer, so an iteration that moves a value from one
    carry to another, as in `previous, current = current, next`, must copy it.
    The pass unrolls a counted loop, up to four times, until each value ends in
    the buffer where it started. Leftover iterations are peeled before the loop.
    After fusion, it also unrolls twice where a kernel cannot overwrite the carry
    that it reads, as in a stencil, so that two buffers take turns.

    ```mlir
    %r:2 = hlogpu.while (%a, %b) trips 100 ... {
    ^bb0(%previous: tensor<99999xf32>, %current: tensor<99999xf32>):
      %next = hlogpu.add %previous, %current : tensor<99999xf32>
      hlogpu.return %current, %next : tensor<99999xf32>, tensor<99999xf32>
    }
    ```

    becomes a loop with two sums, each of which works in place:

    ```mlir
    %r:2 = hlogpu.while (%a, %b) trips 50 ... {
    ^bb0(%previous: tensor<99999xf32>, %current: tensor<99999xf32>):
      %next = hlogpu.add %previous, %current : tensor<99999xf32>
      %stored = hlogpu.optimization_barrier (%next) : tensor<99999xf32>
      %last = hlogpu.add %current, %stored : tensor<99999xf32>
      hlogpu.return %stored, %last : tensor<99999xf32>, tensor<99999xf32>
    }
    ```
  }];
  let options = [
    Option<"minBytes", "min-bytes", "int64_t", "65536",
           "Unroll only for carries of at least this size">
  ];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numUnrolledLoops", "num-unrolled-loops", "Loops unrolled">
  ];
}

#endif // HLOGPU_TRANSFORMS_BUFFERS_PASSES_TD

//===- Passes.td - The pass that tunes ---------------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TUNING_PASSES_TD
#define HLOGPU_TUNING_PASSES_TD

include "mlir/Pass/PassBase.td"

def AutotunePass : Pass<"hlogpu-autotune", "::mlir::ModuleOp"> {
  let summary = "Chooses tilings and library algorithms by measurement";
  let description = [{
    Gives each tiled fusion and each library call the tiling or the algorithm
    that `file` records for it. That needs no GPU. A file that is damaged or for
    another chip is an error.

    With `measure`, steps that the file lacks are first tuned and added to it.
    Each distinct step is compiled alone with its best few candidates, which run
    on the GPU with random inputs. A candidate is rejected if its results differ
    from the default's or between runs, or if it spills more. The fastest
    remaining one wins, if it is clearly faster than the default.

    The pass changes nothing else, so it may run before or after buffer
    assignment. If it runs after, steps that work in place are timed in place.

    ```mlir
    %y = hlogpu.fusion (%x) tiling <loop, threads = 256, vector = 8> ...
    ```

    may become

    ```mlir
    %y = hlogpu.fusion (%x) tiling <loop, threads = 512, vector = 8> ...
    ```
  }];
  let options = [
    Option<"chip", "chip", "std::string", "",
           "The GPU to tune for">,
    Option<"file", "file", "std::string", "",
           "The tuning file">,
    Option<"measure", "measure", "bool", "false",
           "Time the steps that the file lacks, and add them to it">,
    Option<"candidates", "candidates", "unsigned", "8",
           "How many candidates to time per step, including the default">,
    Option<"fastMath", "fast-math", "bool", "false",
           "Whether the kernels will be compiled with fast math">,
    Option<"toolkit", "toolkit", "std::string", "",
           "The folder with bin/ptxas and nvvm/libdevice; searched for if empty">,
  ];
  let dependentDialects = ["::mlir::hlogpu::HloGpuDialect"];
  let statistics = [
    Statistic<"numMeasured", "num-measured", "Distinct steps that were timed">,
    Statistic<"numChanged", "num-changed",
              "Steps whose tiling or algorithm changed">,
    Statistic<"numMissing", "num-missing",
      "Tunable steps that the file lacks">
  ];
}

#endif // HLOGPU_TUNING_PASSES_TD

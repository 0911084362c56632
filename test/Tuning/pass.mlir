// RUN: rm -f %t.tuning
// RUN: %stand-in STAND_IN_FAST=x128 hlogpu-opt %s --remarks-filter=hlogpu-autotune \
// RUN:   --hlogpu-autotune="file=%t.tuning measure candidates=4" 2> %t.remarks > %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks

// The file holds at any stage, in stock mlir-opt, and whatever the printing flags.
// RUN: %stock-opt %s --pass-pipeline="builtin.module(hlogpu-autotune{file=%t.tuning})" | FileCheck %s
// RUN: hlogpu-opt %s --hlogpu-assign-buffers --hlogpu-autotune=file=%t.tuning \
// RUN:   --mlir-print-debuginfo --mlir-print-value-users | FileCheck %s
// RUN: hlogpu-opt %s --hlogpu-lower="tuning-file=%t.tuning format=bitcode" | grep "launch.*threads 128" | count 2

// RUN: %python %S/Inputs/edit.py %t.tuning "threads = 128" "threads = 100" > %t.stale
// RUN: hlogpu-opt %s --hlogpu-autotune=file=%t.stale 2>&1 | grep "warning: .*passed over: .*powers of two"
// RUN: not hlogpu-opt %s --hlogpu-autotune="file=%t.tuning candidates=0" 2>&1 | grep "candidates must be"

// Equal steps are timed once.
// REMARK:         Reason="its time depends on the data, so random inputs cannot measure it"
// REMARK:         Candidate{{.*}}tiling <loop, threads = 256, vector = 4>: 1.0 us
// REMARK-COUNT-3: [Analysis] Candidate
// REMARK-NOT:     [Analysis] Candidate
// REMARK-COUNT-2: [Passed] Tuning{{.*}}tiling <loop, threads = 128, vector = 4>

// CHECK-COUNT-2: tiling <loop, threads = 128, vector = 4>
// CHECK:         tiling <sort, threads = 256, vector = 1>
func.func @main(%x: tensor<4096xf32>, %keys: tensor<64xi32>) -> (tensor<4096xf32>, tensor<64xi32>) {
  %0 = hlogpu.fusion (%x) tiling <loop, threads = 256, vector = 4>
      : (tensor<4096xf32>) -> tensor<4096xf32> {
  ^bb0(%a: tensor<4096xf32>):
    %b = hlogpu.negate %a : tensor<4096xf32>
    hlogpu.return %b : tensor<4096xf32>
  }
  %1 = hlogpu.fusion (%0) tiling <loop, threads = 256, vector = 2>
      : (tensor<4096xf32>) -> tensor<4096xf32> {
  ^bb0(%a: tensor<4096xf32>):
    %b = hlogpu.negate %a : tensor<4096xf32>
    hlogpu.return %b : tensor<4096xf32>
  }
  %2 = hlogpu.fusion (%keys) tiling <sort, threads = 256, vector = 1>
      : (tensor<64xi32>) -> tensor<64xi32> {
  ^bb0(%a: tensor<64xi32>):
    %b = hlogpu.sort (%a) along 0 : (tensor<64xi32>) -> tensor<64xi32> {
    ^bb0(%p: tensor<i32>, %q: tensor<i32>):
      %less = hlogpu.compare lt %p, %q : tensor<i32>
      hlogpu.return %less : tensor<i1>
    }
    hlogpu.return %b : tensor<64xi32>
  }
  return %1, %2 : tensor<4096xf32>, tensor<64xi32>
}

// Forms that only a hand writes: no totals, a warp for each run in place, and
// no updates at all. The export and the loops mean the same as the kernels.
// RUN: hlogpu-run %s --device host --check --compare=exact --pipeline=
// A thread's two vectors lie half a row apart.
// RUN: sed 's/vector = 2, width = 32/vector = 4/' %s | hlogpu-run - --device host --check --compare=exact --pipeline=
// RUN: hlogpu-translate %s --export-hlo | FileCheck %s --check-prefix=HLO
// RUN: hlogpu-opt %s --convert-hlogpu-to-linalg | FileCheck %s --check-prefix=LOOPS --implicit-check-not=hlogpu
// RUN: sed 's/width = 32/width = 64/' %s | not hlogpu-compile - --pipeline= -o %t 2>&1 | FileCheck %s --check-prefix=WIDE

// HLO-COUNT-2: scatter({{.*}}), update_window_dims={0,2}, inserted_window_dims={1}
// LOOPS: scf.for
// WIDE: error: the threads that reduce one segment must be in one warp

!table = tensor<2x9x8xi64>
func.func @main(%x: !table, %rows: tensor<2x300x8xi64>) -> (!table, !table) {
  %y = hlogpu.fusion (%x, %rows) tiling <scatter, threads = 64, vector = 2, width = 32, unroll = 2>
      : (!table, tensor<2x300x8xi64>) -> !table {
  ^bb0(%input: !table, %updates: tensor<2x300x8xi64>):
    %numbers = hlogpu.iota 0 : tensor<300xi64>
    %square = hlogpu.multiply %numbers, %numbers : tensor<300xi64>
    %length = hlogpu.constant dense<8000> : tensor<300xi64>
    %at = hlogpu.divide %square, %length : tensor<300xi64>
    %sums = hlogpu.segmented_scatter %input[%at] (%updates)
        : (!table, tensor<300xi64>, tensor<2x300x8xi64>) -> !table {
    ^bb0(%a: tensor<i64>, %b: tensor<i64>):
      %c = hlogpu.add %a, %b : tensor<i64>
      hlogpu.return %c : tensor<i64>
    }
    hlogpu.return %sums : !table
  }

  %nowhere = hlogpu.constant dense<> : tensor<0xi32>
  %nothing = hlogpu.constant dense<> : tensor<2x0x8xi64>
  %starts = hlogpu.constant dense<0> : tensor<10xi32>
  %z = hlogpu.segmented_scatter %x[%nowhere] (%nothing) offsets(%starts) totals(%nothing) chunk 4
      : (!table, tensor<0xi32>, tensor<2x0x8xi64>, tensor<10xi32>, tensor<2x0x8xi64>) -> !table {
  ^bb0(%a: tensor<i64>, %b: tensor<i64>):
    %c = hlogpu.multiply %a, %b : tensor<i64>
    hlogpu.return %c : tensor<i64>
  }
  return %y, %z : !table, !table
}

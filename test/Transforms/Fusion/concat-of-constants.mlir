// Kernels without inputs are not concatenated, so they can still be tiled after
// upstream passes have folded them.

// RUN: hlogpu-opt %s --hlogpu-horizontal-fusion=form=concat --sccp --canonicalize \
// RUN:   --hlogpu-tile | FileCheck %s

// CHECK-COUNT-2: hlogpu.fusion () tiling <loop
func.func @main() -> (tensor<1xi32>, tensor<5xi32>) {
  %five = hlogpu.fusion () : () -> tensor<1xi32> {
    %0 = hlogpu.constant dense<5> : tensor<1xi32>
    hlogpu.return %0 : tensor<1xi32>
  }
  %ones = hlogpu.fusion () : () -> tensor<5xi32> {
    %0 = hlogpu.constant dense<1> : tensor<5xi32>
    hlogpu.return %0 : tensor<5xi32>
  }
  return %five, %ones : tensor<1xi32>, tensor<5xi32>
}

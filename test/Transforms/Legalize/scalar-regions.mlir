// RUN: hlogpu-opt %s --hlogpu-expand --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

// CHECK-LABEL: @reshapes_in_a_reducer(
// CHECK: ^bb0
// CHECK-NEXT: hlogpu.add {{.*}} : tensor<f32>
// CHECK-NEXT: hlogpu.return
func.func @reshapes_in_a_reducer(%x: tensor<8xf32>, %init: tensor<f32>) -> tensor<f32> {
  %0 = hlogpu.reduce (%x) init(%init) over [0] : (tensor<8xf32>, tensor<f32>) -> tensor<f32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %1 = hlogpu.reshape %a : tensor<f32> to tensor<1xf32>
    %2 = hlogpu.broadcast %b [] : tensor<f32> to tensor<1xf32>
    %3 = hlogpu.add %1, %2 : tensor<1xf32>
    %4 = hlogpu.reshape %3 : tensor<1xf32> to tensor<f32>
    hlogpu.return %4 : tensor<f32>
  }
  return %0 : tensor<f32>
}

// -----

// A called function that was fused before it was inlined leaves this.
// CHECK-LABEL: @kernel_in_a_reducer(
// CHECK: ^bb0
// CHECK-NEXT: hlogpu.add {{.*}} : tensor<f32>
// CHECK-NEXT: hlogpu.return
func.func @kernel_in_a_reducer(%x: tensor<8xf32>, %init: tensor<f32>) -> tensor<f32> {
  %0 = hlogpu.reduce (%x) init(%init) over [0] : (tensor<8xf32>, tensor<f32>) -> tensor<f32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %1 = hlogpu.fusion (%a, %b) tiling <loop, threads = 32, vector = 1>
        : (tensor<f32>, tensor<f32>) -> tensor<f32> {
    ^bb0(%c: tensor<f32>, %d: tensor<f32>):
      %2 = hlogpu.add %c, %d : tensor<f32>
      hlogpu.return %2 : tensor<f32>
    }
    hlogpu.return %1 : tensor<f32>
  }
  return %0 : tensor<f32>
}

// -----

func.func @table_in_a_map(%x: tensor<8xi32>) -> tensor<8xi32> {
  %0 = hlogpu.map (%x) : (tensor<8xi32>) -> tensor<8xi32> {
  ^bb0(%a: tensor<i32>):
    %table = hlogpu.constant dense<[3, 1, 2]> : tensor<3xi32>
    // expected-error @+1 {{'hlogpu.dynamic_slice' is not supported in a region of 'hlogpu.map'}}
    %1 = hlogpu.dynamic_slice %table[%a] sizes [1]
        : (tensor<3xi32>, tensor<i32>) -> tensor<1xi32>
    %2 = hlogpu.reshape %1 : tensor<1xi32> to tensor<i32>
    hlogpu.return %2 : tensor<i32>
  }
  return %0 : tensor<8xi32>
}

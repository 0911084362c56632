// RUN: hlogpu-test-pass %s --hlogpu-expand | FileCheck %s \
// RUN:   --implicit-check-not=topk --implicit-check-not={{hlogpu.*scatter}}

!s = tensor<f32>
!i = tensor<i32>

// CHECK-LABEL: @top_three(
// CHECK-NEXT: hlogpu.topk
func.func @top_three(%x: tensor<6x9xf32>) -> (tensor<6x3xf32>, tensor<6x3xi32>) {
  %values, %positions = hlogpu.topk %x largest k = 3 : tensor<6x9xf32>
  return %values, %positions : tensor<6x3xf32>, tensor<6x3xi32>
}

// CHECK-LABEL: @largest(
// CHECK-NOT: hlogpu.sort
// CHECK: hlogpu.reduce
func.func @largest(%x: tensor<40x3xf32>) -> (tensor<40x1xf32>, tensor<40x1xi32>) {
  %values, %positions = hlogpu.topk %x largest k = 1 : tensor<40x3xf32>
  return %values, %positions : tensor<40x1xf32>, tensor<40x1xi32>
}

// CHECK-LABEL: @smallest_with_ties(
// CHECK: hlogpu.reduce
func.func @smallest_with_ties(%x: tensor<8x20xui8>) -> (tensor<8x1xui8>, tensor<8x1xi32>) {
  %values, %positions = hlogpu.topk %x k = 1 : tensor<8x20xui8>
  return %values, %positions : tensor<8x1xui8>, tensor<8x1xi32>
}

// A tiling is for one kernel family, and so keeps the op as it is.
// CHECK-LABEL: @tiled(
// CHECK: tiling <topk,
// CHECK: hlogpu.topk
func.func @tiled(%x: tensor<3x64xf32>) -> (tensor<3x1xf32>, tensor<3x1xi32>) {
  %0:2 = hlogpu.fusion (%x) tiling <topk, threads = 256, vector = 1, width = 32, unroll = 2>
      : (tensor<3x64xf32>) -> (tensor<3x1xf32>, tensor<3x1xi32>) {
  ^bb0(%rows: tensor<3x64xf32>):
    %values, %positions = hlogpu.topk %rows k = 1 : tensor<3x64xf32>
    hlogpu.return %values, %positions : tensor<3x1xf32>, tensor<3x1xi32>
  }
  return %0#0, %0#1 : tensor<3x1xf32>, tensor<3x1xi32>
}

// CHECK-LABEL: @max_pool_gradient(
// CHECK: hlogpu.reduce_window
// CHECK: hlogpu.reduce {{.*}} (tensor<2x7x2x8x2xi32>,
func.func @max_pool_gradient(%x: tensor<2x7x8xf32>, %dy: tensor<2x4x4xi32>)
    -> tensor<2x7x8xi32> {
  %keys = hlogpu.bitcast_convert %x : tensor<2x7x8xf32> to tensor<2x7x8xi32>
  %zero = hlogpu.constant dense<0> : !i
  %0 = hlogpu.select_and_scatter %keys, %dy, %zero
      <sizes = [1, 3, 3], strides = [1, 2, 2], low = [0, 1, 0], high = [0, 1, 1]>
      : (tensor<2x7x8xi32>, tensor<2x4x4xi32>, !i) -> tensor<2x7x8xi32>
  select {
  ^bb0(%a: !i, %b: !i):
    %keep = hlogpu.compare ge %a, %b : !i
    hlogpu.return %keep : tensor<i1>
  } scatter {
  ^bb0(%lhs: tensor<i32>, %rhs: tensor<i32>):
    %combined = hlogpu.add %lhs, %rhs : tensor<i32>
    hlogpu.return %combined : tensor<i32>
  }
  return %0 : tensor<2x7x8xi32>
}

// The choice is no order, the combiner is not associative, `init` is not its
// identity, and the first window covers only padding.
// CHECK-LABEL: @general_regions(
func.func @general_regions(%x: tensor<30xf32>, %dy: tensor<32xf32>, %init: !s)
    -> tensor<30xf32> {
  %0 = hlogpu.select_and_scatter %x, %dy, %init <sizes = [4], low = [4], high = [1]>
      : (tensor<30xf32>, tensor<32xf32>, !s) -> tensor<30xf32>
  select {
  ^bb0(%a: !s, %b: !s):
    %product = hlogpu.multiply %a, %b : !s
    %keep = hlogpu.compare lt %product, %b : !s
    hlogpu.return %keep : tensor<i1>
  } scatter {
  ^bb0(%lhs: tensor<f32>, %rhs: tensor<f32>):
    %combined = hlogpu.subtract %lhs, %rhs : tensor<f32>
    hlogpu.return %combined : tensor<f32>
  }
  return %0 : tensor<30xf32>
}

// An array without a value stays in its loop, where it needs no copy.
// RUN: %stock-opt %s --loop-invariant-code-motion | FileCheck %s

// CHECK:      hlogpu.negate
// CHECK:      hlogpu.while
// CHECK:      } body {
// CHECK:        hlogpu.uninitialized
func.func @main(%x: tensor<8xi32>, %w: tensor<8xi32>, %at: tensor<i32>) -> tensor<8xi32> {
  %r:3 = hlogpu.while (%x, %w, %at) trips 3 : tensor<8xi32>, tensor<8xi32>, tensor<i32> condition {
  ^bb0(%s: tensor<8xi32>, %v: tensor<8xi32>, %i: tensor<i32>):
    %more = hlogpu.compare lt %i, %i : tensor<i32>
    hlogpu.return %more : tensor<i1>
  } body {
  ^bb0(%s: tensor<8xi32>, %v: tensor<8xi32>, %i: tensor<i32>):
    %room = hlogpu.uninitialized : tensor<8xi32>
    %minus = hlogpu.negate %v : tensor<8xi32>
    %sum = hlogpu.add %s, %minus : tensor<8xi32>
    %next = hlogpu.maximum %sum, %room : tensor<8xi32>
    hlogpu.return %next, %v, %i : tensor<8xi32>, tensor<8xi32>, tensor<i32>
  }
  return %r#0 : tensor<8xi32>
}

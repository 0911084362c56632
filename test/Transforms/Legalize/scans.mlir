// RUN: hlogpu-test-pass %s --hlogpu-expand | FileCheck %s

!x = tensor<3x40xi32>
!s = tensor<i32>

// CHECK-LABEL: @cumulative(
// CHECK: hlogpu.scan (%arg0) init(%{{.*}}) along 1 :
// CHECK: hlogpu.scan (%arg0) init(%{{.*}}) along 1 reverse :
func.func @cumulative(%x: !x) -> (!x, !x) {
  %zero = hlogpu.constant dense<0> : !s
  %0 = hlogpu.reduce_window (%x) init(%zero) <sizes = [1, 40], low = [0, 39]>
      : (!x, !s) -> !x {
  ^bb0(%lhs: tensor<i32>, %rhs: tensor<i32>):
    %combined = hlogpu.add %lhs, %rhs : tensor<i32>
    hlogpu.return %combined : tensor<i32>
  }
  %1 = hlogpu.reduce_window (%x) init(%zero) <sizes = [1, 40], high = [0, 39]>
      : (!x, !s) -> !x {
  ^bb0(%lhs: tensor<i32>, %rhs: tensor<i32>):
    %combined = hlogpu.add %lhs, %rhs : tensor<i32>
    hlogpu.return %combined : tensor<i32>
  }
  return %0, %1 : !x, !x
}

// CHECK-LABEL: @other_windows(
// CHECK-NOT: hlogpu.scan
func.func @other_windows(%x: !x) -> (!x, !x, !x) {
  %zero = hlogpu.constant dense<0> : !s
  %moving = hlogpu.reduce_window (%x) init(%zero) <sizes = [1, 39], low = [0, 38]>
      : (!x, !s) -> !x {
  ^bb0(%lhs: tensor<i32>, %rhs: tensor<i32>):
    %combined = hlogpu.add %lhs, %rhs : tensor<i32>
    hlogpu.return %combined : tensor<i32>
  }
  %short = hlogpu.reduce_window (%x) init(%zero) <sizes = [3, 1], low = [2, 0]>
      : (!x, !s) -> !x {
  ^bb0(%lhs: tensor<i32>, %rhs: tensor<i32>):
    %combined = hlogpu.add %lhs, %rhs : tensor<i32>
    hlogpu.return %combined : tensor<i32>
  }
  %both = hlogpu.reduce_window (%x) init(%zero) <sizes = [3, 40], low = [2, 39]>
      : (!x, !s) -> !x {
  ^bb0(%lhs: tensor<i32>, %rhs: tensor<i32>):
    %combined = hlogpu.add %lhs, %rhs : tensor<i32>
    hlogpu.return %combined : tensor<i32>
  }
  return %moving, %short, %both : !x, !x, !x
}

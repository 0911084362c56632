// RUN: hlogpu-test-pass %s --hlogpu-simplify | FileCheck %s

!none = tensor<0x3xf32>
!x = tensor<2x3xf32>
!s = tensor<f32>
!i = tensor<i32>

// CHECK-LABEL: @empty_results(
// CHECK-NEXT: hlogpu.constant dense<> : tensor<3x0xf32>
// CHECK-NEXT: return
func.func @empty_results(%none: !none) -> tensor<3x0xf32> {
  %0 = hlogpu.negate %none : !none
  %1 = hlogpu.transpose %0 [1, 0] : !none to tensor<3x0xf32>
  return %1 : tensor<3x0xf32>
}

// CHECK-LABEL: @empty_operands(
// CHECK-NEXT: %[[PADDED:[^ ]+]] = hlogpu.broadcast %arg2 [] : tensor<f32> to tensor<2x3xf32>
// CHECK-NEXT: %[[PEAKS:[^ ]+]] = hlogpu.broadcast %arg2 [] : tensor<f32> to tensor<3xf32>
// CHECK-NEXT: %[[ZEROS:[^ ]+]] = hlogpu.constant dense<0.000000e+00> : tensor<3x3xf32>
// CHECK-NEXT: return %[[PADDED]], %[[PEAKS]], %[[ZEROS]], %arg1, %arg1
func.func @empty_operands(%none: !none, %x: !x, %s: !s, %i: !i)
    -> (!x, tensor<3xf32>, tensor<3x3xf32>, !x, !x) {
  %0 = hlogpu.pad %none, %s low [1, 0] high [1, 0] interior [1, 0] : (!none, !s) -> !x
  %1 = hlogpu.reduce (%none) init(%s) over [0] : (!none, !s) -> tensor<3xf32> {
  ^bb0(%lhs: tensor<f32>, %rhs: tensor<f32>):
    %combined = hlogpu.maximum %lhs, %rhs : tensor<f32>
    hlogpu.return %combined : tensor<f32>
  }
  %2 = hlogpu.dot %none, %none <lhs_contracting = [0], rhs_contracting = [0]>
      : (!none, !none) -> tensor<3x3xf32>
  %3 = hlogpu.concatenate %none, %x, %none along 0 : (!none, !x, !none) -> !x
  %4 = hlogpu.dynamic_update_slice %x, %none[%i, %i] : (!x, !none, !i, !i) -> !x
  return %0, %1, %2, %3, %4 : !x, tensor<3xf32>, tensor<3x3xf32>, !x, !x
}

// CHECK-LABEL: @no_updates(
// CHECK-NEXT: return %arg0 :
func.func @no_updates(%x: !x, %at: tensor<0x1xi32>, %none: !none) -> !x {
  %0 = hlogpu.scatter (%x)[%at] (%none)
      <window = [1], collapsed = [0], indexed = [0], index_vector = 1>
      : (!x, tensor<0x1xi32>, !none) -> !x {
  ^bb0(%lhs: tensor<f32>, %rhs: tensor<f32>):
    %combined = hlogpu.add %lhs, %rhs : tensor<f32>
    hlogpu.return %combined : tensor<f32>
  }
  return %0 : !x
}

// CHECK-LABEL: @empty_index_vectors(
// CHECK-NOT: [%arg1]
// CHECK: return
func.func @empty_index_vectors(%x: !x, %at: tensor<4x0xi32>) -> (tensor<4x2x2xf32>, !x) {
  %0 = hlogpu.gather %x[%at] <window = [1, 2], index_vector = 1> sizes [2, 2]
      : (!x, tensor<4x0xi32>) -> tensor<4x2x2xf32>
  %1 = hlogpu.scatter (%x)[%at] (%0) <window = [1, 2], index_vector = 1>
      : (!x, tensor<4x0xi32>, tensor<4x2x2xf32>) -> !x {
  ^bb0(%lhs: tensor<f32>, %rhs: tensor<f32>):
    %combined = hlogpu.add %lhs, %rhs : tensor<f32>
    hlogpu.return %combined : tensor<f32>
  }
  return %0, %1 : tensor<4x2x2xf32>, !x
}

// CHECK-LABEL: @empty_carry(
// CHECK: hlogpu.while (%arg0) trips 3
func.func @empty_carry(%x: !x, %none: !none) -> (!x, !none) {
  %0:2 = hlogpu.while (%x, %none) trips 3 : !x, !none condition {
  ^bb0(%a: !x, %b: !none):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%a: !x, %b: !none):
    %1 = hlogpu.add %a, %a : !x
    %2 = hlogpu.negate %b : !none
    hlogpu.return %1, %2 : !x, !none
  }
  return %0#0, %0#1 : !x, !none
}

// CHECK-LABEL: @empty_start(
// CHECK: hlogpu.collective_permute start
// CHECK: hlogpu.done
func.func @empty_start(%x: !x, %none: !none) -> !x {
  %0 = hlogpu.collective_permute start (%none) pairs [] : (!none) -> !none
  %1 = hlogpu.done %0 : !none
  %2 = hlogpu.after %x[%1 : !none] : !x
  %3 = hlogpu.negate %2 : !x
  return %3 : !x
}

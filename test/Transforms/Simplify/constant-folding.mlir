// RUN: hlogpu-test-pass %s --hlogpu-simplify=max-folded-elements=12 | FileCheck %s

// Folding uses LLVM's arithmetic, and the interpreter its own.

!i = tensor<8xi32>
!u = tensor<8xui32>
!f = tensor<8xf32>
!h = tensor<8xbf16>
!p = tensor<8xi1>

// CHECK-LABEL: @signed_arithmetic(
// CHECK-NOT: {{hlogpu\.([^c]|c[^o]|co[^n]|con[^s])}}
func.func @signed_arithmetic()
    -> (!i, !i, !i, !i, !i, !i, !i, !i, !i, !i) {
  %x = hlogpu.constant dense<[7, -7, -2147483648, 5, 0, 2147483647, -1, 9]> : !i
  %y = hlogpu.constant dense<[2, 2, -1, 0, 0, 32, 31, -4]> : !i
  %0 = hlogpu.add %x, %y : !i
  %1 = hlogpu.subtract %x, %y : !i
  %2 = hlogpu.multiply %x, %y : !i
  %3 = hlogpu.divide %x, %y : !i
  %4 = hlogpu.remainder %x, %y : !i
  %5 = hlogpu.minimum %x, %y : !i
  %6 = hlogpu.maximum %x, %y : !i
  %7 = hlogpu.negate %x : !i
  %8 = hlogpu.abs %x : !i
  %9 = hlogpu.sign %x : !i
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9
      : !i, !i, !i, !i, !i, !i, !i, !i, !i, !i
}

// CHECK-LABEL: @bits(
// CHECK-NOT: {{hlogpu\.([^c]|c[^o]|co[^n]|con[^s])}}
func.func @bits()
    -> (!i, !i, !i, !i, !i, !i, !i, !i, !i) {
  %x = hlogpu.constant dense<[7, -7, -2147483648, 5, 0, 2147483647, -1, 9]> : !i
  %y = hlogpu.constant dense<[2, 2, -1, 0, 0, 32, 31, -4]> : !i
  %0 = hlogpu.and %x, %y : !i
  %1 = hlogpu.or %x, %y : !i
  %2 = hlogpu.xor %x, %y : !i
  %3 = hlogpu.shift_left %x, %y : !i
  %4 = hlogpu.shift_right_logical %x, %y : !i
  %5 = hlogpu.shift_right_arithmetic %x, %y : !i
  %6 = hlogpu.not %x : !i
  %7 = hlogpu.popcnt %x : !i
  %8 = hlogpu.count_leading_zeros %x : !i
  return %0, %1, %2, %3, %4, %5, %6, %7, %8
      : !i, !i, !i, !i, !i, !i, !i, !i, !i
}

// CHECK-LABEL: @unsigned_arithmetic(
// CHECK-NOT: {{hlogpu\.([^c]|c[^o]|co[^n]|con[^s])}}
func.func @unsigned_arithmetic()
    -> (!u, !u, !u, !u, !u, !u, !p, !h) {
  %x = hlogpu.constant dense<[7, 4294967295, 2147483648, 5, 0, 1, 2, 9]> : !u
  %y = hlogpu.constant dense<[2, 2, 4294967295, 0, 0, 32, 31, 3]> : !u
  %0 = hlogpu.divide %x, %y : !u
  %1 = hlogpu.remainder %x, %y : !u
  %2 = hlogpu.minimum %x, %y : !u
  %3 = hlogpu.shift_right_arithmetic %x, %y : !u
  %4 = hlogpu.sign %x : !u
  %5 = hlogpu.abs %x : !u
  %6 = hlogpu.compare lt %x, %y : !u
  %7 = hlogpu.convert %x : !u to !h
  return %0, %1, %2, %3, %4, %5, %6, %7
      : !u, !u, !u, !u, !u, !u, !p, !h
}

// CHECK-LABEL: @preds(
// CHECK-NOT: {{hlogpu\.([^c]|c[^o]|co[^n]|con[^s])}}
func.func @preds()
    -> (!p, !p, !p, !p, !f, !i, !p) {
  %x = hlogpu.constant dense<[0, 0, 1, 1, 0, 0, 1, 1]> : !p
  %y = hlogpu.constant dense<[0, 1, 0, 1, 0, 1, 0, 1]> : !p
  %0 = hlogpu.add %x, %y : !p
  %1 = hlogpu.multiply %x, %y : !p
  %2 = hlogpu.maximum %x, %y : !p
  %3 = hlogpu.compare lt %x, %y : !p
  %4 = hlogpu.convert %x : !p to !f
  %5 = hlogpu.convert %x : !p to !i
  %6 = hlogpu.select %x, %y, %x : !p
  return %0, %1, %2, %3, %4, %5, %6
      : !p, !p, !p, !p, !f, !i, !p
}

// CHECK-LABEL: @float_arithmetic(
// CHECK-NOT: {{hlogpu\.([^c]|c[^o]|co[^n]|con[^s])}}
func.func @float_arithmetic()
    -> (!f, !f, !f, !f, !f, !f, !f, !f, !f) {
  %x = hlogpu.constant
      dense<[0.1, -2.5, 0x7FC00000, -0.0, 0x7F800000, 1.0e-45, 3.0e10, 0.5]> : !f
  %y = hlogpu.constant
      dense<[3.0, 2.0, 1.0, 0.0, 0x7F800000, 0.5, 0xFFC00000, 0.0]> : !f
  %0 = hlogpu.add %x, %y : !f
  %1 = hlogpu.subtract %x, %y : !f
  %2 = hlogpu.multiply %x, %y : !f
  %3 = hlogpu.divide %x, %y : !f
  %4 = hlogpu.remainder %x, %y : !f
  %5 = hlogpu.minimum %x, %y : !f
  %6 = hlogpu.maximum %x, %y : !f
  %7 = hlogpu.negate %x : !f
  %8 = hlogpu.abs %x : !f
  return %0, %1, %2, %3, %4, %5, %6, %7, %8
      : !f, !f, !f, !f, !f, !f, !f, !f, !f
}

// CHECK-LABEL: @rounding(
// CHECK-NOT: {{hlogpu\.([^c]|c[^o]|co[^n]|con[^s])}}
func.func @rounding()
    -> (!f, !f, !f, !f, !i, !u, !h, !p, !i) {
  %x = hlogpu.constant
      dense<[0.1, -2.5, 0x7FC00000, -0.0, 0x7F800000, 1.0e-45, 3.0e10, 0.5]> : !f
  %0 = hlogpu.ceil %x : !f
  %1 = hlogpu.floor %x : !f
  %2 = hlogpu.round_nearest_afz %x : !f
  %3 = hlogpu.round_nearest_even %x : !f
  %4 = hlogpu.convert %x : !f to !i
  %5 = hlogpu.convert %x : !f to !u
  %6 = hlogpu.convert %x : !f to !h
  %7 = hlogpu.convert %x : !f to !p
  %8 = hlogpu.bitcast_convert %x : !f to !i
  return %0, %1, %2, %3, %4, %5, %6, %7, %8
      : !f, !f, !f, !f, !i, !u, !h, !p, !i
}

// CHECK-LABEL: @comparisons(
// CHECK-NOT: {{hlogpu\.([^c]|c[^o]|co[^n]|con[^s])}}
func.func @comparisons()
    -> (!p, !p, !p, !p, !p, !p, !p, !p, !p) {
  %x = hlogpu.constant
      dense<[0.1, -2.5, 0x7FC00000, -0.0, 0x7F800000, 1.0e-45, 3.0e10, 0.5]> : !f
  %y = hlogpu.constant
      dense<[3.0, 2.0, 1.0, 0.0, 0x7F800000, 0.5, 0xFFC00000, 0.0]> : !f
  %0 = hlogpu.compare eq %x, %y : !f
  %1 = hlogpu.compare ne %x, %y : !f
  %2 = hlogpu.compare lt %x, %y : !f
  %3 = hlogpu.compare le %x, %y : !f
  %4 = hlogpu.compare gt %x, %y : !f
  %5 = hlogpu.compare ge %x, %y : !f
  %6 = hlogpu.compare lt total %x, %y : !f
  %7 = hlogpu.compare eq total %x, %y : !f
  %8 = hlogpu.is_finite %x : !f
  return %0, %1, %2, %3, %4, %5, %6, %7, %8
      : !p, !p, !p, !p, !p, !p, !p, !p, !p
}

// CHECK-LABEL: @movement(
// CHECK-NEXT{LITERAL}: dense<[[3, 6, 3, 6], [1, 4, 1, 4]]>
// CHECK-NEXT: return
func.func @movement() -> tensor<2x4xi32> {
  %x = hlogpu.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %0 = hlogpu.reshape %x : tensor<6xi32> to tensor<2x3xi32>
  %1 = hlogpu.transpose %0 [1, 0] : tensor<2x3xi32> to tensor<3x2xi32>
  %2 = hlogpu.reverse %1 [0] : tensor<3x2xi32>
  %3 = hlogpu.slice %2 [0:3:2, 0:2] : tensor<3x2xi32> to tensor<2x2xi32>
  %4 = hlogpu.concatenate %3, %3 along 1
      : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x4xi32>
  return %4 : tensor<2x4xi32>
}

// CHECK-LABEL: @inexact_op_runs_on_a_scalar(
// CHECK: %[[E:[^ ]+]] = hlogpu.exponential %{{.*}} : tensor<f32>
// CHECK-NEXT: hlogpu.broadcast %[[E]] []
func.func @inexact_op_runs_on_a_scalar() -> !f {
  %x = hlogpu.constant dense<1.0> : !f
  %0 = hlogpu.exponential %x : !f
  return %0 : !f
}

// CHECK-LABEL: @only_splats_fold_past_the_limit(
// CHECK: hlogpu.negate
// CHECK-NEXT: hlogpu.constant dense<-1> : tensor<13xi8>
func.func @only_splats_fold_past_the_limit() -> (tensor<13xi8>, tensor<13xi8>) {
  %x = hlogpu.constant dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]> : tensor<13xi8>
  %one = hlogpu.constant dense<1> : tensor<13xi8>
  %0 = hlogpu.negate %x : tensor<13xi8>
  %1 = hlogpu.negate %one : tensor<13xi8>
  return %0, %1 : tensor<13xi8>, tensor<13xi8>
}

// The product is a tie, which the addend decides.
// CHECK-LABEL: @fma_rounds_once(
// CHECK-NEXT: hlogpu.constant dense<[1.507810e+00, 1.515630e+00]>
func.func @fma_rounds_once() -> tensor<2xbf16> {
  %x = hlogpu.constant dense<1.5> : tensor<2xbf16>
  %y = hlogpu.constant dense<1.0078125> : tensor<2xbf16>
  %z = hlogpu.constant dense<[-1.0e-30, 1.0e-30]> : tensor<2xbf16>
  %0 = hlogpu.fma %x, %y, %z : tensor<2xbf16>
  return %0 : tensor<2xbf16>
}

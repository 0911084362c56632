// RUN: hlogpu-test-pass %s --close --hlogpu-use-libraries=min-multiply-adds=1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: hlogpu-test-pass %s --close --hlogpu-use-libraries='min-multiply-adds=1 fast-math' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FAST
// RUN: hlogpu-opt %s --hlogpu-use-libraries='min-multiply-adds=1 strict-products' \
// RUN:   --remarks-filter=hlogpu-use-libraries 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRICT --implicit-check-not='{{ (activation gelu|bias %)}}'

// STRICT: strict-products keeps the activation out of the call

!h = tensor<8x8xbf16>
!g = tensor<8x8xf16>
!f = tensor<8x8xf32>

// CHECK-LABEL: @as_jax_writes_it(
// CHECK-NEXT: hlogpu.matmul {{.*}} bias %arg2 activation gelu into
// CHECK-NEXT: return
func.func @as_jax_writes_it(%a: !h, %w: !h, %b: tensor<8xbf16>) -> !h {
  %p = hlogpu.dot %a, %w <lhs_contracting = [1], rhs_contracting = [0]> : (!h, !h) -> !h
  %rows = hlogpu.broadcast %b [1] : tensor<8xbf16> to !h
  %x = hlogpu.add %p, %rows : !h
  %cubic = hlogpu.constant dense<0.044715> : !h
  %slope = hlogpu.constant dense<0.7978846> : !h
  %one = hlogpu.constant dense<1.0> : !h
  %half = hlogpu.constant dense<0.5> : !h
  %0 = hlogpu.multiply %x, %x : !h
  %1 = hlogpu.multiply %0, %x : !h
  %2 = hlogpu.multiply %1, %cubic : !h
  %3 = hlogpu.add %x, %2 : !h
  %4 = hlogpu.multiply %3, %slope : !h
  %t = hlogpu.tanh %4 : !h
  %5 = hlogpu.add %t, %one : !h
  %6 = hlogpu.multiply %5, %half : !h
  %y = hlogpu.multiply %x, %6 : !h
  return %y : !h
}

// CHECK-LABEL: @regrouped(
// CHECK-NEXT: hlogpu.matmul {{.*}} column = 1> activation gelu into
// CHECK-NEXT: hlogpu.add
func.func @regrouped(%a: !g, %w: !g) -> !g {
  %x = hlogpu.dot %a, %w <lhs_contracting = [1], rhs_contracting = [0]> : (!g, !g) -> !g
  %three = hlogpu.constant dense<3.0> : !g
  %two = hlogpu.constant dense<2.0> : !g
  %slope = hlogpu.constant dense<0.7978846> : !g
  %cubic = hlogpu.constant dense<0.0356774> : !g
  %0 = hlogpu.power %x, %three : !g
  %1 = hlogpu.multiply %cubic, %0 : !g
  %2 = hlogpu.multiply %slope, %x : !g
  %3 = hlogpu.add %1, %2 : !g
  %t = hlogpu.tanh %3 : !g
  %4 = hlogpu.divide %x, %two : !g
  %5 = hlogpu.multiply %4, %t : !g
  %y = hlogpu.add %4, %5 : !g
  %z = hlogpu.add %y, %a : !g
  return %z : !g
}

// CHECK-LABEL: @sum_after_a_function(
// CHECK: hlogpu.add
func.func @sum_after_a_function(%a: !f) -> !f {
  %0 = hlogpu.matmul [1, 8, 8, 8] %a <row = 8, column = 1>, %a <row = 8, column = 1>
      activation relu into <row = 8, column = 1> : (!f, !f) -> !f
  %1 = hlogpu.add %0, %a : !f
  return %1 : !f
}

// CHECK-LABEL: @another_function(
// CHECK: hlogpu.tanh
func.func @another_function(%a: !h, %w: !h) -> !h {
  %x = hlogpu.dot %a, %w <lhs_contracting = [1], rhs_contracting = [0]> : (!h, !h) -> !h
  %cubic = hlogpu.constant dense<0.047> : !h
  %slope = hlogpu.constant dense<0.7978846> : !h
  %one = hlogpu.constant dense<1.0> : !h
  %half = hlogpu.constant dense<0.5> : !h
  %0 = hlogpu.multiply %x, %x : !h
  %1 = hlogpu.multiply %0, %x : !h
  %2 = hlogpu.multiply %1, %cubic : !h
  %3 = hlogpu.add %x, %2 : !h
  %4 = hlogpu.multiply %3, %slope : !h
  %t = hlogpu.tanh %4 : !h
  %5 = hlogpu.add %t, %one : !h
  %6 = hlogpu.multiply %5, %half : !h
  %y = hlogpu.multiply %x, %6 : !h
  return %y : !h
}

// CHECK-LABEL: @gradient_needs_a_part(
// CHECK: hlogpu.tanh
func.func @gradient_needs_a_part(%a: !h, %w: !h) -> (!h, !h) {
  %x = hlogpu.dot %a, %w <lhs_contracting = [1], rhs_contracting = [0]> : (!h, !h) -> !h
  %cubic = hlogpu.constant dense<0.044715> : !h
  %slope = hlogpu.constant dense<0.7978846> : !h
  %one = hlogpu.constant dense<1.0> : !h
  %half = hlogpu.constant dense<0.5> : !h
  %0 = hlogpu.multiply %x, %x : !h
  %1 = hlogpu.multiply %0, %x : !h
  %2 = hlogpu.multiply %1, %cubic : !h
  %3 = hlogpu.add %x, %2 : !h
  %4 = hlogpu.multiply %3, %slope : !h
  %t = hlogpu.tanh %4 : !h
  %5 = hlogpu.add %t, %one : !h
  %6 = hlogpu.multiply %5, %half : !h
  %y = hlogpu.multiply %x, %6 : !h
  return %y, %t : !h, !h
}

// CHECK-LABEL: @single_precision(
// PLAIN: hlogpu.tanh
// FAST-NEXT: activation gelu
func.func @single_precision(%a: !f, %w: !f) -> !f {
  %x = hlogpu.dot %a, %w <lhs_contracting = [1], rhs_contracting = [0]> : (!f, !f) -> !f
  %cubic = hlogpu.constant dense<0.044715> : !f
  %slope = hlogpu.constant dense<0.7978846> : !f
  %one = hlogpu.constant dense<1.0> : !f
  %half = hlogpu.constant dense<0.5> : !f
  %0 = hlogpu.multiply %x, %x : !f
  %1 = hlogpu.multiply %0, %x : !f
  %2 = hlogpu.multiply %1, %cubic : !f
  %3 = hlogpu.add %x, %2 : !f
  %4 = hlogpu.multiply %3, %slope : !f
  %t = hlogpu.tanh %4 : !f
  %5 = hlogpu.add %t, %one : !f
  %6 = hlogpu.multiply %5, %half : !f
  %y = hlogpu.multiply %x, %6 : !f
  return %y : !f
}

// CHECK-LABEL: @relu(
// PLAIN: hlogpu.maximum
// FAST-NEXT: activation relu
// FAST-NEXT: return
func.func @relu(%a: !h, %w: !h) -> !h {
  %x = hlogpu.dot %a, %w <lhs_contracting = [1], rhs_contracting = [0]> : (!h, !h) -> !h
  %zero = hlogpu.constant dense<0.0> : !h
  %y = hlogpu.maximum %x, %zero : !h
  return %y : !h
}

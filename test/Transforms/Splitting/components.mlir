// RUN: hlogpu-test-pass %s --hlogpu-split-reductions | FileCheck %s

// A reduction to a few components of a large array keeps one sum for each. The
// row sums here are both unrolled and read by components.

// CHECK-NOT: hlogpu.reduce {{.*}} over [2]
// CHECK: %{{.*}}:3 = hlogpu.reduce (
// CHECK: hlogpu.concatenate

!s = tensor<i32>
!m = tensor<120000x3x3xi32>
func.func @main(%x: !m, %w: tensor<120000x3xi32>) -> tensor<3x3xi32> {
  %zero = hlogpu.constant dense<0> : !s
  %u = hlogpu.multiply %x, %x : !m
  %sums = hlogpu.reduce (%u) init(%zero) over [2] : (!m, !s) -> tensor<120000x3xi32> {
  ^bb0(%a: !s, %b: !s):
    %c = hlogpu.add %a, %b : !s
    hlogpu.return %c : !s
  }
  %factor = hlogpu.multiply %w, %w : tensor<120000x3xi32>
  %rows = hlogpu.broadcast %factor [0, 1] : tensor<120000x3xi32> to !m
  %columns = hlogpu.broadcast %sums [0, 2] : tensor<120000x3xi32> to !m
  %scaled = hlogpu.multiply %u, %columns : !m
  %terms = hlogpu.multiply %rows, %scaled : !m
  %0 = hlogpu.reduce (%terms) init(%zero) over [0] : (!m, !s) -> tensor<3x3xi32> {
  ^bb0(%a: !s, %b: !s):
    %c = hlogpu.add %a, %b : !s
    hlogpu.return %c : !s
  }
  return %0 : tensor<3x3xi32>
}

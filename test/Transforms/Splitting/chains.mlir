// RUN: hlogpu-test-pass %s --close --hlogpu-split-chains=chain-limit=4096 | FileCheck %s
// RUN: hlogpu-opt %s --hlogpu-split-chains=chain-limit=4096 \
// RUN:   --remarks-filter=hlogpu-split-chains -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: hlogpu-opt %s --hlogpu-split-chains | FileCheck %s --check-prefix=SMALL

// SMALL-NOT: hlogpu.while

!q = tensor<67x8xf32>
!k = tensor<40x8xf32>
!s = tensor<67x40xf32>

// The mask follows the rows, the row statistics are in the loop, and the rows
// that are left over follow it.
// REMARK: shrinks intermediates of 21440 bytes to {{[0-9]+}} in 9 chunks
// CHECK-LABEL: @masked_attention(
// CHECK-NOT: tensor<67x40x
// CHECK: hlogpu.while {{.*}} trips 8
// CHECK: hlogpu.dot {{.*}} -> tensor<8x40xf32>
// CHECK: hlogpu.dynamic_update_slice
// CHECK: hlogpu.dot {{.*}} -> tensor<3x40xf32>
// CHECK-NOT: tensor<67x40x
func.func @masked_attention(%q: !q, %k: !k, %v: !k) -> !q {
  %s = hlogpu.dot %q, %k <lhs_contracting = [1], rhs_contracting = [1]> : (!q, !k) -> !s
  %rows = hlogpu.iota 0 : tensor<67x40xi32>
  %columns = hlogpu.iota 1 : tensor<67x40xi32>
  %visible = hlogpu.compare le %columns, %rows : tensor<67x40xi32>
  %zeros = hlogpu.constant dense<0.0> : !s
  %e = hlogpu.exponential %s : !s
  %w = hlogpu.select %visible, %e, %zeros : !s
  %zero = hlogpu.constant dense<0.0> : tensor<f32>
  %sums = hlogpu.reduce (%w) init(%zero) over [1] : (!s, tensor<f32>) -> tensor<67xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = hlogpu.add %a, %b : tensor<f32>
    hlogpu.return %c : tensor<f32>
  }
  %roots = hlogpu.sqrt %sums : tensor<67xf32>
  %wide = hlogpu.broadcast %roots [0] : tensor<67xf32> to !s
  %p = hlogpu.divide %w, %wide : !s
  %y = hlogpu.dot %p, %v <lhs_contracting = [1], rhs_contracting = [0]> : (!s, !k) -> !q
  return %y : !q
}

!x = tensor<128x8xbf16>
!w = tensor<8x48xbf16>
!logits = tensor<128x48xbf16>

// Sums over the rows are carried in f32. What reads a result among the chain's
// ops moves after the loop.
// REMARK: shrinks intermediates of
// CHECK-LABEL: @gradients(
// CHECK: hlogpu.while {{.*}} tensor<48xf32>, tensor<8x48xf32>
// CHECK: hlogpu.gather
// CHECK: hlogpu.negate
// CHECK-NOT: tensor<128x48x
func.func @gradients(%x: !x, %w: !w, %labels: tensor<128x1xi32>)
    -> (tensor<128xbf16>, tensor<48xbf16>, !w) {
  %z = hlogpu.dot %x, %w <lhs_contracting = [1], rhs_contracting = [0]> : (!x, !w) -> !logits
  %picked = hlogpu.gather %z[%labels]
      <collapsed = [1], indexed = [1], operand_batch = [0], indices_batch = [0], index_vector = 1>
      sizes [1, 1] : (!logits, tensor<128x1xi32>) -> tensor<128xbf16>
  %loss = hlogpu.negate %picked : tensor<128xbf16>
  %zero = hlogpu.constant dense<0.0> : tensor<bf16>
  %t = hlogpu.tanh %z : !logits
  %sums = hlogpu.reduce (%t) init(%zero) over [1] : (!logits, tensor<bf16>) -> tensor<128xbf16> {
  ^bb0(%a: tensor<bf16>, %b: tensor<bf16>):
    %c = hlogpu.add %a, %b : tensor<bf16>
    hlogpu.return %c : tensor<bf16>
  }
  %wide = hlogpu.broadcast %sums [0] : tensor<128xbf16> to !logits
  %dz = hlogpu.multiply %t, %wide : !logits
  %db = hlogpu.reduce (%dz) init(%zero) over [0] : (!logits, tensor<bf16>) -> tensor<48xbf16> {
  ^bb0(%a: tensor<bf16>, %b: tensor<bf16>):
    %c = hlogpu.add %a, %b : tensor<bf16>
    hlogpu.return %c : tensor<bf16>
  }
  %dw = hlogpu.dot %x, %dz <lhs_contracting = [0], rhs_contracting = [0]> : (!x, !logits) -> !w
  return %loss, %db, %dw : tensor<128xbf16>, tensor<48xbf16>, !w
}

// The reshape leaves two units, and a loop within cuts each of them.
// CHECK-LABEL: @merged_rows(
// CHECK: hlogpu.while {{.*}} trips 2
// CHECK: hlogpu.while {{.*}} trips 8
// CHECK: hlogpu.topk {{.*}} tensor<8x64xf32>
func.func @merged_rows(%x: tensor<2x64x8xf32>, %k: tensor<64x8xf32>) -> tensor<128x2xf32> {
  %s = hlogpu.dot %x, %k <lhs_contracting = [2], rhs_contracting = [1]>
      : (tensor<2x64x8xf32>, tensor<64x8xf32>) -> tensor<2x64x64xf32>
  %flat = hlogpu.reshape %s : tensor<2x64x64xf32> to tensor<128x64xf32>
  %best, %where = hlogpu.topk %flat largest k = 2 : tensor<128x64xf32>
  return %best : tensor<128x2xf32>
}

!m = tensor<64x64xf32>
!n = tensor<64x8xf32>

// REMARK: a part of the chain needs all rows of another
// CHECK-LABEL: @symmetrised(
// CHECK-NOT: hlogpu.while
func.func @symmetrised(%x: !n, %y: !n) -> !n {
  %s = hlogpu.dot %x, %y <lhs_contracting = [1], rhs_contracting = [1]> : (!n, !n) -> !m
  %t = hlogpu.transpose %s [1, 0] : !m to !m
  %u = hlogpu.add %s, %t : !m
  %z = hlogpu.dot %u, %x <lhs_contracting = [1], rhs_contracting = [0]> : (!m, !n) -> !n
  return %z : !n
}

// REMARK: a part of the chain needs all rows of another
// CHECK-LABEL: @normalised_as_a_whole(
// CHECK-NOT: hlogpu.while
func.func @normalised_as_a_whole(%x: !n, %y: !n) -> !n {
  %s = hlogpu.dot %x, %y <lhs_contracting = [1], rhs_contracting = [1]> : (!n, !n) -> !m
  %zero = hlogpu.constant dense<0.0> : tensor<f32>
  %top = hlogpu.reduce (%s) init(%zero) over [0, 1] : (!m, tensor<f32>) -> tensor<f32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = hlogpu.maximum %a, %b : tensor<f32>
    hlogpu.return %c : tensor<f32>
  }
  %wide = hlogpu.broadcast %top [] : tensor<f32> to !m
  %u = hlogpu.divide %s, %wide : !m
  %z = hlogpu.dot %u, %x <lhs_contracting = [1], rhs_contracting = [0]> : (!m, !n) -> !n
  return %z : !n
}

// CHECK-LABEL: @middle_is_returned(
// CHECK-NOT: hlogpu.while
func.func @middle_is_returned(%x: !n, %y: !n) -> (!m, !n) {
  %s = hlogpu.dot %x, %y <lhs_contracting = [1], rhs_contracting = [1]> : (!n, !n) -> !m
  %z = hlogpu.dot %s, %x <lhs_contracting = [1], rhs_contracting = [0]> : (!m, !n) -> !n
  return %s, %z : !m, !n
}

// RUN: hlogpu-opt %s --hlogpu-fuse-products --remarks-filter='hlogpu.*' 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: hlogpu-opt %s --hlogpu-fuse-products=chip=sm_75 | FileCheck %s --check-prefix=OLD
// RUN: hlogpu-opt %s --hlogpu-fuse-products=strict-products | FileCheck %s --check-prefix=STRICT
// RUN: hlogpu-opt %s --hlogpu-fuse --hlogpu-optimize -o /dev/null

// OLD-NOT: hlogpu.fusion
// STRICT-NOT: hlogpu.fusion
// STRICT-LABEL: @quantised
// STRICT: tiling <product

!rows = tensor<16384x64xbf16>
!square = tensor<16384x16384xbf16>
!long = tensor<131072x64xbf16>
!huge = tensor<131072x131072xbf16>

// The map keeps f32, and the transpose of the result is in the kernel.
// CHECK-LABEL: @map
// CHECK-NEXT: %[[Y:.*]] = hlogpu.fusion (%arg0, %arg1, %arg2) tiling <product
// CHECK: hlogpu.tanh {{.*}} : tensor<1x131072x131072xf32>
// CHECK: hlogpu.transpose
// CHECK: {{^ *}}return %[[Y]]
// REMARK: fused into 1 kernel
func.func @map(%q: !long, %k: !long, %v: !long) -> tensor<64x131072xbf16> {
  %s = hlogpu.dot %q, %k <lhs_contracting = [1], rhs_contracting = [1]> : (!long, !long) -> !huge
  %p = hlogpu.tanh %s : !huge
  %y = hlogpu.dot %p, %v <lhs_contracting = [1], rhs_contracting = [0]> : (!huge, !long) -> !long
  %t = hlogpu.transpose %y [1, 0] : !long to tensor<64x131072xbf16>
  return %t : tensor<64x131072xbf16>
}

// Each side has a kernel, and the later one needs the earlier one's result.
// CHECK-LABEL: @both_sides
// CHECK: %[[Y:.*]] = hlogpu.fusion {{.*}} tiling <product
// CHECK: hlogpu.fusion ({{.*}}%[[Y]]) tiling <product
// REMARK: fused into 2 kernels
func.func @both_sides(%q: !rows, %k: !rows) -> !rows {
  %s = hlogpu.dot %q, %k <lhs_contracting = [1], rhs_contracting = [1]> : (!rows, !rows) -> !square
  %p = hlogpu.abs %s : !square
  %y = hlogpu.dot %p, %k <lhs_contracting = [1], rhs_contracting = [0]> : (!square, !rows) -> !rows
  %z = hlogpu.dot %p, %y <lhs_contracting = [0], rhs_contracting = [0]> : (!square, !rows) -> !rows
  return %z : !rows
}

// Blocks share the keys of a few queries, and their parts are added up.
// CHECK-LABEL: @few_rows
// CHECK: tiling <product{{.*}} -> tensor<[[PARTS:[0-9]+]]x4x64xf32>
// CHECK: hlogpu.reduce {{.*}} (tensor<1x[[PARTS]]x4x64xf32>
// REMARK: fused into 1 kernel
func.func @few_rows(%q: tensor<4x64xbf16>, %k: tensor<262144x64xbf16>) -> tensor<4x64xbf16> {
  %s = hlogpu.dot %q, %k <lhs_contracting = [1], rhs_contracting = [1]> : (tensor<4x64xbf16>, tensor<262144x64xbf16>) -> tensor<4x262144xbf16>
  %p = hlogpu.abs %s : tensor<4x262144xbf16>
  %y = hlogpu.dot %p, %k <lhs_contracting = [1], rhs_contracting = [0]> : (tensor<4x262144xbf16>, tensor<262144x64xbf16>) -> tensor<4x64xbf16>
  return %y : tensor<4x64xbf16>
}

// CHECK-LABEL: @returned
// CHECK-NOT: hlogpu.fusion
// REMARK: another op needs the scores materialised
func.func @returned(%q: !rows, %k: !rows) -> (!rows, !square) {
  %s = hlogpu.dot %q, %k <lhs_contracting = [1], rhs_contracting = [1]> : (!rows, !rows) -> !square
  %y = hlogpu.dot %s, %k <lhs_contracting = [1], rhs_contracting = [0]> : (!square, !rows) -> !rows
  return %y, %s : !rows, !square
}

// CHECK-LABEL: @symmetric
// CHECK-NOT: hlogpu.fusion
// REMARK: reshapes of the scores mix their dimensions
func.func @symmetric(%q: !rows, %k: !rows) -> !rows {
  %s = hlogpu.dot %q, %k <lhs_contracting = [1], rhs_contracting = [1]> : (!rows, !rows) -> !square
  %t = hlogpu.transpose %s [1, 0] : !square to !square
  %p = hlogpu.add %s, %t : !square
  %y = hlogpu.dot %p, %k <lhs_contracting = [1], rhs_contracting = [0]> : (!square, !rows) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @precise
// CHECK-NOT: hlogpu.fusion
// REMARK: the tensor cores do not support the types or the precision
func.func @precise(%q: tensor<4096x64xf32>) -> tensor<4096x64xf32> {
  %s = hlogpu.dot %q, %q <lhs_contracting = [1], rhs_contracting = [1]> precision highest : (tensor<4096x64xf32>, tensor<4096x64xf32>) -> tensor<4096x4096xf32>
  %y = hlogpu.dot %s, %q <lhs_contracting = [1], rhs_contracting = [0]> : (tensor<4096x4096xf32>, tensor<4096x64xf32>) -> tensor<4096x64xf32>
  return %y : tensor<4096x64xf32>
}

// CHECK-LABEL: @wide
// CHECK-NOT: hlogpu.fusion
// REMARK: the matmuls that consume the scores have over 256 columns
func.func @wide(%q: !rows, %v: tensor<16384x512xbf16>) -> tensor<16384x512xbf16> {
  %s = hlogpu.dot %q, %q <lhs_contracting = [1], rhs_contracting = [1]> : (!rows, !rows) -> !square
  %y = hlogpu.dot %s, %v <lhs_contracting = [1], rhs_contracting = [0]> : (!square, tensor<16384x512xbf16>) -> tensor<16384x512xbf16>
  return %y : tensor<16384x512xbf16>
}

// The kernel reads a layer of the bytes. Many rows are faster with the library.
// CHECK-LABEL: @quantised
// CHECK: tiling <product{{.*}}tensor<8x4096x4096xi8>
// CHECK-NOT: tiling
// CHECK: hlogpu.dot {{.*}} -> tensor<16384x4096xbf16>
// REMARK: fused into 1 kernel
// REMARK: the kernels would take {{.*}} us, and the library
func.func @quantised(%few: tensor<32x4096xbf16>, %many: tensor<16384x4096xbf16>, %all: tensor<8x4096x4096xi8>, %layer: tensor<i32>)
    -> (tensor<32x4096xbf16>, tensor<16384x4096xbf16>) {
  %zero = hlogpu.constant dense<0> : tensor<i32>
  %one = hlogpu.dynamic_slice %all[%layer, %zero, %zero] sizes [1, 4096, 4096] : (tensor<8x4096x4096xi8>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<1x4096x4096xi8>
  %bytes = hlogpu.reshape %one : tensor<1x4096x4096xi8> to tensor<4096x4096xi8>
  %w = hlogpu.convert %bytes : tensor<4096x4096xi8> to tensor<4096x4096xbf16>
  %y = hlogpu.dot %few, %w <lhs_contracting = [1], rhs_contracting = [0]> : (tensor<32x4096xbf16>, tensor<4096x4096xbf16>) -> tensor<32x4096xbf16>
  %z = hlogpu.dot %many, %w <lhs_contracting = [1], rhs_contracting = [0]> : (tensor<16384x4096xbf16>, tensor<4096x4096xbf16>) -> tensor<16384x4096xbf16>
  return %y, %z : tensor<32x4096xbf16>, tensor<16384x4096xbf16>
}

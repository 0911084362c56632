// RUN: %stock-opt %s --canonicalize | FileCheck %s --check-prefixes=CHECK,CANON
// RUN: %stock-opt %s --sccp | FileCheck %s
// RUN: %stock-opt %s --cse | FileCheck %s --check-prefix=CSE

// CHECK-LABEL: @constants
// CHECK: %[[C:.+]] = hlogpu.constant dense<[8, 6, 4, 2]>
// CHECK: return %[[C]]
func.func @constants() -> tensor<4xi32> {
  %a = hlogpu.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %b = hlogpu.add %a, %a : tensor<4xi32>
  %c = hlogpu.reverse %b [0] : tensor<4xi32>
  return %c : tensor<4xi32>
}

// CHECK-LABEL: @identities
// CANON-NEXT: return %arg0
func.func @identities(%x: tensor<4x8xi32>) -> tensor<4x8xi32> {
  %zero = hlogpu.constant dense<0> : tensor<4x8xi32>
  %y = hlogpu.add %zero, %x : tensor<4x8xi32>
  %t = hlogpu.transpose %y [1, 0] : tensor<4x8xi32> to tensor<8x4xi32>
  %u = hlogpu.transpose %t [1, 0] : tensor<8x4xi32> to tensor<4x8xi32>
  return %u : tensor<4x8xi32>
}

// -0 + 0 is not -0, and a device has a sine of its own.
// CHECK-LABEL: @inexact
// CHECK: hlogpu.add
// CHECK: hlogpu.sine
func.func @inexact(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %zero = hlogpu.constant dense<0.0> : tensor<4xf32>
  %y = hlogpu.add %x, %zero : tensor<4xf32>
  %s = hlogpu.sine %zero : tensor<4xf32>
  return %y, %s : tensor<4xf32>, tensor<4xf32>
}

// The tiling is for the transposes.
// CHECK-LABEL: @tiled
// CHECK-COUNT-2: hlogpu.transpose
func.func @tiled(%x: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %y = hlogpu.fusion (%x) tiling <transpose, threads = 256, vector = 4, width = 8>
      : (tensor<32x32xf32>) -> tensor<32x32xf32> {
  ^bb0(%a: tensor<32x32xf32>):
    %t = hlogpu.transpose %a [1, 0] : tensor<32x32xf32> to tensor<32x32xf32>
    %u = hlogpu.transpose %t [1, 0] : tensor<32x32xf32> to tensor<32x32xf32>
    hlogpu.return %u : tensor<32x32xf32>
  }
  return %y : tensor<32x32xf32>
}

// CSE-LABEL: @equal_members
// CSE-COUNT-2: hlogpu.fusion
func.func @equal_members(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %p, %q = hlogpu.pack (%x) : (tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  ^bb0(%a: tensor<8xf32>):
    %0 = hlogpu.fusion (%a) : (tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%b: tensor<8xf32>):
      %c = hlogpu.copy %b : tensor<8xf32>
      hlogpu.return %c : tensor<8xf32>
    }
    %1 = hlogpu.fusion (%a) : (tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%b: tensor<8xf32>):
      %c = hlogpu.copy %b : tensor<8xf32>
      hlogpu.return %c : tensor<8xf32>
    }
    hlogpu.return %0, %1 : tensor<8xf32>, tensor<8xf32>
  }
  return %p, %q : tensor<8xf32>, tensor<8xf32>
}

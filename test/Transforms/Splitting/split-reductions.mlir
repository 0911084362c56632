// RUN: hlogpu-opt %s --hlogpu-split-reductions | FileCheck %s

// CHECK-LABEL: @full
// CHECK: %[[IDENTITY:.*]] = hlogpu.constant dense<-0.0
// CHECK: %[[PARTS:.*]] = hlogpu.reduce_window (%{{.*}}) init(%[[IDENTITY]]) <sizes = [1, 8192, 1], strides = [1, 8192, 1]>
// CHECK: hlogpu.reduce (%[[PARTS]]) init(%arg1) over [1] : (tensor<1x128x1xf32>
func.func @full(%x: tensor<1048576xf32>, %zero: tensor<f32>) -> tensor<f32> {
  %sum = hlogpu.reduce (%x) init(%zero) over [0] : (tensor<1048576xf32>, tensor<f32>) -> tensor<f32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = hlogpu.add %a, %b : tensor<f32>
    hlogpu.return %c : tensor<f32>
  }
  return %sum : tensor<f32>
}

// CHECK-LABEL: @narrow_columns
// CHECK: hlogpu.reduce_window {{.*}} high = [0, 127, 0]> : (tensor<1x8193x64xf32>
// CHECK: hlogpu.convert {{.*}} to tensor<1x64xbf16>
func.func @narrow_columns(%x: tensor<8193x64xbf16>, %zero: tensor<bf16>) -> tensor<64xbf16> {
  %sums = hlogpu.reduce (%x) init(%zero) over [0] : (tensor<8193x64xbf16>, tensor<bf16>) -> tensor<64xbf16> {
  ^bb0(%a: tensor<bf16>, %b: tensor<bf16>):
    %c = hlogpu.add %a, %b : tensor<bf16>
    hlogpu.return %c : tensor<bf16>
  }
  return %sums : tensor<64xbf16>
}

// CHECK-LABEL: @apart
// CHECK: hlogpu.reduce {{.*}} over [2, 3] {{.*}} -> tensor<32x16xf32>
// CHECK: hlogpu.reduce {{.*}} over [0] {{.*}} -> tensor<16xf32>
func.func @apart(%x: tensor<32x16x8x8xf32>, %zero: tensor<f32>) -> tensor<16xf32> {
  %sums = hlogpu.reduce (%x) init(%zero) over [0, 2, 3] : (tensor<32x16x8x8xf32>, tensor<f32>) -> tensor<16xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = hlogpu.add %a, %b : tensor<f32>
    hlogpu.return %c : tensor<f32>
  }
  return %sums : tensor<16xf32>
}

// CHECK-LABEL: @short_groups
// CHECK: hlogpu.reduce {{.*}} over [1, 2] {{.*}} -> tensor<2x4x10xf32>
// CHECK: hlogpu.reduce {{.*}} over [2] {{.*}} -> tensor<2x4xf32>
func.func @short_groups(%x: tensor<2x8x8x4x10xf32>, %zero: tensor<f32>) -> tensor<2x4xf32> {
  %sums = hlogpu.reduce (%x) init(%zero) over [1, 2, 4] : (tensor<2x8x8x4x10xf32>, tensor<f32>) -> tensor<2x4xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = hlogpu.add %a, %b : tensor<f32>
    hlogpu.return %c : tensor<f32>
  }
  return %sums : tensor<2x4xf32>
}

// CHECK-LABEL: @enough_rows
// CHECK-NOT: reduce_window
func.func @enough_rows(%x: tensor<4096x50000xf32>, %zero: tensor<f32>) -> tensor<4096xf32> {
  %sums = hlogpu.reduce (%x) init(%zero) over [1] : (tensor<4096x50000xf32>, tensor<f32>) -> tensor<4096xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = hlogpu.add %a, %b : tensor<f32>
    hlogpu.return %c : tensor<f32>
  }
  return %sums : tensor<4096xf32>
}

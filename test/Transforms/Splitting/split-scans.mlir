// RUN: hlogpu-opt %s --hlogpu-split-scans | FileCheck %s

// CHECK-LABEL: @long
// CHECK: hlogpu.scan {{.*}} along 2 : (tensor<1x16x4096x1xf32>
// CHECK: hlogpu.scan {{.*}} init(%arg1) along 1 : (tensor<1x16x1xf32>
// CHECK: hlogpu.add {{.*}} : tensor<1x16x4096x1xf32>
func.func @long(%x: tensor<65536xf32>, %zero: tensor<f32>) -> tensor<65536xf32> {
  %y = hlogpu.scan (%x) init(%zero) along 0 : (tensor<65536xf32>, tensor<f32>) -> tensor<65536xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = hlogpu.add %a, %b : tensor<f32>
    hlogpu.return %c : tensor<f32>
  }
  return %y : tensor<65536xf32>
}

// CHECK-LABEL: @enough_rows
// CHECK-NEXT: hlogpu.scan (%arg0)
func.func @enough_rows(%x: tensor<512x65536xf32>, %zero: tensor<f32>) -> tensor<512x65536xf32> {
  %y = hlogpu.scan (%x) init(%zero) along 1 : (tensor<512x65536xf32>, tensor<f32>) -> tensor<512x65536xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = hlogpu.add %a, %b : tensor<f32>
    hlogpu.return %c : tensor<f32>
  }
  return %y : tensor<512x65536xf32>
}

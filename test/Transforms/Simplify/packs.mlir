// RUN: hlogpu-test-pass %s --hlogpu-simplify | FileCheck %s

// A pack returns each value once, so equal members are not merged.
// CHECK: %[[PACK:.*]]:2 = hlogpu.pack
// CHECK-COUNT-2: hlogpu.fusion
// CHECK: return %[[PACK]]#0, %[[PACK]]#1 :
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %pack:2 = hlogpu.pack (%x) : (tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%y: tensor<4xf32>):
    %first = hlogpu.fusion (%y) : (tensor<4xf32>) -> tensor<4xf32> {
    ^bb0(%z: tensor<4xf32>):
      %0 = hlogpu.negate %z : tensor<4xf32>
      hlogpu.return %0 : tensor<4xf32>
    }
    %second = hlogpu.fusion (%y) : (tensor<4xf32>) -> tensor<4xf32> {
    ^bb0(%z: tensor<4xf32>):
      %0 = hlogpu.negate %z : tensor<4xf32>
      hlogpu.return %0 : tensor<4xf32>
    }
    hlogpu.return %first, %second : tensor<4xf32>, tensor<4xf32>
  }
  return %pack#0, %pack#1 : tensor<4xf32>, tensor<4xf32>
}

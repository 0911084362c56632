// RUN: hlogpu-test-pass %s --hlogpu-lower-scatters | FileCheck %s

// CHECK-LABEL: @many
// CHECK: %[[SORTED:.*]]:2 = hlogpu.sort
// CHECK: %[[MOVED:.*]] = hlogpu.gather %{{.*}}[%[[SORTED]]#1]
// CHECK: hlogpu.scatter (%{{.*}}) [%[[SORTED]]#0] (%[[MOVED]])
// CHECK-SAME: <window = [0, 2], collapsed = [1], indexed = [1], index_vector = 1> sorted
// CHECK-SAME: (tensor<1x2000x4xf32>, tensor<129xi32>, tensor<1x129x4xf32>)
func.func @many(%x: tensor<2000x4xf32>, %at: tensor<129x1xi32>, %rows: tensor<129x4xf32>) -> tensor<2000x4xf32> {
  %y = hlogpu.scatter (%x)[%at] (%rows) <window = [1], collapsed = [0], indexed = [0], index_vector = 1>
      : (tensor<2000x4xf32>, tensor<129x1xi32>, tensor<129x4xf32>) -> tensor<2000x4xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = hlogpu.add %a, %b : tensor<f32>
    hlogpu.return %c : tensor<f32>
  }
  return %y : tensor<2000x4xf32>
}

// CHECK-LABEL: @few
// CHECK-NOT: sort
// CHECK: return
func.func @few(%x: tensor<2000x4xf32>, %at: tensor<128x1xi32>, %rows: tensor<128x4xf32>) -> tensor<2000x4xf32> {
  %y = hlogpu.scatter (%x)[%at] (%rows) <window = [1], collapsed = [0], indexed = [0], index_vector = 1>
      : (tensor<2000x4xf32>, tensor<128x1xi32>, tensor<128x4xf32>) -> tensor<2000x4xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = hlogpu.add %a, %b : tensor<f32>
    hlogpu.return %c : tensor<f32>
  }
  return %y : tensor<2000x4xf32>
}

// CHECK-LABEL: @unique
// CHECK-NOT: hlogpu.sort
// CHECK: hlogpu.scatter {{.*}} unique :
func.func @unique(%x: tensor<2000x4xf32>, %at: tensor<999x1xi32>, %rows: tensor<999x4xf32>) -> tensor<2000x4xf32> {
  %y = hlogpu.scatter (%x)[%at] (%rows) <window = [1], collapsed = [0], indexed = [0], index_vector = 1> unique
      : (tensor<2000x4xf32>, tensor<999x1xi32>, tensor<999x4xf32>) -> tensor<2000x4xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = hlogpu.add %a, %b : tensor<f32>
    hlogpu.return %c : tensor<f32>
  }
  return %y : tensor<2000x4xf32>
}

// CHECK-LABEL: @crowded
// CHECK: hlogpu.sort {{.*}} along 1 stable : (tensor<17x256xi32>,
// CHECK: hlogpu.scatter {{.*}} (tensor<1x51x2xi32>, tensor<4352xi32>,
// CHECK: hlogpu.reduce {{.*}} (tensor<1x17x3x2xi32>,
func.func @crowded(%x: tensor<3x2xi32>, %at: tensor<4100x1xi32>, %rows: tensor<4100x2xi32>) -> tensor<3x2xi32> {
  %y = hlogpu.scatter (%x)[%at] (%rows) <window = [1], collapsed = [0], indexed = [0], index_vector = 1>
      : (tensor<3x2xi32>, tensor<4100x1xi32>, tensor<4100x2xi32>) -> tensor<3x2xi32> {
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %c = hlogpu.add %a, %b : tensor<i32>
    hlogpu.return %c : tensor<i32>
  }
  return %y : tensor<3x2xi32>
}

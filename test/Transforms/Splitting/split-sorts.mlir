// RUN: hlogpu-opt %s --hlogpu-split-sorts --remarks-filter-missed='hlogpu.*' 2> %t \
// RUN:   | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t

// WHY-COUNT-2: no radix sort: the comparator does not order by keys
// WHY-NOT: no radix sort

// CHECK-LABEL: @two_tiles
// CHECK: hlogpu.sort {{.*}} stable : (tensor<2x4096x1xf32>)
// CHECK: hlogpu.sort {{.*}} stable {hlogpu.sorted_halves} : (tensor<1x8192x1xf32>)
// CHECK-NOT: hlogpu.sort
func.func @two_tiles(%x: tensor<8192xf32>) -> tensor<8192xf32> {
  %y = hlogpu.sort (%x) along 0 : (tensor<8192xf32>) -> tensor<8192xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %twice = hlogpu.add %b, %b : tensor<f32>
    %less = hlogpu.compare lt %a, %twice : tensor<f32>
    hlogpu.return %less : tensor<i1>
  }
  return %y : tensor<8192xf32>
}

// CHECK-LABEL: @padded
// CHECK: hlogpu.sort {{.*}} : (tensor<2x4096x1xf32>, tensor<2x4096x1xi1>)
// CHECK: hlogpu.slice {{.*}} [0:4097]
func.func @padded(%x: tensor<4097xf32>) -> tensor<4097xf32> {
  %y = hlogpu.sort (%x) along 0 : (tensor<4097xf32>) -> tensor<4097xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %twice = hlogpu.add %b, %b : tensor<f32>
    %less = hlogpu.compare lt %a, %twice : tensor<f32>
    hlogpu.return %less : tensor<i1>
  }
  return %y : tensor<4097xf32>
}

// CHECK-LABEL: @one_tile
// CHECK-NEXT: hlogpu.sort (%arg0) along 0 :
func.func @one_tile(%x: tensor<4096xf32>) -> tensor<4096xf32> {
  %y = hlogpu.sort (%x) along 0 : (tensor<4096xf32>) -> tensor<4096xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %twice = hlogpu.add %b, %b : tensor<f32>
    %less = hlogpu.compare lt %a, %twice : tensor<f32>
    hlogpu.return %less : tensor<i1>
  }
  return %y : tensor<4096xf32>
}

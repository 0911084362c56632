// RUN: hlogpu-opt %s --hlogpu-use-libraries | FileCheck %s

// A start keeps its done, though nothing reads that.
// CHECK: hlogpu.all_reduce start
// CHECK: hlogpu.done
func.func @main(%x: tensor<8xf32>) {
  %y = hlogpu.all_reduce start (%x) groups [] : (tensor<8xf32>) -> tensor<8xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = hlogpu.add %a, %b : tensor<f32>
    hlogpu.return %c : tensor<f32>
  }
  %sum = hlogpu.done %y : tensor<8xf32>
  return
}

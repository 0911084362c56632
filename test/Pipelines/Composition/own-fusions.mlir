// RUN: hlogpu-run %s --pipeline= --check --compare | FileCheck %s --check-prefix=KEPT
// RUN: hlogpu-run %s --pipeline=cse --check --compare | FileCheck %s --check-prefix=MERGED
// RUN: hlogpu-run %s --check --compare | FileCheck %s --check-prefix=DISSOLVED
// KEPT: 3 launches
// MERGED: 2 launches
// DISSOLVED: 1 launch

// RUN: hlogpu-opt %s --hlogpu-optimize --remarks-filter=hlogpu-simplify 2>&1 | FileCheck %s --check-prefix=REMARK
// REMARK: the fusion is inlined

func.func @main(%x: tensor<4096xf32>) -> tensor<4096xf32> {
  %p = hlogpu.fusion (%x) : (tensor<4096xf32>) -> tensor<4096xf32> {
  ^bb0(%a: tensor<4096xf32>):
    %b = hlogpu.sine %a : tensor<4096xf32>
    hlogpu.return %b : tensor<4096xf32>
  }
  %again = hlogpu.fusion (%x) : (tensor<4096xf32>) -> tensor<4096xf32> {
  ^bb0(%a: tensor<4096xf32>):
    %b = hlogpu.sine %a : tensor<4096xf32>
    hlogpu.return %b : tensor<4096xf32>
  }
  %q = hlogpu.fusion (%p, %again) : (tensor<4096xf32>, tensor<4096xf32>) -> tensor<4096xf32> {
  ^bb0(%a: tensor<4096xf32>, %b: tensor<4096xf32>):
    %c = hlogpu.add %a, %b : tensor<4096xf32>
    hlogpu.return %c : tensor<4096xf32>
  }
  return %q : tensor<4096xf32>
}

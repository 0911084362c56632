// Other dialects' ops are opaque steps, and ours are fused around and in them.

// RUN: %stock-opt %s --pass-pipeline='builtin.module(hlogpu-optimize)' -o %t
// RUN: FileCheck %s < %t
// RUN: %stock-opt %s --pass-pipeline='builtin.module(func.func(hlogpu-optimize))' | diff %t -
// RUN: not %stock-opt %s --pass-pipeline='builtin.module(hlogpu-to-cubin)' 2>&1 | FileCheck %s --check-prefix=BLOCKS
// BLOCKS: error: a function on tensors must be one block

// CHECK-LABEL: @captured
// CHECK:      %[[P:.+]] = hlogpu.fusion (%arg1)
// CHECK:      scf.for
// CHECK-NEXT:   hlogpu.fusion ({{.*}}%[[P]]
// CHECK:        hlogpu.exponential
// CHECK:        hlogpu.multiply
// CHECK:      scf.yield
func.func @captured(%x: tensor<64xf32>, %w: tensor<64xf32>, %n: index) -> tensor<64xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s = hlogpu.sine %w : tensor<64xf32>
  %p = hlogpu.negate %s : tensor<64xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%last = %x) -> tensor<64xf32> {
    %e = hlogpu.exponential %p : tensor<64xf32>
    %a = hlogpu.multiply %last, %e : tensor<64xf32>
    scf.yield %a : tensor<64xf32>
  }
  return %r : tensor<64xf32>
}

// CHECK-LABEL: @structured
// CHECK: hlogpu.fusion
// CHECK: linalg.matmul
// CHECK: hlogpu.fusion
func.func @structured(%x: tensor<8x8xf32>, %n: i32) -> (tensor<8x8xf32>, i32) {
  %a = hlogpu.tanh %x : tensor<8x8xf32>
  %m = linalg.matmul ins(%a, %x : tensor<8x8xf32>, tensor<8x8xf32>) outs(%x : tensor<8x8xf32>) -> tensor<8x8xf32>
  %b = hlogpu.add %m, %a : tensor<8x8xf32>
  return %b, %n : tensor<8x8xf32>, i32
}

func.func private @log(tensor<4096xf32>)

// The second call reads less, so memory alone would put it first.
// CHECK-LABEL: @effects
// CHECK: call @log(%{{[0-9]}}
// CHECK: call @log(%arg0)
func.func @effects(%x: tensor<4096xf32>) {
  %a = hlogpu.tanh %x : tensor<4096xf32>
  func.call @log(%a) : (tensor<4096xf32>) -> ()
  func.call @log(%x) : (tensor<4096xf32>) -> ()
  return
}

// CHECK-LABEL: @blocks
// CHECK: %[[A:.+]] = hlogpu.fusion
// CHECK: cf.cond_br
// CHECK: hlogpu.fusion (%[[A]])
func.func @blocks(%x: tensor<64xf32>, %p: i1) -> tensor<64xf32> {
  %s = hlogpu.sine %x : tensor<64xf32>
  %a = hlogpu.tanh %s : tensor<64xf32>
  cf.cond_br %p, ^one, ^other
^one:
  %b = hlogpu.negate %a : tensor<64xf32>
  return %b : tensor<64xf32>
^other:
  return %x : tensor<64xf32>
}

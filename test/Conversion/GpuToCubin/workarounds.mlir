// Valid code that LLVM's NVPTX back end or `ptxas` would get wrong. The host
// device does not run `ptxas`, so the tests read the PTX.

// RUN: split-file %s %t
// DEFINE: %{ptx} = hlogpu-opt --convert-hlogpu-to-gpu --hlogpu-kernels-to-nvvm \
// DEFINE:   --hlogpu-kernels-to-binary

// A count of 2^32 shifts everything out, though its low 32 bits are zero.
// RUN: %{ptx}=format=isa %t/shifts.mlir | FileCheck %s --check-prefix=SHIFTS
// SHIFTS-LABEL: gpu.binary @fusion_shift_left
// SHIFTS-SAME: setp.lt.u64 {{[^;]*}}, 64;
// SHIFTS-LABEL: gpu.binary @fusion_shift_right_logical
// SHIFTS-SAME: setp.lt.u64 {{[^;]*}}, 64;
// SHIFTS-LABEL: gpu.binary @fusion_select
// SHIFTS-SAME: setp.lt.u64 {{[^;]*}}, 32;

// `abs` and `neg` would lose the other bits of what happens to be a NaN.
// RUN: %{ptx}=format=isa %t/bits.mlir | FileCheck %s --check-prefix=BITS \
// RUN:   --implicit-check-not=abs.f --implicit-check-not=neg.f
// BITS: and.b32 {{[^;]*}}, 2147483647;
// BITS: xor.b16 {{[^;]*}}, -32768;

// A product of pairs would be contracted with a sum of pairs.
// RUN: %{ptx}="format=isa chip=sm_100" %t/pairs.mlir | FileCheck %s --check-prefix=PAIRS
// PAIRS-LABEL: gpu.binary @fusion_add
// PAIRS-NOT: mul.rn.f32x2
// PAIRS-SAME: add.rn.f32x2
// PAIRS-NOT: mul.rn.f32x2
// PAIRS-LABEL: gpu.binary @fusion_multiply
// PAIRS-SAME: mul.rn.f32x2
// RUN: %{ptx}="format=isa chip=sm_100 fast-math" %t/pairs.mlir | FileCheck %s --check-prefix=FAST
// FAST: fma.rn.f32x2

//--- shifts.mlir
func.func @main(%x: tensor<ui64>, %y: tensor<ui32>, %count: tensor<ui64>) {
  %left = hlogpu.fusion (%x, %count) : (tensor<ui64>, tensor<ui64>) -> tensor<ui64> {
  ^bb0(%a: tensor<ui64>, %n: tensor<ui64>):
    %b = hlogpu.shift_left %a, %n : tensor<ui64>
    hlogpu.return %b : tensor<ui64>
  }
  %right = hlogpu.fusion (%x, %count) : (tensor<ui64>, tensor<ui64>) -> tensor<ui64> {
  ^bb0(%a: tensor<ui64>, %n: tensor<ui64>):
    %b = hlogpu.shift_right_logical %a, %n : tensor<ui64>
    hlogpu.return %b : tensor<ui64>
  }
  %narrow = hlogpu.fusion (%y, %count) : (tensor<ui32>, tensor<ui64>) -> tensor<ui32> {
  ^bb0(%a: tensor<ui32>, %n: tensor<ui64>):
    %width = hlogpu.constant dense<32> : tensor<ui64>
    %zero = hlogpu.constant dense<0> : tensor<ui32>
    %near = hlogpu.compare lt %n, %width : tensor<ui64>
    %low = hlogpu.convert %n : tensor<ui64> to tensor<ui32>
    %b = hlogpu.shift_left %a, %low : tensor<ui32>
    %c = hlogpu.select %near, %b, %zero : tensor<ui32>
    hlogpu.return %c : tensor<ui32>
  }
  return
}

//--- bits.mlir
func.func @main(%x: tensor<f32>, %y: tensor<f16>) {
  %magnitude:2 = hlogpu.fusion (%x) : (tensor<f32>) -> (tensor<i32>, tensor<f32>) {
  ^bb0(%a: tensor<f32>):
    %mask = hlogpu.constant dense<0x7fffffff> : tensor<i32>
    %bits = hlogpu.bitcast_convert %a : tensor<f32> to tensor<i32>
    %b = hlogpu.and %bits, %mask : tensor<i32>
    %twice = hlogpu.add %a, %a : tensor<f32>
    hlogpu.return %b, %twice : tensor<i32>, tensor<f32>
  }
  %flipped:2 = hlogpu.fusion (%y) : (tensor<f16>) -> (tensor<ui16>, tensor<f16>) {
  ^bb0(%a: tensor<f16>):
    %sign = hlogpu.constant dense<0x8000> : tensor<ui16>
    %bits = hlogpu.bitcast_convert %a : tensor<f16> to tensor<ui16>
    %b = hlogpu.xor %bits, %sign : tensor<ui16>
    %twice = hlogpu.add %a, %a : tensor<f16>
    hlogpu.return %b, %twice : tensor<ui16>, tensor<f16>
  }
  return
}

//--- pairs.mlir
!wide = tensor<8xf32>
!narrow = tensor<8xbf16>
func.func @main(%x: !wide, %y: !wide) {
  %sum = hlogpu.fusion (%x, %y) tiling <loop, threads = 256, vector = 8>
      : (!wide, !wide) -> !narrow {
  ^bb0(%a: !wide, %b: !wide):
    %c = hlogpu.multiply %a, %b : !wide
    %d = hlogpu.add %c, %b : !wide
    %e = hlogpu.convert %d : !wide to !narrow
    hlogpu.return %e : !narrow
  }
  %product = hlogpu.fusion (%x, %y) tiling <loop, threads = 256, vector = 8>
      : (!wide, !wide) -> !narrow {
  ^bb0(%a: !wide, %b: !wide):
    %c = hlogpu.multiply %a, %b : !wide
    %d = hlogpu.convert %c : !wide to !narrow
    hlogpu.return %d : !narrow
  }
  return
}

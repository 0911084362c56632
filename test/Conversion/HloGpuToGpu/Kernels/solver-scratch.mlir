// Arrays in device memory, for what neither shared memory nor a library takes.
// RUN: %with BYTES=4096 WIDTH=64 | %close
// RUN: %with BYTES=100 WIDTH=64 | not %close 2>&1 | FileCheck %s
// RUN: %with BYTES=4096 WIDTH=16 | not %close 2>&1 | FileCheck %s
// CHECK: error: matrices in global memory need whole warps, and scratch space for each

!a = tensor<3x12x10xf64>
!room = tensor<3x${BYTES}xi8>
func.func @main(%a: !a) -> (!a, tensor<3x10xi32>) {
  %0:3 = hlogpu.fusion (%a) tiling <solver, threads = 64, vector = 1, width = $WIDTH>
      : (!a) -> (!a, tensor<3x10xi32>, !room) {
  ^bb0(%x: !a):
    %qr:3 = hlogpu.qr %x pivoting : !a
    %room = hlogpu.uninitialized : !room
    hlogpu.return %qr#0, %qr#2, %room : !a, tensor<3x10xi32>, !room
  }
  return %0#0, %0#1 : !a, tensor<3x10xi32>
}

// The stock mlir-opt takes a program all the way with the plugin.

// RUN: %stock-opt %s --pass-pipeline='builtin.module(hlogpu-optimize{chip=sm_80})' \
// RUN:   | FileCheck %s --check-prefix=FUSED
// RUN: %stock-opt %s --pass-pipeline='builtin.module(hlogpu-to-cubin{chip=sm_80})' \
// RUN:   | FileCheck %s
// RUN: not %stock-opt %s --pass-pipeline='builtin.module(hlogpu-to-cubin{chip=sm_70})' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OLD

// The tools take what either pipeline gives.
// RUN: hlogpu-opt %s --hlogpu-optimize | hlogpu-run - --device host --compare
// RUN: %stock-opt %s --pass-pipeline='builtin.module(hlogpu-to-cubin{chip=sm_80})' -o %t.mlir
// RUN: hlogpu-compile %t.mlir --chip sm_80 -o %t.resumed
// RUN: hlogpu-compile %s --chip sm_80 -o %t.whole
// RUN: cmp %t.resumed %t.whole
// RUN: not hlogpu-compile %t.mlir --chip sm_90 -o %t.resumed 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OTHER
// RUN: hlogpu-opt %s --hlogpu-to-cubin=format=isa \
// RUN:   | not hlogpu-compile - -o %t.resumed 2>&1 | FileCheck %s --check-prefix=PTX
// RUN: sed 's/, hlogpu.chip = "sm_80"//' %t.mlir | not hlogpu-compile - -o %t.resumed 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNNAMED
// OTHER: error: the program is for the chip sm_80, and cannot be compiled for sm_90 too
// UNNAMED: error: the kernel is compiled for sm_80, not for sm_90
// PTX: error: the kernel has no cubin

// A failure leaves an older output whole.
// RUN: not hlogpu-opt %s --hlogpu-to-cubin=chip=sm_70 -o %t.resumed
// RUN: cmp %t.resumed %t.whole

// FUSED: hlogpu.fusion {{.*}} tiling <loop
// FUSED: hlogpu.multiply
// FUSED-NEXT: hlogpu.tanh

// CHECK-DAG: hlogpu.launch @[[KERNEL:[a-z_0-9]+]](
// CHECK-DAG: gpu.binary @[[KERNEL]] {{.*}}chip = "sm_80"{{.*}}bin = "\7FELF

// OLD: error: unknown chip 'sm_70'; the chips are sm_75, sm_80,
func.func @main(%x: tensor<4096xf32>) -> tensor<4096xf32> {
  %square = hlogpu.multiply %x, %x : tensor<4096xf32>
  %y = hlogpu.tanh %square : tensor<4096xf32>
  return %y : tensor<4096xf32>
}

// The module, or the function, remembers its target.

// RUN: hlogpu-opt %s --hlogpu-optimize=chip=sm_80 -o %t
// RUN: FileCheck %s --check-prefix=MODULE < %t
// MODULE: module attributes {hlogpu.chip = "sm_80"}
// RUN: hlogpu-opt %t --hlogpu-lower=format=bitcode | FileCheck %s
// RUN: hlogpu-opt %s --pass-pipeline='builtin.module(func.func(hlogpu-tile{chip=sm_80}),hlogpu-lower{format=bitcode})' | FileCheck %s
// CHECK: #nvvm.target<chip = "sm_80"
// RUN: hlogpu-compile %t --report - | FileCheck %s --check-prefix=REPORT
// REPORT: "chip": "sm_80"

// RUN: not hlogpu-opt %t --hlogpu-stitch=chip=sm_90 2>&1 | FileCheck %s --check-prefix=CONFLICT
// RUN: not hlogpu-compile %t --chip sm_90 -o %t.hlogpu 2>&1 | FileCheck %s --check-prefix=CONFLICT
// CONFLICT: error: the program is for the chip sm_80, and cannot be compiled for sm_90 too

func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = hlogpu.tanh %x : tensor<64xf32>
  return %y : tensor<64xf32>
}

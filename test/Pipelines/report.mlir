// RUN: hlogpu-compile %s --report - | FileCheck %s

// One kernel before the loop, which reads `x` once though it uses it twice, and
// a product and a kernel in the body, which run 100 times. Only the
// executed figures count those: each reads and writes 1 MiB.
// CHECK:      "chip": "sm_90",
// CHECK-NEXT: "launches": 3,
// CHECK-NEXT: "executed_launches": 201,
// CHECK-NEXT: "kernels": 2,
// CHECK-NEXT: "all_reduces": 0,
// CHECK-NEXT: "temp_bytes": 1048576,
// CHECK-NEXT: "workspace_bytes": 33554432,
// CHECK-NEXT: "traffic_bytes": 2097152,
// CHECK-NEXT: "executed_traffic_bytes": 421527552,
// CHECK-NEXT: "modelled_seconds": {{[0-9.]*[1-9]}}
// CHECK-NEXT: "exposed_seconds": 0,
// CHECK-NEXT: "spill_bytes": 0,
// CHECK-NEXT: "kernel_details": [
// CHECK:      "launches": 1,
// CHECK-NEXT: "registers": {{[1-9]}}
func.func @main(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %first = hlogpu.multiply %x, %x : tensor<512x512xf32>
  %last = hlogpu.while (%first) trips 100 : tensor<512x512xf32> condition {
  ^bb0(%a: tensor<512x512xf32>):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%a: tensor<512x512xf32>):
    %square = hlogpu.dot %a, %a <lhs_contracting = [1], rhs_contracting = [0]>
        : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
    %next = hlogpu.tanh %square : tensor<512x512xf32>
    hlogpu.return %next : tensor<512x512xf32>
  }
  return %last : tensor<512x512xf32>
}

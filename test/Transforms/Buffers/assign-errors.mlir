// RUN: %stock-opt %s --verify-diagnostics --pass-pipeline='builtin.module(hlogpu-assign-buffers)'

// expected-error @+1 {{a function on tensors must be one block}}
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  cf.br ^next
^next:
  return %x : tensor<8xf32>
}

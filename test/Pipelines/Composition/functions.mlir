// RUN: %stock-opt %s --split-input-file --verify-diagnostics \
// RUN:   --pass-pipeline='builtin.module(hlogpu-to-cubin{format=bitcode})' | FileCheck %s

// RUN: not %stock-opt %s --split-input-file \
// RUN:   --pass-pipeline='builtin.module(func.func(hlogpu-lower))' 2>&1 | FileCheck %s --check-prefix=NESTED
// NESTED: hlogpu-lower runs on a module, and not on 'func.func'

// CHECK:     func.func private @declared(tensor<8xf32>)
// CHECK:     func.func private @twice
// CHECK:       arith.addi
// CHECK-NOT: @inlined
// CHECK:     func.func private @referred_to
// CHECK:       hlogpu.launch
// CHECK:     func.func @first
// CHECK:       call @twice
// CHECK:       hlogpu.launch
// CHECK:     func.func @second
// CHECK:       hlogpu.launch
// CHECK:     module @inner
// CHECK:       hlogpu.launch @[[KERNEL:[a-z_0-9]+]]
// CHECK:       gpu.binary @[[KERNEL]]
func.func private @declared(tensor<8xf32>)
func.func private @twice(%n: i32) -> i32 {
  %m = arith.addi %n, %n : i32
  return %m : i32
}
func.func private @inlined(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = hlogpu.sine %x : tensor<8xf32>
  return %y : tensor<8xf32>
}
func.func private @referred_to(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = hlogpu.tanh %x : tensor<8xf32>
  return %y : tensor<8xf32>
}
func.func @first(%x: tensor<8xf32>, %n: i32) -> (tensor<8xf32>, i32) {
  %m = func.call @twice(%n) : (i32) -> i32
  %y = func.call @inlined(%x) : (tensor<8xf32>) -> tensor<8xf32>
  return %y, %m : tensor<8xf32>, i32
}
func.func @second(%x: tensor<8xf32>) -> (tensor<8xf32>, (tensor<8xf32>) -> tensor<8xf32>) {
  %f = func.constant @referred_to : (tensor<8xf32>) -> tensor<8xf32>
  %y = hlogpu.negate %x : tensor<8xf32>
  return %y, %f : tensor<8xf32>, (tensor<8xf32>) -> tensor<8xf32>
}
module @inner {
  func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
    %y = hlogpu.abs %x : tensor<8xf32>
    return %y : tensor<8xf32>
  }
}

// -----

func.func @main(%a: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @+1 {{cannot compile 'tosa.tanh' for the GPU: it is of another dialect}}
  %t = tosa.tanh %a : (tensor<8xf32>) -> tensor<8xf32>
  return %t : tensor<8xf32>
}

// -----

func.func private @outside(tensor<8xf32>) -> tensor<8xf32>
func.func @main(%a: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @+1 {{cannot compile 'func.call' for the GPU}}
  %t = func.call @outside(%a) : (tensor<8xf32>) -> tensor<8xf32>
  return %t : tensor<8xf32>
}

// -----

func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @+1 {{launches @missing, but there is no 'gpu.module' or 'gpu.binary' of that name}}
  %y = hlogpu.launch @missing(%x) blocks 1 threads 32 arguments dense<0> : tensor<16xi8> pointers [0, 0, 8, 1] : (tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

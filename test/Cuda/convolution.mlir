// The stand-in computes this call, in TF32 on its tensor cores, which
// `--compare` allows for. The donated addend must not be cuDNN's output.
// RUN: %stand-in STAND_IN_TRACE=1 hlogpu-run %s --device cuda --compare 2>&1 \
// RUN:   | FileCheck %s
// CHECK: cudnnBackendExecute forward {{.*}} summands 2, tensor cores

!x = tensor<1x28x16xf32>
func.func @main(%x: !x, %w: tensor<16x3x16xf32>, %b: tensor<16xf32>,
                %z: !x {hlogpu.alias = 0}) -> !x {
  %y = hlogpu.conv forward %x, %w window <sizes = [3], low = [1], high = [1]>
      bias %b addend %z : (!x, tensor<16x3x16xf32>, tensor<16xf32>, !x) -> !x
  return %y : !x
}

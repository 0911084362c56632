// RUN: hlogpu-test-pass %s --hlogpu-expand \
// RUN:   | FileCheck %s --implicit-check-not=rng_bit_generator

// Some of the drawn states have counters that are about to wrap.

// CHECK-LABEL: @three_fry(
func.func @three_fry(%state0: tensor<2xui64>) -> (
    tensor<ui32>,
    tensor<3x4x5xui32>,
    tensor<3x7x7xui16>,
    tensor<5xui8>,
    tensor<2x3xui64>,
    tensor<0x3xui32>,
    tensor<4xf32>,
    tensor<2xui64>) {
  %state1, %0 = hlogpu.rng_bit_generator three_fry %state0
      : tensor<2xui64> to tensor<ui32>
  %state2, %1 = hlogpu.rng_bit_generator three_fry %state1
      : tensor<2xui64> to tensor<3x4x5xui32>
  %state3, %2 = hlogpu.rng_bit_generator three_fry %state2
      : tensor<2xui64> to tensor<3x7x7xui16>
  %state4, %3 = hlogpu.rng_bit_generator three_fry %state3
      : tensor<2xui64> to tensor<5xui8>
  %state5, %4 = hlogpu.rng_bit_generator three_fry %state4
      : tensor<2xui64> to tensor<2x3xui64>
  %state6, %5 = hlogpu.rng_bit_generator three_fry %state5
      : tensor<2xui64> to tensor<0x3xui32>
  %state7, %6 = hlogpu.rng_bit_generator three_fry %state6
      : tensor<2xui64> to tensor<4xf32>
  return %0, %1, %2, %3, %4, %5, %6, %state7 :
      tensor<ui32>,
      tensor<3x4x5xui32>,
      tensor<3x7x7xui16>,
      tensor<5xui8>,
      tensor<2x3xui64>,
      tensor<0x3xui32>,
      tensor<4xf32>,
      tensor<2xui64>
}

// CHECK-LABEL: @philox(
func.func @philox(%state0: tensor<3xui64>) -> (
    tensor<ui32>,
    tensor<3x5xui32>,
    tensor<9xi16>,
    tensor<3x3xui64>,
    tensor<0xui64>,
    tensor<3xui64>) {
  %state1, %0 = hlogpu.rng_bit_generator philox %state0
      : tensor<3xui64> to tensor<ui32>
  %state2, %1 = hlogpu.rng_bit_generator philox %state1
      : tensor<3xui64> to tensor<3x5xui32>
  %state3, %2 = hlogpu.rng_bit_generator philox %state2
      : tensor<3xui64> to tensor<9xi16>
  %state4, %3 = hlogpu.rng_bit_generator philox %state3
      : tensor<3xui64> to tensor<3x3xui64>
  %state5, %4 = hlogpu.rng_bit_generator philox %state4
      : tensor<3xui64> to tensor<0xui64>
  return %0, %1, %2, %3, %4, %state5 :
      tensor<ui32>,
      tensor<3x5xui32>,
      tensor<9xi16>,
      tensor<3x3xui64>,
      tensor<0xui64>,
      tensor<3xui64>
}

// CHECK-LABEL: @default_with_short_state(
func.func @default_with_short_state(%state0: tensor<2xi64>) -> (
    tensor<11xui32>,
    tensor<4xf64>,
    tensor<2xi64>) {
  %state1, %0 = hlogpu.rng_bit_generator default %state0
      : tensor<2xi64> to tensor<11xui32>
  %state2, %1 = hlogpu.rng_bit_generator default %state1
      : tensor<2xi64> to tensor<4xf64>
  return %0, %1, %state2 :
      tensor<11xui32>,
      tensor<4xf64>,
      tensor<2xi64>
}

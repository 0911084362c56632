// Elements of a window sum say which of its other elements to take, so its loop
// runs for both. The short window is unrolled.
// RUN: %with W=20 | %exact
// RUN: %with W=3 | %exact

!sums = tensor<${321-W}xui8>
func.func @main(%x: tensor<320xui8>) -> tensor<8xui8> {
  %y = hlogpu.fusion (%x) tiling <loop, threads = 32, vector = 2>
      : (tensor<320xui8>) -> tensor<8xui8> {
  ^bb0(%a: tensor<320xui8>):
    %zero = hlogpu.constant dense<0> : tensor<ui8>
    %sums = hlogpu.reduce_window (%a) init(%zero) <sizes = [$W]>
        : (tensor<320xui8>, tensor<ui8>) -> !sums {
    ^bb0(%l: tensor<ui8>, %r: tensor<ui8>):
      %sum = hlogpu.add %l, %r : tensor<ui8>
      hlogpu.return %sum : tensor<ui8>
    }
    %at = hlogpu.slice %sums [0:8] : !sums to tensor<8xui8>
    %taken = hlogpu.gather %sums[%at] <collapsed = [0], indexed = [0], index_vector = 1> sizes [1]
        : (!sums, tensor<8xui8>) -> tensor<8xui8>
    hlogpu.return %taken : tensor<8xui8>
  }
  return %y : tensor<8xui8>
}

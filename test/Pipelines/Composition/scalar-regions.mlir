// A reducer that moves its scalars about compiles in a tiled fusion too.
// RUN: hlogpu-run %s --pipeline= --check --compare=exact

func.func @main(%x: tensor<8x64xi32>, %init: tensor<i32>) -> tensor<8xi32> {
  %r = hlogpu.fusion (%x, %init) tiling <row, threads = 256, vector = 4, width = 16>
      : (tensor<8x64xi32>, tensor<i32>) -> tensor<8xi32> {
  ^bb0(%rows: tensor<8x64xi32>, %start: tensor<i32>):
    %most = hlogpu.reduce (%rows) init(%start) over [1] : (tensor<8x64xi32>, tensor<i32>) -> tensor<8xi32> {
    ^bb0(%a: tensor<i32>, %b: tensor<i32>):
      %list = hlogpu.broadcast %a [] : tensor<i32> to tensor<1xi32>
      %same = hlogpu.reshape %list : tensor<1xi32> to tensor<i32>
      %larger = hlogpu.maximum %same, %b : tensor<i32>
      hlogpu.return %larger : tensor<i32>
    }
    hlogpu.return %most : tensor<8xi32>
  }
  return %r : tensor<8xi32>
}

// RUN: hlogpu-opt %s --split-input-file --convert-hlogpu-to-gpu --verify-diagnostics

func.func @uneven_results(%x: tensor<8xf32>) {
  // expected-error @+1 {{no kernel can compute this fusion: the results differ in size; hlogpu-legalize-fusions splits it up}}
  %y:2 = hlogpu.fusion (%x) : (tensor<8xf32>) -> (tensor<8xf32>, tensor<4xf32>) {
  ^bb0(%a: tensor<8xf32>):
    %b = hlogpu.negate %a : tensor<8xf32>
    %c = hlogpu.slice %a [0:4] : tensor<8xf32> to tensor<4xf32>
    hlogpu.return %b, %c : tensor<8xf32>, tensor<4xf32>
  }
  return
}

// -----

func.func @other_rows_sum(%x: tensor<64x64xf32>, %zero: tensor<f32>) {
  // expected-error @+1 {{a reduction is needed by threads that do not compute it}}
  %y = hlogpu.fusion (%x, %zero) : (tensor<64x64xf32>, tensor<f32>) -> tensor<64x64xf32> {
  ^bb0(%a: tensor<64x64xf32>, %init: tensor<f32>):
    %b = hlogpu.reduce (%a) init(%init) over [1] : (tensor<64x64xf32>, tensor<f32>) -> tensor<64xf32> {
    ^bb0(%l: tensor<f32>, %r: tensor<f32>):
      %s = hlogpu.add %l, %r : tensor<f32>
      hlogpu.return %s : tensor<f32>
    }
    %c = hlogpu.broadcast %b [1] : tensor<64xf32> to tensor<64x64xf32>
    hlogpu.return %c : tensor<64x64xf32>
  }
  return
}

// -----

func.func @table_in_a_fusion() {
  %y = hlogpu.fusion () : () -> tensor<2xf32> {
    // expected-error @+1 {{a fused constant must be a splat}}
    %a = hlogpu.constant dense<[1.0, 2.0]> : tensor<2xf32>
    hlogpu.return %a : tensor<2xf32>
  }
  return
}

// -----

func.func @wrong_family(%x: tensor<8xf32>) {
  // expected-error @+1 {{the tiling is for a row kernel, but the fusion needs a loop kernel}}
  %y = hlogpu.fusion (%x) tiling <row, threads = 256, vector = 4> : (tensor<8xf32>) -> tensor<8xf32> {
  ^bb0(%a: tensor<8xf32>):
    %b = hlogpu.negate %a : tensor<8xf32>
    hlogpu.return %b : tensor<8xf32>
  }
  return
}

// -----

func.func @partial_warp(%x: tensor<8xf32>) {
  // expected-error @+1 {{with whole warps and whole groups in a block}}
  %y = hlogpu.fusion (%x) tiling <loop, threads = 96, vector = 4> : (tensor<8xf32>) -> tensor<8xf32> {
  ^bb0(%a: tensor<8xf32>):
    %b = hlogpu.negate %a : tensor<8xf32>
    hlogpu.return %b : tensor<8xf32>
  }
  return
}

// -----

func.func @ragged_tile(%x: tensor<34x64xf32>) {
  // expected-error @+1 {{the tiling's vector, 4, must divide 2}}
  %y = hlogpu.fusion (%x) tiling <transpose, threads = 256, vector = 4, width = 8>
      : (tensor<34x64xf32>) -> tensor<64x34xf32> {
  ^bb0(%a: tensor<34x64xf32>):
    %b = hlogpu.transpose %a [1, 0] : tensor<34x64xf32> to tensor<64x34xf32>
    hlogpu.return %b : tensor<64x34xf32>
  }
  return
}

// -----

func.func @tile_too_large(%x: tensor<512x512xf32>) {
  // expected-error @+1 {{needs 262144 bytes of shared memory, but a block of sm_90 has 232448}}
  %y = hlogpu.fusion (%x) tiling <transpose, threads = 1024, vector = 4, width = 64>
      : (tensor<512x512xf32>) -> tensor<512x512xf32> {
  ^bb0(%a: tensor<512x512xf32>):
    %b = hlogpu.transpose %a [1, 0] : tensor<512x512xf32> to tensor<512x512xf32>
    hlogpu.return %b : tensor<512x512xf32>
  }
  return
}

// -----

func.func @long_sort(%x: tensor<5000xf32>) {
  %y = hlogpu.fusion (%x) : (tensor<5000xf32>) -> tensor<5000xf32> {
  ^bb0(%a: tensor<5000xf32>):
    // expected-error @+1 {{rows of 5000 elements are too long for one kernel}}
    %b = hlogpu.sort (%a) along 0 : (tensor<5000xf32>) -> tensor<5000xf32> {
    ^bb0(%l: tensor<f32>, %r: tensor<f32>):
      %less = hlogpu.compare lt total %l, %r : tensor<f32>
      hlogpu.return %less : tensor<i1>
    }
    hlogpu.return %b : tensor<5000xf32>
  }
  return
}

// -----

func.func @array_in_a_region(%x: tensor<8xi32>) {
  %y = hlogpu.fusion (%x) : (tensor<8xi32>) -> tensor<8xi32> {
  ^bb0(%a: tensor<8xi32>):
    %b = hlogpu.map (%a) : (tensor<8xi32>) -> tensor<8xi32> {
    ^bb0(%element: tensor<i32>):
      // expected-error @+1 {{'hlogpu.iota' has no kernel code in a region of 'hlogpu.map'}}
      %places = hlogpu.iota 0 : tensor<2xi32>
      hlogpu.return %element : tensor<i32>
    }
    hlogpu.return %b : tensor<8xi32>
  }
  return
}

// -----

func.func @main(%x: tensor<8xf32>) {
  // expected-error @+1 {{the tiling's vector times its unroll must be at most 65536}}
  %y = hlogpu.fusion (%x) tiling <loop, threads = 32, vector = 1024, unroll = 1024>
      : (tensor<8xf32>) -> tensor<8xf32> {
  ^bb0(%a: tensor<8xf32>):
    %b = hlogpu.negate %a : tensor<8xf32>
    hlogpu.return %b : tensor<8xf32>
  }
  return
}

// -----

func.func @long_top_k(%x: tensor<8193xf64>) {
  %y = hlogpu.fusion (%x)
      : (tensor<8193xf64>) -> tensor<2xi32> {
  ^bb0(%a: tensor<8193xf64>):
    // expected-error @+1 {{rows of 8193 elements are too long for one kernel}}
    %b:2 = hlogpu.topk %a k = 2 : tensor<8193xf64>
    hlogpu.return %b#1 : tensor<2xi32>
  }
  return
}

// -----

func.func @top_of_a_longer_row(%x: tensor<50xui32>) {
  // expected-error @+1 {{a group of the tiling must hold a whole row}}
  %y = hlogpu.fusion (%x) tiling <topk, threads = 256, vector = 1, width = 8, unroll = 6>
      : (tensor<50xui32>) -> tensor<2xi32> {
  ^bb0(%a: tensor<50xui32>):
    %b:2 = hlogpu.topk %a k = 2 : tensor<50xui32>
    hlogpu.return %b#1 : tensor<2xi32>
  }
  return
}

// -----

func.func @more_digits_than_threads(%x: tensor<1x50xui32>) {
  // expected-error @+1 {{the tiling needs a thread for each digit}}
  %y = hlogpu.fusion (%x) tiling <histogram, threads = 128, vector = 1>
      : (tensor<1x50xui32>) -> tensor<1x1x256xi32> {
  ^bb0(%a: tensor<1x50xui32>):
    %b = hlogpu.histogram %a bits = 8 tile = 64 : tensor<1x50xui32>
    hlogpu.return %b : tensor<1x1x256xi32>
  }
  return
}

// -----

func.func @longer_tile(%x: tensor<1x50xui32>) {
  // expected-error @+1 {{a block of the tiling must hold a whole tile}}
  %y = hlogpu.fusion (%x) tiling <histogram, threads = 32, vector = 1>
      : (tensor<1x50xui32>) -> tensor<1x1x4xi32> {
  ^bb0(%a: tensor<1x50xui32>):
    %b = hlogpu.histogram %a bits = 2 tile = 64 : tensor<1x50xui32>
    hlogpu.return %b : tensor<1x1x4xi32>
  }
  return
}

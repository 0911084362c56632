// RUN: hlogpu-opt %s --hlogpu-assign-buffers --convert-hlogpu-to-gpu \
// RUN:   --split-input-file --verify-diagnostics

func.func @dense(%x: tensor<2x9x8xf32>, %w: tensor<3x8x8xf32>) -> tensor<2x7x8xf32> {
  // expected-error @+1 {{the convolution is not depthwise and channels-last}}
  %0 = hlogpu.fusion (%x, %w) tiling <depthwise, threads = 64, vector = 4>
      : (tensor<2x9x8xf32>, tensor<3x8x8xf32>) -> tensor<2x7x8xf32> {
  ^bb0(%a: tensor<2x9x8xf32>, %b: tensor<3x8x8xf32>):
    %1 = hlogpu.convolution %a, %b <input = [0, 2, 1], kernel = [2, 1, 0], output = [0, 2, 1]>
        window <sizes = [3]>
        : (tensor<2x9x8xf32>, tensor<3x8x8xf32>) -> tensor<2x7x8xf32>
    hlogpu.return %1 : tensor<2x7x8xf32>
  }
  return %0 : tensor<2x7x8xf32>
}

// -----

func.func @integers(%x: tensor<2x9x8xi32>, %w: tensor<3x1x8xi32>) -> tensor<2x7x8xi32> {
  // expected-error @+1 {{a depthwise kernel needs floats, and no empty array}}
  %0 = hlogpu.fusion (%x, %w) tiling <depthwise, threads = 64, vector = 4>
      : (tensor<2x9x8xi32>, tensor<3x1x8xi32>) -> tensor<2x7x8xi32> {
  ^bb0(%a: tensor<2x9x8xi32>, %b: tensor<3x1x8xi32>):
    %1 = hlogpu.convolution %a, %b <input = [0, 2, 1], kernel = [2, 1, 0], output = [0, 2, 1]>
        window <sizes = [3]> feature_groups 8
        : (tensor<2x9x8xi32>, tensor<3x1x8xi32>) -> tensor<2x7x8xi32>
    hlogpu.return %1 : tensor<2x7x8xi32>
  }
  return %0 : tensor<2x7x8xi32>
}

// -----

func.func @not_pointwise(%x: tensor<2x9x8xf32>, %w: tensor<3x1x8xf32>) -> tensor<2x7x8xf32> {
  // expected-error @+1 {{a depthwise kernel holds one convolution, and elementwise ops}}
  %0 = hlogpu.fusion (%x, %w) tiling <depthwise, threads = 64, vector = 4>
      : (tensor<2x9x8xf32>, tensor<3x1x8xf32>) -> tensor<2x7x8xf32> {
  ^bb0(%a: tensor<2x9x8xf32>, %b: tensor<3x1x8xf32>):
    %1 = hlogpu.convolution %a, %b <input = [0, 2, 1], kernel = [2, 1, 0], output = [0, 2, 1]>
        window <sizes = [3]> feature_groups 8
        : (tensor<2x9x8xf32>, tensor<3x1x8xf32>) -> tensor<2x7x8xf32>
    %2 = hlogpu.reverse %1 [1] : tensor<2x7x8xf32>
    hlogpu.return %2 : tensor<2x7x8xf32>
  }
  return %0 : tensor<2x7x8xf32>
}

// -----

func.func @vector(%x: tensor<2x9x8xf32>, %w: tensor<3x1x8xf32>) -> tensor<2x7x8xf32> {
  // expected-error @+1 {{the tiling's vector, 3, must divide 8}}
  %0 = hlogpu.fusion (%x, %w) tiling <depthwise, threads = 64, vector = 3>
      : (tensor<2x9x8xf32>, tensor<3x1x8xf32>) -> tensor<2x7x8xf32> {
  ^bb0(%a: tensor<2x9x8xf32>, %b: tensor<3x1x8xf32>):
    %1 = hlogpu.convolution %a, %b <input = [0, 2, 1], kernel = [2, 1, 0], output = [0, 2, 1]>
        window <sizes = [3]> feature_groups 8
        : (tensor<2x9x8xf32>, tensor<3x1x8xf32>) -> tensor<2x7x8xf32>
    hlogpu.return %1 : tensor<2x7x8xf32>
  }
  return %0 : tensor<2x7x8xf32>
}

// -----

func.func @tile(%x: tensor<2x9x8xf32>, %w: tensor<3x1x8xf32>) -> tensor<2x7x8xf32> {
  // expected-error @+1 {{a thread's tile must fit the row and the window}}
  %0 = hlogpu.fusion (%x, %w) tiling <depthwise, threads = 64, vector = 4, depth = 4>
      : (tensor<2x9x8xf32>, tensor<3x1x8xf32>) -> tensor<2x7x8xf32> {
  ^bb0(%a: tensor<2x9x8xf32>, %b: tensor<3x1x8xf32>):
    %1 = hlogpu.convolution %a, %b <input = [0, 2, 1], kernel = [2, 1, 0], output = [0, 2, 1]>
        window <sizes = [3]> feature_groups 8
        : (tensor<2x9x8xf32>, tensor<3x1x8xf32>) -> tensor<2x7x8xf32>
    hlogpu.return %1 : tensor<2x7x8xf32>
  }
  return %0 : tensor<2x7x8xf32>
}

// -----

func.func @holes(%x: tensor<2x9x8xf32>, %w: tensor<3x1x8xf32>) -> tensor<2x15x8xf32> {
  // expected-error @+1 {{a thread's tile must span whole periods of the base dilation}}
  %0 = hlogpu.fusion (%x, %w) tiling <depthwise, threads = 64, vector = 4, unroll = 3, depth = 3>
      : (tensor<2x9x8xf32>, tensor<3x1x8xf32>) -> tensor<2x15x8xf32> {
  ^bb0(%a: tensor<2x9x8xf32>, %b: tensor<3x1x8xf32>):
    %1 = hlogpu.convolution %a, %b <input = [0, 2, 1], kernel = [2, 1, 0], output = [0, 2, 1]>
        window <sizes = [3], base_dilations = [2]> feature_groups 8
        : (tensor<2x9x8xf32>, tensor<3x1x8xf32>) -> tensor<2x15x8xf32>
    hlogpu.return %1 : tensor<2x15x8xf32>
  }
  return %0 : tensor<2x15x8xf32>
}

// -----

func.func @width(%x: tensor<2x9x8xf32>, %w: tensor<3x1x8xf32>) -> tensor<2x7x8xf32> {
  // expected-error @+1 {{a depthwise tiling has no width, stages or group}}
  %0 = hlogpu.fusion (%x, %w) tiling <depthwise, threads = 64, vector = 4, width = 2>
      : (tensor<2x9x8xf32>, tensor<3x1x8xf32>) -> tensor<2x7x8xf32> {
  ^bb0(%a: tensor<2x9x8xf32>, %b: tensor<3x1x8xf32>):
    %1 = hlogpu.convolution %a, %b <input = [0, 2, 1], kernel = [2, 1, 0], output = [0, 2, 1]>
        window <sizes = [3]> feature_groups 8
        : (tensor<2x9x8xf32>, tensor<3x1x8xf32>) -> tensor<2x7x8xf32>
    hlogpu.return %1 : tensor<2x7x8xf32>
  }
  return %0 : tensor<2x7x8xf32>
}

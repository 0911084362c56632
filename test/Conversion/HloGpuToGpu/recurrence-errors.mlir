// RUN: hlogpu-opt %s --convert-hlogpu-to-gpu --split-input-file --verify-diagnostics

func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @+1 {{a recurrence kernel must end in a single loop}}
  %y = hlogpu.fusion (%x) tiling <recurrence, threads = 32, vector = 1> : (tensor<8xf32>) -> tensor<8xf32> {
  ^bb0(%a: tensor<8xf32>):
    %r = hlogpu.negate %a : tensor<8xf32>
    hlogpu.return %r : tensor<8xf32>
  }
  return %y : tensor<8xf32>
}

// -----

func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @+1 {{the tiling's width must be 1, or all its threads}}
  %y = hlogpu.fusion (%x) tiling <recurrence, threads = 64, vector = 1, width = 32> : (tensor<8xf32>) -> tensor<8xf32> {
  ^bb0(%a: tensor<8xf32>):
    %r = hlogpu.while (%a) trips 9 : tensor<8xf32> condition {
    ^bb0(%h: tensor<8xf32>):
      %true = hlogpu.constant dense<true> : tensor<i1>
      hlogpu.return %true : tensor<i1>
    } body {
    ^bb0(%h: tensor<8xf32>):
      %turned = hlogpu.reverse %h [0] : tensor<8xf32>
      hlogpu.return %turned : tensor<8xf32>
    }
    hlogpu.return %r : tensor<8xf32>
  }
  return %y : tensor<8xf32>
}

// -----

func.func @main(%x: tensor<99xf32>) -> tensor<99xf32> {
  // expected-error @+1 {{the tiling's width leaves a thread too much state or code}}
  %y = hlogpu.fusion (%x) tiling <recurrence, threads = 32, vector = 1> : (tensor<99xf32>) -> tensor<99xf32> {
  ^bb0(%a: tensor<99xf32>):
    %r = hlogpu.while (%a) trips 9 : tensor<99xf32> condition {
    ^bb0(%h: tensor<99xf32>):
      %true = hlogpu.constant dense<true> : tensor<i1>
      hlogpu.return %true : tensor<i1>
    } body {
    ^bb0(%h: tensor<99xf32>):
      %turned = hlogpu.reverse %h [0] : tensor<99xf32>
      hlogpu.return %turned : tensor<99xf32>
    }
    hlogpu.return %r : tensor<99xf32>
  }
  return %y : tensor<99xf32>
}

// -----

func.func @main(%x: tensor<32000xf64>) -> tensor<32000xf64> {
  // expected-error @+1 {{the tiling needs more shared memory}}
  %y = hlogpu.fusion (%x) tiling <recurrence, threads = 1024, vector = 1, width = 1024> : (tensor<32000xf64>) -> tensor<32000xf64> {
  ^bb0(%a: tensor<32000xf64>):
    %r = hlogpu.while (%a) trips 9 : tensor<32000xf64> condition {
    ^bb0(%h: tensor<32000xf64>):
      %true = hlogpu.constant dense<true> : tensor<i1>
      hlogpu.return %true : tensor<i1>
    } body {
    ^bb0(%h: tensor<32000xf64>):
      %turned = hlogpu.reverse %h [0] : tensor<32000xf64>
      hlogpu.return %turned : tensor<32000xf64>
    }
    hlogpu.return %r : tensor<32000xf64>
  }
  return %y : tensor<32000xf64>
}

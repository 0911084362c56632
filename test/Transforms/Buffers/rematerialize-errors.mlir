// RUN: hlogpu-opt %s --split-input-file --verify-diagnostics --hlogpu-rematerialize=memory-limit=1023

// One byte is missing, and a custom call cannot run again.
// expected-error @+1 {{the program does not fit the memory limit of 1023 bytes: the least that it reached is 1024}}
func.func @opaque() {
  // expected-note @+1 {{this 'tensor<64xf32>' of 256 bytes is live at the peak}}
  %a = hlogpu.custom_call "a"() : () -> tensor<64xf32>
  // expected-note @+1 {{this 'tensor<192xf32>' of 768 bytes is live at the peak}}
  %peak = hlogpu.custom_call "peak"() side_effect : () -> tensor<192xf32>
  hlogpu.custom_call "last"(%a) side_effect : (tensor<64xf32>) -> ()
  return
}

// -----

// Nor can a collective, or what a barrier hides. The size is the one after %c
// is dropped.
// expected-error @+1 {{the least that it reached is 1280}}
func.func @fixed(%x: tensor<64xf32>) {
  // expected-note @+1 {{256 bytes}}
  %a = hlogpu.collective_permute (%x) pairs [[0, 1]] : (tensor<64xf32>) -> tensor<64xf32>
  // expected-note @+1 {{256 bytes}}
  %b = hlogpu.negate %x : tensor<64xf32>
  %hidden = hlogpu.optimization_barrier (%b) : tensor<64xf32>
  %c = hlogpu.abs %x : tensor<64xf32>
  // expected-note @+1 {{768 bytes}}
  %peak = hlogpu.custom_call "peak"() side_effect : () -> tensor<192xf32>
  hlogpu.custom_call "last"(%a, %hidden, %c) side_effect
      : (tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) -> ()
  return
}

// -----

// expected-error @+1 {{has buffers already; recompute before assigning them}}
func.func @assigned() attributes {hlogpu.arena_bytes = 1024} {
  return
}

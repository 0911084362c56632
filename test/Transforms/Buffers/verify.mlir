// RUN: hlogpu-opt %s --split-input-file --verify-diagnostics --hlogpu-verify-buffers

// expected-error @+1 {{has no buffers; run hlogpu-assign-buffers}}
func.func @unassigned() {
  return
}

// -----

func.func @no_buffer(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  // expected-error @+1 {{has no buffer}}
  %a = hlogpu.negate %x : tensor<64xf32>
  return %a : tensor<64xf32>
}

// -----

func.func @overlap_by_one_vector(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
  // expected-note @+1 {{overwritten here}}
  %b = hlogpu.abs %x {hlogpu.buffers = [#hlogpu.buffer<arena 240>]} : tensor<64xf32>
  // expected-error @+1 {{needs operand 0, which has been overwritten}}
  %c = hlogpu.add %a, %b {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
  return %c : tensor<64xf32>
}

// -----

func.func @read_through_a_view(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
  %v = hlogpu.optimization_barrier (%a) {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
  // expected-note @+1 {{overwritten here}}
  %b = hlogpu.abs %a {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
  // expected-error @+1 {{needs operand 1, which has been overwritten}}
  %c = hlogpu.add %b, %v {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
  return %c : tensor<64xf32>
}

// -----

func.func @result_is_borrowed_too_late(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
  // expected-note @+1 {{overwritten here}}
  %b = hlogpu.custom_call "f"() {hlogpu.buffers = [#hlogpu.buffer<result 0 + 16>]} : () -> tensor<f32>
  // expected-error @+1 {{needs operand 0, which has been overwritten}}
  return %a : tensor<64xf32>
}

// -----

func.func @not_elementwise(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
  // expected-error @+1 {{writes over operand 0, which it still reads}}
  %b = hlogpu.reverse %a [0] {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
  return %b : tensor<64xf32>
}

// -----

func.func @in_place_but_shifted(%x: tensor<64xf32>)
    attributes {hlogpu.arena_bytes = 512} {
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
  // expected-error @+1 {{writes over operand 0, which it still reads}}
  %b = hlogpu.abs %a {hlogpu.buffers = [#hlogpu.buffer<arena 16>]} : tensor<64xf32>
  return
}

// -----

func.func @results_overlap(%x: tensor<64xf32>)
    attributes {hlogpu.arena_bytes = 512} {
  // expected-error @+1 {{writes over its own result 0}}
  %a:2 = hlogpu.custom_call "f"() {hlogpu.buffers = [#hlogpu.buffer<arena 0>, #hlogpu.buffer<arena 128>]} : () -> (tensor<64xf32>, tensor<64xf32>)
  return
}

// -----

func.func @alias_is_not_kept(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
  // expected-error @+1 {{needs operand 0 in #hlogpu.buffer<result 0>, but it is in #hlogpu.buffer<arena 0>}}
  %b = hlogpu.custom_call "f"(%a) aliases [0, 0] {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : (tensor<64xf32>) -> tensor<64xf32>
  return %b : tensor<64xf32>
}

// -----

func.func @view_elsewhere(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  // expected-error @+1 {{needs operand 0 in #hlogpu.buffer<result 0>, but it is in #hlogpu.buffer<parameter 0>}}
  %a = hlogpu.optimization_barrier (%x) {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
  return %a : tensor<64xf32>
}

// -----

func.func @result_elsewhere(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
  // expected-error @+1 {{needs operand 0 in #hlogpu.buffer<result 0>}}
  return %a : tensor<64xf32>
}

// -----

func.func @parameter_is_not_donated(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  // expected-error @+1 {{writes to #hlogpu.buffer<parameter 0>, which is read-only}}
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<parameter 0>]} : tensor<64xf32>
  return %a : tensor<64xf32>
}

// -----

func.func @aliased_result_has_no_allocation(%x: tensor<64xf32> {hlogpu.alias = 0}) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  // expected-error @+1 {{writes to #hlogpu.buffer<result 0>, which is read-only}}
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
  return %a : tensor<64xf32>
}

// -----

func.func @constant_is_written(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  // expected-error @+1 {{writes to #hlogpu.buffer<constant 0>, which is read-only}}
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<constant 0>]} : tensor<64xf32>
  return %a : tensor<64xf32>
}

// -----

func.func @constants_collide(%x: tensor<64xf32>)
    attributes {hlogpu.arena_bytes = 512} {
  %a = hlogpu.constant {hlogpu.buffers = [#hlogpu.buffer<constant 0>]} dense<1> : tensor<i32>
  // expected-error @+1 {{is in #hlogpu.buffer<constant 0>, which holds other data}}
  %b = hlogpu.constant {hlogpu.buffers = [#hlogpu.buffer<constant 0>]} dense<2> : tensor<i32>
  return
}

// -----

func.func @one_byte_short(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 255} {
  // expected-error @+1 {{writes 256 bytes to #hlogpu.buffer<arena 0>, in an allocation of 255}}
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
  return %a : tensor<64xf32>
}

// -----

func.func @misaligned(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  // expected-error @+1 {{which is not aligned to 16 bytes}}
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<arena 8>]} : tensor<64xf32>
  return %a : tensor<64xf32>
}

// -----

func.func @source_is_destroyed(%x: tensor<33xcomplex<f32>>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  // expected-error @+1 {{writes to #hlogpu.buffer<parameter 0>, which is read-only}}
  %a = hlogpu.fft irfft %x [64] {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<33xcomplex<f32>> to tensor<64xf32>
  return %a : tensor<64xf32>
}

// -----

func.func @operand_in_flight(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
  %b = hlogpu.collective_permute start (%a) pairs [[0, 1]] {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : (tensor<64xf32>) -> tensor<64xf32>
  // expected-note @+1 {{overwritten here}}
  %c = hlogpu.abs %a {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
  // expected-error @+1 {{needs an operand of its start, which has been overwritten}}
  %d = hlogpu.done %b {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
  return %d : tensor<64xf32>
}

// -----

func.func @init_elsewhere(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  // expected-error @+1 {{needs operand 0 in #hlogpu.buffer<result 0>}}
  %r = hlogpu.while (%x) {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32> condition {
  ^bb0(%s: tensor<64xf32>):
    %more = hlogpu.custom_call "more"(%s) {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : (tensor<64xf32>) -> tensor<i1>
    hlogpu.return %more : tensor<i1>
  } body {
  ^bb0(%s: tensor<64xf32>):
    %n = hlogpu.negate %s {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
    hlogpu.return %n : tensor<64xf32>
  }
  return %r : tensor<64xf32>
}

// -----

func.func @state_moves(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
  %r = hlogpu.while (%a) {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32> condition {
  ^bb0(%s: tensor<64xf32>):
    %more = hlogpu.custom_call "more"(%s) {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : (tensor<64xf32>) -> tensor<i1>
    hlogpu.return %more : tensor<i1>
  } body {
  ^bb0(%s: tensor<64xf32>):
    %n = hlogpu.negate %s {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
    // expected-error @+1 {{needs operand 0 in #hlogpu.buffer<result 0>}}
    hlogpu.return %n : tensor<64xf32>
  }
  return %r : tensor<64xf32>
}

// -----

func.func @condition_spoils_state(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
  // expected-error @+1 {{needs carry 0, which has been overwritten}}
  %r = hlogpu.while (%a) {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32> condition {
  ^bb0(%s: tensor<64xf32>):
    // expected-note @+1 {{overwritten here}}
    %more = hlogpu.custom_call "more"() {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : () -> tensor<i1>
    hlogpu.return %more : tensor<i1>
  } body {
  ^bb0(%s: tensor<64xf32>):
    %n = hlogpu.negate %s {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
    hlogpu.return %n : tensor<64xf32>
  }
  return %r : tensor<64xf32>
}

// -----

func.func @body_spoils_outer_value(%x: tensor<64xf32>) -> tensor<64xf32>
    attributes {hlogpu.arena_bytes = 512} {
  %a = hlogpu.negate %x {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
  %b = hlogpu.abs %x {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
  // expected-note @+1 {{overwritten here}}
  %r = hlogpu.while (%a) {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32> condition {
  ^bb0(%s: tensor<64xf32>):
    %more = hlogpu.custom_call "more"(%s) {hlogpu.buffers = [#hlogpu.buffer<arena 256>]} : (tensor<64xf32>) -> tensor<i1>
    hlogpu.return %more : tensor<i1>
  } body {
  ^bb0(%s: tensor<64xf32>):
    %t = hlogpu.reverse %s [0] {hlogpu.buffers = [#hlogpu.buffer<arena 0>]} : tensor<64xf32>
    %n = hlogpu.negate %t {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
    hlogpu.return %n : tensor<64xf32>
  }
  // expected-error @+1 {{needs operand 1, which has been overwritten}}
  %c = hlogpu.add %r, %b {hlogpu.buffers = [#hlogpu.buffer<result 0>]} : tensor<64xf32>
  return %c : tensor<64xf32>
}

// RUN: hlogpu-opt %s --split-input-file --verify-diagnostics=only-expected

func.func @while_condition(%x: tensor<f32>) {
  // expected-error @+1 {{condition result 0 is 'tensor<f32>', but must be 'tensor<i1>'}}
  %0 = hlogpu.while (%x) : tensor<f32> condition {
  ^bb0(%a: tensor<f32>):
    hlogpu.return %a : tensor<f32>
  } body {
  ^bb0(%a: tensor<f32>):
    hlogpu.return %a : tensor<f32>
  }
  return
}

// -----

func.func @while_body(%p: tensor<i1>) {
  // expected-error @+1 {{body has 0 results, but must have 1}}
  %0 = hlogpu.while (%p) : tensor<i1> condition {
  ^bb0(%a: tensor<i1>):
    hlogpu.return %a : tensor<i1>
  } body {
  ^bb0(%a: tensor<i1>):
    hlogpu.return
  }
  return
}

// -----

func.func @conditional_selector(%s: tensor<i64>) {
  // expected-error @+1 {{selector is 'tensor<i64>', but must be 'tensor<i1>' or 'tensor<i32>'}}
  hlogpu.conditional %s() : (tensor<i64>) -> () {
    hlogpu.return
  }
  return
}

// -----

func.func @conditional_branches(%s: tensor<i1>) {
  // expected-error @+1 {{number of branches is 1, but must be in [2, 2]}}
  hlogpu.conditional %s() : (tensor<i1>) -> () {
    hlogpu.return
  }
  return
}

// -----

func.func @conditional_branch(%s: tensor<i32>) {
  // expected-error @+1 {{branch has 0 arguments, but must have 1}}
  hlogpu.conditional %s(%s) : (tensor<i32>, tensor<i32>) -> () {
    hlogpu.return
  }
  return
}

// -----

func.func @custom_call_target() {
  // expected-error @+1 {{has an empty target}}
  hlogpu.custom_call ""() : () -> ()
  return
}

// -----

func.func @custom_call_alias_pairs(%x: tensor<4xf32>) {
  // expected-error @+1 {{'aliases' has 1 entries, but must hold pairs}}
  %0:2 = hlogpu.custom_call "f"(%x) aliases [0]
      : (tensor<4xf32>) -> (tensor<4xf32>, tensor<f32>)
  return
}

// -----

func.func @custom_call_alias_result(%x: tensor<4xf32>) {
  // expected-error @+1 {{aliased result is 2, but must be in [0, 1]}}
  %0:2 = hlogpu.custom_call "f"(%x) aliases [2, 0]
      : (tensor<4xf32>) -> (tensor<4xf32>, tensor<f32>)
  return
}

// -----

func.func @custom_call_alias_input(%x: tensor<4xf32>) {
  // expected-error @+1 {{aliased input is 1, but must be in [0, 0]}}
  %0:2 = hlogpu.custom_call "f"(%x) aliases [0, 1]
      : (tensor<4xf32>) -> (tensor<4xf32>, tensor<f32>)
  return
}

// -----

func.func @custom_call_alias_type(%x: tensor<4xf32>) {
  // expected-error @+1 {{an aliased result is 'tensor<f32>', but must be 'tensor<4xf32>'}}
  %0:2 = hlogpu.custom_call "f"(%x) aliases [1, 0]
      : (tensor<4xf32>) -> (tensor<4xf32>, tensor<f32>)
  return
}

// -----

func.func @custom_call_alias_twice(%x: tensor<4xf32>) {
  // expected-error @+1 {{aliases result 0 or input 0 twice}}
  %0:2 = hlogpu.custom_call "f"(%x) aliases [0, 0, 0, 0]
      : (tensor<4xf32>) -> (tensor<4xf32>, tensor<f32>)
  return
}

// -----

func.func @return_from_function() {
  // expected-error @+1 {{failed to verify that it ends a region of a hlogpu op}}
  hlogpu.return
}

// -----

func.func @custom_call_layout_count(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{dimensions in 'layouts'}}
  hlogpu.custom_call "f"(%x) layouts [[0]] : (tensor<2x3xf32>) -> ()
  return
}

// -----

func.func @custom_call_layout_repeats(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{layout 0 must list each dimension once}}
  hlogpu.custom_call "f"(%x) layouts [[1, 1]] : (tensor<2x3xf32>) -> ()
  return
}

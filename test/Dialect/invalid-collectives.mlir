// RUN: hlogpu-opt %s --split-input-file --verify-diagnostics=only-expected

func.func @no_inputs() {
  // expected-error @+1 {{needs at least one input}}
  %0 = hlogpu.all_gather () along 0 groups [] : () -> tensor<8xf32>
  return
}

// -----

func.func @result_count(%x: tensor<4xf32>) {
  // expected-error @+1 {{number of results is 1, but must be 2}}
  %0 = hlogpu.all_gather (%x, %x) along 0 groups []
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @negative_channel(%x: tensor<4xf32>) {
  // expected-error @+1 {{'channel' is -1}}
  %0 = hlogpu.all_gather (%x) along 0 groups [] channel -1 : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @global_ids_without_channel(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs a channel to have 'global_ids'}}
  %0 = hlogpu.all_gather (%x) along 0 groups [[0, 1]] global_ids
      : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @empty_group(%x: tensor<4xf32>) {
  // expected-error @+1 {{has an empty group}}
  %0 = hlogpu.all_gather (%x) along 0 groups [[]] : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @missing_id(%x: tensor<4xf32>) {
  // expected-error @+1 {{id is 2, but must be in [0, 1]}}
  %0 = hlogpu.all_gather (%x) along 0 groups [[0, 2]] : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @repeated_id(%x: tensor<4xf32>) {
  // expected-error @+1 {{lists id 1 twice}}
  %0 = hlogpu.all_gather (%x) along 0 groups [[0, 1], [1, 2]]
      : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @uneven_groups(%x: tensor<4xf32>) {
  // expected-error @+1 {{number of ids in a group is 1, but must be 2}}
  %0 = hlogpu.all_gather (%x) along 0 groups [[0, 1], [2]] : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

module attributes {hlogpu.replica_count = 4} {
  func.func @too_few_replicas(%x: tensor<4xf32>) {
    // expected-error @+1 {{number of ids in the groups is 2, but must be 4}}
    %0 = hlogpu.all_gather (%x) along 0 groups [[0, 1]] : (tensor<4xf32>) -> tensor<8xf32>
    return
  }
}

// -----

module attributes {hlogpu.num_partitions = 3, hlogpu.replica_count = 2} {
  func.func @too_few_devices(%x: tensor<4xf32>) {
    // expected-error @+1 {{number of ids in the groups is 2, but must be 6}}
    %0 = hlogpu.all_gather (%x) along 0 groups [[0, 1]] channel 1 global_ids
        : (tensor<4xf32>) -> tensor<8xf32>
    return
  }
}

// -----

module attributes {hlogpu.num_partitions = 3, hlogpu.replica_count = 2} {
  func.func @group_spans_partitions(%x: tensor<4xf32>) {
    // expected-error @+1 {{cannot split a dimension of size 8 into 6 parts}}
    %0 = hlogpu.all_gather (%x) along 0 groups [[0, 1]] channel 1
        : (tensor<4xf32>) -> tensor<8xf32>
    return
  }
}

// -----

func.func @gather_dimension(%x: tensor<4xf32>) {
  // expected-error @+1 {{'along' names dimension 1, but the rank is 1}}
  %0 = hlogpu.all_gather (%x) along 1 groups [[0, 1]] : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @gather_part(%x: tensor<4xf32>) {
  // expected-error @+1 {{a device's part is 'tensor<4xf32>', but must be 'tensor<3xf32>'}}
  %0 = hlogpu.all_gather (%x) along 0 groups [[0, 1]] : (tensor<4xf32>) -> tensor<6xf32>
  return
}

// -----

func.func @gather_no_multiple(%x: tensor<4xf32>) {
  // expected-error @+1 {{a device's part is 'tensor<4xf32>', but must be 'tensor<6xf32>'}}
  %0 = hlogpu.all_gather (%x) along 0 groups [] : (tensor<4xf32>) -> tensor<6xf32>
  return
}

// -----

func.func @scatter_parts(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot split a dimension of size 4 into 3 parts}}
  %0 = hlogpu.reduce_scatter (%x) along 0 groups [[0, 1, 2]]
      : (tensor<4xf32>) -> tensor<1xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    hlogpu.return %a : tensor<f32>
  }
  return
}

// -----

func.func @all_reduce_result(%x: tensor<4xf32>) {
  // expected-error @+1 {{a result is 'tensor<2xf32>', but must be 'tensor<4xf32>'}}
  %0 = hlogpu.all_reduce (%x) groups [] : (tensor<4xf32>) -> tensor<2xf32> {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    hlogpu.return %a : tensor<f32>
  }
  return
}

// -----

func.func @all_reduce_mixed(%x: tensor<4xf32>, %y: tensor<4xf16>) {
  // expected-error @+1 {{element type of an input is 'f16', but must be 'f32'}}
  %0:2 = hlogpu.all_reduce (%x, %y) groups []
      : (tensor<4xf32>, tensor<4xf16>) -> (tensor<4xf32>, tensor<4xf16>) {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    hlogpu.return %a : tensor<f32>
  }
  return
}

// -----

func.func @all_to_all_global_ids(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot have 'global_ids'}}
  %0 = hlogpu.all_to_all (%x) along 0 groups [] channel 1 global_ids
      : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @permute_pair(%x: tensor<4xf32>) {
  // expected-error @+1 {{number of ids in a pair is 1, but must be 2}}
  %0 = hlogpu.collective_permute (%x) pairs [[0]] : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

module attributes {hlogpu.num_partitions = 3, hlogpu.replica_count = 2} {
  func.func @permute_source(%x: tensor<4xf32>) {
    // expected-error @+1 {{source is 2, but must be in [0, 1]}}
    %0 = hlogpu.collective_permute (%x) pairs [[2, 0]] : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}

// -----

module attributes {hlogpu.num_partitions = 3, hlogpu.replica_count = 2} {
  func.func @permute_target(%x: tensor<4xf32>) {
    // expected-error @+1 {{target is 3, but must be in [0, 2]}}
    %0 = hlogpu.collective_permute (%x) pairs [[0, 3]] channel 1
        : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
}

// -----

func.func @permute_two_targets(%x: tensor<4xf32>) {
  // expected-error @+1 {{sends from id 0 twice}}
  %0 = hlogpu.collective_permute (%x) pairs [[0, 1], [0, 2]]
      : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @permute_two_sources(%x: tensor<4xf32>) {
  // expected-error @+1 {{sends to id 1 twice}}
  %0 = hlogpu.collective_permute (%x) pairs [[0, 1], [2, 1]]
      : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @start_read_without_done(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{result 0 of a start must be read only by one 'hlogpu.done' in its block}}
  %0 = hlogpu.collective_permute start (%x) pairs [] : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @start_read_early(%x: tensor<4xf32>) {
  // expected-error @+1 {{result 0 of a start must be read only by one 'hlogpu.done' in its block}}
  %0 = hlogpu.collective_permute start (%x) pairs [] : (tensor<4xf32>) -> tensor<4xf32>
  %1 = hlogpu.negate %0 : tensor<4xf32>
  %2 = hlogpu.done %0 : tensor<4xf32>
  return
}

// -----

func.func @done_without_start(%x: tensor<4xf32>) {
  // expected-error @+1 {{must take all the results of one start, in order}}
  %0 = hlogpu.done %x : tensor<4xf32>
  return
}

// -----

func.func @done_out_of_order(%x: tensor<4xf32>) {
  %0:2 = hlogpu.collective_permute start (%x, %x) pairs []
      : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
  // expected-error @+1 {{must take all the results of one start, in order}}
  %1:2 = hlogpu.done %0#1, %0#0 : tensor<4xf32>, tensor<4xf32>
  return
}

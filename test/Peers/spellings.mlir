// XLA takes no keyword as a bare name, and no global ids without groups.
// RUN: %check xla --exact %s
module @replicated attributes {hlogpu.replica_count = 2} {
  func.func @main(%x: tensor<4xf32>) -> tensor<8xf32> {
    %y = hlogpu.all_gather (%x) along 0 groups [] channel 1 global_ids
        : (tensor<4xf32>) -> tensor<8xf32>
    return %y : tensor<8xf32>
  }
}

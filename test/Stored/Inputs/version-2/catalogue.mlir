module attributes {gpu.container_module, hlogpu.chip = "sm_80"} {
  gpu.module @kernel {
  }
  func.func @launch(%arg0: tensor<8xf32>) -> tensor<8xf32> {
    %0 = hlogpu.launch @kernel(%arg0) blocks 1 threads 32 arguments dense<0> : tensor<8xi8> pointers [0, 1] overwrites [0, 0] : (tensor<8xf32>) -> tensor<8xf32>
    return %0 : tensor<8xf32>
  }
  func.func @layouts(%arg0: tensor<2x3xf32>) -> tensor<6xf32> {
    %0 = hlogpu.custom_call "f"(%arg0) layouts [[0, 1], [0]] : (tensor<2x3xf32>) -> tensor<6xf32>
    return %0 : tensor<6xf32>
  }
  func.func @invariants(%arg0: tensor<1xi32>) -> tensor<1xi32> {
    %0 = hlogpu.constant dense_resource<step> : tensor<1xi32>
    %1 = hlogpu.while (%arg0, %0) trips 2 : tensor<1xi32>, tensor<1xi32> invariants 1 condition {
    ^bb0(%arg1: tensor<1xi32>, %arg2: tensor<1xi32>):
      %2 = hlogpu.constant dense<true> : tensor<i1>
      hlogpu.return %2 : tensor<i1>
    } body {
    ^bb0(%arg1: tensor<1xi32>, %arg2: tensor<1xi32>):
      %2 = hlogpu.add %arg1, %arg2 : tensor<1xi32>
      hlogpu.return %2 : tensor<1xi32>
    }
    return %1 : tensor<1xi32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      step: "0x0400000007000000"
    }
  }
#-}


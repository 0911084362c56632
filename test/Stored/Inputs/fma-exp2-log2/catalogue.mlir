module {
  func.func @fma_exp2_log2(%arg0: tensor<8xf32>, %arg1: tensor<8xf32>, %arg2: tensor<8xf32>) -> tensor<8xf32> {
    %0 = hlogpu.fma %arg0, %arg1, %arg2 : tensor<8xf32>
    %1 = hlogpu.exp2 %0 : tensor<8xf32>
    %2 = hlogpu.log2 %1 : tensor<8xf32>
    return %2 : tensor<8xf32>
  }
}


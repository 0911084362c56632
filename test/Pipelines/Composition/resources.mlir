// RUN: hlogpu-run %s --check --compare=exact | FileCheck %s
// RUN: hlogpu-translate --export-hlo %s | hlogpu-run - --check | FileCheck %s
// CHECK: f32[4] min -4 max 3 mean 0

// RUN: sed 's/00008040"/"/' %s | not hlogpu-opt 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: error: 'hlogpu.constant' op {{.*}}12{{.*}}16
// RUN: sed 's/dense_resource<mask>/dense_resource<__elided__>/' %s | not hlogpu-opt 2>&1 | FileCheck %s --check-prefix=ELIDED
// ELIDED: error: 'hlogpu.constant' op names the resource '__elided__', whose data is missing

func.func @main() -> tensor<4xf32> {
  %w = hlogpu.constant dense_resource<weights> : tensor<4xf32>
  %p = hlogpu.constant dense_resource<mask> : tensor<4xi1>
  %n = hlogpu.negate %w : tensor<4xf32>
  %y = hlogpu.select %p, %n, %w : tensor<4xf32>
  return %y : tensor<4xf32>
}
{-# dialect_resources: { builtin: {
  weights: "0x040000000000803F000000400000404000008040", mask: "0x0100000001000001"
} } #-}

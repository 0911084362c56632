// RUN: hlogpu-opt %s --hlogpu-unroll-rotations | FileCheck %s
// RUN: hlogpu-run %s --device host --check --compare=exact | FileCheck %s --check-prefix=PLAN
// RUN: hlogpu-opt %s --hlogpu-unroll-rotations=min-bytes=999999 | grep "trips 7"
// RUN: sed 's/trips 7//' %s | hlogpu-opt --hlogpu-unroll-rotations -o /dev/null \
// RUN:   --remarks-filter-missed=hlogpu-unroll-rotations 2>&1 | FileCheck %s --check-prefix=WHY
// WHY: the trip count is unknown

// One trip is left over, and comes first.
// CHECK:         hlogpu.subtract
// CHECK:         hlogpu.while {{.*}} trips 3
// CHECK:           hlogpu.subtract
// CHECK-NEXT:      hlogpu.optimization_barrier
// CHECK:           hlogpu.subtract
// CHECK-NOT:       hlogpu.subtract

// Two arrays take turns, with no third.
// PLAN: , 0 bytes of temporaries

!t = tensor<200x200xi32>
func.func @main(%x: !t, %y: !t) -> (!t, !t) {
  %r:2 = hlogpu.while (%x, %y) trips 7 : !t, !t condition {
  ^bb0(%previous: !t, %current: !t):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%previous: !t, %current: !t):
    %turned = hlogpu.reverse %current [0, 1] : !t
    %next = hlogpu.subtract %turned, %previous : !t
    hlogpu.return %current, %next : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}

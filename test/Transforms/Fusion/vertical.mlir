// RUN: hlogpu-opt %s --hlogpu-vertical-fusion --remarks-filter-missed='hlogpu.*' \
// RUN:   2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: hlogpu-opt %s --hlogpu-vertical-fusion=may-duplicate=false | FileCheck %s --check-prefix=ONCE
// RUN: hlogpu-opt %s --hlogpu-vertical-fusion=max-ops=2 | FileCheck %s --check-prefix=SMALL
// RUN: not hlogpu-opt %s --hlogpu-vertical-fusion=chip=sm_1 2>&1 | FileCheck %s --check-prefix=CHIP

// CHIP: error: unknown chip 'sm_1'

!small = tensor<8xf32>
!large = tensor<4096x4096xf32>
!line = tensor<4096xf32>

// CHECK-LABEL: @chain
// CHECK-NEXT: %[[Z:.*]] = hlogpu.fusion (%arg0, %arg1)
// CHECK-NEXT: ^bb0(%[[A:.*]]: tensor<8xf32>, %[[B:.*]]: tensor<8xf32>):
// CHECK-NEXT: %[[C:.*]] = hlogpu.multiply %[[A]], %[[B]]
// CHECK-NEXT: %[[D:.*]] = hlogpu.add %[[C]], %[[A]]
// CHECK-NEXT: hlogpu.return %[[D]]
// CHECK: return %[[Z]]
func.func @chain(%x: !small, %y: !small) -> !small {
  %dead = hlogpu.abs %x : !small
  %p = hlogpu.multiply %x, %y : !small
  %z = hlogpu.add %p, %x : !small
  return %z : !small
}

// SMALL-LABEL: @long_chain
// SMALL-COUNT-2: hlogpu.fusion
func.func @long_chain(%x: !small) -> !small {
  %0 = hlogpu.negate %x : !small
  %1 = hlogpu.abs %0 : !small
  %2 = hlogpu.negate %1 : !small
  %3 = hlogpu.floor %2 : !small
  return %3 : !small
}

// Fusions merge through a reshape. The last reshape needs no kernel.
// CHECK-LABEL: @fusions
// CHECK-NEXT: %[[Y:.*]] = hlogpu.fusion (%arg0)
// CHECK-NEXT: ^bb0
// CHECK-NEXT: hlogpu.negate
// CHECK-NEXT: hlogpu.reshape
// CHECK-NEXT: hlogpu.abs
// CHECK: hlogpu.reshape %[[Y]]
func.func @fusions(%x: !small) -> !small {
  %0 = hlogpu.fusion (%x) : (!small) -> !small {
  ^bb0(%a: !small):
    %b = hlogpu.negate %a : !small
    hlogpu.return %b : !small
  }
  %1 = hlogpu.reshape %0 : !small to tensor<2x4xf32>
  %2 = hlogpu.fusion (%1) : (tensor<2x4xf32>) -> tensor<2x4xf32> {
  ^bb0(%a: tensor<2x4xf32>):
    %b = hlogpu.abs %a : tensor<2x4xf32>
    hlogpu.return %b : tensor<2x4xf32>
  }
  %3 = hlogpu.reshape %2 : tensor<2x4xf32> to !small
  return %3 : !small
}

// CHECK-LABEL: @untouched
// CHECK-NEXT: hlogpu.fusion (%arg1, %arg0) {note}
// CHECK: %[[N:.*]] = hlogpu.negate
// CHECK-NEXT: hlogpu.fusion (%[[N]]) tiling
func.func @untouched(%x: !small, %y: !small) -> (!small, !small) {
  %0 = hlogpu.fusion (%y, %x) {note} : (!small, !small) -> !small {
  ^bb0(%b: !small, %a: !small):
    %c = hlogpu.subtract %a, %b : !small
    hlogpu.return %c : !small
  }
  %1 = hlogpu.negate %x : !small
  %2 = hlogpu.fusion (%1) tiling <loop, threads = 256, vector = 4> : (!small) -> !small {
  ^bb0(%a: !small):
    %b = hlogpu.abs %a : !small
    hlogpu.return %b : !small
  }
  return %0, %2 : !small, !small
}

// CHECK-LABEL: @cheap_and_shared
// CHECK-NEXT: hlogpu.fusion (%arg0)
// CHECK: hlogpu.negate
// CHECK: hlogpu.fusion (%arg0)
// CHECK: hlogpu.negate
// ONCE-LABEL: @cheap_and_shared
// ONCE-NOT: hlogpu.fusion
// ONCE: return
func.func @cheap_and_shared(%x: !large) -> (!large, !large) {
  %p = hlogpu.negate %x : !large
  %0 = hlogpu.abs %p : !large
  %1 = hlogpu.floor %p : !large
  return %0, %1 : !large, !large
}

// ONCE-LABEL: @expansions
// ONCE-NEXT: hlogpu.fusion (%arg0, %arg1)
// ONCE: hlogpu.fusion (%arg0, %arg1)
func.func @expansions(%v: !line, %h: tensor<4096x4096xf16>) -> (!large, !large) {
  %wide = hlogpu.broadcast %v [1] : !line to !large
  %single = hlogpu.convert %h : tensor<4096x4096xf16> to !large
  %0 = hlogpu.add %wide, %single : !large
  %1 = hlogpu.subtract %wide, %single : !large
  return %0, %1 : !large, !large
}

// Each copy would read four arrays in place of one.
// CHECK-LABEL: @many_inputs
// CHECK: %[[SUM:.*]] = hlogpu.fusion (%arg0, %arg1, %arg2, %arg3)
// CHECK: hlogpu.abs %[[SUM]]
// CHECK-NEXT: hlogpu.floor %[[SUM]]
func.func @many_inputs(%a: !large, %b: !large, %c: !large, %d: !large) -> (!large, !large) {
  %ab = hlogpu.add %a, %b : !large
  %cd = hlogpu.add %c, %d : !large
  // REMARK: :[[#@LINE+1]]:{{.*}}storing the result is faster than recomputing it
  %sum = hlogpu.add %ab, %cd : !large
  %0 = hlogpu.abs %sum : !large
  %1 = hlogpu.floor %sum : !large
  return %0, %1 : !large, !large
}

// The sum is stored anyway. Only the user that reads its inputs recomputes it.
// CHECK-LABEL: @some_users
// CHECK-NEXT: %[[SUM:.*]] = hlogpu.add %arg0, %arg1
// CHECK-NEXT: hlogpu.abs %[[SUM]]
// CHECK-NEXT: hlogpu.fusion (%arg0, %arg1) :
func.func @some_users(%x: !large, %y: !large) -> (!large, !large, !large) {
  %sum = hlogpu.add %x, %y : !large
  %0 = hlogpu.abs %sum : !large
  %1 = hlogpu.clamp %x, %sum, %y : !large
  return %sum, %0, %1 : !large, !large, !large
}

// A power for each of 16 million elements costs more than a launch for 4096.
// CHECK-LABEL: @dear_under_a_broadcast
// CHECK-NEXT: %[[POWER:.*]] = hlogpu.power
// CHECK-NEXT: hlogpu.fusion (%[[POWER]], %arg1)
func.func @dear_under_a_broadcast(%v: !line, %x: !large) -> !large {
  %p = hlogpu.power %v, %v : !line
  %wide = hlogpu.broadcast %p [1] : !line to !large
  %y = hlogpu.add %wide, %x : !large
  return %y : !large
}

// A reduction takes its producer and its epilogue, but is not broadcast.
// CHECK-LABEL: @reduction
// CHECK-NEXT: %[[ROOT:.*]] = hlogpu.fusion (%arg0, %arg1)
// CHECK: hlogpu.multiply
// CHECK-NEXT: hlogpu.reduce
// CHECK: hlogpu.sqrt
// CHECK: hlogpu.reduce (%arg0)
// CHECK: hlogpu.fusion
// CHECK-NOT: hlogpu.reduce
// CHECK: hlogpu.broadcast
func.func @reduction(%x: !large, %zero: tensor<f32>) -> (!line, !large) {
  %squares = hlogpu.multiply %x, %x : !large
  %total = hlogpu.reduce (%squares) init(%zero) over [1] : (!large, tensor<f32>) -> !line {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  %norm = hlogpu.sqrt %total : !line
  // REMARK: :[[#@LINE+1]]:{{.*}}not an epilogue
  %sums = hlogpu.reduce (%x) init(%zero) over [1] : (!large, tensor<f32>) -> !line {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  %wide = hlogpu.broadcast %sums [0] : !line to !large
  %y = hlogpu.divide %x, %wide : !large
  return %norm, %y : !line, !large
}

// An update takes what it writes, and a read of the same box, but not its target.
// CHECK-LABEL: @update
// CHECK-NEXT: %[[TARGET:.*]] = hlogpu.negate %arg0
// CHECK-NEXT: hlogpu.fusion (%[[TARGET]], %arg1)
// CHECK-NEXT: ^bb0
// CHECK-NEXT: hlogpu.dynamic_slice
// CHECK-NEXT: hlogpu.abs
// CHECK-NEXT: hlogpu.dynamic_update_slice
func.func @update(%x: !large, %i: tensor<i32>) -> !large {
  %target = hlogpu.negate %x : !large
  %old = hlogpu.dynamic_slice %target[%i, %i] sizes [8, 8]
      : (!large, tensor<i32>, tensor<i32>) -> tensor<8x8xf32>
  %new = hlogpu.abs %old : tensor<8x8xf32>
  %y = hlogpu.dynamic_update_slice %target, %new[%i, %i]
      : (!large, tensor<8x8xf32>, tensor<i32>, tensor<i32>) -> !large
  return %y : !large
}

// Other boxes are read first, and only their sum is stored.
// CHECK-LABEL: @update_from_elsewhere
// CHECK-NEXT: %[[SUM:.*]] = hlogpu.fusion (%arg0) : {{.*}} -> tensor<8x8xf32>
// CHECK: hlogpu.dynamic_update_slice %arg0, %[[SUM]]
func.func @update_from_elsewhere(%x: !large, %i: tensor<i32>) -> !large {
  %left = hlogpu.slice %x [0:8, 0:8] : !large to tensor<8x8xf32>
  %right = hlogpu.slice %x [0:8, 2:10] : !large to tensor<8x8xf32>
  // REMARK: :[[#@LINE+1]]:{{.*}}no longer work in place
  %sum = hlogpu.add %left, %right : tensor<8x8xf32>
  %y = hlogpu.dynamic_update_slice %x, %sum[%i, %i]
      : (!large, tensor<8x8xf32>, tensor<i32>, tensor<i32>) -> !large
  return %y : !large
}

// Writing all of a new array beats storing nearly all of it twice.
// CHECK-LABEL: @update_of_most
// CHECK-NEXT: hlogpu.fusion (%arg0, %arg1) : {{.*}} -> tensor<4096x4096xf32>
func.func @update_of_most(%x: !large, %i: tensor<i32>) -> !large {
  %most = hlogpu.slice %x [1:4096, 0:4096] : !large to tensor<4095x4096xf32>
  %y = hlogpu.dynamic_update_slice %x, %most[%i, %i]
      : (!large, tensor<4095x4096xf32>, tensor<i32>, tensor<i32>) -> !large
  return %y : !large
}

// CHECK-LABEL: @scatter
// CHECK-NEXT: %[[TARGET:.*]] = hlogpu.negate %arg0
// CHECK-NEXT: hlogpu.fusion (%arg2, %[[TARGET]], %arg1)
// CHECK: hlogpu.abs
// CHECK-NEXT: hlogpu.scatter
// CHECK: hlogpu.floor %{{[0-9]+}}
// CHECK-NEXT: {{^ *}}return
func.func @scatter(%x: !small, %at: tensor<3x1xi32>, %u: tensor<3xf32>) -> !small {
  %target = hlogpu.negate %x : !small
  %updates = hlogpu.abs %u : tensor<3xf32>
  // REMARK: :[[#@LINE+1]]:{{.*}}must produce all of its kernel's results
  %y = hlogpu.scatter (%target)[%at] (%updates) <collapsed = [0], indexed = [0], index_vector = 1>
      : (!small, tensor<3x1xi32>, tensor<3xf32>) -> !small {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  %z = hlogpu.floor %y : !small
  return %z : !small
}

// CHECK-LABEL: @barriers
// CHECK-NOT: hlogpu.fusion
// CHECK: return
func.func @barriers(%x: !small, %y: !small) -> (!small, !small) {
  // REMARK: :[[#@LINE+1]]:{{.*}}a control dependency waits
  %first = hlogpu.negate %x : !small
  %user = hlogpu.abs %first : !small
  %p = hlogpu.negate %y : !small
  %gated = hlogpu.after %p[%first : !small] : !small
  %q = hlogpu.abs %gated : !small
  %hidden = hlogpu.optimization_barrier (%q) : !small
  %z = hlogpu.floor %hidden : !small
  return %user, %z : !small, !small
}

// CHECK-LABEL: @loop
// CHECK: body {
// CHECK-NEXT: ^bb0
// CHECK-NEXT: hlogpu.fusion
func.func @loop(%x: !small) -> !small {
  %y = hlogpu.while (%x) trips 3 : !small condition {
  ^bb0(%a: !small):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%a: !small):
    %b = hlogpu.negate %a : !small
    %c = hlogpu.add %a, %b : !small
    hlogpu.return %c : !small
  }
  return %y : !small
}

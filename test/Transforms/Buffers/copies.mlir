// RUN: hlogpu-opt %s --split-input-file --hlogpu-assign-buffers > %t
// RUN: FileCheck %s --implicit-check-not=hlogpu.copy < %t
// A second run finds nothing to change.
// RUN: hlogpu-opt %t --split-input-file --hlogpu-assign-buffers | diff %t -

// CHECK-LABEL: @returned_twice
// CHECK-NEXT: %[[A:.*]] = hlogpu.negate {{.*}}<result 0>
// CHECK-NEXT: %[[B:.*]] = hlogpu.copy %[[A]] {{.*}}<result 1>
// CHECK-NEXT: return %[[A]], %[[B]]
func.func @returned_twice(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %a = hlogpu.negate %x : tensor<8xf32>
  return %a, %a : tensor<8xf32>, tensor<8xf32>
}

// -----

// Two copies are one launch, and a parameter that stays in place needs none.
// CHECK-LABEL: @parameter_and_constant
// CHECK: %[[R:.*]]:2 = hlogpu.pack {{.*}}<result 0>{{.*}}<result 1>
// CHECK-COUNT-2: hlogpu.copy
// CHECK: return %[[R]]#0, %[[R]]#1, %arg1
func.func @parameter_and_constant(%x: tensor<8xf32>, %y: tensor<8xf32> {hlogpu.alias = 2})
    -> (tensor<8xf32>, tensor<i32>, tensor<8xf32>) {
  %c = hlogpu.constant dense<3> : tensor<i32>
  return %x, %c, %y : tensor<8xf32>, tensor<i32>, tensor<8xf32>
}

// -----

// CHECK-LABEL: @rotate
// CHECK-NEXT: %[[SAVED:.*]] = hlogpu.copy %arg1 {{.*}}<arena 0>
// CHECK-NEXT: hlogpu.copy %arg2 {{.*}}<parameter 1>
// CHECK-NEXT: hlogpu.copy %arg0 {{.*}}<parameter 2>
// CHECK-NEXT: hlogpu.copy %[[SAVED]] {{.*}}<parameter 0>
func.func @rotate(%a: tensor<8xf32> {hlogpu.alias = 0}, %b: tensor<8xf32> {hlogpu.alias = 1},
                  %c: tensor<8xf32> {hlogpu.alias = 2}) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  return %b, %c, %a : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}

// -----

// CHECK-LABEL: @read_across
// CHECK-NEXT: reverse {{.*}}<arena 0>
// CHECK-NEXT: hlogpu.copy {{.*}}<parameter 0>
func.func @read_across(%x: tensor<8xf32> {hlogpu.alias = 0}) -> tensor<8xf32> {
  %a = hlogpu.reverse %x [0] : tensor<8xf32>
  return %a : tensor<8xf32>
}

// -----

// Only the last of two solves may consume %b.
// CHECK-LABEL: @required_operand_is_live
// CHECK-NEXT: %[[B:.*]] = hlogpu.negate {{.*}}<result 1>
// CHECK-NEXT: %[[COPY:.*]] = hlogpu.copy %[[B]] {{.*}}<result 0>
// CHECK-NEXT: triangular_solve plain %arg0, %[[COPY]] {{.*}}<result 0>
// CHECK-NEXT: triangular_solve plain %arg0, %[[B]] {{.*}}<result 1>
func.func @required_operand_is_live(%a: tensor<4x4xf32>) -> (tensor<4x4xf32>, tensor<4x4xf32>) {
  %b = hlogpu.negate %a : tensor<4x4xf32>
  %x = hlogpu.triangular_solve plain %a, %b left : tensor<4x4xf32>, tensor<4x4xf32>
  %y = hlogpu.triangular_solve plain %a, %b lower : tensor<4x4xf32>, tensor<4x4xf32>
  return %x, %y : tensor<4x4xf32>, tensor<4x4xf32>
}

// -----

// CHECK-LABEL: @required_operand_is_read_only
// CHECK-NEXT: hlogpu.copy %arg0 {{.*}}<result 0>
// CHECK-NEXT: potrf {{.*}}<result 0>
// CHECK-NEXT: %[[SOURCE:.*]] = hlogpu.copy %arg1 {{.*}}<arena 0>
// CHECK-NEXT: fft irfft %[[SOURCE]] {{.*}}<result 1>
func.func @required_operand_is_read_only(%a: tensor<4x4xf32>, %z: tensor<5xcomplex<f32>>)
    -> (tensor<4x4xf32>, tensor<8xf32>) {
  %l, %info = hlogpu.potrf %a lower : tensor<4x4xf32>
  %y = hlogpu.fft irfft %z [8] : tensor<5xcomplex<f32>> to tensor<8xf32>
  return %l, %y : tensor<4x4xf32>, tensor<8xf32>
}

// -----

// CHECK-LABEL: @aliased_operand_is_passed_twice
// CHECK-NEXT: %[[COPY:.*]] = hlogpu.copy %arg0 {{.*}}<result 0>
// CHECK-NEXT: "f"(%arg0, %[[COPY]]) {{.*}}<result 0>
func.func @aliased_operand_is_passed_twice(%x: tensor<8xf32> {hlogpu.donated}) -> tensor<8xf32> {
  %y = hlogpu.custom_call "f"(%x, %x) aliases [0, 1] : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

// The updates are the array that is updated, so one of the two must be a copy.
// CHECK-LABEL: @scatter_reads_its_target
// CHECK: %[[COPY:.*]] = hlogpu.copy %[[X:.*]] {{{.*}}<result 0>
// CHECK-NEXT: fusion (%[[X]], %arg1, %[[COPY]]) {{.*}}<result 0>
func.func @scatter_reads_its_target(%p: tensor<8xi32>, %at: tensor<8x1xi32>) -> tensor<8xi32> {
  %x = hlogpu.negate %p : tensor<8xi32>
  %y = hlogpu.fusion (%x, %at) : (tensor<8xi32>, tensor<8x1xi32>) -> tensor<8xi32> {
  ^bb0(%a: tensor<8xi32>, %i: tensor<8x1xi32>):
    %s = hlogpu.scatter (%a)[%i] (%a) <collapsed = [0], indexed = [0], index_vector = 1>
        : (tensor<8xi32>, tensor<8x1xi32>, tensor<8xi32>) -> tensor<8xi32> {
    ^bb0(%l: tensor<i32>, %r: tensor<i32>):
      %t = hlogpu.add %l, %r : tensor<i32>
      hlogpu.return %t : tensor<i32>
    }
    hlogpu.return %s : tensor<8xi32>
  }
  return %y : tensor<8xi32>
}

// -----

// An update that can also work out of place needs no launch to copy for it.
// CHECK-LABEL: @two_updates
// CHECK-NEXT: dynamic_update_slice {{.*}}<result 1>
// CHECK-NEXT: dynamic_update_slice {{.*}}<parameter 0>
func.func @two_updates(%x: tensor<8xf32> {hlogpu.alias = 0}, %u: tensor<2xf32>, %i: tensor<i32>)
    -> (tensor<8xf32>, tensor<8xf32>) {
  %a = hlogpu.dynamic_update_slice %x, %u[%i] : (tensor<8xf32>, tensor<2xf32>, tensor<i32>) -> tensor<8xf32>
  %b = hlogpu.dynamic_update_slice %x, %u[%i] : (tensor<8xf32>, tensor<2xf32>, tensor<i32>) -> tensor<8xf32>
  return %b, %a : tensor<8xf32>, tensor<8xf32>
}

// -----

// The state is updated in place, and what the loop only reads stays where it is.
// CHECK-LABEL: @loop_state
// CHECK-SAME: hlogpu.arena_bytes = 0
// CHECK-NEXT: while {{.*}}[#hlogpu.buffer<parameter 0>, #hlogpu.buffer<parameter 1>]
// CHECK: add {{.*}}<parameter 0>
func.func @loop_state(%x: tensor<8xf32> {hlogpu.alias = 0}, %w: tensor<8xf32>) -> tensor<8xf32> {
  %r:2 = hlogpu.while (%x, %w) trips 3 : tensor<8xf32>, tensor<8xf32> condition {
  ^bb0(%a: tensor<8xf32>, %b: tensor<8xf32>):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%a: tensor<8xf32>, %b: tensor<8xf32>):
    %s = hlogpu.add %a, %b : tensor<8xf32>
    hlogpu.return %s, %b : tensor<8xf32>, tensor<8xf32>
  }
  return %r#0 : tensor<8xf32>
}

// -----

// Two carries start as one value, and are swapped.
// CHECK-LABEL: @swapped_carries
// CHECK-NEXT: %[[X:.*]] = hlogpu.negate {{.*}}<result 1>
// CHECK-NEXT: %[[COPY:.*]] = hlogpu.copy %[[X]] {{.*}}<result 0>
// CHECK-NEXT: while (%[[COPY]], %[[X]])
// CHECK: body
// CHECK-NEXT: ^bb0(%[[A:.*]]: tensor<8xf32>, %[[B:.*]]: tensor<8xf32>)
// CHECK-NEXT: %[[SAVED:.*]] = hlogpu.copy %[[B]] {{.*}}<arena 0>
// CHECK-NEXT: hlogpu.copy %[[A]] {{.*}}<result 1>
// CHECK-NEXT: hlogpu.copy %[[SAVED]] {{.*}}<result 0>
func.func @swapped_carries(%p: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %x = hlogpu.negate %p : tensor<8xf32>
  %r:2 = hlogpu.while (%x, %x) trips 3 : tensor<8xf32>, tensor<8xf32> condition {
  ^bb0(%a: tensor<8xf32>, %b: tensor<8xf32>):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%a: tensor<8xf32>, %b: tensor<8xf32>):
    hlogpu.return %b, %a : tensor<8xf32>, tensor<8xf32>
  }
  return %r#0, %r#1 : tensor<8xf32>, tensor<8xf32>
}

// -----

// One branch updates the input in place, and the other has nothing to do.
// CHECK-LABEL: @branch_in_place
// CHECK-NEXT: conditional {{.*}}<parameter 1>
// CHECK: negate {{.*}}<parameter 1>
func.func @branch_in_place(%p: tensor<i1>, %x: tensor<8xf32> {hlogpu.alias = 0}) -> tensor<8xf32> {
  %y = hlogpu.conditional %p(%x) : (tensor<i1>, tensor<8xf32>) -> tensor<8xf32> {
  ^bb0(%a: tensor<8xf32>):
    %b = hlogpu.negate %a : tensor<8xf32>
    hlogpu.return %b : tensor<8xf32>
  }, {
  ^bb0(%a: tensor<8xf32>):
    hlogpu.return %a : tensor<8xf32>
  }
  return %y : tensor<8xf32>
}

// -----

// CHECK-LABEL: @branch_returns_read_only_input
// CHECK: negate {{.*}}<result 0>
// CHECK: hlogpu.copy {{.*}}<result 0>
func.func @branch_returns_read_only_input(%p: tensor<i1>, %x: tensor<8xf32>) -> tensor<8xf32> {
  %y = hlogpu.conditional %p(%x) : (tensor<i1>, tensor<8xf32>) -> tensor<8xf32> {
  ^bb0(%a: tensor<8xf32>):
    %b = hlogpu.negate %a : tensor<8xf32>
    hlogpu.return %b : tensor<8xf32>
  }, {
  ^bb0(%a: tensor<8xf32>):
    hlogpu.return %a : tensor<8xf32>
  }
  return %y : tensor<8xf32>
}

// -----

// An array without a value is made again, and not copied.
// CHECK-LABEL: @shared_room
// CHECK-NEXT: hlogpu.uninitialized {{.*}}<result
// CHECK-NEXT: hlogpu.uninitialized {{.*}}<result
// CHECK-NEXT: hlogpu.while
func.func @shared_room() -> (tensor<8xf32>, tensor<8xf32>) {
  %room = hlogpu.uninitialized : tensor<8xf32>
  %filled:2 = hlogpu.while (%room, %room) trips 1 : tensor<8xf32>, tensor<8xf32> condition {
  ^bb0(%a: tensor<8xf32>, %b: tensor<8xf32>):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%a: tensor<8xf32>, %b: tensor<8xf32>):
    %first = hlogpu.iota 0 : tensor<8xf32>
    %second = hlogpu.negate %first : tensor<8xf32>
    hlogpu.return %first, %second : tensor<8xf32>, tensor<8xf32>
  }
  return %filled#0, %filled#1 : tensor<8xf32>, tensor<8xf32>
}

// RUN: hlogpu-test-pass %s --hlogpu-drop-overwritten-fills | FileCheck %s

!i = tensor<i32>
!row = tensor<1x4xf32>
!all = tensor<5x4xf32>

// CHECK-LABEL: @forwards(
// CHECK-NOT: 7.0
// CHECK: %[[ROOM:[^ ]+]] = hlogpu.uninitialized
// CHECK-NEXT: hlogpu.while (%{{.*}}, %[[ROOM]],
func.func @forwards(%x: !row, %start: !i) -> !all {
  %first = hlogpu.constant dense<0> : !i
  %fill = hlogpu.constant dense<7.0> : !all
  %0:3 = hlogpu.while (%first, %fill, %x) trips 5 : !i, !all, !row condition {
  ^bb0(%i: !i, %all: !all, %row: !row):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%i: !i, %all: !all, %row: !row):
    %one = hlogpu.constant dense<1> : !i
    %next = hlogpu.add %i, %one : !i
    %1 = hlogpu.dynamic_update_slice %all, %row[%i, %one]
        : (!all, !row, !i, !i) -> !all
    hlogpu.return %next, %1, %row : !i, !all, !row
  }
  return %0#1 : !all
}

// CHECK-LABEL: @backwards(
// CHECK-NOT: 7.0
// CHECK: %[[ROOM:[^ ]+]] = hlogpu.uninitialized
// CHECK-NEXT: hlogpu.while (%{{.*}}, %[[ROOM]],
func.func @backwards(%x: !row, %start: !i) -> !all {
  %first = hlogpu.constant dense<0> : !i
  %fill = hlogpu.constant dense<7.0> : !all
  %0:3 = hlogpu.while (%first, %fill, %x) trips 5 : !i, !all, !row condition {
  ^bb0(%i: !i, %all: !all, %row: !row):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%i: !i, %all: !all, %row: !row):
    %one = hlogpu.constant dense<1> : !i
    %next = hlogpu.add %i, %one : !i
    %length = hlogpu.constant dense<5> : !i
    %at = hlogpu.subtract %length, %next : !i
    %1 = hlogpu.dynamic_update_slice %all, %row[%at, %one]
        : (!all, !row, !i, !i) -> !all
    hlogpu.return %next, %1, %row : !i, !all, !row
  }
  return %0#1 : !all
}

// Any initial value goes, and a start may be a reshape of the counter.

// CHECK-LABEL: @computed(
// CHECK-NOT: hlogpu.negate
// CHECK: %[[ROOM:[^ ]+]] = hlogpu.uninitialized
// CHECK-NEXT: hlogpu.while (%{{.*}}, %[[ROOM]],
func.func @computed(%x: !row, %old: !all) -> !all {
  %first = hlogpu.constant dense<0> : tensor<1xi32>
  %fill = hlogpu.negate %old : !all
  %0:3 = hlogpu.while (%first, %fill, %x) trips 5 : tensor<1xi32>, !all, !row condition {
  ^bb0(%i: tensor<1xi32>, %all: !all, %row: !row):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%i: tensor<1xi32>, %all: !all, %row: !row):
    %one = hlogpu.constant dense<1> : tensor<1xi32>
    %next = hlogpu.add %i, %one : tensor<1xi32>
    %at = hlogpu.reshape %i : tensor<1xi32> to !i
    %1 = hlogpu.dynamic_update_slice %all, %row[%at, %at]
        : (!all, !row, !i, !i) -> !all
    hlogpu.return %next, %1, %row : tensor<1xi32>, !all, !row
  }
  return %0#1 : !all
}

// CHECK-LABEL: @one_trip_short(
// CHECK-NOT: uninitialized
func.func @one_trip_short(%x: !row, %start: !i) -> !all {
  %first = hlogpu.constant dense<0> : !i
  %fill = hlogpu.constant dense<7.0> : !all
  %0:3 = hlogpu.while (%first, %fill, %x) trips 4 : !i, !all, !row condition {
  ^bb0(%i: !i, %all: !all, %row: !row):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%i: !i, %all: !all, %row: !row):
    %one = hlogpu.constant dense<1> : !i
    %next = hlogpu.add %i, %one : !i
    %1 = hlogpu.dynamic_update_slice %all, %row[%i, %one]
        : (!all, !row, !i, !i) -> !all
    hlogpu.return %next, %1, %row : !i, !all, !row
  }
  return %0#1 : !all
}

// CHECK-LABEL: @gaps(
// CHECK-NOT: uninitialized
func.func @gaps(%x: !row, %start: !i) -> !all {
  %first = hlogpu.constant dense<0> : !i
  %fill = hlogpu.constant dense<7.0> : !all
  %0:3 = hlogpu.while (%first, %fill, %x) trips 5 : !i, !all, !row condition {
  ^bb0(%i: !i, %all: !all, %row: !row):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%i: !i, %all: !all, %row: !row):
    %one = hlogpu.constant dense<1> : !i
    %next = hlogpu.add %i, %one : !i
    %at = hlogpu.add %i, %i : !i
    %1 = hlogpu.dynamic_update_slice %all, %row[%at, %one]
        : (!all, !row, !i, !i) -> !all
    hlogpu.return %next, %1, %row : !i, !all, !row
  }
  return %0#1 : !all
}

// CHECK-LABEL: @unknown_start(
// CHECK-NOT: uninitialized
func.func @unknown_start(%x: !row, %start: !i) -> !all {
  %fill = hlogpu.constant dense<7.0> : !all
  %0:3 = hlogpu.while (%start, %fill, %x) trips 5 : !i, !all, !row condition {
  ^bb0(%i: !i, %all: !all, %row: !row):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%i: !i, %all: !all, %row: !row):
    %one = hlogpu.constant dense<1> : !i
    %next = hlogpu.add %i, %one : !i
    %1 = hlogpu.dynamic_update_slice %all, %row[%i, %one]
        : (!all, !row, !i, !i) -> !all
    hlogpu.return %next, %1, %row : !i, !all, !row
  }
  return %0#1 : !all
}

// CHECK-LABEL: @read_by_the_body(
// CHECK-NOT: uninitialized
func.func @read_by_the_body(%x: !row, %start: !i) -> !all {
  %first = hlogpu.constant dense<0> : !i
  %fill = hlogpu.constant dense<7.0> : !all
  %0:3 = hlogpu.while (%first, %fill, %x) trips 5 : !i, !all, !row condition {
  ^bb0(%i: !i, %all: !all, %row: !row):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%i: !i, %all: !all, %row: !row):
    %one = hlogpu.constant dense<1> : !i
    %next = hlogpu.add %i, %one : !i
    %last = hlogpu.slice %all [4:5, 0:4] : !all to !row
    %1 = hlogpu.dynamic_update_slice %all, %last[%i, %one]
        : (!all, !row, !i, !i) -> !all
    hlogpu.return %next, %1, %row : !i, !all, !row
  }
  return %0#1 : !all
}

// RUN: hlogpu-opt %s --hlogpu-horizontal-fusion --remarks-filter-missed='hlogpu.*' \
// RUN:   2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: hlogpu-opt %s --hlogpu-horizontal-fusion=memory-slack=4000000 \
// RUN:   | FileCheck %s --check-prefix=ROOMY
// RUN: hlogpu-opt %s --hlogpu-horizontal-fusion='memory-slack=4000000 slack-fraction=0.01' \
// RUN:   | FileCheck %s
// RUN: hlogpu-opt %s --hlogpu-horizontal-fusion=slack-fraction=100 | FileCheck %s
// RUN: hlogpu-opt %s --hlogpu-horizontal-fusion --hlogpu-horizontal-fusion | FileCheck %s
// RUN: hlogpu-run %s --device host --check --compare=exact

!small = tensor<8xf32>
!large = tensor<1000000xf32>
!huge = tensor<100000000xf32>

// Different types, an update in place and a reduction share a launch.
// CHECK-LABEL: @main
// CHECK: :4 = hlogpu.pack
// CHECK-COUNT-4: hlogpu.fusion
func.func @main(%x: !small, %y: tensor<3xi32>, %cache: tensor<9xf16> {hlogpu.alias = 2 : i64},
                %new: tensor<2xf16>, %i: tensor<i32>, %rows: tensor<5x40xi32>)
    -> (!small, tensor<3xi32>, tensor<9xf16>, tensor<5xi32>) {
  %0 = hlogpu.negate %x : !small
  %1 = hlogpu.not %y : tensor<3xi32>
  %2 = hlogpu.dynamic_update_slice %cache, %new[%i]
      : (tensor<9xf16>, tensor<2xf16>, tensor<i32>) -> tensor<9xf16>
  %zero = hlogpu.constant dense<0> : tensor<i32>
  %3 = hlogpu.reduce (%rows) init(%zero) over [1] : (tensor<5x40xi32>, tensor<i32>) -> tensor<5xi32> {
  ^bb0(%l: tensor<i32>, %r: tensor<i32>):
    %s = hlogpu.add %l, %r : tensor<i32>
    hlogpu.return %s : tensor<i32>
  }
  return %0, %1, %2, %3 : !small, tensor<3xi32>, tensor<9xf16>, tensor<5xi32>
}

// The second producer moves up, and the first consumer down.
// CHECK-LABEL: @different_consumers
// CHECK-NEXT: %[[BEFORE:.*]]:2 = hlogpu.pack (%arg0, %arg1)
// CHECK: %[[F:.*]] = hlogpu.custom_call "f"(%[[BEFORE]]#0)
// CHECK-NEXT: hlogpu.reshape %[[BEFORE]]#1
// CHECK-NEXT: %[[G:.*]] = hlogpu.custom_call "g"
// CHECK-NEXT: hlogpu.pack (%[[F]], %[[G]])
func.func private @different_consumers(%x: !small, %y: !small) -> (!small, !small) {
  %0 = hlogpu.negate %x : !small
  %1 = hlogpu.custom_call "f"(%0) : (!small) -> !small
  %2 = hlogpu.abs %1 : !small
  %3 = hlogpu.negate %y : !small
  %4 = hlogpu.reshape %3 : !small to tensor<2x4xf32>
  %5 = hlogpu.custom_call "g"(%4) : (tensor<2x4xf32>) -> !small
  %6 = hlogpu.abs %5 : !small
  return %2, %6 : !small, !small
}

// CHECK-LABEL: @dependent
// CHECK-NOT: hlogpu.pack
// CHECK: return
func.func private @dependent(%x: !small, %y: !small) -> (tensor<2x4xf32>, !small) {
  // REMARK: :[[#@LINE+1]]:{{.*}}no other kernel is independent
  %0 = hlogpu.negate %x : !small
  %1 = hlogpu.reshape %0 : !small to tensor<2x4xf32>
  %2 = hlogpu.abs %1 : tensor<2x4xf32>
  %gated = hlogpu.after %y[%2 : tensor<2x4xf32>] : !small
  %3 = hlogpu.negate %gated : !small
  return %2, %3 : tensor<2x4xf32>, !small
}

// In one launch, both large temporaries would be live at once.
// CHECK-LABEL: @memory
// CHECK-NOT: hlogpu.pack
// CHECK: return
// ROOMY-LABEL: @memory
// ROOMY-NEXT: hlogpu.pack
func.func private @memory(%x: !large, %y: !large) -> (!small, !small) {
  %0 = hlogpu.negate %x : !large
  %1 = hlogpu.custom_call "f"(%0) : (!large) -> !small
  // REMARK: :[[#@LINE+1]]:{{.*}}peak of live memory would rise
  %2 = hlogpu.negate %y : !large
  %3 = hlogpu.custom_call "f"(%2) : (!large) -> !small
  return %1, %3 : !small, !small
}

// The second kernel overwrites what the first reads.
// CHECK-LABEL: @donated
// CHECK-NEXT: hlogpu.reverse
// CHECK-NEXT: hlogpu.negate
func.func private @donated(%x: !small {hlogpu.alias = 1 : i64}) -> (!small, !small) {
  %0 = hlogpu.reverse %x [0] : !small
  %1 = hlogpu.negate %x : !small
  return %0, %1 : !small, !small
}

// CHECK-LABEL: @updated
// CHECK-NOT: hlogpu.pack
// CHECK: return
func.func private @updated(%u: tensor<2xf32>, %i: tensor<i32>) -> (!small, !small) {
  %x = hlogpu.custom_call "make"() : () -> !small
  %0 = hlogpu.negate %x : !small
  %1 = hlogpu.dynamic_update_slice %x, %u[%i] : (!small, tensor<2xf32>, tensor<i32>) -> !small
  return %0, %1 : !small, !small
}

// A long kernel goes on hiding the exchange. A short one need not.
// CHECK-LABEL: @overlap
// CHECK-NEXT: :2 = hlogpu.pack (%arg0) :
// CHECK: hlogpu.all_gather start
// CHECK-NEXT: hlogpu.negate %arg1
// CHECK-NEXT: hlogpu.done
func.func private @overlap(%x: !small, %y: !huge) -> (!small, !huge, !small) {
  %0 = hlogpu.negate %x : !small
  %started = hlogpu.all_gather start (%0) along 0 groups [[0]] : (!small) -> !small
  // REMARK: :[[#@LINE+1]]:{{.*}}would move across a collective
  %1 = hlogpu.negate %y : !huge
  %2 = hlogpu.abs %x : !small
  %gathered = hlogpu.done %started : !small
  return %gathered, %1, %2 : !small, !huge, !small
}

// CHECK-LABEL: @scan
// CHECK-NOT: hlogpu.pack
// CHECK: return
func.func private @scan(%x: !small, %zero: tensor<f32>) -> (!small, !small) {
  %0 = hlogpu.negate %x : !small
  // REMARK: :[[#@LINE+1]]:{{.*}}needs a launch of its own
  %1 = hlogpu.scan (%x) init(%zero) along 0 : (!small, tensor<f32>) -> !small {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  return %0, %1 : !small, !small
}

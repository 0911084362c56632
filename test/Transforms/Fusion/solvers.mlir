// RUN: hlogpu-opt %s -split-input-file --hlogpu-fuse-solvers | FileCheck %s
// RUN: hlogpu-opt %s -split-input-file --hlogpu-fuse-solvers=only-needed \
// RUN:   | FileCheck %s --check-prefix=NEEDED
// RUN: hlogpu-opt %s -split-input-file --hlogpu-fuse-solvers -o /dev/null \
// RUN:   --remarks-filter=hlogpu-fuse-solvers 2>&1 | FileCheck %s --check-prefix=WHY

!a = tensor<99999x4x4xf32>
!b = tensor<99999x4x1xf32>

// The reversal stands among the kernel's ops and needs its result, so it moves.
// CHECK-LABEL: @chain(
// CHECK-NEXT: %[[KERNEL:.*]]:2 = hlogpu.fusion (%arg0, %arg1) tiling <solver, threads = 64, vector = 1>
// CHECK: hlogpu.exponential
// CHECK-NEXT: hlogpu.cholesky
// CHECK-NEXT: hlogpu.triangular_solve
// CHECK-NEXT: hlogpu.negate
// CHECK: hlogpu.reverse %[[KERNEL]]#0
// NEEDED-LABEL: @chain(
// NEEDED: hlogpu.fusion
// NEEDED-NEXT: ^bb0
// NEEDED-NEXT: hlogpu.cholesky
// NEEDED-NEXT: hlogpu.return
func.func @chain(%x: !a, %b: !b) -> (!a, !b) {
  %a = hlogpu.exponential %x : !a
  %l = hlogpu.cholesky %a lower : !a
  %mixed = hlogpu.reverse %l [0] : !a
  %y = hlogpu.triangular_solve plain %l, %b left lower : !a, !b
  %z = hlogpu.negate %y : !b
  return %mixed, %z : !a, !b
}

// -----

!a = tensor<500x4x4xf32>

// The second solver reads other problems' results, so it needs another launch.
// CHECK-LABEL: @across_problems(
// CHECK-COUNT-2: tiling <solver
func.func @across_problems(%a: !a) -> !a {
  %l = hlogpu.cholesky %a lower : !a
  %mixed = hlogpu.reverse %l [0] : !a
  %x = hlogpu.triangular_solve plain %l, %mixed left lower : !a, !a
  return %x : !a
}

// -----

// CHECK-LABEL: @sizes(
// CHECK-NEXT: tiling <solver, threads = {{[0-9]+}}, vector = 1, width = {{[0-9]+}}>
// CHECK: hlogpu.lu %arg1
// CHECK-NEXT: hlogpu.lu %arg2
// CHECK-NEXT: hlogpu.fusion
// CHECK: hlogpu.uninitialized : tensor<1x{{[0-9]+}}xi8>
// WHY: a library call is faster for so few matrices of this size
// WHY: a matrix does not fit in shared memory
func.func @sizes(%medium: tensor<500x40x40xf32>, %lone: tensor<100x100xf32>,
                 %large: tensor<500x300x300xf32>, %pivoted: tensor<300x300xf32>)
    -> (tensor<500x40xi32>, tensor<100xi32>, tensor<500x300xi32>, tensor<300xi32>) {
  %0:3 = hlogpu.lu %medium : tensor<500x40x40xf32>
  %1:3 = hlogpu.lu %lone : tensor<100x100xf32>
  %2:3 = hlogpu.lu %large : tensor<500x300x300xf32>
  %3:3 = hlogpu.qr %pivoted pivoting : tensor<300x300xf32>
  return %0#1, %1#1, %2#1, %3#2
      : tensor<500x40xi32>, tensor<100xi32>, tensor<500x300xi32>, tensor<300xi32>
}

// -----

// The library would take these one after another.
// CHECK-LABEL: @many_large(
// CHECK: hlogpu.eigh
// CHECK-NEXT: hlogpu.uninitialized : tensor<500x{{[0-9]+}}xi8>
func.func @many_large(%a: tensor<500x200x200xf32>) -> tensor<500x200xf32> {
  %0:2 = hlogpu.eigh %a : tensor<500x200x200xf32>
  return %0#1 : tensor<500x200xf32>
}

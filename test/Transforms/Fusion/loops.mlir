// RUN: hlogpu-opt %s --hlogpu-fuse-loops | FileCheck %s
// RUN: hlogpu-opt %s --hlogpu-fuse-loops --remarks-filter-missed=hlogpu-fuse-loops -o /dev/null \
// RUN:   2>&1 | FileCheck %s --check-prefix=WHY

// Later passes leave the kernels as they are.
// RUN: hlogpu-opt %s --hlogpu-fuse-loops --hlogpu-simplify --canonicalize --hlogpu-fuse \
// RUN:   | grep "tiling <recurrence" | count 5

// CHECK-LABEL: func @thread_for_each_element
// CHECK-NEXT:    hlogpu.fusion (%arg0) tiling <recurrence, threads = 128, vector = 1{{(, unroll = [0-9]+)?}}>
// CHECK:           hlogpu.while {{.*}} trips 100
func.func @thread_for_each_element(%x: tensor<3000x700xf32>) -> tensor<3000x700xf32> {
  %r = hlogpu.while (%x) trips 100 : tensor<3000x700xf32> condition {
  ^bb0(%h: tensor<3000x700xf32>):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%h: tensor<3000x700xf32>):
    %new = hlogpu.tanh %h : tensor<3000x700xf32>
    hlogpu.return %new : tensor<3000x700xf32>
  }
  return %r : tensor<3000x700xf32>
}

// CHECK-LABEL: func @block_for_each_row
// CHECK-NEXT:    tiling <recurrence, threads = [[N:[0-9]+]], vector = 1, width = [[N]]>
func.func @block_for_each_row(%x: tensor<3000x700xf32>) -> tensor<3000x700xf32> {
  %r = hlogpu.while (%x) trips 100 : tensor<3000x700xf32> condition {
  ^bb0(%h: tensor<3000x700xf32>):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%h: tensor<3000x700xf32>):
    %turned = hlogpu.reverse %h [1] : tensor<3000x700xf32>
    %new = hlogpu.add %h, %turned : tensor<3000x700xf32>
    hlogpu.return %new : tensor<3000x700xf32>
  }
  return %r : tensor<3000x700xf32>
}

// CHECK-LABEL: func @constant
// CHECK-NEXT:    %[[C:.*]] = hlogpu.constant dense<[1, 2, 3]>
// CHECK-NEXT:    hlogpu.fusion (%arg0, %[[C]]) tiling <recurrence
func.func @constant(%x: tensor<3xi32>) -> tensor<3xi32> {
  %r = hlogpu.while (%x) trips 100 : tensor<3xi32> condition {
  ^bb0(%h: tensor<3xi32>):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%h: tensor<3xi32>):
    %c = hlogpu.constant dense<[1, 2, 3]> : tensor<3xi32>
    %new = hlogpu.multiply %h, %c : tensor<3xi32>
    hlogpu.return %new : tensor<3xi32>
  }
  return %r : tensor<3xi32>
}

// A loop under `vmap` keeps each element that is done, so none waits for another.
// CHECK-LABEL: func @condition_on_each_element
// CHECK-NEXT:    tiling <recurrence, threads = 128, vector = 1>
func.func @condition_on_each_element(%x: tensor<100000xi32>) -> tensor<100000xi32> {
  %r = hlogpu.while (%x) : tensor<100000xi32> condition {
  ^bb0(%h: tensor<100000xi32>):
    %one = hlogpu.constant dense<1> : tensor<100000xi32>
    %large = hlogpu.compare gt %h, %one : tensor<100000xi32>
    %false = hlogpu.constant dense<false> : tensor<i1>
    %any = hlogpu.reduce (%large) init(%false) over [0] : (tensor<100000xi1>, tensor<i1>) -> tensor<i1> {
    ^bb0(%p: tensor<i1>, %q: tensor<i1>):
      %c = hlogpu.or %p, %q : tensor<i1>
      hlogpu.return %c : tensor<i1>
    }
    hlogpu.return %any : tensor<i1>
  } body {
  ^bb0(%h: tensor<100000xi32>):
    %one = hlogpu.constant dense<1> : tensor<100000xi32>
    %large = hlogpu.compare gt %h, %one : tensor<100000xi32>
    %half = hlogpu.shift_right_logical %h, %one : tensor<100000xi32>
    %new = hlogpu.select %large, %half, %h : tensor<100000xi32>
    hlogpu.return %new : tensor<100000xi32>
  }
  return %r : tensor<100000xi32>
}

// CHECK-LABEL: func @too_large
// CHECK-NEXT:    hlogpu.while
// WHY: Reason="an independent slice of the loop's state is too large for its threads"
func.func @too_large(%x: tensor<3000x700xf32>) -> tensor<3000x700xf32> {
  %r = hlogpu.while (%x) trips 100 : tensor<3000x700xf32> condition {
  ^bb0(%h: tensor<3000x700xf32>):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%h: tensor<3000x700xf32>):
    %turned = hlogpu.reverse %h [0, 1] : tensor<3000x700xf32>
    %new = hlogpu.add %h, %turned : tensor<3000x700xf32>
    hlogpu.return %new : tensor<3000x700xf32>
  }
  return %r : tensor<3000x700xf32>
}

// CHECK-LABEL: func @large_product
// CHECK-NEXT:    hlogpu.while
// WHY: Reason="launching kernels in each iteration is faster than one persistent kernel"
func.func @large_product(%x: tensor<64x2048xf16>) -> tensor<64x2048xf16> {
  %r = hlogpu.while (%x) trips 100 : tensor<64x2048xf16> condition {
  ^bb0(%h: tensor<64x2048xf16>):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%h: tensor<64x2048xf16>):
    %w = hlogpu.iota 0 : tensor<2048x2048xf16>
    %new = hlogpu.dot %h, %w <lhs_contracting = [1], rhs_contracting = [0]>
        : (tensor<64x2048xf16>, tensor<2048x2048xf16>) -> tensor<64x2048xf16>
    hlogpu.return %new : tensor<64x2048xf16>
  }
  return %r : tensor<64x2048xf16>
}

// CHECK-LABEL: func @inner_loop_only
// CHECK-NEXT:    hlogpu.while {{.*}} trips 100
// CHECK:           tiling <recurrence
// CHECK:             hlogpu.while {{.*}} trips 9
// WHY: Reason="an op in the loop needs its own launch or library call"
func.func @inner_loop_only(%x: tensor<8xf32>) -> tensor<8xf32> {
  %r = hlogpu.while (%x) trips 100 : tensor<8xf32> condition {
  ^bb0(%h: tensor<8xf32>):
    %true = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %true : tensor<i1>
  } body {
  ^bb0(%h: tensor<8xf32>):
    %kept = hlogpu.optimization_barrier (%h) : tensor<8xf32>
    %new = hlogpu.while (%kept) trips 9 : tensor<8xf32> condition {
    ^bb0(%g: tensor<8xf32>):
      %true = hlogpu.constant dense<true> : tensor<i1>
      hlogpu.return %true : tensor<i1>
    } body {
    ^bb0(%g: tensor<8xf32>):
      %t = hlogpu.tanh %g : tensor<8xf32>
      hlogpu.return %t : tensor<8xf32>
    }
    hlogpu.return %new : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}

// RUN: hlogpu-opt %s --hlogpu-stitch --remarks-filter-missed='hlogpu.*' \
// RUN:   2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: hlogpu-run %s --device host --check --compare

!rows = tensor<64x64xf32>
!line = tensor<64xf32>

// Two reductions in a chain, a result for each row, and column sums.
// CHECK-LABEL: @main
// CHECK-NEXT: :3 = hlogpu.fusion (%arg0) :
// CHECK-NOT: hlogpu.fusion
// CHECK: {{^ *}}return
func.func @main(%x: !rows) -> (!line, !rows, tensor<4x64xf32>) {
  %zero = hlogpu.constant dense<0.0> : tensor<f32>
  %sums = hlogpu.reduce (%x) init(%zero) over [1] : (!rows, tensor<f32>) -> !line {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  %wide = hlogpu.broadcast %sums [0] : !line to !rows
  %centred = hlogpu.subtract %x, %wide : !rows
  %squares = hlogpu.multiply %centred, %centred : !rows
  %moments = hlogpu.reduce (%squares) init(%zero) over [1] : (!rows, tensor<f32>) -> !line {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  %scale = hlogpu.rsqrt %moments : !line
  %scales = hlogpu.broadcast %scale [0] : !line to !rows
  %y = hlogpu.multiply %centred, %scales : !rows
  %columns = hlogpu.reduce_window (%y) init(%zero) <sizes = [16, 1], strides = [16, 1]>
      : (!rows, tensor<f32>) -> tensor<4x64xf32> {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  return %sums, %y, %columns : !line, !rows, tensor<4x64xf32>
}

// Each element needs the sum of another row.
// CHECK-LABEL: @across_rows
// CHECK-NOT: hlogpu.fusion
// CHECK: {{^ *}}return
func.func private @across_rows(%x: !rows, %zero: tensor<f32>) -> !rows {
  %sums = hlogpu.reduce (%x) init(%zero) over [1] : (!rows, tensor<f32>) -> !line {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  // REMARK: :[[#@LINE+1]]:{{.*}}needed by threads that do not compute it
  %wide = hlogpu.broadcast %sums [1] : !line to !rows
  return %wide : !rows
}

// CHECK-LABEL: @columns
// CHECK-NOT: hlogpu.fusion
// CHECK: {{^ *}}return
func.func private @columns(%x: !rows, %zero: tensor<f32>) -> !rows {
  %sums = hlogpu.reduce (%x) init(%zero) over [0] : (!rows, tensor<f32>) -> !line {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  %wide = hlogpu.broadcast %sums [1] : !line to !rows
  return %wide : !rows
}

// One block would have to write all 4 million elements.
// CHECK-LABEL: @one_long_row
// CHECK-NOT: hlogpu.fusion
// CHECK: {{^ *}}return
func.func private @one_long_row(%x: tensor<4000000xf32>, %zero: tensor<f32>) -> tensor<4000000xf32> {
  %sum = hlogpu.reduce (%x) init(%zero) over [0]
      : (tensor<4000000xf32>, tensor<f32>) -> tensor<f32> {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  // REMARK: :[[#@LINE+1]]:{{.*}}no faster than the two
  %wide = hlogpu.broadcast %sum [] : tensor<f32> to tensor<4000000xf32>
  return %wide : tensor<4000000xf32>
}

// The two small sums are siblings, but the rows need one and give the other.
// Merging those first would keep the rows' two kernels apart.
// CHECK-LABEL: @traffic_first
// CHECK: %[[ROWS:.*]]:2 = hlogpu.fusion (%arg0, %arg2
// CHECK: hlogpu.divide
// CHECK: hlogpu.fusion (%[[ROWS]]#0
func.func private @traffic_first(%x: tensor<4096x512xf32>, %mask: tensor<4096xf32>, %zero: tensor<f32>)
    -> (tensor<f32>, tensor<4096x512xf32>) {
  %count = hlogpu.reduce (%mask) init(%zero) over [0]
      : (tensor<4096xf32>, tensor<f32>) -> tensor<f32> {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  %sums = hlogpu.reduce (%x) init(%zero) over [1]
      : (tensor<4096x512xf32>, tensor<f32>) -> tensor<4096xf32> {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  %loss = hlogpu.fusion (%sums, %mask, %zero)
      : (tensor<4096xf32>, tensor<4096xf32>, tensor<f32>) -> tensor<f32> {
  ^bb0(%a: tensor<4096xf32>, %b: tensor<4096xf32>, %z: tensor<f32>):
    %kept = hlogpu.multiply %a, %b : tensor<4096xf32>
    %total = hlogpu.reduce (%kept) init(%z) over [0]
        : (tensor<4096xf32>, tensor<f32>) -> tensor<f32> {
    ^bb0(%l: tensor<f32>, %r: tensor<f32>):
      %s = hlogpu.add %l, %r : tensor<f32>
      hlogpu.return %s : tensor<f32>
    }
    hlogpu.return %total : tensor<f32>
  }
  %y = hlogpu.fusion (%sums, %count) : (tensor<4096xf32>, tensor<f32>) -> tensor<4096x512xf32> {
  ^bb0(%a: tensor<4096xf32>, %b: tensor<f32>):
    %rows = hlogpu.broadcast %a [0] : tensor<4096xf32> to tensor<4096x512xf32>
    %all = hlogpu.broadcast %b [] : tensor<f32> to tensor<4096x512xf32>
    %c = hlogpu.divide %rows, %all : tensor<4096x512xf32>
    hlogpu.return %c : tensor<4096x512xf32>
  }
  return %loss, %y : tensor<f32>, tensor<4096x512xf32>
}

// Nine kernels wait for the sum, and should not wait for each other too.
// CHECK-LABEL: @popular_scalar
// CHECK-NEXT: hlogpu.reduce
func.func private @popular_scalar(%x: tensor<8xf32>, %zero: tensor<f32>) -> tensor<8xf32> {
  %sum = hlogpu.reduce (%x) init(%zero) over [0] : (tensor<8xf32>, tensor<f32>) -> tensor<f32> {
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = hlogpu.add %l, %r : tensor<f32>
    hlogpu.return %s : tensor<f32>
  }
  // REMARK: :[[#@LINE+1]]:{{.*}}a scalar with a high fan-out
  %y = hlogpu.pad %x, %sum low [1] high [-1] interior [0]
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  hlogpu.custom_call "use"(%sum) side_effect : (tensor<f32>) -> ()
  hlogpu.custom_call "use"(%sum) side_effect : (tensor<f32>) -> ()
  hlogpu.custom_call "use"(%sum) side_effect : (tensor<f32>) -> ()
  hlogpu.custom_call "use"(%sum) side_effect : (tensor<f32>) -> ()
  hlogpu.custom_call "use"(%sum) side_effect : (tensor<f32>) -> ()
  hlogpu.custom_call "use"(%sum) side_effect : (tensor<f32>) -> ()
  hlogpu.custom_call "use"(%sum) side_effect : (tensor<f32>) -> ()
  hlogpu.custom_call "use"(%sum) side_effect : (tensor<f32>) -> ()
  return %y : tensor<8xf32>
}

// An entry that branches to another block is no program.
// RUN: not hlogpu-compile %s -o %t.hlogpu 2>&1 | FileCheck %s
// RUN: not hlogpu-run %s --device interpreter 2>&1 | FileCheck %s
// RUN: hlogpu-reduce %s -- hlogpu-run --device interpreter | FileCheck %s --check-prefix=REDUCED

// CHECK: entry.mlir:[[@LINE+2]]:1: error: the entry's first block must end with 'func.return'
// REDUCED: cf.br
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  cf.br ^rest
^rest:
  %y = hlogpu.negate %x : tensor<f32>
  return %y : tensor<f32>
}

// RUN: %stock-opt %s --loop-invariant-code-motion -o %t.moved
// RUN: FileCheck %s --check-prefix=MOVED < %t.moved
// RUN: %stock-opt %s --remove-dead-values | FileCheck %s --check-prefix=DEAD --implicit-check-not=poison --implicit-check-not=hlogpu.abs

// A loop with invariants means the same to every consumer.
// RUN: hlogpu-run %s --device interpreter --output-dir %t.want
// RUN: hlogpu-run %t.moved --device interpreter --output-dir %t.got && diff -r %t.want %t.got
// RUN: %stock-opt %s --sccp | hlogpu-run - --device interpreter --output-dir %t.got && diff -r %t.want %t.got
// RUN: hlogpu-run %t.moved --pipeline= --check --output-dir %t.got && diff -r %t.want %t.got
// RUN: hlogpu-translate --export-hlo %t.moved | hlogpu-run - --check --output-dir %t.got && diff -r %t.want %t.got
// RUN: hlogpu-opt %t.moved --convert-hlogpu-to-linalg | FileCheck %s --check-prefix=LINALG
// LINALG: scf.for

// MOVED:      hlogpu.multiply %arg1, %arg1
// MOVED:      hlogpu.while {{.*}} invariants 2 condition
// MOVED-NOT:  hlogpu.multiply
// DEAD:       hlogpu.while (%arg0, %arg1, %{{[0-9]+}}) trips 3
func.func @main(%x: tensor<8xi32>, %w: tensor<8xi32>) -> tensor<8xi32> {
  %five = hlogpu.constant dense<5> : tensor<8xi32>
  %r:4 = hlogpu.while (%x, %w, %x, %five) trips 3
      : tensor<8xi32>, tensor<8xi32>, tensor<8xi32>, tensor<8xi32> condition {
  ^bb0(%s: tensor<8xi32>, %v: tensor<8xi32>, %unread: tensor<8xi32>, %k: tensor<8xi32>):
    %more = hlogpu.constant dense<true> : tensor<i1>
    hlogpu.return %more : tensor<i1>
  } body {
  ^bb0(%s: tensor<8xi32>, %v: tensor<8xi32>, %unread: tensor<8xi32>, %k: tensor<8xi32>):
    %square = hlogpu.multiply %v, %v : tensor<8xi32>
    %minus = hlogpu.negate %k : tensor<8xi32>
    %sum = hlogpu.add %s, %square : tensor<8xi32>
    %next = hlogpu.xor %sum, %minus : tensor<8xi32>
    %size = hlogpu.abs %unread : tensor<8xi32>
    hlogpu.return %next, %v, %size, %k : tensor<8xi32>, tensor<8xi32>, tensor<8xi32>, tensor<8xi32>
  }
  return %r#0 : tensor<8xi32>
}

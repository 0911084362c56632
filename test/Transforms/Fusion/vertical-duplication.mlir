// RUN: hlogpu-opt %s --hlogpu-vertical-fusion --remarks-filter-missed='hlogpu.*' \
// RUN:   2> %t.remarks | FileCheck %s --check-prefix=SOURCES
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: hlogpu-opt %s --hlogpu-vertical-fusion=exact | FileCheck %s --check-prefix=ALL
// RUN: hlogpu-opt %s --hlogpu-vertical-fusion=max-duplication=16 | FileCheck %s --check-prefix=ALL
// RUN: hlogpu-opt %s --hlogpu-vertical-fusion='exact max-duplication=4' \
// RUN:   | FileCheck %s --check-prefix=SOURCES
// RUN: hlogpu-run %s --device host --check --compare=exact

// The negation is needed at 16 indices by their sources, and at 5 in fact.

// SOURCES: %[[NEGATED:.*]] = hlogpu.negate %arg0
// SOURCES-NEXT: hlogpu.fusion (%[[NEGATED]])
// SOURCES-COUNT-4: hlogpu.add
// SOURCES-NOT: hlogpu.fusion

// ALL: hlogpu.fusion (%arg0)
// ALL: hlogpu.negate
// ALL-COUNT-4: hlogpu.add
// ALL-NOT: hlogpu.fusion

func.func @main(%x: tensor<20xf32>) -> tensor<16xf32> {
  // REMARK: :[[#@LINE+1]]:{{.*}}an op would exceed the duplication limit
  %producer = hlogpu.negate %x : tensor<20xf32>
  %low1 = hlogpu.slice %producer [0:19] : tensor<20xf32> to tensor<19xf32>
  %high1 = hlogpu.slice %producer [1:20] : tensor<20xf32> to tensor<19xf32>
  %level1 = hlogpu.add %low1, %high1 : tensor<19xf32>
  %low2 = hlogpu.slice %level1 [0:18] : tensor<19xf32> to tensor<18xf32>
  %high2 = hlogpu.slice %level1 [1:19] : tensor<19xf32> to tensor<18xf32>
  %level2 = hlogpu.add %low2, %high2 : tensor<18xf32>
  %low3 = hlogpu.slice %level2 [0:17] : tensor<18xf32> to tensor<17xf32>
  %high3 = hlogpu.slice %level2 [1:18] : tensor<18xf32> to tensor<17xf32>
  %level3 = hlogpu.add %low3, %high3 : tensor<17xf32>
  %low4 = hlogpu.slice %level3 [0:16] : tensor<17xf32> to tensor<16xf32>
  %high4 = hlogpu.slice %level3 [1:17] : tensor<17xf32> to tensor<16xf32>
  %level4 = hlogpu.add %low4, %high4 : tensor<16xf32>
  return %level4 : tensor<16xf32>
}

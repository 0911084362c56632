// RUN: hlogpu-opt %s --hlogpu-optimize=memory-limit=1G --hlogpu-schedule=memory-limit=1.5KB \
// RUN:   --hlogpu-rematerialize=memory-limit=2MiB --dump-pass-pipeline 2>&1 | FileCheck %s
// CHECK: memory-limit=1073741824
// CHECK: memory-limit=1500
// CHECK: memory-limit=2097152

// RUN: not hlogpu-opt %s --hlogpu-optimize=memory-limit=1Q 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: '1Q' is not a size

func.func @main() {
  return
}

// Each fault of the CUDA Toolkit is an error at the kernel, and leaves no
// temporary file behind.

// RUN: rm -rf %t && mkdir -p %t/cuda/bin %t/cuda/nvvm/libdevice %t/tmp
// RUN: split-file --leading-lines %s %t
// DEFINE: %{fails} = env TMPDIR=%t/tmp not hlogpu-opt --hlogpu-kernels-to-nvvm \
// DEFINE:   --hlogpu-kernels-to-binary=toolkit=%t/cuda
// DEFINE: %{check} = FileCheck %s --check-prefix

// RUN: %{fails} %t/sine.mlir 2>&1 | %{check}=NO-LIBDEVICE
// NO-LIBDEVICE: sine.mlir:{{[0-9]+}}:1: error: cannot compile kernel 'sine': cannot find the CUDA Toolkit's nvvm/libdevice/libdevice.10.bc in {{.*}}/cuda; install

// RUN: echo garbage > %t/cuda/nvvm/libdevice/libdevice.10.bc
// RUN: %{fails} %t/sine.mlir 2>&1 | %{check}=BAD-LIBDEVICE
// BAD-LIBDEVICE: error: cannot compile kernel 'sine': '{{.*}}libdevice.10.bc':

// RUN: llvm-as /dev/null -o %t/cuda/nvvm/libdevice/libdevice.10.bc
// RUN: %{fails} %t/sine.mlir 2>&1 | %{check}=OLD-LIBDEVICE
// OLD-LIBDEVICE: error: {{.*}}libdevice.10.bc lacks __nv_sinf

// RUN: %{fails} %t/idle.mlir 2>&1 | %{check}=MISSING
// MISSING: error: cannot compile kernel 'idle': cannot find the CUDA Toolkit's bin/ptxas

// RUN: echo '#!/bin/sh' > %t/cuda/bin/ptxas
// RUN: %{fails} %t/idle.mlir 2>&1 | %{check}=DENIED
// DENIED: error: {{.*}}cannot run {{.*}}ptxas to its end: {{.*}}

// RUN: chmod +x %t/cuda/bin/ptxas
// RUN: %{fails} %t/idle.mlir 2>&1 | %{check}=SILENT
// SILENT: error: {{.*}}ptxas wrote no cubin

// RUN: printf '#!/bin/sh\necho Unsupported .version >&2; exit 3' > %t/cuda/bin/ptxas
// RUN: %{fails} %t/idle.mlir 2>&1 | %{check}=REFUSES
// REFUSES: error: {{.*}}ptxas failed with status 3: Unsupported .version

// RUN: printf '#!/bin/sh\nkill -KILL $$' > %t/cuda/bin/ptxas
// RUN: %{fails} %t/idle.mlir 2>&1 | %{check}=KILLED
// KILLED: error: {{.*}}cannot run {{.*}}ptxas to its end: Killed

// A `ptxas` that spills is asked again, with leave to use more registers.
// RUN: grep . %t/spills.sh > %t/cuda/bin/ptxas
// RUN: %{fails} %t/bounded.mlir 2>&1 | %{check}=SPILLS
// SPILLS: error: {{.*}}ptxas failed with status 4: .minnctapersm 1

// Counts in other words are not taken for 0.
// RUN: sed 's/spill loads/reloaded/' %t/spills.sh | grep . > %t/cuda/bin/ptxas
// RUN: %{fails} %t/idle.mlir 2>&1 | %{check}=REWORDED
// REWORDED: error: {{.*}}cannot find the counts of registers and spills

// RUN: sed 's/60s/9s/' %t/spills.sh | grep . > %t/cuda/bin/ptxas
// RUN: %{fails} %t/idle.mlir 2>&1 | %{check}=SILENT

// RUN: rmdir %t/tmp

//--- idle.mlir
gpu.module @idle {
  gpu.func @idle() kernel {
    gpu.return
  }
}

//--- bounded.mlir
gpu.module @bounded {
  gpu.func @bounded() kernel attributes {known_block_size = array<i32: 256, 1, 1>} {
    gpu.return
  }
}

//--- spills.sh
#!/bin/sh
grep minnctapersm "$4" && exit 4
echo "Used 8 registers, 8 bytes spill stores, 8 bytes spill loads"
printf '\177ELF%60s' | tr ' ' '\000' > "$6"

//--- sine.mlir
gpu.module @sine {
  gpu.func @sine(%out: !llvm.ptr<1>, %x: f32) kernel {
    %y = math.sin %x : f32
    llvm.store %y, %out : f32, !llvm.ptr<1>
    gpu.return
  }
}

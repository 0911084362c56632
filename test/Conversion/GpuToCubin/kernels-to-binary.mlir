// DEFINE: %{compile} = hlogpu-opt %s --hlogpu-kernels-to-nvvm --hlogpu-kernels-to-binary
// RUN: %{compile} | FileCheck %s --check-prefix=CUBIN
// RUN: %{compile}="format=bitcode toolkit=%t.missing" | FileCheck %s --check-prefix=BITCODE
// RUN: %{compile}="format=isa" | FileCheck %s --check-prefix=STRICT \
// RUN:   --implicit-check-not=.ftz --implicit-check-not=.local
// RUN: %{compile}="format=isa fast-math" | FileCheck %s --check-prefix=FAST

// CUBIN: gpu.binary @scale [#gpu.object<#nvvm.target<chip = "sm_90", features = "+ptx81">,
// CUBIN-SAME: properties = {registers = {{[1-9][0-9]*}} : i64, shared_bytes = 128 : i64, spill_bytes = 0 : i64}
// CUBIN-SAME: bin = "\7FELF
// CUBIN-SAME: assembly = "{{.*}}.entry scale(

// BITCODE: gpu.binary @scale [#gpu.object<#nvvm.target<{{[^>]*}}>, offload = "BC\C0\DE

// The table is indexed where it is, and every op rounds.
// STRICT: .param .align 4 .b8 scale_param_1[32000]
// STRICT-SAME: .maxntid 32
// STRICT-SAME: mul.rn.f32
// STRICT-SAME: add.rn.f32
// STRICT-SAME: div.rn.f32
// STRICT-SAME: sqrt.rn.f32

// FAST: fma.rn.f32
gpu.module @scale {
  llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<32 x f32>
  gpu.func @scale(%out: !llvm.ptr<1>,
                  %table: !llvm.ptr {llvm.byval = !llvm.array<8000 x f32>}) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %id = gpu.thread_id x
    %i = arith.index_cast %id : index to i32
    %entry = llvm.getelementptr %table[%i] : (!llvm.ptr, i32) -> !llvm.ptr, f32
    %x = llvm.load %entry : !llvm.ptr -> f32
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    %slot = llvm.getelementptr %tile[%i] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, f32
    llvm.store %x, %slot : f32, !llvm.ptr<3>
    gpu.barrier
    %y = llvm.load %tile : !llvm.ptr<3> -> f32
    %product = arith.mulf %x, %y : f32
    %sum = arith.addf %product, %x : f32
    %quotient = arith.divf %sum, %y : f32
    %root = math.sqrt %quotient : f32
    llvm.store %root, %out : f32, !llvm.ptr<1>
    gpu.return
  }
}

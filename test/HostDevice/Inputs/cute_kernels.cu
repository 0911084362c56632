//===- cute_kernels.cu - Matrix products in CuTe --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each kernel computes c = a * transpose(b) for row-major matrices. No index
// into a fragment is written here: all come from CuTe's own description of the
// instructions.
//
//===----------------------------------------------------------------------===//

#include <cute/tensor.hpp>

using namespace cute;

constexpr int kRows = 32, kColumns = 16, kDepth = 64, kThreads = 64;

template <int Rows, int Columns, typename Pointer>
__device__ auto byRows(Pointer data) {
  return make_tensor(data, Shape<Int<Rows>, Int<Columns>>(), LayoutRight());
}

/// Reads the fragments element by element, so that only `mma` is tried.
template <typename Instruction, typename Traits = MMA_Traits<Instruction>>
__device__ void multiply(const void *a, const void *b, void *c) {
  auto lhs = byRows<kRows, kDepth>(
      make_gmem_ptr(static_cast<const typename Traits::ValTypeA *>(a)));
  auto rhs = byRows<kColumns, kDepth>(
      make_gmem_ptr(static_cast<const typename Traits::ValTypeB *>(b)));
  auto result = byRows<kRows, kColumns>(
      make_gmem_ptr(static_cast<typename Traits::ValTypeD *>(c)));
  auto mma = make_tiled_mma(Instruction(), Layout<Shape<_2, _1>>());
  auto own = mma.get_slice(threadIdx.x);
  auto x = own.partition_fragment_A(lhs);
  auto y = own.partition_fragment_B(rhs);
  auto sum = own.partition_fragment_C(result);
  copy(own.partition_A(lhs), x);
  copy(own.partition_B(rhs), y);
  clear(sum);
  gemm(mma, x, y, sum);
  copy(sum, own.partition_C(result));
}

#define PRODUCT(name, Instruction)                                             \
  extern "C" __global__ void name(const void *a, const void *b, void *c) {     \
    multiply<Instruction>(a, b, c);                                            \
  }
PRODUCT(f16_k8, SM80_16x8x8_F32F16F16F32_TN)
PRODUCT(f16_k16, SM80_16x8x16_F32F16F16F32_TN)
PRODUCT(bf16_k8, SM80_16x8x8_F32BF16BF16F32_TN)
PRODUCT(bf16_k16, SM80_16x8x16_F32BF16BF16F32_TN)
PRODUCT(tf32_k4, SM80_16x8x4_F32TF32TF32F32_TN)
PRODUCT(tf32_k8, SM80_16x8x8_F32TF32TF32F32_TN)
PRODUCT(s8_k16, SM80_16x8x16_S32S8S8S32_TN)
PRODUCT(s8_u8_k32, SM80_16x8x32_S32S8U8S32_TN)
PRODUCT(e4m3_e5m2_k32, SM89_16x8x32_F32E4M3E5M2F32_TN)

/// Takes the way of a real kernel: two stages of `cp.async`, `ldmatrix`, `mma`
/// and `stmatrix`. `b` comes transposed, and `c` is in bf16.
extern "C" __global__ void staged(const bfloat16_t *a, const bfloat16_t *b,
                                  bfloat16_t *c) {
  constexpr int step = 32;
  __shared__ __align__(16) bfloat16_t lhs[2][kRows * step],
      rhs[2][step * kColumns], result[kRows * kColumns];
  auto getLhs = [&](int stage) {
    return byRows<kRows, step>(make_smem_ptr(lhs[stage]));
  };
  auto getRhs = [&](int stage) {
    return make_tensor(make_smem_ptr(rhs[stage]),
                       Shape<Int<kColumns>, Int<step>>());
  };

  using Async = Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>, bfloat16_t>;
  auto fetchLhs =
      make_tiled_copy(Async(), Layout<Shape<_16, _4>, Stride<_4, _1>>(),
                      Layout<Shape<_1, _8>>());
  auto fetchRhs = make_tiled_copy(Async(), Layout<Shape<_2, _32>>(),
                                  Layout<Shape<_8, _1>>());
  auto move = [](auto how, auto from, auto to) {
    auto own = how.get_slice(threadIdx.x);
    copy(how, own.partition_S(from), own.partition_D(to));
  };
  CUTE_UNROLL
  for (int stage = 0; stage < 2; ++stage) {
    move(fetchLhs,
         local_tile(byRows<kRows, kDepth>(make_gmem_ptr(a)), getLhs(0).shape(),
                    make_coord(0, stage)),
         getLhs(stage));
    move(fetchRhs,
         make_tensor(make_gmem_ptr(b + stage * step * kColumns),
                     getRhs(0).layout()),
         getRhs(stage));
    cp_async_fence();
  }

  auto mma = make_tiled_mma(SM80_16x8x16_F32BF16BF16F32_TN(),
                            Layout<Shape<_2, _1>>(), Tile<_32, _16, _16>());
  auto own = mma.get_slice(threadIdx.x);
  auto tile = byRows<kRows, kColumns>(make_smem_ptr(result));
  auto x = own.partition_fragment_A(getLhs(0));
  auto y = own.partition_fragment_B(getRhs(0));
  auto sum = own.partition_fragment_C(tile);
  auto load = [](auto how, auto from, auto &fragment) {
    auto own = how.get_slice(threadIdx.x);
    copy(how, own.partition_S(from), own.retile_D(fragment));
  };
  auto accumulate = [&](int stage) {
    __syncthreads();
    load(make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N, bfloat16_t>(), mma),
         getLhs(stage), x);
    load(make_tiled_copy_B(Copy_Atom<SM75_U16x4_LDSM_T, bfloat16_t>(), mma),
         getRhs(stage), y);
    gemm(mma, x, y, sum);
  };
  clear(sum);
  cp_async_wait<1>();
  accumulate(0);
  cp_async_wait<0>();
  accumulate(1);

  auto rounded = make_fragment_like<bfloat16_t>(sum);
  transform(sum, rounded, [](float value) { return bfloat16_t(value); });
  auto store =
      make_tiled_copy_C(Copy_Atom<SM90_U32x4_STSM_N, bfloat16_t>(), mma);
  auto storer = store.get_slice(threadIdx.x);
  copy(store, storer.retile_S(rounded), storer.partition_D(tile));
  __syncthreads();
  for (int index = threadIdx.x; index < kRows * kColumns; index += kThreads)
    c[index] = result[index];
}

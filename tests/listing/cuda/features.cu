// A little of everything that CUDA compiles: one kernel for each family of instructions.
#include <cassert>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>

#define KERNEL extern "C" __global__ void
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
#define AT(pointer, n) pointer[threadIdx.x + 32 * (n)]

template <class T> __device__ void integer(T *p, T k) {
    T a = AT(p, 0), b = AT(p, 1), c = AT(p, 2);
    AT(p, 3) = a * b + c, AT(p, 4) = a / b, AT(p, 5) = a % 7, AT(p, 6) = (a << b) ^ (c >> k);
    AT(p, 7) = min(a, min(b, c)), AT(p, 8) = max(a + b, c), AT(p, 9) = a < b ? -c : k - a;
    p[blockIdx.x * k] = k * 5 + blockIdx.y / 3 + (k >> 3) + min(k, T(blockIdx.z)) + (k > 9 ? k : 2 - k);
}
KERNEL integers(int *i, u32 *u, i64 *l, u64 *w, int k, i64 m) {
    integer(i, k), integer<u32>(u, k), integer(l, m), integer<u64>(w, m);
}
KERNEL bits(u32 *p, u64 *w, short *s, signed char *c8, u32 k) {
    u32 a = AT(p, 0), b = AT(p, 1), c = AT(p, 2);
    AT(p, 0) = __popc(a) + __clz(b) + __ffs(c) + __brev(a) + __byte_perm(a, b, c) + __umulhi(a, b);
    AT(p, 1) = __funnelshift_l(a, b, c) + __sad(a, b, c) + __dp4a(a, b, c) + __dp2a_lo(a, b, c);
    AT(p, 2) = __vadd2(a, b) + __vabsdiffu4(a, c) + __vmaxs2(a, b) + __vsadu4(b, c) + abs(int(a));
    AT(p, 3) = __vimax3_s16x2(a, b, c) + __viaddmin_s32_relu(a, b, c) + __vsub4(a, c) + __mul24(a, b);
    AT(w, 0) = __umul64hi(AT(w, 1), AT(w, 2)) + __popcll(AT(w, 3)) + llabs(AT(w, 4)) + clock64() + clock();
    AT(s, 0) = AT(c8, 0) * AT(s, 1), AT(c8, 1) = max(-128, min(127, int(a)));
    p[k] = __popc(k) + __clz(k) + __brev(k) + __byte_perm(k, blockIdx.x, 0x123) + short(k) + abs(int(k));
    bool flags[12];
    for (int i = 0; i < 12; i++) flags[i] = AT(p, 4 + i) > k;
    __syncthreads();
    for (int i = 0; i < 12; i++)
        if (flags[i] || (a >> i & 1)) AT(p, 20 + i) = i;
}

template <class T> __device__ void real(T *p, T k) {
    T a = AT(p, 0), b = AT(p, 1), c = AT(p, 2);
    AT(p, 3) = a / b + sqrt(c) + rsqrt(a) + fmin(a, fmin(b, c)) + floor(a) + rint(b) + (a < b);
    AT(p, 4) = sin(a) + exp(b) + log(c) + tanh(a) + fmod(a, c);
    p[blockIdx.x] = k * k + blockIdx.y + fmax(k, T(2)) + (k > 3 ? k : -k) + int(k) + ceil(k);
}
KERNEL floats(float *p, float k) { real(p, k); }
KERNEL doubles(double *p, double k) { real(p, k); }

template <class T, class Pair> __device__ void small(T *p, Pair *q) {
    Pair a = AT(q, 0), b = AT(q, 1);
    AT(q, 2) = __hfma2(a, b, a) + __hmax2(a, b) * h2exp(a) + __hlt2(a, b) + h2rint(b);
    AT(p, 0) = AT(p, 1) < AT(p, 2) ? hsqrt(AT(p, 3)) : AT(p, 4) / AT(p, 5);
    AT(p, 6) = __hbeq2(a, b) ? T(1.f) : hexp2(AT(p, 7));
}
KERNEL halves(half *h, half2 *h2, nv_bfloat16 *b, nv_bfloat162 *b2, __nv_fp8x2_e4m3 *e, float2 *f) {
    small(h, h2);
#if __CUDA_ARCH__ >= 800
    small(b, b2);
#endif
    AT(e, 0) = __nv_fp8x2_e4m3(AT(f, 0)), AT(f, 1) = float2(AT(e, 1));
    AT(h2, 3) = __float22half2_rn(AT(f, 2)), AT(b2, 3) = __float22bfloat162_rn(AT(f, 3));
#if __CUDA_ARCH__ >= 1000
    AT(f, 4) = __ffma2_rn(AT(f, 5), AT(f, 6), __fmul2_rn(AT(f, 7), __fadd2_rn(AT(f, 8), AT(f, 9))));
#endif
}

template <class From, class... To> __device__ void convert(char *p, From uniform) {
    int n = 0;
    ((n += 4, AT(((volatile To *)(p + 1024 * n)), 0) = To(AT(((From *)p), n))), ...);
    ((n += 4, ((volatile To *)p)[n] = To(uniform)), ...);
}
template <class... All> __device__ void convert_all(char *p, const u64 &k) {
    (convert<All, All...>(p, *(const All *)&k), ...);
}
KERNEL conversions(char *p, u64 k, half *h, nv_bfloat16 *b, double *d, i64 *l) {
    convert_all<signed char, unsigned short, int, u32, i64, u64, float, double>(p, k);
    AT(h, 0) = __double2half(AT(d, 0)), AT(h, 1) = __ll2half_rz(AT(l, 0)), AT(l, 1) = __half2ll_rd(AT(h, 2));
    AT(b, 0) = __double2bfloat16(AT(d, 1)), AT(b, 1) = __ull2bfloat16_rn(AT(l, 2));
    AT(l, 3) = __bfloat162ll_rn(AT(b, 2)), AT(h, 3) = __int2half_rn(AT(l, 4)), AT(l, 5) = __half2int_rz(AT(h, 4));
    asm("cvt.f64.f16 %0, %1;" : "=d"(AT(d, 2)) : "h"(AT(((short *)h), 5)));
    asm("cvt.pack.sat.s8.s32.b32 %0, %1, %1, %1;" : "=r"(AT(((int *)p), 0)) : "r"(AT(((int *)p), 1)));
}

template <class T> __device__ void atomic(T *global, T *generic) {
    __shared__ T shared[64];
    for (T *p : {global, shared, generic}) {
        T old = atomicAdd(&AT(p, 0), AT(global, 1));
        atomicAdd(p + 1, old);
        if constexpr (T(0.5) == 0) old = atomicCAS(&AT(p, 1), old, 5) + atomicMax(p, old) + atomicExch(p + 2, old);
        AT(global, 2) = old;
    }
}
KERNEL atomics(u32 *u, u64 *w, float *f, double *d, half2 *h, void **any) {
    atomic(u, (u32 *)any[0]), atomic(w, (u64 *)any[1]), atomic(f, (float *)any[2]), atomic(d, (double *)any[3]);
    AT(h, 0) = atomicAdd(h, AT(h, 1)), atomicAdd(h + 1, AT(h, 2)), atomicInc(u, 9), atomicOr_system(w, 4);
    __threadfence(), __threadfence_system();
#if __CUDA_ARCH__ >= 900
    float4 *f4 = (float4 *)f;
    float2 *f2 = (float2 *)f;
    AT(f4, 0) = atomicAdd(f4, AT(f4, 1)), atomicAdd(f4 + 1, AT(f4, 2));
    AT(f2, 0) = atomicAdd(f2, AT(f2, 1)), atomicAdd(f2 + 1, AT(f2, 2));
    AT(f4, 3) = atomicCAS(f4, AT(f4, 4), atomicExch(f4 + 2, AT(f4, 5)));
#endif
}

__constant__ double table[16];
KERNEL memory(int4 *p, int2 *q, char **any, int n) {
    __shared__ int4 shared[64];
    int4 local[8];
    for (int i = 0; i < 8; i++) local[i] = __ldcs(&AT(p, i));
    AT(shared, 0) = local[n], AT(((int4 *)any[0]), 0) = __ldg(p + n), __stcg(q, AT(((int2 *)any[1]), 0));
    __syncthreads();
    AT(p, 0) = shared[n], AT(q, 1) = {int(table[threadIdx.x]), int(__isShared(any[2]) + __isGlobal(any[3]))};
    asm volatile("prefetch.global.L2 [%0];" ::"l"(&AT(p, 9)));
    asm volatile("prefetch.L1 [%0];" ::"l"(any[4]));
#if __CUDA_ARCH__ >= 800
    u64 policy;
    asm volatile("createpolicy.fractional.L2::evict_last.b64 %0, 0.5;" : "=l"(policy));
    asm volatile("ld.global.L2::cache_hint.b32 %0, [%1], %2;" : "=r"(AT(q, 2).x) : "l"(&AT(q, 3)), "l"(policy));
    asm volatile("discard.global.L2 [%0], 128;" ::"l"(p));
#endif
#if __CUDA_ARCH__ >= 1000
    u64 a, b, c, d;
    asm volatile("ld.global.v4.b64 {%0, %1, %2, %3}, [%4];" : "=l"(a), "=l"(b), "=l"(c), "=l"(d) : "l"(&AT(p, 10)));
    asm volatile("st.global.v4.b64 [%4], {%0, %1, %2, %3};" ::"l"(a + 1), "l"(b), "l"(c), "l"(d), "l"(&AT(p, 12)));
#endif
}

KERNEL warps(int *p, i64 *w, u32 mask) {
    namespace cg = cooperative_groups;
    int a = AT(p, 0), all;
    if (a > 3) a = __shfl_xor_sync(mask, a, 1) + __ballot_sync(mask, a & 1) + __match_any_sync(mask, a);
    a += __match_all_sync(~0u, a, &all) + all + __match_any_sync(~0u, AT(w, 0)) + __activemask();
    a += __syncthreads_count(a) + __syncthreads_or(a > 4) + __any_sync(~0u, a) + __uni_sync(~0u, a);
    while (a % 3) __syncwarp(mask), a = __shfl_up_sync(mask, AT(p, a), 2), __nanosleep(a);
    asm volatile("bar.sync %0, %1; bar.arrive 2, 64;" ::"r"(a), "r"(mask));
    AT(p, 1) = cg::reduce(cg::coalesced_threads(), a, cg::plus<int>());
    cg::this_grid().sync();
    if (a == 77) __trap();
    if (a == 78) __brkpt();
}

KERNEL textures(cudaTextureObject_t t, cudaTextureObject_t *many, cudaSurfaceObject_t s, float4 *p) {
    float4 c = AT(p, 0);
    int x = c.x, y = c.y;
    AT(p, 1) = tex1Dfetch<float4>(t, x), AT(p, 2) = tex2D<float4>(t, c.x, c.y);
    AT(p, 3).x = tex1D<float>(t, c.z) + tex2D<float>(many[x], c.x, c.w) + tex3D<float2>(t, c.x, c.y, c.z).y;
    AT(p, 4) = tex2DLod<float4>(t, c.x, c.y, c.z), AT(p, 5) = tex2Dgather<float4>(t, c.x, c.y, 1);
    AT(p, 6) = tex2DLayered<float4>(t, c.x, c.y, x), AT(p, 7) = texCubemap<float4>(t, c.x, c.y, c.z);
    AT(p, 8) = tex2DGrad<float4>(t, c.x, c.y, {c.z, c.w}, {c.w, c.x});
    AT(p, 9) = tex3DLod<float4>(many[y], c.x, c.y, c.z, c.w);
    surf2Dwrite(surf2Dread<float4>(s, x, y), s, y, x), surf1Dwrite(surf3Dread<int>(s, x, y, x), s, y);
    surf3Dwrite(surf1Dread<int2>(s, x), s, y, x, y), surf2DLayeredwrite(char(x), s, x, y, x);
}

__device__ __noinline__ int leaf(int a, float b) { return a * b; }
__device__ __noinline__ int nested(int a) { return leaf(a, 2) + leaf(a + 1, 3); }
__device__ __noinline__ int recursive(int *p, int a) { return a < 2 ? *p : recursive(p, a - 1) * recursive(p + 1, a - 2); }
KERNEL subroutines(int *p) { AT(p, 0) = nested(AT(p, 1)) + leaf(AT(p, 2), 5); }
KERNEL recursion(int *p) { AT(p, 0) = recursive(p, AT(p, 1)); }
KERNEL library_calls(int *p, int **q) {
    int a = AT(p, 0);
    assert(a != 3);
    printf("%d %f\n", a, 2.0 * a);
    AT(q, 0) = (int *)malloc(a), AT(p, 1) = a;
}
__device__ int twice(int a) { return 2 * a; }
__device__ int square(int a) { return a * a; }
__device__ int (*operations[])(int) = {twice, square};
KERNEL pointers(int *p) { AT(p, 0) = operations[AT(p, 1)](AT(p, 2)) + AT(p, 3); }
KERNEL cases(int *p, int k) {
    for (int which : {AT(p, 0), k}) {
        switch (which) {
#define CASE(n) case n: AT(p, n) = AT(p, 2 * n) * n; __threadfence_block(); AT(p, 3 * n) += n; break;
            CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) CASE(9) CASE(10) CASE(11)
        }
    }
}
extern "C" __global__ void __launch_bounds__(1024, 2) spills(float *p, int n) {
    float sums[48] = {};
    for (int round = 0; round < n; round++)
        for (int i = 0; i < 48; i++) sums[i] += sums[(i + 7) % 48] * p[round];
    for (int i = 0; i < 48; i++) AT(p, i) = sums[i];
}

template <class In, class Out, int M, int N, int K, class Stored = In> __device__ void tile(void *p) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, M, N, K, In, row_major> a;
    fragment<matrix_b, M, N, K, In, col_major> b;
    fragment<accumulator, M, N, K, Out> c;
    __shared__ __align__(32) Stored shared[1024];
    AT(shared, 0) = AT(((Stored *)p), 0);
    __syncthreads();
    load_matrix_sync(a, shared, 32), load_matrix_sync(b, (Stored *)p, 32), load_matrix_sync(c, (Out *)p, 32, mem_row_major);
    mma_sync(c, a, b, c);
    store_matrix_sync((Out *)p, c, 32, mem_col_major);
}

// Operands for inline PTX: `r` holds 32-bit words and `d` doubles, each read and written.
#define R4(n) "+r"(r[n]), "+r"(r[n + 1]), "+r"(r[n + 2]), "+r"(r[n + 3])
#define WORDS(text) asm volatile(text : R4(0), R4(4), R4(8), R4(12), "+l"(wide), "+l"(wider)::"memory")
#define WITH_WORDS(p) u32 r[16]; u64 wide = ((u64 *)p)[0], wider = ((u64 *)p)[1]; for (int i = 0; i < 16; i++) r[i] = AT(p, i)
#define KEEP_WORDS(p) for (int i = 0; i < 16; i++) AT(p, i) = r[i]; ((u64 *)p)[0] = wide
#define A1 "{%4}"
#define A2 "{%4, %5}"
#define A4 "{%4, %5, %6, %7}"
#define B1 "{%8}"
#define B2 "{%8, %9}"
#define B4 "{%8, %9, %10, %11}"
#define C2 "{%0, %1}"
#define C4 "{%0, %1, %2, %3}"
#define C8 "{%0, %1, %2, %3, %8, %9, %10, %11}"
#define MMA(shape, types, c, a, b) WORDS("mma.sync.aligned." shape ".row.col." types " " c ", " a ", " b ", " c ";")
#define SPARSE(shape, types, c, a, b) \
    WORDS("mma.sp::ordered_metadata.sync.aligned." shape ".row.col." types " " c ", " a ", " b ", " c ", %12, 0;")

KERNEL tensor_cores(u32 *p) {
    tile<half, float, 16, 16, 16>(p), tile<half, half, 32, 8, 16>(p), tile<signed char, int, 16, 16, 16>(p);
    WITH_WORDS(p);
    MMA("m16n8k8", "f32.f16.f16.f32", C4, A2, B1);
    MMA("m16n8k8", "f16.f16.f16.f16", C2, A2, B1);
    MMA("m8n8k16", "s32.u8.s8.s32", C2, A1, B1);
    WORDS("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;");
    WORDS("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%4}, [%13];");
    WORDS("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%8, %9}, [%14];");
#if __CUDA_ARCH__ >= 800
    MMA("m16n8k16", "f32.bf16.bf16.f32", C4, A4, B2);
    MMA("m16n8k8", "f32.bf16.bf16.f32", C4, A2, B1);
    MMA("m16n8k4", "f32.tf32.tf32.f32", C4, A2, B1);
    MMA("m16n8k8", "f32.tf32.tf32.f32", C4, A4, B2);
    MMA("m16n8k16", "s32.s8.s8.s32", C4, A2, B1);
    MMA("m16n8k32", "satfinite.s32.s8.u8.s32", C4, A4, B2);
    SPARSE("m16n8k16", "f32.f16.f16.f32", C4, A2, B2);
    SPARSE("m16n8k32", "f16.f16.f16.f16", C2, A4, B4);
    SPARSE("m16n8k32", "f32.bf16.bf16.f32", C4, A4, B4);
    SPARSE("m16n8k16", "f32.tf32.tf32.f32", C4, A4, B4);
    SPARSE("m16n8k32", "s32.s8.s8.s32", C4, A2, B2);
    SPARSE("m16n8k64", "s32.s8.s8.s32", C4, A4, B4);
    tile<double, double, 8, 8, 4>(p), tile<nvcuda::wmma::precision::tf32, float, 16, 16, 8, float>(p);
#endif
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900
    MMA("m8n8k32", "s32.s4.s4.s32", C2, A1, B1);
    MMA("m16n8k32", "s32.s4.u4.s32", C4, A2, B1);
    MMA("m16n8k64", "s32.u4.s4.s32", C4, A4, B2);
#endif
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 1000
    MMA("m8n8k128", "s32.b1.b1.s32.and.popc", C2, A1, B1);
    MMA("m16n8k128", "s32.b1.b1.s32.and.popc", C4, A2, B1);
    MMA("m16n8k256", "s32.b1.b1.s32.and.popc", C4, A4, B2);
#endif
#if __CUDA_ARCH__ >= 890
    MMA("m16n8k32", "f32.e4m3.e5m2.f32", C4, A4, B2);
    MMA("m16n8k32", "f16.e4m3.e4m3.f16", C2, A4, B2);
    MMA("m16n8k16", "f32.e4m3.e4m3.f32", C4, A2, B1);
    SPARSE("m16n8k64", "f32.e4m3.e4m3.f32", C4, A4, B4);
#endif
#if __CUDA_ARCH__ >= 900
    WORDS("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%13], " C4 ";");
    WORDS("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%14], " C2 ";");
    WORDS("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%15], {%2};");
    double *d = (double *)&AT(p, 20), c[4] = {d[0], d[1], d[2], d[3]};
#define DOUBLES(shape, a, b) asm volatile("mma.sync.aligned." shape ".row.col.f64.f64.f64.f64 " C4 ", " a ", " b ", " C4 ";" \
    : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3]) : "d"(d[4]), "d"(d[5]), "d"(d[6]), "d"(d[7]), "d"(d[8]), "d"(d[9]), "d"(d[10]), "d"(d[11]))
    DOUBLES("m16n8k4", A2, B1);
    DOUBLES("m16n8k8", A4, B2);
    DOUBLES("m16n8k16", "{%4, %5, %6, %7, %8, %9, %10, %11}", B4);
    d[0] = c[0] + c[1] + c[2] + c[3];
#endif
#ifdef __CUDA_ARCH_FEAT_SM120_ALL
    MMA("m16n8k32", "kind::f8f6f4.f32.e2m1.e3m2.f32", C4, A4, B2);
#define SCALED(shape, kind, types) WORDS("mma.sync.aligned." shape ".row.col.kind::" kind " " C4 ", " A4 ", " B2 ", " C4 ", %12, {0, 0}, %13, {0, 0};")
    SCALED("m16n8k32", "mxf8f6f4.block_scale.scale_vec::1X.f32.e4m3.e2m1.f32.ue8m0", );
    SCALED("m16n8k64", "mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3", );
    WORDS("ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {%4, %5}, [%13];");
    WORDS("ldmatrix.sync.aligned.m8n16.x2.shared.b8x16.b4x16_p64 {%8, %9}, [%13];");
#endif
    KEEP_WORDS(p);
}

#if __CUDA_ARCH__ >= 800
KERNEL asynchronous_copies(u32 *p) {
    WITH_WORDS(p);
    wider += 16 * threadIdx.x;
    WORDS("cp.async.ca.shared.global [%0], [%16], 4; cp.async.cg.shared.global [%1], [%17], 16, %2;");
    WORDS("cp.async.commit_group; cp.async.wait_group 1; cp.async.wait_all;");
    WORDS("mbarrier.init.shared.b64 [%3], %4; cp.async.mbarrier.arrive.shared.b64 [%3];");
    WORDS("mbarrier.arrive.shared.b64 %16, [%3];");
    WORDS("{.reg .pred p; mbarrier.test_wait.shared.b64 p, [%3], %16; selp.b32 %5, 1, 0, p;}");
    WORDS("redux.sync.min.u32 %6, %6, -1; mbarrier.inval.shared.b64 [%3];");
    KEEP_WORDS(p);
}
#endif

#if __CUDA_ARCH__ >= 900
extern "C" __global__ void __cluster_dims__(2, 1, 1) bulk_copies(u32 *p) {
    WITH_WORDS(p);
    WORDS("griddepcontrol.wait; fence.proxy.async; fence.mbarrier_init.release.cluster;");
    WORDS("{.reg .pred p; elect.sync %7|p, -1; @p mbarrier.arrive.expect_tx.shared.b64 _, [%3], %4;}");
    WORDS("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%16], %1, [%3];");
    WORDS("cp.async.bulk.global.shared::cta.bulk_group [%17], [%0], %1; cp.async.bulk.commit_group;");
    WORDS("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%17], [%0], %1;");
    WORDS("cp.async.bulk.prefetch.L2.global [%16], %1; cp.async.bulk.wait_group.read 0; prefetch.tensormap [%16];");
#define LOAD(rank, at) WORDS("cp.async.bulk.tensor." rank ".shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%16, " at "], [%3];")
#define STORE(rank, at) WORDS("cp.async.bulk.tensor." rank ".global.shared::cta.bulk_group [%16, " at "], [%0];")
    LOAD("1d", A1); LOAD("2d", A2); LOAD("3d", "{%4, %5, %6}"); LOAD("4d", A4); LOAD("5d", "{%4, %5, %6, %7, %8}");
    STORE("1d", A1); STORE("2d", A2); STORE("3d", "{%4, %5, %6}"); STORE("4d", A4); STORE("5d", "{%4, %5, %6, %7, %8}");
    WORDS("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster.L2::cache_hint"
          " [%0], [%16, " A2 "], [%3], 3, %17;");
    WORDS("cp.async.bulk.prefetch.tensor.2d.L2.global [%16, " A2 "];");
    WORDS("cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%16, " A2 "], [%0];");
    WORDS("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%3], %5; @!p bra again;}");
    WORDS("mapa.shared::cluster.u32 %8, %9, %10; ld.shared::cluster.u32 %9, [%8];");
    WORDS("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%8];");
    WORDS("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%8], %9, [%3];");
    WORDS("barrier.cluster.arrive; barrier.cluster.wait; griddepcontrol.launch_dependents;");
    KEEP_WORDS(p);
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
extern "C" __global__ void __launch_bounds__(384, 1) warp_groups(u32 *p) {
    WITH_WORDS(p);
    WORDS("setmaxnreg.inc.sync.aligned.u32 232;");
#define GROUP(text) WORDS("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned." text "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;")
    GROUP("m64n8k16.f32.f16.f16 " C4 ", %16, %17, 1, 1, 1, 0, 0");
    GROUP("m64n16k16.f32.bf16.bf16 " C8 ", " A4 ", %17, 1, 1, 1, 1");
    GROUP("m64n16k16.f16.f16.f16 " C4 ", %16, %17, 0, 1, 1, 0, 0");
    GROUP("m64n16k8.f32.tf32.tf32 " C8 ", %16, %17, 1, 1, 1");
    GROUP("m64n16k32.f32.e4m3.e5m2 " C8 ", " A4 ", %17, 1, 1, 1");
    GROUP("m64n16k32.s32.s8.s8 " C8 ", %16, %17, 1");
    GROUP("m64n32k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15}, %16, %17, 1, 1, 1, 0, 0");
    KEEP_WORDS(p);
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM100_ALL
KERNEL tensor_memory(u32 *p) {
    WITH_WORDS(p);
    WORDS("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%12], 64; tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;");
    WORDS("tcgen05.st.sync.aligned.32x32b.x4.b32 [%13], " C4 "; tcgen05.wait::st.sync.aligned;");
    WORDS("tcgen05.st.sync.aligned.16x256b.x2.b32 [%13], " C8 "; tcgen05.cp.cta_group::1.128x256b [%13], %16;");
#define PRODUCT(kind, a) WORDS("{.reg .pred p; setp.ne.b32 p, %15, 0; tcgen05.mma.cta_group::1.kind::" kind " [%13], " a ", %17, %14, p;}")
    PRODUCT("f16", "%16"); PRODUCT("tf32", "[%12]"); PRODUCT("i8", "%16"); PRODUCT("f8f6f4", "%16");
    WORDS("tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [%12]; tcgen05.fence::after_thread_sync;");
    WORDS("tcgen05.ld.sync.aligned.32x32b.x1.b32 {%4}, [%13]; tcgen05.ld.sync.aligned.16x128b.x1.b32 {%5, %6}, [%13];");
    WORDS("tcgen05.ld.sync.aligned.32x32b.x8.b32 " C8 ", [%13]; tcgen05.wait::ld.sync.aligned;");
    WORDS("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %13, 64;");
    KEEP_WORDS(p);
}
#endif

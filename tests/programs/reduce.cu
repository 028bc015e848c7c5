// Shuffles, votes, atomics, and inline PTX with scopes of its own.
#ifndef EDIT
#define EDIT 0
#endif

static __device__ float warp_sum(float value) {
    for (int distance = 16; distance; distance /= 2) value += __shfl_down_sync(~0u, value, distance);
    return value;
}

extern "C" __global__ void sum_squares(float *total, const float *values, int count) {
    __shared__ float partial[32];
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x) {
        float value = values[i];
        if (EDIT == 1) value -= values[0];
        sum += value * value;
    }
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    sum = warp_sum(threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0);
    if (EDIT == 2) sum /= count;
    if (threadIdx.x == 0) atomicAdd(total, sum);
}

extern "C" __global__ void compact(int *out, unsigned *used, const int *in, int limit) {
    int value = in[blockIdx.x * blockDim.x + threadIdx.x];
    if (EDIT == 3) value ^= value >> 7;
    unsigned lane, voters = __ballot_sync(~0u, value > limit), base = 0;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    if (lane == 0) base = atomicAdd(used, __popc(voters));
    base = __shfl_sync(~0u, base, 0);
    if (value > limit) out[base + __popc(voters & ((1u << lane) - 1))] = value;
    if (__syncthreads_count(value < 0) > limit) atomicMax(out, value);
}

extern "C" __global__ void scan_wide(unsigned long long *sums, const uint2 *values, unsigned barrier) {
    extern __shared__ unsigned long long staged[];
    unsigned low = values[threadIdx.x].x, high = values[threadIdx.x].y;
    for (int distance = 1; distance < 8; distance *= 2) {
        asm volatile("{ .reg .pred p; .reg .b32 lo, hi;\n\t"
                     "shfl.sync.up.b32 lo|p, %0, %2, 0, -1; shfl.sync.up.b32 hi, %1, %2, 0, -1;\n\t"
                     "@p add.cc.u32 %0, %0, lo; @p addc.u32 %1, %1, hi; }"
                     : "+r"(low), "+r"(high) : "r"(distance));
    }
    if (EDIT == 4) high &= low | barrier;
    asm("mov.b64 %0, {%1, %2};" : "=l"(staged[threadIdx.x]) : "r"(low), "r"(high));
    asm volatile("bar.sync %0, %1;" : : "r"(barrier), "r"(blockDim.x) : "memory");
    sums[threadIdx.x] = staged[threadIdx.x ^ 1];
}

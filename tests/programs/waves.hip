// Kernels for AMD's GPUs. They need no ROCm: compile with -nogpuinc -nogpulib.

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define THREAD __builtin_amdgcn_workitem_id_x()
#define INDEX (__builtin_amdgcn_workgroup_id_x() * 256 + THREAD)
#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))

// The host side of a launch names this.
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

typedef unsigned long long u64;
typedef VECTOR(float, 4) float4;
typedef VECTOR(float, 8) float8;
typedef VECTOR(float, 16) float16;
typedef VECTOR(_Float16, 2) half2;
typedef VECTOR(_Float16, 4) half4;
typedef VECTOR(_Float16, 8) half8;
typedef VECTOR(_Float16, 16) half16;

static DEVICE void synchronize() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Threads leave the loop at different times, and both arms of the branch write one variable.
KERNEL collatz(const unsigned *starts, unsigned *steps, unsigned *peaks, int count) {
    int at = INDEX;
    if (at >= count) return;
    unsigned value = starts[at], taken = 0, peak = value;
    while (value > 1) {
        if (value & 1) {
            value = 3 * value + 1 + starts[value % count];
            if (value > peak) peak = value;
            if (value > 1u << 30) break;
        } else {
            value = value / 2 - steps[taken];
        }
        taken++;
#if (EDIT == 1)
        peak ^= taken;
#endif
    }
    steps[at] = taken;
    peaks[at] = peak;
}

KERNEL lookup(const int *keys, const int *sorted, int *places, int count, int size) {
    for (int at = INDEX; at < count; at += 4096) {
        int key = keys[at], low = 0, high = size;
        while (low < high) {
            int middle = (low + high) / 2, found = sorted[middle];
            if (found == key) { low = middle; break; }
            if (found < key) low = middle + 1; else high = middle;
        }
        switch (key & 7) {
        case 0: low += sorted[0]; break;
        case 1: low *= keys[low]; break;
        case 2: continue;
        case 5: low = size / (low + 1); break;
        }
#if (EDIT == 2)
        low += at;
#endif
        places[at] = low;
    }
}

// Threads read one another's registers.
KERNEL scan(const int *input, int *output, unsigned *total) {
    SHARED int sums[8];
    int value = input[INDEX];
    value += __builtin_amdgcn_update_dpp(0, value, 0x111, 0xf, 0xf, false);
    value += __builtin_amdgcn_update_dpp(0, value, 0x112, 0xf, 0xe, true);
    value += __builtin_amdgcn_ds_bpermute((THREAD ^ 16) * 4, value);
    value ^= __builtin_amdgcn_ds_swizzle(value, 0x41f);
#if (EDIT == 3)
    value += __builtin_amdgcn_readlane(value, 3);
#endif
    if (__builtin_amdgcn_mbcnt_lo(-1, 0) == 31) sums[THREAD / 32] = value;
    synchronize();
    for (int wave = 0; wave < THREAD / 32; wave++) value += sums[wave];
    if (value < 0) __atomic_fetch_add(total, __builtin_popcountll(__builtin_amdgcn_uicmp(value, 7, 34)), __ATOMIC_RELAXED);
    output[INDEX] = value - __builtin_amdgcn_readfirstlane(value);
}

KERNEL histogram(const unsigned char *bytes, u64 *bins, float *weights, int *owner, int count) {
    SHARED unsigned local[256];
    local[THREAD] = 0;
    synchronize();
    for (int at = THREAD; at < count; at += 256) {
        unsigned before = __atomic_fetch_add(&local[bytes[at]], 1, __ATOMIC_RELAXED);
        if (before == 100) __atomic_fetch_max(&local[0], at, __ATOMIC_RELAXED);
    }
    synchronize();
    u64 old = __atomic_fetch_add(&bins[THREAD], local[THREAD], __ATOMIC_SEQ_CST);
#if (EDIT == 4)
    old >>= 3;
#endif
    __atomic_fetch_add(&weights[old & 15], 0.5f, __ATOMIC_RELAXED);
    int expected = 0;
    while (!__atomic_compare_exchange_n(owner, &expected, expected + THREAD, true, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {}
}

KERNEL multiply(const _Float16 *a, const _Float16 *b, float *c, int depth) {
#if defined(__gfx90a__) || defined(__gfx942__)
    float16 sum = {};
    for (int k = 0; k < depth; k++)
        sum = __builtin_amdgcn_mfma_f32_32x32x8f16(((half4 *)a)[k * 64 + THREAD], ((half4 *)b)[k * 64 + THREAD], sum, 0, 0, 0);
#elif defined(__gfx1100__)
    float8 sum = {};
    for (int k = 0; k < depth; k++)
        sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(((half16 *)a)[k * 32 + THREAD], ((half16 *)b)[k * 32 + THREAD], sum);
#elif defined(__gfx1200__)
    float8 sum = {};
    for (int k = 0; k < depth; k++)
        sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(((half8 *)a)[k * 32 + THREAD], ((half8 *)b)[k * 32 + THREAD], sum);
#else
    float4 sum = {};
#endif
#if (EDIT == 5)
    sum *= c[0];
#endif
    ((decltype(sum) *)c)[INDEX] = sum;
}

KERNEL normalise(const half2 *rows, const _Float16 *gains, _Float16 *output, signed char *coarse, int width) {
    float squares = 0, largest = 0;
    for (int at = 0; at < width; at++) {
        half2 pair = rows[INDEX * width + at] * gains[at];
        squares = __builtin_amdgcn_fdot2(pair, pair, squares, false);
        largest = __builtin_fmaxf(largest, __builtin_fabsf(pair.x - pair.y));
    }
    float scale = __builtin_amdgcn_rsqf(squares / width + 1e-5f);
#if (EDIT == 6)
    scale += largest;
#endif
    for (int at = 0; at < width; at++) {
        _Float16 value = (_Float16)(__builtin_exp2f(rows[at].y - largest) * scale) + gains[at];
        output[INDEX * width + at] = value > 0 ? value : value / 8;
        coarse[INDEX * width + at] = (short)value * 3 >> 2;
    }
}

KERNEL wide(double *reals, long long *integers, const short *shorts, double step, int count) {
    double x = reals[INDEX], sum = 0;
    long long n = integers[INDEX];
    for (int round = 0; round < count; round++) {
        sum += __builtin_sqrt(x * x + step) / (1 + __builtin_floor(x)) + __builtin_sinf(x);
        x = __builtin_ldexp(x, shorts[round]) - (double)n;
        n = n / (round + 3) + __builtin_clzll(n) + __builtin_rotateleft32(n, 7) + (long long)sum;
#if (EDIT == 7)
        x -= step;
#endif
    }
    reals[INDEX] = sum;
    integers[INDEX] = __builtin_bswap64(n) % count;
}

// An array in scratch memory, calls, and data that is addressed from the program counter.
DEVICE const float coefficients[5] = {1, 0.5f, 0.25f, 0.2f, 0.125f};
DEVICE int launches;

static DEVICE __attribute__((noinline)) float polynomial(float x, int degree) {
    float sum = 0;
    for (int power = 0; power < degree; power++) sum = sum * x + coefficients[power % 5];
    return sum;
}

DEVICE __attribute__((noinline)) float twice(float x, int degree) {
    return x > 1 ? polynomial(x, degree) * x : polynomial(polynomial(x, 2), degree);
}

KERNEL median(float *values, int count) {
    float window[80];
    for (int at = 0; at < count; at++) {
        float value = twice(values[INDEX + at], count);
        int place = at;
        for (; place > 0 && window[place - 1] > value; place--) window[place] = window[place - 1];
        window[place] = value;
    }
#if (EDIT == 8)
    launches++;
#endif
    if (count > 80) __builtin_trap();
    values[INDEX] = window[count / 2] + launches;
}

// More values than registers.
KERNEL __attribute__((amdgpu_num_vgpr(24), amdgpu_num_sgpr(24))) spill(float4 *cells, const int *__restrict__ factors, int rounds) {
    float4 own[8];
    int uniform[24];
#pragma unroll
    for (int at = 0; at < 8; at++) own[at] = cells[INDEX + 64 * at];
#pragma unroll
    for (int at = 0; at < 24; at++) uniform[at] = factors[at];
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int at = 0; at < 24; at++) uniform[at] += uniform[(at + 5) % 24] ^ round;
        if (own[0].x < round) continue;
#pragma unroll
        for (int at = 0; at < 8; at++) own[at] = own[at] * own[(at + 3) % 8].yzwx + (float)uniform[3 * at];
    }
#pragma unroll
    for (int at = 0; at < 8; at++) cells[INDEX + 64 * at] = own[at];
}

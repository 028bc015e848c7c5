// Tiles in shared memory, dense index arithmetic, and vector loads.
#ifndef EDIT
#define EDIT 0
#endif

constexpr int TILE = 8;

extern "C" __global__ void multiply(float *c, const float *a, const float *b, int rows, int inner, int columns) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int base = 0; base < inner; base += TILE) {
        left[y][x] = row < rows && base + x < inner ? a[row * inner + base + x] : 0;
        right[y][x] = column < columns && base + y < inner ? b[(base + y) * columns + column] : 0;
        if (EDIT == 1) right[y][x] *= 0.5f;
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    if (EDIT == 2) sum = fmaxf(sum, 0);
    if (row < rows && column < columns) c[row * columns + column] = sum;
}

template <class T>
__global__ void gather_strided(T *out, const T *in, const size_t *sizes, const size_t *strides, int rank, size_t count) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x) {
        size_t rest = i, offset = 0;
#pragma unroll 1
        for (int axis = rank - 1; axis >= 0; axis--) {
            offset += rest % sizes[axis] * strides[axis];
            rest /= sizes[axis];
        }
        if (EDIT == 3) offset += rest * rank;
        out[i] = in[offset];
    }
}
template __global__ void gather_strided(double *, const double *, const size_t *, const size_t *, int, size_t);
template __global__ void gather_strided(short *, const short *, const size_t *, const size_t *, int, size_t);

__constant__ float weights[3] = {0.25f, 0.5f, 0.25f};

__global__ void __launch_bounds__(256) blur(float4 *out, const float4 *__restrict__ in, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    if (x >= width) return;
    if (EDIT == 4) y = height - 1 - y;
    float4 sum = make_float4(0, 0, 0, 1);
    for (int tap = 0; tap < 3; tap++) {
        float4 pixel = in[min(max(y + tap - 1, 0), height - 1) * width + x];
        sum.x += weights[tap] * pixel.x, sum.y += weights[tap] * pixel.y, sum.z += weights[tap] * pixel.z;
    }
    out[y * width + x] = sum;
}

// The pair in the README: nvcc -ptx -arch=sm_80, without and with -DOFFSET.
extern "C" __global__ void scale(float *y, const float *x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef OFFSET
    i += 2;
#endif
    if (i < n) y[i] = a * x[i] + x[i * 3 % n];
}

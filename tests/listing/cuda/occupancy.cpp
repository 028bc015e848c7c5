// Prints the occupancy in percent that NVIDIA's calculator gives. Each line of the input has an
// architecture, its threads and its kilobytes of shared memory, and then a kernel's registers, its
// shared memory and the size of its blocks.
#include <climits>
#include <cstdio>
#include <cuda_occupancy.h>

int main() {
    int sm, threads, kilobytes, registers, shared, block;
    while (scanf("%d %d %d %d %d %d", &sm, &threads, &kilobytes, &registers, &shared, &block) == 6) {
        cudaOccDeviceProp device;
        device.computeMajor = sm / 10, device.computeMinor = sm % 10, device.numSms = 1;
        device.maxThreadsPerBlock = 1024, device.maxThreadsPerMultiprocessor = threads, device.warpSize = 32;
        device.regsPerBlock = device.regsPerMultiprocessor = 65536;
        device.reservedSharedMemPerBlock = sm >= 80 ? 1024 : 0;
        device.sharedMemPerBlock = 48 * 1024, device.sharedMemPerMultiprocessor = 1024 * kilobytes;
        device.sharedMemPerBlockOptin = 1024 * kilobytes - device.reservedSharedMemPerBlock;
        cudaOccFuncAttributes kernel;
        kernel.maxThreadsPerBlock = INT_MAX, kernel.numRegs = registers, kernel.sharedSizeBytes = shared;
        cudaOccDeviceState state;
        cudaOccResult result;
        if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, block, 0)) return 1;
        printf("%d\n", 100 * result.activeBlocksPerMultiprocessor * ((block + 31) / 32 * 32) / threads);
    }
}

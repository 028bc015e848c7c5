// CUB's block and device algorithms, as a library's user instantiates them.
#include <cub/cub.cuh>

template <class T, cub::BlockReduceAlgorithm Algorithm> __global__ void block_reduce(T *data) {
    using Block = cub::BlockReduce<T, 128, Algorithm>;
    __shared__ typename Block::TempStorage storage;
    data[blockIdx.x] = Block(storage).Sum(data[threadIdx.x]);
}
template __global__ void block_reduce<int, cub::BLOCK_REDUCE_WARP_REDUCTIONS>(int *);
template __global__ void block_reduce<double, cub::BLOCK_REDUCE_RAKING>(double *);

template <class T, cub::BlockScanAlgorithm Algorithm> __global__ void block_scan(T *data) {
    using Load = cub::BlockLoad<T, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Scan = cub::BlockScan<T, 128, Algorithm>;
    using Store = cub::BlockStore<T, 128, 4, cub::BLOCK_STORE_VECTORIZE>;
    __shared__ typename Load::TempStorage load;
    __shared__ typename Scan::TempStorage scan;
    T items[4];
    Load(load).Load(data, items);
    Scan(scan).ExclusiveSum(items, items);
    Store().Store(data, items);
}
template __global__ void block_scan<float, cub::BLOCK_SCAN_RAKING>(float *);
template __global__ void block_scan<long long, cub::BLOCK_SCAN_WARP_SCANS>(long long *);

template <class T> __global__ void block_sort(T *data) {
    using Radix = cub::BlockRadixSort<T, 128, 2>;
    using Merge = cub::BlockMergeSort<T, 128, 2>;
    __shared__ typename Radix::TempStorage radix;
    __shared__ typename Merge::TempStorage merge;
    T items[2];
    cub::LoadDirectBlocked(threadIdx.x, data, items);
    Radix(radix).Sort(items);
    Merge(merge).Sort(items, cuda::std::greater<>{});
    cub::StoreDirectStriped<128>(threadIdx.x, data, items);
}
template __global__ void block_sort<short>(short *);
template __global__ void block_sort<double>(double *);

__global__ void block_histogram(const unsigned char *data, unsigned *bins) {
    using Block = cub::BlockHistogram<unsigned char, 128, 2, 256>;
    __shared__ typename Block::TempStorage storage;
    unsigned char items[2];
    cub::LoadDirectStriped<128>(threadIdx.x, data, items);
    Block(storage).Histogram(items, bins);
}

struct Odd {
    __host__ __device__ bool operator()(int value) const { return value & 1; }
};

void device(void *scratch, size_t &bytes, int *a, int *b, float *f, double *d, int count) {
    cub::DeviceReduce::Sum(scratch, bytes, d, d, count);
    cub::DeviceReduce::Max(scratch, bytes, a, b, count);
    cub::DeviceScan::InclusiveSum(scratch, bytes, f, f, count);
    cub::DeviceSelect::If(scratch, bytes, a, b, b, count, Odd{});
#ifdef EVERY_ALGORITHM
    cub::DeviceReduce::ArgMin(scratch, bytes, f, f, a, count);
    cub::DeviceReduce::ReduceByKey(scratch, bytes, a, b, f, f, b, cuda::std::plus<>{}, count);
    cub::DeviceScan::ExclusiveSum(scratch, bytes, d, d, count);
    cub::DeviceSelect::Unique(scratch, bytes, f, f, b, count);
    cub::DevicePartition::If(scratch, bytes, a, b, b, count, Odd{});
    cub::DeviceRadixSort::SortPairs(scratch, bytes, f, f, a, b, count);
    cub::DeviceMergeSort::SortKeys(scratch, bytes, a, count, cuda::std::less<>{});
    cub::DeviceRunLengthEncode::Encode(scratch, bytes, a, b, b, b, count);
    cub::DeviceHistogram::HistogramEven(scratch, bytes, f, a, 65, 0.f, 1.f, count);
    cub::DeviceSegmentedReduce::Sum(scratch, bytes, f, f, count, a, b);
    cub::DeviceAdjacentDifference::SubtractLeftCopy(scratch, bytes, a, b, count);
    cub::DeviceTransform::Transform(cuda::std::tuple{a, b}, f, count, cuda::std::plus<>{});
#endif
}

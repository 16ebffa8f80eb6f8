/* Measures what the GPU can do at most, and prints it as JSON. With --context, it only starts CUDA.
 */
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                                                \
    do {                                                                                           \
        const cudaError_t error = (call);                                                          \
        if (error != cudaSuccess) {                                                                \
            fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(error));                         \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

enum { SIDE = 16, FETCHES = 4096, BLOCKS = 8192, THREADS = 256, TRIALS = 5 };

/* Trilinear fetches from a texture that fits the first cache, and nothing else. */
static __global__ void fetch(cudaTextureObject_t texture, float *sums) {
    const float x = 4 + 0.37f * (threadIdx.x % 8), y = 4 + 0.37f * (threadIdx.x / 8 % 4);
    float sum = 0;
#pragma unroll 8
    for (int i = 0; i < FETCHES; i++)
        sum += tex3D<float>(texture, x, y, 1 + i * (13.0f / FETCHES));
    sums[blockIdx.x * THREADS + threadIdx.x] = sum;
}

template <typename Work> static double best_seconds(Work work) {
    cudaEvent_t start, end;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    float best = 1e9f, milliseconds;
    for (int trial = 0; trial < TRIALS; trial++) {
        CHECK(cudaEventRecord(start));
        work();
        CHECK(cudaGetLastError());
        CHECK(cudaEventRecord(end));
        CHECK(cudaEventSynchronize(end));
        CHECK(cudaEventElapsedTime(&milliseconds, start, end));
        best = fminf(best, milliseconds);
    }
    return best / 1e3;
}

template <typename Voxel> static double fetches_per_second(float *sums) {
    Voxel voxels[SIDE * SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE * SIDE; i++)
        voxels[i] = (Voxel)(i * 37 % 251);
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    const cudaChannelFormatDesc channel = cudaCreateChannelDesc<Voxel>();
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(SIDE, SIDE, SIDE);
    CHECK(cudaMalloc3DArray(&resource.res.array.array, &channel, copy.extent));
    copy.srcPtr = make_cudaPitchedPtr(voxels, SIDE * sizeof *voxels, SIDE, SIDE);
    copy.dstArray = resource.res.array.array;
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy));

    cudaTextureDesc sampler = {};
    sampler.filterMode = cudaFilterModeLinear;
    sampler.readMode = sizeof *voxels == 4 ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &sampler, NULL));
    return (double)FETCHES * BLOCKS * THREADS /
           best_seconds([&] { fetch<<<BLOCKS, THREADS>>>(texture, sums); });
}

static double pinned_bytes_per_second(void) {
    const size_t size = 256 << 20;
    void *host, *device;
    CHECK(cudaMallocHost(&host, size));
    CHECK(cudaMalloc(&device, size));
    return size / best_seconds(
                      [&] { CHECK(cudaMemcpyAsync(device, host, size, cudaMemcpyHostToDevice)); });
}

int main(int count, char **) {
    if (cudaFree(NULL) != cudaSuccess) {
        fputs("there is no GPU\n", stderr);
        return 77;
    }
    if (count > 1)
        return 0;
    cudaDeviceProp properties;
    float *sums;
    CHECK(cudaGetDeviceProperties(&properties, 0));
    CHECK(cudaMalloc(&sums, sizeof *sums * BLOCKS * THREADS));
    printf("{\"device\": \"%s\", \"fetches_per_second\": {\"uint8\": %.4g, \"uint16\": %.4g, "
           "\"float32\": %.4g}, "
           "\"pinned_bytes_per_second\": %.4g}\n",
           properties.name, fetches_per_second<unsigned char>(sums),
           fetches_per_second<unsigned short>(sums), fetches_per_second<float>(sums),
           pinned_bytes_per_second());
    return 0;
}

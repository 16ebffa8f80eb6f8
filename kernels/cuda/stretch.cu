/* Spreading 16-bit voxels over all 16 bits, in place. */
#include "cuda/launch.h"

static __global__ void stretch(cudaSurfaceObject_t surface, int3 dims, int lowest, int factor,
                               int first) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = first + blockIdx.z, x_bytes = x * (int)sizeof(uint16_t);
    if (x >= dims.x || y >= dims.y)
        return;
    const int level = surf3Dread<uint16_t>(surface, x_bytes, y, z);
    surf3Dwrite((uint16_t)((level - lowest) * factor), surface, x_bytes, y, z);
}

cudaError_t launch_stretch(cudaSurfaceObject_t surface, const int dims[3], int lowest, int factor,
                           int first, int count, cudaStream_t stream) {
    const dim3 threads(32, 8), blocks((dims[0] + 31) / 32, (dims[1] + 7) / 8, count);
    stretch<<<blocks, threads, 0, stream>>>(surface, make_int3(dims[0], dims[1], dims[2]), lowest,
                                            factor, first);
    return cudaGetLastError();
}

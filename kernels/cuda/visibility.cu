#include "cuda/launch.h"

#include "visibility.h"

static __global__ void look_for_brick(const __grid_constant__ march_frame frame,
                                      const __grid_constant__ brick_query query, int *visible) {
    const int x = query.covered[0] + blockIdx.x * blockDim.x + threadIdx.x;
    const int y = query.covered[1] + blockIdx.y * blockDim.y + threadIdx.y;
    if (x < query.covered[2] && y < query.covered[3] && sees_brick(&frame, &query, {x, y}))
        *visible = 1;
}

cudaError_t launch_look_for_brick(const march_frame *frame, const brick_query *query, int *visible,
                                  cudaStream_t stream) {
    const int width = query->covered[2] - query->covered[0],
              height = query->covered[3] - query->covered[1];
    if (width > 0 && height > 0)
        look_for_brick<<<dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8), 0, stream>>>(
            *frame, *query, visible);
    return cudaGetLastError();
}

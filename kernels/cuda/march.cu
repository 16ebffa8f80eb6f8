/* The marcher on the GPU: one thread per pixel. */
#include "cuda/launch.h"

#ifndef V_BRANCH
#define V_BRANCH 0
#endif
#include "march.h"
#include "pixel.h"

#ifndef V_BW
#define V_BW 16
#endif
#ifndef V_BH
#define V_BH 8
#endif
#ifndef V_BATCH
#define V_BATCH 8
#endif
#ifndef V_LIT_BATCH
#define V_LIT_BATCH 4
#endif
#ifndef V_MINB
#define V_MINB 1
#endif
#ifndef V_ORDER
#define V_ORDER 1
#endif

/* A warp covers 8 by 4 pixels, so that its rays stay together. */
enum { WARP_WIDTH = 8, WARP_HEIGHT = 4, BLOCK_WIDTH = V_BW, BLOCK_HEIGHT = V_BH };
enum { BLOCK_THREADS = BLOCK_WIDTH * BLOCK_HEIGHT };

/* Rows of blocks start from the middle of the image, where rays take longest, and work outward. */
static __device__ __forceinline__ int block_row(void) {
    if (!V_ORDER)
        return blockIdx.y;
    const int away = (blockIdx.y + 1) / 2;
    return (gridDim.y - 1) / 2 + (blockIdx.y % 2 ? away : -away);
}

static __device__ __forceinline__ void march_block(const march_frame *given, march_style style,
                                                   bool caches_rays, uint32_t *pixels) {
    extern __shared__ table_entry table[];
    __shared__ float shared_slots[RAY_CACHE_SLOTS * BLOCK_THREADS];

    /* Each four threads make a square, which is what a texture unit filters at once. */
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int left = blockIdx.x * BLOCK_WIDTH, top = block_row() * BLOCK_HEIGHT;
    const int x =
        left + warp % (BLOCK_WIDTH / WARP_WIDTH) * WARP_WIDTH + (lane & 1) + (lane >> 1 & 6);
    const int y =
        top + warp / (BLOCK_WIDTH / WARP_WIDTH) * WARP_HEIGHT + (lane >> 1 & 1) + (lane >> 3 & 2);

    const march_view *view = &given->view;
    whole pixel;
    if (may_show_in(view, left, top, BLOCK_WIDTH, BLOCK_HEIGHT)) {
#pragma unroll 1
        for (int i = threadIdx.x; i < given->table.intervals + 2; i += BLOCK_THREADS)
            table[i] = given->table.entries[i];
        __syncthreads();
        march_frame frame = *given;
        frame.table.entries = table;
        float private_slots[RAY_CACHE_SLOTS];
        const ray_cache cache = {caches_rays ? &shared_slots[threadIdx.x] : private_slots,
                                 caches_rays ? BLOCK_THREADS : 1};
        pixel = pixel_of(view, march(&frame, style, cache, (float)x, (float)y));
    } else {
        pixel = background_pixel(view);
    }
    if (x < view->width && y < view->height)
        pixels[y * view->width + x] = (uint32_t)pixel;
}

template <march_mode MODE, bool SHADED, bool SKIPS, bool CACHES_RAYS>
static __global__ void __launch_bounds__(BLOCK_THREADS, V_MINB)
    march_specialised(const __grid_constant__ march_frame frame, uint32_t *pixels) {
    march_style style = {};
    style.mode = MODE;
    style.shaded = SHADED;
    style.skips = SKIPS;
    style.batch = !SKIPS ? 1 : SHADED ? V_LIT_BATCH : V_BATCH;
    march_block(&frame, style, CACHES_RAYS, pixels);
}

template <bool CACHES_RAYS>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    march_any_style(const __grid_constant__ march_frame frame, uint32_t *pixels) {
    march_style style = frame.style;
    style.batch = 4;
    march_block(&frame, style, CACHES_RAYS, pixels);
}

typedef void march_kernel(march_frame, uint32_t *);

template <bool SKIPS, bool CACHES_RAYS> static march_kernel *kernel_for(march_style style) {
    if (style.mode == MARCH_PEAK)
        return march_specialised<MARCH_PEAK, false, SKIPS, CACHES_RAYS>;
    return style.shaded ? march_specialised<MARCH_COMPOSITE, true, SKIPS, CACHES_RAYS>
                        : march_specialised<MARCH_COMPOSITE, false, SKIPS, CACHES_RAYS>;
}

static march_kernel *choose_kernel(march_style style, bool caches_rays) {
    if (style.mode == MARCH_AVERAGE)
        return caches_rays ? march_any_style<true> : march_any_style<false>;
    if (!style.skips)
        return kernel_for<false, false>(style);
    return caches_rays ? kernel_for<true, true>(style) : kernel_for<true, false>(style);
}

cudaError_t check_kernels_load(void) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, march_specialised<MARCH_COMPOSITE, true, true, true>);
}

cudaError_t launch_march(const march_frame *frame, bool caches_rays, uint32_t *pixels,
                         cudaStream_t stream) {
    const dim3 blocks((frame->view.width + BLOCK_WIDTH - 1) / BLOCK_WIDTH,
                      (frame->view.height + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT);
    const size_t table_bytes = (frame->table.intervals + 2) * sizeof(table_entry);
    march_kernel *kernel = choose_kernel(frame->style, caches_rays);
    kernel<<<blocks, BLOCK_THREADS, table_bytes, stream>>>(*frame, pixels);
    return cudaGetLastError();
}

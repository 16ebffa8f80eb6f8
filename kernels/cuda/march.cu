/* The marcher on the GPU: one thread per pixel. */
#include "cuda/launch.h"

#include "pixel.h"
#include "variants.h"

#ifndef V_BW
#define V_BW 16
#endif
#ifndef V_BH
#define V_BH 8
#endif
#ifndef V_BATCH
#define V_BATCH 4
#endif
#ifndef V_LIT_BATCH
#define V_LIT_BATCH 4
#endif
#ifndef V_GEN_BATCH
#define V_GEN_BATCH 2
#endif
#ifndef V_MINB
#define V_MINB 6
#endif
#ifndef V_HEAVY_MINB
#define V_HEAVY_MINB 5
#endif
#ifndef V_ORDER
#define V_ORDER 1
#endif
#ifndef V_PACK
#define V_PACK 1
#endif

/* A warp covers 8 by 4 pixels, so that its rays stay together. */
enum { WARP = 32, WARP_WIDTH = 8, WARP_HEIGHT = 4, BLOCK_WIDTH = V_BW, BLOCK_HEIGHT = V_BH };
enum { BLOCK_THREADS = BLOCK_WIDTH * BLOCK_HEIGHT, BLOCK_WARPS = BLOCK_THREADS / WARP };

#define DEVICE_INLINE static __device__ __forceinline__

/* Rows of blocks start from the middle of the image, where rays take longest, and work outward. */
DEVICE_INLINE pixel_group block_corner(void) {
    const int away = (blockIdx.y + 1) / 2;
    const int row = V_ORDER ? (gridDim.y - 1) / 2 + (blockIdx.y % 2 ? away : -away) : blockIdx.y;
    return {(int)blockIdx.x * BLOCK_WIDTH, row * BLOCK_HEIGHT};
}

/* Each four threads make a square, which is what a texture unit filters at once. */
DEVICE_INLINE pixel_group own_pixel(pixel_group corner) {
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP,
              across = BLOCK_WIDTH / WARP_WIDTH;
    return {corner.left + warp % across * WARP_WIDTH + (lane & 1) + (lane >> 1 & 6),
            corner.top + warp / across * WARP_HEIGHT + (lane >> 1 & 1) + (lane >> 3 & 2)};
}

/* After each bounce, the block's living paths move to its first threads, so that whole warps are
 * either busy or idle. Only the number of a path's slice of the cache moves, not the path. */
DEVICE_INLINE rgba trace_packed_paths(marcher m, pixel_group pixel) {
    __shared__ int living_in_warp[BLOCK_WARPS];
    __shared__ uint16_t slices[BLOCK_THREADS];
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    volatile real *const first_slice = m.cache.shared - threadIdx.x;

    int slice = threadIdx.x;
    bool alive = begin_path(&m, pixel);
    ROLLED
    for (int bounce = 0, living = 1; living > 0; bounce++) {
        m.cache.shared = first_slice + slice;
        if (any_ray(alive))
            alive = bounce_path(&m, bounce, alive);
        const unsigned living_lanes = __ballot_sync(~0U, alive);
        if (lane == 0)
            living_in_warp[warp] = __popc(living_lanes);
        __syncthreads();
        int living_before = __popc(living_lanes & ((1U << lane) - 1));
        living = 0;
        for (int other = 0; other < BLOCK_WARPS; other++) {
            living_before += other < warp ? living_in_warp[other] : 0;
            living += living_in_warp[other];
        }
        /* The finished paths follow, so that every thread still has a slice to itself. */
        slices[alive ? living_before : living + threadIdx.x - living_before] = (uint16_t)slice;
        __syncthreads();
        slice = slices[threadIdx.x];
        alive = (int)threadIdx.x < living;
    }
    m.cache.shared = first_slice + threadIdx.x;
    return path_result(&m);
}

static constexpr __host__ __device__ int slots_of(march_variant variant) {
    return variant == VARIANT_PATH      ? PATH_SLOTS
           : variant == VARIANT_GENERAL ? RAY_SLOTS
                                        : LIGHT_RAY_SLOTS;
}

static constexpr __host__ __device__ int batch_of(march_variant variant) {
    return variant == VARIANT_GENERAL                                       ? V_GEN_BATCH
           : variant == VARIANT_LIT || variant == VARIANT_LIT_PREINTEGRATED ? V_LIT_BATCH
           : variant == VARIANT_PATH                                        ? V_GEN_BATCH
                                                                            : V_BATCH;
}

/* FAST is false for the textbook march. */
template <march_variant VARIANT, bool FAST, bool CACHES_RAYS>
static __global__ void __launch_bounds__(BLOCK_THREADS,
                                         (VARIANT >= VARIANT_GENERAL ? V_HEAVY_MINB : V_MINB) *
                                             128 / BLOCK_THREADS)
    march_image(const __grid_constant__ march_frame frame) {
    extern __shared__ stored_color table[];
    __shared__ real shared_slots[CACHES_RAYS ? slots_of(VARIANT) * BLOCK_THREADS : 1];
    real local_slots[slots_of(VARIANT)];

    marcher m = {&frame,
                 specialised(frame.style, VARIANT),
                 table,
                 {CACHES_RAYS, shared_slots + threadIdx.x, BLOCK_THREADS, local_slots}};
    m.style.batch = FAST ? batch_of(VARIANT) : 1;
    if (VARIANT < VARIANT_GENERAL)
        m.style.skips = FAST;

    const pixel_group corner = block_corner(), pixel = own_pixel(corner);
    if (!is_covered(&frame.view, corner.left, corner.top, BLOCK_WIDTH, BLOCK_HEIGHT)) {
        render_uncovered(&m, pixel);
        return;
    }
    ROLLED
    for (int i = threadIdx.x; i < frame.table.entry_count; i += BLOCK_THREADS)
        table[i] = frame.table.entries[i];
    __syncthreads();
    if constexpr (VARIANT < VARIANT_GENERAL)
        render_simple_pixels(&m, pixel);
    else if constexpr (VARIANT == VARIANT_GENERAL)
        render_pixels(&m, pixel);
    else if constexpr (CACHES_RAYS && V_PACK)
        expose(&m, pixel, trace_packed_paths(m, pixel));
    else
        render_paths(&m, pixel);
}

typedef void march_kernel(march_frame);

template <march_variant VARIANT> static march_kernel *kernel_of(bool skips, bool caches_rays) {
    if constexpr (VARIANT < VARIANT_GENERAL)
        if (!skips)
            return march_image<VARIANT, false, false>;
    return caches_rays ? march_image<VARIANT, true, true> : march_image<VARIANT, true, false>;
}

static march_kernel *choose_kernel(march_style style, bool caches_rays) {
    static march_kernel *(*const by_variant[])(bool,
                                               bool) = {kernel_of<VARIANT_UNLIT>,
                                                        kernel_of<VARIANT_LIT>,
                                                        kernel_of<VARIANT_UNLIT_PREINTEGRATED>,
                                                        kernel_of<VARIANT_LIT_PREINTEGRATED>,
                                                        kernel_of<VARIANT_PEAK>,
                                                        kernel_of<VARIANT_GENERAL>,
                                                        kernel_of<VARIANT_PATH>};
    return by_variant[variant_for(style)](style.skips, caches_rays);
}

cudaError_t check_kernels_load(void) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, march_image<VARIANT_LIT_PREINTEGRATED, true, true>);
}

cudaError_t launch_march(const march_frame *frame, bool caches_rays, cudaStream_t stream) {
    const dim3 blocks((frame->view.width + BLOCK_WIDTH - 1) / BLOCK_WIDTH,
                      (frame->view.height + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT);
    march_kernel *kernel = choose_kernel(frame->style, caches_rays);
    kernel<<<blocks, BLOCK_THREADS, frame->table.entry_count * sizeof(stored_color), stream>>>(
        *frame);
    return cudaGetLastError();
}

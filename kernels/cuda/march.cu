/* The marcher on the GPU: one thread per pixel. */
#include "cuda/launch.h"

#include "pixel.h"

/* A warp covers 8 by 4 pixels, so that its rays stay together. A block is two warps wide, and two
 * or four high. */
enum { WARP = 32, WARP_WIDTH = 8, WARP_HEIGHT = 4, BLOCK_WIDTH = MARCH_SQUARE };
enum { SMALL_BLOCK = 128, LARGE_BLOCK = 256 };

#define DEVICE_INLINE static __device__ __forceinline__

DEVICE_INLINE int block_height(void) {
    return blockDim.x / BLOCK_WIDTH;
}

/* Rows of blocks start from the middle of the tile, where rays take longest, and work outward. */
DEVICE_INLINE pixel_group block_corner(pixel_group tile) {
    const int away = (blockIdx.y + 1) / 2,
              row = (gridDim.y - 1) / 2 + (blockIdx.y % 2 ? away : -away);
    return {tile.left + (int)blockIdx.x * BLOCK_WIDTH, tile.top + row * block_height()};
}

/* A texture unit filters for four threads at once, and is quickest if they read the same slices. So
 * threads run across the image or down it, whichever crosses fewer. */
DEVICE_INLINE pixel_group own_pixel(const march_view *view, pixel_group corner) {
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP,
              warps_across = BLOCK_WIDTH / WARP_WIDTH;
    const bool across = fabsf(view->right[2]) <= fabsf(view->up[2]);
    return {corner.left + warp % warps_across * WARP_WIDTH +
                (across ? lane % WARP_WIDTH : lane / WARP_HEIGHT),
            corner.top + warp / warps_across * WARP_HEIGHT +
                (across ? lane / WARP_WIDTH : lane % WARP_HEIGHT)};
}

/* A large cache leaves no room for a large block. */
static constexpr __host__ __device__ int most_threads_of(march_variant variant) {
    return variant >= VARIANT_PATH ? SMALL_BLOCK : LARGE_BLOCK;
}

static constexpr __host__ __device__ int slots_of(march_variant variant) {
    const int own = variant == VARIANT_PATH || variant == VARIANT_LAYERS_PATH ? PATH_SLOTS
                    : variant >= VARIANT_GENERAL                              ? RAY_SLOTS
                                                                              : LIGHT_RAY_SLOTS;
    return own + (variant >= VARIANT_LAYERS && variant != VARIANT_SCALARS_MIP ? MAX_LAYERS : 0);
}

/* The blocks to fit on a multiprocessor, which caps the registers: at 72 for paths, 96 or 128 for
 * mixed layers, and 80 otherwise. */
static constexpr __host__ __device__ int blocks_of(march_variant variant) {
    return variant == VARIANT_PATH            ? 7
           : variant == VARIANT_SCALARS_MIP   ? 6
           : variant == VARIANT_SCALARS_UNLIT ? 5
           : variant >= VARIANT_LAYERS        ? 4
                                              : 3;
}

/* FAST is false for the textbook march. MODE, unless it is 0, makes the mode a constant. */
template <march_variant VARIANT, bool FAST, bool CACHES_RAYS, bool BRICKED = false, int MODE = 0>
static __global__ void __launch_bounds__(most_threads_of(VARIANT), blocks_of(VARIANT))
    march_image(pixel_group tile, const __grid_constant__ march_frame frame) {
    extern __shared__ packed_rgba table[];
    __shared__ vfloat shared_slots[CACHES_RAYS ? slots_of(VARIANT) * most_threads_of(VARIANT) : 1];
    vfloat local_slots[slots_of(VARIANT)];

    marcher m = {&frame,
                 specialised(frame.style, VARIANT),
                 &frame.layer,
                 table,
                 {CACHES_RAYS, shared_slots + threadIdx.x, most_threads_of(VARIANT), local_slots}};
    m.style.batch = !FAST || (m.style.is_general && m.style.placed) ? 1
                    : m.style.is_general                            ? 2
                                                                    : 4;
    m.style.bricked = BRICKED;
    if (VARIANT < VARIANT_GENERAL)
        m.style.skips = FAST;
    if (MODE)
        m.style.mode = (march_mode)MODE;
    if (MODE && !(MODE & ABSORBS))
        m.style.preintegrated = false;

    const pixel_group corner = block_corner(tile), pixel = own_pixel(&frame.view, corner);
    if (!is_covered(&frame.view, corner.left, corner.top, BLOCK_WIDTH, block_height())) {
        render_uncovered(&m, pixel);
        return;
    }
    ROLLED
    for (int i = threadIdx.x; !m.style.placed && i < m.layer->table.entry_count; i += blockDim.x)
        table[i] = m.layer->table.entries[i];
    for (int layer = 0; m.style.placed && layer < frame.layer_count; layer++) {
        const march_layer *own = &frame.layers[layer];
        ROLLED
        for (int i = threadIdx.x; own->shared_at >= 0 && i < own->table.entry_count;
             i += blockDim.x)
            table[own->shared_at + i] = own->table.entries[i];
    }
    __syncthreads();
    if constexpr (VARIANT < VARIANT_GENERAL)
        render_simple_pixels(&m, pixel);
    else if constexpr (VARIANT == VARIANT_GENERAL)
        render_pixels(&m, pixel);
    else if constexpr (VARIANT != VARIANT_PATH && VARIANT != VARIANT_LAYERS_PATH)
        render_layers(&m, pixel);
    else
        render_paths(&m, pixel);
}

typedef void march_kernel(pixel_group, march_frame);

template <march_variant VARIANT>
static march_kernel *kernel_of(march_style style, bool caches_rays) {
    if constexpr (VARIANT != VARIANT_PATH)
        if (style.bricked && caches_rays)
            return march_image<VARIANT, true, true, true>;
    if (style.bricked)
        return march_image<VARIANT_GENERAL, true, false, true>;
    if (VARIANT == VARIANT_GENERAL && caches_rays)
        return style.mode & ABSORBS
                   ? march_image<VARIANT_GENERAL, true, true, false, MARCH_COMPOSITE>
               : style.mode & FINDS_SURFACE
                   ? march_image<VARIANT_GENERAL, true, true, false, MARCH_ISO>
               : style.mode & KEEPS_MAXIMUM
                   ? march_image<VARIANT_GENERAL, true, true, false, MARCH_MIP>
                   : march_image<VARIANT_GENERAL, true, true, false, MARCH_AVERAGE>;
    if constexpr (VARIANT < VARIANT_GENERAL)
        if (!style.skips)
            return march_image<VARIANT, false, false>;
    if constexpr (VARIANT != VARIANT_GENERAL)
        if (caches_rays)
            return march_image<VARIANT, true, true>;
    return march_image<VARIANT, true, false>;
}

/* Layers index the ray cache, which registers cannot be, so they always have it. */
template <march_variant VARIANT> static march_kernel *layers_kernel_of(march_style, bool) {
    return march_image<VARIANT, true, true, true>;
}

static march_kernel *choose_kernel(march_style style, bool caches_rays) {
    typedef march_kernel *chooser(march_style style, bool caches_rays);
    static chooser *const by_variant[] = {
        kernel_of<VARIANT_UNLIT>,
        kernel_of<VARIANT_LIT>,
        kernel_of<VARIANT_UNLIT_PREINTEGRATED>,
        kernel_of<VARIANT_LIT_PREINTEGRATED>,
        kernel_of<VARIANT_MIP>,
        kernel_of<VARIANT_GENERAL>,
        kernel_of<VARIANT_PATH>,
        layers_kernel_of<VARIANT_LAYERS>,
        layers_kernel_of<VARIANT_SCALARS>,
        layers_kernel_of<VARIANT_SCALARS_UNLIT>,
        layers_kernel_of<VARIANT_SCALARS_MIP>,
        layers_kernel_of<VARIANT_LAYERS_GENERAL>,
        layers_kernel_of<VARIANT_LAYERS_PATH>,
    };
    return by_variant[variant_for(style)](style, caches_rays);
}

cudaError_t check_kernels_load(void) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, march_image<VARIANT_LIT_PREINTEGRATED, true, true>);
}

/* Small blocks are best, as few warps then wait for their slowest. But each block copies the table,
 * so where the card's shared memory is what limits their number, large ones keep more warps
 * busy. */
static cudaError_t choose_threads(march_kernel *kernel, size_t table_bytes, int *threads) {
    const size_t never_limits = 4096;
    int small = 0, large = 0;
    cudaError_t error = cudaSuccess;
    if (table_bytes > never_limits) {
        error =
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&small, kernel, SMALL_BLOCK, table_bytes);
        if (error == cudaSuccess)
            error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&large, kernel, LARGE_BLOCK,
                                                                  table_bytes);
    }
    *threads = large * LARGE_BLOCK > small * SMALL_BLOCK ? LARGE_BLOCK : SMALL_BLOCK;
    return error;
}

cudaError_t launch_march(const march_frame *frame, bool caches_rays, const int tile[4],
                         cudaStream_t stream) {
    march_kernel *kernel = choose_kernel(frame->style, caches_rays);
    const size_t table_bytes =
        (frame->style.placed ? frame->shared_entries : frame->layer.table.entry_count) *
        sizeof(packed_rgba);
    int threads = SMALL_BLOCK;
    if (most_threads_of(variant_for(frame->style)) > threads)
        if (const cudaError_t error = choose_threads(kernel, table_bytes, &threads))
            return error;
    const pixel_group corner = {tile[0] * MARCH_SQUARE, tile[1] * MARCH_SQUARE};
    const int rows = min(tile[3] * MARCH_SQUARE, frame->view.height - corner.top);
    const int height = threads / BLOCK_WIDTH;
    kernel<<<dim3(tile[2], (rows + height - 1) / height), threads, table_bytes, stream>>>(corner,
                                                                                          *frame);
    return cudaGetLastError();
}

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

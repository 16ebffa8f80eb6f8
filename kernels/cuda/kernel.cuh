/* The marcher on the GPU: one thread per pixel. Each file that includes this makes some kernels. */
#pragma once

#include "cuda/kernels.cuh"
#include "pixel.h"

#define DEVICE_INLINE static __device__ __forceinline__
#define CONSTANT static constexpr __host__ __device__

DEVICE_INLINE int block_height(void) {
    return blockDim.x / BLOCK_WIDTH;
}

/* Rows of blocks start from the middle of the tile, where rays take longest, and work outward. */
DEVICE_INLINE pixel_group block_corner(tile_corner tile) {
    const int away = (blockIdx.y + 1) / 2,
              row = (gridDim.y - 1) / 2 + (blockIdx.y % 2 ? away : -away);
    return {tile.left + (int)blockIdx.x * BLOCK_WIDTH, tile.top + row * block_height()};
}

/* A texture unit filters for four threads at once. It is quickest if they read the same slices, so
 * they run across the image or down it, whichever crosses fewer. But it rests only if none of them
 * fetches, so where they often differ in that they form a square. */
DEVICE_INLINE pixel_group own_pixel(const march_view *view, pixel_group corner, bool in_squares) {
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP,
              warps_across = BLOCK_WIDTH / WARP_WIDTH;
    const bool across = fabsf(view->right[2]) <= fabsf(view->up[2]);
    const int x = in_squares ? (lane & 1) + (lane >> 1 & 6)
                  : across   ? lane % WARP_WIDTH
                             : lane / WARP_HEIGHT;
    const int y = in_squares ? (lane >> 1 & 1) + (lane >> 3 & 2)
                  : across   ? lane / WARP_WIDTH
                             : lane % WARP_HEIGHT;
    return {corner.left + warp % warps_across * WARP_WIDTH + x,
            corner.top + warp / warps_across * WARP_HEIGHT + y};
}

/* What a kernel makes constant beyond its variant. */
enum {
    TEXTBOOK = 1 << 0, /* every sample, one at a time */
    UNCACHED = 1 << 1,
    BRICKED = 1 << 2,
    TABULATED = 1 << 3,
    STORED_GRADIENTS = 1 << 4,
    SOFT = 1 << 5,
    CUBIC = 1 << 6,
    CHANNELS = 1 << 7,
    STORED_ROWS = 1 << 8,
    UNCUT = 1 << 9,
    CLASSIC = 1 << 10, /* paths that are not `cinematic` */
    COMMON = 1 << 11,  /* paths whose style is_common */
    UNLABELLED = 1 << 12,
};

CONSTANT bool is_path(march_variant variant) {
    return variant == VARIANT_PATH || variant == VARIANT_LAYERS_PATH;
}

/* The others read only the table of steps, or those of several layers where they are. */
CONSTANT bool copies_table(march_variant variant, int traits) {
    return variant < VARIANT_LAYERS && (traits & SOFT || !(traits & (TABULATED | CHANNELS)));
}

/* A longer batch hides more latency and takes more registers, as many as so many blocks on a
 * multiprocessor leave to each thread. Only a block that copies a large table gains from being
 * large.
 */
typedef struct {
    int batch, most_threads, blocks;
} kernel_shape;

/* clang-format off */
CONSTANT kernel_shape shape_of(march_variant variant, int traits) {
    if (variant >= VARIANT_LAYERS_GENERAL) return {1, LAYERS_BLOCK, 8};
    if (variant == VARIANT_SCALARS_MIP)    return {4, LAYERS_BLOCK, 12};
    if (variant >= VARIANT_LAYERS)         return {traits & UNLABELLED ? 4 : 3, LAYERS_BLOCK, 10};
    if (variant == VARIANT_PATH)           return {traits & COMMON ? 4 : 2, SMALL_BLOCK, 6};
    if (variant == VARIANT_GENERAL)        return {2, LARGE_BLOCK, 3};
    if (traits & TEXTBOOK)                 return {1, LARGE_BLOCK, 3};
    if (traits & CHANNELS)                 return {4, SMALL_BLOCK, 6};
    if (traits & CUBIC)                    return {2, SMALL_BLOCK, 6};
    if (copies_table(variant, traits))     return {4, LARGE_BLOCK, 3};
    return {4, SMALL_BLOCK, 8};
}
/* clang-format on */

template <march_variant VARIANT, int TRAITS, int MODE>
DEVICE_INLINE march_style constant_style(march_style given) {
    march_style style = specialised(given, VARIANT);
    style.batch = shape_of(VARIANT, TRAITS).batch;
    style.bricked = TRAITS & BRICKED;
    style.channels = TRAITS & CHANNELS;
    style.stored_rows = TRAITS & STORED_ROWS;
    if (VARIANT == VARIANT_SEATED)
        style.labels = !(TRAITS & UNLABELLED);
    if (TRAITS & COMMON)
        style = made_common(style);
    if (TRAITS & UNCUT)
        style.cuts = false;
    if (TRAITS & CLASSIC)
        style.cinematic = false;
    if (VARIANT < VARIANT_GENERAL)
        style.skips = !(TRAITS & TEXTBOOK);
    if (VARIANT != VARIANT_GENERAL)
        style.tabulated = TRAITS & TABULATED;
    if (VARIANT != VARIANT_GENERAL)
        style.stored_gradients = TRAITS & STORED_GRADIENTS;
    if (TRAITS & TABULATED)
        style.preintegrated = true;
    if (TRAITS & SOFT)
        style.lighting = LIGHT_SOFT;
    if (TRAITS & CUBIC)
        style.filter = FILTER_CUBIC;
    if (MODE)
        style.mode = (march_mode)MODE;
    if (MODE && !(MODE & ABSORBS))
        style.preintegrated = style.tabulated = false;
    return style;
}

/* Fills the frame's `shared_entries`. */
DEVICE_INLINE void copy_table(const marcher *m, packed_rgba *shared) {
    const march_table *table = &m->layer->table;
    const packed_rgba *from = table->entries + (m->extinctions ? table->entry_count : 0);
    ROLLED
    for (int i = threadIdx.x; i < m->frame->shared_entries; i += blockDim.x)
        shared[i] = from[i];
    __syncthreads();
}

template <march_variant VARIANT, int TRAITS, int MODE>
DEVICE_INLINE void march_block(tile_corner tile, const march_frame *frame,
                               const march_extras *extras) {
    extern __shared__ packed_rgba
        shared[]; /* the table of one layer, or the ray cache of several */
    constexpr bool is_alone = VARIANT < VARIANT_LAYERS, caches = !(TRAITS & UNCACHED);
    constexpr int stride = shape_of(VARIANT, TRAITS).most_threads;
    constexpr int own_slots = TRAITS & CLASSIC   ? CLASSIC_PATH_SLOTS
                              : is_path(VARIANT) ? PATH_SLOTS
                                                 : RAY_SLOTS;
    __shared__ vfloat slots[is_alone && caches ? own_slots * stride : 1];
    vfloat local_slots[own_slots + (is_alone ? 0 : MAX_LAYERS * LAYER_SLOTS)];
    const marcher m = {
        frame,
        constant_style<VARIANT, TRAITS, MODE>(frame->style),
        &frame->layer,
        VARIANT == VARIANT_PATH ? frame->layer.table.entries : shared,
        {caches, (is_alone ? slots : (vfloat *)shared) + threadIdx.x, stride, local_slots},
        VARIANT == VARIANT_PATH ? (const float *)shared : NULL,
        extras};

    const pixel_group corner = block_corner(tile),
                      pixel =
                          own_pixel(&frame->view, corner,
                                    is_alone && TRAITS & TABULATED && !(TRAITS & (SOFT | CUBIC)));
    if (!is_covered(&frame->view, corner.left, corner.top, BLOCK_WIDTH, block_height())) {
        render_uncovered(&m, pixel);
        return;
    }
    if (copies_table(VARIANT, TRAITS))
        copy_table(&m, shared);
    if constexpr (is_path(VARIANT))
        render_paths(&m, pixel);
    else if constexpr (VARIANT >= VARIANT_LAYERS)
        render_layers(&m, pixel);
    else if constexpr (VARIANT == VARIANT_GENERAL || TRAITS & SOFT)
        render_pixels(&m, pixel);
    else
        render_simple_pixels(&m, pixel);
}

/* MODE, unless it is 0, makes the mode a constant. */
template <march_variant VARIANT, int TRAITS, int MODE>
static __global__ void __launch_bounds__(shape_of(VARIANT, TRAITS).most_threads,
                                         shape_of(VARIANT, TRAITS).blocks)
    march_image(tile_corner tile, const __grid_constant__ march_frame frame) {
    march_block<VARIANT, TRAITS, MODE>(tile, &frame, NULL);
}

template <march_variant VARIANT, int TRAITS>
static __global__ void __launch_bounds__(shape_of(VARIANT, TRAITS).most_threads,
                                         shape_of(VARIANT, TRAITS).blocks)
    march_with_extras(tile_corner tile, const __grid_constant__ march_frame frame,
                      const __grid_constant__ march_extras extras) {
    static_assert(sizeof tile + sizeof frame + sizeof extras < 4080, "CUDA 12.0 passes 4 KiB");
    march_block<VARIANT, TRAITS, 0>(tile, &frame, &extras);
}

template <march_variant VARIANT, int TRAITS = 0, int MODE = 0> static march_kernel kernel_of(void) {
    march_kernel kernel = {NULL, shape_of(VARIANT, TRAITS).most_threads,
                           copies_table(VARIANT, TRAITS), VARIANT >= VARIANT_LAYERS};
    if constexpr (TRAITS & CHANNELS || VARIANT == VARIANT_SEATED)
        kernel.function = (const void *)march_with_extras<VARIANT, TRAITS>;
    else
        kernel.function = (const void *)march_image<VARIANT, TRAITS, MODE>;
    return kernel;
}

/* The body of each entry point in tile.h, for the LANES of the file that includes it. */
#pragma once

#ifndef V_BRANCH
#define V_BRANCH 1
#endif
#ifndef CPU_BATCH_SIZE
#define CPU_BATCH_SIZE 4
#endif
#include "cpu/tile.h"
#include "march.h"
#include "pixel.h"

/* Packets are as square as can be, which keeps their rays together. */
enum { PACKET_WIDTH = LANES >= 8 ? 4 : LANES == 4 ? 2 : 1, PACKET_HEIGHT = LANES / PACKET_WIDTH };
enum { CPU_BATCH = LANES == 1 ? 1 : CPU_BATCH_SIZE };

MARCH_INLINE void store_packet(const march_view *view, whole packet, int left, int top,
                               uint32_t *pixels) {
    uint32_t lanes[PACKET_HEIGHT][PACKET_WIDTH];
    memcpy(lanes, &packet, sizeof lanes);
    for (int y = 0; y < PACKET_HEIGHT && top + y < view->height; y++) {
        uint32_t *row = pixels + (size_t)(top + y) * (size_t)view->width + left;
        if (left + PACKET_WIDTH <= view->width)
            memcpy(row, lanes[y], sizeof lanes[y]);
        else
            memcpy(row, lanes[y], (size_t)(view->width - left) * sizeof *row);
    }
}

MARCH_INLINE void march_packets(const march_frame *frame, march_style style, int left, int top,
                                uint32_t *restrict pixels) {
    float lane_columns[LANES], lane_rows[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const int row = lane / PACKET_WIDTH;
        lane_columns[lane] = (float)(lane % PACKET_WIDTH);
        lane_rows[lane] = (float)row;
    }
    real columns, rows, slots[RAY_CACHE_SLOTS];
    memcpy(&columns, lane_columns, sizeof columns);
    memcpy(&rows, lane_rows, sizeof rows);

    const march_view *view = &frame->view;
    const whole background = background_pixel(view);
    for (int y = top; y < top + TILE_HEIGHT && y < view->height; y += PACKET_HEIGHT) {
        for (int x = left; x < left + TILE_WIDTH && x < view->width; x += PACKET_WIDTH) {
            whole packet = background;
            if (may_show_in(view, x, y, PACKET_WIDTH, PACKET_HEIGHT))
                packet = pixel_of(view, march(frame, style, (ray_cache){slots, 1},
                                              columns + (float)x, rows + (float)y));
            store_packet(view, packet, x, y, pixels);
        }
    }
}

/* Each variant is a function of its own, so that the compiler allocates its registers alone. */
#define TILE_VARIANT(name, ...)                                                                    \
    static __attribute__((noinline)) void name(const march_frame *frame, int left, int top,        \
                                               uint32_t *pixels) {                                 \
        march_style style = {__VA_ARGS__};                                                         \
        style.batch = CPU_BATCH;                                                                   \
        march_packets(frame, style, left, top, pixels);                                            \
    }

#define TILE_VARIANTS_OF(suffix, voxels)                                                           \
    TILE_VARIANT(unlit_##suffix, .mode = MARCH_COMPOSITE, .skips = true, .type = (voxels))         \
    TILE_VARIANT(lit_##suffix, .mode = MARCH_COMPOSITE, .shaded = true, .skips = true,             \
                 .type = (voxels))                                                                 \
    TILE_VARIANT(peak_##suffix, .mode = MARCH_PEAK, .skips = true, .type = (voxels))

TILE_VARIANTS_OF(uint8, VOXELS_UINT8)
TILE_VARIANTS_OF(uint16, VOXELS_UINT16)
TILE_VARIANTS_OF(float, VOXELS_FLOAT)

static void any_style(const march_frame *frame, int left, int top, uint32_t *pixels) {
    march_style style = frame->style;
    style.batch = 1;
    march_packets(frame, style, left, top, pixels);
}

static void march_tile(const march_frame *frame, int left, int top, uint32_t *pixels) {
    static tile_marcher *const specialised[][3] = {
        [VOXELS_UINT8] = {unlit_uint8, lit_uint8, peak_uint8},
        [VOXELS_UINT16] = {unlit_uint16, lit_uint16, peak_uint16},
        [VOXELS_FLOAT] = {unlit_float, lit_float, peak_float},
    };
    const march_style style = frame->style;
    if (style.skips && !style.nearest && !style.huge)
        specialised[style.type][style.mode == MARCH_PEAK ? 2 : style.shaded](frame, left, top,
                                                                             pixels);
    else
        any_style(frame, left, top, pixels);
}

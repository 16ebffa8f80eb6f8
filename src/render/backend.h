/* What a renderer needs of a place to march rays. */
#pragma once

#include "render/frame_setup.h"

enum { DEVICE_NAME_SIZE = 256 };

typedef struct backend_interface backend_interface;

/* The start of each backend's own struct. */
typedef struct {
    const backend_interface *does;
    char device[DEVICE_NAME_SIZE];
    fetch_scale fetch;
} backend;

/* Where a frame's pixels go. */
typedef struct {
    uint32_t *pixels; /* NULL to leave them with the backend, and perhaps unfinished until `wait` */
    bool on_device;   /* `pixels` is the GPU's memory; they too are unfinished until `wait` */
    bool sums_passes;
} film_target;

/* Pointers in the arguments are the host's. A backend uses its own copies where it has any. */
struct backend_interface {
    vxm_backend kind;
    /* The finest grid that pays, and the most cells worth keeping, for compositing and for peaks.
     */
    int smallest_cell[2], most_cells[2];

    vxm_status (*probe)(const vxm_renderer_options *options, char device[DEVICE_NAME_SIZE],
                        vxm_report *report);
    /* `*created` is set as soon as there is something to destroy, even if this then fails. */
    vxm_status (*create)(const vxm_volume *volume, const vxm_renderer_options *options,
                         backend **created, vxm_report *report);
    void (*destroy)(backend *self);

    /* NULL if the host's table serves. */
    vxm_status (*set_table)(backend *self, const march_table *table, vxm_report *report);
    /* Each follows the one before: ranges for a grid, then the maps for a table. */
    vxm_status (*measure_cells)(backend *self, cell_grid grid, vxm_report *report);
    vxm_status (*map_cells)(backend *self, cell_grid grid, const cell_test *test, cell_box *present,
                            vxm_report *report);

    vxm_status (*march)(backend *self, march_frame *frame, film_target target, vxm_report *report);
    /* NULL if there is never anything to wait for. */
    vxm_status (*wait)(backend *self, vxm_report *report);
};

extern const backend_interface CPU_BACKEND, GPU_BACKEND;

static inline size_t skip_map_bytes(cell_grid grid, march_mode mode) {
    return (size_t)grid.count * OCTANTS * (mode == MARCH_PEAK ? PEAK_CUBES : 1);
}

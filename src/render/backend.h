/* What a renderer needs of a device: room for voxels, and the kernels. */
#pragma once

#include "render/frame_setup.h"

enum { DEVICE_NAME_SIZE = 256 };

typedef struct backend_ops backend_ops;

/* The start of each backend's own struct. */
typedef struct {
    const backend_ops *ops;
    char name[DEVICE_NAME_SIZE];
    int threads;              /* 0 is all of the pool's */
    double room;              /* bytes for voxels and their skip maps */
    double spare;             /* what those leave of it, for optional copies */
    int longest_axis;         /* of the voxels in one slot */
    int paths_at_once;        /* the most passes of them that one march takes */
    bool is_for_one_picture;  /* which no copy of voxels would repay */
    bool differs_from_single; /* its last frame read such a copy, where one picture would not */
} backend;

/* A box of voxels that a backend holds, with its cells: a whole volume, or a brick. Each backend
 * has a struct of its own behind it. */
typedef struct backend_slot backend_slot;

/* Where a frame's results go. */
typedef struct {
    uint32_t *pixels; /* NULL to leave them with the backend, and perhaps unfinished until `wait` */
    bool on_device;   /* `pixels` is the GPU's memory; they too are unfinished until `wait` */
    bool sums_passes;
    bool resumes;  /* from the backend's partials */
    bool suspends; /* into them, instead of making pixels */
    /* If not NULL, a CPU marches only some tiles, and adds what all would take one thread. */
    double *trial_seconds;
} film_target;

/* See march_film. */
typedef enum { PARTIALS, TOTALS, FILM_BUFFERS } film_buffer;

/* Pointers in the arguments are the host's. A backend uses its own copies where it has any. */
struct backend_ops {
    vxm_backend kind;
    /* The finest grid that pays, and the most cells worth keeping: in general, and with
     * KEEPS_MAXIMUM. */
    int smallest_cell, most_cells[2];

    vxm_status (*probe)(const vxm_renderer_options *options, char name[DEVICE_NAME_SIZE],
                        vxm_report *report);
    /* This and `load` set their result as soon as there is something to free, even if they fail. */
    vxm_status (*create)(const vxm_renderer_options *options, backend **created,
                         vxm_report *report);
    void (*destroy)(backend *self);

    fetch_scale (*fetch_scale_of)(const vxm_volume *volume);
    /* `*slot` is NULL, or one that held a box of the same size and type of level, perhaps of
     * another volume. A streamed box is one of many. */
    vxm_status (*load)(backend *self, const vxm_volume *volume, voxel_box box, bool streamed,
                       backend_slot **slot, vxm_report *report);
    void (*unload)(backend *self, backend_slot *slot);
    /* Before a volume is given up. NULL if only slots know of volumes. */
    void (*forget)(backend *self, const vxm_volume *volume);

    /* Both are NULL if the host's own serves. */
    vxm_status (*set_table)(backend *self, int field, const baked_table *table, vxm_report *report);
    vxm_status (*set_environment)(backend *self, const environment_map *map, vxm_report *report);
    /* Each follows the one before: ranges for a grid, then the maps for a table. `occupied` starts
     * as all cells, and is narrowed unless that would hold up a stream. A slot has a `map` for
     * each layer that shows its volume, whose `entries` are in the device's memory. */
    vxm_status (*measure_cells)(backend *self, backend_slot *slot, cell_grid grid,
                                vxm_report *report);
    vxm_status (*map_cells)(backend *self, backend_slot *slot, int field, int map, cell_grid grid,
                            const cell_test *test, cell_box *occupied, const uint8_t **entries,
                            vxm_report *report);

    /* With a slot for each field; NULL if the frame's brick is empty. */
    vxm_status (*march)(backend *self, backend_slot *const *slots, march_frame *frame,
                        film_target target, vxm_report *report);
    /* NULL if there is never anything to wait for. */
    vxm_status (*wait)(backend *self, vxm_report *report);

    /* From NULL, it becomes zero. */
    vxm_status (*set_film)(backend *self, film_buffer which, const packed_rgba *from, size_t pixels,
                           vxm_report *report);
    vxm_status (*get_film)(backend *self, film_buffer which, packed_rgba *to, size_t pixels,
                           vxm_report *report);
    vxm_status (*find_visible)(backend *self, march_frame *frame, const brick_query *queries,
                               int count, int *visible, vxm_report *report);
};

extern const backend_ops CPU_BACKEND, GPU_BACKEND;

static inline vxm_status backend_wait(backend *device, vxm_report *report) {
    return device->ops->wait ? device->ops->wait(device, report) : VXM_OK;
}

/* Whether this process has already waited for a GPU to start. */
bool gpu_has_started(void);

/* A cell's range, its part in the largest map, and the room to build that. */
enum { MAX_BYTES_PER_CELL = 48 };

static inline size_t skip_map_bytes(cell_grid grid, march_mode mode) {
    return (size_t)grid.count * OCTANTS * (mode & KEEPS_MAXIMUM ? MAX_MAP_CUBES : 1);
}

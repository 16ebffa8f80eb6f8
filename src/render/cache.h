/* The voxels that a device holds, of any number of volumes, within one budget.
 *
 * A volume that fits is one brick. A larger one is cut into several, which take turns in slots. */
#pragma once

#include "render/backend.h"

typedef struct {
    voxel_box part;
    int margin;    /* the voxels that a brick holds beyond its own */
    int counts[3]; /* of bricks along each axis */
    int count;
    int size[3];    /* of every brick, with its margin */
    bool whole;     /* the one brick is the entire volume */
    int slots;      /* how many fit at once */
    int most_cells; /* that each has room for */
} brick_grid;

typedef struct {
    backend_slot *held;
    int brick; /* -1 if none */
    uint64_t last_pass;
    cell_grid cells;       /* that the backend has measured; of size 0 if none */
    cell_test mapped;      /* what its skip map was built for; no intervals if it has none */
    uint64_t mapped_shape; /* the shape_number of that table */
    cell_box occupied;     /* in that map */
} brick_slot;

typedef struct {
    int slot; /* -1 if it is not held */
    bool has_range;
    cell_range range; /* of its fetched values */
} brick_state;

typedef struct cached_volume {
    vxm_volume *volume; /* a reference */
    fetch_scale fetch;
    brick_grid grid;
    brick_slot *slots;
    brick_state *bricks;
    uint64_t pass, loads; /* counts, which decide what is evicted */
    uint64_t last_call;
    struct cached_volume *older;
} cached_volume;

typedef struct {
    backend *device;
    cached_volume *newest;
    uint64_t call; /* of cache_admit */
    uint64_t bytes_loaded;
} voxel_cache;

/* Finds or makes an entry for each volume, for steps of `step` times its smallest spacing or less.
 * They share the budget, and other volumes stay as long as there is room and anyone else has them.
 */
vxm_status cache_admit(voxel_cache *cache, const vxm_volume *const *volumes, int count, double step,
                       cached_volume **entries, vxm_report *report);

/* Leaves the device. */
void cache_clear(voxel_cache *cache);

vxm_status cache_fetch(voxel_cache *cache, cached_volume *entry, int brick, brick_slot **slot,
                       vxm_report *report);

/* Brings a slot's skip map up to date with one of a frame's layers, and describes it there. */
vxm_status cache_map(voxel_cache *cache, const cached_volume *entry, brick_slot *slot,
                     const baked_table *table, march_frame *frame, int layer, vxm_report *report);

/* The voxels that a brick holds. */
voxel_box brick_box(const brick_grid *grid, const int dims[3], int brick);

march_brick describe_brick(const brick_grid *grid, const int dims[3], int brick);

/* How many faces lie between the eye's brick and this one. Along any ray it only rises, so bricks
 * of one rank hide nothing of each other. */
int brick_rank(const brick_grid *grid, const double eye[3], int brick);

/* Which bricks a backend holds, and keeping their skip maps up to date. */
#pragma once

#include "render/brick_grid.h"

typedef struct {
    backend_slot *held;
    int brick; /* -1 if none */
    uint64_t last_round;
    cell_grid cells;  /* that the backend has measured; of size 0 if none */
    cell_test mapped; /* what its skip map was built for; no intervals if it has none */
    cell_box present; /* in that map */
} resident;

typedef struct {
    int slot; /* -1 if it is not held */
    bool has_range;
    cell_range range; /* of its fetched values */
} brick_state;

typedef struct {
    backend *holder;
    brick_grid grid;
    resident *slots;
    brick_state *bricks;
    uint64_t round; /* of passes over the bricks */
    uint64_t loads, bytes_loaded;
} residency;

/* Lets go of all bricks, and cuts the volume afresh. */
vxm_status residency_plan(residency *bricks, int margin, vxm_report *report);
void residency_free(residency *bricks);

/* Call it when the table has changed. */
void residency_forget_maps(residency *bricks);

vxm_status residency_fetch(residency *bricks, int brick, resident **slot, vxm_report *report);

/* Brings a slot's skip map up to date with a frame, and turns the frame's skipping on. */
vxm_status residency_map(residency *bricks, resident *slot, const baked_table *table,
                         march_frame *frame, vxm_report *report);

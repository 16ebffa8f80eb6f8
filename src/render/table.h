/* Bakes a transfer function into the lookup table that the marcher reads. */
#pragma once

#include "cells.h"
#include "voxmarch.h"

typedef enum {
    TABLE_OF_OPACITIES,
    TABLE_OF_EXTINCTIONS, /* with their integrals */
    TABLE_OF_COLORS,      /* all opaque, for projections and surfaces */
    TABLE_OF_REVERSED_COLORS,
} table_kind;

typedef struct {
    /* What it was baked from, to tell when it must be baked again. */
    vxm_transfer transfer;
    table_kind kind;
    double step; /* in the transfer function's units of length */

    double span[2]; /* places 0 and 1, as shares of the scene's range */
    int intervals;  /* 0 until it is first baked */
    int entry_count;
    stored_color entries[MAX_TABLE_INTERVALS + 4];
    uint16_t showing_before[MAX_TABLE_INTERVALS + 2];
    uint64_t shape_number; /* rises when showing_before changes, which outdates a skip map */
} baked_table;

/* Between the voxels of the nearest filter there are no values to integrate over. */
static inline bool scene_preintegrates(const vxm_scene *scene) {
    return scene->sampling == VXM_SAMPLING_PREINTEGRATED && scene->filter != VXM_FILTER_NEAREST;
}

/* Bakes a resolved scene's table, unless `table` holds it already. Returns whether it changed. */
bool table_update(baked_table *table, const vxm_volume *volume, const vxm_scene *scene);

/* Bakes a transfer function into the lookup table that the marcher reads. */
#pragma once

#include "cells.h"
#include "scene/scene.h"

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

    double span[2]; /* coordinates 0 and 1, as fractions of the layer's range */
    int intervals;  /* 0 until it is first baked */
    int entry_count;
    packed_rgba entries[MAX_TABLE_INTERVALS + 4];
    uint16_t visible_before[MAX_TABLE_INTERVALS + 2];
    uint64_t shape_number; /* rises when visible_before changes, which outdates a skip map */
} baked_table;

/* Bakes a resolved layer's table, unless `table` holds it already. Returns whether it changed. */
bool table_update(baked_table *table, const scene_layer *layer, const scene_view *view,
                  march_style style);

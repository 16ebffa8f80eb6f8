/* Bakes a transfer function into the lookup table that the marcher reads. */
#pragma once

#include "cells.h"
#include "voxmarch.h"

typedef struct {
    /* What it was baked from, to tell when it must be baked again. */
    vxm_transfer transfer;
    double range[2], step;
    vxm_mode mode;

    double values[2]; /* at places 0 and 1, in the data's units */
    int intervals;    /* 0 until it is first baked */
    table_entry entries[MAX_TABLE_INTERVALS + 2];
    uint16_t showing_before[MAX_TABLE_INTERVALS + 2];
} baked_table;

/* Bakes a resolved scene's table, unless `table` holds it already. Returns whether it changed. */
bool table_update(baked_table *table, const vxm_scene *scene);

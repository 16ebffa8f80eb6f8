/* Empty-space skipping, as both backends prepare it.
 *
 * The volume is cut into macrocells, each with the range of its values. A cell is occupied if that
 * range meets a visible part of the table. For each octant of ray directions, a map then holds
 *
 *     d(c) = the side, in cells, of the largest empty cube with a corner in c that opens that way,
 *
 * which is the anisotropic Chebyshev distance to an occupied cell. See Deakin and Knackstedt,
 * "Efficient ray casting of volumetric images using distance maps for empty space skipping",
 * Computational Visual Media 6, 2020. march.h turns d into a leap. */
#pragma once

#include <math.h>

#include "frame.h"

/* Along each axis, cell c spans the voxel centres from (c - 1) * size to c * size. So neighbours
 * share a face of voxels, and a sample inside a cell reads only that cell's voxels. */
typedef struct {
    int size;
    int reach; /* voxels beyond those that the filter also reads */
    int counts[3];
    int count;
} cell_grid;

/* The extremes of a cell's fetched values. If all are NaN, low is above high. */
typedef struct __attribute__((aligned(8))) {
    float low, high;
} cell_range;

/* The cells from `first` to `last` on each axis; none if first is above last. */
typedef struct {
    int first[3], last[3];
} cell_box;

/* What decides whether a cell can change a pixel. */
typedef struct {
    march_style style;
    march_table table;
    const uint32_t *visible_before; /* for each entry, how many before it are not clear */
} cell_test;

enum { OCTANTS = 8, MAX_MAP_CUBES = 4 };

MARCH_INLINE cell_box cell_box_of_none(void) {
    const cell_box none = {{INT32_MAX, INT32_MAX, INT32_MAX}, {-1, -1, -1}};
    return none;
}

MARCH_INLINE int voxel_within(int voxel, int voxels) {
    return voxel < 0 ? 0 : voxel < voxels ? voxel : voxels - 1;
}

MARCH_INLINE int cell_first_voxel(cell_grid grid, int cell, int voxels) {
    return voxel_within((cell - 1) * grid.size - grid.reach, voxels);
}

MARCH_INLINE int cell_last_voxel(cell_grid grid, int cell, int voxels) {
    return voxel_within(cell * grid.size + grid.reach, voxels);
}

/* Bit `axis` of an octant is set if its rays run down that axis. */
MARCH_INLINE int octant_direction(int octant, int axis) {
    return octant >> axis & 1 ? -1 : 1;
}

/* coord * scale, rounded up, for a coordinate from 0 to 1. The slack keeps a value that
 * sits exactly on a table entry, as a background often does, from rounding up to the next. */
MARCH_INLINE int coord_rounded_up(float coord, int scale) {
    return (int)((coord > 0 ? coord < 1 ? coord : 1 : 0) * (float)scale + 0.999f);
}

MARCH_INLINE float cell_coord(const cell_test *test, float value) {
    const march_table *table = &test->table;
    if (test->style.logarithmic)
        value = log2f(fmaxf(value * table->log_gain + table->log_offset, 1e-37f));
    return value * table->scale + table->bias;
}

/* 0 if the cell can change no pixel. Otherwise 1, or with KEEPS_MAXIMUM its top coordinate in
 * 255ths. */
MARCH_INLINE uint8_t cell_occupancy(const cell_test *test, cell_range range) {
    if (!(range.low <= range.high))
        return 0;
    if (test->style.labels)
        return test->visible_before[(int)(range.high * test->table.level_scale + 0.5f) + 1] >
               test->visible_before[(int)(range.low * test->table.level_scale + 0.5f)];
    const float a = cell_coord(test, range.low), b = cell_coord(test, range.high);
    const float from = a < b ? a : b, to = a < b ? b : a;
    const march_table *table = &test->table;
    if (test->style.mode & KEEPS_MAXIMUM)
        return (uint8_t)coord_rounded_up(to, 255);
    if (test->style.mode & FINDS_SURFACE)
        return from <= table->iso + 1e-5f && to >= table->iso - 1e-5f;
    const int first = table->intervals - coord_rounded_up(1 - from, table->intervals);
    const int last = coord_rounded_up(to, table->intervals);
    return test->visible_before[last + 1] > test->visible_before[first];
}

/* The grid of cells behind empty-space skipping, as both backends build it. */
#pragma once

#include <math.h>

#include "frame.h"

#ifdef __CUDACC__
#define CELLS_INLINE static __host__ __device__ __forceinline__
#else
#define CELLS_INLINE static inline
#endif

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
    const uint16_t *showing_before; /* for each entry, how many before it are not clear */
} cell_test;

enum { OCTANTS = 8, PEAK_CUBES = 4 };

CELLS_INLINE cell_box cell_box_of_none(void) {
    const cell_box none = {{INT32_MAX, INT32_MAX, INT32_MAX}, {-1, -1, -1}};
    return none;
}

CELLS_INLINE int voxel_within(int voxel, int voxels) {
    return voxel < 0 ? 0 : voxel < voxels ? voxel : voxels - 1;
}

CELLS_INLINE int cell_first_voxel(cell_grid grid, int cell, int voxels) {
    return voxel_within((cell - 1) * grid.size - grid.reach, voxels);
}

CELLS_INLINE int cell_last_voxel(cell_grid grid, int cell, int voxels) {
    return voxel_within(cell * grid.size + grid.reach, voxels);
}

/* Bit `axis` of an octant is set if its rays run down that axis. */
CELLS_INLINE int octant_direction(int octant, int axis) {
    return octant >> axis & 1 ? -1 : 1;
}

/* The lowest whole number at or above a place's share of `scale`. The slack keeps a value that
 * sits exactly on a table entry, as a background often does, from rounding up to the next. */
CELLS_INLINE int place_rounded_up(float place, int scale) {
    return (int)((place > 0 ? place < 1 ? place : 1 : 0) * (float)scale + 0.999f);
}

CELLS_INLINE float cell_place(const cell_test *test, float value) {
    const march_table *table = &test->table;
    if (test->style.logarithmic)
        value = log2f(fmaxf(value * table->log_gain + table->log_offset, 1e-37f));
    return value * table->scale + table->bias;
}

/* 0 if the cell can change no pixel. Otherwise 1, or for peaks its highest place in 255ths. */
CELLS_INLINE uint8_t cell_presence(const cell_test *test, cell_range range) {
    if (!(range.low <= range.high))
        return 0;
    const float a = cell_place(test, range.low), b = cell_place(test, range.high);
    const float from = a < b ? a : b, to = a < b ? b : a;
    const march_table *table = &test->table;
    if (test->style.mode == MARCH_PEAK)
        return (uint8_t)place_rounded_up(to, 255);
    if (test->style.mode == MARCH_ISO)
        return from <= table->iso + 1e-5f && to >= table->iso - 1e-5f;
    const int first = table->intervals - place_rounded_up(1 - from, table->intervals);
    const int last = place_rounded_up(to, table->intervals);
    return test->showing_before[last + 1] > test->showing_before[first];
}

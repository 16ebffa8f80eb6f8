/* Building the skip maps of cells.h on the CPU. */
#include "cpu/kernels.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

enum { RUN = 1024, RUN_WITH_EDGES = RUN + 3 }; /* voxels of a row that are worked on at once */

static int least(int a, int b) {
    return a < b ? a : b;
}

static size_t row_start(cell_grid grid, int y, int z) {
    return ((size_t)z * (size_t)grid.counts[1] + (size_t)y) * (size_t)grid.counts[0];
}

/* A block of voxels: the part of a row of cells that is measured at once. */
typedef struct {
    int first[3], last[3];
} voxel_block;

/* The extremes down each column of x in a block. One loop a type, vectorised at its own width. */
#define DEFINE_COLUMN_EXTREMES(name, c_type, lowest, highest)                                      \
    static void name(const march_volume *volume, voxel_block block, cell_range *columns) {         \
        const int width = block.last[0] - block.first[0] + 1;                                      \
        c_type low[RUN_WITH_EDGES], high[RUN_WITH_EDGES];                                          \
        for (int x = 0; x < width; x++) {                                                          \
            low[x] = (highest);                                                                    \
            high[x] = (lowest);                                                                    \
        }                                                                                          \
        for (int z = block.first[2]; z <= block.last[2]; z++) {                                    \
            for (int y = block.first[1]; y <= block.last[1]; y++) {                                \
                const c_type *row = (const c_type *)volume->voxels + z * volume->pitch[2] +        \
                                    y * volume->pitch[1] + block.first[0];                         \
                for (int x = 0; x < width; x++) {                                                  \
                    low[x] = row[x] < low[x] ? row[x] : low[x];                                    \
                    high[x] = row[x] > high[x] ? row[x] : high[x];                                 \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        for (int x = 0; x < width; x++)                                                            \
            columns[x] = (cell_range){low[x], high[x]};                                            \
    }

DEFINE_COLUMN_EXTREMES(uint8_extremes, uint8_t, 0, UINT8_MAX)
DEFINE_COLUMN_EXTREMES(uint16_extremes, uint16_t, 0, UINT16_MAX)
DEFINE_COLUMN_EXTREMES(float_extremes, float, -INFINITY, INFINITY)

static cell_range range_over(const cell_range *columns, int first, int last) {
    cell_range range = columns[first];
    for (int x = first + 1; x <= last; x++) {
        range.low = columns[x].low < range.low ? columns[x].low : range.low;
        range.high = columns[x].high > range.high ? columns[x].high : range.high;
    }
    return range;
}

void measure_cell_slice(const march_volume *volume, voxel_type type, cell_grid grid, int z,
                        cell_range *ranges) {
    const int dims[3] = {(int)volume->size[0], (int)volume->size[1], (int)volume->size[2]};
    const int cells_per_run = RUN / grid.size;
    cell_range columns[RUN_WITH_EDGES] = {0};
    for (int y = 0; y < grid.counts[1]; y++) {
        for (int start = 0; start < grid.counts[0]; start += cells_per_run) {
            const int first[3] = {start, y, z};
            const int last[3] = {least(start + cells_per_run, grid.counts[0]) - 1, y, z};
            voxel_block block;
            for (int axis = 0; axis < 3; axis++) {
                block.first[axis] = cell_first_voxel(grid, first[axis], dims[axis]);
                block.last[axis] = cell_last_voxel(grid, last[axis], dims[axis]);
            }
            (type == VOXELS_UINT8    ? uint8_extremes
             : type == VOXELS_UINT16 ? uint16_extremes
                                     : float_extremes)(volume, block, columns);
            for (int x = first[0]; x <= last[0]; x++)
                ranges[row_start(grid, y, z) + (size_t)x] =
                    range_over(columns, cell_first_voxel(grid, x, dims[0]) - block.first[0],
                               cell_last_voxel(grid, x, dims[0]) - block.first[0]);
        }
    }
}

void test_cell_slice(const cell_test *test, cell_grid grid, int z, const cell_range *ranges,
                     uint8_t *occupancy) {
    const cell_test local = *test; /* which the stores below cannot be changing */
    for (size_t i = row_start(grid, 0, z), end = row_start(grid, 0, z + 1); i < end; i++)
        occupancy[i] = cell_occupancy(&local, ranges[i]);
}

cell_box box_of_occupied_cells(cell_grid grid, const uint8_t *occupancy) {
    cell_box box = cell_box_of_none();
    for (int z = 0; z < grid.counts[2]; z++) {
        for (int y = 0; y < grid.counts[1]; y++) {
            const uint8_t *row = occupancy + row_start(grid, y, z);
            int first[3] = {0, y, z}, last[3] = {grid.counts[0] - 1, y, z};
            while (first[0] <= last[0] && !row[first[0]])
                first[0]++;
            while (first[0] < last[0] && !row[last[0]])
                last[0]--;
            for (int axis = 0; axis < 3 && first[0] <= last[0]; axis++) {
                box.first[axis] = least(box.first[axis], first[axis]);
                box.last[axis] = -least(-box.last[axis], -last[axis]);
            }
        }
    }
    return box;
}

/* A row of cells, and where the three rows start that lie some way ahead of it in y, in z and in
 * both. Where the grid ends first, its last row stands in. */
typedef struct {
    size_t own, ahead[3];
} row_group;

static int count_from_far_end(cell_grid grid, int octant, int axis, int distance) {
    distance = distance < 0 ? 0 : distance;
    return octant_direction(octant, axis) > 0 ? grid.counts[axis] - 1 - distance : distance;
}

/* `y` and `z` are counted from the far end, as the octant's rays see it. */
static row_group rows_at(cell_grid grid, int octant, int y, int z, int ahead) {
    const int ys[2] = {count_from_far_end(grid, octant, 1, y),
                       count_from_far_end(grid, octant, 1, y - ahead)};
    const int zs[2] = {count_from_far_end(grid, octant, 2, z),
                       count_from_far_end(grid, octant, 2, z - ahead)};
    return (row_group){row_start(grid, ys[0], zs[0]),
                       {row_start(grid, ys[1], zs[0]), row_start(grid, ys[0], zs[1]),
                        row_start(grid, ys[1], zs[1])}};
}

/* A clear cell's cube is one larger than the least of those of its seven neighbours ahead. */
static void map_clear_row(row_group rows, int width, int direction, const uint8_t *occupancy,
                          uint8_t *map) {
    uint8_t *own = map + rows.own;
    const uint8_t *a = map + rows.ahead[0], *b = map + rows.ahead[1], *c = map + rows.ahead[2];
#pragma omp simd
    for (int x = 0; x < width; x++) {
        const uint8_t smaller = a[x] < b[x] ? a[x] : b[x];
        own[x] = smaller < c[x] ? smaller : c[x];
    }
    int limit = UINT8_MAX - 1;
    for (int x = direction > 0 ? width - 1 : 0; x >= 0 && x < width; x -= direction) {
        const int beside = least(own[x], UINT8_MAX - 1);
        const int side = occupancy[rows.own + (size_t)x] ? 0 : least(beside, limit) + 1;
        own[x] = (uint8_t)side;
        limit = least(side, beside);
    }
}

void map_clear_cubes(cell_grid grid, const uint8_t *occupancy, int octant, uint8_t *map) {
    memset(map, UINT8_MAX, (size_t)grid.count); /* a row that stands in for itself is no limit */
    for (int z = 0; z < grid.counts[2]; z++)
        for (int y = 0; y < grid.counts[1]; y++)
            map_clear_row(rows_at(grid, octant, y, z, 1), grid.counts[0],
                          octant_direction(octant, 0), occupancy, map);
}

/* A cube's maximum is the highest of the eight cubes of half its side that fill it. */
static void map_maxima_row(row_group rows, int width, int ahead, int cube, uint32_t *map) {
    const int from = 8 * (cube - 1), to = 8 * cube;
    uint32_t *own = map + rows.own;
    const uint32_t *a = map + rows.ahead[0], *b = map + rows.ahead[1], *c = map + rows.ahead[2];
#pragma omp simd
    for (int x = 0; x < width; x++) {
        const uint8_t maxima[4] = {(uint8_t)(own[x] >> from), (uint8_t)(a[x] >> from),
                                   (uint8_t)(b[x] >> from), (uint8_t)(c[x] >> from)};
        const uint8_t first = maxima[0] > maxima[1] ? maxima[0] : maxima[1];
        const uint8_t second = maxima[2] > maxima[3] ? maxima[2] : maxima[3];
        own[x] |= (uint32_t)(first > second ? first : second) << to;
    }
    /* In this order, each cell is read before it is changed. */
    const uint32_t new_byte = 0xffU << to;
    const int direction = ahead > 0 ? 1 : -1;
    for (int x = ahead > 0 ? 0 : width - 1; x >= 0 && x < width; x += direction) {
        const int other = x + ahead < 0 ? 0 : least(x + ahead, width - 1);
        const uint32_t raised = (own[x] & ~new_byte) | (own[other] & new_byte);
        own[x] = raised > own[x] ? raised : own[x];
    }
}

void map_cube_maxima(cell_grid grid, const uint8_t *occupancy, int octant, uint32_t *map) {
    for (int i = 0; i < grid.count; i++)
        map[i] = occupancy[i];
    for (int cube = 1; cube < MAX_MAP_CUBES; cube++) {
        const int half = 1 << (cube - 1);
        for (int z = 0; z < grid.counts[2]; z++)
            for (int y = 0; y < grid.counts[1]; y++)
                map_maxima_row(rows_at(grid, octant, y, z, half), grid.counts[0],
                               half * octant_direction(octant, 0), cube, map);
    }
}

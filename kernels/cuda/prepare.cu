/* Preparing a volume on the GPU: the skip maps of cells.h, and the 16-bit stretch. */
#include "cuda/launch.h"

#include <math.h>

enum { THREADS = 256 };

/* Building takes time in proportion to this, and longer leaps gain little. */
enum { LARGEST_CLEAR_CUBE = 32 };

static __device__ __forceinline__ int own_cell(void) {
    return blockIdx.x * THREADS + threadIdx.x;
}

static __device__ __forceinline__ int pitch_of(cell_grid grid, int axis) {
    return axis == 0 ? 1 : axis == 1 ? grid.counts[0] : grid.counts[0] * grid.counts[1];
}

static __device__ __forceinline__ int coordinate_of(cell_grid grid, int cell, int axis) {
    return cell / pitch_of(grid, axis) % grid.counts[axis];
}

/* How many cells lie beyond this one, as the octant's rays see it. */
static __device__ __forceinline__ int cells_ahead(cell_grid grid, int cell, int octant, int axis) {
    const int at = coordinate_of(grid, cell, axis);
    return octant_direction(octant, axis) > 0 ? grid.counts[axis] - 1 - at : at;
}

static __global__ void measure_cells(cudaTextureObject_t texture, int3 dims, cell_grid grid,
                                     int from, int to, cell_range *ranges) {
    const int cell = from + own_cell();
    if (cell >= to)
        return;
    const int voxels[3] = {dims.x, dims.y, dims.z};
    int first[3], last[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = cell_first_voxel(grid, coordinate_of(grid, cell, axis), voxels[axis]);
        last[axis] = cell_last_voxel(grid, coordinate_of(grid, cell, axis), voxels[axis]);
    }
    cell_range range = {INFINITY, -INFINITY};
    for (int z = first[2]; z <= last[2]; z++) {
        for (int y = first[1]; y <= last[1]; y++) {
            for (int x = first[0]; x <= last[0]; x++) {
                const float value = tex3D<float>(texture, x + 0.5f, y + 0.5f, z + 0.5f);
                range.low = fminf(range.low, value);
                range.high = fmaxf(range.high, value);
            }
        }
    }
    ranges[cell] = range;
}

static __global__ void test_cells(cell_test test, cell_grid grid, const cell_range *ranges,
                                  uint8_t *occupancy, cell_box *box) {
    const int cell = own_cell();
    if (cell >= grid.count)
        return;
    const uint8_t occupied = cell_occupancy(&test, ranges[cell]);
    occupancy[cell] = occupied;
    for (int axis = 0; axis < 3 && occupied && box; axis++) {
        /* Few cells widen the box, so looking first saves nearly all of the atomics. */
        const int at = coordinate_of(grid, cell, axis);
        if (at < __ldcg(&box->first[axis]))
            atomicMin(&box->first[axis], at);
        if (at > __ldcg(&box->last[axis]))
            atomicMax(&box->last[axis], at);
    }
}

/* Grows clear lines into squares, or squares into cubes; along x it finds the lines. Each pass
 * doubles the number of maps, since it runs both ways along its axis. */
template <int AXIS>
static __global__ void grow_clear(cell_grid grid, const uint8_t *__restrict__ smaller,
                                  uint8_t *__restrict__ grown) {
    const int cell = own_cell(), octant = blockIdx.y;
    if (cell >= grid.count)
        return;
    const uint8_t *next = smaller + octant % (1 << AXIS) * grid.count + cell;
    const int pitch = pitch_of(grid, AXIS) * octant_direction(octant, AXIS);
    const int ahead = cells_ahead(grid, cell, octant, AXIS);
    int side = LARGEST_CLEAR_CUBE;
    for (int distance = 0; distance < side && distance <= ahead; distance++, next += pitch) {
        const int there = AXIS > 0 ? *next : *next ? 0 : LARGEST_CLEAR_CUBE;
        side = min(side, max(distance, there));
    }
    grown[octant * grid.count + cell] = (uint8_t)side;
}

/* A cube's maximum is the highest of the eight cubes of half its side that fill it. */
static __global__ void grow_maxima(cell_grid grid, const uint8_t *occupancy, int cube,
                                   uint8_t *map) {
    const int cell = own_cell(), octant = blockIdx.y;
    if (cell >= grid.count)
        return;
    uint8_t *entry = map + ((size_t)octant * grid.count + cell) * MAX_MAP_CUBES;
    if (cube == 0) {
        entry[0] = occupancy[cell];
        return;
    }
    int to_half[3], maximum = 0;
    for (int axis = 0; axis < 3; axis++)
        to_half[axis] = min(1 << (cube - 1), cells_ahead(grid, cell, octant, axis)) *
                        pitch_of(grid, axis) * octant_direction(octant, axis);
    for (int part = 0; part < 8; part++) {
        const int offset =
            (part & 1) * to_half[0] + (part >> 1 & 1) * to_half[1] + (part >> 2) * to_half[2];
        maximum = max(maximum, (int)entry[offset * MAX_MAP_CUBES + cube - 1]);
    }
    entry[cube] = (uint8_t)maximum;
}

static dim3 blocks_for(cell_grid grid, int maps) {
    return dim3((grid.count + THREADS - 1) / THREADS, maps);
}

cudaError_t launch_measure_cells(cudaTextureObject_t texture, const int dims[3], cell_grid grid,
                                 int first, int count, cell_range *ranges, cudaStream_t stream) {
    measure_cells<<<(count + THREADS - 1) / THREADS, THREADS, 0, stream>>>(
        texture, make_int3(dims[0], dims[1], dims[2]), grid, first, first + count, ranges);
    return cudaGetLastError();
}

cudaError_t launch_build_skip_map(const cell_test *test, cell_grid grid, const cell_range *ranges,
                                  uint8_t *scratch, uint8_t *map, cell_box *box,
                                  cudaStream_t stream) {
    uint8_t *occupancy = scratch, *lines = occupancy + grid.count,
            *squares = lines + 2 * grid.count;
    test_cells<<<blocks_for(grid, 1), THREADS, 0, stream>>>(*test, grid, ranges, occupancy, box);
    if (test->style.mode & KEEPS_MAXIMUM) {
        for (int cube = 0; cube < MAX_MAP_CUBES; cube++)
            grow_maxima<<<blocks_for(grid, OCTANTS), THREADS, 0, stream>>>(grid, occupancy, cube,
                                                                           map);
    } else {
        grow_clear<0><<<blocks_for(grid, 2), THREADS, 0, stream>>>(grid, occupancy, lines);
        grow_clear<1><<<blocks_for(grid, 4), THREADS, 0, stream>>>(grid, lines, squares);
        grow_clear<2><<<blocks_for(grid, OCTANTS), THREADS, 0, stream>>>(grid, squares, map);
    }
    return cudaGetLastError(); /* it keeps an error from any of the launches */
}

static __global__ void stretch(cudaSurfaceObject_t surface, int3 dims, int lowest, int factor,
                               int first) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = first + blockIdx.z, x_bytes = x * (int)sizeof(uint16_t);
    if (x >= dims.x || y >= dims.y)
        return;
    const int level = surf3Dread<uint16_t>(surface, x_bytes, y, z);
    surf3Dwrite((uint16_t)((level - lowest) * factor), surface, x_bytes, y, z);
}

cudaError_t launch_stretch(cudaSurfaceObject_t surface, const int dims[3], int lowest, int factor,
                           int first, int count, cudaStream_t stream) {
    const dim3 threads(32, 8), blocks((dims[0] + 31) / 32, (dims[1] + 7) / 8, count);
    stretch<<<blocks, threads, 0, stream>>>(surface, make_int3(dims[0], dims[1], dims[2]), lowest,
                                            factor, first);
    return cudaGetLastError();
}

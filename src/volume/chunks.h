/* A pass over all voxels, in chunks, on every core. */
#pragma once

#include "base/numbers.h"
#include "voxmarch.h"

/* Fixed, so that sums come out the same on any number of cores. */
enum { CHUNK_VOXELS = 1 << 20 };

typedef struct {
    size_t index, first, count;
} voxel_chunk;

typedef void chunk_job(void *context, voxel_chunk chunk);

static inline size_t chunk_count(size_t voxels) {
    return divide_up(voxels, CHUNK_VOXELS);
}

vxm_status for_each_chunk(size_t voxels, chunk_job *job, void *context, const char *stage,
                          vxm_report *report);

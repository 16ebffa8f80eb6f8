/* Reading voxels from wherever they are. A "paged" volume stays in its mapped file, as stored, and
 * its pages are handed back after use, so that it takes next to no memory. */
#pragma once

#include <stdatomic.h>

#include "volume/volume.h"

enum { RECENT_VOXELS = 4 };

struct recent_voxels {
    atomic_size_t indices[RECENT_VOXELS], turn;
};

void volume_read_levels(const vxm_volume *volume, size_t first, size_t count, void *levels);

/* Up to RUN_VOXELS levels, as doubles. */
void volume_read_numbers(const vxm_volume *volume, size_t first, size_t count, double *levels);

/* These voxels will not be read again soon. */
void volume_release(const vxm_volume *volume, size_t first, size_t count);

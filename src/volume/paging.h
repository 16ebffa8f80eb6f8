/* Reading voxels from wherever they are. A "paged" volume stays in its mapped file, as stored, and
 * its pages are handed back after use, so that it takes next to no memory. */
#pragma once

#include "volume/volume.h"

enum { NATIVE_RUN_VOXELS = 2048 };

typedef struct {
    double bytes[NATIVE_RUN_VOXELS];
} run_scratch;

/* Up to NATIVE_RUN_VOXELS voxels, aligned and in this machine's order: in place, or in `scratch`.
 */
const void *native_run(const buffer *voxels, vxm_type type, bool swapped, size_t first,
                       size_t count, run_scratch *scratch);

void volume_read_levels(const vxm_volume *volume, size_t first, size_t count, void *levels);

/* These voxels will not be read again soon. */
void volume_release(const vxm_volume *volume, size_t first, size_t count);

/* Box-shaped parts of a volume's levels, whether those are in memory or still in their file. */
#pragma once

#include "base/pool.h"
#include "volume/volume.h"

size_t box_bytes(const vxm_volume *volume, const int size[3]);

/* The box's first level, among those of a volume that is not paged. */
const uint8_t *box_start(const vxm_volume *volume, voxel_box box);

/* The levels themselves if the box is one stretch of memory, and otherwise NULL. */
const uint8_t *box_in_place(const vxm_volume *volume, voxel_box box);

/* Copies the levels, x fastest and with no gaps. */
vxm_status box_read(const vxm_volume *volume, voxel_box box, void *levels, int threads,
                    vxm_report *report);

/* The lowest and the highest level; the first is the higher if all are NaN. */
vxm_status box_range(const vxm_volume *volume, voxel_box box, double range[2], int threads,
                     vxm_report *report);

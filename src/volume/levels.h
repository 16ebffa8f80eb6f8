/* Turns stored voxels into one of the three types that both backends can filter. */
#pragma once

#include "base/buffer.h"

/* stored = scale * level + offset */
typedef struct {
    vxm_type type, level_type;
    double scale, offset;
    bool changes_voxels;
} level_conversion;

/* Of the finite values; 0 if there are none. */
typedef struct {
    double min, max, mean;
    bool has_infinity;
} voxel_statistics;

level_conversion choose_conversion(vxm_type type, const voxel_statistics *statistics);

/* For a conversion that changes voxels. `levels` may be the same memory as `stored`. */
void convert_to_levels(const level_conversion *work, const void *stored, void *levels,
                       size_t count);

/* Converts all that `voxels` holds, with hardly any more memory. */
vxm_status convert_buffer(const level_conversion *work, buffer *voxels, vxm_report *report);

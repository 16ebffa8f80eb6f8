/* Turns stored voxels into one of the three types that both backends can filter. */
#pragma once

#include "volume/statistics.h"

/* stored = scale * level + offset */
typedef struct {
    vxm_type type, level_type;
    double scale, offset;
    bool changes_voxels;
} level_conversion;

level_conversion choose_conversion(vxm_type type, const voxel_statistics *statistics);

/* Its context is a level_conversion. */
voxel_rewriter convert_to_levels;

/* The eight voxel types. */
#pragma once

#include "voxmarch.h"

/* Indexed by vxm_type; ends with NULL. */
extern const char *const VOXEL_TYPE_NAMES[];

/* Reads `count` voxels, from the one numbered `first`, as doubles. */
void voxels_to_doubles(const void *voxels, vxm_type type, size_t first, size_t count,
                       double *values);

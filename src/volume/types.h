/* The eight voxel types. */
#pragma once

#include "voxmarch.h"

/* Loops take this many voxels at a time: few enough for the stack, the cache and 32-bit sums. */
enum { RUN_VOXELS = 2048 };

/* Indexed by vxm_type; ends with NULL. */
extern const char *const VOXEL_TYPE_NAMES[];

/* Reads `count` voxels, from the one numbered `first`, as doubles. */
void voxels_to_doubles(const void *voxels, vxm_type type, size_t first, size_t count,
                       double *values);

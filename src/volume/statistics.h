/* The range and the mean of a volume's stored values. */
#pragma once

#include "volume/stored.h"

typedef struct {
    double min, max, mean; /* of the finite values; 0 if there are none */
    bool has_infinity;
} voxel_statistics;

vxm_status statistics_measure(const stored_volume *stored, voxel_statistics *statistics,
                              vxm_report *report);

typedef struct {
    size_t first, count; /* the voxels that this process reads */
    bool pages_out;
    const vxm_team *team; /* whose members read the others */
} statistics_scope;

vxm_status statistics_measure_part(const stored_volume *stored, const statistics_scope *scope,
                                   voxel_statistics *statistics, vxm_report *report);

/* Widens `range` to hold up to RUN_VOXELS voxels. */
void statistics_widen(const void *voxels, vxm_type type, size_t count, double range[2]);

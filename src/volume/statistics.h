/* The range and the mean of a volume's stored values. */
#pragma once

#include "volume/stored.h"

typedef struct {
    double min, max, mean; /* of the finite values; 0 if there are none */
    bool has_infinity;
} voxel_statistics;

vxm_status statistics_measure(const stored_volume *stored, voxel_statistics *statistics,
                              vxm_report *report);

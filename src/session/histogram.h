/* A volume's histogram, to be drawn over any range and on any scale without counting again. */
#pragma once

#include "voxmarch.h"

enum { TIER_BINS = 4096, MAX_TIERS = 4 };

typedef struct {
    double range[2];
    int bins;
    double below[TIER_BINS + 1]; /* how many voxels come before each bin */
} histogram_tier;

/* The first tier spans all values. Each further one magnifies the part where most of them crowd,
 * as they do beside an outlier or at the foot of a logarithmic scale. */
typedef struct {
    int tier_count;
    histogram_tier tiers[MAX_TIERS];
} tiered_histogram;

vxm_status histogram_take(const vxm_volume *volume, tiered_histogram *counted, vxm_report *report);

/* About how many voxels have a value between these. */
double histogram_between(const tiered_histogram *self, double from, double to);

/* An even sample of a volume's voxels, small enough to study at any size of volume. */
#pragma once

#include "voxmarch.h"

typedef struct {
    int counts[3]; /* of samples along each axis */
    size_t count;
    double *values; /* in the data's units, x fastest */
} volume_survey;

vxm_status survey_take(const vxm_volume *volume, volume_survey *survey, vxm_report *report);
void survey_free(volume_survey *survey);

/* The voxel index, along an axis of `voxels`, of the sample numbered `sample` of `count`. */
static inline int survey_voxel(int sample, int count, int voxels) {
    return (int)((2 * (int64_t)sample + 1) * voxels / (2 * (int64_t)count));
}

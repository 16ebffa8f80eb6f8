/* An even sample of a volume's voxels, small enough to study at any size of volume. */
#pragma once

#include "voxmarch.h"

typedef struct {
    int counts[3]; /* of samples along each axis */
    int dims[3];   /* of the volume */
    size_t count;
    double *values; /* in the data's units, x fastest */
} volume_survey;

vxm_status survey_take(const vxm_volume *volume, volume_survey *survey, vxm_report *report);
void survey_free(volume_survey *survey);

/* Takes the survey, with the volume's team, and stores it for every later survey_take. */
vxm_status survey_keep(vxm_volume *volume, vxm_report *report);

/* The voxel that a sample was taken from. */
void survey_voxel(const volume_survey *survey, size_t sample, int voxel[3]);

/* The value of the voxel after a sample's along an axis; NaN past the volume's end. */
double survey_neighbour(const volume_survey *survey, const vxm_volume *volume, size_t sample,
                        int axis);

/* The share of the samples whose values are from `low` to `high`. */
double survey_share(const volume_survey *survey, double low, double high);

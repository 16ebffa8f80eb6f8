#include "volume/survey.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "volume/volume.h"

enum { MAX_SAMPLES_PER_AXIS = 72 };

/* The index, along an axis of `voxels`, of the sample numbered `sample` of `count`. */
static int voxel_along(int sample, int count, int voxels) {
    return (int)((2 * (int64_t)sample + 1) * voxels / (2 * (int64_t)count));
}

/* Samples each voxel of the lattice, or the one `ahead` of it. */
static void sample_own_part(const vxm_volume *volume, const int counts[3], const int ahead[3],
                            double *values) {
    const int *dims = volume->info.dims;
    int columns[MAX_SAMPLES_PER_AXIS];
    for (int x = 0; x < counts[0]; x++)
        columns[x] = voxel_along(x, counts[0], dims[0]) + ahead[0];
    for (int z = 0; z < counts[2]; z++) {
        const int slice = voxel_along(z, counts[2], dims[2]),
                  within = slice - volume->part.first[2];
        for (int y = 0; y < counts[1] && within >= 0 && within < volume->part.size[2]; y++) {
            const int row = voxel_along(y, counts[1], dims[1]) + ahead[1];
            for (int x = 0; x < counts[0]; x++)
                values[(z * counts[1] + y) * counts[0] + x] =
                    vxm_volume_value(volume, columns[x], row, slice + ahead[2]);
        }
    }
}

static volume_survey empty_survey(const vxm_volume *volume) {
    volume_survey survey = {0};
    for (int axis = 0; axis < 3; axis++) {
        survey.dims[axis] = volume->info.dims[axis];
        survey.counts[axis] = min_int(survey.dims[axis], MAX_SAMPLES_PER_AXIS);
    }
    survey.count = voxel_count(survey.counts);
    return survey;
}

vxm_status survey_take(const vxm_volume *volume, volume_survey *survey, vxm_report *report) {
    *survey = empty_survey(volume);
    survey->values = calloc(survey->count, sizeof *survey->values);
    if (!survey->values)
        return FAIL_OUT_OF_MEMORY(report);
    if (volume->survey)
        memcpy(survey->values, volume->survey, survey->count * sizeof *survey->values);
    else
        sample_own_part(volume, survey->counts, (const int[3]){0}, survey->values);
    return VXM_OK;
}

/* The samples come first, and then their neighbours along each axis in turn. */
vxm_status survey_keep(vxm_volume *volume, vxm_report *report) {
    const volume_survey survey = empty_survey(volume);
    volume->survey = calloc(4 * survey.count, sizeof *volume->survey);
    if (!volume->survey)
        return FAIL_OUT_OF_MEMORY(report);
    for (int axis = -1; axis < 3; axis++)
        sample_own_part(volume, survey.counts, (const int[3]){axis == 0, axis == 1, axis == 2},
                        volume->survey + (axis + 1) * survey.count);
    const vxm_team *team = &volume->team;
    return team->size == 1 || team->sum(team->user, volume->survey, 4 * survey.count)
               ? VXM_OK
               : fail_with_team(report);
}

double survey_neighbour(const volume_survey *survey, const vxm_volume *volume, size_t sample,
                        int axis) {
    if (volume->survey)
        return volume->survey[(axis + 1) * survey->count + sample];
    int voxel[3];
    survey_voxel(survey, sample, voxel);
    voxel[axis]++;
    return vxm_volume_value(volume, voxel[0], voxel[1], voxel[2]);
}

void survey_free(volume_survey *survey) {
    free(survey->values);
    survey->values = NULL;
}

void survey_voxel(const volume_survey *survey, size_t sample, int voxel[3]) {
    int rest = (int)sample;
    for (int axis = 0; axis < 3; rest /= survey->counts[axis++])
        voxel[axis] =
            voxel_along(rest % survey->counts[axis], survey->counts[axis], survey->dims[axis]);
}

double survey_share(const volume_survey *survey, double low, double high) {
    size_t count = 0;
    for (size_t i = 0; i < survey->count; i++)
        count += survey->values[i] >= low && survey->values[i] <= high;
    return (double)count / (double)survey->count;
}

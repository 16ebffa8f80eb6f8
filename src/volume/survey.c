#include "volume/survey.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "volume/paging.h"

enum { MAX_SAMPLES_PER_AXIS = 72 };

/* The index, along an axis of `voxels`, of the sample numbered `sample` of `count`. */
static int voxel_along(int sample, int count, int voxels) {
    return (int)((2 * (int64_t)sample + 1) * voxels / (2 * (int64_t)count));
}

static void sample_own_part(const vxm_volume *volume, volume_survey *survey) {
    const int *dims = survey->dims, *counts = survey->counts;
    int columns[MAX_SAMPLES_PER_AXIS];
    for (int x = 0; x < counts[0]; x++)
        columns[x] = voxel_along(x, counts[0], dims[0]);
    for (int z = 0; z < counts[2]; z++) {
        const int slice = voxel_along(z, counts[2], dims[2]),
                  within = slice - volume->part.first[2];
        for (int y = 0; y < counts[1] && within >= 0 && within < volume->part.size[2]; y++) {
            const int row = voxel_along(y, counts[1], dims[1]);
            for (int x = 0; x < counts[0]; x++)
                survey->values[(z * counts[1] + y) * counts[0] + x] =
                    vxm_volume_value(volume, columns[x], row, slice);
            volume_release(volume, ((size_t)slice * dims[1] + row) * dims[0], dims[0]);
        }
    }
}

vxm_status survey_take(const vxm_volume *volume, volume_survey *survey, vxm_report *report) {
    const int *dims = volume->info.dims;
    int *counts = survey->counts;
    for (int axis = 0; axis < 3; axis++)
        counts[axis] = min_int(dims[axis], MAX_SAMPLES_PER_AXIS);
    memcpy(survey->dims, dims, sizeof survey->dims);
    survey->count = voxel_count(counts);
    survey->values = calloc(survey->count, sizeof *survey->values);
    if (!survey->values)
        return FAIL_OUT_OF_MEMORY(report);

    if (volume->survey)
        memcpy(survey->values, volume->survey, survey->count * sizeof *survey->values);
    else
        sample_own_part(volume, survey);
    return VXM_OK;
}

vxm_status survey_keep(vxm_volume *volume, vxm_report *report) {
    volume_survey survey;
    TRY(survey_take(volume, &survey, report));
    volume->survey = survey.values;
    const vxm_team *team = &volume->team;
    return team->size == 1 || team->sum(team->user, survey.values, survey.count)
               ? VXM_OK
               : fail_with_team(report);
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

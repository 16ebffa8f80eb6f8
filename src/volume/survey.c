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

vxm_status survey_take(const vxm_volume *volume, volume_survey *survey, vxm_report *report) {
    const int *dims = volume->info.dims;
    int *counts = survey->counts;
    for (int axis = 0; axis < 3; axis++)
        counts[axis] = min_int(dims[axis], MAX_SAMPLES_PER_AXIS);
    memcpy(survey->dims, dims, sizeof survey->dims);
    survey->count = voxel_count(counts);
    survey->values = malloc(survey->count * sizeof *survey->values);
    if (!survey->values)
        return FAIL_OUT_OF_MEMORY(report);

    int columns[MAX_SAMPLES_PER_AXIS];
    for (int x = 0; x < counts[0]; x++)
        columns[x] = voxel_along(x, counts[0], dims[0]);
    double *value = survey->values;
    for (int z = 0; z < counts[2]; z++) {
        for (int y = 0; y < counts[1]; y++) {
            const int row = voxel_along(y, counts[1], dims[1]);
            const int slice = voxel_along(z, counts[2], dims[2]);
            for (int x = 0; x < counts[0]; x++)
                *value++ = vxm_volume_value(volume, columns[x], row, slice);
        }
    }
    return VXM_OK;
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

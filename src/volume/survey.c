#include "volume/survey.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/report.h"
#include "volume/volume.h"

enum { MAX_SAMPLES_PER_AXIS = 72 };

vxm_status survey_take(const vxm_volume *volume, volume_survey *survey, vxm_report *report) {
    const int *dims = volume->info.dims;
    int *counts = survey->counts;
    for (int axis = 0; axis < 3; axis++)
        counts[axis] = min_int(dims[axis], MAX_SAMPLES_PER_AXIS);
    survey->count = voxel_count(counts);
    survey->values = malloc(survey->count * sizeof *survey->values);
    if (!survey->values)
        return FAIL_OUT_OF_MEMORY(report);

    int columns[MAX_SAMPLES_PER_AXIS];
    for (int x = 0; x < counts[0]; x++)
        columns[x] = survey_voxel(x, counts[0], dims[0]);
    double *value = survey->values;
    for (int z = 0; z < counts[2]; z++) {
        for (int y = 0; y < counts[1]; y++) {
            const int row = survey_voxel(y, counts[1], dims[1]);
            const int slice = survey_voxel(z, counts[2], dims[2]);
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

#include "volume/survey.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "volume/volume.h"

/* The index, along an axis of `voxels`, of the sample numbered `sample` of `count`. */
static int voxel_along(int sample, int count, int voxels) {
    return (int)((2 * (int64_t)sample + 1) * voxels / (2 * (int64_t)count));
}

/* Samples the row at `first`, whose x shifts the samples. Past the volume's end they are NaN. */
static vxm_status sample_row(const vxm_volume *volume, int count, const int first[3],
                             buffer *scratch, double *values, vxm_report *report) {
    const int *dims = volume->info.dims;
    const void *levels = NULL;
    if (first[1] < dims[1] && first[2] < dims[2])
        TRY(box_view(volume, (voxel_box){{0, first[1], first[2]}, {dims[0], 1, 1}}, scratch,
                     &levels, report));
    for (int i = 0; i < count; i++) {
        const int x = voxel_along(i, count, dims[0]) + first[0];
        values[i] = NAN;
        if (levels && x < dims[0]) {
            voxels_to_doubles(levels, volume->level_type, x, 1, &values[i]);
            values[i] = volume_value_of(volume, values[i]);
        }
    }
    return VXM_OK;
}

/* Samples each voxel of the lattice, or the one `ahead` of it. */
static vxm_status sample_own_part(const vxm_volume *volume, const int counts[3], const int ahead[3],
                                  double *values, vxm_report *report) {
    const int *dims = volume->info.dims;
    buffer scratch = {0};
    vxm_status status = VXM_OK;
    for (int row = 0; row < counts[1] * counts[2] && status == VXM_OK; row++) {
        const int y = voxel_along(row % counts[1], counts[1], dims[1]);
        const int z = voxel_along(row / counts[1], counts[2], dims[2]);
        if (z >= volume->part.first[2] && z < volume->part.first[2] + volume->part.size[2])
            status =
                sample_row(volume, counts[0], (const int[3]){ahead[0], y + ahead[1], z + ahead[2]},
                           &scratch, values + (size_t)row * counts[0], report);
    }
    buffer_free(&scratch);
    return status;
}

/* The samples, followed by their neighbours along the first `axes` axes. */
static vxm_status take(const vxm_volume *volume, int per_axis, int axes, volume_survey *survey,
                       vxm_report *report) {
    for (int axis = 0; axis < 3; axis++) {
        survey->dims[axis] = volume->info.dims[axis];
        survey->counts[axis] = min_int(survey->dims[axis], per_axis);
    }
    survey->count = voxel_count(survey->counts);
    if (!(survey->values = calloc((axes + 1) * survey->count, sizeof *survey->values)))
        return FAIL_OUT_OF_MEMORY(report);
    if (volume->survey)
        memcpy(survey->values, volume->survey, survey->count * sizeof *survey->values);
    for (int axis = -1; axis < axes && !volume->survey; axis++)
        TRY(sample_own_part(volume, survey->counts, (const int[3]){axis == 0, axis == 1, axis == 2},
                            survey->values + (axis + 1) * survey->count, report));
    return VXM_OK;
}

vxm_status survey_take(const vxm_volume *volume, volume_survey *survey, vxm_report *report) {
    return take(volume, SURVEY_SIDE, 0, survey, report);
}

vxm_status survey_take_with_neighbours(const vxm_volume *volume, int per_axis,
                                       volume_survey *survey, vxm_report *report) {
    TRY(take(volume, per_axis, 3, survey, report));
    const vxm_team *team = &volume->team;
    return team->size == 1 || team->sum(team->user, survey->values, 4 * survey->count)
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

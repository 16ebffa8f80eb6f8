#include "dataset/dataset.h"

#include <inttypes.h>
#include <string.h>

#include "base/affine.h"
#include "base/report.h"

vxm_dataset dataset_blank(const char *format) {
    vxm_dataset dataset = {
        .info = {format, {1, 1, 1}, .channels = 1, .frames = 1}, .slope = 1, .levels = 1};
    affine_from_spacing((const double[3]){1, 1, 1}, dataset.info.affine);
    return dataset;
}

vxm_status check_dims(const int64_t dims[3], vxm_report *report) {
    bool fits = true;
    for (int axis = 0; axis < 3; axis++)
        fits = fits && dims[axis] >= 1 && dims[axis] <= MAX_AXIS_VOXELS;
    if (fits && dims[0] * dims[1] <= MAX_SLICE_VOXELS)
        return VXM_OK;
    return FAIL(report, VXM_ERROR_FORMAT,
                "the size %" PRId64 "x%" PRId64 "x%" PRId64 " is past the limits of 1 to %d "
                "voxels an axis and %d a slice; check the size",
                dims[0], dims[1], dims[2], MAX_AXIS_VOXELS, MAX_SLICE_VOXELS);
}

vxm_status dataset_count_axes(vxm_dataset *dataset, vxm_report *report) {
    int64_t dims[3] = {1, 1, 1};
    double channels = 1, frames = 1;
    for (int i = 0; i < dataset->axis_count; i++) {
        const array_axis *axis = &dataset->axes[i];
        if (is_spatial(axis->role))
            dims[axis->role - 'x'] = axis->size;
        else
            *(axis->role == 'c' ? &channels : &frames) *= fmax(0, (double)axis->size);
    }
    TRY(check_dims(dims, report));
    vxm_volume_info *info = &dataset->info;
    for (int axis = 0; axis < 3; axis++)
        info->dims[axis] = (int)dims[axis];
    const double volumes = channels * frames;
    if (!(volumes >= 1 && volumes <= 1 << 30) || volumes * (double)voxel_count(info->dims) > 0x1p56)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "%.0f channels and %.0f frames of that size are past the limits of 1 to 2^30 "
                    "volumes and 2^56 voxels; correct the header",
                    channels, frames);
    info->channels = dataset->channels_before + (int)channels + dataset->channels_after;
    info->frames = (int)frames;
    return VXM_OK;
}

vxm_status dataset_set_axes(vxm_dataset *dataset, vxm_type type, const char *letters,
                            const int64_t *sizes, vxm_report *report) {
    dataset->info.type = type;
    dataset->axis_count = (int)strnlen(letters, MAX_AXES);
    for (int i = 0; i < dataset->axis_count; i++)
        dataset->axes[i] = (array_axis){sizes[i], .stated = letters[i], .role = letters[i]};
    return dataset_count_axes(dataset, report);
}

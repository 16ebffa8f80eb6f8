#include "volume/volume.h"

#include <stdlib.h>

#include "base/affine.h"
#include "base/output.h"
#include "base/report.h"
#include "volume/levels.h"
#include "volume/types.h"

/* Half the longest of the box's four diagonals, which differ if it is sheared. */
static double radius_of(const vxm_volume_info *info) {
    double longest = 0;
    for (int flipped = 0; flipped < 4; flipped++) {
        double diagonal[3], in_world[3];
        for (int axis = 0; axis < 3; axis++)
            diagonal[axis] = axis == flipped ? -info->dims[axis] : info->dims[axis];
        affine_vector(info->affine, diagonal, in_world);
        longest = fmax(longest, length3(in_world));
    }
    return longest / 2;
}

static vxm_status derive_geometry(vxm_volume *volume, vxm_report *report) {
    vxm_volume_info *info = &volume->info;
    if (!affine_invert(info->affine, volume->world_to_index))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its axes are zero, parallel or not finite; correct the header, or give "
                    "--spacing");
    double lengths[3];
    affine_spacing(info->affine, lengths);
    volume->unit = fmin(lengths[0], fmin(lengths[1], lengths[2]));
    for (int axis = 0; axis < 3; axis++)
        if (info->spacing[axis] == 0)
            info->spacing[axis] = lengths[axis];
    volume->radius = radius_of(info);
    /* Under gantry tilt, slices lie closer together than the third axis is long. */
    const double between_slices = 1 / length3(&volume->world_to_index[8]);
    if (info->format[0] == 'd' && between_slices < info->spacing[2] * (1 - 1e-6))
        info->spacing[2] = between_slices;
    return VXM_OK;
}

static vxm_status prepare(vxm_volume *volume, stored_volume *stored, vxm_report *report) {
    volume->info = stored->info;
    TRY(derive_geometry(volume, report));
    if (!isnormal(stored->slope) || !isfinite(stored->intercept))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its rescale slope is zero or its rescaling not finite; correct the header");
    TRY(stored_unswap(stored, report));

    voxel_statistics statistics;
    TRY(statistics_measure(stored, &statistics, report));
    const double first = stored->slope * statistics.min + stored->intercept;
    const double last = stored->slope * statistics.max + stored->intercept;
    if (!isfinite(last - first))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its values span more than a double holds; check the type and the byte order");
    volume->info.min = fmin(first, last);
    volume->info.max = fmax(first, last);
    volume->info.mean = stored->slope * statistics.mean + stored->intercept;

    TRY(levels_from_stored(volume, stored, &statistics, report));
    volume->sources = stored->sources;
    stored->sources = (source_list){0};
    return VXM_OK;
}

vxm_status volume_create(stored_volume *stored, vxm_volume **volume, vxm_report *report) {
    *volume = calloc(1, sizeof **volume);
    if (!*volume)
        return FAIL_OUT_OF_MEMORY(report);
    const vxm_status status = prepare(*volume, stored, report);
    if (status != VXM_OK) {
        vxm_volume_destroy(*volume);
        *volume = NULL;
    }
    return status;
}

void vxm_volume_destroy(vxm_volume *volume) {
    if (!volume)
        return;
    buffer_free(&volume->levels);
    free(volume->sources.files);
    free(volume);
}

const vxm_volume_info *vxm_volume_describe(const vxm_volume *volume) {
    return &volume->info;
}

double vxm_volume_value(const vxm_volume *volume, int x, int y, int z) {
    const int *dims = volume->info.dims;
    if (x < 0 || y < 0 || z < 0 || x >= dims[0] || y >= dims[1] || z >= dims[2])
        return NAN;
    const size_t index = ((size_t)z * (size_t)dims[1] + (size_t)y) * (size_t)dims[0] + (size_t)x;
    double level;
    voxels_to_doubles(volume->levels.bytes, volume->level_type, index, 1, &level);
    return volume->slope * level + volume->intercept;
}

void volume_centre(const vxm_volume *volume, double centre[3]) {
    const int *dims = volume->info.dims;
    const double middle[3] = {(dims[0] - 1) / 2.0, (dims[1] - 1) / 2.0, (dims[2] - 1) / 2.0};
    affine_point(volume->info.affine, middle, centre);
}

vxm_status vxm_check_output(const char *path, const vxm_volume *volume, vxm_report *report) {
    if (volume && sources_include(&volume->sources, path))
        return FAIL(report, VXM_ERROR_FILE,
                    "%s: it is an input, which is never overwritten; choose another name", path);
    return report_about(report, output_check(path, report), path);
}

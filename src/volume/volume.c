#include "volume/volume.h"

#include <stdlib.h>

#include "base/affine.h"
#include "base/output.h"
#include "base/report.h"

void vxm_volume_destroy(vxm_volume *volume) {
    if (!volume)
        return;
    buffer_free(&volume->levels);
    free(volume->survey);
    free(volume->recent);
    free(volume->sources.files);
    free(volume);
}

const vxm_volume_info *vxm_volume_describe(const vxm_volume *volume) {
    return &volume->info;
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

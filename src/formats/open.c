/* The ways to a vxm_volume. */
#include <string.h>

#include "base/report.h"
#include "formats/detect.h"
#include "settings/settings.h"
#include "volume/creation.h"

/* Makes the volume if all is well so far, and frees `stored` either way. */
static vxm_status finish(vxm_status status, stored_volume *stored, const vxm_read_options *options,
                         vxm_volume **volume, vxm_report *report) {
    if (status == VXM_OK)
        status = volume_create(stored, options, volume, report);
    stored_free(stored);
    return status;
}

vxm_status vxm_volume_open(const char *path, const vxm_read_options *options, vxm_volume **volume,
                           vxm_report *report) {
    *volume = NULL;
    vxm_read_options checked;
    TRY(settings_import(VXM_GROUP_READ, options, &checked, report));
    stored_volume stored = stored_begin("");
    const vxm_status status = format_read(&(read_request){path, &checked, report}, &stored);
    return report_about(report, finish(status, &stored, &checked, volume, report), path);
}

static vxm_status copy_from_memory(const uint8_t *voxels, size_t size,
                                   const vxm_read_options *options, stored_volume *stored,
                                   vxm_report *report) {
    if (options->dims[0] == 0 || options->type == VXM_TYPE_AUTO)
        return FAIL(report, VXM_ERROR_ARGUMENT, "voxels from memory need dims and a type");
    const int64_t dims[3] = {options->dims[0], options->dims[1], options->dims[2]};
    TRY(stored_set_shape(stored, dims, options->type, report));
    const size_t offset = options->offset > 0 ? (size_t)options->offset : 0;
    const size_t bytes = stored_byte_count(stored);
    if (size != offset + bytes)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "the dims, type and offset add up to %zu bytes, but %zu were given",
                    offset + bytes, size);
    TRY(buffer_allocate(&stored->voxels, bytes, "the voxels", report));
    memcpy(stored->voxels.bytes, voxels + offset, bytes);
    stored->swapped = options->endian != VXM_ENDIAN_AUTO && endian_is_swapped(options->endian);
    stored_set_spacing(stored, options->spacing);
    return VXM_OK;
}

vxm_status vxm_volume_from_memory(const void *voxels, size_t size, const vxm_read_options *options,
                                  vxm_volume **volume, vxm_report *report) {
    *volume = NULL;
    vxm_read_options checked;
    TRY(settings_import(VXM_GROUP_READ, options, &checked, report));
    stored_volume stored = stored_begin("memory");
    const vxm_status status = copy_from_memory(voxels, size, &checked, &stored, report);
    return finish(status, &stored, &checked, volume, report);
}

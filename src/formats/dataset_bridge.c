/* BRIDGE: makes a source of the volume that a reader has loaded whole. */
#include <string.h>

#include "formats/format.h"

vxm_status stored_set_shape(vxm_dataset *stored, const int64_t dims[3], vxm_type type,
                            vxm_report *report) {
    TRY(check_dims(dims, report));
    for (int axis = 0; axis < 3; axis++)
        stored->info.dims[axis] = (int)dims[axis];
    stored->info.type = type;
    return VXM_OK;
}

vxm_status bridge_check(const vxm_read_options *options, const vxm_dataset *stored,
                        vxm_report *report) {
    if (options->channel >= stored->info.channels)
        return FAIL(report, VXM_ERROR_FORMAT, "it has no channel %d; give a `channel` from 0 to %d",
                    options->channel, stored->info.channels - 1);
    if (options->frame >= stored->info.frames)
        return FAIL(report, VXM_ERROR_FORMAT, "it has no frame %d; give a `frame` from 0 to %d",
                    options->frame, stored->info.frames - 1);
    return VXM_OK;
}

static vxm_status read_loaded(void *state, uint64_t offset, void *bytes, size_t size,
                              vxm_report *report) {
    (void)report;
    const buffer *voxels = state;
    memcpy(bytes, voxels->bytes + offset % voxels->size, size);
    return VXM_OK;
}

static void close_loaded(void *state) {
    buffer_free(state);
    free(state);
}

vxm_status bridge_adopt(vxm_dataset *stored, vxm_status status, vxm_report *report) {
    static const source_ops ops = {
        .read_bytes = read_loaded, .random_access = true, .close = close_loaded};
    buffer *voxels = status == VXM_OK && stored->voxels.bytes ? malloc(sizeof *voxels) : NULL;
    if (!voxels) {
        const bool lost = status == VXM_OK && stored->voxels.bytes;
        buffer_free(&stored->voxels);
        return lost ? FAIL_OUT_OF_MEMORY(report) : status;
    }
    *voxels = stored->voxels;
    stored->voxels = (buffer){0};
    stored->takes_layout = true;
    dataset_set_source(stored, (source_setup){&ops, .state = voxels});
    const vxm_volume_info *info = &stored->info;
    return dataset_set_axes(
        stored, info->type, "xyzct",
        (int64_t[]){info->dims[0], info->dims[1], info->dims[2], info->channels, info->frames},
        report);
}

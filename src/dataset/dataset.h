/* An open file: an array of up to MAX_AXES axes, where it lies in the world, and its source.
 *
 * A reader describes the array as the file lays it out, and gives a source (source.h). It never
 * chooses a channel or a frame: clients do (selection.h), and then read boxes of that volume. */
#pragma once

#include "base/buffer.h"
#include "base/input.h"
#include "dataset/voxels.h"

enum { MAX_AXES = 16 };

/* Past these, positions lose precision as floats and offsets in a slice overflow 32 bits. */
enum { MAX_AXIS_VOXELS = 1 << 20, MAX_SLICE_VOXELS = INT32_MAX };

typedef struct {
    int64_t size;
    char stated;   /* by the file: 'x', 'y', 'z', 'c' for channels or 't' for frames */
    char role;     /* the same, unless `order` says otherwise */
    int64_t index; /* along an axis of channels or frames, once one is selected */
} array_axis;

/* A plain value, but for the one reference that it holds to its source. */
struct vxm_dataset {
    /* All but min, max and mean. A spacing left at 0 is the length of the affine's axis. */
    vxm_volume_info info;
    double slope, intercept; /* a voxel's value is slope * stored + intercept */
    bool swapped;            /* the source's byte order is not this machine's */

    int axis_count;
    array_axis axes[MAX_AXES]; /* the fastest first */
    int levels, level;         /* of a pyramid, whose finest is 0 */

    /* The channels of the file's other arrays. Each is read by opening the file for it. */
    int channels_before, channels_after;
    bool takes_layout; /* its reader heeds the options dims, type, endian and offset */

    struct voxel_source *source;
    buffer voxels; /* BRIDGE */
};

/* One voxel at unit spacing, with no rescaling and no source yet. */
vxm_dataset dataset_blank(const char *format);

/* Sets the type and the axes, and from them the dims, channels and frames, if they are within the
 * limits. `letters` names the file's own axes, fastest first, as in "cxyzt". Any may be missing.
 * Several axes of channels, or of frames, count as one. */
vxm_status dataset_set_axes(vxm_dataset *dataset, vxm_type type, const char *letters,
                            const int64_t *sizes, vxm_report *report);

/* Sets the dims, channels and frames again, after the axes' roles have changed. */
vxm_status dataset_count_axes(vxm_dataset *dataset, vxm_report *report);

static inline bool is_spatial(char role) {
    return role >= 'x';
}

/* Fails if a volume of that size is past the limits. */
vxm_status check_dims(const int64_t dims[3], vxm_report *report);

/* Of one channel of one frame. */
static inline size_t dataset_volume_bytes(const vxm_dataset *dataset) {
    return voxel_count(dataset->info.dims) * vxm_type_size(dataset->info.type);
}

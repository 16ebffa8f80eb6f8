#include "volume/stored.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "base/report.h"
#include "volume/chunks.h"

stored_volume stored_begin(const char *format) {
    stored_volume stored = {.info = {.format = format, .channels = 1, .frames = 1}, .slope = 1};
    affine_from_spacing((const double[3]){1, 1, 1}, stored.info.affine);
    return stored;
}

void stored_free(stored_volume *stored) {
    buffer_free(&stored->voxels);
    free(stored->sources.files);
    stored->sources = (source_list){0};
}

vxm_status stored_set_shape(stored_volume *stored, const int64_t dims[3], vxm_type type,
                            vxm_report *report) {
    bool fits = true;
    for (int axis = 0; axis < 3; axis++)
        fits = fits && dims[axis] >= 1 && dims[axis] <= MAX_AXIS_VOXELS;
    if (!fits || dims[0] * dims[1] > MAX_SLICE_VOXELS)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "the size %" PRId64 "x%" PRId64 "x%" PRId64 " is past the limits of 1 to %d "
                    "voxels an axis and %d a slice; check the size",
                    dims[0], dims[1], dims[2], MAX_AXIS_VOXELS, MAX_SLICE_VOXELS);
    for (int axis = 0; axis < 3; axis++)
        stored->info.dims[axis] = (int)dims[axis];
    stored->info.type = type;
    return VXM_OK;
}

void stored_set_spacing(stored_volume *stored, const double spacing[3]) {
    double old[3];
    affine_spacing(stored->info.affine, old);
    for (int axis = 0; axis < 3; axis++) {
        for (int row = 0; row < 3 && !isnan(spacing[axis]); row++) {
            double *entry = &stored->info.affine[4 * row + axis];
            const double direction = isnormal(old[axis]) ? *entry / old[axis] : row == axis;
            *entry = direction * spacing[axis];
        }
    }
}

vxm_status stored_add_source(stored_volume *stored, file_identity file, vxm_report *report) {
    source_list *sources = &stored->sources;
    file_identity *files = realloc(sources->files, (sources->count + 1) * sizeof *files);
    if (!files)
        return FAIL_OUT_OF_MEMORY(report);
    files[sources->count++] = file;
    sources->files = files;
    return VXM_OK;
}

size_t stored_byte_count(const stored_volume *stored) {
    return voxel_count(stored->info.dims) * vxm_type_size(stored->info.type);
}

static void unswap_chunk(void *context, voxel_chunk chunk) {
    const stored_volume *stored = context;
    const size_t size = vxm_type_size(stored->info.type);
    void *start = stored->voxels.bytes + chunk.first * size;
    uint16_t *shorts = start;
    uint32_t *words = start;
    uint64_t *longs = start;
    for (size_t i = 0; size == 2 && i < chunk.count; i++)
        shorts[i] = __builtin_bswap16(shorts[i]);
    for (size_t i = 0; size == 4 && i < chunk.count; i++)
        words[i] = __builtin_bswap32(words[i]);
    for (size_t i = 0; size == 8 && i < chunk.count; i++)
        longs[i] = __builtin_bswap64(longs[i]);
}

vxm_status stored_unswap(stored_volume *stored, vxm_report *report) {
    if (stored->swapped && vxm_type_size(stored->info.type) > 1) {
        TRY(buffer_make_writable(&stored->voxels, "the voxels", report));
        TRY(for_each_chunk(voxel_count(stored->info.dims), unswap_chunk, stored, "swapping bytes",
                           report));
    }
    stored->swapped = false;
    return VXM_OK;
}

#include "volume/stored.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/affine.h"
#include "base/machine.h"
#include "base/numbers.h"
#include "base/report.h"
#include "volume/chunks.h"

bool sources_include(const source_list *sources, const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return false;
    for (size_t i = 0; i < sources->count; i++)
        if (sources->files[i].device == facts.st_dev && sources->files[i].inode == facts.st_ino)
            return true;
    return false;
}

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
            stored->info.spacing[axis] = 0;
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

memory_budget stored_budget(const stored_volume *stored, const vxm_read_options *options) {
    const double bytes = (double)stored_byte_count(stored);
    const int members = options->team ? max_int(1, options->team->size) : 1;
    memory_budget budget = {.memory = (double)options->memory, .needed = bytes * WITH_SKIP_MAPS};
    if (options->memory < 0) /* asking takes time, which a small volume need not spend */
        budget.memory = bytes > 64 << 20 ? 0.8 * memory_available() / members : INFINITY;
    budget.exceeded = budget.needed > budget.memory;
    budget.pages = budget.exceeded || members > 1;
    return budget;
}

typedef struct {
    buffer *source, *target;
    size_t old_size, new_size;
    voxel_rewriter *rewrite;
    const void *context;
} rewriting;

static void rewrite_chunk(void *context, voxel_chunk chunk) {
    const rewriting *work = context;
    work->rewrite(work->context, work->source->bytes + chunk.first * work->old_size,
                  work->target->bytes + chunk.first * work->new_size, chunk.count);
    if (work->source != work->target)
        buffer_discard(work->source, chunk.first * work->old_size, chunk.count * work->old_size);
}

vxm_status stored_rewrite(stored_volume *stored, size_t new_size, voxel_rewriter *rewrite,
                          const void *context, const char *stage, vxm_report *report) {
    const size_t count = voxel_count(stored->info.dims),
                 old_size = vxm_type_size(stored->info.type);
    /* Fresh memory is much quicker to fill than a mapping's pages are to copy on write. */
    const bool in_place = new_size == old_size && !stored->voxels.backed_by_file;
    buffer fresh = {0};
    if (!in_place)
        TRY(buffer_allocate(&fresh, count * new_size, "the voxels", report));
    rewriting work = {
        &stored->voxels, in_place ? &stored->voxels : &fresh, old_size, new_size, rewrite, context};
    vxm_status status = for_each_chunk(count, rewrite_chunk, &work, stage, report);
    if (status == VXM_OK)
        status = buffer_check_file(&stored->voxels, report);
    if (!in_place) {
        buffer_free(&stored->voxels);
        stored->voxels = fresh;
    }
    return status;
}

void swap_bytes(const void *context, const void *source, void *target, size_t count) {
    const size_t size = *(const size_t *)context;
    for (size_t i = 0; size == 2 && i < count; i++)
        ((uint16_t *)target)[i] = __builtin_bswap16(((const uint16_t *)source)[i]);
    for (size_t i = 0; size == 4 && i < count; i++)
        ((uint32_t *)target)[i] = __builtin_bswap32(((const uint32_t *)source)[i]);
    for (size_t i = 0; size == 8 && i < count; i++)
        ((uint64_t *)target)[i] = __builtin_bswap64(((const uint64_t *)source)[i]);
}

vxm_status stored_unswap(stored_volume *stored, vxm_report *report) {
    const size_t size = vxm_type_size(stored->info.type);
    if (stored->swapped && size > 1)
        TRY(stored_rewrite(stored, size, swap_bytes, &size, "swapping bytes", report));
    stored->swapped = false;
    return VXM_OK;
}

const void *native_run(const buffer *voxels, vxm_type type, bool swapped, size_t first,
                       size_t count, run_scratch *scratch) {
    const size_t size = vxm_type_size(type);
    const uint8_t *stored = voxels->bytes + first * size;
    if (!swapped && (uintptr_t)stored % size == 0)
        return stored;
    memcpy(scratch, stored, count * size);
    if (swapped)
        swap_bytes(&size, scratch, scratch, count);
    return scratch;
}

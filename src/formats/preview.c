/* A quick look at a large file, which touches few of its pages. */
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/report.h"
#include "formats/detect.h"
#include "settings/settings.h"
#include "volume/reduce.h"

/* It bounds the rows that are read, whatever the volume's shape. */
enum { MAX_PREVIEW_AXIS = 192 };

/* Mapping a file reports no progress past the start, and decoding one does. */
static bool is_at_start(void *user, const char *stage, double fraction) {
    (void)user, (void)stage;
    return fraction == 0;
}

static vxm_status map_voxels(const char *path, vxm_read_options options, stored_volume *full,
                             vxm_report *report) {
    options.map = true;
    options.memory = 0;
    options.team = NULL;
    vxm_report quiet = {.progress = is_at_start};
    struct stat facts; /* a pipe could not be read a second time */
    const bool is_special = stat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
    const vxm_status status =
        is_special ? VXM_CANCELLED : format_read(&(read_request){path, &options, &quiet}, full);
    if (status == VXM_OK && full->voxels.backed_by_file)
        return VXM_OK;
    if (status == VXM_OK || status == VXM_CANCELLED || full->refused)
        return FAIL(report, VXM_ERROR_UNAVAILABLE,
                    "only an uncompressed file has a preview; open it whole");
    return FAIL(report, status, "%s", quiet.message);
}

typedef struct {
    const stored_volume *full;
    stored_volume *preview;
    size_t voxel_size, page_size;
    size_t offsets[3][MAX_PREVIEW_AXIS]; /* in bytes, of the middle of each cell */
} sampling;

static void place_samples(sampling *work) {
    const int *dims = work->full->info.dims, *cells = work->preview->info.dims;
    size_t stride = work->voxel_size;
    for (int axis = 0; axis < 3; stride *= dims[axis++])
        for (int cell = 0; cell < cells[axis]; cell++)
            work->offsets[axis][cell] = stride * (size_t)((cell + 0.5) * dims[axis] / cells[axis]);
}

static uint8_t *row_at(const sampling *work, int y, int z) {
    return work->full->voxels.bytes + work->offsets[2][z] + work->offsets[1][y];
}

/* Asked for ahead, the pages come from the disk many at a time. */
static void request_slice(const sampling *work, int z) {
    const int *cells = work->preview->info.dims;
    const uint8_t *requested = NULL;
    for (int y = 0; y < cells[1]; y++)
        for (int x = 0; x < cells[0]; x++) {
            uint8_t *voxel = row_at(work, y, z) + work->offsets[0][x];
            uint8_t *page = voxel - ((uintptr_t)voxel & (work->page_size - 1));
            if (page != requested)
                madvise(page, work->page_size, MADV_WILLNEED);
            requested = page;
        }
}

static void copy_slice(const sampling *work, int z) {
    const int *cells = work->preview->info.dims;
    const size_t size = work->voxel_size;
    uint8_t *target = work->preview->voxels.bytes + size * z * cells[1] * cells[0];
    for (int y = 0; y < cells[1]; y++)
        for (int x = 0; x < cells[0]; x++, target += size)
            memcpy(target, row_at(work, y, z) + work->offsets[0][x], size);
    const int *dims = work->full->info.dims;
    buffer_page_out(&work->full->voxels, work->offsets[2][z], size * dims[0] * dims[1]);
}

static vxm_status sample(const stored_volume *full, size_t max_voxels, stored_volume *preview,
                         vxm_report *report) {
    enum { SLICES_AHEAD = 8 };
    TRY(reduced_begin(&full->info, full->info.type, max_voxels, MAX_PREVIEW_AXIS, preview, report));
    preview->swapped = full->swapped;
    preview->slope = full->slope;
    preview->intercept = full->intercept;
    sampling work = {.full = full,
                     .preview = preview,
                     .voxel_size = vxm_type_size(full->info.type),
                     .page_size = (size_t)sysconf(_SC_PAGESIZE)};
    place_samples(&work);
    madvise(full->voxels.mapping, full->voxels.mapping_size, MADV_RANDOM); /* no reading ahead */
    const int slices = preview->info.dims[2];
    for (int z = 0, requested = 0; z < slices; z++) {
        TRY(report_progress(report, "sampling", (double)z / slices));
        while (requested < slices && requested <= z + SLICES_AHEAD)
            request_slice(&work, requested++);
        copy_slice(&work, z);
    }
    return VXM_OK;
}

vxm_status vxm_volume_open_preview(const char *path, const vxm_read_options *options,
                                   size_t max_voxels, vxm_volume **preview, int full_dims[3],
                                   vxm_report *report) {
    *preview = NULL;
    vxm_read_options checked;
    TRY(settings_import(VXM_GROUP_READ, options, &checked, report));
    stored_volume full = stored_begin(""), sampled = stored_begin("");
    vxm_status status = map_voxels(path, checked, &full, report);
    if (status == VXM_OK)
        status = sample(&full, max_voxels, &sampled, report);
    if (status == VXM_OK) {
        memcpy(full_dims, full.info.dims, sizeof full.info.dims);
        sampled.sources = full.sources;
        full.sources = (source_list){0};
        status = reduced_finish(&full.info, &sampled, preview, report);
    }
    stored_free(&sampled);
    stored_free(&full);
    return report_about(report, status, path);
}

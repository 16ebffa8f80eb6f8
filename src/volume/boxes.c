#include "volume/boxes.h"

#include <pthread.h>
#include <string.h>

#include "base/numbers.h"
#include "volume/paging.h"
#include "volume/statistics.h"

size_t box_bytes(const vxm_volume *volume, const int size[3]) {
    return voxel_count(size) * vxm_type_size(volume->level_type);
}

static size_t row_start(const vxm_volume *volume, voxel_box box, int y, int z) {
    const int *dims = volume->info.dims;
    return ((size_t)(box.first[2] + z) * dims[1] + box.first[1] + y) * dims[0] + box.first[0];
}

const uint8_t *box_start(const vxm_volume *volume, voxel_box box) {
    return volume->levels.bytes + row_start(volume, box, 0, 0) * vxm_type_size(volume->level_type);
}

const uint8_t *box_in_place(const vxm_volume *volume, voxel_box box) {
    const int *dims = volume->info.dims;
    return volume->paged || box.size[0] != dims[0] || box.size[1] != dims[1]
               ? NULL
               : box_start(volume, box);
}

/* A job is a band of one slice's rows, which holds few of the file's pages at once. */
typedef struct {
    const vxm_volume *volume;
    voxel_box box;
    int band_rows, bands;
    uint8_t *target; /* NULL to find the range instead */
    pthread_mutex_t lock;
    double range[2];
} box_pass;

static void widen_by_row(const vxm_volume *volume, size_t start, size_t count, double range[2]) {
    for (size_t done = 0; done < count; done += RUN_VOXELS) {
        const size_t run = min_size(RUN_VOXELS, count - done);
        float converted[RUN_VOXELS];
        const void *levels = converted;
        if (volume->paged)
            volume_read_levels(volume, start + done, run, converted);
        else
            levels = volume->levels.bytes + (start + done) * vxm_type_size(volume->level_type);
        statistics_widen(levels, volume->level_type, run, range);
    }
}

static void pass_band(void *context, size_t job) {
    box_pass *pass = context;
    const voxel_box box = pass->box;
    const int z = (int)(job / pass->bands), top = (int)(job % pass->bands) * pass->band_rows;
    const int bottom = min_int(top + pass->band_rows, box.size[1]);
    const size_t row_bytes = box.size[0] * vxm_type_size(pass->volume->level_type);
    double range[2] = {INFINITY, -INFINITY};
    for (int y = top; y < bottom; y++) {
        const size_t start = row_start(pass->volume, box, y, z);
        if (pass->target)
            volume_read_levels(pass->volume, start, box.size[0],
                               pass->target + ((size_t)z * box.size[1] + y) * row_bytes);
        else
            widen_by_row(pass->volume, start, box.size[0], range);
    }
    volume_release(pass->volume, row_start(pass->volume, box, top, z),
                   (size_t)(bottom - top) * pass->volume->info.dims[0]);
    if (pass->target)
        return;
    pthread_mutex_lock(&pass->lock);
    pass->range[0] = fmin(pass->range[0], range[0]);
    pass->range[1] = fmax(pass->range[1], range[1]);
    pthread_mutex_unlock(&pass->lock);
}

static vxm_status run_pass(box_pass *pass, int threads, vxm_report *report) {
    const int band_voxels = pass->volume->paged ? 1 << 20 : 1 << 18;
    pass->band_rows = max_int(1, band_voxels / pass->volume->info.dims[0]);
    pass->bands = (int)divide_up(pass->box.size[1], pass->band_rows);
    return pool_run_on(threads, (size_t)pass->bands * pass->box.size[2], pass_band, pass, "reading",
                       report);
}

vxm_status box_read(const vxm_volume *volume, voxel_box box, void *levels, int threads,
                    vxm_report *report) {
    return run_pass(&(box_pass){volume, box, .target = levels}, threads, report);
}

vxm_status box_range(const vxm_volume *volume, voxel_box box, double range[2], int threads,
                     vxm_report *report) {
    box_pass pass = {volume, box, .lock = PTHREAD_MUTEX_INITIALIZER,
                     .range = {INFINITY, -INFINITY}};
    const vxm_status status = run_pass(&pass, threads, report);
    memcpy(range, pass.range, sizeof pass.range);
    return status;
}

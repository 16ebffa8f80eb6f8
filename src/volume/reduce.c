#include "volume/reduce.h"

#include "base/affine.h"
#include "base/numbers.h"
#include "base/pool.h"
#include "base/report.h"
#include "volume/creation.h"
#include "volume/paging.h"
#include "volume/types.h"

enum { MAX_REDUCED_AXIS = 1024, RELEASED_VOXELS = 1 << 20 };

static void choose_dims(const vxm_volume_info *full, size_t max_voxels, int max_axis, int dims[3]) {
    double lengths[3];
    affine_spacing(full->affine, lengths);
    double cell = affine_shortest_axis(full->affine);
    do {
        for (int axis = 0; axis < 3; axis++) {
            const double cells = round(full->dims[axis] * fmin(1, lengths[axis] / cell));
            dims[axis] = (int)fmax(1, fmin(cells, max_axis));
        }
        cell *= 1.01;
    } while (voxel_count(dims) > max_voxels);
}

vxm_status reduced_begin(const vxm_volume_info *full, vxm_type type, size_t max_voxels,
                         int max_axis, stored_volume *reduced, vxm_report *report) {
    double inverse[16];
    if (max_voxels == 0)
        return FAIL(report, VXM_ERROR_ARGUMENT, "a reduced copy needs at least one voxel");
    if (!affine_invert(full->affine, inverse) || !isnormal(affine_shortest_axis(full->affine)))
        return FAIL(report, VXM_ERROR_FORMAT, "its axes span no box; give `spacing`");
    vxm_volume_info *info = &reduced->info;
    *info = *full;
    info->type = type;
    choose_dims(full, max_voxels, max_axis, info->dims);
    for (int axis = 0; axis < 3; axis++) {
        const double stretch = (double)full->dims[axis] / info->dims[axis];
        info->spacing[axis] *= stretch;
        for (int row = 0; row < 3; row++) {
            info->affine[4 * row + 3] += full->affine[4 * row + axis] * (stretch - 1) / 2;
            info->affine[4 * row + axis] *= stretch;
        }
    }
    return buffer_allocate(&reduced->voxels, stored_byte_count(reduced), "a reduced copy", report);
}

vxm_status reduced_finish(const vxm_volume_info *full, stored_volume *reduced, vxm_volume **volume,
                          vxm_report *report) {
    const vxm_read_options options = vxm_default_read_options();
    TRY(volume_create(reduced, &options, volume, report));
    (*volume)->unit = affine_shortest_axis(full->affine);
    return VXM_OK;
}

typedef struct {
    const vxm_volume *full;
    stored_volume *reduced;
    int edges[3][MAX_REDUCED_AXIS + 1]; /* the first voxel of each cell */
} reduction;

/* Of the finite levels in each cell of a row. */
typedef struct {
    double sums[MAX_REDUCED_AXIS], counts[MAX_REDUCED_AXIS];
} row_totals;

static void add_row(const reduction *work, size_t start, row_totals *totals) {
    const int width = work->full->info.dims[0], *edges = work->edges[0];
    for (int first = 0, cell = 0; first < width; first += RUN_VOXELS) {
        const int end = min_int(first + RUN_VOXELS, width);
        double numbers[RUN_VOXELS];
        volume_read_numbers(work->full, start + first, end - first, numbers);
        for (int x = first; x < end; cell += x == edges[cell + 1]) {
            double sum = 0;
            int count = 0;
            for (const int stop = min_int(edges[cell + 1], end); x < stop; x++)
                if (isfinite(numbers[x - first])) {
                    sum += numbers[x - first];
                    count++;
                }
            totals->sums[cell] += sum;
            totals->counts[cell] += count;
        }
    }
}

static void store_level(stored_volume *reduced, size_t index, double level) {
    void *levels = reduced->voxels.bytes;
    if (reduced->info.type == VXM_UINT8)
        ((uint8_t *)levels)[index] = (uint8_t)lround(level);
    else if (reduced->info.type == VXM_UINT16)
        ((uint16_t *)levels)[index] = (uint16_t)lround(level);
    else
        ((float *)levels)[index] = (float)level;
}

static void reduce_row(void *context, size_t row) {
    const reduction *work = context;
    const int *dims = work->full->info.dims, *cells = work->reduced->info.dims;
    const int *rows = &work->edges[1][row % cells[1]], *slices = &work->edges[2][row / cells[1]];
    row_totals totals = {0};
    for (int z = slices[0]; z < slices[1]; z++) {
        const size_t slice = (size_t)z * dims[1] * dims[0];
        for (int y = rows[0]; y < rows[1]; y++)
            add_row(work, slice + (size_t)y * dims[0], &totals);
        const size_t first = (size_t)rows[0] * dims[0], end = (size_t)rows[1] * dims[0];
        if (rows[1] == dims[1] || first / RELEASED_VOXELS != end / RELEASED_VOXELS) {
            const size_t from = first - first % RELEASED_VOXELS;
            volume_release(work->full, slice + from, end - from);
        }
    }
    for (int x = 0; x < cells[0]; x++)
        store_level(work->reduced, row * cells[0] + x,
                    totals.counts[x] > 0 ? totals.sums[x] / totals.counts[x] : NAN);
}

static vxm_status reduce(const vxm_volume *full, size_t max_voxels, stored_volume *reduced,
                         vxm_report *report) {
    TRY(reduced_begin(&full->info, full->level_type, max_voxels, MAX_REDUCED_AXIS, reduced,
                      report));
    reduced->slope = full->slope;
    reduced->intercept = full->intercept;
    const int *cells = reduced->info.dims;
    reduction work = {.full = full, .reduced = reduced};
    for (int axis = 0; axis < 3; axis++)
        for (int cell = 0; cell <= cells[axis]; cell++)
            work.edges[axis][cell] =
                (int)lround((double)cell * full->info.dims[axis] / cells[axis]);
    return pool_run((size_t)cells[1] * cells[2], reduce_row, &work, "reducing", report);
}

vxm_status vxm_volume_reduce(const vxm_volume *volume, size_t max_voxels, vxm_volume **reduced,
                             vxm_report *report) {
    *reduced = NULL;
    stored_volume stored = stored_begin("");
    vxm_status status = reduce(volume, max_voxels, &stored, report);
    if (status == VXM_OK)
        status = reduced_finish(&volume->info, &stored, reduced, report);
    if (status == VXM_OK)
        (*reduced)->unit = volume->unit; /* which differs if that is itself a copy */
    stored_free(&stored);
    return status;
}

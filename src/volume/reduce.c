/* Smaller volumes that stand in for a large one. */
#include <string.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "volume/volume.h"

/* The second bounds the rows that a preview reads, whatever the volume's shape. */
enum { MAX_REDUCED_AXIS = 1024, MAX_PREVIEW_AXIS = 192 };

typedef struct {
    vxm_dataset description;
    buffer voxels;
} reduced_copy;

/* Cuts the description's box into cells as near to cubes as the limits allow, and makes room. */
static vxm_status begin_copy(reduced_copy *copy, size_t max_voxels, int max_axis,
                             vxm_report *report) {
    if (max_voxels == 0)
        return FAIL(report, VXM_ERROR_ARGUMENT, "a reduced copy needs at least one voxel");
    vxm_volume_info *info = &copy->description.info;
    double lengths[3], cell = affine_shortest_axis(info->affine);
    affine_spacing(info->affine, lengths);
    int dims[3];
    do {
        for (int axis = 0; axis < 3; axis++) {
            const double cells = round(info->dims[axis] * fmin(1, lengths[axis] / cell));
            dims[axis] = (int)fmax(1, fmin(cells, max_axis));
        }
        cell *= 1.01;
    } while (voxel_count(dims) > max_voxels);
    *info = info_regridded(info, dims);
    return buffer_allocate(&copy->voxels, dataset_volume_bytes(&copy->description),
                           "a reduced copy", report);
}

/* Steps and opacities on the copy still count in the original's `unit`. */
static vxm_status finish_copy(vxm_status status, reduced_copy *copy, double unit,
                              vxm_volume **volume, vxm_report *report) {
    if (status == VXM_OK)
        status = volume_from_voxels(&copy->description, &copy->voxels, NULL, volume, report);
    if (status == VXM_OK)
        (*volume)->unit = unit;
    buffer_free(&copy->voxels);
    return status;
}

/* ---- The mean of each cell ------------------------------------------------------------------- */

typedef struct {
    const vxm_volume *full;
    reduced_copy copy;
    int edges[3][MAX_REDUCED_AXIS + 1]; /* the first voxel of each cell */
} reduction;

/* Of the finite levels in each cell of a row. */
typedef struct {
    double sums[MAX_REDUCED_AXIS], counts[MAX_REDUCED_AXIS];
} row_totals;

static void add_row(const reduction *work, const void *levels, size_t start, row_totals *totals) {
    const int width = work->full->info.dims[0], *edges = work->edges[0];
    for (int first = 0, cell = 0; first < width; first += RUN_VOXELS) {
        const int end = min_int(first + RUN_VOXELS, width);
        double numbers[RUN_VOXELS];
        voxels_to_doubles(levels, work->full->level_type, start + first, end - first, numbers);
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

static vxm_status reduce_row(void *context, void *scratch, size_t row, vxm_report *report) {
    const reduction *work = context;
    const int width = work->full->info.dims[0], *cells = work->copy.description.info.dims;
    const int *rows = &work->edges[1][row % cells[1]], *slices = &work->edges[2][row / cells[1]];
    const box_bands bands = bands_of(
        (voxel_box){{0, rows[0], slices[0]}, {width, rows[1] - rows[0], slices[1] - slices[0]}},
        min_size(BAND_VOXELS, (size_t)width * (rows[1] - rows[0])));
    row_totals totals = {0};
    for (size_t i = 0; i < bands.count; i++) {
        const voxel_box band = band_at(&bands, i);
        const void *levels;
        TRY(box_view(work->full, band, scratch, &levels, report));
        for (size_t start = 0; start < voxel_count(band.size); start += width)
            add_row(work, levels, start, &totals);
    }
    const vxm_type type = work->full->level_type;
    for (int x = 0; x < cells[0]; x++)
        totals.sums[x] = totals.counts[x] > 0 ? totals.sums[x] / totals.counts[x] : NAN;
    voxels_from_doubles(totals.sums, cells[0], type,
                        work->copy.voxels.bytes + row * cells[0] * vxm_type_size(type));
    return VXM_OK;
}

vxm_status vxm_volume_reduce(const vxm_volume *volume, size_t max_voxels, vxm_volume **reduced,
                             vxm_report *report) {
    *reduced = NULL;
    reduction work = {
        volume, .copy.description = {volume->info, volume->slope, .intercept = volume->intercept}};
    work.copy.description.info.type = volume->level_type;
    TRY(begin_copy(&work.copy, max_voxels, MAX_REDUCED_AXIS, report));
    const int *cells = work.copy.description.info.dims;
    for (int axis = 0; axis < 3; axis++)
        for (int cell = 0; cell <= cells[axis]; cell++)
            work.edges[axis][cell] =
                (int)lround((double)cell * volume->info.dims[axis] / cells[axis]);
    const job_list jobs = {"reducing",     (size_t)cells[1] * cells[2], &work, reduce_row,
                           sizeof(buffer), .release = release_buffer};
    return finish_copy(about_volume(volume, jobs_run(&jobs, report), report), &work.copy,
                       volume->unit, reduced, report);
}

/* ---- The middle voxel of each cell ----------------------------------------------------------- */

typedef struct {
    const vxm_dataset *full;
    reduced_copy copy;
} sampling;

static int middle_of(const sampling *work, int axis, int cell) {
    return (int)((cell + 0.5) * work->full->info.dims[axis] /
                 work->copy.description.info.dims[axis]);
}

static voxel_box sampled_row(const sampling *work, int y, int z) {
    return (voxel_box){{0, middle_of(work, 1, y), middle_of(work, 2, z)},
                       {work->full->info.dims[0], 1, 1}};
}

static vxm_status sample_slice(void *context, void *scratch, size_t z, vxm_report *report) {
    const sampling *work = context;
    const int *cells = work->copy.description.info.dims;
    const size_t size = vxm_type_size(work->full->info.type);
    for (int y = 0; y < cells[1]; y++) { /* asked for ahead, rows leave the disk many at a time */
        const array_box row = dataset_array_box(work->full, sampled_row(work, y, (int)z));
        source_prefetch(work->full, &row);
    }
    buffer *row = scratch;
    TRY(buffer_reserve(row, work->full->info.dims[0] * size, "a row", report));
    uint8_t *target = work->copy.voxels.bytes + z * cells[1] * cells[0] * size;
    for (int y = 0; y < cells[1]; y++) {
        TRY(dataset_read_box(work->full, sampled_row(work, y, (int)z), row->bytes, report));
        for (int x = 0; x < cells[0]; x++, target += size)
            memcpy(target, row->bytes + middle_of(work, 0, x) * size, size);
    }
    return VXM_OK;
}

vxm_status volume_preview(const vxm_dataset *stored, size_t max_voxels, vxm_volume **preview,
                          vxm_report *report) {
    sampling work = {stored, .copy.description = *stored};
    TRY(begin_copy(&work.copy, max_voxels, MAX_PREVIEW_AXIS, report));
    const job_list jobs = {"sampling",     (size_t)work.copy.description.info.dims[2],
                           &work,          sample_slice,
                           sizeof(buffer), .release = release_buffer};
    return finish_copy(jobs_run(&jobs, report), &work.copy,
                       affine_shortest_axis(stored->info.affine), preview, report);
}

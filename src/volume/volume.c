#include "volume/volume.h"

#include <stdlib.h>
#include <string.h>

#include "base/output.h"

vxm_volume *volume_retain(const vxm_volume *volume) {
    vxm_volume *shared = (vxm_volume *)volume;
    shared->references++;
    return shared;
}

void vxm_volume_destroy(vxm_volume *volume) {
    while (volume && --volume->references == 0) {
        vxm_volume *colors = volume->colors;
        buffer_free(&volume->levels);
        free(volume->survey);
        labels_release(volume->labels);
        label_table_release(volume->label_table);
        dataset_release(&volume->stored);
        free(volume->files.identities);
        free(volume);
        volume = colors;
    }
}

const vxm_volume_info *vxm_volume_describe(const vxm_volume *volume) {
    return &volume->info;
}

bool vxm_volume_is_paged(const vxm_volume *volume) {
    return !volume->levels.bytes;
}

vxm_volume_info info_regridded(const vxm_volume_info *from, const int dims[3]) {
    vxm_volume_info info = *from;
    for (int axis = 0; axis < 3; axis++) {
        const double stretch = (double)from->dims[axis] / dims[axis];
        info.dims[axis] = dims[axis];
        info.spacing[axis] *= stretch;
        for (int row = 0; row < 3; row++) {
            info.affine[4 * row + 3] += from->affine[4 * row + axis] * (stretch - 1) / 2;
            info.affine[4 * row + axis] *= stretch;
        }
    }
    return info;
}

vxm_status vxm_check_output(const char *path, const vxm_volume *volume, vxm_report *report) {
    if (volume && file_set_holds(&volume->files, path))
        return FAIL(report, VXM_ERROR_FILE,
                    "%s: it is an input, which is never overwritten; choose another name", path);
    return report_about(report, output_check(path, report), path);
}

/* ---- Boxes ----------------------------------------------------------------------------------- */

size_t box_bytes(const vxm_volume *volume, const int size[3]) {
    return voxel_count(size) * vxm_type_size(volume->level_type);
}

const uint8_t *box_start(const vxm_volume *volume, voxel_box box) {
    return volume->levels.bytes +
           box_offset(whole_box(volume->info.dims), box) * vxm_type_size(volume->level_type);
}

const uint8_t *box_in_place(const vxm_volume *volume, voxel_box box) {
    const int *dims = volume->info.dims;
    const bool unbroken = box.size[0] == dims[0] && (box.size[1] == dims[1] || box.size[2] == 1);
    return unbroken && !vxm_volume_is_paged(volume) ? box_start(volume, box) : NULL;
}

vxm_status about_input(vxm_report *report, vxm_status status, const char *path) {
    const size_t length = strlen(path);
    const bool named =
        report && strncmp(report->message, path, length) == 0 && report->message[length] == ':';
    return named ? status : report_about(report, status, path);
}

/* `stored` is where a paged volume's voxels wait to be converted; it may be `levels`. */
static vxm_status copy_levels(const vxm_volume *volume, voxel_box box, void *stored, void *levels,
                              vxm_report *report) {
    if (vxm_volume_is_paged(volume)) {
        TRY(about_input(report, dataset_read_box(&volume->stored, box, stored, report),
                        volume->stored.source->path));
        if (volume->conversion.changes_voxels)
            convert_to_levels(&volume->conversion, stored, levels, voxel_count(box.size));
        return VXM_OK;
    }
    const size_t size = vxm_type_size(volume->level_type), row = box.size[0] * size;
    const size_t row_pitch = volume->info.dims[0] * size, rows = volume->info.dims[1];
    const uint8_t *start = box_start(volume, box);
    for (size_t z = 0; z < (size_t)box.size[2]; z++)
        for (size_t y = 0; y < (size_t)box.size[1]; y++)
            memcpy((uint8_t *)levels + (z * box.size[1] + y) * row,
                   start + (z * rows + y) * row_pitch, row);
    return VXM_OK;
}

static vxm_status reserve_stored(const vxm_volume *volume, voxel_box box, buffer *scratch,
                                 vxm_report *report) {
    return buffer_reserve(scratch, voxel_count(box.size) * vxm_type_size(volume->info.type),
                          "a part of the volume", report);
}

vxm_status box_view(const vxm_volume *volume, voxel_box box, buffer *scratch, const void **levels,
                    vxm_report *report) {
    if ((*levels = box_in_place(volume, box)))
        return VXM_OK;
    TRY(reserve_stored(volume, box, scratch, report));
    *levels = scratch->bytes;
    return copy_levels(volume, box, scratch->bytes, scratch->bytes, report);
}

typedef struct {
    const vxm_volume *volume;
    box_bands bands;
    uint8_t *levels; /* to fill; or else */
    band_visitor *visit;
    void *context;
} box_pass;

static vxm_status copy_band(void *context, void *scratch, size_t index, vxm_report *report) {
    const box_pass *copy = context;
    const vxm_volume *volume = copy->volume;
    const voxel_box band = band_at(&copy->bands, index);
    const size_t size = vxm_type_size(volume->level_type);
    uint8_t *levels = copy->levels + box_offset(copy->bands.box, band) * size;
    if (!vxm_volume_is_paged(volume) || vxm_type_size(volume->info.type) == size)
        return copy_levels(volume, band, levels, levels, report);
    TRY(reserve_stored(volume, band, scratch, report));
    return copy_levels(volume, band, ((buffer *)scratch)->bytes, levels, report);
}

vxm_status box_read(const vxm_volume *volume, voxel_box box, void *levels, int threads,
                    vxm_report *report) {
    box_pass pass = {volume, bands_of(box, BAND_VOXELS), .levels = levels};
    return jobs_run(&(job_list){"reading", pass.bands.count, &pass, copy_band, .threads = threads},
                    report);
}

static vxm_status visit_band(void *context, void *scratch, size_t index, vxm_report *report) {
    const box_pass *pass = context;
    const voxel_box band = band_at(&pass->bands, index);
    const void *levels;
    TRY(box_view(pass->volume, band, scratch, &levels, report));
    return pass->visit(pass->context, index, levels, voxel_count(band.size), report);
}

vxm_status box_scan(const vxm_volume *volume, voxel_box box, int threads, band_visitor *visit,
                    void *context, const char *stage, vxm_report *report) {
    box_pass pass = {volume, bands_of(box, BAND_VOXELS), .visit = visit, .context = context};
    TRY(jobs_run(&(job_list){stage, pass.bands.count, &pass, visit_band, .threads = threads},
                 report));
    return buffer_check_file(&volume->levels, report);
}

double vxm_volume_value(const vxm_volume *volume, int x, int y, int z) {
    const int *dims = volume->info.dims;
    if (x < 0 || y < 0 || z < 0 || x >= dims[0] || y >= dims[1] || z >= dims[2])
        return NAN;
    const voxel_box box = {{x, y, z}, {1, 1, 1}};
    _Alignas(double) uint8_t read[sizeof(double)]; /* of any type */
    const bool paged = vxm_volume_is_paged(volume);
    if (paged && copy_levels(volume, box, read, read, NULL) != VXM_OK)
        return NAN;
    double level;
    voxels_to_doubles(paged ? read : box_start(volume, box), volume->level_type, 0, 1, &level);
    return volume_value_of(volume, level);
}

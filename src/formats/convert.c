/* Writes a volume as NRRD or as bare voxels, with its true values. */
#include <string.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "base/output.h"
#include "formats/format.h"
#include "settings/settings.h"
#include "volume/volume.h"

static bool is_rescaled(const vxm_volume *stored) {
    return stored->slope != 1 || stored->intercept != 0;
}

/* The narrowest type that holds the rescaled values. */
static vxm_status choose_type(const vxm_volume *stored, vxm_type *type, vxm_report *report) {
    *type = stored->info.type;
    if (!is_rescaled(stored))
        return VXM_OK;
    voxel_statistics range;
    TRY(statistics_measure(stored, &range, report));
    const double ends[2] = {stored->slope * range.min + stored->intercept,
                            stored->slope * range.max + stored->intercept};
    const double magnitude = fmax(fabs(ends[0]), fabs(ends[1]));
    if (!isfinite(magnitude))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its rescaled values are not finite; correct the header");
    const bool whole = *type < VXM_FLOAT32 && stored->slope == floor(stored->slope) &&
                       stored->intercept == floor(stored->intercept);
    const bool fits_float = (vxm_type_size(*type) <= 2 || *type == VXM_FLOAT32) &&
                            magnitude < 1e30 && magnitude > 1e-30 &&
                            magnitude < 64 * fabs(ends[1] - ends[0]);
    *type = whole && magnitude <= INT16_MAX   ? VXM_INT16
            : whole && magnitude <= INT32_MAX ? VXM_INT32
            : fits_float                      ? VXM_FLOAT32
                                              : VXM_FLOAT64;
    return VXM_OK;
}

static void append_column(text_builder *text, const vxm_volume_info *info, int column) {
    for (int row = 0; row < 3; row++) {
        const double sign = info->anatomical && row < 2 ? -1 : 1; /* to LPS, as ITK writes it */
        text_append(text, row == 0 ? " (" : ",");
        text_append_number(text, sign * info->affine[4 * row + column] + 0.0);
    }
    text_append(text, ")");
}

static vxm_status write_nrrd_header(output_file *file, const vxm_volume_info *info, vxm_type type,
                                    vxm_report *report) {
    char chars[2048];
    text_builder text = text_begin(chars, sizeof chars);
    text_append(&text, "NRRD0004\ntype: %s\ndimension: 3\n%s\nsizes: %d %d %d\nspace directions:",
                type == VXM_FLOAT32   ? "float"
                : type == VXM_FLOAT64 ? "double"
                                      : vxm_type_name(type),
                info->anatomical ? "space: left-posterior-superior" : "space dimension: 3",
                info->dims[0], info->dims[1], info->dims[2]);
    for (int axis = 0; axis < 3; axis++)
        append_column(&text, info, axis);
    text_append(&text, "\nspace origin:");
    append_column(&text, info, 3);
    const char *unit = strcmp(info->unit, "µm") == 0  ? "um" /* the header is ASCII */
                       : strcmp(info->unit, "Å") == 0 ? "angstrom"
                                                      : info->unit;
    if (*unit && !strpbrk(unit, "\"\\\r\n"))
        text_append(&text, "\nspace units: \"%s\" \"%s\" \"%s\"", unit, unit, unit);
    text_append(&text, "\nkinds: domain domain domain\nendian: little\nencoding: raw\n# voxmarch");
    /* Aligned voxels can be mapped. */
    text_append(&text, "%*s\n\n", (int)(7 - (text.length + 1) % 8), "");
    return output_write(file, chars, text.length, report);
}

static void rescale(const vxm_volume *stored, const void *voxels, size_t count, vxm_type type,
                    uint8_t *bytes) {
    for (size_t done = 0; done < count; done += RUN_VOXELS) {
        const size_t run = min_size(RUN_VOXELS, count - done);
        double values[RUN_VOXELS];
        voxels_to_doubles(voxels, stored->info.type, done, run, values);
        for (size_t i = 0; i < run; i++)
            values[i] = stored->slope * values[i] + stored->intercept;
        voxels_from_doubles(values, run, type, bytes + done * vxm_type_size(type));
    }
}

static vxm_status write_band(output_file *file, const vxm_volume *stored, voxel_box band,
                             vxm_type type, buffer scratch[2], vxm_report *report) {
    const size_t count = voxel_count(band.size), size = vxm_type_size(type);
    const void *voxels;
    TRY(about_volume(stored, box_view(stored, band, &scratch[0], &voxels, report), report));
    if (!is_rescaled(stored) && !endian_is_swapped(VXM_LITTLE_ENDIAN))
        return output_write(file, voxels, count * size, report);
    TRY(buffer_reserve(&scratch[1], count * size, "the output", report));
    rescale(stored, voxels, count, type, scratch[1].bytes);
    if (endian_is_swapped(VXM_LITTLE_ENDIAN))
        swap_samples(scratch[1].bytes, size, count);
    return output_write(file, scratch[1].bytes, count * size, report);
}

static vxm_status write_voxels(output_file *file, const vxm_volume *stored, vxm_type type,
                               vxm_report *report) {
    const box_bands bands = bands_of(stored->part, BAND_VOXELS);
    buffer scratch[2] = {0};
    vxm_status status = VXM_OK;
    for (size_t i = 0; i < bands.count && status == VXM_OK; i++) {
        status = report_progress(report, "writing", (double)i / (double)bands.count);
        if (status == VXM_OK)
            status = write_band(file, stored, band_at(&bands, i), type, scratch, report);
    }
    buffer_free(&scratch[0]);
    buffer_free(&scratch[1]);
    return status;
}

static void note_raw_flags(const char *path, const vxm_volume_info *info, vxm_type type,
                           vxm_report *report) {
    double spacing[3];
    affine_spacing(info->affine, spacing);
    report_note(report,
                "%s: a raw file keeps no geometry; open it with `dims=%dx%dx%d` `type=%s` "
                "`spacing=%g,%g,%g`",
                path, info->dims[0], info->dims[1], info->dims[2], vxm_type_name(type), spacing[0],
                spacing[1], spacing[2]);
}

static vxm_status write_volume(const char *path, const vxm_volume *stored, vxm_type type,
                               vxm_report *report) {
    if (file_set_holds(&stored->files, path))
        return FAIL(report, VXM_ERROR_FILE,
                    "it is an input, which is never overwritten; choose another name");
    const bool is_nrrd = !text_ends_with(path, ".raw");
    output_file file;
    TRY(output_open(&file, path, report));
    vxm_status status = is_nrrd ? write_nrrd_header(&file, &stored->info, type, report) : VXM_OK;
    if (status == VXM_OK)
        status = write_voxels(&file, stored, type, report);
    TRY(output_close(&file, status, report));
    if (!is_nrrd)
        note_raw_flags(path, &stored->info, type, report);
    return VXM_OK;
}

static vxm_status read_input(const char *input, vxm_read_options *options, const char *beside,
                             vxm_volume **volume, vxm_report *report) {
    options->team = NULL; /* one process writes it all */
    options->content = VXM_CONTENT_SCALAR;
    vxm_dataset stored;
    vxm_status status = open_selected(&(read_request){input, options, report}, &stored);
    if (status == VXM_OK && dataset_has_random_access(&stored))
        options->memory = 0; /* it need not be held at all */
    if (status == VXM_OK)
        status = volume_read_stored(&stored, options, beside, volume, report);
    dataset_release(&stored);
    return status;
}

vxm_status vxm_convert(const char *input, const vxm_read_options *options, const char *output,
                       vxm_report *report) {
    vxm_read_options checked;
    TRY(settings_import(VXM_GROUP_READ, options, &checked, report));
    const bool in_place = output_is_in_place(output);
    if (!in_place && !text_ends_with(output, ".nrrd") && !text_ends_with(output, ".raw"))
        return FAIL(report, VXM_ERROR_ARGUMENT, "%s: the name must end in .nrrd or .raw", output);
    TRY(report_about(report, output_check(output, report), output));
    vxm_volume *stored = NULL;
    vxm_type type = VXM_TYPE_AUTO;
    vxm_status status = read_input(input, &checked, in_place ? NULL : output, &stored, report);
    if (status == VXM_OK)
        status = choose_type(stored, &type, report);
    if (report_about(report, status, input) == VXM_OK)
        status = report_about(report, write_volume(output, stored, type, report), output);
    vxm_volume_destroy(stored);
    return status;
}

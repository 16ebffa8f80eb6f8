/* Writes a volume as NRRD or as bare voxels, with its true values. */
#include <string.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "base/output.h"
#include "base/report.h"
#include "formats/common/element.h"
#include "formats/detect.h"
#include "settings/settings.h"
#include "volume/paging.h"
#include "volume/statistics.h"
#include "volume/types.h"

enum { PIECE_VOXELS = 1 << 20 };

static bool is_rescaled(const stored_volume *stored) {
    return stored->slope != 1 || stored->intercept != 0;
}

/* The narrowest type that holds the rescaled values. */
static vxm_status choose_type(const stored_volume *stored, vxm_type *type, vxm_report *report) {
    *type = stored->info.type;
    if (!is_rescaled(stored))
        return VXM_OK;
    voxel_statistics range;
    TRY(statistics_measure(stored, &range, report));
    const double ends[2] = {stored->slope * range.min + stored->intercept,
                            stored->slope * range.max + stored->intercept};
    const double magnitude = fmax(fabs(ends[0]), fabs(ends[1]));
    if (!isnormal(stored->slope) || !isfinite(magnitude))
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

static void rescale(const stored_volume *stored, vxm_type type, size_t first, size_t count,
                    uint8_t *bytes) {
    const size_t size = vxm_type_size(type);
    for (size_t done = 0; done < count; done += RUN_VOXELS) {
        const size_t run = min_size(RUN_VOXELS, count - done);
        run_scratch scratch;
        double values[RUN_VOXELS];
        voxels_to_doubles(native_run(&stored->voxels, stored->info.type, stored->swapped,
                                     first + done, run, &scratch),
                          stored->info.type, 0, run, values);
        for (size_t i = 0; i < run; i++)
            element_store(stored->slope * values[i] + stored->intercept, type,
                          bytes + (done + i) * size);
    }
}

/* Makes little-endian values, and hands back the pages that they came from. */
static void convert_piece(const stored_volume *stored, vxm_type type, size_t first, size_t count,
                          uint8_t *bytes) {
    const size_t size = vxm_type_size(type), stored_size = vxm_type_size(stored->info.type);
    if (is_rescaled(stored))
        rescale(stored, type, first, count, bytes);
    else
        memcpy(bytes, stored->voxels.bytes + first * size, count * size);
    if ((stored->swapped && !is_rescaled(stored)) != endian_is_swapped(VXM_LITTLE_ENDIAN))
        swap_bytes(&size, bytes, bytes, count);
    buffer_page_out(&stored->voxels, first * stored_size, count * stored_size);
}

static vxm_status write_voxels(output_file *file, const stored_volume *stored, vxm_type type,
                               vxm_report *report) {
    const size_t total = voxel_count(stored->info.dims), size = vxm_type_size(type);
    buffer piece = {0};
    vxm_status status = buffer_allocate(&piece, PIECE_VOXELS * size, "the output", report);
    for (size_t done = 0; done < total && status == VXM_OK; done += PIECE_VOXELS) {
        const size_t count = min_size(PIECE_VOXELS, total - done);
        convert_piece(stored, type, done, count, piece.bytes);
        status = report_progress(report, "writing", (double)done / (double)total);
        if (status == VXM_OK)
            status = output_write(file, piece.bytes, count * size, report);
    }
    buffer_free(&piece);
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

static vxm_status write_volume(const char *path, const stored_volume *stored, vxm_type type,
                               vxm_report *report) {
    if (sources_include(&stored->sources, path))
        return FAIL(report, VXM_ERROR_FILE,
                    "it is an input, which is never overwritten; choose another name");
    const bool is_nrrd = text_ends_with(path, ".nrrd");
    output_file file;
    TRY(output_open(&file, path, report));
    vxm_status status = is_nrrd ? write_nrrd_header(&file, &stored->info, type, report) : VXM_OK;
    if (status == VXM_OK)
        status = write_voxels(&file, stored, type, report);
    if (status == VXM_OK)
        status = buffer_check_file(&stored->voxels, report);
    TRY(output_close(&file, status, report));
    if (!is_nrrd)
        note_raw_flags(path, &stored->info, type, report);
    return VXM_OK;
}

static vxm_status prepare(const read_request *request, stored_volume *stored, vxm_type *type) {
    TRY(format_read(request, stored));
    double inverse[16];
    if (!affine_invert(stored->info.affine, inverse))
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "its axes span no volume; correct the header");
    return choose_type(stored, type, request->report);
}

vxm_status vxm_convert(const char *input, const vxm_read_options *options, const char *output,
                       vxm_report *report) {
    vxm_read_options checked;
    TRY(settings_import(VXM_GROUP_READ, options, &checked, report));
    if (!text_ends_with(output, ".nrrd") && !text_ends_with(output, ".raw"))
        return FAIL(report, VXM_ERROR_ARGUMENT, "%s: the name must end in .nrrd or .raw", output);
    TRY(report_about(report, output_check(output, report), output));
    checked.team = NULL; /* one process writes it all */
    stored_volume stored = stored_begin("");
    stored.spill_beside = output;
    vxm_type type = VXM_TYPE_AUTO;
    vxm_status status = report_about(
        report, prepare(&(read_request){input, &checked, report}, &stored, &type), input);
    if (status == VXM_OK)
        status = report_about(report, write_volume(output, &stored, type, report), output);
    stored_free(&stored);
    return status;
}

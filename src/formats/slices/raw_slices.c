#include "formats/slices/raw_slices.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/samples.h"
#include "formats/common/words.h"
#include "formats/raw/name.h"

/* A slice's name gives two sizes, as in "slice7_512x512.raw". */
static void sizes_from_name(const char *name, int64_t dims[2]) {
    for (const char *x = name; (x = strpbrk(x, "xX")); x++) {
        const char *start = x;
        while (start > name && is_digit(start[-1]))
            start--;
        if (start < x && is_digit(x[1])) {
            dims[0] = strtoll(start, NULL, 10);
            dims[1] = strtoll(x + 1, NULL, 10);
            return;
        }
    }
}

static raw_shape shape_from_names(const read_request *request, const char *first_path) {
    char folder[PATH_MAX];
    const char *const paths[] = {first_path,
                                 realpath(request->path, folder) ? folder : request->path};
    raw_shape shape = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const raw_shape named = raw_shape_from_name(paths[i]);
        if (i > 0 && named.dims[0] > 0)
            memcpy(shape.dims, named.dims, sizeof shape.dims);
        else
            sizes_from_name(text_file_name(paths[i]), shape.dims);
        shape.type = named.type ? named.type : shape.type;
        shape.endian = named.endian ? named.endian : shape.endian;
    }
    return shape;
}

static vxm_status fail_with_squares(const raw_slice_shape *shape, size_t file_count,
                                    vxm_report *report) {
    char likely[256];
    text_builder text = text_begin(likely, sizeof likely);
    const uint64_t bytes = shape->file_size - min_size(shape->offset, shape->file_size);
    for (size_t size = 1; size <= sizeof(double); size *= 2) {
        const uint64_t side = (uint64_t)round(sqrt((double)bytes / (double)size));
        if (side > 0 && side * side * size == bytes)
            text_append(&text, "\n  `dims=%" PRIu64 "x%" PRIu64 "x%zu` `type=%s`", side, side,
                        file_count, vxm_type_name(usual_sample_type((double)size)));
    }
    return FAIL(report, VXM_ERROR_SHAPE,
                "its files are not DICOM, TIFF or PNG, and nothing says what shape a raw slice of "
                "%" PRIu64 " bytes has; give `dims` and `type`%s%s",
                shape->file_size, text.length ? ", such as" : "", likely);
}

static void guess_type(const read_request *request, raw_slice_shape *shape) {
    const double voxels = (double)shape->width * (double)shape->height * (double)shape->depth;
    shape->type = usual_sample_type(((double)shape->file_size - (double)shape->offset) / voxels);
    if (shape->type)
        report_note(request->report, "%s: guessed `type=%s` from the files' size", request->path,
                    vxm_type_name(shape->type));
}

vxm_status raw_slices_shape(const read_request *request, const char *first_path, uint64_t file_size,
                            size_t file_count, raw_slice_shape *shape) {
    const vxm_read_options *options = request->options;
    raw_shape given = shape_from_names(request, first_path);
    for (int axis = 0; axis < 3 && options->dims[0] > 0; axis++)
        given.dims[axis] = options->dims[axis];
    const int64_t count = (int64_t)file_count, slices = given.dims[2] > 1 ? given.dims[2] : count;
    *shape = (raw_slice_shape){.width = given.dims[0],
                               .height = given.dims[1],
                               .depth = slices / count,
                               .type = options->type ? options->type : given.type,
                               .endian = options->endian ? options->endian : given.endian,
                               .offset = options->offset > 0 ? (uint64_t)options->offset : 0,
                               .file_size = file_size};
    if (shape->width <= 0 || shape->height <= 0)
        return fail_with_squares(shape, file_count, request->report);
    if (slices % count != 0)
        return FAIL(request->report, VXM_ERROR_SHAPE,
                    "it should hold %" PRId64 " slices, but has %zu files; add the missing ones, "
                    "or give `dims=%" PRId64 "x%" PRId64 "x%zu`",
                    slices, file_count, shape->width, shape->height, file_count);
    if (!shape->type)
        guess_type(request, shape);
    const double needed = (double)shape->width * (double)shape->height * (double)shape->depth *
                              (double)vxm_type_size(shape->type ? shape->type : VXM_UINT8) +
                          (double)shape->offset;
    if (!shape->type || needed != (double)file_size)
        return FAIL(request->report, VXM_ERROR_SHAPE,
                    "%s has %" PRIu64 " bytes, but %" PRId64 "x%" PRId64 "x%" PRId64 " %s voxels%s "
                    "need %.0f; check `dims`, `type` and `offset`",
                    text_file_name(first_path), file_size, shape->width, shape->height,
                    shape->depth, vxm_type_name(shape->type ? shape->type : VXM_UINT8),
                    shape->offset ? " and the offset" : "", needed);
    return VXM_OK;
}
